//! Further data for the slots of a pool, kept apart so that only those who need it pay for it.

use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use super::array::{Array, Vacant};
use super::pool::Id;

pub(crate) struct Column<Of, T, A>(A, PhantomData<fn() -> (Of, T)>);

impl<Of, T, A: Array<T>> Vacant for Column<Of, T, A> {
    const VACANT: Self = Self(A::VACANT, PhantomData);
}

impl<Of, T: Vacant, A: Array<T>> Column<Of, T, A> {
    /// Writes a slot's data, growing if need be.
    #[inline]
    pub(crate) fn set(&mut self, id: Id<Of>, value: T) {
        match self.0.slots_mut().get_mut(id.index()) {
            Some(slot) => *slot = value,
            None => {
                self.0.extend_to(id.index() + 1);
                self[id] = value;
            }
        }
    }

    /// `None` for a slot that was never written.
    #[inline]
    pub(crate) fn get(&self, id: Id<Of>) -> Option<&T> {
        self.0.slots().get(id.index())
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[T] {
        self.0.slots()
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.0.reserve_for(len as usize);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.0.slots_mut().fill_with(|| T::VACANT);
    }
}

impl<Of, T, A: Array<T>> Index<Id<Of>> for Column<Of, T, A> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<Of>) -> &T {
        &self.0.slots()[id.index()]
    }
}

impl<Of, T, A: Array<T>> IndexMut<Id<Of>> for Column<Of, T, A> {
    #[inline]
    fn index_mut(&mut self, id: Id<Of>) -> &mut T {
        &mut self.0.slots_mut()[id.index()]
    }
}
