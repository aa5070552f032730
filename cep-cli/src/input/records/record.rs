//! One record, whose storage is used again for the next.

use std::ops::Range;

use super::ColumnId;
use crate::input::bytes::Window;

/// A value as its format has it. `B` stands for its bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Raw<B> {
    Missing,
    Null,
    /// Text in a format that has no other way to write a number or an absent value.
    Cell(B),
    Text(B),
    /// A JSON object or array.
    Nested(B),
    /// Where its elements begin and end among the record's. Only a column that takes a list has one.
    List(u32, u32),
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Seconds and nanoseconds since the epoch.
    Instant(i64, u32),
    /// The same for a time on a clock whose zone is not known.
    Civil(i64, u32),
}

/// Bytes in the window's buffer, or among the record's copies.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    start: u32,
    end: u32,
    is_copy: bool,
}

impl Span {
    #[inline]
    pub fn in_window(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32, is_copy: false }
    }

    #[inline]
    pub fn in_copies(range: Range<usize>) -> Self {
        Self { is_copy: true, ..Self::in_window(range) }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// `range` counts from its start.
    #[inline]
    pub fn part(self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, end: self.start + range.end as u32, ..self }
    }
}

#[derive(Default)]
pub struct Record {
    /// Where it begins.
    pub line: u64,
    /// For a line of text, the position of the expression that it fits.
    pub expression: Option<usize>,
    /// What the reader has to say of the input, each with its line if it has one.
    pub warnings: Vec<(Option<u64>, String)>,
    /// One for each wanted column.
    pub(super) values: Vec<Raw<Span>>,
    /// Those of all its lists.
    pub(super) elements: Vec<Raw<Span>>,
    /// Bytes that are not in the input as they are.
    pub(super) copies: Vec<u8>,
}

impl Record {
    pub fn new(columns: usize) -> Self {
        Self { values: vec![Raw::Missing; columns], ..Self::default() }
    }

    pub fn get<'a>(&'a self, window: &'a Window, column: ColumnId) -> Raw<&'a [u8]> {
        self.resolve(window, self.values[column.0])
    }

    /// The elements of a list, or else the lone value.
    pub fn each<'a>(
        &'a self,
        window: &'a Window,
        column: ColumnId,
    ) -> impl Iterator<Item = Raw<&'a [u8]>> {
        let all = match &self.values[column.0] {
            &Raw::List(start, end) => &self.elements[start as usize..end as usize],
            lone => std::slice::from_ref(lone),
        };
        all.iter().map(|&raw| self.resolve(window, raw))
    }

    #[inline]
    fn resolve<'a>(&'a self, window: &'a Window, raw: Raw<Span>) -> Raw<&'a [u8]> {
        match raw {
            Raw::List(start, end) => Raw::List(start, end),
            Raw::Missing => Raw::Missing,
            Raw::Null => Raw::Null,
            Raw::Cell(span) => Raw::Cell(self.bytes(window, span)),
            Raw::Text(span) => Raw::Text(self.bytes(window, span)),
            Raw::Nested(span) => Raw::Nested(self.bytes(window, span)),
            Raw::Bool(value) => Raw::Bool(value),
            Raw::Int(value) => Raw::Int(value),
            Raw::Float(value) => Raw::Float(value),
            Raw::Instant(seconds, nanos) => Raw::Instant(seconds, nanos),
            Raw::Civil(seconds, nanos) => Raw::Civil(seconds, nanos),
        }
    }

    #[inline(always)]
    pub fn raw(&self, column: ColumnId) -> &Raw<Span> {
        &self.values[column.0]
    }

    #[inline(always)]
    pub fn bytes<'a>(&'a self, window: &'a Window, span: Span) -> &'a [u8] {
        let all = if span.is_copy { &self.copies[..] } else { window.buffer().0 };
        &all[span.range()]
    }

    /// The list of the elements from this position on.
    pub(super) fn list_from(&self, start: usize) -> Raw<Span> {
        Raw::List(start as u32, self.elements.len() as u32)
    }

    pub(super) fn copy(&mut self, bytes: &[u8]) -> Span {
        self.copies.extend_from_slice(bytes);
        Span::in_copies(self.copies.len() - bytes.len()..self.copies.len())
    }
}
