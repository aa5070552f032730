//! Visits, windows and mutes as a snapshot holds them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Index, Nanos};

/// What is known of an event that has several keys, or that `lag` reads. It is saved once for each such
/// use. Both links lead to earlier entries.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Visit {
    pub(crate) event: Index,
    /// By which it has its key.
    pub(crate) route: u8,
    /// The next in the chain of those that `lag` reads.
    pub(crate) lag: Option<Index>,
    /// The entry that is the event itself, if this one is a further use.
    pub(crate) origin: Option<Index>,
}

/// A key that has events in windows, or is muted.
#[derive(Serialize, Deserialize)]
pub(crate) struct RecentKey {
    /// Some event of it.
    pub(crate) event: Index,
    /// One for each window, and then one for `lag`.
    pub(crate) panes: Vec<Pane>,
    /// When its mute ends, and the rank of that among all.
    pub(crate) mute: Option<(Nanos, u32)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pane {
    pub(crate) events: Vec<Index>,
    /// How many of them, from the first, have left the window and are there for held matches.
    pub(crate) left: u32,
    /// For each of the others, its rank by age among those of all keys.
    pub(crate) ranks: Vec<u32>,
}

/// What a window held when a match completed: its first event, and the number of its events.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pin(pub(crate) Index, pub(crate) u32);

impl RecentKey {
    pub(super) fn events(&self) -> impl Iterator<Item = Index> {
        self.panes.iter().flat_map(|pane| &pane.events).copied().chain([self.event])
    }
}
