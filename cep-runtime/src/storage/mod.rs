//! Where a matcher's state lives: growing vectors, or arrays inside the matcher.

mod array;
mod column;
mod index;
mod limits;
mod list;
mod pool;
mod switch;

pub use array::{Array, Vacant};
pub(crate) use column::Column;
pub(crate) use index::{HashIndex, Indexed};
pub use limits::Limit;
pub(crate) use limits::{Limits, limit};
pub(crate) use list::{Links, List};
pub(crate) use pool::{Id, Pool, Slot};
pub use switch::{Off, On, Switch};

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
        Limits { runs: 1 << 23, events: 1 << 24, steps: 1 << 24, buffered: 1 << 23 };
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
