//! Stored events, and the shared chains that say which run took which.

use core::sync::atomic::AtomicU32;

use super::position::StageId;
use crate::storage::{Id, Pool, Slot, Storage, Switch, Vacant};
use crate::time::Timestamp;

pub enum OfEvent {}
/// Names a stored event.
pub type EventId = Id<OfEvent>;

impl EventId {
    /// Names no slot, so it can stand for an event that will not be stored.
    pub const UNSTORED: Self = Self::new(u32::MAX);
}

pub(crate) enum OfStep {}
pub(crate) type StepId = Id<OfStep>;

/// Numbers events and deadline instants in the order in which they are handled; times can tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sequence(u64);

impl Sequence {
    #[cfg(feature = "serde")]
    pub(crate) fn new(number: u64) -> Self {
        Self(number)
    }

    #[inline]
    pub(crate) fn number(self) -> u64 {
        self.0
    }

    #[inline]
    pub(crate) fn successor(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Vacant for Sequence {
    const VACANT: Self = Self(0);
}

pub(crate) struct Stored<E, Skips: Switch, Arrivals: Switch> {
    event: Option<E>,
    /// The runs, steps, entries and starts that point here.
    users: u32,
    sequence: Skips::Field<Sequence>,
    arrival: Arrivals::Field<Timestamp>,
}

impl<E, Skips: Switch, Arrivals: Switch> Stored<E, Skips, Arrivals> {
    #[inline]
    pub(crate) fn event(&self) -> &E {
        self.event.as_ref().expect("an event is stored while it has a user")
    }

    #[inline]
    pub(crate) fn sequence(&self) -> Sequence {
        *Skips::get(&self.sequence)
    }

    #[inline]
    pub(crate) fn set_sequence(&mut self, sequence: Sequence) {
        *Skips::get_mut(&mut self.sequence) = sequence;
    }

    #[inline]
    pub(crate) fn arrival(&self) -> Timestamp {
        *Arrivals::get(&self.arrival)
    }
}

impl<E, Skips: Switch, Arrivals: Switch> Vacant for Stored<E, Skips, Arrivals> {
    const VACANT: Self =
        Self { event: None, users: 0, sequence: Vacant::VACANT, arrival: Vacant::VACANT };
}

impl<E, Skips: Switch, Arrivals: Switch> Slot for Stored<E, Skips, Arrivals> {
    type Of = OfEvent;

    #[inline]
    fn next_free(&self) -> Option<EventId> {
        Id::decode(self.users)
    }

    #[inline]
    fn set_next_free(&mut self, next: Option<EventId>) {
        self.users = Id::encode(next);
    }
}

/// The events of a run: its latest, and the steps before that. A run of one event needs no step.
#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub(crate) latest: EventId,
    pub(crate) earlier: Option<StepId>,
}

/// An event that a run took before its latest.
pub(crate) struct Step {
    pub(crate) stage: StageId,
    pub(crate) chain: Chain,
    users: u32,
    /// The following step of the run last read forwards. Atomic only to keep a matcher `Sync`.
    pub(super) later: AtomicU32,
}

impl Vacant for Step {
    #[allow(
        clippy::declare_interior_mutable_const,
        reason = "each use is meant to be a fresh copy"
    )]
    const VACANT: Self = Self {
        stage: StageId::START,
        chain: Chain { latest: Id::VACANT, earlier: None },
        users: 0,
        later: AtomicU32::new(0),
    };
}

impl Slot for Step {
    type Of = OfStep;

    #[inline]
    fn next_free(&self) -> Option<StepId> {
        self.chain.earlier
    }

    #[inline]
    fn set_next_free(&mut self, next: Option<StepId>) {
        self.chain.earlier = next;
    }
}

type EventPool<T, S> = Pool<T, <S as Storage>::Events<T>>;

pub(crate) struct History<E, Skips: Switch, Arrivals: Switch, S: Storage> {
    pub(crate) events: EventPool<Stored<E, Skips, Arrivals>, S>,
    pub(crate) steps: Pool<Step, S::Steps<Step>>,
}

impl<E, Skips: Switch, Arrivals: Switch, S: Storage> History<E, Skips, Arrivals, S> {
    pub(crate) const EMPTY: Self = Self { events: Pool::VACANT, steps: Pool::VACANT };

    /// Fills a slot that was claimed from `events`.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        id: EventId,
        event: E,
        users: u32,
        sequence: Sequence,
        time: Timestamp,
    ) {
        self.events[id] = Stored {
            event: Some(event),
            users,
            sequence: Skips::field(|| sequence),
            arrival: Arrivals::field(|| time),
        };
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        event: E,
        users: u32,
        sequence: Sequence,
        time: Timestamp,
    ) -> EventId {
        let id = self.events.claim().0;
        self.fill(id, event, users, sequence, time);
        id
    }

    /// Claims a slot with one user, for an event that is [put](Self::put) there later.
    #[inline]
    pub(crate) fn claim(&mut self, sequence: Sequence, time: Timestamp) -> EventId {
        let (id, slot) = self.events.claim();
        (slot.users, slot.sequence, slot.arrival) =
            (1, Skips::field(|| sequence), Arrivals::field(|| time));
        id
    }

    #[inline]
    pub(crate) fn put(&mut self, id: EventId, event: E) {
        self.events[id].event = Some(event);
    }

    /// Takes out an event, whatever uses it.
    pub(crate) fn remove(&mut self, id: EventId) -> E {
        let event = self.events[id].event.take();
        self.events.free(id);
        event.expect("an event is removed once")
    }

    /// Counts one more user of an event.
    #[inline]
    pub(crate) fn share_event(&mut self, id: EventId) {
        self.events[id].users += 1;
    }

    #[inline]
    pub(crate) fn release_event(&mut self, id: EventId) {
        let stored = &mut self.events[id];
        stored.users -= 1;
        let is_unused = stored.users == 0;
        if core::mem::needs_drop::<E>() && is_unused {
            stored.event = None;
        }
        self.events.free_if(is_unused, id);
    }

    /// Counts one more owner of `chain`.
    #[inline]
    pub(crate) fn share(&mut self, chain: Chain) {
        self.share_event(chain.latest);
        self.share_step(chain.earlier);
    }

    #[inline]
    pub(crate) fn share_step(&mut self, step: Option<StepId>) {
        if let Some(step) = step {
            self.steps[step].users += 1;
        }
    }

    /// Turns an owned chain into an owned step. `stage` took the chain's latest event.
    #[inline]
    pub(crate) fn add_step(&mut self, stage: StageId, chain: Chain) -> StepId {
        self.steps.insert(Step { stage, chain, users: 1, later: AtomicU32::new(0) })
    }

    /// Makes an owned chain one event longer. `stage` took the event that was its latest.
    #[inline]
    pub(crate) fn extend(&mut self, chain: Chain, stage: StageId, latest: EventId) -> Chain {
        Chain { latest, earlier: Some(self.add_step(stage, chain)) }
    }

    /// Gives up an owned chain, and frees what nothing else uses. Gives the number of steps freed.
    #[inline]
    pub(crate) fn release(&mut self, chain: Chain) -> u32 {
        self.release_event(chain.latest);
        self.release_step(chain.earlier)
    }

    /// The same for an owned step.
    #[inline]
    pub(crate) fn release_step(&mut self, mut next: Option<StepId>) -> u32 {
        let mut freed = 0;
        while let Some(id) = next {
            let step = &mut self.steps[id];
            step.users -= 1;
            if step.users > 0 {
                break;
            }
            let chain = step.chain;
            self.steps.free(id);
            self.release_event(chain.latest);
            (next, freed) = (chain.earlier, freed + 1);
        }
        freed
    }

    /// A step as the stage that took an event, and the chain up to there.
    #[inline]
    pub(crate) fn chain_of(&self, step: Option<StepId>) -> Option<(StageId, Chain)> {
        step.map(|step| (self.steps[step].stage, self.steps[step].chain))
    }

    /// Who took which event, the latest first.
    pub(crate) fn backwards(
        &self,
        from: Option<(StageId, Chain)>,
    ) -> impl Iterator<Item = (Sequence, StageId)> + Clone {
        core::iter::successors(from, |(_, chain)| self.chain_of(chain.earlier))
            .map(|(stage, chain)| (self.events[chain.latest].sequence(), stage))
    }
}
