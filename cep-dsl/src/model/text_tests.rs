//! The constant sides of tests on texts, addresses and times, which are prepared before any event.

use crate::span::Span;
use crate::vocabulary::SearchKind;

#[derive(Debug)]
pub struct Search {
    pub kind: SearchKind,
    /// Wildcards or regular expressions, of which any has to be found.
    pub texts: Vec<String>,
    /// Of its first use.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Networks {
    pub written: Vec<String>,
    /// The first and last address of each, as IPv6 has them. They are sorted, and do not overlap.
    pub ranges: Vec<(u128, u128)>,
}

#[derive(Debug)]
pub struct Zone {
    pub name: String,
    /// The seconds that it is ahead of UTC, each with the second since the epoch from which it holds.
    pub offsets: Vec<(i64, i32)>,
}
