//! Doubly linked lists through the slots of a pool. A slot can be in several, so each operation is
//! told which of the slot's links to use.

use super::{Array, Id, Pool, Slot, Vacant};

pub(crate) struct Links<Of> {
    pub(crate) previous: Option<Id<Of>>,
    pub(crate) next: Option<Id<Of>>,
}

impl<Of> Vacant for Links<Of> {
    const VACANT: Self = Self { previous: None, next: None };
}

pub(crate) struct List<Of> {
    pub(crate) first: Option<Id<Of>>,
    last: Option<Id<Of>>,
}

impl<Of> Vacant for List<Of> {
    const VACANT: Self = Self { first: None, last: None };
}

impl<Of> List<Of> {
    /// Puts `id` before `next`, or at the end.
    #[inline]
    pub(crate) fn insert<T: Slot<Of = Of>>(
        &mut self,
        pool: &mut Pool<T, impl Array<T>>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        id: Id<Of>,
        next: Option<Id<Of>>,
    ) {
        let previous = match next {
            Some(next) => links(&mut pool[next]).previous.replace(id),
            None => self.last.replace(id),
        };
        match previous {
            Some(previous) => links(&mut pool[previous]).next = Some(id),
            None => self.first = Some(id),
        }
        *links(&mut pool[id]) = Links { previous, next };
    }

    #[inline]
    pub(crate) fn remove<T: Slot<Of = Of>>(
        &mut self,
        pool: &mut Pool<T, impl Array<T>>,
        links: impl Fn(&mut T) -> &mut Links<Of>,
        id: Id<Of>,
    ) {
        let &mut Links { previous, next } = links(&mut pool[id]);
        match previous {
            Some(previous) => links(&mut pool[previous]).next = next,
            None => self.first = next,
        }
        match next {
            Some(next) => links(&mut pool[next]).previous = previous,
            None => self.last = previous,
        }
    }
}
