//! Meeting deadlines, one instant at a time.
//!
//! Time only moves forward and no limit changes, so no deadline is stored or sorted. The
//! window's come in the order of the runs' first events, and those of each other limit in the order
//! of their latest events.

use super::Engine;
use crate::machine::{Bits, Switch};
use crate::output::Sink;
use crate::state::{OfRun, Run, RunId, Runs};
use crate::storage::{Array, List, Storage, Vacant};
use crate::{Output, Pattern, TimeDelta, Timestamp};

/// The live runs in the order of their latest events, with a cursor for each limit.
pub(super) struct Timers<Cursors> {
    by_latest: List<OfRun>,
    /// For each limit, the first run that has not yet reached it.
    cursors: Cursors,
}

impl<Cursors: Vacant> Vacant for Timers<Cursors> {
    const VACANT: Self = Self { by_latest: List::VACANT, cursors: Cursors::VACANT };
}

impl<Cursors: Array<Option<RunId>>> Timers<Cursors> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn remove<B: Bits, M: Vacant, Skips: Switch, On: Switch, S: Storage>(
        &mut self,
        runs: &mut Runs<B, M, Skips, On, S>,
        id: RunId,
    ) {
        let next = runs.slots[id].by_latest().next;
        for cursor in self.cursors.slots_mut().iter_mut().filter(|cursor| **cursor == Some(id)) {
            *cursor = next;
        }
        self.by_latest.remove(&mut runs.slots, Run::by_latest, id);
    }
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// Makes room for the cursors of a pattern whose limits are known only at run time.
    pub(crate) fn add_cursors(&mut self) {
        self.timers.cursors.extend_to(self.pattern.settings().limits);
    }

    #[cfg(feature = "serde")]
    pub(super) fn by_latest(&self) -> impl Iterator<Item = RunId> {
        core::iter::successors(self.timers.by_latest.first, |&id| {
            self.runs.slots[id].next_by_latest()
        })
    }

    /// Notes that a run is about to take its first event. Any other run's window ends sooner.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn start_window(&mut self, time: Timestamp) {
        if let (Some(window), None) = (self.pattern.settings().window, self.runs.by_start.first) {
            self.due = self.due.min(time + window);
        }
    }

    /// Notes that a run has taken an event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn start_timers(&mut self, id: RunId, time: Timestamp) {
        self.timers.by_latest.insert(&mut self.runs.slots, Run::by_latest, id, None);
        for limit in 0..self.pattern.settings().limits {
            self.timers.cursors.slots_mut()[limit].get_or_insert(id);
            self.due = self.due.min(time + self.pattern.limit(limit));
        }
    }

    /// Meets every deadline up to and including `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance_to(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        if (P::Timers::ON || self.pattern.settings().window.is_some()) && time >= self.due {
            self.meet_deadlines(time, sink);
        }
    }

    /// Gives the last instant that had a deadline of some run.
    #[inline(never)]
    fn meet_deadlines(&mut self, until: Timestamp, sink: &mut impl Sink<P>) -> Option<Timestamp> {
        let mut reached = None;
        let mut window_end = self.next_window_end();
        loop {
            let next = self.limit_ends().chain(window_end).map(|(_, time)| time).min();
            let Some(instant) = next.filter(|&instant| instant <= until) else {
                self.due = next.unwrap_or(Timestamp::MAX);
                return reached;
            };
            self.begin_moment();
            while let Some((id, _)) = window_end.filter(|&(_, end)| end <= instant) {
                self.close_window(id, instant, sink);
                (reached, window_end) = (Some(instant), self.next_window_end());
                // Only limits and held matches care where an instant ends.
                if !P::Timers::ON && !P::Skips::ON {
                    break;
                }
            }
            if P::Timers::ON && self.meet_limits(instant, sink) {
                reached = Some(instant);
            }
            if P::Timers::ON || P::Skips::ON {
                self.settle_instant(sink);
                window_end = self.next_window_end();
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn limit_ends(&self) -> impl Iterator<Item = (RunId, Timestamp)> {
        let limits = 0..if P::Timers::ON { self.pattern.settings().limits } else { 0 };
        limits.filter_map(|limit| self.next_limit_end(limit))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_window_end(&self) -> Option<(RunId, Timestamp)> {
        let (window, id) = (self.pattern.settings().window?, self.runs.by_start.first?);
        Some((id, self.time_of(self.runs.slots[id].first) + window))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_limit_end(&self, limit: usize) -> Option<(RunId, Timestamp)> {
        let id = self.timers.cursors.slots()[limit]?;
        Some((id, self.time_of(self.runs.slots[id].chain.latest) + self.pattern.limit(limit)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_window(&mut self, id: RunId, instant: Timestamp, sink: &mut impl Sink<P>) {
        if self.pattern.completes_at_close(&self.runs.slots[id].position) {
            self.complete_in_time(id, instant, true, sink);
        } else {
            self.report_timeout(id, instant, sink);
        }
        self.end_in_instant(id, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete_in_time(
        &mut self,
        id: RunId,
        time: Timestamp,
        is_over: bool,
        sink: &mut impl Sink<P>,
    ) {
        let (run, memory) = (self.trace(id, time), &self.runs.slots[id].memory);
        if let Some(observer) = self.pattern.observer() {
            observer.completes_in_time(run, memory, is_over);
        }
        if self.pattern.accepts(memory, run.past()) {
            self.complete(id, time, sink);
        }
    }

    /// True if any wait closed.
    fn meet_limits(&mut self, instant: Timestamp, sink: &mut impl Sink<P>) -> bool {
        let mut any_closed = false;
        for limit in 0..self.pattern.settings().limits {
            while let Some((id, _)) = self.next_limit_end(limit).filter(|&(_, end)| end <= instant)
            {
                self.timers.cursors.slots_mut()[limit] = self.runs.slots[id].by_latest().next;
                any_closed |= self.expire(id, self.pattern.limit(limit), instant, sink);
            }
        }
        any_closed
    }

    /// True if any wait closed.
    fn expire(
        &mut self,
        id: RunId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let mut position = self.runs.slots[id].position.clone();
        let completes =
            self.pattern.expire(&mut position, elapsed) || self.pattern.complete(&mut position);
        if position == self.runs.slots[id].position {
            return false;
        }
        if let Some(observer) = self.pattern.observer() {
            observer.expires(self.trace(id, instant), &self.runs.slots[id].position, &position);
        }
        if completes {
            self.complete_in_time(id, instant, false, sink);
        } else if !position.is_live() {
            self.report_timeout(id, instant, sink);
        }
        if position.is_live() {
            self.reposition(id, position);
            self.settle_after_instant(self.runs.slots[id].key, sink);
        } else {
            self.end_in_instant(id, sink);
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report_timeout(&mut self, id: RunId, instant: Timestamp, sink: &mut impl Sink<P>) {
        self.reported.timeouts += 1;
        sink(Output::Timeout(P::view_partial(self.trace(id, instant))));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end_in_instant(&mut self, id: RunId, sink: &mut impl Sink<P>) {
        let key = self.runs.slots[id].key;
        self.end(id);
        self.settle_after_instant(key, sink);
    }

    /// The end of input, which comes at `now` or with the last deadline.
    pub(crate) fn finish(&mut self, now: Timestamp, sink: &mut impl Sink<P>) {
        let end = self.meet_deadlines(Timestamp::MAX, sink).map_or(now, |last| last.max(now));
        self.begin_moment();
        while let Some(id) = self.runs.by_start.first {
            if self.pattern.completes_at_close(&self.runs.slots[id].position) {
                self.complete_in_time(id, end, true, sink);
            }
            self.end_in_instant(id, sink);
        }
        self.settle_instant(sink);
    }
}
