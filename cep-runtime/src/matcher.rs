//! The public face of the runtime, and event time: watermarks, late events and reordering.

use core::fmt;

use crate::output::{Output, Rejection, Sink};
use crate::pattern::Pattern;
use crate::reorder::Reorder;
use crate::stats::Stats;
use crate::storage::{Limit, Pooled, Storage};
use crate::strategy::{Core, Engine};
use crate::time::{Clock, SystemClock, TimeDelta, Timestamp};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimePolicy {
    pub(crate) out_of_order: Option<TimeDelta>,
    pub(crate) max_jump: Option<TimeDelta>,
    pub(crate) manual_watermarks: bool,
}

impl TimePolicy {
    pub(crate) const fn is_plain(&self) -> bool {
        self.out_of_order.is_none() && self.max_jump.is_none() && !self.manual_watermarks
    }
}

/// Runs the pattern `P` over a stream of events.
///
/// Each method that can produce results takes a *sink*: any `FnMut(Output<'_, P>)`. The same calls
/// always give the same outputs in the same order. If a sink panics, discard the matcher.
///
/// ```
/// use cep_runtime::{Matcher, Output, Timestamp, cep};
///
/// cep! {
///     event Order { id: u64, paid: bool, at: i64 }
///     pattern Paid on Order {
///         key id;
///         time at in seconds;
///         within 15m;
///         begin created where !paid;
///         followed_by payment where paid;
///     }
/// }
///
/// let mut unpaid = Vec::new();
/// let mut sink = |output: Output<'_, Paid>| {
///     if let Output::Timeout(order) = output {
///         unpaid.push((order.key(), order.time().as_secs()));
///     }
/// };
/// let mut matcher = Matcher::<Paid>::new();
/// matcher.push(Order { id: 1, paid: false, at: 0 }, &mut sink);
/// matcher.advance_to(Timestamp::from_secs(3_600), &mut sink);
/// assert_eq!(unpaid, [(1, 900)]);
/// ```
pub struct Matcher<P: Pattern, S: Storage = Pooled, C = SystemClock> {
    pub(crate) engine: Engine<P, S>,
    pub(crate) buffer: Reorder<P::Event, S>,
    pub(crate) policy: TimePolicy,
    clock: C,
    pub(crate) watermark: Timestamp,
    /// The greatest time of an event that has gone through `reorder`.
    pub(crate) newest: Timestamp,
    /// The builder changed nothing about time, and the input has not ended.
    pub(crate) is_plain: bool,
    pub(crate) is_finished: bool,
    pub(crate) events: u64,
    pub(crate) late: u64,
}

impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    pub(crate) const fn assemble(core: Core<P, S>, policy: TimePolicy, clock: C) -> Self {
        Self {
            engine: Engine::new(core),
            buffer: Reorder::EMPTY,
            is_plain: policy.is_plain(),
            policy,
            clock,
            watermark: Timestamp::MIN,
            newest: Timestamp::MIN,
            is_finished: false,
            events: 0,
            late: 0,
        }
    }

    /// Matches an event, at once or when the watermark reaches its time.
    #[inline]
    pub fn push(&mut self, event: P::Event, mut sink: impl FnMut(Output<'_, P>))
    where
        C: Clock,
    {
        self.events += 1;
        let event_time = self.engine.core.pattern.time(&event);
        let time = event_time.unwrap_or_else(|| self.clock.now().max(self.watermark));
        if time < self.watermark {
            return self.report_late(event, &mut sink);
        }
        let settings = self.engine.core.pattern.settings();
        let is_direct =
            self.is_plain && settings.out_of_order == TimeDelta::ZERO && !settings.has_ties;
        if !is_direct && (event_time.is_some() || self.is_finished) {
            return self.reorder(event, time, &mut sink);
        }
        self.watermark = time;
        self.process(event, time, &mut sink);
    }

    /// Says that no event before `time` will come: a heartbeat. It matches the buffered events and
    /// meets the deadlines up to then. A time below the watermark changes nothing.
    pub fn advance_to(&mut self, time: Timestamp, mut sink: impl FnMut(Output<'_, P>)) {
        self.raise_watermark(time, &mut sink);
    }

    /// Matches all buffered events, which raises the watermark to the latest of them. Runs go on.
    pub fn flush(&mut self, mut sink: impl FnMut(Output<'_, P>)) {
        self.release(|_| true, &mut sink);
    }

    /// Ends the input: matches what is buffered, meets every deadline, and lets held matches go.
    /// Every event after this is late.
    pub fn finish(&mut self, mut sink: impl FnMut(Output<'_, P>)) {
        self.release(|_| true, &mut sink);
        self.engine.finish(self.watermark, &mut sink);
        (self.watermark, self.is_finished, self.is_plain) = (Timestamp::MAX, true, false);
    }

    /// No match or timeout from now on has a time before this. It is the watermark for a pattern
    /// that is fed by this one.
    pub fn output_watermark(&self) -> Timestamp {
        self.engine.census().earliest_held.map_or(self.watermark, |held| held.min(self.watermark))
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let (reported, buffered) = (self.engine.core.reported, u64::from(self.buffer.len()));
        let census = self.engine.census();
        Stats {
            events: self.events,
            processed: self.events - self.late - reported.rejected - buffered,
            buffered,
            late: self.late,
            rejected: reported.rejected,
            matches: reported.matches,
            timeouts: reported.timeouts,
            dropped: reported.dropped,
            live_runs: census.runs,
            live_keys: census.keys.into(),
            held_matches: census.held,
            watermark: self.watermark,
        }
    }

    /// The pattern, to set its parameters: `param limit` has the method `set_limit`. A new value
    /// counts for every event matched from then on, buffered ones included.
    ///
    /// A parameter that is a time limit has no setter; see [`fix`](crate::Builder::fix). If you assign a
    /// whole pattern, it has to have the same ones, or open runs may miss their deadlines.
    pub fn params_mut(&mut self) -> &mut P {
        &mut self.engine.core.pattern
    }

    /// Allocates all that the limits allow, so that not even the first `push` allocates. Set the
    /// limits first: the defaults come to gigabytes.
    pub fn reserve(&mut self) {
        self.engine.reserve();
        self.buffer.reserve(self.engine.core.limits.buffered);
    }

    #[cold]
    fn report_late(&mut self, event: P::Event, sink: &mut impl Sink<P>) {
        self.late += 1;
        sink(Output::Late(event));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn process(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        self.engine.advance_to(time, sink);
        self.engine.offer(event, time, sink);
    }

    #[inline(never)]
    fn reorder(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        if self.is_finished {
            return self.report_late(event, sink);
        }
        let reached = self.newest.max(self.watermark);
        if reached > Timestamp::MIN
            && self.policy.max_jump.is_some_and(|jump| time - reached > jump)
        {
            return self.engine.core.reject(event, Rejection::TooFarAhead, sink);
        }
        self.newest = self.newest.max(time);
        if !self.policy.manual_watermarks {
            self.raise_watermark(time - self.__out_of_order(), sink);
        }
        if self.readiness()(time) {
            self.process(event, time, sink);
        } else if self.buffer.len() >= self.engine.core.limits.buffered {
            self.engine.core.reject(event, Rejection::NoRoom(Limit::Buffered), sink);
        } else {
            self.buffer.push(&self.engine.core.pattern, event, time);
        }
    }

    /// Tells whether an event of some time can be matched. With `ties by` it has to wait while
    /// another of the same time can still come.
    fn readiness(&self) -> impl Fn(Timestamp) -> bool + use<P, S, C> {
        let (watermark, has_ties) = (self.watermark, self.engine.core.pattern.settings().has_ties);
        move |time| if has_ties { time < watermark } else { time <= watermark }
    }

    fn raise_watermark(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        if time > self.watermark {
            self.watermark = time;
            self.release(self.readiness(), sink);
            self.engine.advance_to(time, sink);
        }
    }

    fn release(&mut self, is_ready: impl Fn(Timestamp) -> bool, sink: &mut impl Sink<P>) {
        while let Some((event, time)) = self.buffer.pop_if(&self.engine.core.pattern, &is_ready) {
            self.watermark = self.watermark.max(time);
            self.process(event, time, sink);
        }
    }
}

/// For the other crates of this project. These may change in any release.
#[doc(hidden)]
impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    pub fn __pattern(&self) -> &P {
        &self.engine.core.pattern
    }

    pub fn __out_of_order(&self) -> TimeDelta {
        self.policy.out_of_order.unwrap_or(self.engine.core.pattern.settings().out_of_order)
    }

    /// Lets `max_jump` count from where another matcher of the same stream is.
    pub fn __measure_jumps_from(&mut self, other: &Self) {
        self.newest = self.newest.max(other.newest).max(other.watermark);
    }

    /// Panics if the state contradicts itself.
    pub fn __check_invariants(&self) {
        self.engine.check_invariants();
        self.buffer.check_invariants(&self.engine.core.pattern);
    }

    pub fn __give_up_all(&mut self, mut sink: impl FnMut(Output<'_, P>)) {
        self.engine.give_up_all(self.watermark, &mut sink);
    }

    pub fn __pop_buffered(&mut self) -> Option<P::Event> {
        self.buffer.pop_if(&self.engine.core.pattern, |_| true).map(|(event, _)| event)
    }
}

impl<P: Pattern, S: Storage, C> fmt::Debug for Matcher<P, S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matcher").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
