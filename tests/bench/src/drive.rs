//! Running a matcher over a stream, and timing it.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use cep_dynamic::{PatternSet, Record, Value};
use cep_runtime::{Matcher, Output, Pattern, RunView};

use crate::stream::Numbered;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub matches: u64,
    pub timeouts: u64,
    /// The sum of the ids of all events in all matches.
    pub checksum: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, ids: u64) {
        self.matches += 1;
        self.checksum += ids;
    }

    pub fn without_timeouts(self) -> Self {
        Self { timeouts: 0, ..self }
    }

    pub fn sink<P: Pattern<Event: Numbered>>(&mut self) -> impl FnMut(Output<'_, P>) {
        |output| match output {
            Output::Match(found) => {
                self.add(found.events().map(|(_, event)| u64::from(event.id())).sum())
            }
            Output::Timeout(_) => self.timeouts += 1,
            _ => panic!("an event or a run was lost"),
        }
    }
}

/// Runs a new matcher with default settings over the events.
pub fn tally<P: Pattern<Event: Numbered>>(events: &[P::Event]) -> Tally {
    let (mut matcher, mut tally) = (Matcher::<P>::new(), Tally::default());
    {
        let mut sink = tally.sink();
        for &event in events {
            matcher.push(event, &mut sink);
        }
        matcher.finish(&mut sink);
    }
    tally
}

/// A set with one pattern of `workloads.cep`.
pub fn load_pattern(pattern: &str) -> PatternSet {
    let mut set = PatternSet::new();
    let is_needed =
        |item: &&str| item.contains("pub event") || item.contains(&format!("pattern {pattern} "));
    let items = include_str!("../workloads.cep").split("\n\n").filter(is_needed);
    set.add(&String::from_iter(items)).expect("the patterns compile");
    set
}

/// Runs a new set over the events.
pub fn interpret<E: Numbered>(set: &mut PatternSet, events: &[E]) -> Tally {
    let mut tally = Tally::default();
    let id = |record: &Record| match record.get("id") {
        Some(Value::Int(id)) => id as u64,
        _ => unreachable!("every event has an id"),
    };
    let mut sink = |_: &str, output: cep_dynamic::Output<'_>| match output {
        cep_dynamic::Output::Match(run) => {
            tally.add(run.events().map(|(_, record)| id(record)).sum())
        }
        cep_dynamic::Output::Timeout(_) => tally.timeouts += 1,
        _ => panic!("an event or a run was lost"),
    };
    let ty = set.event_type(E::NAME).expect("the event is declared");
    for event in events {
        ty.record(event.values())
            .and_then(|record| set.push(record, &mut sink))
            .expect("the event fits");
    }
    set.finish(&mut sink);
    tally
}

/// How a matcher gets its storage.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Growing,
    Reserved,
}

pub fn pauses<P: Pattern<Event: Numbered>>(events: &[P::Event], start: Start) -> Vec<Duration> {
    let most = events.len();
    let limits = Matcher::<P>::builder().max_runs(most).max_events(most).max_steps(most);
    let (mut matcher, mut tally) = (limits.max_buffered(most).build(), Tally::default());
    if start == Start::Reserved {
        matcher.reserve();
    }
    let mut sink = tally.sink();
    let pause = |&event| {
        let before = Instant::now();
        matcher.push(event, &mut sink);
        before.elapsed()
    };
    events.iter().map(pause).collect()
}

/// Events a second.
#[derive(Clone, Copy, Default)]
pub struct Rate(pub f64);

impl Rate {
    pub fn of<T>(events: usize, run: impl FnOnce() -> T) -> (Self, T) {
        let start = Instant::now();
        let result = black_box(run());
        (Self(events as f64 / start.elapsed().as_secs_f64()), result)
    }

    pub fn keep_best(&mut self, other: Self) {
        self.0 = self.0.max(other.0);
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, unit) = if self.0 < 1e6 { (self.0 / 1e3, "k") } else { (self.0 / 1e6, "M") };
        write!(f, "{size:.*} {unit}", usize::from(size < 10.0))
    }
}
