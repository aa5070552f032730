//! The naive matcher. It follows docs/matching.md and docs/language.md, and uses nothing of the product.

mod evaluate;
mod event_time;
mod key;
mod run;
mod waits;

pub use event_time::{Crowded, outputs};

use crate::patterns::tree::{Limit, Millis, Pattern, StageId};
use crate::script::Event;

/// A pattern with the present values of its parameters.
#[derive(Clone, Copy)]
struct Rules<'a> {
    pattern: &'a Pattern,
    bound: i64,
    pause: Millis,
}

impl Rules<'_> {
    fn deadline(self, since: Millis, limit: Option<Limit>) -> Option<Millis> {
        limit.map(|limit| match limit {
            Limit::Literal(millis) => since + millis,
            Limit::Pause => since + self.pause,
        })
    }
}

/// One event of a run.
#[derive(Clone, Copy)]
struct Taken<'a> {
    stage: StageId,
    event: &'a Event,
    /// The event's place among all that happened to its key.
    moment: usize,
}
