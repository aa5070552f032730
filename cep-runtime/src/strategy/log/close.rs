//! What a deadline does: `within` ends the runs of one start, and a timer closes waits of a bundle.

use super::complete::Ending;
use super::state::{Bundle, Matched};
use super::{Log, the_loop};
use crate::output::{Output, Sink};
use crate::pattern::{AtClose, Count, Looping, Pattern};
use crate::run::{Bits, EventId, Layout, Position};
use crate::storage::{Storage, Switch};
use crate::strategy::core::Core;
use crate::strategy::deadlines::settle_after_instant;
use crate::table::{KeyId, RunId};
use crate::time::{TimeDelta, Timestamp};

type Standing<P> = (Position<<P as Layout>::Bits>, Matched<<P as Looping>::Params>);

/// Runs of the convoy or of a bundle, with all that a deadline needs to know of them.
struct Waiters<'a, P: Pattern> {
    ending: Ending<'a, P>,
    position: Position<P::Bits>,
    matched: Matched<P::Params>,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn waiters<'a>(&self, id: RunId, bundle: Bundle) -> Waiters<'a, P> {
        let run = &self.runs.slots[id];
        Waiters {
            ending: Ending::stored(bundle, run.position.place, run.own.memory.clone()),
            position: run.position.clone(),
            matched: run.own.matched.clone(),
        }
    }

    /// The convoy's runs from `first` to `last`, which are all ripe or all short.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_convoy<'a>(
        &mut self,
        core: &Core<P, S>,
        key: KeyId,
        (first, last): (EventId, EventId),
        is_ripe: bool,
    ) -> Waiters<'a, P> {
        let (convoy, bounds) = (self.convoy(key), the_loop(core));
        let ending = Ending::in_convoy(core, Bundle::in_loop(first, last, convoy.end));
        if is_ripe && Some(bounds.least) != bounds.most {
            let position = Position { place: bounds.stage, ..convoy.position.clone() };
            Waiters { ending, position, matched: convoy.matched.clone() }
        } else {
            Waiters {
                ending,
                position: core.pattern.loop_position(Count::Short),
                matched: Matched::No,
            }
        }
    }

    /// False if the start had no run left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close_start(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let (key, had_runs) = (self.starts[start].key, self.has_runs(start));
        if had_runs {
            core.slide_windows(time);
        }
        let mut has_match = false;
        if let Some(convoy) = self.key(key).convoy.as_ref().filter(|it| it.first == start) {
            let waiters = self.in_convoy(core, key, (start, start), convoy.ripe.is_some());
            has_match = self.close_waits(core, &waiters, time, is_deadline, sink);
            if self.slide(core, key, start) {
                return true;
            }
        }
        if self.starts[start].lists().opening_count > 0 {
            self.close_bundles(core, start, has_match, time, is_deadline, sink);
        }
        self.end_runs_of(core, start);
        self.trim(core, start);
        settle_after_instant(self, core, key, sink);
        had_runs
    }

    /// True if that makes a match.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_waits(
        &mut self,
        core: &mut Core<P, S>,
        waiters: &Waiters<'_, P>,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool {
        if core.pattern.completes_at_close(&waiters.position) {
            return !matches!(self.complete(core, &waiters.ending, time, sink), Matched::No);
        }
        if is_deadline {
            self.time_out(core, waiters, time, sink);
        }
        false
    }

    /// Closes the start's run in each bundle that has one.
    #[inline]
    fn close_bundles(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        mut has_match: bool,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) {
        let (lists, at_close) = (self.starts[start].lists(), the_loop(core).at_close);
        let needs_verdicts =
            the_loop(core).has_having && self.has_put_off_verdicts && core.reports_timeouts;
        if at_close == AtClose::TimeOut && !(needs_verdicts && is_deadline) {
            if is_deadline {
                self.time_out_bundles(core, start, time, sink);
            }
            return;
        }
        // With nothing after the loop but negations, the list is in the order of the bundles' ends.
        let mut next = lists.opening.last;
        while let Some(id) = next.filter(|_| !(has_match && at_close == AtClose::LongestWins)) {
            let run = &self.runs.slots[id].own;
            next = run.opening.previous;
            let waiters = self.waiters(id, run.bundle.only(start));
            has_match = self.close_waits(core, &waiters, time, is_deadline, sink);
        }
    }

    /// A loop that is not greedy has a bundle for each of its events, so these timeouts are quadratic
    /// in all. The loop over them cannot panic and changes nothing, so the optimiser can remove it for
    /// a sink that does not look at them.
    #[inline]
    fn time_out_bundles(
        &self,
        core: &mut Core<P, S>,
        start: EventId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (start, slots) = (&self.starts[start], self.runs.slots.slots());
        let (mut next, count) = (start.lists().opening.last, start.lists().opening_count);
        core.reported.timeouts += u64::from(count);
        let Some(any) = slots.first().filter(|_| core.reports_timeouts) else { return };
        for _ in 0..count {
            let run = next.and_then(|id| slots.get(id.index())).unwrap_or(any);
            let path = self.path(core, &run.own.bundle, run.position.place, Some(start));
            let matched = run.own.matched.is_known_of(start.was_match);
            sink(Output::Timeout(P::view_partial(core.trace(path, time, matched))));
            next = run.own.opening.previous;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn time_out(
        &mut self,
        core: &mut Core<P, S>,
        waiters: &Waiters<'_, P>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (ending, bundle) = (&waiters.ending, &waiters.ending.bundle);
        core.reported.timeouts += self.width(bundle);
        let mut next = Some(bundle.first).filter(|_| core.reports_timeouts);
        while let Some(start) = next {
            let matched = self.has_matched(core, ending, start, &waiters.matched);
            sink(Output::Timeout(P::view_partial(self.trace(
                core,
                ending,
                start,
                (time, matched),
            ))));
            next = self.member_after(start, bundle.last);
        }
    }

    /// The starts stay, since each is closed afterwards.
    pub(super) fn end_undecided_runs(&mut self, core: &mut Core<P, S>) {
        let mut next_start = self.by_age.first;
        while let Some(start) = next_start {
            let key = self.starts[start].key;
            if self.key(key).convoy.as_ref().is_some_and(|convoy| convoy.first == start) {
                self.end_undecided_in_convoy(core, key);
            }
            let mut next = self.starts[start].lists().opening.first;
            while let Some(id) = next {
                next = self.runs.slots[id].own.opening.next;
                if core.is_undecided(&self.runs.slots[id].position) {
                    core.reported.undecided += self.width(&self.bundle(id));
                    self.end_bundle(core, id);
                }
            }
            next_start = self.starts[start].by_age.next;
        }
    }

    /// Ripe runs that are undecided become like short ones, which close without a report.
    fn end_undecided_in_convoy(&mut self, core: &mut Core<P, S>, key: KeyId) {
        let convoy = self.convoy(key);
        let (first, last, ripe) = (convoy.first, convoy.last, convoy.ripe);
        let short = ripe.map_or(Some(first), |ripe| self.member_after(ripe, last));
        let parts = [ripe.map(|ripe| (first, ripe)), short.map(|short| (short, last))];
        for (members, is_ripe) in parts.into_iter().zip([true, false]) {
            let Some(members) = members else { continue };
            let waiters = self.in_convoy(core, key, members, is_ripe);
            if core.is_undecided(&waiters.position) {
                core.reported.undecided += self.width(&waiters.ending.bundle);
                if is_ripe {
                    self.convoy(key).position = core.pattern.loop_position(Count::Short);
                }
            }
        }
    }

    /// True if any wait closed.
    pub(super) fn expire_waits(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let key = self.runs.slots[id].key;
        let is_convoy = self.key(key).convoy.as_ref().is_some_and(|it| it.timer == Some(id));
        if is_convoy || !P::Bundles::ON {
            if !self.expire_convoy(core, key, elapsed, instant, sink) {
                return false;
            }
        } else {
            let waiters = self.waiters(id, self.bundle(id));
            let Some((position, matched)) = self.expire_in(core, waiters, elapsed, instant, sink)
            else {
                return false;
            };
            if position.is_live() {
                self.runs.slots[id].own.matched = matched;
                self.runs.reposition(id, position);
            } else {
                let first = self.end_bundle(core, id);
                self.trim(core, first);
            }
        }
        settle_after_instant(self, core, key, sink);
        true
    }

    /// Reports what the timer does to some runs. Gives how they are afterwards, if they change.
    fn expire_in(
        &mut self,
        core: &mut Core<P, S>,
        waiters: Waiters<'_, P>,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Option<Standing<P>> {
        let (pattern, mut position) = (&core.pattern, waiters.position.clone());
        let completes =
            pattern.expire(&mut position, elapsed, |_| None) || pattern.complete(&mut position);
        if position == waiters.position {
            return None;
        }
        core.slide_windows(instant);
        if completes {
            return Some((position, self.complete(core, &waiters.ending, instant, sink)));
        } else if !position.is_live() {
            self.time_out(core, &waiters, instant, sink);
        }
        Some((position, waiters.matched))
    }

    fn expire_convoy(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let convoy = self.convoy(key);
        let (first, last, ripe) = (convoy.first, convoy.last, convoy.ripe);
        let (mut any_closed, mut leaves) = (false, false);
        if let Some(ripe) = ripe {
            let waiters = self.in_convoy(core, key, (first, ripe), true);
            let bundle = waiters.ending.bundle;
            if let Some((position, matched)) = self.expire_in(core, waiters, elapsed, instant, sink)
            {
                leaves = !position.open.has(core.pattern.loop_position(Count::Short).open);
                (any_closed, self.convoy(key).matched) = (true, matched);
                if !leaves {
                    self.convoy(key).position = position;
                } else if P::Bundles::ON && position.is_live() {
                    let id = self.stay_behind(core, key, bundle, position);
                    self.runs.join_cohort(id, key);
                }
            }
        }
        if let Some(short) = ripe.map_or(Some(first), |ripe| self.member_after(ripe, last)) {
            let waiters = self.in_convoy(core, key, (short, last), false);
            leaves |= self.expire_in(core, waiters, elapsed, instant, sink).is_some();
        }
        if leaves {
            self.leave_convoy(core, key, last);
        }
        any_closed || leaves
    }
}
