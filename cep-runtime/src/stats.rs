use crate::time::Timestamp;

/// A matcher's counts, from [`Matcher::stats`](crate::Matcher::stats).
///
/// With the feature `serde` it serialises. The watermark is then null until there is one.
///
/// Every event is accounted for: `events == processed + buffered + late + rejected`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Stats {
    /// Events pushed.
    pub events: u64,
    /// Events that were matched against the pattern, whether or not a run took them.
    pub processed: u64,
    /// Events now waiting for the watermark, or for a later event to confirm their date.
    pub buffered: u64,
    /// Events reported as late.
    pub late: u64,
    /// Events reported as rejected.
    pub rejected: u64,
    /// Processed events that lacked a key, because a part of it was absent.
    pub keyless: u64,
    /// Matches reported.
    pub matches: u64,
    /// Matches that `mute` kept from being reported.
    pub muted: u64,
    /// Timeouts, whether reported or [only counted](crate::Builder::without_timeouts).
    pub timeouts: u64,
    /// Runs whose match or timeout lay past the [end of the log](crate::Matcher::end_log).
    pub undecided: u64,
    /// Runs given up at a limit.
    pub dropped: u64,
    /// Runs and held matches given up because their pattern was edited or started anew.
    pub abandoned: u64,
    /// Events reported as [forgotten](crate::Output::Forgotten).
    pub forgotten: u64,
    /// Runs that now have an open wait.
    pub live_runs: u64,
    /// Keys that now have a live run.
    pub live_keys: u64,
    /// Keys that now have an event in a window or for `lag`, or are muted.
    pub remembered_keys: u64,
    /// Matches that a skip strategy now holds back. After a shared loop it may include runs that
    /// `having` has yet to refuse.
    pub held_matches: u64,
    /// Events before this time are late. It starts at [`Timestamp::MIN`].
    #[cfg_attr(feature = "serde", serde(with = "watermark"))]
    pub watermark: Timestamp,
}

/// The ends of time lie outside what a serialised `Timestamp` can hold.
#[cfg(feature = "serde")]
mod watermark {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::time::Timestamp;

    const FIRST: Timestamp = Timestamp::from_secs(i64::MIN);
    const LAST: Timestamp = Timestamp::from_secs(i64::MAX);

    pub(super) fn serialize<S: Serializer>(time: &Timestamp, to: S) -> Result<S::Ok, S::Error> {
        (*time > FIRST).then(|| LAST.min(*time)).serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Timestamp, D::Error> {
        let time = Option::deserialize(from)?.unwrap_or(Timestamp::MIN);
        Ok(if time >= LAST { Timestamp::MAX } else { time })
    }
}

impl Stats {
    pub(crate) const NONE: Self = Self {
        events: 0,
        processed: 0,
        buffered: 0,
        late: 0,
        rejected: 0,
        keyless: 0,
        matches: 0,
        muted: 0,
        timeouts: 0,
        undecided: 0,
        dropped: 0,
        abandoned: 0,
        forgotten: 0,
        live_runs: 0,
        live_keys: 0,
        remembered_keys: 0,
        held_matches: 0,
        watermark: Timestamp::MIN,
    };

    /// Adds the counts of one rule of a set, but for those of the events that all rules have in common.
    #[doc(hidden)]
    pub fn add_outputs(&mut self, rule: Self) {
        self.keyless += rule.keyless;
        self.matches += rule.matches;
        self.muted += rule.muted;
        self.timeouts += rule.timeouts;
        self.undecided += rule.undecided;
        self.dropped += rule.dropped;
        self.abandoned += rule.abandoned;
        self.forgotten += rule.forgotten;
        self.live_runs += rule.live_runs;
        self.live_keys += rule.live_keys;
        self.remembered_keys += rule.remembered_keys;
        self.held_matches += rule.held_matches;
    }
}
