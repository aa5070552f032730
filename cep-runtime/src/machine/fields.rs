//! Reading fields of the user's own types. Each function takes a reference to a field or the result
//! of a method, and rustc reports a wrong type at the field's declaration.

use core::borrow::Borrow;
use core::mem::{Discriminant, discriminant};

use crate::time::{AsTimeDelta, AsTimestamp};
use crate::{TimeDelta, Timestamp};

#[diagnostic::on_unimplemented(
    message = "a `str` field cannot be read from `{Self}`",
    label = "declared as a `str`",
    note = "a field must be `AsRef<str>`, and a method must return a reference to such a type"
)]
pub trait AsText<'a> {
    fn into_text(self) -> &'a str;
}

#[diagnostic::do_not_recommend]
impl<'a, T: AsRef<str> + ?Sized> AsText<'a> for &'a T {
    #[inline]
    fn into_text(self) -> &'a str {
        T::as_ref(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "a field with `?` cannot be read from `{Self}`",
    label = "declared as optional",
    note = "remove the `?`, or make the field an `Option`"
)]
pub trait AsOption {
    type Value;

    fn into_option(self) -> Option<Self::Value>;
}

#[diagnostic::do_not_recommend]
impl<T> AsOption for Option<T> {
    type Value = T;

    #[inline]
    fn into_option(self) -> Option<T> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T> AsOption for &'a Option<T> {
    type Value = &'a T;

    #[inline]
    fn into_option(self) -> Option<&'a T> {
        self.as_ref()
    }
}

#[inline]
pub fn read_option<T: AsOption>(field: T) -> Option<T::Value> {
    field.into_option()
}

#[inline]
pub fn read_text<'a>(field: impl AsText<'a>) -> &'a str {
    field.into_text()
}

#[inline]
pub fn read_timestamp(field: impl AsTimestamp) -> Timestamp {
    field.as_timestamp()
}

#[inline]
pub fn read_duration(field: impl AsTimeDelta) -> TimeDelta {
    field.as_time_delta()
}

/// Conditions hold an enum as its discriminant, so the enum needs neither `Copy` nor `PartialEq`.
#[inline]
pub fn read_enum<E>(field: impl Borrow<E>) -> Discriminant<E> {
    discriminant(field.borrow())
}
