//! Runs, and the orders in which they are kept.
//!
//! A live run is in a *cohort*: a ring of its key's runs at the same position, which an event
//! visits or passes by as a whole. It is also in the list of all runs by first event, which is the
//! order of the window's deadlines and of giving up.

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
    /// It has completed.
    pub(crate) matched: bool,
    /// Its match is held, which keeps the slot in use even when the run is over.
    pub(crate) held: bool,
    /// It stands for its cohort in the key's list of cohorts.
    leads: bool,
    /// Of a leader, the next cohort's leader. Of a run in no cohort, the next run that waits for one.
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
        let position = self.slots[id].position.clone();
        let mut link = &mut self.keys.entries[key].cohorts;
        while let Some(leader) = *link {
            let cohort = &mut self.slots[leader];
            if cohort.position == position {
                let last = core::mem::replace(&mut cohort.previous_peer, id);
                self.slots[last].next_peer = id;
                let run = &mut self.slots[id];
                (run.leads, run.previous_peer, run.next_peer) = (false, last, leader);
                return;
            }
            link = &mut self.slots[leader].next_cohort;
        }
        *link = Some(id);
        let run = &mut self.slots[id];
        (run.leads, run.next_cohort, run.previous_peer, run.next_peer) = (true, None, id, id);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn leave_cohort(&mut self, id: RunId) {
        let Run { key, leads, next_cohort, previous_peer, next_peer, .. } = self.slots[id];
        self.slots[previous_peer].next_peer = next_peer;
        let heir = &mut self.slots[next_peer];
        heir.previous_peer = previous_peer;
        if !leads {
            return;
        }
        (heir.leads, heir.next_cohort) = (true, next_cohort);
        let mut link = &mut self.keys.entries[key].cohorts;
        while let Some(leader) = link.filter(|&leader| leader != id) {
            link = &mut self.slots[leader].next_cohort;
        }
        *link = if next_peer == id { next_cohort } else { Some(next_peer) };
    }
}
