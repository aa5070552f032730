//! What a deadline does to a run.

use super::General;
use crate::output::{Output, Sink};
use crate::pattern::Pattern;
use crate::storage::Storage;
use crate::strategy::core::Core;
use crate::strategy::deadlines::settle_after_instant;
use crate::table::RunId;
use crate::time::{TimeDelta, Timestamp};

impl<P: Pattern, S: Storage> General<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close_run(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) {
        core.slide_windows(time);
        let key = self.runs.slots[id].key;
        if core.pattern.completes_at_close(&self.runs.slots[id].position) {
            self.complete_in_time(core, id, time, true, sink);
        } else if is_deadline {
            self.report_timeout(core, id, time, sink);
        }
        self.end(core, id);
        settle_after_instant(self, core, key, sink);
    }

    pub(super) fn end_undecided_runs(&mut self, core: &mut Core<P, S>, sink: &mut impl Sink<P>) {
        let mut next = self.by_start.first;
        while let Some(id) = next {
            let run = &self.runs.slots[id];
            next = run.own.by_start.next;
            if core.is_undecided(&run.position) {
                let key = run.key;
                core.reported.undecided += 1;
                self.end(core, id);
                settle_after_instant(self, core, key, sink);
            }
        }
    }

    /// True if any wait closed.
    pub(super) fn expire_waits(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.pass_read_timers(core, id, instant);
        let (run, pattern) = (&self.runs.slots[id], &core.pattern);
        let (key, mut position) = (run.key, run.position.clone());
        let completes = pattern
            .expire(&mut position, elapsed, |timer| self.read_timer(core, id, timer))
            || pattern.complete(&mut position);
        if position == run.position {
            return false;
        }
        core.slide_windows(instant);
        if let Some(observer) = core.pattern.observer() {
            observer.expires(self.trace(core, id, instant), &run.position, &position);
        }
        if completes {
            self.complete_in_time(core, id, instant, false, sink);
        } else if !position.is_live() {
            self.report_timeout(core, id, instant, sink);
        }
        if position.is_live() {
            self.runs.reposition(id, position);
        } else {
            self.end(core, id);
        }
        settle_after_instant(self, core, key, sink);
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete_in_time(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        time: Timestamp,
        is_over: bool,
        sink: &mut impl Sink<P>,
    ) {
        let (run, memory) = (self.trace(core, id, time), &self.runs.slots[id].own.memory);
        if let Some(observer) = core.pattern.observer() {
            observer.completes_in_time(run, memory, is_over);
        }
        if core.pattern.accepts(memory, run.past(), run.recent) {
            self.complete(core, id, time, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report_timeout(
        &self,
        core: &mut Core<P, S>,
        id: RunId,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        core.reported.timeouts += 1;
        if core.reports_timeouts {
            sink(Output::Timeout(P::view_partial(self.trace(core, id, instant))));
        }
    }
}
