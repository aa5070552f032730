//! One pattern of a set.

use alloc::boxed::Box;
use alloc::vec::Vec;

use core::convert::Infallible;

use super::{Memo, Stream};
use crate::builder::Builder;
use crate::matcher::Matcher;
use crate::output::Output;
use crate::param::{Assignment, ParamError};
use crate::pattern::Pattern;
use crate::rules::{Matching, Setup};
use crate::stats::Stats;
use crate::storage::Pooled;
use crate::strategy::Ending;
use crate::time::{Clock, TimeDelta, Timestamp};

/// The clock of a matcher that is told the time.
pub struct Stopped;

impl Clock for Stopped {
    fn now(&mut self) -> Timestamp {
        Timestamp::MIN
    }
}

/// A rule on the set's events gets them in order, so only a rule on an `emit` uses its matcher's buffer.
pub struct Rule<P: Pattern> {
    pub matcher: Matcher<P, Pooled, Stopped>,
    /// What its source has just emitted. It is empty between two calls of the set.
    pub inbox: Vec<P::Event>,
    feeds_others: bool,
    /// What a restore has yet to report. The next call does that.
    #[cfg(feature = "serde")]
    pub(super) losses: Option<Box<crate::strategy::Losses>>,
}

#[derive(Clone, Copy)]
pub enum Call {
    /// Takes in the inbox, and moves time on.
    AdvanceTo(Timestamp),
    /// The same, and then ends the input.
    End(Ending, Timestamp),
}

/// What a set has to know of a rule while it leaves it alone.
#[derive(Clone, Copy, PartialEq)]
pub struct Status {
    /// Before this, time does nothing to it.
    pub due: Timestamp,
    /// When its earliest held match completed, or else the end of time.
    pub held: Timestamp,
    pub has_runs: bool,
}

impl<P: Pattern> Rule<P> {
    pub fn new(pattern: P) -> Self {
        let matcher =
            Builder::<P>::__new().__sharing_time(true, false).__build_for(pattern, Stopped);
        Self {
            matcher,
            inbox: Vec::new(),
            feeds_others: false,
            #[cfg(feature = "serde")]
            losses: None,
        }
    }

    pub fn initial() -> Box<Self> {
        Box::new(Self::new(crate::builder::initial()))
    }

    /// With the same parameters, and no runs.
    pub fn anew(&self) -> Box<Self>
    where
        P: Clone,
    {
        Box::new(Self::new(self.pattern().clone()))
    }

    #[inline(always)]
    pub fn pattern(&self) -> &P {
        self.matcher.engine.rules()
    }

    /// Whether the event may concern a run that is still alive after a `pause`.
    pub fn awaits(&self, event: &P::Event, pause: TimeDelta) -> bool {
        self.matcher.engine.awaits(event, pause)
    }

    /// False only if its status is as before, and it feeds no other rule.
    #[inline(never)]
    pub fn offer(
        &mut self,
        event: P::Held,
        time: Timestamp,
        mut memo: Option<&mut Memo>,
        sink: &mut impl FnMut(Output<'_, P>),
    ) -> bool {
        // A rule that has just begun may have to pass over restored events; see `restoring`.
        if time < self.matcher.watermark {
            return false;
        }
        let before = self.status_of_runs();
        let matcher = &mut self.matcher;
        (matcher.events, matcher.watermark) = (matcher.events + 1, time);
        let mut swap_memos = |pattern: &mut P| {
            if let (Some(own), Some(lent)) = (pattern.memo_mut(), &mut memo) {
                core::mem::swap(own, lent);
            }
        };
        swap_memos(&mut matcher.engine.core.pattern);
        matcher.engine.offer(event, time, sink);
        swap_memos(&mut matcher.engine.core.pattern);
        self.feeds_others || self.status_of_runs() != before
    }

    /// For a rule on the set's events.
    #[inline(never)]
    pub fn call(&mut self, call: Call, sink: &mut impl FnMut(Output<'_, P>)) -> Status {
        let (Call::AdvanceTo(time) | Call::End(_, time)) = call;
        self.report_losses(sink);
        let matcher = &mut self.matcher;
        matcher.watermark = matcher.watermark.max(time);
        match call {
            Call::AdvanceTo(_) => matcher.engine.advance_to(time, sink),
            Call::End(ending, _) => {
                matcher.engine.end_input(ending, time, sink);
                (matcher.watermark, matcher.is_finished) = (Timestamp::MAX, true);
            }
        }
        self.status_of_runs()
    }

    /// For a rule on an `emit`.
    #[inline(never)]
    pub fn call_fed(&mut self, call: Call, sink: &mut impl FnMut(Output<'_, P>)) -> Status {
        let (Call::AdvanceTo(time) | Call::End(_, time)) = call;
        self.report_losses(sink);
        self.inbox.drain(..).for_each(|event| self.matcher.push(event, &mut *sink));
        self.matcher.advance_to(time, &mut *sink);
        if let Call::End(ending, _) = call {
            self.matcher.end_input(ending, sink);
        }
        self.status()
    }

    /// A snapshot from when each pattern of a set had its own watermark has the stream in each of them.
    /// This takes it out of a rule that was restored from one.
    pub fn take_stream(&mut self) -> Stream<P::Event>
    where
        P::Event: Clone,
    {
        let Ok(mut stream) = self.matcher.__stream().map(|it| Ok::<_, Infallible>(it.clone()));
        stream.counts.rejected = core::mem::take(&mut self.matcher.engine.core.reported.rejected);
        while self.matcher.__pop_buffered().is_some() {}
        (self.matcher.events, self.matcher.late) = (0, 0);
        stream
    }

    /// Gives up every run, which lets the held matches go. A rule on the set's events is told the time.
    pub fn give_up_all(&mut self, now: Option<Timestamp>, mut sink: impl FnMut(Output<'_, P>)) {
        self.matcher.engine.give_up_all(now.unwrap_or(self.matcher.watermark), &mut sink);
    }

    #[inline(always)]
    fn report_losses(&mut self, _sink: &mut impl FnMut(Output<'_, P>)) {
        #[cfg(feature = "serde")]
        if let Some(losses) = self.losses.take() {
            self.matcher.engine.conclude(Some(*losses), Some(_sink));
        }
    }

    #[inline(always)]
    fn status_of_runs(&self) -> Status {
        let (engine, census) = (&self.matcher.engine, self.matcher.engine.census());
        let held = census.earliest_held.unwrap_or(Timestamp::MAX);
        Status { due: engine.next_change(), held, has_runs: census.runs > 0 }
    }
}

/// All that needs neither a rule's events nor its outputs.
pub trait AnyRule {
    fn name(&self) -> &str;

    fn status(&self) -> Status;

    /// No deadline or buffered event is earlier than this.
    fn next_deadline(&self) -> Timestamp;

    /// Those of its own matcher, which has seen only the events that were offered to it.
    fn stats(&self) -> Stats;

    fn set_up(&mut self, setup: Setup);

    /// False if it has no such parameter. A trial changes nothing.
    fn assign(&mut self, assignment: Assignment<'_>, is_trial: bool) -> Result<bool, ParamError>;

    /// Says that some rule is on its `emit`, or on its `emit on timeout`.
    fn feed_another(&mut self, is_on_timeout: bool);

    /// Forgets all that it has been given, without a report.
    fn clear(&mut self);

    fn reserve(&mut self);

    fn check_invariants(&self);
}

impl<P: Pattern> AnyRule for Rule<P> {
    fn name(&self) -> &str {
        self.matcher.engine.core.pattern.name()
    }

    fn status(&self) -> Status {
        let status = self.status_of_runs();
        Status { due: status.due.min(self.next_deadline()), ..status }
    }

    fn next_deadline(&self) -> Timestamp {
        let Matcher { engine, buffer, .. } = &self.matcher;
        buffer
            .first_time(engine.rules())
            .map_or(engine.core.due, |first| first.min(engine.core.due))
    }

    fn stats(&self) -> Stats {
        self.matcher.stats()
    }

    fn set_up(&mut self, setup: Setup) {
        let core = &mut self.matcher.engine.core;
        (core.limits, core.reports_timeouts) = (setup.limits, setup.reports_timeouts);
    }

    fn assign(&mut self, assignment: Assignment<'_>, is_trial: bool) -> Result<bool, ParamError> {
        let pattern = self.matcher.params_mut();
        if is_trial { Ok(assignment.check(pattern)?.is_some()) } else { assignment.apply(pattern) }
    }

    fn feed_another(&mut self, is_on_timeout: bool) {
        self.feeds_others = true;
        self.matcher.engine.core.reports_timeouts |= is_on_timeout;
    }

    fn clear(&mut self) {
        while self.matcher.__pop_buffered().is_some() {}
        self.matcher.engine.clear();
        (self.matcher.watermark, self.matcher.newest) = (Timestamp::MIN, Timestamp::MIN);
    }

    fn reserve(&mut self) {
        self.matcher.reserve();
    }

    fn check_invariants(&self) {
        assert!(self.inbox.is_empty(), "what was emitted has been taken in");
        self.matcher.__check_invariants();
    }
}
