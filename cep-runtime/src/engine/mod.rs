//! Matches events that are already in order.
//!
//! [`offer`] gives an event to the runs of its key, after [`room`] has made sure that the result
//! fits: [`react`] works out what it does to each, and [`grow`] carries that out. [`deadlines`] moves
//! time on. [`skip`] holds matches back and lets them go. `save` and `load` are for snapshots.
//!
//! The hot path is forced into one function, so that the pattern's constants fold into it. Debug
//! builds leave that out, as it would only slow their compilation.

mod deadlines;
mod grow;
#[cfg(feature = "serde")]
mod load;
mod observe;
mod offer;
mod react;
mod room;
#[cfg(feature = "serde")]
mod save;
mod skip;

use crate::machine::{Position, Switch};
use crate::output::Sink;
use crate::state::{EventId, HeldMatches, History, KeyId, Path, RunId, Runs, Sequence};
use crate::storage::{Limits, Storage, Vacant};
use crate::view::Trace;
use crate::{Limit, Output, Pattern, Rejection, Timestamp};

use deadlines::Timers;

/// How many of each output have gone to the sink.
#[derive(Clone, Copy)]
pub(crate) struct Reported {
    pub(crate) matches: u64,
    pub(crate) timeouts: u64,
    pub(crate) dropped: u64,
    pub(crate) rejected: u64,
}

pub(crate) struct Engine<P: Pattern, S: Storage> {
    pub(crate) pattern: P,
    pub(crate) limits: Limits,
    /// While no pool has this many slots in use, any event fits.
    roomy_below: u32,
    pub(crate) reported: Reported,
    pub(crate) history: History<P::Event, P::Skips, P::Arrivals, S>,
    runs: Runs<P::Bits, P::Memory, P::Skips, P::Timers, S>,
    held: <P::Skips as Switch>::Field<HeldMatches<S>>,
    /// Slots that are in use only for a held match.
    retired: u32,
    /// The first and last of the keys whose held matches are to be looked at after this instant.
    unsettled: Option<(KeyId, KeyId)>,
    timers: Timers<P::Cursors>,
    /// No deadline is earlier than this.
    due: Timestamp,
    /// Of the event or instant in hand. Only a skip strategy needs it kept up.
    sequence: Sequence,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    pub(crate) const fn new(pattern: P, seed: u64, limits: Limits) -> Self {
        Self {
            pattern,
            limits,
            roomy_below: 0,
            reported: Reported { matches: 0, timeouts: 0, dropped: 0, rejected: 0 },
            history: History::EMPTY,
            runs: Runs::new(seed),
            held: Vacant::VACANT,
            retired: 0,
            unsettled: None,
            timers: Timers::VACANT,
            due: Timestamp::MAX,
            sequence: Sequence::VACANT,
        }
    }

    pub(crate) fn live_runs(&self) -> u32 {
        self.runs.slots.len() - self.retired
    }

    pub(crate) fn live_keys(&self) -> u32 {
        self.runs.keys.entries.len()
    }

    pub(crate) fn reserve(&mut self) {
        let Limits { runs, events, steps, .. } = self.limits;
        self.runs.slots.reserve(runs);
        self.runs.keys.reserve(if self.pattern.settings().keyed { runs } else { 1 });
        self.history.events.reserve(events);
        self.history.steps.reserve(steps);
        if P::Skips::ON {
            P::Skips::get_mut(&mut self.held).slots.reserve(runs);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn time_of(&self, id: EventId) -> Timestamp {
        let stored = &self.history.events[id];
        let own = if P::Arrivals::ON { None } else { self.pattern.time(stored.event()) };
        own.unwrap_or_else(|| stored.arrival())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_moment(&mut self) {
        if P::Skips::ON {
            self.sequence = self.sequence.successor();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn trace(&self, id: RunId, time: Timestamp) -> Trace<'_, P> {
        let run = &self.runs.slots[id];
        let path = Path::new(&self.history, Some((run.position.place, run.chain)));
        Trace { pattern: &self.pattern, path, time, matched: run.matched }
    }

    /// A stored run is a match, which goes out, or is held.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(&mut self, id: RunId, time: Timestamp, sink: &mut impl Sink<P>) {
        self.runs.slots[id].matched = true;
        if P::Skips::ON && self.skips() {
            self.hold(id, time);
        } else {
            self.report_match(id, time, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report_match(&mut self, id: RunId, time: Timestamp, sink: &mut impl Sink<P>) {
        self.reported.matches += 1;
        sink(Output::Match(P::view_match(self.trace(id, time))));
    }

    #[cold]
    pub(crate) fn reject(&mut self, event: P::Event, why: Rejection, sink: &mut impl Sink<P>) {
        self.reported.rejected += 1;
        sink(Output::Rejected(event, why));
    }

    /// Gives up a run at a limit.
    fn give_up(&mut self, id: RunId, why: Limit, time: Timestamp, sink: &mut impl Sink<P>) {
        self.reported.dropped += 1;
        sink(Output::Dropped(P::view_partial(self.trace(id, time)), why));
        let key = self.runs.slots[id].key;
        self.end(id);
        self.settle(key, sink);
    }

    /// Gives up every run, which lets the held matches go.
    pub(crate) fn give_up_all(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        while let Some(oldest) = self.runs.by_start.first {
            self.give_up(oldest, Limit::Runs, time, sink);
        }
    }

    /// Moves a live run to another position with open waits.
    fn reposition(&mut self, id: RunId, position: Position<P::Bits>) {
        self.runs.leave_cohort(id);
        let run = &mut self.runs.slots[id];
        run.position = position;
        let key = run.key;
        self.runs.join_cohort(id, key);
    }

    /// Ends a live run. Its key has to be settled afterwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end(&mut self, id: RunId) {
        self.runs.leave_cohort(id);
        self.runs.delist(id);
        if P::Timers::ON {
            self.timers.remove(&mut self.runs, id);
        }
        let run = &mut self.runs.slots[id];
        if P::Skips::ON && run.held {
            run.position.close_all();
            self.retired += 1;
        } else {
            self.free(id);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn free(&mut self, id: RunId) {
        self.history.release(self.runs.slots[id].chain);
        self.runs.slots.free(id);
    }

    /// Lets go the key's matches that nothing holds any more, and the key if nothing is left of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn settle(&mut self, key: KeyId, sink: &mut impl Sink<P>) {
        if P::Skips::ON && self.runs.keys.entries[key].skips().held.is_some() {
            self.release_held(key, sink);
        }
        if self.runs.keys.entries[key].cohorts.is_none() {
            self.runs.keys.remove(key, self.pattern.settings().keyed);
        }
    }
}
