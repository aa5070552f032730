//! Runs, and the orders in which they are kept.
//!
//! A live run is in a *cohort*: a ring of its key's runs at the same position, which an event visits
//! or passes by as a whole. With timers it is also in a list of all runs by their latest events. Time
//! only moves forward and no timer changes, so that is the order of each timer's deadlines.

use core::iter::successors;

use super::keys::{KeyId, Keys, OfRun, RunId};
use crate::run::{Bits, Position, StageId};
use crate::storage::{
    Array, HashIndex, Id, Indexed, Links, List, Pool, Slot, Storage, Switch, Vacant,
};

/// `R` is what the strategy keeps of a run.
pub(crate) struct Run<B, R, Timers: Switch> {
    pub(crate) position: Position<B>,
    pub(crate) key: KeyId,
    /// It stands for its cohort in the key's list of cohorts.
    leads: bool,
    /// Of a leader, the next cohort's leader.
    pub(crate) next_cohort: Option<RunId>,
    pub(crate) previous_peer: RunId,
    pub(crate) next_peer: RunId,
    by_latest: Timers::Field<Links<OfRun>>,
    pub(crate) own: R,
}

impl<B: Bits, R: Vacant, Timers: Switch> Vacant for Run<B, R, Timers> {
    const VACANT: Self = Self {
        position: Position::at(StageId::START),
        key: Id::VACANT,
        leads: false,
        next_cohort: None,
        previous_peer: Id::VACANT,
        next_peer: Id::VACANT,
        by_latest: Vacant::VACANT,
        own: R::VACANT,
    };
}

impl<B: Bits, R: Vacant, Timers: Switch> Slot for Run<B, R, Timers> {
    type Of = OfRun;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_free(&self) -> Option<RunId> {
        self.next_cohort
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_next_free(&mut self, next: Option<RunId>) {
        self.next_cohort = next;
    }
}

impl<B, R, Timers: Switch> Run<B, R, Timers> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lead_alone(&mut self, id: RunId) {
        (self.leads, self.next_cohort, self.previous_peer, self.next_peer) = (true, None, id, id);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_latest(&mut self) -> &mut Links<OfRun> {
        Timers::get_mut(&mut self.by_latest)
    }
}

/// The cohorts of the runs that an event has made or moved. They join their key's afterwards, so
/// that the event does not meet them again.
#[derive(Default)]
pub(crate) struct Moved {
    first: Option<RunId>,
    last: Option<RunId>,
}

/// Runs by their side of a join. A run enters it when an event first needs that, so those that are
/// missing are the last of their cohort.
pub(crate) type JoinIndex<S> =
    HashIndex<OfRun, <S as Storage>::Runs<Indexed<OfRun>>, <S as Storage>::Runs<List<OfRun>>>;

type RunPool<T, S> = Pool<T, <S as Storage>::Runs<T>>;

pub(crate) struct Runs<B, R, K, Skips, Timers, Cursors, Indexes, S>
where
    B: Bits,
    R: Vacant,
    K: Vacant,
    Skips: Switch,
    Timers: Switch,
    S: Storage,
{
    pub(crate) slots: RunPool<Run<B, R, Timers>, S>,
    pub(crate) keys: Keys<K, Skips, S>,
    /// The first and last of the keys whose held matches are to be looked at after this instant.
    pub(crate) unsettled: Option<(KeyId, KeyId)>,
    by_latest: List<OfRun>,
    /// For each timer, the first run that has not yet reached it.
    pub(crate) cursors: Cursors,
    pub(crate) indexes: Indexes,
    /// How many of the indexes, from the first, have ever had a run.
    pub(crate) used_indexes: u8,
}

impl<B, R, K, Skips, Timers, Cursors, Indexes, S> Vacant
    for Runs<B, R, K, Skips, Timers, Cursors, Indexes, S>
where
    B: Bits,
    R: Vacant,
    K: Vacant,
    Skips: Switch,
    Timers: Switch,
    Cursors: Vacant,
    Indexes: Vacant,
    S: Storage,
{
    const VACANT: Self = Self {
        slots: Pool::VACANT,
        keys: Keys::VACANT,
        unsettled: None,
        by_latest: List::VACANT,
        cursors: Cursors::VACANT,
        indexes: Indexes::VACANT,
        used_indexes: 0,
    };
}

impl<B, R, K, Skips, Timers, Cursors, Indexes, S> Runs<B, R, K, Skips, Timers, Cursors, Indexes, S>
where
    B: Bits,
    R: Vacant,
    K: Vacant,
    Skips: Switch,
    Timers: Switch,
    Cursors: Array<Option<RunId>>,
    Indexes: Array<JoinIndex<S>>,
    S: Storage,
{
    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.keys.clear();
        self.by_latest = List::VACANT;
        self.cursors.slots_mut().fill(None);
        self.indexes.slots_mut().iter_mut().for_each(JoinIndex::<S>::clear);
    }

    pub(crate) fn leaders(&self, key: KeyId) -> impl Iterator<Item = RunId> {
        successors(self.keys.entries[key].cohorts, |&id| self.slots[id].next_cohort)
    }

    fn peers(&self, leader: RunId) -> impl Iterator<Item = RunId> {
        successors(Some(leader), move |&id| {
            Some(self.slots[id].next_peer).filter(|&next| next != leader)
        })
    }

    /// The runs in a key's cohorts, as an event meets them.
    pub(crate) fn of_key(&self, key: KeyId) -> impl Iterator<Item = RunId> {
        self.leaders(key).flat_map(|leader| self.peers(leader))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn by_latest(&self) -> impl Iterator<Item = RunId> {
        self.by_latest.iter(|id| *Timers::get(&self.slots[id].by_latest))
    }

    /// Lists a run that has just taken an event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn start_timers(&mut self, id: RunId) {
        self.by_latest.insert(&mut self.slots, Run::by_latest, id, None);
        for cursor in self.cursors.slots_mut() {
            cursor.get_or_insert(id);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn stop_timers(&mut self, id: RunId) {
        let next = self.slots[id].by_latest().next;
        for cursor in self.cursors.slots_mut().iter_mut().filter(|cursor| **cursor == Some(id)) {
            *cursor = next;
        }
        self.by_latest.remove(&mut self.slots, Run::by_latest, id);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn restart_timers(&mut self, id: RunId) {
        let next = self.by_latest.move_to_end(&mut self.slots, Run::by_latest, id);
        for cursor in self.cursors.slots_mut() {
            *cursor = if *cursor == Some(id) { next } else { *cursor }.or(Some(id));
        }
    }

    /// Moves a timer's cursor past the run that it is at.
    #[inline]
    pub(crate) fn pass_timer(&mut self, timer: usize, id: RunId) {
        self.cursors.slots_mut()[timer] = self.slots[id].by_latest().next;
    }

    /// Puts a run last in the cohort of its position, or makes that cohort as the key's last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn join_cohort(&mut self, id: RunId, key: KeyId) {
        self.slots[id].lead_alone(id);
        self.merge_cohort(id, key);
    }

    /// The same for a key's first run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn found_cohorts(&mut self, id: RunId, key: KeyId) {
        self.slots[id].lead_alone(id);
        self.keys.entries[key].cohorts = Some(id);
    }

    /// Moves a run to another position with open waits, between two events.
    pub(crate) fn reposition(&mut self, id: RunId, position: Position<B>) {
        self.leave_cohort(id);
        self.slots[id].position = position;
        self.join_cohort(id, self.slots[id].key);
    }

    /// Takes a run that has changed out of its cohort, and adds it to those that have moved. A key's
    /// only run would come back to the same spot, so it stays.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn requeue(&mut self, id: RunId, moved: &mut Moved) {
        let Run { key, next_peer, next_cohort, .. } = self.slots[id];
        let is_alone = next_peer == id && next_cohort.is_none() && moved.first.is_none();
        if !is_alone || self.keys.entries[key].cohorts != Some(id) {
            self.leave_cohort(id);
            self.queue(id, moved);
        } else {
            self.leave_indexes(id);
        }
    }

    /// Adds a run that is in no cohort to those that have moved.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn queue(&mut self, id: RunId, moved: &mut Moved) {
        self.slots[id].lead_alone(id);
        match moved.last {
            Some(last) if self.slots[last].position == self.slots[id].position => {
                return self.splice(last, id);
            }
            Some(last) => self.slots[last].next_cohort = Some(id),
            None => moved.first = Some(id),
        }
        moved.last = Some(id);
    }

    /// Lets the runs that have moved join their key's cohorts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rejoin(&mut self, moved: Moved, key: KeyId) {
        let mut next = moved.first;
        while let Some(leader) = next {
            next = self.slots[leader].next_cohort.take();
            self.merge_cohort(leader, key);
        }
    }

    /// Gives a key a cohort that is in no list.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge_cohort(&mut self, id: RunId, key: KeyId) {
        let position = self.slots[id].position.clone();
        let mut link = &mut self.keys.entries[key].cohorts;
        while let Some(leader) = *link {
            if self.slots[leader].position == position {
                return self.splice(leader, id);
            }
            link = &mut self.slots[leader].next_cohort;
        }
        *link = Some(id);
    }

    /// Puts the ring that `joiner` leads at the end of the one that `leader` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn splice(&mut self, leader: RunId, joiner: RunId) {
        let slots = self.slots.slots_mut();
        let (old_last, new_last) =
            (slots[leader.index()].previous_peer, slots[joiner.index()].previous_peer);
        (slots[leader.index()].previous_peer, slots[new_last.index()].next_peer) =
            (new_last, leader);
        (slots[joiner.index()].previous_peer, slots[old_last.index()].next_peer) =
            (old_last, joiner);
        slots[joiner.index()].leads = false;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave_indexes(&mut self, id: RunId) {
        for index in self.indexes.slots_mut().iter_mut().take(self.used_indexes.into()) {
            index.remove(id);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn leave_cohort(&mut self, id: RunId) {
        self.leave_indexes(id);
        let Run { key, leads, next_cohort, previous_peer, next_peer, .. } = self.slots[id];
        if next_peer != id {
            self.slots[previous_peer].next_peer = next_peer;
            let heir = &mut self.slots[next_peer];
            heir.previous_peer = previous_peer;
            if !leads {
                return;
            }
            (heir.leads, heir.next_cohort) = (true, next_cohort);
        }
        let mut link = &mut self.keys.entries[key].cohorts;
        while let Some(leader) = link.filter(|&leader| leader != id) {
            link = &mut self.slots[leader].next_cohort;
        }
        *link = if next_peer == id { next_cohort } else { Some(next_peer) };
    }

    /// Gives the number of runs in cohorts, and that of the runs with timers.
    pub(crate) fn check_invariants(&self) -> (u32, u32) {
        self.keys.check_invariants();
        self.indexes.slots().iter().for_each(JoinIndex::<S>::check_invariants);
        assert!(self.unsettled.is_none(), "every key is settled");
        let mut in_cohorts = 0;
        for (key, leader) in
            self.keys.in_use().flat_map(|key| self.leaders(key).map(move |it| (key, it)))
        {
            let position = &self.slots[leader].position;
            let twins = self.leaders(key).filter(|&it| self.slots[it].position == *position);
            assert!(twins.count() == 1 && position.is_live(), "a live position has one cohort");
            for id in self.peers(leader) {
                let run = &self.slots[id];
                assert!(run.key == key && run.position == *position && run.leads == (id == leader));
                assert!(self.slots[run.next_peer].previous_peer == id, "a ring leads both ways");
                let follows_gap = |index: &JoinIndex<S>| {
                    id != leader && index.contains(id) && !index.contains(run.previous_peer)
                };
                assert!(
                    !self.indexes.slots().iter().any(follows_gap),
                    "an index lacks only the last"
                );
                in_cohorts += 1;
            }
        }
        (in_cohorts, self.by_latest.check_invariants(|id| *Timers::get(&self.slots[id].by_latest)))
    }
}
