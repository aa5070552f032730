//! A matcher's state in terms of the matching rules alone: the body of a snapshot.
//!
//! It names stages by their place in the text, and holds no counter, aggregate, deadline or bit of a
//! wait. Those follow from a run's events, so the compiler and the runtime are free to change them.
//! Version 1 is version 2 without the fields that have a default.

mod deal;
mod error;
mod prune;
mod recent;
mod runs;
mod spread;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use error::Error;
pub(crate) use error::VERSION;
pub(crate) use recent::{Pane, Pin, RecentKey, Visit};
pub(crate) use runs::{Log, Role, Run, SavedRuns, Starts, Step};

use crate::codec::Encoded;
use crate::leap::Support;
use crate::pattern::OwnedKey;
use crate::stats::Stats;
use crate::values::Scalar;

/// A time in nanoseconds.
pub(crate) type Nanos = i128;
/// An index into one of the lists of [`SavedRuns`].
pub(crate) type Index = u32;
/// Parameters and tables, by name.
pub(crate) type Params = BTreeMap<String, Scalar>;

/// For each field that some events have a blank for, the time of the last of those.
pub(crate) type BlankFields = BTreeMap<String, Nanos>;

/// `E` is an event.
#[derive(Serialize, Deserialize)]
pub(crate) struct Image<E> {
    pub(crate) head: Head,
    pub(crate) counts: Counts,
    pub(crate) runs: SavedRuns<E>,
    /// In the order in which they are to be matched, each with its time.
    pub(crate) buffered: Vec<(Nanos, E)>,
    /// Each with the time at which it expires.
    pub(crate) states: Vec<(OwnedKey, Nanos, Encoded)>,
    /// `None` if the stream's time is in no doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) leap: Option<Leap<E>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Leap<E> {
    pub(crate) support: Support,
    /// The first event, while it can be taken back and is stored nowhere else.
    pub(crate) first: Option<E>,
    pub(crate) suspect: Option<(Nanos, E)>,
}

/// What all keys share.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) watermark: Nanos,
    pub(crate) newest: Nanos,
    pub(crate) finished: bool,
    pub(crate) params: Params,
    /// Of the pattern that saved it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) blanks: BlankFields,
    /// For each field that the pattern reads, over all events.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) checksums: BTreeMap<String, u32>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub(crate) processed: u64,
    pub(crate) late: u64,
    pub(crate) rejected: u64,
    pub(crate) matches: u64,
    pub(crate) timeouts: u64,
    pub(crate) dropped: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) undecided: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) keyless: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) muted: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) forgotten: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) abandoned: u64,
}

impl Counts {
    pub(crate) fn of(stats: &Stats) -> Self {
        let Stats { processed, late, rejected, matches, timeouts, dropped, undecided, .. } = *stats;
        let Stats { keyless, muted, forgotten, abandoned, .. } = *stats;
        Self {
            processed,
            late,
            rejected,
            matches,
            timeouts,
            dropped,
            undecided,
            keyless,
            muted,
            forgotten,
            abandoned,
        }
    }

    pub(crate) fn each(&mut self) -> [&mut u64; 11] {
        let Self {
            processed,
            late,
            rejected,
            matches,
            timeouts,
            dropped,
            undecided,
            keyless,
            muted,
            forgotten,
            abandoned,
        } = self;
        [
            processed, late, rejected, matches, timeouts, dropped, undecided, keyless, muted,
            forgotten, abandoned,
        ]
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl<E> Image<E> {
    /// Each with its time, in the order in which `map_events` meets them. Those of `runs` come first.
    pub(crate) fn events(&self) -> impl Iterator<Item = (Nanos, &E)> {
        let stored = self.runs.events.iter().map(|(time, _, event)| (*time, event));
        let waiting = self.buffered.iter().chain(self.leap.iter().flat_map(|it| &it.suspect));
        let first = self.leap.iter().flat_map(|it| &it.first).map(|it| (self.head.watermark, it));
        stored.chain(waiting.map(|(time, event)| (*time, event))).chain(first)
    }

    pub(crate) fn map_events<F>(
        self,
        mut convert: impl FnMut(E) -> Result<F, Error>,
    ) -> Result<Image<F>, Error> {
        let Self { head, counts, runs, buffered, states, leap } = self;
        let runs = runs.map_events(&mut convert)?;
        let buffered = buffered.into_iter().map(|(time, event)| Ok((time, convert(event)?)));
        let buffered = buffered.collect::<Result<_, Error>>()?;
        let leap = leap.map(|Leap { support, first, suspect }| {
            let suspect =
                suspect.map(|(time, event)| convert(event).map(|it| (time, it))).transpose()?;
            Ok::<_, Error>(Leap { support, first: first.map(&mut convert).transpose()?, suspect })
        });
        Ok(Image { head, counts, runs, buffered, states, leap: leap.transpose()? })
    }
}
