//! A matcher's state in terms of the matching rules alone: the body of a snapshot.
//!
//! It names stages by their place in the text, and holds no counter, aggregate, deadline or bit of a
//! wait. Those follow from a run's events, so the compiler and the runtime are free to change them.
//! Version 1 is version 2 without the fields that have a default.

mod deal;
mod error;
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
pub(crate) use runs::{Log, Run, SavedRuns, Starts, Step};

use crate::leap::Support;
use crate::pattern::OwnedKey;
use crate::values::Scalar;

/// A time in nanoseconds.
pub(crate) type Nanos = i128;
/// An index into one of the lists of [`SavedRuns`].
pub(crate) type Index = u32;
/// Parameters and tables, by name.
pub(crate) type Params = BTreeMap<String, Scalar>;

/// `E` is an event, and `T` a handler's state.
#[derive(Serialize, Deserialize)]
pub(crate) struct Image<E, T> {
    pub(crate) head: Head,
    pub(crate) counts: Counts,
    pub(crate) runs: SavedRuns<E>,
    /// In the order in which they are to be matched, each with its time.
    pub(crate) buffered: Vec<(Nanos, E)>,
    /// Each with the time at which it expires.
    pub(crate) states: Vec<(OwnedKey, Nanos, T)>,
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
}

impl Counts {
    pub(crate) fn each(&mut self) -> [&mut u64; 10] {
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
        } = self;
        [
            processed, late, rejected, matches, timeouts, dropped, undecided, keyless, muted,
            forgotten,
        ]
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl<E, T> Image<E, T> {
    pub(crate) fn map_events<F>(
        self,
        mut convert: impl FnMut(E) -> Result<F, Error>,
    ) -> Result<Image<F, T>, Error> {
        let Self { head, counts, runs, buffered, states, leap } = self;
        let runs = runs.map_events(&mut convert)?;
        let leap = leap.map(|Leap { support, first, suspect }| {
            let suspect =
                suspect.map(|(time, event)| convert(event).map(|it| (time, it))).transpose()?;
            Ok::<_, Error>(Leap { support, first: first.map(&mut convert).transpose()?, suspect })
        });
        let leap = leap.transpose()?;
        let buffered = buffered.into_iter().map(|(time, event)| Ok((time, convert(event)?)));
        Ok(Image {
            head,
            counts,
            runs,
            buffered: buffered.collect::<Result<_, _>>()?,
            states,
            leap,
        })
    }
}
