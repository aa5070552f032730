//! Meeting deadlines, one instant at a time.
//!
//! Time only moves forward and no duration changes, so no deadline is stored or sorted. Those of
//! `within` come in the order of the runs' first events, and each timer's in the order of their latest events.
//! Only the durations that runs read from their events need a heap.

use super::contract::Strategy;
use super::core::Core;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::storage::{Array, Storage, Switch};
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

/// Meets every deadline up to and including `until`. Gives the last instant that closed a wait.
#[inline(never)]
pub(super) fn meet<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    until: Timestamp,
    sink: &mut impl Sink<P>,
) -> Option<Timestamp> {
    let mut reached = None;
    let mut within_end = next_within_end(strategy, core);
    loop {
        let timer_ends =
            (0..core.fixed_timers()).filter_map(|it| next_timer_end(strategy, core, it));
        let timer_ends = timer_ends
            .chain((core.read_timers() > 0).then(|| strategy.next_read_deadline()).flatten());
        let next = timer_ends.map(|it| it.1).chain(within_end.map(|it| it.1)).min();
        let Some(instant) = next.filter(|&instant| instant <= until) else {
            core.due = next.unwrap_or(Timestamp::MAX);
            return reached;
        };
        core.begin_moment();
        while let Some((oldest, _)) = within_end.filter(|&(_, end)| end <= instant) {
            if strategy.close(core, oldest, instant, true, sink) {
                reached = Some(instant);
            }
            within_end = next_within_end(strategy, core);
            // Only timers and held matches care where an instant ends.
            if !P::Timers::ON && !P::Skips::ON {
                break;
            }
        }
        if core.timers() > 0 && meet_timers(strategy, core, instant, sink) {
            reached = Some(instant);
        }
        if core.timers() > 0 || (core.skips() && strategy.table().unsettled.is_some()) {
            settle_instant(strategy, core, sink);
            within_end = next_within_end(strategy, core);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn next_within_end<P: Pattern, S: Storage, T: Strategy<P, S>>(
    strategy: &T,
    core: &Core<P, S>,
) -> Option<(T::Oldest, Timestamp)> {
    let (within, (oldest, first)) = (core.pattern.settings().within?, strategy.oldest()?);
    Some((oldest, core.time_of(first) + within))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn next_timer_end<P: Pattern, S: Storage>(
    strategy: &impl Strategy<P, S>,
    core: &Core<P, S>,
    timer: usize,
) -> Option<(RunId, Timestamp)> {
    let id = strategy.table().cursors.slots()[timer]?;
    Some((id, core.time_of(strategy.latest_event(id)) + core.pattern.timer(timer)))
}

/// True if any wait closed.
fn meet_timers<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    instant: Timestamp,
    sink: &mut impl Sink<P>,
) -> bool {
    let mut any_closed = false;
    for timer in 0..core.fixed_timers() {
        while let Some((id, _)) = next_timer_end(strategy, core, timer).filter(|it| it.1 <= instant)
        {
            strategy.table_mut().pass_timer(timer, id);
            any_closed |= strategy.expire(core, id, core.pattern.timer(timer), instant, sink);
        }
    }
    while core.read_timers() > 0
        && let Some((id, _)) = strategy.next_read_deadline().filter(|it| it.1 <= instant)
    {
        let elapsed = instant - core.time_of(strategy.latest_event(id));
        any_closed |= strategy.expire(core, id, elapsed, instant, sink);
    }
    any_closed
}

/// Settles a key, but with a skip strategy only when all runs have had their turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn settle_after_instant<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    key: KeyId,
    sink: &mut impl Sink<P>,
) {
    if !core.skips() {
        return strategy.settle(core, key, sink);
    }
    let table = strategy.table_mut();
    let link = &mut table.keys.entries[key].skips().next_unsettled;
    if link.is_none() {
        *link = Some(key);
        match &mut table.unsettled {
            Some((_, last)) => {
                table.keys.entries[core::mem::replace(last, key)].skips().next_unsettled =
                    Some(key);
            }
            None => table.unsettled = Some((key, key)),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn settle_instant<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    sink: &mut impl Sink<P>,
) {
    if !P::Skips::ON {
        return;
    }
    let mut next = strategy.table_mut().unsettled.take().map(|(first, _)| first);
    while let Some(key) = next {
        let link = &mut strategy.table_mut().keys.entries[key].skips().next_unsettled;
        next = link.take().filter(|&next| next != key);
        strategy.settle(core, key, sink);
    }
}
