//! Checks that generated code gives the results in docs/cookbook.md, and one alert for a long
//! incident. The tests of cep-cli check that the page quotes the files that are compiled here.

mod page;

use std::fmt::Debug;

use cep_runtime::{List, Matcher, Output, Pattern, RunView, TimeDelta, Timestamp};

use page::{Row, Session};

/// Reads an event from the columns that are named like its fields.
macro_rules! reader {
    ($($name:ident)::+ { $($field:ident),* }) => {
        |row: &Row| $($name)::+ { $($field: row.get(stringify!($field)),)* at: row.at() }
    };
}

/// Writes the fields of a run's `emit` as the table does.
macro_rules! emitted {
    ($($field:ident),*) => {
        |run| [$(format!("{}={}", stringify!($field), run.emit().$field.cell())),*].join(" ")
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
impl Cell for u32 {}
impl Cell for u64 {}
impl Cell for i64 {}
impl Cell for f64 {}
impl<P: Pattern, T: Debug> Cell for List<'_, P, T> {}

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

impl<T: Cell> Cell for Option<T> {
    fn cell(&self) -> String {
        self.as_ref().map_or("none".into(), T::cell)
    }
}

/// A pattern with the events that the page runs it on.
struct Sample<P: Pattern> {
    session: Session,
    matcher: Matcher<P>,
    events: Vec<P::Event>,
}

impl<P: for<'a> Pattern<Key<'a>: Debug>> Sample<P> {
    fn of(file: &str, event: impl Fn(&Row) -> P::Event) -> Self {
        let session = Session::of(file);
        Self {
            events: session.sample.iter().map(event).collect(),
            session,
            matcher: Matcher::new(),
        }
    }

    fn run(mut self, mut sink: impl FnMut(Output<'_, P>)) -> Session {
        self.events.into_iter().for_each(|event| self.matcher.push(event, &mut sink));
        self.matcher.end_log(sink);
        self.session
    }

    #[track_caller]
    fn assert_matches(self, emitted: impl Fn(P::Match<'_>) -> String) {
        self.assert_rows("match", |output| match output {
            Output::Match(it) => Some(row(it.time(), it.key(), emitted(it))),
            Output::Timeout(_) => None,
            _ => panic!("an event or a run was lost"),
        });
    }

    #[track_caller]
    fn assert_timeouts(self, emitted: impl Fn(P::Partial<'_>) -> String) {
        self.assert_rows("timeout", |output| match output {
            Output::Timeout(it) => Some(row(it.time(), it.key(), emitted(it))),
            _ => None,
        });
    }

    #[track_caller]
    fn assert_rows(self, kind: &str, row: impl Fn(Output<'_, P>) -> Option<String>) {
        let name = std::any::type_name::<P>().rsplit("::").next().unwrap();
        let mut rows = Vec::new();
        let session = self.run(|output| rows.extend(row(output)));
        assert!(!rows.is_empty());
        assert_eq!(rows, session.results(kind, name));
    }
}

fn row(time: Timestamp, key: impl Debug, details: String) -> String {
    let key = format!("{key:?}").replace("Some(", "(");
    let key = if key == "()" { "-" } else { key.trim_matches(['(', ')']) };
    format!("{time} {key} {details}")
}

/// Pushes an event for each `u16`, a millisecond apart, and gives the numbers of those whose `push`
/// reported a match. No match may be left for the end.
fn flood<P: Pattern>(event: impl Fn(u16, Timestamp) -> P::Event) -> Vec<u16> {
    let (mut matcher, mut alerts) = (Matcher::<P>::new(), Vec::new());
    for number in 0..=u16::MAX {
        matcher.push(event(number, Timestamp::from_millis(number.into())), |output| match output {
            Output::Match(_) => alerts.push(number),
            Output::Timeout(_) => {}
            _ => panic!("an event or a run was lost"),
        });
    }
    matcher.finish(|output| assert!(!matches!(output, Output::Match(_))));
    alerts
}

// After the macros, which it uses.
mod rules;
