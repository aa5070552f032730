//! What every strategy works with: the pattern, the stored events, and the counts.

use crate::output::{Output, Rejection, Sink};
use crate::pattern::Pattern;
use crate::run::{EventId, History, Sequence};
use crate::storage::{Limit, Limits, Storage, Switch, Vacant};
use crate::time::Timestamp;

/// How many of each output there have been.
#[derive(Clone, Copy)]
pub(crate) struct Reported {
    pub(crate) matches: u64,
    pub(crate) timeouts: u64,
    pub(crate) dropped: u64,
    pub(crate) rejected: u64,
    pub(crate) undecided: u64,
}

/// The stream's first event is reported if its date proves wrong, so it is kept though no run needs it.
pub(crate) enum FirstEvent<E> {
    Wanted,
    Unstored(E),
    Forgotten,
}

pub(crate) struct Core<P: Pattern, S: Storage> {
    pub(crate) pattern: P,
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    /// Otherwise they are only counted.
    pub(crate) reports_timeouts: bool,
    pub(crate) reported: Reported,
    pub(crate) history: History<P::Event, P::Skips, P::Arrivals, S>,
    /// No deadline is earlier than this.
    pub(crate) due: Timestamp,
    /// Of the event or instant in hand. Only a skip strategy needs it kept up.
    pub(crate) sequence: Sequence,
    /// The [doubt](super::doubt) of a key that is gone, and when it ends.
    pub(crate) stray_doubt: Option<(Limit, Timestamp)>,
    pub(crate) first: FirstEvent<P::Event>,
}

impl<P: Pattern, S: Storage> Core<P, S> {
    pub(crate) const fn new(pattern: P, seed: u64, limits: Limits, reports_timeouts: bool) -> Self {
        Self {
            pattern,
            limits,
            seed,
            reports_timeouts,
            reported: Reported { matches: 0, timeouts: 0, dropped: 0, rejected: 0, undecided: 0 },
            history: History::EMPTY,
            due: Timestamp::MAX,
            sequence: Sequence::VACANT,
            stray_doubt: None,
            first: FirstEvent::Forgotten,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn skips(&self) -> bool {
        P::Skips::ON && self.pattern.settings().skip.is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn timers(&self) -> usize {
        if P::Timers::ON { self.pattern.settings().timers } else { 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn event(&self, id: EventId) -> &P::Event {
        self.history.events[id].event()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn time_of(&self, id: EventId) -> Timestamp {
        let stored = &self.history.events[id];
        let own = if P::Arrivals::ON { None } else { self.pattern.time(stored.event()) };
        own.unwrap_or_else(|| stored.arrival())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn sequence_of(&self, id: EventId) -> Sequence {
        self.history.events[id].sequence()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin_moment(&mut self) {
        if P::Skips::ON {
            self.sequence = self.sequence.successor();
        }
    }

    /// Notes that the oldest run has its first event at `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expect_window(&mut self, time: Timestamp) {
        if let Some(window) = self.pattern.settings().window {
            self.due = self.due.min(time + window);
        }
    }

    /// Notes that a run has taken an event at `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expect_timers(&mut self, time: Timestamp) {
        for timer in 0..self.timers() {
            self.due = self.due.min(time + self.pattern.timer(timer));
        }
    }

    /// Is given each event that has found no run of its key and has left none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn set_aside(&mut self, event: P::Event) {
        if let FirstEvent::Wanted = self.first {
            self.first = FirstEvent::Unstored(event);
        }
    }

    #[cold]
    pub(crate) fn reject(&mut self, event: P::Event, why: Rejection, sink: &mut impl Sink<P>) {
        self.reported.rejected += 1;
        sink(Output::Rejected(event, why));
    }
}
