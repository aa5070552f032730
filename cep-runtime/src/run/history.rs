//! Stored events, and the shared chains that say which run took which.

use core::sync::atomic::AtomicU32;

use super::hold::Hold;
use super::position::StageId;
use super::visit::{InHand, Visit};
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

pub(crate) struct Stored<E, Skips: Switch, Arrivals: Switch, Visits: Switch> {
    event: Option<E>,
    /// The runs, steps, entries, starts, windows and visits that point here.
    users: u32,
    sequence: Skips::Field<Sequence>,
    arrival: Arrivals::Field<Timestamp>,
    visit: Visits::Field<Visit>,
}

impl<E, Skips: Switch, Arrivals: Switch, Visits: Switch> Stored<E, Skips, Arrivals, Visits> {
    /// `slots` is the pool that this slot is in.
    #[inline]
    pub(crate) fn event<'a, T>(&'a self, slots: &'a [Self]) -> &'a T
    where
        E: Hold<T>,
    {
        match &self.event {
            Some(event) => event.held_event(),
            None => self.event_of_origin(slots).held_event(),
        }
    }

    #[cold]
    fn event_of_origin<'a>(&self, slots: &'a [Self]) -> &'a E {
        let event = self.visit().origin.and_then(|id| slots[id.index()].event.as_ref());
        event.expect("an event is stored while it has a user")
    }

    #[inline]
    pub(crate) fn visit(&self) -> Visit {
        if Visits::ON { *Visits::get(&self.visit) } else { Visit::VACANT }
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

impl<E, Skips: Switch, Arrivals: Switch, Visits: Switch> Vacant
    for Stored<E, Skips, Arrivals, Visits>
{
    const VACANT: Self = Self {
        event: None,
        users: 0,
        sequence: Vacant::VACANT,
        arrival: Vacant::VACANT,
        visit: Vacant::VACANT,
    };
}

impl<E, Skips: Switch, Arrivals: Switch, Visits: Switch> Slot
    for Stored<E, Skips, Arrivals, Visits>
{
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

#[cfg(feature = "serde")]
impl Step {
    /// One that is in no history, and so counts no users.
    pub(crate) fn loose(stage: StageId, chain: Chain) -> Self {
        Self { stage, chain, ..Self::VACANT }
    }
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

pub(crate) struct History<E, Skips: Switch, Arrivals: Switch, Visits: Switch, S: Storage> {
    pub(crate) events: EventPool<Stored<E, Skips, Arrivals, Visits>, S>,
    pub(crate) steps: Pool<Step, S::Steps<Step>>,
}

impl<E, Skips: Switch, Arrivals: Switch, Visits: Switch, S: Storage>
    History<E, Skips, Arrivals, Visits, S>
{
    pub(crate) const EMPTY: Self = Self { events: Pool::VACANT, steps: Pool::VACANT };

    #[inline]
    pub(crate) fn event<T>(&self, id: EventId) -> &T
    where
        E: Hold<T>,
    {
        self.events[id].event(self.events.slots())
    }

    /// Gives the event in hand its first users. A loose one fills the slot, which was claimed from
    /// `events`.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        id: EventId,
        event: InHand<E, Visits>,
        users: u32,
        sequence: Sequence,
        time: Timestamp,
    ) {
        let InHand::Loose(event) = event else { return self.adopt(id, users, sequence) };
        self.events[id] = Stored {
            event: Some(event),
            users,
            sequence: Skips::field(|| sequence),
            arrival: Arrivals::field(|| time),
            visit: Vacant::VACANT,
        };
    }

    #[inline]
    fn adopt(&mut self, id: EventId, users: u32, sequence: Sequence) {
        let stored = &mut self.events[id];
        (stored.users, stored.sequence) = (stored.users + users, Skips::field(|| sequence));
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        event: InHand<E, Visits>,
        users: u32,
        sequence: Sequence,
        time: Timestamp,
    ) -> EventId {
        let id = event.slot().unwrap_or_else(|| self.events.claim().0);
        self.fill(id, event, users, sequence, time);
        id
    }

    /// Gives the event in hand a slot with one more user. A loose one is [put](Self::put) there later.
    #[inline]
    pub(crate) fn claim_for(
        &mut self,
        event: &InHand<E, Visits>,
        sequence: Sequence,
        time: Timestamp,
    ) -> EventId {
        let Some(id) = event.slot() else { return self.claim(sequence, time) };
        self.adopt(id, 1, sequence);
        id
    }

    /// Claims a slot with one user, for a further visit of a stored event. It takes over one use of `lag`.
    pub(crate) fn revisit(
        &mut self,
        of: EventId,
        route: super::Route,
        lag: Option<EventId>,
    ) -> EventId {
        let origin = self.origin_of(of);
        let time = if Arrivals::ON { self.events[origin].arrival() } else { Timestamp::MIN };
        let id = self.claim(Sequence::VACANT, time);
        self.share_event(origin);
        self.set_visit(id, Visit { origin: Some(origin), lag, route });
        id
    }

    /// The slot that has the event itself.
    #[inline]
    pub(crate) fn origin_of(&self, id: EventId) -> EventId {
        self.events[id].visit().origin.unwrap_or(id)
    }

    #[inline]
    pub(crate) fn set_visit(&mut self, id: EventId, visit: Visit) {
        *Visits::get_mut(&mut self.events[id].visit) = visit;
    }

    /// The slot of the only event that has been stored, if that is still there.
    pub(crate) fn only_event(&self) -> Option<EventId> {
        self.events
            .slots()
            .iter()
            .position(|it| it.event.is_some())
            .filter(|_| self.events.len() > 0)
            .map(|at| Id::new(at as u32))
    }

    #[inline]
    pub(crate) fn has_one_user(&self, id: EventId) -> bool {
        self.events[id].users == 1
    }

    /// Claims a slot with one user, for an event that is [put](Self::put) there later.
    #[inline]
    pub(crate) fn claim(&mut self, sequence: Sequence, time: Timestamp) -> EventId {
        let (id, slot) = self.events.claim();
        (slot.users, slot.sequence, slot.arrival) =
            (1, Skips::field(|| sequence), Arrivals::field(|| time));
        slot.visit = Vacant::VACANT;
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn release_event(&mut self, id: EventId) {
        let stored = &mut self.events[id];
        stored.users -= 1;
        let is_unused = stored.users == 0;
        if (core::mem::needs_drop::<E>() || Visits::ON) && is_unused {
            stored.event = None;
            let visit = stored.visit();
            if visit.origin.is_some() | visit.lag.is_some() {
                self.release_visit(visit);
            }
        }
        self.events.free_if(is_unused, id);
    }

    #[cold]
    #[inline(never)]
    fn release_visit(&mut self, Visit { origin, lag, .. }: Visit) {
        origin.into_iter().chain(lag).for_each(|id| self.release_event(id));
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
