//! Reading a path in order, from either end.

use core::sync::atomic::Ordering::Relaxed;

use super::history::{EventId, Step, StepId};
use super::path::{Layout, Path, Taken};
use super::position::StageId;
use super::span::Entry;
use crate::storage::{Switch, Vacant};

type Record = (StageId, EventId);

/// Some steps that follow each other.
#[derive(Clone, Copy)]
struct Steps {
    front: Option<StepId>,
    back: Option<StepId>,
    left: usize,
}

impl Steps {
    /// Chains are linked backwards, so this first links the steps forwards. One run is in view at a
    /// time, so walks that are alive together write the same links.
    #[inline]
    fn up_to(back: Option<StepId>, steps: &[Step]) -> Self {
        let (mut all, mut earlier) = (Self { front: None, back, left: 0 }, back);
        while let Some(id) = earlier {
            let step = &steps[id.index()];
            step.later.store(StepId::encode(all.front), Relaxed);
            (all.front, all.left, earlier) = (Some(id), all.left + 1, step.chain.earlier);
        }
        all
    }

    #[inline]
    fn next(&mut self, steps: &[Step]) -> Option<Record> {
        self.left = self.left.checked_sub(1)?;
        let step = &steps[self.front?.index()];
        self.front = StepId::decode(step.later.load(Relaxed));
        Some((step.stage, step.chain.latest))
    }

    fn next_back(&mut self, steps: &[Step]) -> Option<Record> {
        self.left = self.left.checked_sub(1)?;
        let step = &steps[self.back?.index()];
        self.back = step.chain.earlier;
        Some((step.stage, step.chain.latest))
    }
}

/// Some entries of a log that follow each other.
#[derive(Clone, Copy)]
struct Entries<'a> {
    entries: &'a [Entry],
    stage: StageId,
    front: EventId,
    back: EventId,
    left: usize,
}

impl Entries<'_> {
    #[inline]
    fn next(&mut self) -> Option<Record> {
        self.left = self.left.checked_sub(1)?;
        let id = self.front;
        self.front = self.entries[id.index()].next.unwrap_or(id);
        Some((self.stage, id))
    }

    fn next_back(&mut self) -> Option<Record> {
        self.left = self.left.checked_sub(1)?;
        let id = self.back;
        self.back = self.entries[id.index()].previous.unwrap_or(id);
        Some((self.stage, id))
    }
}

pub(crate) struct Walk<'a, P: Layout> {
    /// Its chain's latest event and its event in hand are taken out when they have been read.
    path: Path<'a, P>,
    before: Steps,
    within: Entries<'a>,
    after: Steps,
}

impl<P: Layout> Clone for Walk<'_, P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, P: Layout> Path<'a, P> {
    #[inline]
    pub(crate) fn walk(self) -> Walk<'a, P> {
        let (front, back) = (EventId::VACANT, EventId::VACANT);
        let none = Entries { entries: &[], stage: StageId::START, front, back, left: 0 };
        Walk {
            path: self,
            before: Steps::up_to(self.span().and_then(|span| span.before), self.steps),
            within: self.loop_span().map_or(none, |span| Entries {
                entries: span.entries,
                stage: span.stage,
                front: span.first,
                back: span.last,
                left: span.len() as usize,
            }),
            after: Steps::up_to(self.stored.and_then(|(_, chain)| chain.earlier), self.steps),
        }
    }
}

impl<'a, P: Layout> Walk<'a, P> {
    #[inline]
    fn taken(&self, (stage, id): Record) -> Taken<'a, P> {
        (stage, self.path.event(id))
    }

    #[inline]
    fn take_latest(&mut self) -> Option<Record> {
        self.path.stored.take().map(|(stage, chain)| (stage, chain.latest))
    }
}

impl<'a, P: Layout> Iterator for Walk<'a, P> {
    type Item = Taken<'a, P>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let steps = self.path.steps;
        let shared = P::Log::ON.then(|| self.before.next(steps).or_else(|| self.within.next()));
        let stored =
            shared.flatten().or_else(|| self.after.next(steps)).or_else(|| self.take_latest());
        stored.map(|it| self.taken(it)).or_else(|| self.path.in_hand.take())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let tail =
            usize::from(self.path.stored.is_some()) + usize::from(self.path.in_hand.is_some());
        let left = self.before.left + self.within.left + self.after.left + tail;
        (left, Some(left))
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        if P::Log::ON {
            while let Some(record) = self.before.next(self.path.steps) {
                total = add(total, self.taken(record));
            }
            while let Some(record) = self.within.next() {
                total = add(total, self.taken(record));
            }
        }
        while let Some(record) = self.after.next(self.path.steps) {
            total = add(total, self.taken(record));
        }
        total = self.take_latest().map(|it| self.taken(it)).into_iter().fold(total, &mut add);
        self.path.in_hand.into_iter().fold(total, add)
    }
}

impl<P: Layout> DoubleEndedIterator for Walk<'_, P> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let steps = self.path.steps;
        self.path.in_hand.take().or_else(|| {
            let own = self.take_latest().or_else(|| self.after.next_back(steps));
            let stored =
                own.or_else(|| self.within.next_back()).or_else(|| self.before.next_back(steps));
            stored.map(|it| self.taken(it))
        })
    }
}
