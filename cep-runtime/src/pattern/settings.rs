//! What a pattern's settings say: its key, its time and its skip strategy.

use core::cmp::Ordering;
use core::hash::Hash;

use super::Choice;
use crate::run::{Layout, Route, Subset};
use crate::time::{TimeDelta, Timestamp};

pub trait Keyed: Layout {
    /// The key in the form in which it is hashed and compared. Under `by`, the event has to have it.
    fn identity<'a>(&'a self, event: &'a Self::Input, route: Route) -> impl Hash + Eq;

    /// The key's bits, if keys of this type fit in 64.
    fn packed_key(&self, event: &Self::Input, route: Route) -> Option<u64>;

    #[inline(always)]
    fn presence(&self, _event: &Self::Input, _route: Route) -> Presence {
        Presence::Present
    }

    /// How many routes there are, if the pattern has `by`.
    #[inline(always)]
    fn routes(&self) -> Option<u8> {
        None
    }
}

/// Whether an event has a key on some route.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    /// A part of the key is absent.
    Absent,
    /// The event's variant lacks a field that the `by` reads.
    Foreign,
}

/// The routes on which an event has a key.
#[inline(always)]
pub(crate) fn routes_of<P: Keyed>(pattern: &P, event: &P::Input) -> impl Iterator<Item = Route> {
    let all = (0..pattern.routes().unwrap_or(1)).map(Route);
    all.filter(move |&route| pattern.presence(event, route) == Presence::Present)
}

pub trait Timed: Layout {
    fn settings(&self) -> Settings;

    /// The duration of one of the timers of single waits, but for those that a run reads.
    fn timer(&self, _index: usize) -> TimeDelta {
        unreachable!("the pattern has no timer")
    }

    /// `None` in processing time.
    fn time(&self, event: &Self::Input) -> Option<Timestamp>;

    /// It is asked only where times are stored with the events.
    #[inline(always)]
    fn is_in_processing_time(&self) -> bool {
        true
    }

    fn tie_order(&self, _: &Self::Input, _: &Self::Input) -> Ordering {
        Ordering::Equal
    }
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub keyed: bool,
    pub within: Option<TimeDelta>,
    /// How many timers of single waits there are.
    pub timers: usize,
    /// How many of those, the last ones, have a duration that each run reads from its events.
    pub read_timers: usize,
    /// Whether an event is stored before it is offered. Windows, `by`, `mute` and read timers need that.
    pub visits: bool,
    /// Whether it is quick to tell, before that, if an event changes anything. The pattern then has no
    /// `by`, and its facts read no window.
    pub sifts: bool,
    pub out_of_order: TimeDelta,
    pub has_ties: bool,
    pub skip: Option<Skip>,
    pub choice: Option<Choice>,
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
    ToFirst(Subset),
    ToLast(Subset),
}
