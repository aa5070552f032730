//! `choose newest`: a key keeps one run at each place and count.

use core::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::General;
use crate::pattern::{Loser, Pattern};
use crate::run::Bits;
use crate::storage::{Storage, Switch};
use crate::strategy::core::Core;
use crate::strategy::skip::compare_from_start;
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> General<P, S> {
    /// Ends the runs that a newer one has joined. The key has to be settled afterwards.
    #[inline(never)]
    pub(super) fn keep_newest(&mut self, core: &mut Core<P, S>, key: KeyId, time: Timestamp) {
        let mut cohort = self.runs.keys.entries[key].cohorts;
        while let Some(leader) = cohort {
            let run = &self.runs.slots[leader];
            let (last, mut next) =
                (run.previous_peer, self.awaits_stage(core, leader).then_some(leader));
            cohort = run.next_cohort;
            while let Some(id) = next {
                next = (id != last).then(|| self.runs.slots[id].next_peer);
                self.compete(core, id, time);
            }
        }
        P::Replaces::get_mut(&mut self.twins).clear(self.runs.of_key(key));
    }

    /// A run that only waits for the end has all its events, and is not replaced.
    fn awaits_stage(&self, core: &Core<P, S>, id: RunId) -> bool {
        let position = &self.runs.slots[id].position;
        position.open.members().any(|wait| core.pattern.target_of(position.place, wait).is_some())
    }

    fn compete(&mut self, core: &mut Core<P, S>, id: RunId, time: Timestamp) {
        let (slots, twins) = (&self.runs.slots, P::Replaces::get_mut(&mut self.twins));
        let kind = |id: RunId| {
            let place = slots[id].position.place;
            (place.0, core.pattern.counts(place, &slots[id].own.memory))
        };
        let hash = || FixedState::with_seed(core.seed).hash_one(kind(id));
        let Some(twin) = twins.meet(id, hash, |other| kind(other) == kind(id)) else { return };
        let (winner, loser) = if self.is_newer(core, id, twin) {
            P::Replaces::get_mut(&mut self.twins).replace(twin, id);
            (id, twin)
        } else {
            (twin, id)
        };
        if let Some(observer) = core.pattern.observer() {
            let [loser, winner] = [loser, winner].map(|id| self.trace(core, id, time));
            observer.gives_way(loser, Loser::Run, winner);
        }
        self.end(core, loser);
    }

    fn is_newer(&self, core: &Core<P, S>, one: RunId, other: RunId) -> bool {
        let [one, other] = [one, other].map(|id| &self.runs.slots[id]);
        let [ours, theirs] = [one, other]
            .map(|run| [run.own.chain.latest, run.own.first].map(|id| core.sequence_of(id)));
        let by_events = || {
            let [one, other] = [one, other]
                .map(|run| core.history.backwards(Some((run.position.place, run.own.chain))));
            compare_from_start(other, one)
        };
        ours.cmp(&theirs).then_with(by_events).is_gt()
    }
}
