//! A matcher's state in terms of the matching rules alone: version 1 of the format.
//!
//! It names stages by their place in the text, and holds no counter, aggregate, deadline or bit of a
//! wait. Those follow from a run's events, so the compiler and the runtime are free to change them.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Error;
use crate::state::{OwnedKey, Scalar};

/// A time in nanoseconds.
pub(crate) type Nanos = i128;

/// `E` is an event, and `T` a handler's state.
#[derive(Serialize, Deserialize)]
pub(crate) struct Image<E, T> {
    pub(crate) head: Head,
    pub(crate) counts: Counts,
    pub(crate) runs: Forest<E>,
    /// In the order in which they are to be matched, each with its time.
    pub(crate) buffered: Vec<(Nanos, E)>,
    /// Each with the time at which it expires.
    pub(crate) states: Vec<(OwnedKey, Nanos, T)>,
}

/// What all keys share.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) watermark: Nanos,
    pub(crate) newest: Nanos,
    pub(crate) finished: bool,
    pub(crate) params: BTreeMap<String, Scalar>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub(crate) processed: u64,
    pub(crate) late: u64,
    pub(crate) rejected: u64,
    pub(crate) matches: u64,
    pub(crate) timeouts: u64,
    pub(crate) dropped: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Forest<E> {
    /// Each with its time and, under a skip strategy, its number in the order of matching.
    pub(crate) events: Vec<(Nanos, u64, E)>,
    /// Each comes after the one that it continues.
    pub(crate) steps: Vec<Step>,
    /// The live ones first, in the order of their first events.
    pub(crate) runs: Vec<Run>,
}

/// An index into one of a forest's lists.
pub(crate) type Index = u32;

/// The step that it continues, the stage, and the event that the stage took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Step(pub(crate) Option<Index>, pub(crate) u16, pub(crate) Index);

#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) last: Step,
    /// The stage of each open wait, or `None` for the end.
    pub(crate) waits: Vec<Option<u16>>,
    /// The greedy stage of each mark, or `None` while a `not_next` awaits its event.
    pub(crate) marks: Vec<Option<u16>>,
    pub(crate) matched: bool,
    /// Of a held match: its time, and the number of the event or instant at which it completed.
    pub(crate) held: Option<(Nanos, u64)>,
    /// Orders the runs of a key as an event meets them.
    pub(crate) turn: u32,
    /// Orders runs whose last events have the same time, as a limit meets them.
    pub(crate) timer: u32,
}

impl<E> Default for Forest<E> {
    fn default() -> Self {
        Self { events: Vec::new(), steps: Vec::new(), runs: Vec::new() }
    }
}

impl<E> Forest<E> {
    /// Makes sure that every index points to something, and that every event and step has a user.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut is_used = [self.events.len(), self.steps.len()].map(|len| alloc::vec![false; len]);
        let lasts = self.runs.iter().map(|run| (self.steps.len(), &run.last));
        for (before, &Step(earlier, _, event)) in self.steps.iter().enumerate().chain(lasts) {
            *is_used[0].get_mut(event as usize).ok_or(Error::Damaged)? = true;
            if let Some(earlier) = earlier {
                *is_used[1][..before].get_mut(earlier as usize).ok_or(Error::Damaged)? = true;
            }
        }
        is_used.iter().flatten().all(|&used| used).then_some(()).ok_or(Error::Damaged)
    }

    /// For each run of a checked forest, its first event.
    pub(crate) fn first_events(&self) -> Vec<Index> {
        let mut of_steps = Vec::with_capacity(self.steps.len());
        let first = |known: &[Index], Step(earlier, _, event)| {
            earlier.map_or(event, |it| known[it as usize])
        };
        for &step in &self.steps {
            of_steps.push(first(&of_steps, step));
        }
        self.runs.iter().map(|run| first(&of_steps, run.last)).collect()
    }

    pub(crate) fn map_events<F>(
        self,
        mut convert: impl FnMut(E) -> Result<F, Error>,
    ) -> Result<Forest<F>, Error> {
        let events = self
            .events
            .into_iter()
            .map(|(time, number, event)| Ok((time, number, convert(event)?)));
        Ok(Forest { events: events.collect::<Result<_, _>>()?, steps: self.steps, runs: self.runs })
    }

    pub(crate) fn time_of(&self, event: Index) -> Nanos {
        self.events[event as usize].0
    }
}

impl<E, T> Image<E, T> {
    pub(crate) fn map_events<F>(
        self,
        mut convert: impl FnMut(E) -> Result<F, Error>,
    ) -> Result<Image<F, T>, Error> {
        let Self { head, counts, runs, buffered, states } = self;
        let runs = runs.map_events(&mut convert)?;
        let buffered = buffered.into_iter().map(|(time, event)| Ok((time, convert(event)?)));
        Ok(Image { head, counts, runs, buffered: buffered.collect::<Result<_, _>>()?, states })
    }
}
