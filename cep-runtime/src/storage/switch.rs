//! Fields that take no space in patterns that do not need them.

use super::array::Vacant;

#[allow(missing_docs, reason = "only generated code sees it")]
pub trait Switch: 'static {
    const ON: bool;

    /// `T` if on, and nothing if off.
    type Field<T: Vacant>: Vacant;

    /// `T` if on. If off it has no value, so an enum loses the variant that holds it.
    type Only<T: Copy>: Copy;

    fn field<T: Vacant>(value: impl FnOnce() -> T) -> Self::Field<T>;
    /// Only to be called if on.
    fn only<T: Copy>(value: T) -> Self::Only<T>;
    fn get_only<T: Copy>(only: Self::Only<T>) -> T;

    /// Only to be called if on.
    fn get<T: Vacant>(field: &Self::Field<T>) -> &T;

    /// Only to be called if on.
    fn get_mut<T: Vacant>(field: &mut Self::Field<T>) -> &mut T;
}

/// The field is there.
pub enum On {}

/// The field takes no space.
pub enum Off {}

impl Switch for On {
    const ON: bool = true;

    type Field<T: Vacant> = T;
    type Only<T: Copy> = T;

    #[inline]
    fn only<T: Copy>(value: T) -> T {
        value
    }

    #[inline]
    fn get_only<T: Copy>(only: T) -> T {
        only
    }

    #[inline]
    fn field<T: Vacant>(value: impl FnOnce() -> T) -> T {
        value()
    }

    #[inline]
    fn get<T: Vacant>(field: &T) -> &T {
        field
    }

    #[inline]
    fn get_mut<T: Vacant>(field: &mut T) -> &mut T {
        field
    }
}

impl Switch for Off {
    const ON: bool = false;

    type Field<T: Vacant> = ();
    type Only<T: Copy> = core::convert::Infallible;

    fn only<T: Copy>(_: T) -> Self::Only<T> {
        unreachable!("the pattern has no such value")
    }

    #[inline]
    fn get_only<T: Copy>(only: Self::Only<T>) -> T {
        match only {}
    }

    #[inline]
    fn field<T: Vacant>(_: impl FnOnce() -> T) {}

    fn get<T: Vacant>((): &()) -> &T {
        unreachable!("the pattern has no such field")
    }

    fn get_mut<T: Vacant>((): &mut ()) -> &mut T {
        unreachable!("the pattern has no such field")
    }
}
