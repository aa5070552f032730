//! Lists. A record keeps one in its text, so that it needs no allocation of its own.
//!
//! There each element is a letter for its type, a hexadecimal number and a colon. The number of a text
//! is its length, and the text follows.

use std::fmt::{self, Write};

use cep_runtime::__private::prelude::{address_bits, address_of, functions};
use cep_runtime::{Cased, TimeDelta, Timestamp};

use super::{Decimal, Value};

/// The values of a list. A slice of values converts to one with `into`.
#[derive(Clone, Copy)]
pub struct List<'a>(Elements<'a>);

#[derive(Clone, Copy)]
enum Elements<'a> {
    Given(&'a [Value<'a>]),
    Packed(&'a str),
}

impl<'a> List<'a> {
    /// The values, in order.
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.0
    }

    /// The number of values. It goes through them.
    pub fn len(self) -> usize {
        self.iter().count()
    }

    /// Whether there is no value.
    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }

    #[inline]
    pub(crate) fn of_packed(packed: &'a str) -> Self {
        Self(Elements::Packed(packed))
    }
}

impl<'a> From<&'a [Value<'a>]> for List<'a> {
    fn from(values: &'a [Value<'a>]) -> Self {
        Self(Elements::Given(values))
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        match self {
            Self::Given(values) => values.split_off_first().copied(),
            Self::Packed(packed) => unpack(packed),
        }
    }
}

/// Adds an element to a packed list.
pub(crate) fn pack(value: Value<'_>, packed: &mut String) {
    let (letter, number, text) = match value {
        Value::Text(text) => ('t', text.len() as i128, text),
        Value::Variant(name) => ('v', name.len() as i128, name),
        Value::Bool(truth) => ('b', truth.into(), ""),
        Value::Char(letter) => ('c', u32::from(letter).into(), ""),
        Value::Int(number) => ('i', number, ""),
        Value::F32(number) => ('f', number.to_bits().into(), ""),
        Value::F64(number) => ('F', number.to_bits().into(), ""),
        Value::Timestamp(time) => ('T', time.as_nanos(), ""),
        Value::Duration(span) => ('D', span.as_nanos(), ""),
        Value::Ip(address) => ('a', address_bits(address), ""),
        Value::Decimal(number) => ('d', number.0, ""),
        Value::None | Value::List(_) | Value::Event(_) => {
            unreachable!("no list has such an element")
        }
    };
    write!(packed, "{letter}{number:x}:{text}").expect("a string takes any text");
}

pub(crate) fn pack_text(text: Cased<'_>, packed: &mut String) {
    write!(packed, "t{:x}:{text}", functions::len(text)).expect("a string takes any text");
}

fn unpack<'a>(packed: &mut &'a str) -> Option<Value<'a>> {
    let (head, rest) = packed.split_at(packed.bytes().position(|byte| byte == b':')?);
    let (letter, number) = (head.as_bytes()[0], u128::from_str_radix(&head[1..], 16).ok()? as i128);
    let text;
    (text, *packed) =
        rest[1..].split_at(if matches!(letter, b't' | b'v') { number as usize } else { 0 });
    Some(match letter {
        b't' => Value::Text(text),
        b'v' => Value::Variant(text),
        b'b' => Value::Bool(number != 0),
        b'c' => Value::Char(char::from_u32(number as u32)?),
        b'i' => Value::Int(number),
        b'f' => Value::F32(f32::from_bits(number as u32)),
        b'F' => Value::F64(f64::from_bits(number as u64)),
        b'T' => Timestamp::from_nanos(number).into(),
        b'D' => TimeDelta::from_nanos(number).into(),
        b'a' => Value::Ip(address_of(number)),
        _ => Decimal(number).into(),
    })
}

impl PartialEq for List<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// As a pattern would write it.
impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('[')?;
        for (index, value) in self.iter().enumerate() {
            write!(f, "{}{value}", if index == 0 { "" } else { ", " })?;
        }
        f.write_char(']')
    }
}
