//! What an expression can read of its key's windows.

use core::hash::BuildHasher;

use foldhash::fast::{FixedState, FoldHasher};

use crate::run::{EventId, Layout, Route, Routes, Slot};
use crate::storage::Vacant;
use crate::table::RunId;

/// The state of the windows that is read.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    /// Without the effect of the event in hand.
    Before,
    Now,
    /// As the held match of this run has pinned them.
    Pinned(RunId),
}

/// Whose windows are read, and as of when.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    /// A visit to the key: that of the event in hand, or of a run's last.
    pub(crate) visit: EventId,
    pub(crate) moment: Moment,
}

/// The events of a window. Its ends mean nothing if it is empty.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) first: EventId,
    pub(crate) last: EventId,
    pub(crate) len: u32,
}

impl Vacant for Stretch {
    const VACANT: Self = Self { first: EventId::VACANT, last: EventId::VACANT, len: 0 };
}

/// The runtime's side of [`Recent`]. As a trait object it keeps the kind of storage out of views.
pub(crate) trait Lookback<P: Layout> {
    fn stored(&self, id: EventId) -> &P::Input;
    fn route(&self, visit: EventId) -> Route;
    fn stretch(&self, sight: Sight, window: usize) -> Stretch;
    fn count(&self, sight: Sight, window: usize) -> u32;
    /// The events before and after one in a window.
    fn neighbours(&self, window: usize, id: EventId) -> [Option<EventId>; 2];
    fn summary(&self, sight: Sight, window: usize) -> P::Summary;
    fn distinct(&self, sight: Sight, set: usize) -> u32;
    fn seed(&self) -> u64;
    /// Whether an event of the set's window is sought. `hash` is that of the sought value.
    fn has(
        &self,
        sight: Sight,
        set: usize,
        hash: FoldHasher<'static>,
        is_sought: &mut dyn FnMut(EventId) -> bool,
    ) -> bool;
    /// For the offset with this index among the pattern's `kept_lags`.
    fn kept_lag(&self, visit: EventId, index: usize) -> Option<EventId>;
}

/// The windows of one key at one moment. Without a key, each is empty.
pub struct Recent<'a, P: Layout> {
    source: Option<&'a dyn Lookback<P>>,
    sight: Sight,
    routes: Routes,
}

impl<P: Layout> Clone for Recent<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Layout> Copy for Recent<'_, P> {}

impl<'a, P: Layout> Recent<'a, P> {
    #[inline(always)]
    pub fn none() -> Self {
        let sight = Sight { visit: EventId::VACANT, moment: Moment::Now };
        Self { source: None, sight, routes: Routes::default() }
    }

    /// For an event that these routes lead to a key whose windows are not known.
    #[cfg(feature = "serde")]
    pub(crate) fn on(routes: Routes) -> Self {
        Self { routes, ..Self::none() }
    }

    #[inline(always)]
    pub(crate) fn new(source: &'a dyn Lookback<P>, sight: Sight, routes: Routes) -> Self {
        Self { source: Some(source), sight, routes }
    }

    #[inline(always)]
    pub(crate) fn at(self, moment: Moment) -> Self {
        Self { sight: Sight { moment, ..self.sight }, ..self }
    }

    /// With the effect of the event in hand, as `having` and `emit` see them.
    #[inline(always)]
    pub fn now(self) -> Self {
        self.at(Moment::Now)
    }

    /// Whether a route has led the event in hand to this key.
    #[inline(always)]
    pub fn is_on(self, route: Route) -> bool {
        self.routes.has(route)
    }

    /// The route by which the event has its key.
    #[inline(always)]
    pub fn route(self) -> Route {
        self.source.map_or(Route::FIRST, |source| source.route(self.sight.visit))
    }

    /// An event that a summary names.
    #[inline(always)]
    pub fn event(self, id: EventId) -> &'a P::Input {
        self.source.expect("a summary comes from a window").stored(id)
    }

    #[inline(always)]
    pub fn events(self, window: usize) -> WindowEvents<'a, P> {
        let left = self.source.map_or(Stretch::VACANT, |it| it.stretch(self.sight, window));
        WindowEvents { source: self.source, window, left }
    }

    #[inline(always)]
    pub fn count(self, window: usize) -> i64 {
        self.source.map_or(0, |source| source.count(self.sight, window).into())
    }

    /// The window's event with this number, counted from 0 at its first or at its last.
    #[inline]
    pub fn nth(self, window: usize, from_last: bool, number: usize) -> Option<&'a P::Input> {
        let mut events = Some(self.events(window)).filter(|it| number < it.len())?;
        if from_last { events.nth_back(number) } else { events.nth(number) }
    }

    #[inline(always)]
    pub fn summary(self, window: usize) -> P::Summary {
        self.source.map_or(Vacant::VACANT, |source| source.summary(self.sight, window))
    }

    #[inline(always)]
    pub fn distinct(self, set: usize) -> i64 {
        self.source.map_or(0, |source| source.distinct(self.sight, set).into())
    }

    /// Whether a value is in a set. `hash` hashes it as the set does its members.
    #[inline]
    pub fn has(
        self,
        set: usize,
        hash: impl FnOnce(&mut FoldHasher<'static>),
        mut is_sought: impl FnMut(&'a P::Input) -> bool,
    ) -> bool {
        let Some(source) = self.source else { return false };
        let mut hasher = FixedState::with_seed(source.seed()).build_hasher();
        hash(&mut hasher);
        source.has(self.sight, set, hasher, &mut |id| is_sought(source.stored(id)))
    }

    /// For the offset with this index among the pattern's `kept_lags`.
    #[inline]
    pub fn kept_lag(self, index: usize) -> Option<&'a P::Input> {
        self.kept_lag_of(Some(Slot::InHand), index)
    }

    /// The same from one of the run's events.
    #[inline]
    pub fn kept_lag_of(self, slot: Option<Slot>, index: usize) -> Option<&'a P::Input> {
        let visit = if let Slot::Stored(id) = slot? { id } else { self.sight.visit };
        Some(self.event(self.source?.kept_lag(visit, index)?))
    }
}

/// The events of a window, the oldest first.
pub struct WindowEvents<'a, P: Layout> {
    source: Option<&'a dyn Lookback<P>>,
    window: usize,
    left: Stretch,
}

impl<P: Layout> Clone for WindowEvents<'_, P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, P: Layout> Iterator for WindowEvents<'a, P> {
    type Item = &'a P::Input;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left.len = self.left.len.checked_sub(1)?;
        let (source, id) = (self.source?, self.left.first);
        self.left.first = source.neighbours(self.window, id)[1].unwrap_or(id);
        Some(source.stored(id))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left.len as usize, Some(self.left.len as usize))
    }
}

impl<P: Layout> DoubleEndedIterator for WindowEvents<'_, P> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.left.len = self.left.len.checked_sub(1)?;
        let (source, id) = (self.source?, self.left.last);
        self.left.last = source.neighbours(self.window, id)[0].unwrap_or(id);
        Some(source.stored(id))
    }
}

impl<P: Layout> ExactSizeIterator for WindowEvents<'_, P> {}
