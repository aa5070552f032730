use std::fmt::Write;

use cep_dsl::internal::model::{Scalar, Schema, Type, Value as Literal};

use super::domain::Domain;
use super::kinds::{Kind, KindTag, Text, fit, with_kind};
use super::words::Row;
use crate::value::{List, Value, pack};

/// Where a field or a parameter lies in a [`Row`].
#[derive(Clone)]
pub(crate) struct Column {
    pub(crate) domain: Domain,
    pub(crate) kind: KindTag,
    /// The first word of the value. In a `T?`, the word before it is 0 if there is none.
    pub(crate) word: usize,
    plain: Plain,
}

/// The values that a column takes as they are. A `T?` has none.
#[derive(Clone, Copy)]
struct Plain {
    scalar: PlainScalar,
    /// The integers of a column of kind `i64`, as the first and their number. That leaves out `i64::MAX`.
    least: i64,
    count: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum PlainScalar {
    Bool,
    Char,
    U64,
    F64,
    Text,
    Timestamp,
    Other,
}

impl Plain {
    fn of(ty: Type) -> Self {
        let scalar = match ty.scalar {
            _ if ty.optional || ty.is_list => PlainScalar::Other,
            Scalar::Bool => PlainScalar::Bool,
            Scalar::Char => PlainScalar::Char,
            Scalar::Int(_) if KindTag::of(ty.scalar) == KindTag::Wide => PlainScalar::U64,
            Scalar::F64 => PlainScalar::F64,
            Scalar::Text => PlainScalar::Text,
            Scalar::Timestamp => PlainScalar::Timestamp,
            _ => PlainScalar::Other,
        };
        let (least, count) = match ty.scalar {
            Scalar::Int(int) if !ty.optional && !ty.is_list && scalar != PlainScalar::U64 => {
                (int.range().least as i64, 1u64.checked_shl(int.bits).unwrap_or(u64::MAX))
            }
            _ => (0, 0),
        };
        Self { scalar, least, count }
    }

    #[inline(always)]
    fn holds(&self, number: i128) -> bool {
        i64::try_from(number).is_ok_and(|it| (it.wrapping_sub(self.least) as u64) < self.count)
    }
}

impl Column {
    /// A column that takes the words from `start` to its [`end`](Self::end).
    pub(crate) fn new(ty: Type, schema: &Schema, start: usize) -> Self {
        let word = start + usize::from(ty.optional);
        Self {
            domain: Domain::new(ty, schema),
            kind: if ty.is_list { KindTag::Text } else { KindTag::of(ty.scalar) },
            word,
            plain: Plain::of(ty),
        }
    }

    pub(crate) fn end(&self) -> usize {
        self.word + with_kind!(self.kind, K => K::WORDS)
    }

    #[inline(always)]
    pub(crate) fn is_present(&self, row: &Row) -> bool {
        !self.domain.ty.optional || row.word(self.word - 1) != 0
    }

    /// `K` has to be the column's kind.
    #[inline(always)]
    pub(crate) fn read<'a, K: Kind>(&self, row: &'a Row) -> Option<K::Of<'a>> {
        self.is_present(row).then(|| row.read::<K>(self.word))
    }

    #[inline]
    pub(crate) fn value<'a>(&'a self, row: &'a Row) -> Value<'a> {
        with_kind!(self.kind, K => match self.read::<K>(row) {
            Some(value) => K::to_value(value, &self.domain),
            None => Value::None,
        })
    }

    /// A short cut for the commonest values. If it gives `false`, [`write`](Self::write) decides.
    #[inline(always)]
    pub(crate) fn write_plain(&self, row: &mut Row, value: Value<'_>) -> bool {
        let (word, plain) = (self.word, &self.plain);
        match (value, plain.scalar) {
            (Value::Int(number), _) if plain.holds(number) => row.write::<i64>(word, number as i64),
            (Value::Int(number), PlainScalar::U64) if u64::try_from(number).is_ok() => {
                row.write::<i128>(word, number);
            }
            (Value::Bool(truth), PlainScalar::Bool) => row.set_word(word, truth.into()),
            (Value::Char(letter), PlainScalar::Char) => row.set_word(word, letter.into()),
            (Value::F64(number), PlainScalar::F64) => row.write::<f64>(word, number),
            (Value::Text(text), PlainScalar::Text) => row.write::<Text>(word, text),
            (Value::Timestamp(time), PlainScalar::Timestamp) => {
                row.write::<i128>(word, time.as_nanos());
            }
            _ => return false,
        }
        true
    }

    /// `None` if the value does not fit.
    #[inline(always)]
    pub(crate) fn write(&self, row: &mut Row, value: Value<'_>) -> Option<()> {
        let ty = self.domain.ty;
        match value {
            _ if ty.is_list => {
                return row.write_spelled(self.word, |packed| self.pack(value, packed));
            }
            Value::None => return ty.optional.then(|| self.store::<i64>(row, None)),
            Value::Int(number) if self.holds_digits() => {
                self.store::<Text>(row, Some(""));
                return row.write_spelled(self.word, |text| write!(text, "{number}").ok());
            }
            _ => {}
        }
        with_kind!(self.kind, K => self.store::<K>(row, Some(K::from_value(value, &self.domain)?)));
        Some(())
    }

    /// The user's own type may be a number, as an id often is.
    fn holds_digits(&self) -> bool {
        matches!(self.domain.ty.scalar, Scalar::Own(own) if !own.is_addable)
    }

    /// For a list. A lone value is a list of one, and an absent one is empty.
    pub(crate) fn pack(&self, value: Value<'_>, packed: &mut String) -> Option<()> {
        let lone = [value];
        let list = match value {
            Value::None => return Some(()),
            Value::List(list) => list,
            _ => List::from(&lone[..]),
        };
        for element in list.iter() {
            match element {
                Value::Int(number) if self.holds_digits() => {
                    pack(Value::Text(&number.to_string()), packed)
                }
                _ => pack(fit(element, &self.domain)?, packed),
            }
        }
        Some(())
    }

    pub(crate) fn write_literal(&self, row: &mut Row, literal: &Literal) {
        let scalar = self.domain.ty.scalar;
        with_kind!(self.kind, K => self.store::<K>(row, K::from_literal(literal, scalar)));
    }

    #[inline(always)]
    fn store<K: Kind>(&self, row: &mut Row, value: Option<K::Of<'_>>) {
        if self.domain.ty.optional {
            row.set_word(self.word - 1, value.is_some().into());
        }
        if let Some(value) = value {
            row.write::<K>(self.word, value);
        }
    }
}
