//! What has to hold between two calls.

use super::state::Role;
use super::{Log, the_loop};
use crate::pattern::Pattern;
use crate::run::EventId;
use crate::storage::Storage;
use crate::strategy::core::Core;
use crate::table::KeyId;

/// What the keys that have been checked hold.
#[derive(Default)]
struct Tally {
    starts: u32,
    entries: u32,
    bundles: u32,
    convoys: u32,
    runs: u64,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    pub(super) fn check(&self, core: &Core<P, S>) {
        let (in_cohorts, timed) = self.runs.check_invariants();
        self.entries.check_invariants();
        let (keys, mut tally) = (&self.runs.keys, Tally::default());
        keys.in_use().for_each(|key| self.check_key(core, key, &mut tally));

        let by_age = |id| self.starts[id].by_age;
        assert_eq!([self.by_age.check_invariants(by_age), self.start_count], [tally.starts; 2]);
        assert!(
            self.by_age.iter(by_age).is_sorted_by_key(|id| core.time_of(id)),
            "starts are in order"
        );
        assert_eq!(
            (in_cohorts, self.live_runs),
            (tally.bundles, tally.runs),
            "the runs are counted"
        );

        let slots = self.runs.slots.len();
        let timers = if core.timers() > 0 { (slots, tally.convoys) } else { (0, 0) };
        assert_eq!((timed, slots - in_cohorts), timers, "bundles and convoys have timers");
        let mut held = 0;
        if core.skips() {
            self.held().check_invariants(Self::order(core));
            held = self.held().slots.len();
        }
        let load: u32 = keys.in_use().map(|key| keys.entries[key].load).sum();
        let steps = core.history.steps.len();
        assert_eq!(
            load,
            tally.starts + tally.entries + slots + held + steps,
            "the keys hold all slots"
        );
        core.check_stored_events(load);
    }

    fn check_key(&self, core: &Core<P, S>, key: KeyId, tally: &mut Tally) {
        let (state, in_key) = (self.key(key), |id| self.starts[id].in_key);
        let oldest = state.starts.first.expect("a key has a start");
        assert!(
            self.has_runs(oldest) && !self.starts[oldest].holds_matches(),
            "the key is settled"
        );
        tally.starts += state.starts.check_invariants(in_key);
        state.starts.iter(in_key).for_each(|id| self.check_start(core, key, id, tally));

        let Some(convoy) = &state.convoy else { return };
        let (first, last, bounds) =
            (&self.starts[convoy.first], &self.starts[convoy.last], the_loop(core));
        assert!(last.next_member.is_none() && self.entries.links[convoy.end].next.is_none());
        let count = |id: EventId| self.entries.count(self.starts[id].entry, convoy.end);
        let short = convoy.ripe.map_or(Some(convoy.first), |ripe| self.starts[ripe].next_member);
        assert!(
            bounds.most.is_none_or(|most| count(convoy.first) < most),
            "no full run waits for more"
        );
        assert!(convoy.ripe.is_none_or(|ripe| count(ripe) >= bounds.least));
        assert!(short.is_none_or(|short| count(short) < bounds.least));
        (tally.convoys, tally.runs) = (tally.convoys + 1, tally.runs + last.rank - first.rank + 1);
    }

    fn check_start(&self, core: &Core<P, S>, key: KeyId, id: EventId, tally: &mut Tally) {
        let (start, slots) = (&self.starts[id], &self.runs.slots);
        assert!(start.key == key && start.is_listed && start.role != Role::Entering);
        assert!(
            start.is_member() || self.has_runs(id) || start.holds_matches(),
            "a start is needed"
        );
        if start.role == Role::Head {
            tally.entries += self.entries.check_log(core, start.entry);
        }
        if let Some(next) = start.next_member.map(|next| &self.starts[next]) {
            assert!(
                next.role == Role::Member && next.rank == start.rank + 1,
                "members follow each other"
            );
        }
        let (lists, opening, closing) =
            (start.lists(), |it| slots[it].own.opening, |it| slots[it].own.closing);
        assert_eq!(lists.opening.check_invariants(opening), lists.opening_count);
        lists.closing.check_invariants(closing);
        assert!(lists.closing.iter(closing).all(|it| self.bundle(it).last == id));
        for bundle in lists.opening.iter(opening).map(|it| self.bundle(it)) {
            assert!(bundle.first == id, "a bundle is listed with its oldest live start");
            (tally.bundles, tally.runs) = (tally.bundles + 1, tally.runs + self.width(&bundle));
        }
    }
}
