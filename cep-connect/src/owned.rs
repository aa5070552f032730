//! Outputs that outlive the call of a sink.

use cep_runtime::{Limit, Output, PartialRun, Pattern, Rejection, RunView, Timestamp};

/// An [`Output`] that borrows nothing, for events of type `E`.
///
/// `OwnedOutput::from(output)` makes one, by cloning the events.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnedOutput<E> {
    /// A run completed.
    Match(OwnedRun<E>),
    /// A run lost its last open waits to a deadline.
    Timeout(OwnedRun<E>),
    /// An event came with a time below the watermark, and was not matched.
    Late(E),
    /// A run was given up to stay within a limit.
    Dropped(OwnedRun<E>, Limit),
    /// An event was refused, and was not matched.
    Rejected(E, Rejection),
    /// An event was lost to a window or to one of its keys, or the mute that it began was, to stay within
    /// a limit.
    Forgotten(E, Limit),
    /// A saved run no longer fits its edited pattern.
    Abandoned(OwnedRun<E>),
}

/// A copy of a match or of a partial run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OwnedRun<E> {
    /// Each event with the name of the stage that took it, in order.
    pub events: Vec<(String, E)>,
    /// When the run completed, timed out or was given up.
    pub time: Timestamp,
    /// Whether the run completed: now, or earlier if it was only waiting to grow longer.
    pub has_matched: bool,
}

impl<E> OwnedRun<E> {
    /// The events that the stage of this name took, in order.
    pub fn stage<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a E> {
        self.events.iter().filter(move |(stage, _)| stage == name).map(|(_, event)| event)
    }
}

impl<P: Pattern<Event: Clone>> From<Output<'_, P>> for OwnedOutput<P::Event> {
    fn from(output: Output<'_, P>) -> Self {
        match output {
            Output::Match(found) => Self::Match(copy(found, true)),
            Output::Timeout(run) => Self::Timeout(copy(run, run.has_matched())),
            Output::Late(event) => Self::Late(event),
            Output::Abandoned(run) => Self::Abandoned(copy(run, run.has_matched())),
            Output::Dropped(run, limit) => Self::Dropped(copy(run, run.has_matched()), limit),
            Output::Rejected(event, why) => Self::Rejected(event, why),
            Output::Forgotten(event, limit) => Self::Forgotten(event.clone(), limit),
            _ => unreachable!("the runtime is pinned to a version with no other output"),
        }
    }
}

fn copy<'a, P>(run: impl RunView<'a, P>, has_matched: bool) -> OwnedRun<P::Event>
where
    P: Pattern<Event: Clone>,
{
    let events = run.events().map(|(stage, event)| (stage.to_owned(), event.clone())).collect();
    OwnedRun { events, time: run.time(), has_matched }
}
