//! Timers whose duration a run reads from its events. Each run's next such deadline is in a heap.

use super::General;
use crate::pattern::Pattern;
use crate::run::Past;
use crate::storage::{Storage, Switch};
use crate::strategy::contract::Strategy;
use crate::strategy::core::Core;
use crate::table::RunId;
use crate::time::{TimeDelta, Timestamp};

impl<P: Pattern, S: Storage> General<P, S> {
    /// `None` if no open wait of the run has the timer. A duration below 0 counts as 0.
    #[inline]
    pub(super) fn read_timer(
        &self,
        core: &Core<P, S>,
        id: RunId,
        timer: usize,
    ) -> Option<TimeDelta> {
        let position = &self.runs.slots[id].position;
        let (memory, path) = self.surroundings(core, id, position);
        core.pattern
            .read_timer(timer, position, memory, Past::new(path))
            .map(|it| it.max(TimeDelta::ZERO))
    }

    fn read_deadlines(&self, core: &Core<P, S>, id: RunId) -> impl Iterator<Item = Timestamp> {
        let since = core.time_of(self.latest_event(id));
        (core.fixed_timers()..core.timers())
            .filter_map(move |it| Some(since + self.read_timer(core, id, it)?))
    }

    /// For a run that has just taken an event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn start_read_timers(&mut self, core: &mut Core<P, S>, id: RunId) {
        if core.read_timers() > 0 {
            let next = self.read_deadlines(core, id).min();
            core.due = core.due.min(next.unwrap_or(Timestamp::MAX));
            P::Visits::get_mut(&mut self.read_deadlines).restart(id, next);
        }
    }

    /// For a run that has met all its deadlines up to `instant`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pass_read_timers(&mut self, core: &Core<P, S>, id: RunId, instant: Timestamp) {
        if core.read_timers() > 0 {
            let next = self.read_deadlines(core, id).filter(|&it| it > instant).min();
            P::Visits::get_mut(&mut self.read_deadlines).put_off(id, next);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn stop_read_timers(&mut self, core: &Core<P, S>, id: RunId) {
        if core.read_timers() > 0 {
            P::Visits::get_mut(&mut self.read_deadlines).remove(id);
        }
    }
}
