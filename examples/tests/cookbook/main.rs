//! Checks that generated code gives the results in docs/cookbook.md, and keeps as few runs as it
//! says. The tests of cep-cli check that the page quotes the files that are compiled here.

mod page;

use std::fmt::Debug;

use cep_runtime::{Matcher, Output, Pattern, RunView, TimeDelta, Timestamp};

use page::{Row, Session};

/// Writes the fields of a match's `emit` as the table does.
macro_rules! emitted {
    ($($field:ident),*) => {
        |found| [$(format!("{}={}", stringify!($field), found.emit().$field.cell())),*].join(" ")
    };
}

trait Cell: Debug {
    fn cell(&self) -> String {
        format!("{self:?}")
    }
}

impl Cell for &str {}
impl Cell for u8 {}
impl Cell for u16 {}
impl Cell for u64 {}
impl Cell for i64 {}
impl Cell for f64 {}

impl Cell for Timestamp {
    fn cell(&self) -> String {
        self.to_string()
    }
}

impl Cell for TimeDelta {
    fn cell(&self) -> String {
        format!("{}m", self.as_millis() as f64 / 60_000.0)
    }
}

fn run<P: Pattern>(events: impl Iterator<Item = P::Event>, mut sink: impl FnMut(Output<'_, P>)) {
    let mut matcher = Matcher::<P>::new();
    events.for_each(|event| matcher.push(event, &mut sink));
    matcher.end_log(sink);
}

#[track_caller]
fn assert_results<P: for<'a> Pattern<Key<'a>: Debug>>(
    session: &Session,
    events: impl Iterator<Item = P::Event>,
    emitted: impl Fn(P::Match<'_>) -> String,
) {
    let name = std::any::type_name::<P>().rsplit("::").next().unwrap();
    let row = |kind, time: Timestamp, key: &dyn Debug, details: String| {
        format!("{kind} {name} {time} {} {details}", format!("{key:?}").trim_matches(['(', ')']))
    };
    let mut results = Vec::new();
    run::<P>(events, |output| match output {
        Output::Match(it) => results.push(row("match", it.time(), &it.key(), emitted(it))),
        Output::Timeout(it) if session.shows_timeouts => {
            let stages = Vec::from_iter(it.events().map(|(stage, _)| stage));
            results.push(row("timeout", it.time(), &it.key(), stages.join(" ")));
        }
        Output::Timeout(_) => {}
        _ => panic!("an event or a run was lost"),
    });
    assert_eq!(results, session.results);
}

#[track_caller]
fn assert_sample<P: for<'a> Pattern<Key<'a>: Debug>>(
    file: &str,
    event: impl Fn(&Row) -> P::Event,
    emitted: impl Fn(P::Match<'_>) -> String,
) {
    let session = Session::of(file);
    assert_results::<P>(&session, session.sample.iter().map(event), emitted);
}

#[derive(Debug, PartialEq)]
struct Load {
    most_runs: u64,
    matches: u64,
}

/// Pushes an event for each `u16`, a millisecond apart.
fn flood<P: Pattern>(event: impl Fn(u16, Timestamp) -> P::Event) -> Load {
    let (mut matcher, mut most_runs) = (Matcher::<P>::new(), 0);
    for number in 0..=u16::MAX {
        matcher.push(event(number, Timestamp::from_millis(number.into())), |_| {});
        most_runs = most_runs.max(matcher.stats().live_runs);
    }
    matcher.finish(|_| {});
    Load { most_runs, matches: matcher.stats().matches }
}

// After the macro, which it uses.
mod rules;
