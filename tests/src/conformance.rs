//! Runs the cases of `conformance/`, whose README gives the notation.

use cep_dynamic::{PatternSet, Run};
use cep_runtime::{Fixed, Matcher, Output, Pattern, Pooled, RunView, Stats, Storage, Timestamp};

/// The event of every case.
#[derive(Debug)]
pub struct Ev {
    /// Its position in the stream.
    pub id: u32,
    /// Its time in milliseconds.
    pub t: i64,
    /// One letter.
    pub kind: String,
    /// Its value.
    pub v: i32,
}

/// The events, the right matches and the right timeouts.
pub type Stream = (&'static str, &'static [&'static str], &'static [&'static str]);

/// Defines a pattern and the test of its streams.
#[macro_export]
macro_rules! case {
    ($check:ident $name:ident $pattern:ident $streams:tt $($source:tt)*) => {
        cep_runtime::cep! {
            event Ev = $crate::conformance::Ev { id: u32, t: i64, kind: str, v: i32 }
            $($source)*
        }

        #[test]
        fn $name() {
            $crate::conformance::$check::<$pattern>(stringify!($($source)*), &$streams);
        }
    };
}

/// Reads `a3@10 b1@12`.
pub fn events(stream: &str) -> Vec<Ev> {
    let event = |(word, id): (&str, u32)| {
        let (value, time) = word[1..].split_once('@').unwrap();
        Ev { id, t: time.parse().unwrap(), kind: word[..1].to_owned(), v: value.parse().unwrap() }
    };
    stream.split_whitespace().zip(0..).map(event).collect()
}

/// Writes `s0:1 s1:4`, and `@12` for a timeout. It is not generic, as each case would get a copy.
fn show(taken: &mut dyn Iterator<Item = (&str, &Ev)>, deadline: Option<Timestamp>) -> String {
    let taken = taken.map(|(stage, event)| format!("{stage}:{}", event.id));
    Vec::from_iter(taken.chain(deadline.map(|time| format!("@{}", time.as_millis())))).join(" ")
}

/// The matches and timeouts of a stream, in the order in which they come.
pub fn run<P: Pattern<Event = Ev>, S: Storage>(stream: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut sink = |output: Output<'_, P>| match output {
        Output::Match(run) => found.push(show(&mut run.events(), None)),
        Output::Timeout(run) => found.push(show(&mut run.events(), Some(run.time()))),
        _ => panic!("an event or a run of `{stream}` was lost"),
    };
    let mut matcher = Matcher::<P, S>::new();
    for event in events(stream) {
        matcher.push(event, &mut sink);
    }
    matcher.finish(&mut sink);
    assert_is_empty(matcher.stats());
    found
}

fn assert_is_empty(stats: Stats) {
    assert_eq!((stats.live_runs, stats.live_keys, stats.held_matches), (0, 0, 0));
}

/// Before an event, the state goes through a snapshot, and perhaps into another plan.
type Cut = Option<(u32, Option<usize>)>;

/// The same for the interpreter.
fn interpret(set: &mut PatternSet, stream: &str, cut: Cut) -> Vec<String> {
    let (unused, mut found) = (set.snapshot().unwrap(), Vec::new());
    let mut sink = |_: &str, output: cep_dynamic::Output<'_>| {
        let show = |run: Run<'_>| {
            let taken = run
                .events()
                .map(|(stage, record)| format!("{stage}:{}", record.get("id").unwrap()));
            taken.collect::<Vec<_>>().join(" ")
        };
        found.push(match output {
            cep_dynamic::Output::Match(run) => show(run),
            cep_dynamic::Output::Timeout(run) => {
                format!("{} @{}", show(run), run.time().as_millis())
            }
            _ => panic!("an event or a run of `{stream}` was lost"),
        });
    };
    let ty = set.event_type("Ev").unwrap();
    for Ev { id, t, kind, v } in events(stream) {
        if let Some((_, plan)) = cut.filter(|cut| cut.0 == id) {
            let snapshot = set.snapshot().unwrap();
            plan.map(|plan| set.__use_plan(plan));
            set.restore(&snapshot).unwrap();
            set.__check_invariants();
        }
        set.push(ty.record([id.into(), t.into(), (&kind).into(), v.into()]).unwrap(), &mut sink)
            .unwrap();
        set.__check_invariants();
    }
    set.finish(&mut sink);
    set.restore(&unused).unwrap();
    found
}

type Roomy = Fixed<2048, 32, 2048, 0>;

/// Checks the results of generated code on fixed storage, and that the interpreter, whose storage is
/// pooled, gives them in the same order.
pub fn check<P: Pattern<Event = Ev>>(source: &str, streams: &[Stream]) {
    compare(source, streams, run::<P, Roomy>, None);
}

/// The same, with generated code on pooled storage too.
pub fn check_on_both<P: Pattern<Event = Ev>>(source: &str, streams: &[Stream]) {
    compare(source, streams, run::<P, Roomy>, Some(run::<P, Pooled>));
}

type Backend = fn(&str) -> Vec<String>;

fn compare(source: &str, streams: &[Stream], fixed: Backend, pooled: Option<Backend>) {
    let (mut set, mut rng) = (PatternSet::new(), fastrand::Rng::with_seed(source.len() as u64));
    set.add(&format!("event Ev {{ id: u32, t: i64, kind: str, v: i32 }} {source}")).unwrap();
    for &(events, matches, timeouts) in streams {
        let found = fixed(events);
        if let Some(pooled) = pooled {
            assert_eq!(found, pooled(events), "the kinds of storage differ on `{events}`");
        }
        assert_eq!(
            found,
            interpret(&mut set, events, None),
            "the interpreter differs on `{events}`"
        );
        let cut = rng.u32(..=events.split_whitespace().count() as u32);
        assert_eq!(
            found,
            interpret(&mut set, events, Some((cut, None))),
            "a snapshot before {cut} changes `{events}`"
        );
        assert_is_right(found, &(events, matches, timeouts));
    }

    // Each strategy that can take the pattern hands over to the next half-way.
    let plans = set.__use_plan(0);
    for (stream, plan) in streams.iter().flat_map(|it| (0..plans).map(move |plan| (it, plan))) {
        let cut = rng.u32(..=stream.0.split_whitespace().count() as u32);
        for cut in [None, Some((cut, Some(plan + 1)))].into_iter().filter(|_| plans > 1) {
            set.__use_plan(plan);
            assert_is_right(interpret(&mut set, stream.0, cut), stream);
        }
    }
}

fn assert_is_right(mut found: Vec<String>, &(events, matches, timeouts): &Stream) {
    found.sort();
    let (found_timeouts, found_matches): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| it.contains('@'));
    assert_eq!(found_matches, matches, "the matches of `{events}`");
    assert_eq!(found_timeouts, timeouts, "the timeouts of `{events}`");
}
