//! The public face of the runtime, and event time: watermarks, late events and reordering.

use core::fmt;

use crate::leap::{DEFAULT_JUMP, Support};
use crate::output::Rejection;
use crate::reorder::Reorder;
use crate::rules::{Matching, Rules};
use crate::stats::Stats;
use crate::storage::{Limit, Pooled, Storage};
use crate::strategy::Ending;
use crate::time::{Clock, SystemClock, TimeDelta, Timestamp};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimePolicy {
    pub(crate) out_of_order: Option<TimeDelta>,
    pub(crate) max_jump: Option<TimeDelta>,
    pub(crate) manual_watermarks: bool,
    /// A connector's choice, in place of the rule in [`guards_leaps`](Self::guards_leaps).
    pub(crate) guards_leaps: Option<bool>,
}

impl TimePolicy {
    pub(crate) const fn is_plain(&self) -> bool {
        self.out_of_order.is_none()
            && self.max_jump.is_none()
            && !self.manual_watermarks
            && self.guards_leaps.is_none()
    }

    /// Where events do not move the watermark, a wrong date harms no other event.
    #[inline]
    pub(crate) fn guards_leaps(&self) -> bool {
        self.guards_leaps.unwrap_or(!self.manual_watermarks || self.max_jump.is_some())
    }
}

/// Runs `P` over a stream of events: a pattern, or [a set of them](Rules).
///
/// Each method that can produce results takes a *sink*: for a pattern, any `FnMut(Output<'_, P>)`. The same calls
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
pub struct Matcher<P: Rules, S: Storage = Pooled, C = SystemClock> {
    pub(crate) engine: P::Engine<S>,
    pub(crate) buffer: Reorder<P::Event, S>,
    pub(crate) policy: TimePolicy,
    clock: C,
    pub(crate) watermark: Timestamp,
    /// The greatest time of an event that has gone through `reorder`.
    pub(crate) newest: Timestamp,
    /// An event whose date awaits a verdict, with its time.
    pub(crate) suspect: Option<(P::Event, Timestamp)>,
    pub(crate) support: Support,
    /// An event that is fewer nanoseconds than this past the watermark needs no further look at its time.
    direct_span: u64,
    pub(crate) is_finished: bool,
    pub(crate) events: u64,
    pub(crate) late: u64,
}

impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    pub(crate) const fn assemble(engine: P::Engine<S>, policy: TimePolicy, clock: C) -> Self {
        Self {
            engine,
            buffer: Reorder::EMPTY,
            suspect: None,
            support: Support::Sparse,
            direct_span: 0,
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
    pub fn push(&mut self, event: P::Event, mut sink: impl FnMut(P::Output<'_>))
    where
        C: Clock,
    {
        self.events += 1;
        let event_time = self.engine.rules().__time(&event);
        let time = event_time.unwrap_or_else(|| self.clock.now().max(self.watermark));
        let settings = self.engine.rules().__timing();
        // For a late event it wraps round to a great number, so one test finds both that and a leap.
        let step = time.as_nanos().wrapping_sub(self.watermark.as_nanos()) as u128;
        let is_direct = match event_time {
            Some(_) if settings.out_of_order != TimeDelta::ZERO || settings.has_ties => false,
            Some(_) => step < self.direct_span.into(),
            None => !self.is_finished,
        };
        if !is_direct {
            return self.admit(event, time, &mut sink);
        }
        self.watermark = time;
        self.process(event, time, &mut sink);
    }

    /// Says that no event before `time` will come: a heartbeat. It matches the buffered events and
    /// meets the deadlines up to then. A time below the watermark changes nothing.
    pub fn advance_to(&mut self, time: Timestamp, mut sink: impl FnMut(P::Output<'_>)) {
        self.hear_of(time, &mut sink);
        self.raise_watermark(time, &mut sink);
    }

    /// Matches all buffered events, which raises the watermark to the latest of them. Runs go on,
    /// and an event that has [leapt](crate::Builder::max_jump) still waits.
    pub fn flush(&mut self, mut sink: impl FnMut(P::Output<'_>)) {
        self.release(|_| true, &mut sink);
    }

    /// Ends the input, and time with it: matches what is buffered, meets every deadline, and lets held
    /// matches go. Every event after this is late.
    pub fn finish(&mut self, mut sink: impl FnMut(P::Output<'_>)) {
        self.end_input(Ending::OfTime, &mut sink);
    }

    /// Ends the input, but not time: a log says nothing of what happened after its last event.
    ///
    /// It is like [`finish`](Self::finish), but meets no deadline past the watermark. The absences and
    /// timeouts that this leaves open are counted as [undecided](Stats::undecided).
    pub fn end_log(&mut self, mut sink: impl FnMut(P::Output<'_>)) {
        self.end_input(Ending::OfLog, &mut sink);
    }

    /// No match or timeout from now on has a time before this. It is the watermark for a pattern
    /// that is fed by this one. It does not move on the word of the first event alone.
    pub fn output_watermark(&self) -> Timestamp {
        if self.support == Support::First {
            return Timestamp::MIN;
        }
        self.engine.earliest_held().map_or(self.watermark, |held| held.min(self.watermark))
    }

    /// The counts so far. For a set, those of outputs and runs are the sums over its rules.
    pub fn stats(&self) -> Stats {
        let mut stats = self.stats_of_stream(self.events, self.late);
        self.engine.count(&mut stats);
        Stats { processed: stats.events - stats.late - stats.rejected - stats.buffered, ..stats }
    }

    pub(crate) fn stats_of_stream(&self, events: u64, late: u64) -> Stats {
        let buffered = u64::from(self.buffer.len()) + u64::from(self.suspect.is_some());
        Stats { events, buffered, late, watermark: self.watermark, ..Stats::NONE }
    }

    /// The counts of each rule, by its name. For a rule on the matcher's own events, `events`, `buffered`,
    /// `late` and `watermark` are those of the matcher.
    #[cfg(feature = "alloc")]
    pub fn stats_by_rule(&self) -> alloc::vec::Vec<(alloc::string::String, Stats)> {
        let mut all = alloc::vec::Vec::new();
        self.engine.count_each(self.stats(), &mut |name, stats| all.push((name.into(), stats)));
        all
    }

    /// The pattern, to set its parameters: `param limit` has the method `set_limit`. A new value
    /// counts for every event matched from then on, buffered ones included.
    ///
    /// `table blocked` has `blocked_mut`, if the pattern reads it.
    ///
    /// A parameter that is a count or a length of time has no setter; see [`fix`](crate::Builder::fix). If you assign a
    /// whole pattern, it has to have the same ones, or open runs may miss their deadlines.
    pub fn params_mut(&mut self) -> &mut P {
        self.engine.rules_mut()
    }

    /// Sets a parameter by its name. In a set, `"Burst.limit"` is that of one rule, and `"limit"` that of
    /// every rule which has one.
    ///
    /// # Errors
    ///
    /// If there is no such parameter, or the value does not fit it. Also if it is a count or a length of
    /// time, which only [the builder](crate::Builder::set_param) can set.
    #[cfg(feature = "alloc")]
    pub fn set_param<'a>(
        &mut self,
        name: &'a str,
        value: impl Into<crate::ParamValue<'a>>,
    ) -> Result<(), crate::ParamError> {
        self.params_mut().set_param(name, value)
    }

    /// Allocates all that the limits allow, so that not even the first `push` allocates. Set the
    /// limits first: the defaults come to gigabytes.
    pub fn reserve(&mut self) {
        self.engine.reserve();
        self.buffer.reserve(self.engine.setup().limits.buffered);
    }

    #[cold]
    fn report_late(&mut self, event: P::Event, sink: &mut impl FnMut(P::Output<'_>)) {
        self.late += 1;
        self.engine.report_late(event, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn process(&mut self, event: P::Event, time: Timestamp, sink: &mut impl FnMut(P::Output<'_>)) {
        self.engine.advance_to(time, sink);
        self.engine.offer(event, time, sink);
    }

    /// Opens the direct way through `push` if nothing about time needs care.
    pub(crate) fn choose_path(&mut self) {
        // A snapshot can bring buffered events to a matcher that would buffer none.
        let is_idle = self.suspect.is_none() && self.buffer.len() == 0 && !self.is_finished;
        let is_open = is_idle && self.policy.is_plain() && self.support == Support::Firm;
        self.direct_span = if is_open { DEFAULT_JUMP.as_nanos() as u64 } else { 0 };
    }

    /// Leaves no event waiting.
    fn match_last_events(&mut self, ending: Ending, sink: &mut impl FnMut(P::Output<'_>)) {
        if self.suspect.as_ref().is_some_and(|(_, time)| *time >= self.watermark) {
            self.release(|_| true, sink);
            // When time ends anyway, a leap can do no harm.
            if ending == Ending::OfLog || self.policy.max_jump.is_some() {
                self.reject_odd_suspect(sink);
            }
        }
        self.accept_suspect(sink);
        self.release(|_| true, sink);
    }

    pub(crate) fn end_input(&mut self, ending: Ending, sink: &mut impl FnMut(P::Output<'_>)) {
        self.match_last_events(ending, sink);
        self.engine.end_input(ending, self.watermark, sink);
        self.trust_first();
        (self.watermark, self.is_finished, self.direct_span) = (Timestamp::MAX, true, 0);
    }

    #[inline(never)]
    fn admit(&mut self, event: P::Event, time: Timestamp, sink: &mut impl FnMut(P::Output<'_>)) {
        if self.is_finished {
            self.report_late(event, sink);
        } else if self.is_in_question(time) {
            self.examine(event, time, sink);
        } else {
            self.reorder(event, time, sink);
        }
    }

    #[inline]
    pub(crate) fn raise_watermark_for(
        &mut self,
        time: Timestamp,
        sink: &mut impl FnMut(P::Output<'_>),
    ) {
        self.newest = self.newest.max(time);
        if !self.policy.manual_watermarks {
            self.raise_watermark(time - self.__out_of_order(), sink);
        }
    }

    /// Takes an event whose date is not in question.
    #[inline(never)]
    pub(crate) fn reorder(
        &mut self,
        event: P::Event,
        time: Timestamp,
        sink: &mut impl FnMut(P::Output<'_>),
    ) {
        if time < self.watermark {
            return self.report_late(event, sink);
        }
        self.raise_watermark_for(time, sink);
        if self.readiness()(time) {
            self.process(event, time, sink);
        } else if self.buffer.len() >= self.engine.setup().limits.buffered {
            self.engine.reject(event, Rejection::NoRoom(Limit::Buffered), sink);
        } else {
            self.buffer.push(self.engine.rules(), event, time);
        }
    }

    /// Tells whether an event of some time can be matched. With `ties by` it has to wait while
    /// another of the same time can still come.
    pub(crate) fn readiness(&self) -> impl Fn(Timestamp) -> bool + use<P, S, C> {
        let (watermark, has_ties) = (self.watermark, self.engine.rules().__timing().has_ties);
        move |time| if has_ties { time < watermark } else { time <= watermark }
    }

    fn raise_watermark(&mut self, time: Timestamp, sink: &mut impl FnMut(P::Output<'_>)) {
        if time > self.watermark {
            self.watermark = time;
            self.release(self.readiness(), sink);
            self.engine.advance_to(time, sink);
        }
    }

    fn release(
        &mut self,
        is_ready: impl Fn(Timestamp) -> bool,
        sink: &mut impl FnMut(P::Output<'_>),
    ) {
        while let Some((event, time)) = self.buffer.pop_if(self.engine.rules(), &is_ready) {
            self.watermark = self.watermark.max(time);
            self.process(event, time, sink);
        }
    }
}

/// For the other crates of this project. These may change in any release.
#[doc(hidden)]
impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    pub fn __engine(&self) -> &P::Engine<S> {
        &self.engine
    }

    pub fn __engine_mut(&mut self) -> &mut P::Engine<S> {
        &mut self.engine
    }

    pub fn __pattern(&self) -> &P {
        self.engine.rules()
    }

    #[inline]
    pub fn __watermark(&self) -> Timestamp {
        self.watermark
    }

    pub fn __out_of_order(&self) -> TimeDelta {
        self.policy.out_of_order.unwrap_or(self.engine.rules().__timing().out_of_order)
    }

    /// Lets `max_jump` count from where another matcher of the same stream is.
    pub fn __measure_jumps_from(&mut self, other: &Self) {
        if other.support != Support::First {
            self.newest = self.newest.max(other.reached());
        }
    }

    /// How far ahead an event can be without a leap.
    #[inline]
    pub fn __jump(&self) -> TimeDelta {
        self.policy.max_jump.unwrap_or_else(|| DEFAULT_JUMP + self.__out_of_order())
    }

    /// The greatest time of an event that is no suspect, and whether that is the first event. It is
    /// kept up only in a matcher of a connector.
    pub fn __newest(&self) -> (Timestamp, bool) {
        (self.newest, self.support == Support::First)
    }

    /// The first half of `end_log`.
    pub fn __match_last_events(&mut self, mut sink: impl FnMut(P::Output<'_>)) {
        self.match_last_events(Ending::OfLog, &mut sink);
    }

    /// Rejects an event that has leapt if `end_log` would.
    pub fn __reject_odd_leap(&mut self, mut sink: impl FnMut(P::Output<'_>)) {
        self.reject_odd_suspect(&mut sink);
    }

    /// For a connector that has found the date of a buffered event to be wrong.
    #[cfg(feature = "alloc")]
    pub fn __reject_buffered(&mut self, time: Timestamp, mut sink: impl FnMut(P::Output<'_>)) {
        if let Some(event) = self.buffer.remove(self.engine.rules(), time) {
            self.engine.reject(event, Rejection::TooFarAhead, &mut sink);
        }
    }

    /// Like `advance_to`, but the watermark stops at the last deadline or buffered event on the way. A
    /// caller that only guesses the time so makes as few events late as it can.
    pub fn __advance_as_needed(&mut self, until: Timestamp, sink: impl FnMut(P::Output<'_>)) {
        self.__advance_to_deadlines(until, |engine| engine.due(), sink);
    }

    /// The same, with only the deadlines that `due` gives.
    pub fn __advance_to_deadlines(
        &mut self,
        until: Timestamp,
        due: impl Fn(&P::Engine<S>) -> Timestamp,
        mut sink: impl FnMut(P::Output<'_>),
    ) {
        self.hear_of(until, &mut sink);
        let instant = TimeDelta::from_nanos(1);
        loop {
            let waiting = self.buffer.first_time(self.engine.rules());
            let next = waiting.unwrap_or(Timestamp::MAX).min(due(&self.engine));
            match next.max(self.watermark + instant) {
                next if next < until => self.raise_watermark(next, &mut sink),
                _ => return,
            }
        }
    }

    /// No deadline or buffered event is earlier than this.
    pub fn __due(&self) -> Timestamp {
        self.buffer.first_time(self.engine.rules()).unwrap_or(Timestamp::MAX).min(self.engine.due())
    }

    /// Panics if the state contradicts itself.
    pub fn __check_invariants(&self) {
        self.engine.check_invariants();
        self.buffer.check_invariants(self.engine.rules());
    }

    pub fn __pop_buffered(&mut self) -> Option<P::Event> {
        let buffered = self.buffer.pop_if(self.engine.rules(), |_| true);
        buffered.or_else(|| self.suspect.take()).map(|(event, _)| event)
    }
}

impl<P: Rules, S: Storage, C> fmt::Debug for Matcher<P, S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matcher").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
