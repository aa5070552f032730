//! What has to hold between two calls.

use super::General;
use crate::pattern::Pattern;
use crate::storage::{Storage, Switch};
use crate::strategy::core::Core;

impl<P: Pattern, S: Storage> General<P, S> {
    pub(super) fn check(&self, core: &Core<P, S>) {
        let (slots, keys) = (&self.runs.slots, &self.runs.keys);
        let (live, timed) = self.runs.check_invariants();
        assert_eq!(live + self.retired, slots.len(), "a slot has a live run or a held match");
        assert_eq!(timed, if core.timers() > 0 { live } else { 0 }, "live runs have timers");

        let by_start = |id| slots[id].own.by_start;
        assert_eq!(
            self.by_start.check_invariants(by_start),
            live,
            "live runs are listed by their starts"
        );
        assert!(
            self.by_start.iter(by_start).is_sorted_by_key(|id| core.time_of(slots[id].own.first))
        );

        let load: u32 = keys.in_use().map(|key| keys.entries[key].load).sum();
        assert_eq!(load, slots.len() + core.history.steps.len(), "the keys hold all slots");
        if core.read_timers() > 0 {
            P::Visits::get(&self.read_deadlines).check_invariants();
        }
        core.check_stored_events(load);
        assert!(keys.in_use().all(|key| keys.entries[key].cohorts.is_some()), "a key has a run");

        if core.skips() {
            P::Skips::get(&self.held).check_invariants(Self::order(&self.runs, core));
            for key in keys.in_use() {
                let in_key = |id| *P::Skips::get(&slots[id].own.by_start_in_key);
                let rivals = self.rivals(key).by_start;
                assert_eq!(rivals.check_invariants(in_key) as usize, self.runs.of_key(key).count());
                assert!(rivals.iter(in_key).is_sorted_by_key(|id| self.start_of(core, id)));
            }
        }
    }
}
