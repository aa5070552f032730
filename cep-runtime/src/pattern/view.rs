//! Reading a match or a partial run.

use core::fmt;
use core::iter::FusedIterator;

use super::{Pattern, Recent};
use crate::run::{Past, Path, StageId, Walk};
use crate::time::Timestamp;

/// What a match and a partial run have in common, for code that is generic over patterns. The
/// generated views have these methods without the trait too. Other implementations are not supported.
pub trait RunView<'a, P: Pattern>: Copy {
    #[doc(hidden)]
    fn __trace(&self) -> &Trace<'a, P>;

    /// Each event with the name of the stage that took it, in order.
    fn events(&self) -> Events<'a, P> {
        self.__trace().events()
    }

    /// The key that the events share.
    fn key(&self) -> P::Key<'a> {
        self.__trace().key()
    }

    /// When the run completed, timed out or was given up.
    fn time(&self) -> Timestamp {
        self.__trace().time()
    }
}

/// A run that timed out or was given up. Only generated views implement it.
pub trait PartialRun<'a, P: Pattern>: RunView<'a, P> {
    /// Whether this very run was a match earlier, and was only waiting to grow longer.
    fn has_matched(&self) -> bool {
        self.__trace().matched
    }
}

/// The inside of every generated view.
#[allow(missing_docs, reason = "only generated code sees it")]
pub struct Trace<'a, P: Pattern> {
    pub pattern: &'a P,
    pub(crate) path: Path<'a, P>,
    pub(crate) time: Timestamp,
    pub(crate) matched: bool,
    pub recent: Recent<'a, P>,
    /// Of a held match, the parameters as they were when it completed.
    pub kept: Option<&'a P::Params>,
}

impl<P: Pattern> Clone for Trace<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern> Copy for Trace<'_, P> {}

#[allow(missing_docs, reason = "only generated code sees it")]
impl<'a, P: Pattern> Trace<'a, P> {
    #[inline]
    pub fn events(&self) -> Events<'a, P> {
        Events { pattern: self.pattern, path: self.path.walk() }
    }

    #[inline]
    pub fn key(&self) -> P::Key<'a> {
        self.pattern.key(self.last_event(), self.recent.route())
    }

    #[inline]
    pub fn time(&self) -> Timestamp {
        self.time
    }

    #[inline]
    pub fn last_event(&self) -> &'a P::Event {
        self.past().previous().expect("a run has taken an event")
    }

    #[inline]
    pub fn past(&self) -> Past<'a, P> {
        Past::new(self.path)
    }

    /// The last event that `stage` took.
    #[inline]
    pub fn event_of(&self, stage: StageId) -> Option<&'a P::Event> {
        self.past().last_of(stage)
    }

    #[inline]
    pub fn events_of(&self, stage: StageId) -> StageEvents<'a, P> {
        let left = self.past().count_of(stage);
        StageEvents { path: self.path.around(stage).walk(), stage, left }
    }
}

impl<P: Pattern<Event: fmt::Debug>> fmt::Debug for Trace<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.events()).finish()?;
        write!(f, " at {:?}", self.time)
    }
}

/// The events of a run, each with the name of the stage that took it.
pub struct Events<'a, P: Pattern> {
    pattern: &'a P,
    path: Walk<'a, P>,
}

impl<'a, P: Pattern> Iterator for Events<'a, P> {
    type Item = (&'a str, &'a P::Event);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.path.next().map(|(stage, event)| (self.pattern.stage_name(stage), event))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.path.size_hint()
    }

    fn count(self) -> usize {
        self.len()
    }

    fn last(mut self) -> Option<Self::Item> {
        self.next_back()
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(self, total: T, add: F) -> T {
        self.path.map(|(stage, event)| (self.pattern.stage_name(stage), event)).fold(total, add)
    }
}

impl<P: Pattern> DoubleEndedIterator for Events<'_, P> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.path.next_back().map(|(stage, event)| (self.pattern.stage_name(stage), event))
    }
}

impl<P: Pattern> ExactSizeIterator for Events<'_, P> {}

impl<P: Pattern> FusedIterator for Events<'_, P> {}

impl<P: Pattern> Clone for Events<'_, P> {
    fn clone(&self) -> Self {
        Self { pattern: self.pattern, path: self.path.clone() }
    }
}

impl<P: Pattern<Event: fmt::Debug>> fmt::Debug for Events<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// The events that one repeating stage took.
pub struct StageEvents<'a, P: Pattern> {
    path: Walk<'a, P>,
    stage: StageId,
    left: usize,
}

impl<'a, P: Pattern> Iterator for StageEvents<'a, P> {
    type Item = &'a P::Event;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        self.path.find(|taken| taken.0 == self.stage).map(|taken| taken.1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }

    fn count(self) -> usize {
        self.left
    }

    fn last(mut self) -> Option<Self::Item> {
        self.next_back()
    }
}

impl<P: Pattern> DoubleEndedIterator for StageEvents<'_, P> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        self.path.rfind(|taken| taken.0 == self.stage).map(|taken| taken.1)
    }
}

impl<P: Pattern> ExactSizeIterator for StageEvents<'_, P> {}

impl<P: Pattern> FusedIterator for StageEvents<'_, P> {}

impl<P: Pattern> Clone for StageEvents<'_, P> {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), ..*self }
    }
}

impl<P: Pattern<Event: fmt::Debug>> fmt::Debug for StageEvents<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
