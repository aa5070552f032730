//! What a pattern keeps of a key beside its runs: windows, the events that `lag` reads, and a mute.

use core::hash::Hasher;

use super::recent::Recent;
use crate::run::{EventId, Layout};
use crate::storage::Vacant;
use crate::time::TimeDelta;

#[derive(Clone, Copy)]
pub struct Window {
    /// `None` if no event gets too old for it.
    pub length: Option<TimeDelta>,
    /// The most events that it keeps between two turns. Only the one that `lag` reads has a bound.
    pub most: Option<u32>,
    pub has_summary: bool,
}

/// What an event does to a window.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Nothing,
    Enters,
    Empties,
}

/// What an event gives a *value set*: the values of an expression in a window, for `distinct` and `in`.
#[derive(Clone, Copy, PartialEq)]
pub enum Member {
    Value,
    /// `in` finds it, but `distinct` does not count it.
    Absent,
    /// It equals nothing.
    Nan,
}

#[derive(Clone, Copy)]
pub struct Mute {
    pub length: TimeDelta,
    pub is_renewed: bool,
}

pub trait Windows: Layout {
    /// If the pattern has `lag`, the last is the one that that reads.
    #[inline(always)]
    fn window_count(&self) -> usize {
        0
    }

    fn window(&self, _window: usize) -> Window {
        unreachable!("the pattern has no window")
    }

    /// Of `recent` it reads only the routes.
    fn effect(&self, _window: usize, _event: &Self::Input, _recent: Recent<'_, Self>) -> Effect {
        Effect::Nothing
    }

    /// The summary of one event, which is stored as `id`.
    fn summarize(&self, _window: usize, _event: &Self::Input, _id: EventId) -> Self::Summary {
        Vacant::VACANT
    }

    /// The summary of some events and of those after them. Of `recent` it reads only stored events.
    fn combine(
        &self,
        _window: usize,
        _earlier: &Self::Summary,
        _later: &Self::Summary,
        _recent: Recent<'_, Self>,
    ) -> Self::Summary {
        Vacant::VACANT
    }

    /// The window of each value set.
    #[inline(always)]
    fn value_sets(&self) -> &[usize] {
        &[]
    }

    /// It hashes only a `Member::Value`.
    fn hash_member(&self, _set: usize, _event: &Self::Input, _hasher: &mut impl Hasher) -> Member {
        Member::Nan
    }

    fn has_same_member(&self, _set: usize, _: &Self::Input, _: &Self::Input) -> bool {
        false
    }

    /// The offsets of `lag` in `having` and `emit`, the least first.
    #[inline(always)]
    fn kept_lags(&self) -> &[u32] {
        &[]
    }

    /// Whether the `emit` of a match reads a window, which a held match then has to keep as it was.
    #[inline(always)]
    fn emits_windows(&self) -> bool {
        false
    }

    #[inline(always)]
    fn mute(&self) -> Option<Mute> {
        None
    }

    /// Builds what its conditions would otherwise build, and allocate, at their first use.
    fn prepare(&self) {}
}
