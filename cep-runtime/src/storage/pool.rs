//! Slots that keep their place, and are reused when freed.

use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

use super::array::{Array, Vacant};

/// Names a slot of a pool. `Of` is a marker that keeps different pools' ids apart.
pub struct Id<Of>(NonZeroU32, PhantomData<fn() -> Of>);

impl<Of> Id<Of> {
    #[inline]
    pub(crate) const fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index), PhantomData)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    #[inline]
    pub(crate) const fn encode(id: Option<Self>) -> u32 {
        match id {
            Some(id) => id.0.get(),
            None => 0,
        }
    }

    #[inline]
    pub(crate) fn decode(bits: u32) -> Option<Self> {
        Some(Self(NonZeroU32::new(bits)?, PhantomData))
    }
}

impl<Of> Clone for Id<Of> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Of> Copy for Id<Of> {}

impl<Of> PartialEq for Id<Of> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<Of> Eq for Id<Of> {}

impl<Of> core::hash::Hash for Id<Of> {
    #[inline]
    fn hash<H: core::hash::Hasher>(&self, hasher: &mut H) {
        self.index().hash(hasher);
    }
}

impl<Of> Vacant for Id<Of> {
    const VACANT: Self = Self::new(0);
}

/// What a pool holds. A free slot lends one of its fields to the list of free slots.
pub(crate) trait Slot: Vacant {
    type Of;

    fn next_free(&self) -> Option<Id<Self::Of>>;

    fn set_next_free(&mut self, next: Option<Id<Self::Of>>);
}

pub(crate) struct Pool<T: Slot, A> {
    array: A,
    free: Option<Id<T::Of>>,
    len: u32,
}

impl<T: Slot, A: Array<T>> Vacant for Pool<T, A> {
    const VACANT: Self = Self { array: A::VACANT, free: None, len: 0 };
}

impl<T: Slot, A: Array<T>> Pool<T, A> {
    /// How many slots are in use.
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[T] {
        self.array.slots()
    }

    #[inline]
    pub(crate) fn slots_mut(&mut self) -> &mut [T] {
        self.array.slots_mut()
    }

    /// The slot that `claim` would give now.
    #[inline]
    pub(crate) fn next_id(&self) -> Id<T::Of> {
        // With none freed, those in use are exactly the first `len`.
        self.free.unwrap_or(Id::new(self.len))
    }

    /// Takes a slot with stale contents into use. The caller has checked the limit.
    #[inline]
    pub(crate) fn claim(&mut self) -> (Id<T::Of>, &mut T) {
        self.len += 1;
        let Some(id) = self.free else { return self.claim_unused() };
        let slot = &mut self.array.slots_mut()[id.index()];
        self.free = slot.next_free();
        (id, slot)
    }

    #[cold]
    fn claim_unused(&mut self) -> (Id<T::Of>, &mut T) {
        self.array.extend_to(self.len as usize);
        let id = Id::new(self.len - 1);
        (id, &mut self[id])
    }

    #[inline]
    pub(crate) fn insert(&mut self, value: T) -> Id<T::Of> {
        let (id, slot) = self.claim();
        *slot = value;
        id
    }

    #[inline]
    pub(crate) fn free(&mut self, id: Id<T::Of>) {
        let next = self.free.replace(id);
        self[id].set_next_free(next);
        self.len -= 1;
    }

    /// Without a branch, for where the processor could not guess it.
    #[inline]
    pub(crate) fn free_if(&mut self, is_unused: bool, id: Id<T::Of>) {
        let slot = &mut self.array.slots_mut()[id.index()];
        slot.set_next_free(select_unpredictable(is_unused, self.free, slot.next_free()));
        self.free = select_unpredictable(is_unused, Some(id), self.free);
        self.len -= u32::from(is_unused);
    }

    /// In place, as an array may be too large for the stack.
    #[cfg(feature = "alloc")]
    pub(crate) fn clear(&mut self) {
        self.array.slots_mut().fill_with(|| T::VACANT);
        (self.free, self.len) = (None, 0);
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.array.reserve_for(len as usize);
    }
}

impl<T: Slot, A: Array<T>> Index<Id<T::Of>> for Pool<T, A> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T::Of>) -> &T {
        &self.array.slots()[id.index()]
    }
}

impl<T: Slot, A: Array<T>> IndexMut<Id<T::Of>> for Pool<T, A> {
    #[inline]
    fn index_mut(&mut self, id: Id<T::Of>) -> &mut T {
        &mut self.array.slots_mut()[id.index()]
    }
}
