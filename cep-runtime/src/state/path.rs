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
    events: &'a [StoredFor<P>],
    latest: Option<EventId>,
}

impl<'a, P: Pattern> Past<'a, P> {
    #[inline]
    pub(crate) fn new<S: Storage>(
        history: &'a History<P::Event, P::Skips, P::Arrivals, S>,
        latest: Option<EventId>,
    ) -> Self {
        Self { events: history.events.slots(), latest }
    }

    #[inline]
    pub fn event(&self, id: EventId) -> &'a P::Event {
        self.events[id.index()].event()
    }

    #[inline]
    pub fn previous(&self) -> Option<&'a P::Event> {
        Some(self.event(self.latest?))
    }
}

/// A chain of steps and one or two events after it. The last need not be stored, so a match that
/// does not go on costs no storage.
pub(crate) struct Path<'a, P: Pattern> {
    events: &'a [StoredFor<P>],
    steps: &'a [Step],
    earlier: Option<StepId>,
    before_last: Option<Taken<'a, P>>,
    pub(crate) last: Taken<'a, P>,
}

impl<P: Pattern> Clone for Path<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern> Copy for Path<'_, P> {}

impl<'a, P: Pattern> Path<'a, P> {
    #[inline]
    pub(crate) fn stored<S: Storage>(
        history: &'a History<P::Event, P::Skips, P::Arrivals, S>,
        place: StageId,
        chain: Chain,
    ) -> Self {
        Self {
            events: history.events.slots(),
            steps: history.steps.slots(),
            earlier: chain.earlier,
            before_last: None,
            last: (place, history.events[chain.latest].event()),
        }
    }

    #[inline]
    pub(crate) fn single(last: Taken<'a, P>) -> Self {
        Self { events: &[], steps: &[], earlier: None, before_last: None, last }
    }

    /// Adds one event to a stored path.
    #[inline]
    pub(crate) fn then(self, last: Taken<'a, P>) -> Self {
        Self { before_last: Some(self.last), last, ..self }
    }

    #[inline]
    fn step(&self, id: StepId) -> &'a Step {
        &self.steps[id.index()]
    }

    #[inline]
    fn taken(&self, step: &Step) -> Taken<'a, P> {
        (step.stage, self.events[step.chain.latest.index()].event())
    }

    #[inline]
    pub(crate) fn backwards(self) -> impl Iterator<Item = Taken<'a, P>> {
        let steps = core::iter::successors(self.earlier, move |&id| self.step(id).chain.earlier);
        let tail = core::iter::once(self.last).chain(self.before_last);
        tail.chain(steps.map(move |id| self.taken(self.step(id))))
    }

    /// Chains are linked backwards, so this first links the steps forwards. One run is in view at
    /// a time, so iterators that are alive together write the same links.
    #[inline]
    pub(crate) fn iter(self) -> PathIter<'a, P> {
        let (mut front, mut steps_left, mut earlier) = (None, 0, self.earlier);
        while let Some(id) = earlier {
            let step = self.step(id);
            step.later.store(StepId::encode(front), Relaxed);
            (front, steps_left, earlier) = (Some(id), steps_left + 1, step.chain.earlier);
        }
        PathIter { path: self, front, steps_left, last: Some(self.last) }
    }
}

pub(crate) struct PathIter<'a, P: Pattern> {
    /// Its `earlier` and `before_last` are used up as the iterator goes.
    path: Path<'a, P>,
    front: Option<StepId>,
    steps_left: usize,
    last: Option<Taken<'a, P>>,
}

impl<P: Pattern> Clone for PathIter<'_, P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, P: Pattern> Iterator for PathIter<'a, P> {
    type Item = Taken<'a, P>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.steps_left == 0 {
            return self.path.before_last.take().or_else(|| self.last.take());
        }
        let step = self.path.step(self.front?);
        self.front = StepId::decode(step.later.load(Relaxed));
        self.steps_left -= 1;
        Some(self.path.taken(step))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let tail = usize::from(self.path.before_last.is_some()) + usize::from(self.last.is_some());
        (self.steps_left + tail, Some(self.steps_left + tail))
    }
}

impl<P: Pattern> DoubleEndedIterator for PathIter<'_, P> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.last.take().or_else(|| self.path.before_last.take()).or_else(|| {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let step = self.path.step(self.path.earlier?);
            self.path.earlier = step.chain.earlier;
            Some(self.path.taken(step))
        })
    }
}
