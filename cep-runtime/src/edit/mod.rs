//! What has changed between the pattern that saved a snapshot and the one that restores it.
//!
//! A snapshot holds only the events that runs and windows took. So an edit is *carried* if those events
//! show whether a run still fits, and is *refused* if it could depend on others. A [`description`] with
//! its parameters is a [`version`], [`compare`] works out the [`Edit`] between two with the help of
//! [`condition`], and [`blanks`] looks at fields that saved events lack. `strategy::carrying` does the rest.

mod blanks;
mod compare;
mod condition;
mod description;
mod version;

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use blanks::Blanks;
pub(crate) use compare::compare;
pub(crate) use description::Description;
pub use description::Field;
pub(crate) use version::Version;

use crate::image::{Index, Nanos};

pub(crate) struct Edit {
    /// By their numbers, which no carried edit changes.
    pub(crate) stages: Vec<StageEdit>,
    pub(crate) having: Retrial,
    pub(crate) changes_within: bool,
    /// Whether a stage's `within`, `starts_within` or `gap` has changed.
    pub(crate) changes_timers: bool,
    /// Whether `having` or an `emit` reads a window.
    pub(crate) ends_on_windows: bool,
    /// One for each window of the new pattern.
    pub(crate) windows: Vec<WindowEdit>,
    /// Whether all windows are as they were, and in the same order.
    pub(crate) keeps_windows: bool,
    /// The parameters and tables that held matches have kept for their `emit`.
    pub(crate) kept: BTreeSet<String>,
    /// By how much a mute is longer. `None` unless both patterns have one.
    pub(crate) mute_shift: Option<Nanos>,
    /// Each stage with an event that it took, which lacks a field that its condition now reads.
    pub(crate) untriable: BTreeSet<(u16, Index)>,
}

pub(crate) struct StageEdit {
    pub(crate) condition: Retrial,
    /// Whether its condition may hold for an event for which it did not.
    pub(crate) is_wider: bool,
    pub(crate) old: Counts,
    pub(crate) new: Counts,
    pub(crate) is_greedy: bool,
    /// Whether the saved runs in its loop have all taken the same events.
    pub(crate) was_alike: bool,
    /// Whether they all will.
    pub(crate) is_alike: bool,
    /// Whether a wait for its repeat would still be open for a run that only waits to leave it.
    pub(crate) may_repeat: bool,
    /// Whether the waits that leave it would still be open for a run that only waits for its repeat.
    pub(crate) may_leave: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Counts {
    pub(crate) least: u32,
    /// `u32::MAX` without a bound.
    pub(crate) most: u32,
}

/// What is to be done about a condition that held under the old pattern.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Retrial {
    Needless,
    Needed,
    /// It reads windows, which have moved on.
    Impossible,
}

pub(crate) struct WindowEdit {
    /// Its number in the old pattern.
    pub(crate) source: Option<usize>,
    /// Whether its saved events have to be tried again.
    pub(crate) is_narrower: bool,
}
