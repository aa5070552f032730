//! What a pattern's settings say: its key, its time and its skip strategy.

use core::cmp::Ordering;
use core::hash::Hash;

use crate::run::{Layout, StageId};
use crate::time::{TimeDelta, Timestamp};

pub trait Keyed: Layout {
    /// The key in the form in which it is hashed and compared.
    fn identity<'a>(&'a self, event: &'a Self::Input) -> impl Hash + Eq;

    /// The key's bits, if keys of this type fit in 64.
    fn packed_key(&self, event: &Self::Input) -> Option<u64>;
}

pub trait Timed: Layout {
    fn settings(&self) -> Settings;

    /// The duration of one of the timers of single waits.
    fn timer(&self, _index: usize) -> TimeDelta {
        unreachable!("the pattern has no timer")
    }

    /// `None` in processing time.
    fn time(&self, event: &Self::Input) -> Option<Timestamp>;

    fn tie_order(&self, _: &Self::Input, _: &Self::Input) -> Ordering {
        Ordering::Equal
    }
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub keyed: bool,
    pub window: Option<TimeDelta>,
    /// How many timers of single waits there are.
    pub timers: usize,
    pub out_of_order: TimeDelta,
    pub has_ties: bool,
    pub skip: Option<Skip>,
    /// The most waits of one run that can take the same event.
    pub fan_out: u32,
    /// Whether one match can have more events than another.
    pub lengths_vary: bool,
    /// Whether the first stage takes a varying number of events.
    pub begins_with_loop: bool,
}

#[derive(Clone, Copy)]
pub enum Skip {
    ToNext,
    PastLast,
    ToFirst(StageId),
    ToLast(StageId),
}
