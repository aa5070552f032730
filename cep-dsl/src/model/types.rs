//! The types of the language, and the ranges that let exact integers use narrow Rust types.

use super::{EnumId, EventId, OwnTypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub optional: bool,
    /// Whether it is `[T]`, which is never optional.
    pub is_list: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Char,
    Int(IntType),
    Float(FloatType),
    Text,
    Timestamp,
    Duration,
    Enum(EnumId),
    /// A text whose letter case is changed as it is read.
    Cased,
    Address,
    Own(Own),
    /// A whole event, which only an `extern fn` takes.
    Event(EventId),
}

/// One of the user's own types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Own {
    pub id: OwnTypeId,
    pub is_ordered: bool,
    /// Such a type is `Copy`, and is held by value.
    pub is_addable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    pub signed: bool,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatType {
    F32,
    F64,
}

impl IntType {
    pub const U8: Self = Self { signed: false, bits: 8 };
    pub const I64: Self = Self { signed: true, bits: 64 };
    pub const U64: Self = Self { signed: false, bits: 64 };
    /// Only computed values have this type, and arithmetic in it saturates.
    pub const I128: Self = Self { signed: true, bits: 128 };

    #[inline]
    pub fn range(self) -> IntRange {
        let greatest = i128::MAX >> (128 - self.bits - u32::from(!self.signed));
        IntRange { least: if self.signed { -greatest - 1 } else { 0 }, greatest }
    }
}

impl Scalar {
    pub const I64: Self = Self::Int(IntType::I64);
    pub const I128: Self = Self::Int(IntType::I128);
    pub const F64: Self = Self::Float(FloatType::F64);

    /// The types that a declaration can name, but for enums.
    pub const NAMED: [(&str, Self); 16] = [
        ("bool", Self::Bool),
        ("char", Self::Char),
        ("i8", Self::int(true, 8)),
        ("i16", Self::int(true, 16)),
        ("i32", Self::int(true, 32)),
        ("i64", Self::int(true, 64)),
        ("u8", Self::int(false, 8)),
        ("u16", Self::int(false, 16)),
        ("u32", Self::int(false, 32)),
        ("u64", Self::int(false, 64)),
        ("f32", Self::Float(FloatType::F32)),
        ("f64", Self::F64),
        ("str", Self::Text),
        ("timestamp", Self::Timestamp),
        ("duration", Self::Duration),
        ("ip", Self::Address),
    ];

    const fn int(signed: bool, bits: u32) -> Self {
        Self::Int(IntType { signed, bits })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, scalar)| scalar)
    }

    pub fn is_ordered(self) -> bool {
        match self {
            Self::Enum(_) | Self::Address | Self::Event(_) => false,
            Self::Own(own) => own.is_ordered,
            _ => true,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Cased)
    }

    /// Whether a value borrows from its event.
    pub fn borrows(self) -> bool {
        self.is_text() || matches!(self, Self::Event(_) | Self::Own(Own { is_addable: false, .. }))
    }

    pub fn list(self) -> Type {
        Type { is_list: true, ..self.plain() }
    }

    pub fn plain(self) -> Type {
        Type { scalar: self, optional: false, is_list: false }
    }

    pub fn optional(self) -> Type {
        Type { scalar: self, optional: true, is_list: false }
    }
}

/// The values that an integer expression can have, both ends included.
#[derive(Clone, Copy, Debug)]
pub struct IntRange {
    pub least: i128,
    pub greatest: i128,
}

impl IntRange {
    pub fn only(value: i128) -> Self {
        Self { least: value, greatest: value }
    }

    pub fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    pub fn fits(self, int: IntType) -> bool {
        int.range().least <= self.least && self.greatest <= int.range().greatest
    }

    /// The type to compute such values in.
    pub fn working_type(self) -> IntType {
        if self.fits(IntType::I64) { IntType::I64 } else { IntType::I128 }
    }

    /// The results of an operation that takes its extremes at the ends of its operands.
    pub fn combine(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let with = |end| {
            Self::only(operation(end, other.least))
                .union(Self::only(operation(end, other.greatest)))
        };
        with(self.least).union(with(self.greatest))
    }

    pub fn negated(self) -> Self {
        Self::only(0).combine(self, i128::saturating_sub)
    }
}
