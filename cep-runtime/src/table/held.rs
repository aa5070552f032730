//! Matches that a skip strategy holds back, in skew heaps by the order of going out.

use core::iter::successors;

use crate::run::Sequence;
use crate::storage::{Id, Links, List, Pool, Slot, Storage, Vacant};
use crate::time::Timestamp;

pub(crate) enum OfHeld {}
pub(crate) type HeldId = Id<OfHeld>;

/// `T` is the match as the strategy has it.
pub(crate) struct Held<T> {
    pub(crate) what: T,
    /// Of the event or instant at which it completed.
    pub(crate) completed: Sequence,
    pub(crate) time: Timestamp,
    left: Option<HeldId>,
    right: Option<HeldId>,
    by_time: Links<OfHeld>,
}

impl<T> Held<T> {
    const fn new(what: T, completed: Sequence, time: Timestamp) -> Self {
        Self { what, completed, time, left: None, right: None, by_time: Links::VACANT }
    }
}

impl<T: Vacant> Vacant for Held<T> {
    const VACANT: Self = Self::new(T::VACANT, Sequence::VACANT, Timestamp::MIN);
}

impl<T: Vacant> Slot for Held<T> {
    type Of = OfHeld;

    fn next_free(&self) -> Option<HeldId> {
        self.left
    }

    fn set_next_free(&mut self, next: Option<HeldId>) {
        self.left = next;
    }
}

/// A heap is named by its root. `precedes` says whether one match goes out before another.
pub(crate) struct HeldMatches<T: Vacant, S: Storage> {
    pub(crate) slots: Pool<Held<T>, S::Runs<Held<T>>>,
    by_time: List<OfHeld>,
}

impl<T: Vacant, S: Storage> Vacant for HeldMatches<T, S> {
    const VACANT: Self = Self { slots: Pool::VACANT, by_time: List::VACANT };
}

impl<T: Vacant, S: Storage> HeldMatches<T, S> {
    pub(crate) fn earliest_time(&self) -> Option<Timestamp> {
        self.by_time.first.map(|id| self.slots[id].time)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn in_order(&self) -> impl Iterator<Item = HeldId> {
        self.by_time.iter(|id| self.slots[id].by_time)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.by_time = List::VACANT;
    }

    /// Gives a heap of one match.
    #[inline]
    pub(crate) fn add(&mut self, what: T, completed: Sequence, time: Timestamp) -> HeldId {
        let id = self.slots.insert(Held::new(what, completed, time));
        self.by_time.insert(&mut self.slots, |held| &mut held.by_time, id, None);
        id
    }

    /// Makes a root a heap of its own, and gives that of the other matches.
    #[inline]
    pub(crate) fn detach(
        &mut self,
        root: HeldId,
        precedes: impl Fn(&Held<T>, &Held<T>) -> bool,
    ) -> Option<HeldId> {
        let node = &mut self.slots[root];
        let (left, right) = (node.left.take(), node.right.take());
        self.merge(left, right, precedes)
    }

    /// Frees a heap of one match.
    #[inline]
    pub(crate) fn free(&mut self, id: HeldId) {
        self.by_time.remove(&mut self.slots, |held| &mut held.by_time, id);
        self.slots.free(id);
    }

    #[inline]
    pub(crate) fn merge(
        &mut self,
        mut one: Option<HeldId>,
        mut other: Option<HeldId>,
        precedes: impl Fn(&Held<T>, &Held<T>) -> bool,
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

    /// The matches of a heap, in no useful order.
    #[cfg(feature = "serde")]
    pub(crate) fn members(&self, root: Option<HeldId>) -> impl Iterator<Item = HeldId> {
        let mut pending = alloc::vec::Vec::from_iter(root);
        core::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend([self.slots[id].left, self.slots[id].right].into_iter().flatten());
            Some(id)
        })
    }

    pub(crate) fn check_invariants(&self, precedes: impl Fn(&Held<T>, &Held<T>) -> bool) {
        let listed = self.by_time.check_invariants(|id| self.slots[id].by_time);
        assert_eq!(listed, self.slots.len(), "every held match is listed by its time");
        for id in successors(self.by_time.first, |&id| self.slots[id].by_time.next) {
            let held = &self.slots[id];
            let mut children = [held.left, held.right].into_iter().flatten();
            assert!(children.all(|it| !precedes(&self.slots[it], held)), "a heap is in order");
        }
    }
}
