//! What has to hold between two calls.

use super::Preferred;
use super::cover::Cover;
use super::state::Role;
use crate::pattern::Pattern;
use crate::storage::Storage;
use crate::strategy::core::Core;
use crate::table::KeyId;

impl<P: Pattern, S: Storage> Preferred<P, S> {
    pub(super) fn check(&self, core: &Core<P, S>) {
        let (slots, keys) = (&self.runs.slots, &self.runs.keys);
        keys.check_invariants();
        let (by_start, in_role) = (|id| self.entry(id).by_start, |id| self.entry(id).in_role);
        assert_eq!(self.by_start.check_invariants(by_start), self.live, "live runs are listed");
        assert!(
            self.by_start.iter(by_start).is_sorted_by_key(|id| core.time_of(self.entry(id).first))
        );
        let pending: u32 =
            keys.in_use().map(|key| self.attempts(key)).map(|it| it.uncovered + it.held).sum();
        assert_eq!(self.pending.check_invariants(in_role), pending, "pending entries are listed");
        assert!(self.pending.iter(in_role).is_sorted_by_key(|id| self.entry(id).since));

        let entries: u32 = keys.in_use().map(|key| self.check_key(core, key)).sum();
        assert_eq!(entries, slots.len(), "each slot is in the list of a key");
        let load: u32 = keys.in_use().map(|key| keys.entries[key].load).sum();
        assert_eq!(load, slots.len() + core.history.steps.len(), "the keys hold all slots");
        core.check_stored_events(load);
    }

    /// Gives the number of its entries.
    fn check_key(&self, core: &Core<P, S>, key: KeyId) -> u32 {
        let (attempts, role) = (self.attempts(key), |id| self.entry(id).role);
        let count = |wanted: &dyn Fn(Role) -> bool| {
            self.in_order(key).filter(|&id| wanted(role(id))).count() as u32
        };
        let is_awake = |role| matches!(role, Role::Awake | Role::Scout);
        assert!(self.in_order(key).next().is_some_and(|id| is_awake(role(id))), "a key is settled");
        assert!(self.awake(key).eq(self.in_order(key).filter(|&id| is_awake(role(id)))));
        assert_eq!(attempts.held, count(&|it| it == Role::Held));
        assert_eq!(
            attempts.uncovered,
            count(&|it| matches!(it, Role::PutOff { cover: Cover::Lost, .. }))
        );
        for (list, kind) in [(&attempts.loose, Cover::Loose), (&attempts.exact, Cover::Exact)] {
            assert_eq!(
                list.check_invariants(|id| self.entry(id).in_role),
                count(&|it| matches!(it, Role::PutOff { cover, .. } if cover == kind))
            );
        }
        assert_eq!(attempts.backlog.is_some(), attempts.has_put_off(), "a backlog has a user");
        let rank = |id| {
            (role(id) != Role::Scout).then(|| (self.start_of(core, id), role(id) == Role::Held))
        };
        assert!(self.in_order(key).is_sorted_by_key(rank), "an attempt ends with its match");
        attempts.order.check_invariants(|id| self.entry(id).in_order)
    }
}
