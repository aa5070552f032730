//! The naive matcher. It follows docs/matching.md and docs/language.md, and uses nothing of the product.

mod evaluate;
mod event_time;
mod key;
mod newest;
mod past;
mod preference;
mod routes;
mod run;
mod waits;

pub use event_time::{Crowded, outputs};

use crate::patterns::tree::{Limit, Millis, Pattern, StageId};
use crate::script::{Call, Event};

/// A pattern with the present values of its parameters and tables.
#[derive(Clone, Copy)]
struct Rules<'a> {
    pattern: &'a Pattern,
    bound: i64,
    pause: Millis,
    times: u32,
    /// The calls so far, which have filled the tables.
    calls: &'a [Call],
}

impl Rules<'_> {
    /// Of a limit that reads no run.
    fn length(self, limit: &Limit) -> Millis {
        match limit {
            Limit::Literal(millis) => *millis,
            Limit::Pause => self.pause,
            Limit::Read { .. } => panic!("only a stage's limit reads the run"),
        }
    }

    fn has_name(self, sought: &str) -> bool {
        let change = |call: &Call| match *call {
            Call::SetName(name, is_in) if name == sought => Some(is_in),
            _ => None,
        };
        self.calls.iter().rev().find_map(change).unwrap_or(false)
    }

    fn quota(self, sought: i64) -> Option<i64> {
        let change = |call: &Call| match *call {
            Call::SetQuota(key, quota) if i64::from(key) == sought => Some(quota),
            _ => None,
        };
        self.calls.iter().rev().find_map(change).flatten()
    }
}

/// One event of a run.
#[derive(Clone, Copy)]
struct Taken<'a> {
    stage: StageId,
    event: &'a Event,
    /// The event's place among all that happened to its key.
    moment: usize,
    /// How many visits its key had before.
    visit: usize,
}

/// What rule 3 of the skip strategies sorts by.
fn in_order(events: &[Taken]) -> Vec<(usize, Option<StageId>)> {
    let longer_first = [(usize::MAX, None)];
    events.iter().map(|taken| (taken.moment, Some(taken.stage))).chain(longer_first).collect()
}
