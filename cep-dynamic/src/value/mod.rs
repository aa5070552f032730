//! Values as the public interface takes them and lends them out.

mod decimal;
mod fields;
mod list;

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use cep_dsl::internal::model::Scalar;
use cep_dsl::internal::vocabulary::Nanos;
use cep_runtime::__private::prelude::{Loadable, Saved};
use cep_runtime::{TimeDelta, Timestamp};

pub use decimal::Decimal;
pub use fields::Fields;
pub(crate) use fields::HasFields;
pub use list::List;
pub(crate) use list::{pack, pack_text};

/// The value of a field, a parameter or an expression. Rust's own types convert with `into`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
// A whole word for the tag keeps copies in pieces that the processor can forward. The docs
// leave it out, since the layout is no promise.
#[cfg_attr(not(doc), repr(u64))]
pub enum Value<'a> {
    /// The absent value of a `T?`.
    None,
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An integer of any type.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A `str`, or a value of a `type` that does not add.
    Text(&'a str),
    /// A `timestamp`.
    Timestamp(Timestamp),
    /// A `duration`.
    Duration(TimeDelta),
    /// The name of a variant of a plain enum.
    Variant(&'a str),
    /// An `ip`.
    Ip(IpAddr),
    /// A value of a `type` that adds.
    Decimal(Decimal),
    /// A `[T]`, or what `collect` gives.
    List(List<'a>),
    /// A whole event, as the argument of an `extern fn`.
    Event(Fields<'a>),
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty)*;)*) => {$($(
        impl<'a> From<$source> for Value<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Char: char;
    Int: i8 i16 i32 i64 u8 u16 u32 u64;
    F32: f32;
    F64: f64;
    Text: &'a str;
    Timestamp: Timestamp std::time::SystemTime;
    Duration: TimeDelta std::time::Duration;
    Ip: IpAddr Ipv4Addr Ipv6Addr;
    Decimal: Decimal;
    List: List<'a> &'a [Value<'a>];
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

/// As a pattern would write it, and a timestamp in RFC 3339.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(value) => value.fmt(f),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::Int(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::Timestamp(value) => value.fmt(f),
            Self::Duration(value) => Nanos(value.as_nanos()).fmt(f),
            Self::Variant(name) => f.write_str(name),
            Self::Ip(address) => address.fmt(f),
            Self::Decimal(number) => number.fmt(f),
            Self::List(list) => list.fmt(f),
            Self::Event(event) => f.write_str(event.name()),
        }
    }
}

impl<'a> Value<'a> {
    pub(crate) fn saved(self) -> Saved<'a> {
        match self {
            Self::None => Saved::Absent,
            Self::Bool(value) => value.into(),
            Self::Char(value) => value.into(),
            Self::Int(value) => Saved::Int(value),
            Self::F32(value) => value.into(),
            Self::F64(value) => value.into(),
            Self::Text(text) | Self::Variant(text) => text.into(),
            Self::Timestamp(time) => time.into(),
            Self::Duration(span) => span.into(),
            Self::Ip(address) => address.into(),
            Self::Decimal(number) => Saved::Int(number.0),
            Self::List(_) | Self::Event(_) => unreachable!("it is not one value"),
        }
    }

    /// It has yet to be fitted to its type.
    pub(crate) fn loaded(saved: Saved<'a>, scalar: Scalar) -> Option<Self> {
        match (saved, scalar) {
            (Saved::Absent, _) => Some(Self::None),
            (Saved::Int(value), Scalar::Int(_)) => Some(Self::Int(value)),
            (Saved::Int(value), Scalar::Own(own)) if own.is_addable => Some(Decimal(value).into()),
            (_, Scalar::Int(_) | Scalar::Event(_)) => None,
            (_, Scalar::Address) => Loadable::load(saved).map(Self::Ip),
            (_, Scalar::Bool) => Loadable::load(saved).map(Self::Bool),
            (_, Scalar::Char) => Loadable::load(saved).map(Self::Char),
            (_, Scalar::Float(_)) => Loadable::load(saved).map(Self::F64),
            (_, Scalar::Text | Scalar::Cased | Scalar::Enum(_) | Scalar::Own(_)) => {
                Loadable::load(saved).map(Self::Text)
            }
            (_, Scalar::Timestamp) => Loadable::load(saved).map(Self::Timestamp),
            (_, Scalar::Duration) => Loadable::load(saved).map(Self::Duration),
        }
    }
}
