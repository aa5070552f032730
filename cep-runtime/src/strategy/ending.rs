//! The end of the input, which is the end of time or only that of a log.

use super::contract::Strategy;
use super::core::Core;
use super::deadlines::{meet, settle_instant};
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{Bits, Position};
use crate::storage::Storage;
use crate::time::{TimeDelta, Timestamp};

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// Every deadline is met.
    OfTime,
    /// Nothing is known of the time after it, so no further deadline is met.
    OfLog,
}

/// Ends every run, at `now` or with the last deadline that is met.
pub(super) fn end_input<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    ending: Ending,
    now: Timestamp,
    sink: &mut impl Sink<P>,
) {
    let until = if ending == Ending::OfTime { Timestamp::MAX } else { now };
    let end = meet(strategy, core, until, sink).map_or(now, |last| last.max(now));
    core.begin_moment();
    if ending == Ending::OfLog {
        strategy.end_undecided(core, sink);
    }
    while let Some((oldest, _)) = strategy.oldest() {
        strategy.close(core, oldest, end, false, sink);
    }
    settle_instant(strategy, core, sink);
    core.forget_all();
}

impl<P: Pattern, S: Storage> Core<P, S> {
    /// Whether only a deadline could make a match or a timeout of a run at this position.
    pub(super) fn is_undecided(&self, position: &Position<P::Bits>) -> bool {
        let pattern = &self.pattern;
        if pattern.complete(&mut self.without_waits_for_stages(position)) {
            return false;
        }
        let mut later = position.clone();
        let meets_timer = |later: &mut Position<P::Bits>| {
            pattern.expire(later, TimeDelta::MAX, |_| Some(TimeDelta::ZERO))
                || pattern.complete(later)
                || !later.is_live()
        };
        pattern.settings().within.is_some() || (self.timers() > 0 && meets_timer(&mut later))
    }

    fn without_waits_for_stages(&self, position: &Position<P::Bits>) -> Position<P::Bits> {
        let (mut kept, mut left) = (position.clone(), position.open.clone());
        loop {
            let mut lowest = left.clone();
            let Some(wait) = left.pop() else { return kept };
            if self.pattern.target_of(position.place, wait).is_some() {
                lowest.remove(left.clone());
                kept.open.remove(lowest);
            }
        }
    }
}
