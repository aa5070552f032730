//! Numbers the outputs of a set that are alike in all that their ids are made of.
//!
//! Such *twins* share a moment. So a count is kept, and saved, only until that moment has passed.

use std::collections::BTreeMap;

use cep_runtime::Timestamp;

pub(super) type Digest = [u8; 16];

/// What fixes an output in the stream, on every replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Moment {
    /// The offset of the last message read, for an output that has no event time of its own.
    Offset(i64),
    Time(Timestamp),
}

impl Moment {
    pub(super) fn to_bytes(self) -> [u8; 17] {
        let (tag, value) = match self {
            Self::Offset(offset) => (0, offset.into()),
            Self::Time(time) => (1, time.as_nanos()),
        };
        let mut bytes = [tag; 17];
        bytes[1..].copy_from_slice(&i128::to_le_bytes(value));
        bytes
    }

    pub(super) fn from_bytes([tag, value @ ..]: [u8; 17]) -> Option<Self> {
        match (tag, i128::from_le_bytes(value)) {
            (0, offset) => offset.try_into().ok().map(Self::Offset),
            (1, nanos) => Some(Self::Time(Timestamp::from_nanos(nanos))),
            _ => None,
        }
    }
}

/// How many outputs there have been of each digest.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Twins(pub(super) BTreeMap<(Moment, Digest), u64>);

impl Twins {
    /// Counts an output, and gives the number of its twins before it.
    pub(super) fn number(&mut self, moment: Moment, digest: Digest) -> u64 {
        let count = self.0.entry((moment, digest)).or_default();
        std::mem::replace(count, count.wrapping_add(1))
    }

    /// No further output comes at an earlier `offset`, or before the `output_watermark`.
    pub(super) fn expire(&mut self, offset: i64, output_watermark: impl FnOnce() -> Timestamp) {
        if self.0.is_empty() {
            return;
        }
        let spans = [
            (Moment::Offset(i64::MIN), Moment::Offset(offset)),
            (Moment::Time(Timestamp::MIN), Moment::Time(output_watermark())),
        ];
        for (from, to) in spans {
            while let Some((&key, _)) = self.0.range((from, [0; 16])..(to, [0; 16])).next() {
                self.0.remove(&key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_lasts_until_its_moment_has_passed() {
        let at = |secs| Moment::Time(Timestamp::from_secs(secs));
        let moments = [Moment::Offset(4), Moment::Offset(5), at(9), at(10)];
        let mut twins = Twins::default();
        assert_eq!(moments.map(|it| twins.number(it, [7; 16])), [0; 4]);
        twins.expire(5, || Timestamp::from_secs(10));
        assert_eq!(moments.map(|it| twins.number(it, [7; 16])), [0, 1, 0, 1]);
    }
}
