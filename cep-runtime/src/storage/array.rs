//! The two things that state is kept in: vectors and arrays.

use core::borrow::BorrowMut;

/// A type with a constant "nothing here" value, so that a `const fn` can fill an array with it.
pub trait Vacant {
    /// The value.
    const VACANT: Self;
}

impl<T> Vacant for Option<T> {
    const VACANT: Self = None;
}

impl Vacant for () {
    const VACANT: Self = ();
}

impl<A: Vacant, B: Vacant> Vacant for (A, B) {
    const VACANT: Self = (A::VACANT, B::VACANT);
}

impl Vacant for u32 {
    const VACANT: Self = 0;
}

impl Vacant for u64 {
    const VACANT: Self = 0;
}

impl Vacant for crate::time::Timestamp {
    const VACANT: Self = Self::MIN;
}

impl<T: Vacant, const N: usize> Vacant for [T; N] {
    const VACANT: Self = [const { T::VACANT }; N];
}

/// A vector or an array.
pub trait Array<T>: Vacant + BorrowMut<[T]> {
    /// The most elements that it can have.
    const CAPACITY: usize;

    /// Adds vacant elements until there are `len`. An array has all of its elements already.
    fn extend_to(&mut self, len: usize);

    /// Allocates for `len` elements in all.
    fn reserve_for(&mut self, len: usize);

    #[inline]
    fn slots(&self) -> &[T] {
        self.borrow()
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [T] {
        self.borrow_mut()
    }
}

impl<T: Vacant, const N: usize> Array<T> for [T; N] {
    const CAPACITY: usize = N;

    fn extend_to(&mut self, _: usize) {}

    fn reserve_for(&mut self, _: usize) {}
}

#[cfg(feature = "alloc")]
impl<T> Vacant for alloc::vec::Vec<T> {
    const VACANT: Self = Self::new();
}

#[cfg(feature = "alloc")]
impl<T: Vacant> Array<T> for alloc::vec::Vec<T> {
    const CAPACITY: usize = usize::MAX;

    #[inline(never)]
    fn extend_to(&mut self, len: usize) {
        // Small pools double, to warm up soon. Large ones grow by a sixteenth, to waste little.
        const SMALL: usize = 4096;
        if len > self.capacity() {
            let step = if self.len() < SMALL { self.len().max(16) } else { self.len() / 16 };
            self.reserve_for(len.max(self.len() + step));
        }
        self.resize_with(len.max(self.len()), || T::VACANT);
    }

    fn reserve_for(&mut self, len: usize) {
        self.reserve_exact(len.saturating_sub(self.len()));
    }
}
