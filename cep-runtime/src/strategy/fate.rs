//! What becomes of a match whose turn to go out has come.

use super::core::Core;
use crate::output::{Output, Sink};
use crate::pattern::{Pattern, Trace};
use crate::run::EventId;
use crate::storage::{Limit, Storage};
use crate::time::Timestamp;

#[derive(Clone, Copy)]
pub(super) enum Fate {
    Reported,
    MutedUntil(Timestamp),
    /// It goes out as given up; see [`doubt`](super::doubt).
    Doubted(Limit),
}

impl Fate {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn carry_out<P: Pattern>(self, run: Trace<'_, P>, sink: &mut impl Sink<P>) {
        match self {
            Self::Reported => sink(Output::Match(P::view_match(run))),
            Self::MutedUntil(end) => {
                run.pattern.observer().into_iter().for_each(|it| it.mutes(run, end))
            }
            Self::Doubted(limit) => {
                run.pattern.observer().into_iter().for_each(|it| it.doubts());
                sink(Output::Dropped(P::view_partial(run), limit));
            }
        }
    }
}

impl<P: Pattern, S: Storage> Core<P, S> {
    /// Counts a held match that goes out, under the doubt of its key. `last` is its last event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn count_released(
        &mut self,
        doubt: Option<Limit>,
        last: EventId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Fate {
        let Some(limit) = doubt else { return self.count_match(Some(last), time, sink) };
        self.reported.dropped += 1;
        Fate::Doubted(limit)
    }
}
