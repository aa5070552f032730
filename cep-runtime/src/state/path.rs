//! Borrowed access to the events of one run, whatever the kind of storage.

use core::sync::atomic::Ordering::Relaxed;

use super::history::{Chain, EventId, History, Step, StepId, Stored};
use crate::Pattern;
use crate::machine::StageId;
use crate::storage::Storage;

type StoredFor<P> = Stored<<P as Pattern>::Event, <P as Pattern>::Skips, <P as Pattern>::Arrivals>;
type Taken<'a, P> = (StageId, &'a <P as Pattern>::Event);

/// What a condition can read of the events that a run has taken.
pub struct Past<'a, P: Pattern> {
    path: Path<'a, P>,
    /// Where the path's event in hand is to be stored.
    slot: Option<EventId>,
}

impl<P: Pattern> Clone for Past<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern> Copy for Past<'_, P> {}

impl<'a, P: Pattern> Past<'a, P> {
    #[inline]
    pub(crate) fn new(path: Path<'a, P>) -> Self {
        Self { path, slot: None }
    }

    /// That of the run which takes the event in hand.
    #[inline]
    pub fn then(self, in_hand: Taken<'a, P>, slot: EventId) -> Self {
        Self { path: self.path.then(in_hand), slot: Some(slot) }
    }

    /// One of the run's events.
    #[inline]
    pub fn event(&self, id: EventId) -> &'a P::Event {
        match self.path.in_hand {
            Some((_, event)) if self.slot == Some(id) => event,
            _ => self.path.events[id.index()].event(),
        }
    }

    /// The run's last event.
    #[inline]
    pub fn previous(&self) -> Option<&'a P::Event> {
        let stored = || self.path.stored.map(|(stage, chain)| self.path.taken(stage, chain));
        Some(self.path.in_hand.or_else(stored)?.1)
    }

    /// The events that a stage took, the latest first.
    #[inline]
    pub fn taken_by(self, stage: StageId) -> impl Iterator<Item = &'a P::Event> + Clone {
        self.path.backwards().filter(move |taken| taken.0 == stage).map(|taken| taken.1)
    }

    /// The same in order.
    #[inline]
    pub fn events_of(self, stage: StageId) -> impl Iterator<Item = &'a P::Event> {
        self.path.iter().filter(move |taken| taken.0 == stage).map(|taken| taken.1)
    }
}

/// The events of a stored run, and perhaps the event in hand after them. So a match that does not go
/// on costs no storage.
pub(crate) struct Path<'a, P: Pattern> {
    events: &'a [StoredFor<P>],
    steps: &'a [Step],
    /// The stage that took the latest stored event, and the chain from there.
    stored: Option<(StageId, Chain)>,
    in_hand: Option<Taken<'a, P>>,
}

impl<P: Pattern> Clone for Path<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern> Copy for Path<'_, P> {}

impl<'a, P: Pattern> Path<'a, P> {
    #[inline]
    pub(crate) fn new<S: Storage>(
        history: &'a History<P::Event, P::Skips, P::Arrivals, S>,
        stored: Option<(StageId, Chain)>,
    ) -> Self {
        Self { events: history.events.slots(), steps: history.steps.slots(), stored, in_hand: None }
    }

    #[inline]
    pub(crate) fn then(self, in_hand: Taken<'a, P>) -> Self {
        Self { in_hand: Some(in_hand), ..self }
    }

    #[inline]
    fn step(&self, id: StepId) -> &'a Step {
        &self.steps[id.index()]
    }

    #[inline]
    fn taken(&self, stage: StageId, chain: Chain) -> Taken<'a, P> {
        (stage, self.events[chain.latest.index()].event())
    }

    /// Takes off the last event.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Taken<'a, P>> {
        self.in_hand.take().or_else(|| {
            let (stage, chain) = self.stored?;
            self.stored =
                chain.earlier.map(|id| self.step(id)).map(|step| (step.stage, step.chain));
            Some(self.taken(stage, chain))
        })
    }

    #[inline]
    pub(crate) fn backwards(mut self) -> impl Iterator<Item = Taken<'a, P>> + Clone {
        core::iter::from_fn(move || self.pop())
    }

    /// Chains are linked backwards, so this first links the steps forwards. One run is in view at
    /// a time, so iterators that are alive together write the same links.
    #[inline]
    pub(crate) fn iter(self) -> PathIter<'a, P> {
        let mut earlier = self.stored.and_then(|(_, chain)| chain.earlier);
        let (mut front, mut steps_left) = (None, 0);
        while let Some(id) = earlier {
            let step = self.step(id);
            step.later.store(StepId::encode(front), Relaxed);
            (front, steps_left, earlier) = (Some(id), steps_left + 1, step.chain.earlier);
        }
        PathIter { path: self, front, steps_left }
    }
}

pub(crate) struct PathIter<'a, P: Pattern> {
    /// What is left, but for the steps before `front`.
    path: Path<'a, P>,
    front: Option<StepId>,
    /// From `front` to the one before the path's latest stored event.
    steps_left: usize,
}

impl<P: Pattern> Clone for PathIter<'_, P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, P: Pattern> PathIter<'a, P> {
    #[inline]
    fn next_step(&mut self) -> Option<Taken<'a, P>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let step = self.path.step(self.front?);
        self.front = StepId::decode(step.later.load(Relaxed));
        Some(self.path.taken(step.stage, step.chain))
    }

    #[inline]
    fn next_latest(&mut self) -> Option<Taken<'a, P>> {
        self.path.stored.take().map(|(stage, chain)| self.path.taken(stage, chain))
    }
}

impl<'a, P: Pattern> Iterator for PathIter<'a, P> {
    type Item = Taken<'a, P>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_step().or_else(|| self.next_latest()).or_else(|| self.path.in_hand.take())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let tail =
            usize::from(self.path.stored.is_some()) + usize::from(self.path.in_hand.is_some());
        (self.steps_left + tail, Some(self.steps_left + tail))
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        while let Some(taken) = self.next_step() {
            total = add(total, taken);
        }
        total = self.next_latest().into_iter().fold(total, &mut add);
        self.path.in_hand.into_iter().fold(total, add)
    }
}

impl<P: Pattern> DoubleEndedIterator for PathIter<'_, P> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.path.in_hand.take().or_else(|| {
            let Some(left) = self.steps_left.checked_sub(1) else { return self.next_latest() };
            self.steps_left = left;
            self.path.pop()
        })
    }
}
