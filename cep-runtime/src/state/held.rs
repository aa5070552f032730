//! Matches that a skip strategy holds back: a skew heap for each key, in the order of going out.

use super::{RunId, Sequence};
use crate::Timestamp;
use crate::storage::{Id, Links, List, Pool, Slot, Storage, Vacant};

pub(crate) enum OfHeld {}
pub(crate) type HeldId = Id<OfHeld>;

pub(crate) struct Held {
    pub(crate) run: RunId,
    /// Of the match's first event.
    pub(crate) start: Sequence,
    /// Of the event or instant at which it completed.
    pub(crate) completed: Sequence,
    pub(crate) time: Timestamp,
    left: Option<HeldId>,
    right: Option<HeldId>,
    by_time: Links<OfHeld>,
}

impl Held {
    pub(crate) const fn new(
        run: RunId,
        start: Sequence,
        completed: Sequence,
        time: Timestamp,
    ) -> Self {
        Self { run, start, completed, time, left: None, right: None, by_time: Links::VACANT }
    }
}

impl Vacant for Held {
    const VACANT: Self = Self::new(Id::VACANT, Sequence::VACANT, Sequence::VACANT, Timestamp::MIN);
}

impl Slot for Held {
    type Of = OfHeld;

    fn next_free(&self) -> Option<HeldId> {
        self.left
    }

    fn set_next_free(&mut self, next: Option<HeldId>) {
        self.left = next;
    }
}

/// Each held match keeps a run's slot, so there is always room for one.
pub(crate) struct HeldMatches<S: Storage> {
    pub(crate) slots: Pool<Held, S::Runs<Held>>,
    by_time: List<OfHeld>,
}

impl<S: Storage> Vacant for HeldMatches<S> {
    const VACANT: Self = Self { slots: Pool::VACANT, by_time: List::VACANT };
}

impl<S: Storage> HeldMatches<S> {
    pub(crate) fn earliest_time(&self) -> Option<Timestamp> {
        self.by_time.first.map(|id| self.slots[id].time)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn in_order(&self) -> impl Iterator<Item = &Held> {
        core::iter::successors(self.by_time.first, |&id| self.slots[id].by_time.next)
            .map(|id| &self.slots[id])
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.by_time = List::VACANT;
    }

    pub(crate) fn push(
        &mut self,
        root: &mut Option<HeldId>,
        held: Held,
        precedes: impl Fn(&Held, &Held) -> bool,
    ) {
        let id = self.slots.insert(held);
        self.by_time.insert(&mut self.slots, |held| &mut held.by_time, id, None);
        *root = self.merge(*root, Some(id), precedes);
    }

    /// Removes a heap's root, and gives the new one.
    pub(crate) fn pop(
        &mut self,
        root: HeldId,
        precedes: impl Fn(&Held, &Held) -> bool,
    ) -> Option<HeldId> {
        let Held { left, right, .. } = self.slots[root];
        self.by_time.remove(&mut self.slots, |held| &mut held.by_time, root);
        self.slots.free(root);
        self.merge(left, right, precedes)
    }

    fn merge(
        &mut self,
        mut one: Option<HeldId>,
        mut other: Option<HeldId>,
        precedes: impl Fn(&Held, &Held) -> bool,
    ) -> Option<HeldId> {
        let (mut root, mut parent) = (None, None);
        loop {
            let (least, rest) = match (one, other) {
                (Some(a), Some(b)) if precedes(&self.slots[b], &self.slots[a]) => (other, one),
                (None, _) => (other, None),
                _ => (one, other),
            };
            match parent {
                Some(parent) => self.slots[parent].left = least,
                None => root = least,
            }
            let (Some(least), Some(_)) = (least, rest) else { return root };
            let node = &mut self.slots[least];
            (one, other, parent) =
                (core::mem::replace(&mut node.right, node.left), rest, Some(least));
        }
    }
}
