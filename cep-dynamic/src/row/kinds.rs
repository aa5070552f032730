//! The five Rust types that the interpreter computes in.
//!
//! | kind | holds |
//! | --- | --- |
//! | `i64` | `bool`, `char`, the number of a variant, and integers that fit |
//! | `i128` | `u64`, computed integers that need it, the nanoseconds of times, addresses, and a `type` that adds |
//! | `f64` | `f64` and `f32` |
//! | [`Text`] | `str`, a `type` that does not add, and a packed list |
//! | [`CasedText`] | what `lower`, `upper` and `trim` give |

use std::ops::Range;

use cep_dsl::internal::model::{FloatType, Id, IntType, Scalar, Value as Literal};
use cep_runtime::__private::prelude::{address_bits, address_of, parse_address};
use cep_runtime::{Cased, TimeDelta, Timestamp};

use super::domain::Domain;
use crate::value::{Decimal, List, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KindTag {
    Narrow,
    Wide,
    Float,
    Text,
    Cased,
}

impl KindTag {
    pub(crate) fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool | Scalar::Char | Scalar::Enum(_) => Self::Narrow,
            Scalar::Int(int) if int.range().fits(IntType::I64) => Self::Narrow,
            Scalar::Int(_) | Scalar::Timestamp | Scalar::Duration | Scalar::Address => Self::Wide,
            Scalar::Own(own) if own.is_addable => Self::Wide,
            Scalar::Float(_) => Self::Float,
            Scalar::Text | Scalar::Own(_) => Self::Text,
            Scalar::Cased => Self::Cased,
            Scalar::Event(_) => unreachable!("a whole event is only handed on"),
        }
    }
}

/// Works out `$body` with `$kind` as a name for the [`Kind`] that a [`KindTag`] stands for.
macro_rules! with_kind {
    ($tag:expr, $kind:ident => $body:expr) => {
        with_kind!(@arms $tag, $kind, $body, Narrow i64, Wide i128, Float f64,
            Text $crate::row::Text, Cased $crate::row::CasedText)
    };
    (@arms $tag:expr, $kind:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $tag {$(
            $crate::row::KindTag::$variant => {
                type $kind = $type;
                $body
            }
        )*}
    };
}
pub(crate) use with_kind;

/// The value as a domain, or each element of it, holds it. `None` if it does not fit.
pub(crate) fn fit<'a>(value: Value<'a>, domain: &'a Domain) -> Option<Value<'a>> {
    match KindTag::of(domain.ty.scalar) {
        KindTag::Text => Text::from_value(value, domain).map(Value::Text),
        kind => {
            with_kind!(kind, K => K::from_value(value, domain).map(|it| K::to_value(it, domain)))
        }
    }
}

pub(crate) trait Kind: Sized + 'static {
    type Of<'a>: Copy + PartialOrd;
    type Owned: Send + Sync;

    /// How many of the words that `encode` gives are needed.
    const WORDS: usize;

    /// A text is added to `texts`, and its words say where.
    fn encode(value: Self::Of<'_>, texts: &mut String) -> [u64; 2];

    fn decode(word: impl Fn(usize) -> u64, texts: &str) -> Self::Of<'_>;

    fn own(value: Self::Of<'_>) -> Self::Owned;

    fn borrow(owned: &Self::Owned) -> Self::Of<'_>;

    /// `None` for `none`. The literal has to be of this kind.
    fn from_literal(literal: &Literal, scalar: Scalar) -> Option<Self::Of<'_>>;

    /// `None` unless the value is present and in the domain. A number may become a float, and a text
    /// the variant of that name.
    fn from_value<'a>(value: Value<'a>, domain: &Domain) -> Option<Self::Of<'a>>;

    fn to_value<'a>(value: Self::Of<'a>, domain: &'a Domain) -> Value<'a>;
}

/// A kind whose words are the whole value.
pub(crate) trait Number:
    for<'a> Kind<Of<'a> = Self, Owned = Self> + Copy + Default + PartialOrd + Send + Sync
{
}

macro_rules! owns_itself {
    () => {
        type Of<'a> = Self;
        type Owned = Self;

        fn own(value: Self) -> Self {
            value
        }

        #[inline(always)]
        fn borrow(owned: &Self) -> Self {
            *owned
        }
    };
}

impl Number for i64 {}

impl Kind for i64 {
    owns_itself!();

    const WORDS: usize = 1;

    #[inline(always)]
    fn encode(value: Self, _: &mut String) -> [u64; 2] {
        [value as u64, 0]
    }

    #[inline(always)]
    fn decode(word: impl Fn(usize) -> u64, _: &str) -> Self {
        word(0) as Self
    }

    fn from_literal(literal: &Literal, _: Scalar) -> Option<Self> {
        match *literal {
            Literal::Bool(truth) => Some(truth.into()),
            Literal::Char(letter) => Some(u32::from(letter).into()),
            Literal::Int(number) => Some(number as Self),
            Literal::Variant(variant) => Some(variant.index() as Self),
            _ => None,
        }
    }

    #[inline(always)]
    fn from_value(value: Value<'_>, domain: &Domain) -> Option<Self> {
        match (value, domain.ty.scalar) {
            (Value::Int(number), _) => domain.integers.contains(&number).then_some(number as Self),
            (Value::Bool(truth), Scalar::Bool) => Some(truth.into()),
            (Value::Char(letter), Scalar::Char) => Some(u32::from(letter).into()),
            (Value::Text(name) | Value::Variant(name), _) => {
                domain.variants.iter().position(|known| **known == *name).map(|at| at as Self)
            }
            _ => None,
        }
    }

    #[inline]
    fn to_value<'a>(value: Self, domain: &'a Domain) -> Value<'a> {
        match domain.ty.scalar {
            Scalar::Bool => Value::Bool(value != 0),
            Scalar::Char => Value::Char(char::from_u32(value as u32).expect("it was a `char`")),
            Scalar::Enum(_) => Value::Variant(&domain.variants[value as usize]),
            _ => value.into(),
        }
    }
}

impl Number for i128 {}

impl Kind for i128 {
    owns_itself!();

    const WORDS: usize = 2;

    #[inline(always)]
    fn encode(value: Self, _: &mut String) -> [u64; 2] {
        [value as u64, (value >> 64) as u64]
    }

    #[inline(always)]
    fn decode(word: impl Fn(usize) -> u64, _: &str) -> Self {
        Self::from(word(1)) << 64 | Self::from(word(0))
    }

    fn from_literal(literal: &Literal, _: Scalar) -> Option<Self> {
        if let Literal::Int(number) = *literal { Some(number) } else { None }
    }

    #[inline(always)]
    fn from_value(value: Value<'_>, domain: &Domain) -> Option<Self> {
        match (value, domain.ty.scalar) {
            (Value::Int(number), Scalar::Own(_)) => Decimal::of_integer(number).map(|it| it.0),
            (Value::Text(text), Scalar::Own(_)) => Decimal::parse(text).map(|it| it.0),
            (Value::Decimal(number), Scalar::Own(_)) => Some(number.0),
            (Value::Ip(address), Scalar::Address) => Some(address_bits(address)),
            (Value::Text(text), Scalar::Address) => parse_address(text).map(address_bits),
            (Value::Int(number), _) => domain.integers.contains(&number).then_some(number),
            (Value::Timestamp(time), Scalar::Timestamp) => Some(time.as_nanos()),
            (Value::Duration(span), Scalar::Duration) => Some(span.as_nanos()),
            _ => None,
        }
    }

    #[inline]
    fn to_value<'a>(value: Self, domain: &'a Domain) -> Value<'a> {
        match domain.ty.scalar {
            Scalar::Timestamp => Timestamp::from_nanos(value).into(),
            Scalar::Duration => TimeDelta::from_nanos(value).into(),
            Scalar::Address => address_of(value).into(),
            Scalar::Own(_) => Decimal(value).into(),
            _ => Value::Int(value),
        }
    }
}

impl Number for f64 {}

impl Kind for f64 {
    owns_itself!();

    const WORDS: usize = 1;

    #[inline(always)]
    fn encode(value: Self, _: &mut String) -> [u64; 2] {
        [value.to_bits(), 0]
    }

    #[inline(always)]
    fn decode(word: impl Fn(usize) -> u64, _: &str) -> Self {
        Self::from_bits(word(0))
    }

    fn from_literal(literal: &Literal, scalar: Scalar) -> Option<Self> {
        let Literal::Float(number) = *literal else { return None };
        Some(if scalar == Scalar::Float(FloatType::F32) { (number as f32).into() } else { number })
    }

    #[inline(always)]
    fn from_value(value: Value<'_>, domain: &Domain) -> Option<Self> {
        let is_single = domain.ty.scalar == Scalar::Float(FloatType::F32);
        match value {
            Value::F64(number) if is_single => Some((number as f32).into()),
            Value::F64(number) => Some(number),
            Value::F32(number) => Some(number.into()),
            Value::Int(number) if is_single => Some((number as f32).into()),
            Value::Int(number) => Some(number as Self),
            _ => None,
        }
    }

    #[inline]
    fn to_value<'a>(value: Self, domain: &'a Domain) -> Value<'a> {
        match domain.ty.scalar {
            Scalar::Float(FloatType::F32) => Value::F32(value as f32),
            _ => Value::F64(value),
        }
    }
}

pub(crate) enum Text {}

impl Text {
    #[inline(always)]
    pub(crate) fn words_of(range: Range<usize>) -> [u64; 2] {
        [range.start as u64, range.end as u64]
    }
}

impl Kind for Text {
    type Of<'a> = &'a str;
    type Owned = Box<str>;

    const WORDS: usize = 2;

    #[inline(always)]
    fn encode(value: &str, texts: &mut String) -> [u64; 2] {
        let start = texts.len();
        texts.push_str(value);
        Self::words_of(start..texts.len())
    }

    #[inline(always)]
    fn decode(word: impl Fn(usize) -> u64, texts: &str) -> &str {
        &texts[word(0) as usize..word(1) as usize]
    }

    fn own(value: &str) -> Box<str> {
        value.into()
    }

    #[inline(always)]
    fn borrow(owned: &Box<str>) -> &str {
        owned
    }

    fn from_literal(literal: &Literal, _: Scalar) -> Option<&str> {
        if let Literal::Text(text) = literal { Some(text) } else { None }
    }

    #[inline(always)]
    fn from_value<'a>(value: Value<'a>, _: &Domain) -> Option<&'a str> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }

    #[inline]
    fn to_value<'a>(value: Self::Of<'a>, domain: &'a Domain) -> Value<'a> {
        if domain.ty.is_list { List::of_packed(value).into() } else { Value::Text(value) }
    }
}

/// No row holds one, and a `Value` has none until it is spelled out.
pub(crate) enum CasedText {}

impl Kind for CasedText {
    type Of<'a> = Cased<'a>;
    type Owned = Box<str>;
    const WORDS: usize = Text::WORDS;

    fn encode(_: Cased<'_>, _: &mut String) -> [u64; 2] {
        unreachable!("no field has such a text")
    }

    fn decode(_: impl Fn(usize) -> u64, _: &str) -> Cased<'_> {
        unreachable!("no field has such a text")
    }

    fn own(value: Cased<'_>) -> Box<str> {
        String::from(value).into()
    }

    #[inline(always)]
    fn borrow(owned: &Box<str>) -> Cased<'_> {
        Cased::from(&**owned)
    }

    fn from_literal(literal: &Literal, scalar: Scalar) -> Option<Cased<'_>> {
        Text::from_literal(literal, scalar).map(Cased::from)
    }

    fn from_value<'a>(value: Value<'a>, domain: &Domain) -> Option<Cased<'a>> {
        Text::from_value(value, domain).map(Cased::from)
    }

    fn to_value<'a>(_: Self::Of<'a>, _: &'a Domain) -> Value<'a> {
        unreachable!("a formula spells it out")
    }
}
