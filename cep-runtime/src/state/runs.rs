//! Runs, and the orders in which they are kept.
//!
//! A live run is in a *cohort*: a ring of its key's runs at the same position, which an event
//! visits or passes by as a whole. It is also in the list of all runs by first event, which is the
//! order of the window's deadlines and of giving up.

use core::iter::successors;

use super::history::{Chain, EventId};
use super::keys::{KeyId, Keys};
use crate::machine::{Bits, Position, StageId, Switch};
use crate::storage::{Id, Links, List, Pool, Slot, Storage, Vacant};

pub enum OfRun {}
/// Names a stored run.
pub type RunId = Id<OfRun>;

pub(crate) struct Run<B, M, Skips: Switch, Timers: Switch> {
    pub(crate) position: Position<B>,
    pub(crate) memory: M,
    pub(crate) key: KeyId,
    pub(crate) first: EventId,
    pub(crate) chain: Chain,
    /// It has completed, and was a match.
    pub(crate) matched: bool,
    /// Its match is held, which keeps the slot in use even when the run is over.
    pub(crate) held: bool,
    /// It stands for its cohort in the key's list of cohorts.
    leads: bool,
    /// Of a leader, the next cohort's leader.
    pub(crate) next_cohort: Option<RunId>,
    pub(crate) previous_peer: RunId,
    pub(crate) next_peer: RunId,
    by_start: Links<OfRun>,
    by_start_in_key: Skips::Field<Links<OfRun>>,
    by_latest: Timers::Field<Links<OfRun>>,
}

impl<B: Bits, M: Vacant, Skips: Switch, Timers: Switch> Vacant for Run<B, M, Skips, Timers> {
    const VACANT: Self = Self {
        position: Position::at(StageId::START),
        memory: M::VACANT,
        key: Id::VACANT,
        first: Id::VACANT,
        chain: Chain { latest: Id::VACANT, earlier: None },
        matched: false,
        held: false,
        leads: false,
        next_cohort: None,
        previous_peer: Id::VACANT,
        next_peer: Id::VACANT,
        by_start: Links::VACANT,
        by_start_in_key: Vacant::VACANT,
        by_latest: Vacant::VACANT,
    };
}

impl<B: Bits, M: Vacant, Skips: Switch, Timers: Switch> Slot for Run<B, M, Skips, Timers> {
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

impl<B, M, Skips: Switch, Timers: Switch> Run<B, M, Skips, Timers> {
    #[cfg(feature = "serde")]
    pub(crate) fn next_by_latest(&self) -> Option<RunId> {
        Timers::get(&self.by_latest).next
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lead_alone(&mut self, id: RunId) {
        (self.leads, self.next_cohort, self.previous_peer, self.next_peer) = (true, None, id, id);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_start(&mut self) -> &mut Links<OfRun> {
        &mut self.by_start
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_start_in_key(&mut self) -> &mut Links<OfRun> {
        Skips::get_mut(&mut self.by_start_in_key)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn by_latest(&mut self) -> &mut Links<OfRun> {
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

type RunPool<T, S> = Pool<T, <S as Storage>::Runs<T>>;

pub(crate) struct Runs<B: Bits, M: Vacant, Skips: Switch, Timers: Switch, S: Storage> {
    pub(crate) slots: RunPool<Run<B, M, Skips, Timers>, S>,
    pub(crate) keys: Keys<Skips, S>,
    pub(crate) by_start: List<OfRun>,
}

impl<B: Bits, M: Vacant, Skips: Switch, Timers: Switch, S: Storage> Runs<B, M, Skips, Timers, S> {
    pub(crate) const fn new(seed: u64) -> Self {
        Self { slots: Pool::VACANT, keys: Keys::new(seed), by_start: List::VACANT }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.keys.clear();
        self.by_start = List::VACANT;
    }

    /// All live runs, in the order of their first events.
    #[cfg(feature = "serde")]
    pub(crate) fn in_order(&self) -> impl Iterator<Item = RunId> {
        successors(self.by_start.first, |&id| self.slots[id].by_start.next)
    }

    /// The runs of a cohort and of the later ones of its key, as an event meets them.
    #[cfg(feature = "serde")]
    pub(crate) fn cohorts_from(&self, first: RunId) -> impl Iterator<Item = RunId> {
        let ring = move |leader| {
            successors(Some(leader), move |&id| {
                Some(self.slots[id].next_peer).filter(|&next| next != leader)
            })
        };
        successors(Some(first), |&id| self.slots[id].next_cohort).flat_map(ring)
    }

    /// A key's live runs in the order of their first events. `Skips` has to be on.
    pub(crate) fn of_key(&self, key: KeyId) -> impl Iterator<Item = RunId> {
        let next = |&id: &RunId| Skips::get(&self.slots[id].by_start_in_key).next;
        successors(self.keys.entries[key].oldest_run(), next)
    }

    /// Puts a run in the lists by first event: beside the run that it came from, or else last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enlist(&mut self, id: RunId, key: KeyId, parent: Option<RunId>) {
        self.by_start.insert(&mut self.slots, Run::by_start, id, parent);
        if Skips::ON {
            let list = &mut self.keys.entries[key].skips().by_start;
            list.insert(&mut self.slots, Run::by_start_in_key, id, parent);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn delist(&mut self, id: RunId) {
        self.by_start.remove(&mut self.slots, Run::by_start, id);
        if Skips::ON {
            let list = &mut self.keys.entries[self.slots[id].key].skips().by_start;
            list.remove(&mut self.slots, Run::by_start_in_key, id);
        }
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

    /// Takes a run whose position has changed out of its cohort, and adds it to those that have
    /// moved. A key's only run would come back to the same spot, so it stays.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn requeue(&mut self, id: RunId, moved: &mut Moved) {
        let Run { key, next_peer, next_cohort, .. } = self.slots[id];
        let is_alone = next_peer == id && next_cohort.is_none() && moved.first.is_none();
        if !is_alone || self.keys.entries[key].cohorts != Some(id) {
            self.leave_cohort(id);
            self.queue(id, moved);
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn seat(&mut self, moved: Moved, key: KeyId) {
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
    pub(crate) fn leave_cohort(&mut self, id: RunId) {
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
}
