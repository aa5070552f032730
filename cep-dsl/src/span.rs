//! Byte ranges of the pattern text. Each front end maps them to locations that its user knows.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Those of some tokens that overlap it. They have to be in order.
    pub(crate) fn among(self, tokens: &[Self]) -> &[Self] {
        let rest = &tokens[tokens.partition_point(|token| token.end <= self.start)..];
        &rest[..rest.partition_point(|token| token.start < self.end)]
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}
