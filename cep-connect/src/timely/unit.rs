//! Between the dataflow's times and the pattern's.

use cep_runtime::Timestamp;

/// What the dataflow's `u64` times count, from the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeUnit {
    /// Seconds.
    Seconds,
    /// Thousandths of a second.
    Milliseconds,
    /// Millionths of a second.
    Microseconds,
    /// Billionths of a second.
    Nanoseconds,
}

/// A time of the dataflow.
pub(super) type Epoch = u64;

impl TimeUnit {
    fn nanos(self) -> i128 {
        match self {
            Self::Seconds => 1_000_000_000,
            Self::Milliseconds => 1_000_000,
            Self::Microseconds => 1_000,
            Self::Nanoseconds => 1,
        }
    }

    pub(super) fn start_of(self, epoch: Epoch) -> Timestamp {
        Timestamp::from_nanos(i128::from(epoch) * self.nanos())
    }

    pub(super) fn epoch_of(self, time: Timestamp) -> Epoch {
        (time.as_nanos().max(0) / self.nanos()).try_into().unwrap_or(Epoch::MAX)
    }
}
