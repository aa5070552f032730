//! What a matcher gives its events to, once they are in order.

use super::Rules;
use crate::output::{Output, Rejection};
use crate::pattern::Pattern;
use crate::run::Hold;
use crate::stats::Stats;
use crate::storage::{Limits, Storage};
use crate::strategy::{Core, Ending, Engine, FirstEvent};
use crate::time::{TimeDelta, Timestamp};

/// What a builder says of each rule.
#[derive(Clone, Copy)]
pub struct Setup {
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    pub(crate) reports_timeouts: bool,
}

impl Setup {
    pub fn reports_timeouts(self) -> bool {
        self.reports_timeouts
    }
}

pub trait Matching<R: Rules>: Sized {
    fn new(rules: R, setup: Setup) -> Self;

    fn rules(&self) -> &R;

    fn rules_mut(&mut self) -> &mut R;

    fn setup(&self) -> Setup;

    /// Meets every deadline up to and including `time`.
    fn advance_to(&mut self, time: Timestamp, sink: &mut impl FnMut(R::Output<'_>));

    /// The deadlines up to `time` have been met.
    fn offer(&mut self, event: R::Event, time: Timestamp, sink: &mut impl FnMut(R::Output<'_>));

    /// No deadline is earlier than this.
    fn due(&self) -> Timestamp;

    fn report_late(&mut self, event: R::Event, sink: &mut impl FnMut(R::Output<'_>));

    fn reject(&mut self, event: R::Event, why: Rejection, sink: &mut impl FnMut(R::Output<'_>));

    fn end_input(&mut self, ending: Ending, now: Timestamp, sink: &mut impl FnMut(R::Output<'_>));

    /// Whether the event may concern a run that is still alive after a `pause`.
    fn awaits(&self, event: &R::Event, pause: TimeDelta) -> bool;

    /// Sees to it that the stream's first event can be taken back. Gives the event, unless that is due
    /// at `time` and needs no offer.
    fn expect_first(&mut self, event: R::Event, due_at: Option<Timestamp>) -> Option<R::Event>;

    fn trust_first(&mut self);

    /// Undoes all that the first event has done, and gives it if it was offered.
    fn take_back_first(&mut self) -> Option<R::Event>;

    /// When the held match that completed first did so.
    fn earliest_held(&self) -> Option<Timestamp>;

    /// Adds all but the counts of events and the watermark. Of the former it adds only `rejected`.
    fn count(&self, stats: &mut Stats);

    /// The counts of each rule. `whole` are those of the matcher.
    fn count_each(&self, whole: Stats, visit: &mut dyn FnMut(&str, Stats));

    fn reserve(&mut self);

    fn check_invariants(&self);
}

impl<P: Pattern, S: Storage> Matching<P> for Engine<P, S> {
    fn new(pattern: P, setup: Setup) -> Self {
        pattern.prepare();
        // A debug build would copy a named engine, which may be large, once more on the stack.
        match P::INITIAL {
            Some(_) => Self::new(Core::new(pattern, setup)),
            None => Self::fitted(Core::new(pattern, setup)),
        }
    }

    #[inline(always)]
    fn rules(&self) -> &P {
        &self.core.pattern
    }

    #[inline(always)]
    fn rules_mut(&mut self) -> &mut P {
        &mut self.core.pattern
    }

    #[inline(always)]
    fn setup(&self) -> Setup {
        let Core { limits, seed, reports_timeouts, .. } = self.core;
        Setup { limits, seed, reports_timeouts }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance_to(&mut self, time: Timestamp, sink: &mut impl FnMut(Output<'_, P>)) {
        self.advance_to(time, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer(&mut self, event: P::Event, time: Timestamp, sink: &mut impl FnMut(Output<'_, P>)) {
        self.offer(Hold::own(event), time, sink);
    }

    #[inline]
    fn due(&self) -> Timestamp {
        self.core.due
    }

    fn report_late(&mut self, event: P::Event, sink: &mut impl FnMut(Output<'_, P>)) {
        sink(Output::Late(event));
    }

    fn reject(&mut self, event: P::Event, why: Rejection, sink: &mut impl FnMut(Output<'_, P>)) {
        self.core.reject(event, why, sink);
    }

    fn end_input(&mut self, ending: Ending, now: Timestamp, sink: &mut impl FnMut(Output<'_, P>)) {
        self.end_input(ending, now, sink);
    }

    fn awaits(&self, event: &P::Event, pause: TimeDelta) -> bool {
        self.awaits(event, pause)
    }

    fn expect_first(&mut self, event: P::Event, due_at: Option<Timestamp>) -> Option<P::Event> {
        if due_at.is_some_and(|time| self.passes_over(&event, time)) {
            self.core.first = FirstEvent::Unstored(event);
            return None;
        }
        self.core.first = FirstEvent::Wanted;
        Some(event)
    }

    fn trust_first(&mut self) {
        self.core.first = FirstEvent::Forgotten;
    }

    fn take_back_first(&mut self) -> Option<P::Event> {
        match core::mem::replace(&mut self.core.first, FirstEvent::Forgotten) {
            FirstEvent::Unstored(event) => Some(event),
            _ => self.take_back_only_event(),
        }
    }

    #[inline]
    fn earliest_held(&self) -> Option<Timestamp> {
        self.census().earliest_held
    }

    #[inline]
    fn count(&self, stats: &mut Stats) {
        let (reported, census) = (self.core.reported, self.census());
        stats.rejected += reported.rejected;
        stats.matches += reported.matches;
        stats.timeouts += reported.timeouts;
        stats.keyless += reported.keyless;
        stats.muted += reported.muted;
        stats.forgotten += reported.forgotten;
        stats.undecided += reported.undecided;
        stats.dropped += reported.dropped;
        stats.abandoned += reported.abandoned;
        stats.remembered_keys += u64::from(self.core.remembered_keys());
        stats.live_runs += census.runs;
        stats.live_keys += u64::from(census.keys);
        stats.held_matches += census.held;
    }

    fn count_each(&self, whole: Stats, visit: &mut dyn FnMut(&str, Stats)) {
        visit(self.core.pattern.name(), whole);
    }

    fn reserve(&mut self) {
        self.reserve();
    }

    fn check_invariants(&self) {
        self.check_invariants();
    }
}
