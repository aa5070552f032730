//! Setting a parameter by its name.

use alloc::format;
use alloc::string::String;
use core::fmt;
use core::net::IpAddr;
use core::time::Duration;

use crate::pattern::{ParamKind, ParamType, Pattern, Saved};
use crate::time::{TimeDelta, Timestamp};

/// A value for [`set_param`](crate::Rules::set_param). Rust's own types convert with `into`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParamValue<'a> {
    /// The absent value of a `T?`.
    None,
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An integer, which a float takes too.
    Int(i128),
    /// A float.
    Float(f64),
    /// A `str`, the name of a variant, or an address.
    Text(&'a str),
    /// A `timestamp`.
    Timestamp(Timestamp),
    /// A `duration`.
    Duration(TimeDelta),
    /// An `ip`.
    Ip(IpAddr),
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty)*;)*) => {$($(
        impl<'a> From<$source> for ParamValue<'a> {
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
    Float: f32 f64;
    Text: &'a str;
    Timestamp: Timestamp;
    Duration: TimeDelta Duration;
    Ip: IpAddr;
}

impl<'a, T: Into<Self>> From<Option<T>> for ParamValue<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<'a> ParamValue<'a> {
    fn saved_as(self, kind: ParamKind) -> Option<Saved<'a>> {
        Some(match (self, kind) {
            (Self::None, _) => Saved::Absent,
            (Self::Bool(value), ParamKind::Bool) => value.into(),
            (Self::Char(value), ParamKind::Char) => value.into(),
            (Self::Int(value), ParamKind::Int) => value.into(),
            (Self::Int(value), ParamKind::Float) => (value as f64).into(),
            (Self::Float(value), ParamKind::Float) => value.into(),
            (Self::Text(value), ParamKind::Text) => value.into(),
            (Self::Text(value), ParamKind::Ip) => value.parse::<IpAddr>().ok()?.into(),
            (Self::Timestamp(value), ParamKind::Timestamp) => value.into(),
            (Self::Duration(value), ParamKind::Duration) => value.into(),
            (Self::Ip(value), ParamKind::Ip) => value.into(),
            _ => return None,
        })
    }
}

/// Why a parameter could not be set. None has then been changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParamError(#[doc(hidden)] pub String);

impl fmt::Display for ParamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for ParamError {}

/// A call of `set_param`.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    /// As it was given, with or without the name of a rule.
    pub name: &'a str,
    pub value: ParamValue<'a>,
    /// Whether no matcher has been made yet.
    pub may_fix: bool,
}

impl<'a> Assignment<'a> {
    /// The name of the parameter, if this is meant for that rule.
    pub fn param_of(self, rule: &str) -> Option<&'a str> {
        match self.name.split_once('.') {
            Some((meant, param)) => (meant == rule).then_some(param),
            None => Some(self.name),
        }
    }

    pub fn unknown(self) -> ParamError {
        ParamError(format!("there is no parameter `{}`", self.name))
    }

    /// The name and the value to load. `None` if the pattern has no such parameter.
    pub(crate) fn check<P: Pattern>(
        self,
        pattern: &P,
    ) -> Result<Option<(&'a str, Saved<'a>)>, ParamError> {
        let found = self.param_of(P::NAME).and_then(|name| Some((name, pattern.param_type(name)?)));
        let Some((name, ParamType { kind, shown })) = found else { return Ok(None) };
        let refuse = |why: &str| {
            Err(ParamError(format!("the parameter `{name}: {shown}` of `{}` {why}", P::NAME)))
        };
        let value = self.value.saved_as(kind).filter(|&value| pattern.accepts_param(name, value));
        match (value, pattern.is_fixed(name), self.value) {
            (None, ..) => refuse(&format!("cannot hold {:?}", self.value)),
            (_, true, _) if !self.may_fix => {
                refuse("is a count or a length of time, so only the builder can set it")
            }
            (_, true, ParamValue::Int(count)) if !(1..=u16::MAX.into()).contains(&count) => {
                refuse("is a count, so it has to be from 1 to 65535")
            }
            (_, true, ParamValue::Duration(span)) if span < TimeDelta::ZERO => {
                refuse("is a length of time, so it cannot be negative")
            }
            (Some(value), ..) => Ok(Some((name, value))),
        }
    }

    /// False if the pattern has no such parameter.
    pub(crate) fn apply<P: Pattern>(self, pattern: &mut P) -> Result<bool, ParamError> {
        let Some((name, value)) = self.check(pattern)? else { return Ok(false) };
        pattern.note_as_set(name);
        Ok(pattern.load_param(name, value).is_some())
    }
}
