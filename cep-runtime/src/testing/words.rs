//! Values as a test shows and compares them.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{Debug, Display};
use core::hash::Hash;
use core::str::FromStr;

use crate::pattern::Saved;
use crate::time::TimeDelta;

pub fn displayed(value: impl Display) -> String {
    value.to_string()
}

pub fn debugged(value: impl Debug) -> String {
    format!("{value:?}")
}

pub fn duration(value: TimeDelta) -> String {
    debugged(value).trim_start_matches("TimeDelta(").trim_end_matches(')').into()
}

pub fn optional<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or("none".into(), show)
}

pub fn list<T>(values: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    format!("[{}]", Vec::from_iter(values.into_iter().map(show)).join(", "))
}

/// Without zeros at the end of its fraction, so that equal decimals have one text.
pub fn as_number(text: String) -> String {
    let is_decimal =
        text.contains('.') && text.chars().all(|it| it.is_ascii_digit() || "-.".contains(it));
    if is_decimal { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

#[diagnostic::on_unimplemented(
    message = "a test cannot make a `{Self}` from a text or a number, since it is not `FromStr`",
    note = "write the value in Rust, as in `id: Id(7)` or `id: Id::new(7)`"
)]
pub trait Parsed: Sized {
    fn parsed(text: &str) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: FromStr> Parsed for T {
    fn parsed(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

#[track_caller]
pub fn parsed<T: Parsed>(text: &str) -> T {
    T::parsed(text).unwrap_or_else(|| panic!("{text:?} is no `{}`", core::any::type_name::<T>()))
}

/// One of the user's types need not be `Debug`. `(&&Showing(value)).__shown()` gives a text either way, as
/// rustc takes the method that needs the fewest dereferences.
pub struct Showing<'a, T>(pub &'a T);

pub trait __ByDebug {
    fn __shown(&self) -> String;
}

impl<T: Debug> __ByDebug for &Showing<'_, T> {
    fn __shown(&self) -> String {
        debugged(self.0)
    }
}

pub trait __ByHash {
    fn __shown(&self) -> String;
}

impl<T: Hash> __ByHash for Showing<'_, T> {
    fn __shown(&self) -> String {
        let Saved::Int(digest) = Saved::digest(Some(self.0)) else { unreachable!("it is present") };
        format!("#{digest:x}")
    }
}
