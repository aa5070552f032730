//! An event's visit to one of its keys.

use super::history::EventId;
use super::hold::Hold;
use crate::storage::{Switch, Vacant};

/// One of the ways in which an event has a key. They are numbered as the `by`s that differ are
/// written, and a pattern without `by` has only the first.
#[derive(Clone, Copy, PartialEq)]
pub struct Route(pub u8);

impl Route {
    pub const FIRST: Self = Self(0);
}

/// The routes that lead an event to one key.
#[derive(Clone, Copy, Default)]
pub struct Routes(u32);

impl Routes {
    #[inline]
    pub fn has(self, route: Route) -> bool {
        self.0 >> route.0 & 1 == 1
    }

    #[inline]
    pub(crate) fn first(self) -> Option<Route> {
        (self.0 != 0).then(|| Route(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub(crate) fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub(crate) fn without(self, route: Route) -> Self {
        Self(self.0 & !(1 << route.0))
    }

    #[inline]
    pub(crate) fn with(self, route: Route) -> Self {
        Self(self.0 | 1 << route.0)
    }
}

/// What a slot says beside its event. An event need not be `Clone`, so a further visit of it has a slot
/// that points to the first.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    /// The slot that has the event, if this one has not.
    pub(crate) origin: Option<EventId>,
    /// The first of a chain of the earlier events that `lag` reads when the visit is over.
    pub(crate) lag: Option<EventId>,
    pub(crate) route: Route,
}

impl Vacant for Visit {
    const VACANT: Self = Self { origin: None, lag: None, route: Route::FIRST };
}

/// The event that is being offered. `E` is the event or a reference to it.
pub(crate) enum InHand<E, Visits: Switch> {
    /// It is stored afterwards, if a run has taken it.
    Loose(E),
    /// It is stored already, as windows and other keys may need it too.
    Stored(Visits::Only<EventId>),
}

impl<E: Copy, Visits: Switch> Clone for InHand<E, Visits> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Copy, Visits: Switch> Copy for InHand<E, Visits> {}

impl<E, Visits: Switch> InHand<E, Visits> {
    #[inline(always)]
    pub(crate) fn stored(id: EventId) -> Self {
        Self::Stored(Visits::only(id))
    }

    #[inline(always)]
    pub(crate) fn as_ref<T>(&self) -> InHand<&T, Visits>
    where
        E: Hold<T>,
    {
        match self {
            Self::Loose(event) => InHand::Loose(event.held_event()),
            Self::Stored(id) => InHand::Stored(*id),
        }
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> Option<EventId> {
        match self {
            Self::Loose(_) => None,
            Self::Stored(id) => Some(Visits::get_only(*id)),
        }
    }
}
