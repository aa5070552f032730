//! Stored events, and the shared chains that say which run took which.

use core::sync::atomic::AtomicU32;

use crate::Timestamp;
use crate::machine::{StageId, Switch};
use crate::storage::{Id, Pool, Slot, Storage, Vacant};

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

    #[cfg(feature = "serde")]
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
    /// The runs and steps that point here.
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

    /// Takes out an event that no run uses.
    #[inline]
    pub(crate) fn remove(&mut self, id: EventId) -> E {
        let event = self.events[id].event.take();
        self.events.free(id);
        event.expect("an event is removed once")
    }

    /// Counts one more owner of `chain`.
    #[inline]
    pub(crate) fn share(&mut self, chain: Chain) {
        self.events[chain.latest].users += 1;
        if let Some(step) = chain.earlier {
            self.steps[step].users += 1;
        }
    }

    /// Makes an owned chain one event longer. `stage` took the event that was its latest.
    #[inline]
    pub(crate) fn extend(&mut self, chain: Chain, stage: StageId, latest: EventId) -> Chain {
        let step = self.steps.insert(Step { stage, chain, users: 1, later: AtomicU32::new(0) });
        Chain { latest, earlier: Some(step) }
    }

    /// Stores a step that has no user yet.
    #[cfg(feature = "serde")]
    pub(crate) fn add_step(&mut self, stage: StageId, chain: Chain) {
        self.steps.insert(Step { stage, chain, ..Step::VACANT });
    }

    /// Gives up an owned chain, and frees what nothing else uses.
    #[inline]
    pub(crate) fn release(&mut self, mut chain: Chain) {
        loop {
            let stored = &mut self.events[chain.latest];
            stored.users -= 1;
            let is_unused = stored.users == 0;
            if core::mem::needs_drop::<E>() && is_unused {
                stored.event = None;
            }
            self.events.free_if(is_unused, chain.latest);
            let Some(id) = chain.earlier else { return };
            let step = &mut self.steps[id];
            step.users -= 1;
            if step.users > 0 {
                return;
            }
            chain = step.chain;
            self.steps.free(id);
        }
    }

    /// Who took which event, the latest first. `place` took the latest.
    pub(crate) fn backwards(
        &self,
        place: StageId,
        chain: Chain,
    ) -> impl Iterator<Item = (Sequence, StageId)> + Clone {
        let earlier = |&(_, chain): &(StageId, Chain)| {
            chain.earlier.map(|step| (self.steps[step].stage, self.steps[step].chain))
        };
        core::iter::successors(Some((place, chain)), earlier)
            .map(|(stage, chain)| (self.events[chain.latest].sequence(), stage))
    }
}
