//! Where a matcher's state lives: growing vectors, or arrays inside the matcher.

mod list;
mod pool;

use core::borrow::BorrowMut;

pub(crate) use list::{Links, List};
pub(crate) use pool::{Id, Pool, Slot};

/// A kind of storage: [`Pooled`] or [`Fixed`]. With the same limits both give the same results.
///
/// The trait is sealed: no other type can implement it.
pub trait Storage: Sealed {
    #[doc(hidden)]
    type Runs<T: Vacant>: Array<T>;
    #[doc(hidden)]
    type Events<T: Vacant>: Array<T>;
    #[doc(hidden)]
    type Steps<T: Vacant>: Array<T>;
    #[doc(hidden)]
    type Buffered<T: Vacant>: Array<T>;
    #[doc(hidden)]
    const LIMITS: Limits;
}

pub trait Sealed {}

/// Storage on the heap that grows when the live state passes its high-water mark. It needs the
/// `alloc` feature.
#[derive(Debug)]
pub enum Pooled {}

/// Storage inside the matcher, which needs no allocator. The parameters are its
/// [limits](crate::Limit).
///
/// ```
/// use cep_runtime::{Fixed, Matcher, cep};
///
/// cep! {
///     event Press { button: u8, at: u32 }
///     pattern DoubleClick on Press { key button; time at; within 300ms; begin presses{2}; }
/// }
///
/// let mut matcher = const { Matcher::<DoubleClick, Fixed<8, 8>>::with_seed(0x5EED) };
/// matcher.push(Press { button: 1, at: 0 }, |_| {});
/// matcher.push(Press { button: 1, at: 120 }, |_| {});
/// assert_eq!(matcher.stats().matches, 1);
/// ```
#[derive(Debug)]
pub enum Fixed<
    const RUNS: usize,
    const EVENTS: usize,
    const STEPS: usize = EVENTS,
    const BUFFERED: usize = EVENTS,
> {}

impl Sealed for Pooled {}

/// It has to be a kind of storage even here, as it is the default of a type parameter.
#[cfg(not(feature = "alloc"))]
impl Storage for Pooled {
    type Runs<T: Vacant> = [T; 0];
    type Events<T: Vacant> = [T; 0];
    type Steps<T: Vacant> = [T; 0];
    type Buffered<T: Vacant> = [T; 0];
    const LIMITS: Limits = Limits { runs: 0, events: 0, steps: 0, buffered: 0 };
}

#[cfg(feature = "alloc")]
impl Storage for Pooled {
    type Runs<T: Vacant> = alloc::vec::Vec<T>;
    type Events<T: Vacant> = alloc::vec::Vec<T>;
    type Steps<T: Vacant> = alloc::vec::Vec<T>;
    type Buffered<T: Vacant> = alloc::vec::Vec<T>;
    const LIMITS: Limits =
        Limits { runs: 1 << 21, events: 1 << 22, steps: 1 << 22, buffered: 1 << 20 };
}

impl<const R: usize, const E: usize, const S: usize, const B: usize> Sealed for Fixed<R, E, S, B> {}

impl<const R: usize, const E: usize, const S: usize, const B: usize> Storage for Fixed<R, E, S, B> {
    type Runs<T: Vacant> = [T; R];
    type Events<T: Vacant> = [T; E];
    type Steps<T: Vacant> = [T; S];
    type Buffered<T: Vacant> = [T; B];
    const LIMITS: Limits =
        Limits { runs: limit(R), events: limit(E), steps: limit(S), buffered: limit(B) };
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub(crate) runs: u32,
    pub(crate) events: u32,
    pub(crate) steps: u32,
    pub(crate) buffered: u32,
}

/// Caps a limit at 2^30, which leaves room in an id and keeps a run's counts and sums in range.
pub(crate) const fn limit(wanted: usize) -> u32 {
    const MOST: u32 = 1 << 30;
    if wanted as u64 > MOST as u64 { MOST } else { wanted as u32 }
}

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

impl Vacant for crate::Timestamp {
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
