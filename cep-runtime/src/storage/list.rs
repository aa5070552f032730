//! Doubly linked lists through the slots of a pool. A slot can be in several, so each operation is
//! told which of the slot's links to use.

use core::iter::successors;
use core::ops::IndexMut;

use super::array::Vacant;
use super::pool::Id;

pub(crate) struct Links<Of> {
    pub(crate) previous: Option<Id<Of>>,
    pub(crate) next: Option<Id<Of>>,
}

pub(crate) struct List<Of> {
    pub(crate) first: Option<Id<Of>>,
    pub(crate) last: Option<Id<Of>>,
}

macro_rules! plain_pair {
    ($type:ident { $one:ident, $other:ident }) => {
        impl<Of> Vacant for $type<Of> {
            const VACANT: Self = Self { $one: None, $other: None };
        }

        impl<Of> Clone for $type<Of> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<Of> Copy for $type<Of> {}
    };
}

plain_pair!(Links { previous, next });
plain_pair!(List { first, last });

impl<Of> List<Of> {
    /// Puts `id` before `next`, or at the end.
    #[inline]
    pub(crate) fn insert<T>(
        &mut self,
        slots: &mut impl IndexMut<Id<Of>, Output = T>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        id: Id<Of>,
        next: Option<Id<Of>>,
    ) {
        let previous = match next {
            Some(next) => links(&mut slots[next]).previous.replace(id),
            None => self.last.replace(id),
        };
        match previous {
            Some(previous) => links(&mut slots[previous]).next = Some(id),
            None => self.first = Some(id),
        }
        *links(&mut slots[id]) = Links { previous, next };
    }

    #[inline]
    pub(crate) fn remove<T>(
        &mut self,
        slots: &mut impl IndexMut<Id<Of>, Output = T>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        id: Id<Of>,
    ) {
        let Links { previous, next } = *links(&mut slots[id]);
        match previous {
            Some(previous) => links(&mut slots[previous]).next = next,
            None => self.first = next,
        }
        match next {
            Some(next) => links(&mut slots[next]).previous = previous,
            None => self.last = previous,
        }
    }

    /// Gives what followed `id`.
    #[inline]
    pub(crate) fn move_to_end<T>(
        &mut self,
        slots: &mut impl IndexMut<Id<Of>, Output = T>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        id: Id<Of>,
    ) -> Option<Id<Of>> {
        let own = links(&mut slots[id]);
        let (previous, next, last) = (own.previous, own.next?, self.last.replace(id)?);
        *own = Links { previous: Some(last), next: None };
        links(&mut slots[next]).previous = previous;
        links(&mut slots[last]).next = Some(id);
        match previous {
            Some(previous) => links(&mut slots[previous]).next = Some(next),
            None => self.first = Some(next),
        }
        Some(next)
    }

    /// Puts all of another list before this one's first.
    #[inline]
    pub(crate) fn prepend<T>(
        &mut self,
        slots: &mut impl IndexMut<Id<Of>, Output = T>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        front: Self,
    ) {
        let Some(joint) = front.last else { return };
        links(&mut slots[joint]).next = self.first;
        match self.first {
            Some(first) => links(&mut slots[first]).previous = Some(joint),
            None => self.last = Some(joint),
        }
        self.first = front.first;
    }

    pub(crate) fn iter(self, links: impl Fn(Id<Of>) -> Links<Of>) -> impl Iterator<Item = Id<Of>> {
        successors(self.first, move |&id| links(id).next)
    }

    /// Gives the length. It panics unless the links lead both ways.
    pub(crate) fn check_invariants(self, links: impl Fn(Id<Of>) -> Links<Of>) -> u32 {
        let (mut previous, mut len) = (None, 0);
        for id in self.iter(&links) {
            assert!(links(id).previous == previous, "a list's links lead both ways");
            (previous, len) = (Some(id), len + 1);
        }
        assert!(self.last == previous, "a list knows its last");
        len
    }
}
