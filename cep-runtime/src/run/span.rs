//! A stretch of a log: the events that a run took in a loop that it shares with others.

use core::iter::successors;

use super::history::{EventId, StepId};
use super::position::StageId;
use crate::storage::{Array, Vacant};

/// An event's place in a log.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) previous: Option<EventId>,
    pub(crate) next: Option<EventId>,
    /// It counts on along the log, and wraps.
    pub(crate) ordinal: u32,
}

impl Entry {
    /// The number of entries from `first` to this one, both included.
    #[inline]
    pub(crate) fn count_from(&self, first: &Self) -> u32 {
        self.ordinal.wrapping_sub(first.ordinal).wrapping_add(1)
    }
}

impl Vacant for Entry {
    const VACANT: Self = Self { previous: None, next: None, ordinal: 0 };
}

/// An entry's place among those of its log that have the same value under a `distinct`.
#[derive(Clone, Copy)]
pub struct Occurrence {
    /// False for a value that `distinct` passes over.
    pub(crate) counts: bool,
    pub(crate) earlier: Option<EventId>,
    pub(crate) later: Option<EventId>,
    /// It tells the entry's log from every other.
    pub(crate) log: u64,
}

impl Vacant for Occurrence {
    const VACANT: Self = Self { counts: false, earlier: None, later: None, log: 0 };
}

/// `O` holds an entry's occurrences.
pub(crate) struct Span<'a, O> {
    pub(crate) entries: &'a [Entry],
    pub(crate) occurrences: &'a [O],
    pub(crate) stage: StageId,
    /// The last step before the loop.
    pub(crate) before: Option<StepId>,
    pub(crate) first: EventId,
    pub(crate) last: EventId,
}

impl<O> Clone for Span<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for Span<'_, O> {}

impl<O: Array<Occurrence>> Span<'_, O> {
    #[inline]
    fn len_to(&self, last: EventId) -> u32 {
        self.entries[last.index()].count_from(&self.entries[self.first.index()])
    }

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len_to(self.last)
    }

    /// Counts the entries that are the last in the span with their value.
    pub(crate) fn distinct(&self, expression: usize) -> i64 {
        let (len, all) =
            (self.len(), successors(Some(self.first), |id| self.entries[id.index()].next));
        let each =
            all.take(len as usize).map(|id| self.occurrences[id.index()].slots()[expression]);
        each.filter(|it| it.counts && it.later.is_none_or(|id| self.len_to(id) > len)).count()
            as i64
    }
}
