//! Visits, windows and mutes as a snapshot holds them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Index, Nanos};

/// An event, the route by which it has its key, and the next in the chain of those that `lag` reads.
/// That one comes before it. An event is saved once for each such use.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Visit(pub(crate) Index, pub(crate) u8, pub(crate) Option<Index>);

/// A key that has events in windows, or is muted.
#[derive(Serialize, Deserialize)]
pub(crate) struct RecentKey {
    /// Some event of it.
    pub(crate) event: Index,
    /// One for each window, and then one for `lag`.
    pub(crate) panes: Vec<Pane>,
    pub(crate) muted_until: Option<Nanos>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pane {
    pub(crate) events: Vec<Index>,
    /// How many of them, from the first, have left the window and are there for held matches.
    pub(crate) left: u32,
}

/// What a window held when a match completed: its first event, and the number of its events.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pin(pub(crate) Index, pub(crate) u32);

/// A saved event on its way into a matcher.
pub(crate) enum Body<E> {
    Own(E),
    /// A further visit of the event with this index.
    SameAs(Index),
}

impl RecentKey {
    pub(super) fn events(&self) -> impl Iterator<Item = Index> {
        self.panes.iter().flat_map(|pane| &pane.events).copied().chain([self.event])
    }
}
