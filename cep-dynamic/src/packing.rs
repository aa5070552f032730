//! Records as plain words and text, which one thread writes and another turns into [`Record`]s.
//!
//! The writer has checked each value against its field's type, so nothing is checked again.
//!
//! [`Record`]: crate::Record

use std::ops::Range;

use crate::event_type::EventType;
use crate::layout::VARIANT_WORD;
use crate::row::{Column, Kind, KindTag, Text, with_kind};
use crate::value::Value;

/// Where a field lies in the words of a record.
pub struct Slot(Column);

impl EventType {
    /// The words of a record that has no value yet, in which each `T?` is absent.
    #[doc(hidden)]
    pub fn __blank_words(&self) -> Vec<u64> {
        let mut words = vec![0; self.declaration.width()];
        if let Some(variant) = self.variant {
            words[VARIANT_WORD] = variant.into();
        }
        words
    }

    /// One for each field, in order.
    #[doc(hidden)]
    pub fn __slots(&self) -> impl Iterator<Item = Slot> {
        self.declared_fields().iter().map(|field| Slot(field.column.clone()))
    }
}

impl Slot {
    #[inline(always)]
    fn write_words(&self, words: &mut [u64], own: &[u64]) {
        if self.0.domain.ty.optional {
            words[self.0.word - 1] = 1;
        }
        words[self.0.word..][..own.len()].copy_from_slice(own);
    }

    #[inline(always)]
    fn write_number<K: Kind>(&self, words: &mut [u64], value: K::Of<'_>) {
        self.write_words(words, &K::encode(value, &mut String::new())[..K::WORDS]);
    }

    /// Also for a `bool`, and for a time in nanoseconds.
    #[inline(always)]
    pub fn write_integer(&self, words: &mut [u64], value: i128) {
        match self.0.kind {
            KindTag::Wide => self.write_number::<i128>(words, value),
            _ => self.write_number::<i64>(words, value as i64),
        }
    }

    #[inline(always)]
    pub fn write_float(&self, words: &mut [u64], value: f64) {
        self.write_number::<f64>(words, value);
    }

    /// `range` is where it is in the record's text.
    #[inline(always)]
    pub fn write_text(&self, words: &mut [u64], range: Range<usize>) {
        self.write_words(words, &Text::words_of(range));
    }

    /// Adds one element, or all those of a list, to a packed list. That is then written as a text.
    pub fn pack_list(&self, elements: Value<'_>, packed: &mut String) {
        self.0.pack(elements, packed).expect("the writer has checked it");
    }

    /// Any value that is not kept as text.
    pub fn write(&self, words: &mut [u64], value: Value<'_>) {
        with_kind!(self.0.kind, K => if let Some(value) = K::from_value(value, &self.0.domain) {
            self.write_number::<K>(words, value);
        });
    }

    /// What [`write_integer`](Self::write_integer) has written.
    #[inline(always)]
    pub fn integer(&self, words: &[u64]) -> i128 {
        let word = |offset| words[self.0.word + offset];
        match self.0.kind {
            KindTag::Wide => i128::decode(word, ""),
            _ => i64::decode(word, "").into(),
        }
    }
}
