//! How much a matcher may hold.

use core::fmt;

/// The limit that was reached. The [`Builder`](crate::Builder) sets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Limit {
    /// Live runs and held matches. It also bounds the keys that have a window or a mute.
    Runs,
    /// Events that runs have taken, or that are in a window.
    Events,
    /// The runs' records of the events that they took before their latest.
    Steps,
    /// Events waiting for the watermark.
    Buffered,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Runs => "runs",
            Self::Events => "stored events",
            Self::Steps => "the steps of runs",
            Self::Buffered => "events waiting for the watermark",
        };
        write!(f, "the limit on {what} was reached")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub(crate) runs: u32,
    pub(crate) events: u32,
    pub(crate) steps: u32,
    pub(crate) buffered: u32,
}

/// Caps a limit at 2^30, which leaves room in an id and keeps a run's counts and sums in range.
pub(crate) const fn limit(wanted: usize) -> u32 {
    const MOST: u32 = 1 << 30;
    if wanted as u64 > MOST as u64 { MOST } else { wanted as u32 }
}
