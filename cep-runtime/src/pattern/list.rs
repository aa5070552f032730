//! A list in a pattern's `emit`.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use super::recent::WindowEvents;
use super::{Pattern, Trace};
use crate::run::{Subset, Takers, Walk};

/// Gives an event's value, or the element of its list at an index.
type Read<'a, P, T> = fn(Trace<'a, P>, &'a <P as Pattern>::Event, usize) -> Option<T>;

/// What `collect`, or a field that is a list, gives in `emit`. It reads the match's events when it is
/// asked, so it allocates nothing.
pub struct List<'a, P: Pattern, T> {
    trace: Trace<'a, P>,
    source: Source<'a, P>,
    read: Read<'a, P, T>,
}

enum Source<'a, P: Pattern> {
    Stages(Subset),
    Window(usize),
    /// The event that has the list, and its length.
    Field(Option<(&'a P::Event, usize)>),
}

#[doc(hidden)]
impl<'a, P: Pattern, T> List<'a, P, T> {
    pub fn __of_stages(trace: Trace<'a, P>, stages: Subset, read: Read<'a, P, T>) -> Self {
        Self { trace, source: Source::Stages(stages), read }
    }

    pub fn __of_window(trace: Trace<'a, P>, window: usize, read: Read<'a, P, T>) -> Self {
        Self { trace, source: Source::Window(window), read }
    }

    pub fn __of_field(
        trace: Trace<'a, P>,
        holder: Option<(&'a P::Event, usize)>,
        read: Read<'a, P, T>,
    ) -> Self {
        Self { trace, source: Source::Field(holder), read }
    }
}

impl<'a, P: Pattern, T> List<'a, P, T> {
    /// The values, in order.
    pub fn iter(&self) -> Elements<'a, P, T> {
        let left = match self.source {
            Source::Stages(stages) => Left::Stages(self.trace.path.around(stages).walk(), stages),
            Source::Window(window) => Left::Window(self.trace.recent.events(window)),
            Source::Field(holder) => Left::Field(holder.map(|(event, len)| (event, 0..len))),
        };
        Elements { trace: self.trace, left, read: self.read }
    }

    /// The number of values. It goes through them.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether there is no value.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The values, in order.
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> alloc::vec::Vec<T> {
        self.iter().collect()
    }
}

impl<P: Pattern> Clone for Source<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern> Copy for Source<'_, P> {}

impl<P: Pattern, T> Clone for List<'_, P, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pattern, T> Copy for List<'_, P, T> {}

impl<P: Pattern, T: PartialEq> PartialEq for List<'_, P, T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<P: Pattern, T: fmt::Debug> fmt::Debug for List<'_, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, P: Pattern, T> IntoIterator for List<'a, P, T> {
    type Item = T;
    type IntoIter = Elements<'a, P, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, P: Pattern, T> IntoIterator for &List<'a, P, T> {
    type Item = T;
    type IntoIter = Elements<'a, P, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The values of a [`List`].
pub struct Elements<'a, P: Pattern, T> {
    trace: Trace<'a, P>,
    left: Left<'a, P>,
    read: Read<'a, P, T>,
}

enum Left<'a, P: Pattern> {
    Stages(Walk<'a, P>, Subset),
    Window(WindowEvents<'a, P>),
    Field(Option<(&'a P::Event, Range<usize>)>),
}

impl<P: Pattern, T> Iterator for Elements<'_, P, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let read = |event, index| (self.read)(self.trace, event, index);
        match &mut self.left {
            Left::Stages(taken, stages) => {
                taken.filter(|it| stages.has(it.0)).find_map(|(_, event)| read(event, 0))
            }
            Left::Window(events) => events.find_map(|event| read(event, 0)),
            Left::Field(holder) => {
                holder.as_mut().and_then(|(event, left)| read(event, left.next()?))
            }
        }
    }
}

impl<P: Pattern, T> FusedIterator for Elements<'_, P, T> {}

impl<P: Pattern, T> fmt::Debug for Elements<'_, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements").finish_non_exhaustive()
    }
}
