//! Everyday rules, with all events on one key and in one window.

#![allow(deprecated, reason = "some of these earn warnings under some skip strategies")]

use cep_bench::drive::Rate;
use cep_bench::stream::Ev;
use cep_runtime::{Matcher, Output, Pattern, cep};

pub struct Rule {
    pub name: &'static str,
    pub skip: &'static str,
    /// On a stream of this many events.
    pub rate: fn(u32) -> Rate,
}

/// The rule under each of the skip strategies.
macro_rules! rules {
    ($name:literal, $stream:expr, [$($skip:ident $(($stage:ident))?),*], $body:tt) => {
        [$(rules!(@one $name, $stream, [$skip $(($stage))?], $body)),*]
    };
    (@one $name:literal, $stream:expr, [$($skip:tt)*], { $($body:tt)* }) => {{
        cep! {
            event Ev = cep_bench::stream::Ev { id: u32, t: i64, key: u32, kind: char, v: i32 }
            pattern Measured on Ev { time t; within 1d; skip $($skip)*; $($body)* }
        }
        let rate = |count| rate::<Measured>(&$stream(count));
        Rule { name: $name, skip: stringify!($($skip)*), rate }
    }};
}

/// A loop that the last event completes. Where every run would then be a match, and the output
/// quadratic, that event is left out.
macro_rules! loop_rules {
    ($name:literal, $stream:expr, $body:tt) => {
        (rules!($name, $stream, [past_last, to_last(a)], $body).into_iter()).chain(rules!(
            $name,
            |count| unended($stream(count)),
            [none, to_next, to_first(a)],
            $body
        ))
    };
}

macro_rules! under_each_skip {
    ($name:literal, $stream:expr, $body:tt) => {
        rules!($name, $stream, [none, to_next, past_last, to_first(a), to_last(a)], $body)
    };
}

pub fn rules() -> Vec<Rule> {
    let mut all = Vec::new();
    all.extend(rules!("a count of 10,000", falling, [past_last, to_last(a)], {
        begin a{10000};
    }));
    all.extend(loop_rules!("a streak", falling, {
        begin a+ consecutive greedy where v < (prev(v) ?? 1);
    }));
    all.extend(loop_rules!("a session", falling, {
        begin a+ greedy gap 30m;
    }));
    all.extend(loop_rules!("a sum", cycling, {
        begin a+;
        having sum(a.v) > 2000000000;
    }));
    all.extend(loop_rules!("distinct values", cycling, {
        begin a+;
        having distinct(a.v) > 10000;
    }));
    all.extend(loop_rules!("a greedy loop, then a stage", falling, {
        begin a{3,} greedy where kind == 'a';
        followed_by ok where kind == 'b';
    }));
    all.extend(under_each_skip!("`{3,}`, then a stage", |count| unended(falling(count)), {
        begin a{3,} where kind == 'a';
        followed_by ok where kind == 'b';
    }));
    all.extend(under_each_skip!("a wait joined by equality", answered, {
        begin a where kind == 'a';
        followed_by b where kind == 'b' && v == a.key;
    }));
    all.extend(under_each_skip!("a negation joined by equality", answered, {
        begin a where kind == 'a';
        not_followed_by b where kind == 'b' && v == a.key;
    }));
    all
}

/// It does not finish, since the timeouts of a loop can be quadratic themselves.
fn rate<P: Pattern<Event = Ev>>(events: &[Ev]) -> Rate {
    let (mut matcher, mut matches) = (Matcher::<P>::new(), 0);
    let mut sink = |output: Output<'_, P>| match output {
        Output::Match(_) => matches += 1,
        _ => panic!("a deadline passed, or something was lost"),
    };
    let push_all = || events.iter().for_each(|&event| matcher.push(event, &mut sink));
    let (rate, ()) = Rate::of(events.len(), push_all);
    assert!(matches <= events.len(), "the output is not linear");
    rate
}

/// Events of kind `a`, and an hour later one of kind `b` with the greatest value.
fn ended(count: u32, value: fn(i32) -> i32) -> Vec<Ev> {
    let event = |id: u32| Ev { id, t: id.into(), key: 0, kind: 'a', v: value(id as i32) };
    let last = Ev { t: i64::from(count) + 3_600_000, kind: 'b', v: i32::MAX, ..event(count - 1) };
    (0..count - 1).map(event).chain([last]).collect()
}

fn unended(mut events: Vec<Ev>) -> Vec<Ev> {
    events.pop();
    events
}

fn falling(count: u32) -> Vec<Ev> {
    ended(count, |id| -id)
}

fn cycling(count: u32) -> Vec<Ev> {
    ended(count, |id| id % 10_000)
}

/// Events of kind `a`, and then a `b` that names each, in random order.
fn answered(count: u32) -> Vec<Ev> {
    let mut named = Vec::from_iter(0..count as i32 / 2);
    fastrand::Rng::with_seed(1).shuffle(&mut named);
    let kinds = std::iter::repeat_n(('a', 0), named.len()).chain(named.iter().map(|&v| ('b', v)));
    kinds.zip(0..).map(|((kind, v), id)| Ev { id, t: id.into(), key: id, kind, v }).collect()
}
