//! Lengths of time, and their units.

use std::fmt;

/// A length of time in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nanos(pub i128);

impl Nanos {
    /// The units of a duration, the longest first.
    pub const UNITS: [(&str, i128); 7] = [
        ("d", 86_400_000_000_000),
        ("h", 3_600_000_000_000),
        ("m", 60_000_000_000),
        ("s", 1_000_000_000),
        ("ms", 1_000_000),
        ("us", 1_000),
        ("ns", 1),
    ];
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, nanos) =
            Self::UNITS.into_iter().find(|(_, nanos)| self.0 % nanos == 0).unwrap_or(("ns", 1));
        write!(f, "{}{}", self.0 / nanos, if self.0 == 0 { "s" } else { unit })
    }
}
