//! The operators, on values whose types the checker has matched. Integers saturate as an `i128`.

use std::cmp::Ordering;

use cep_dsl::internal::model::{FloatType, Scalar};
use cep_dsl::internal::vocabulary::{Arithmetic, Comparison};
use cep_runtime::{TimeDelta, Timestamp};

use crate::Value;

impl Value<'_> {
    /// As Rust's `as i128`, and a time in nanoseconds.
    #[inline]
    pub(crate) fn integer(self) -> i128 {
        match self {
            Self::Int(value) => value,
            Self::Timestamp(time) => time.as_nanos(),
            Self::Duration(span) => span.as_nanos(),
            Self::Bool(value) => value.into(),
            Self::Char(value) => u32::from(value).into(),
            Self::F32(_) | Self::F64(_) => self.float() as i128,
            Self::None | Self::Text(_) | Self::Variant(_) => unreachable!("{self} is no number"),
        }
    }

    pub(super) fn float(self) -> f64 {
        match self {
            Self::F32(value) => value.into(),
            Self::F64(value) => value,
            _ => self.integer() as f64,
        }
    }
}

/// Compares values of one type. An absent one comes first.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ordered<'a>(pub(super) Value<'a>);

impl PartialOrd for Ordered<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.0, other.0) {
            (Value::None, _) | (_, Value::None) => {
                Some((self.0 != Value::None).cmp(&(other.0 != Value::None)))
            }
            (Value::Text(a) | Value::Variant(a), Value::Text(b) | Value::Variant(b)) => {
                Some(a.cmp(b))
            }
            (a @ (Value::F32(_) | Value::F64(_)), b) => a.float().partial_cmp(&b.float()),
            (a, b) => Some(a.integer().cmp(&b.integer())),
        }
    }
}

#[inline(always)]
pub(super) fn compare<T: PartialOrd>(comparison: Comparison, left: T, right: T) -> bool {
    match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => left < right,
        Comparison::AtMost => left <= right,
        Comparison::Greater => left > right,
        Comparison::AtLeast => left >= right,
    }
}

pub(super) fn arithmetic(
    operator: Arithmetic,
    left: Value<'_>,
    right: Value<'_>,
) -> Value<'static> {
    use Arithmetic::*;
    macro_rules! floats {
        ($a:ident, $b:ident) => {
            match operator {
                Add => $a + $b,
                Subtract => $a - $b,
                Multiply => $a * $b,
                Divide => $a / $b,
                Remainder => $a % $b,
                BitAnd | BitOr => unreachable!("a float has no bits"),
            }
        };
    }
    match (left, right) {
        (Value::F32(a), Value::F32(b)) => Value::F32(floats!(a, b)),
        (Value::F64(a), Value::F64(b)) => Value::F64(floats!(a, b)),
        (Value::Bool(a), Value::Bool(b)) => {
            Value::Bool(if operator == BitAnd { a & b } else { a | b })
        }
        _ => {
            let (a, b) = (left.integer(), right.integer());
            Value::Int(match operator {
                Add => a.saturating_add(b),
                Subtract => a.saturating_sub(b),
                Multiply => a.saturating_mul(b),
                Divide | Remainder if b == 0 => return Value::None,
                Divide => a.saturating_div(b),
                Remainder => a.wrapping_rem(b),
                BitAnd => a & b,
                BitOr => a | b,
            })
        }
    }
}

pub(super) fn negate(value: Value<'_>) -> Value<'static> {
    match value {
        Value::F32(value) => Value::F32(-value),
        Value::F64(value) => Value::F64(-value),
        _ => Value::Int(value.integer().saturating_neg()),
    }
}

pub(super) fn abs(value: Value<'_>) -> Value<'static> {
    match value {
        Value::F32(value) => Value::F32(value.abs()),
        Value::F64(value) => Value::F64(value.abs()),
        _ => Value::Int(value.integer().saturating_abs()),
    }
}

/// Rust's `as`, also inside a `T?`.
pub(super) fn cast(value: Value<'_>, to: Scalar) -> Value<'static> {
    match (value, to) {
        (Value::None, _) => Value::None,
        (Value::F32(_) | Value::F64(_), Scalar::Int(_)) => saturate(value, to),
        (_, Scalar::Int(int)) => {
            let spare = i128::BITS - int.bits;
            let top = value.integer() << spare;
            Value::Int(if int.signed { top >> spare } else { (top as u128 >> spare) as i128 })
        }
        (Value::Int(value), Scalar::Float(FloatType::F32)) => Value::F32(value as f32),
        (_, Scalar::Float(FloatType::F32)) => Value::F32(value.float() as f32),
        (_, Scalar::Float(FloatType::F64)) => Value::F64(value.float()),
        (_, Scalar::Char) => Value::Char((value.integer() as u8).into()),
        (_, Scalar::Timestamp) => Value::Timestamp(Timestamp::from_nanos(value.integer())),
        (_, Scalar::Duration) => Value::Duration(TimeDelta::from_nanos(value.integer())),
        (_, Scalar::Bool | Scalar::Text | Scalar::Enum(_)) => {
            unreachable!("nothing is cast to this")
        }
    }
}

/// The nearest value of an integer type.
pub(super) fn saturate(value: Value<'_>, to: Scalar) -> Value<'static> {
    match (value, to) {
        (Value::None, _) => Value::None,
        (_, Scalar::Int(int)) => {
            Value::Int(value.integer().clamp(int.range().least, int.range().greatest))
        }
        _ => unreachable!("only an integer saturates"),
    }
}
