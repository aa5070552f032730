//! The entries of a key's list, and how they come, change their roles and go.

use super::Preferred;
use super::cover::Cover;
use crate::pattern::{Pattern, Trace};
use crate::run::{Chain, EventId, Path, Position, Sequence, StepId};
use crate::storage::{Id, Links, List, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::{KeyId, OfRun, RunId};
use crate::time::Timestamp;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A run that has seen all the events of its key.
    Awake,
    /// A run that has seen them up to this node of the backlog.
    PutOff {
        node: StepId,
        cover: Cover,
    },
    /// A run that `within` has ended. It goes on only to keep others covered, and cannot match.
    Scout,
    Held,
}

pub(in crate::strategy) struct Entry<P: Pattern> {
    pub(super) role: Role,
    /// Whether a run has been put off behind this one, or behind one that it continues.
    pub(super) leads: bool,
    pub(super) memory: P::Memory,
    pub(super) first: EventId,
    pub(super) chain: Chain,
    /// Of a held match, for its `emit`.
    pub(super) kept: Option<P::Params>,
    /// Of a pending entry: no match of it, or of a later one, has an earlier time.
    pub(super) since: Timestamp,
    pub(super) in_order: Links<OfRun>,
    /// In the key's list for its role or its cover, or else in the list of all that are pending.
    pub(super) in_role: Links<OfRun>,
    pub(super) by_start: Links<OfRun>,
}

impl<P: Pattern> Vacant for Entry<P> {
    const VACANT: Self = Self {
        role: Role::Awake,
        leads: false,
        memory: Vacant::VACANT,
        first: Id::VACANT,
        chain: Chain { latest: Id::VACANT, earlier: None },
        kept: None,
        since: Timestamp::MIN,
        in_order: Links::VACANT,
        in_role: Links::VACANT,
        by_start: Links::VACANT,
    };
}

pub(in crate::strategy) struct Attempts {
    /// All entries. Scouts come first.
    pub(super) order: List<OfRun>,
    /// The runs that are awake and the scouts, in the same order.
    pub(super) awake: List<OfRun>,
    /// The newest node of the backlog, while a run is put off.
    pub(super) backlog: Option<StepId>,
    /// The runs that are covered in each way.
    pub(super) loose: List<OfRun>,
    pub(super) exact: List<OfRun>,
    pub(super) uncovered: u32,
    pub(super) held: u32,
}

impl Vacant for Attempts {
    const VACANT: Self = Self {
        order: List::VACANT,
        awake: List::VACANT,
        backlog: None,
        loose: List::VACANT,
        exact: List::VACANT,
        uncovered: 0,
        held: 0,
    };
}

impl Attempts {
    #[inline]
    fn has_covered(&self) -> bool {
        self.loose.first.is_some() || self.exact.first.is_some()
    }

    #[inline]
    pub(super) fn has_put_off(&self) -> bool {
        self.has_covered() || self.uncovered > 0
    }

    /// Whether scouts are of use. They also stand in the way of matches and of catching up.
    pub(super) fn wants_scouts(&self) -> bool {
        self.has_covered() && self.uncovered == 0 && self.held == 0
    }
}

/// The entry before which a new one goes, in each list. `None` is the end.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub(super) in_order: Option<RunId>,
    pub(super) in_role: Option<RunId>,
    pub(super) by_start: Option<RunId>,
}

impl Spot {
    pub(super) fn before(id: Option<RunId>) -> Self {
        Self { in_order: id, in_role: id, by_start: id }
    }
}

impl<P: Pattern, S: Storage> Preferred<P, S> {
    #[inline]
    pub(super) fn attempts(&self, key: KeyId) -> &Attempts {
        &self.runs.keys.entries[key].own
    }

    #[inline]
    pub(super) fn entry(&self, id: RunId) -> &Entry<P> {
        &self.runs.slots[id].own
    }

    #[inline]
    pub(super) fn start_of(&self, core: &Core<P, S>, id: RunId) -> Sequence {
        core.sequence_of(self.entry(id).first)
    }

    pub(super) fn in_order(&self, key: KeyId) -> impl Iterator<Item = RunId> {
        self.attempts(key).order.iter(|id| self.entry(id).in_order)
    }

    pub(super) fn awake(&self, key: KeyId) -> impl Iterator<Item = RunId> {
        self.attempts(key).awake.iter(|id| self.entry(id).in_role)
    }

    #[inline]
    pub(super) fn trace<'a>(
        &self,
        core: &'a Core<P, S>,
        id: RunId,
        time: Timestamp,
    ) -> Trace<'a, P> {
        let run = &self.runs.slots[id];
        let path = Path::new(&core.history, Some((run.position.place, run.own.chain)));
        core.trace(path, time, run.own.role == Role::Held)
    }

    /// The entry owns its chain, whose steps are already in the key's load.
    #[inline]
    pub(super) fn add(
        &mut self,
        key: KeyId,
        position: Position<P::Bits>,
        entry: Entry<P>,
        spot: Spot,
    ) -> RunId {
        let (id, run) = self.runs.slots.claim();
        (run.position, run.key, run.own) = (position, key, entry);
        let key = &mut self.runs.keys.entries[key];
        key.load += 1;
        key.own.order.insert(&mut self.runs.slots, |it| &mut it.own.in_order, id, spot.in_order);
        if matches!(self.entry(id).role, Role::Awake | Role::PutOff { .. }) {
            self.by_start.insert(
                &mut self.runs.slots,
                |it| &mut it.own.by_start,
                id,
                spot.by_start,
            );
            self.live += 1;
        }
        self.enter_role(id, spot.in_role);
        id
    }

    /// Lists and counts an entry by its role.
    #[inline]
    pub(super) fn enter_role(&mut self, id: RunId, before: Option<RunId>) {
        let slots = &mut self.runs.slots;
        let attempts = &mut self.runs.keys.entries[slots[id].key].own;
        let list = match slots[id].own.role {
            Role::Awake | Role::Scout => &mut attempts.awake,
            Role::PutOff { cover: Cover::Loose, .. } => &mut attempts.loose,
            Role::PutOff { cover: Cover::Exact, .. } => &mut attempts.exact,
            Role::PutOff { cover: Cover::Lost, .. } => {
                attempts.uncovered += 1;
                &mut self.pending
            }
            Role::Held => {
                (attempts.held, self.held) = (attempts.held + 1, self.held + 1);
                &mut self.pending
            }
        };
        list.insert(slots, |it| &mut it.own.in_role, id, before);
    }

    #[inline]
    pub(super) fn leave_role(&mut self, id: RunId) {
        let slots = &mut self.runs.slots;
        let attempts = &mut self.runs.keys.entries[slots[id].key].own;
        let list = match slots[id].own.role {
            Role::Awake | Role::Scout => &mut attempts.awake,
            Role::PutOff { cover: Cover::Loose, .. } => &mut attempts.loose,
            Role::PutOff { cover: Cover::Exact, .. } => &mut attempts.exact,
            Role::PutOff { cover: Cover::Lost, .. } => {
                attempts.uncovered -= 1;
                &mut self.pending
            }
            Role::Held => {
                (attempts.held, self.held) = (attempts.held - 1, self.held - 1);
                &mut self.pending
            }
        };
        list.remove(slots, |it| &mut it.own.in_role, id);
    }

    /// For a run that no deadline concerns any more.
    #[inline]
    pub(super) fn retire(&mut self, id: RunId) {
        self.by_start.remove(&mut self.runs.slots, |it| &mut it.own.by_start, id);
        self.live -= 1;
    }

    /// Its key has to be settled afterwards.
    #[inline]
    pub(super) fn remove(&mut self, core: &mut Core<P, S>, id: RunId) {
        self.leave_role(id);
        let (role, mut freed) = (self.entry(id).role, 1);
        match role {
            Role::Awake => self.retire(id),
            Role::PutOff { node, .. } => {
                self.retire(id);
                freed += core.history.release_step(Some(node));
            }
            Role::Scout => {}
            Role::Held => {
                self.runs.slots[id].own.kept = None;
                if core.pins() {
                    core.unpin(id);
                }
            }
        }
        let slots = &mut self.runs.slots;
        let key = &mut self.runs.keys.entries[slots[id].key];
        key.own.order.remove(slots, |it| &mut it.own.in_order, id);
        key.load -= freed + core.history.release(slots[id].own.chain);
        slots.free(id);
    }
}
