//! Telling a wrong date from a real pause, without a clock.
//!
//! An event that *leaps* far ahead of the stream is a *suspect*. It waits outside the engine until the
//! next event confirms or refutes it. The first event has nothing to be ahead of, so it is matched at
//! once. It is taken back if the next two are both far behind it.

use crate::matcher::Matcher;
use crate::output::Rejection;
use crate::rules::{Matching, Rules};
use crate::storage::Storage;

use crate::time::{TimeDelta, Timestamp};

/// Well under a year, so that a wrong year is a leap even in a stream with some disorder.
pub const DEFAULT_JUMP: TimeDelta = TimeDelta::from_secs(300 * 86_400);

/// Whether an event at `next` shows that time has leapt `from` one instant `to` another.
pub fn confirms(from: Timestamp, to: Timestamp, next: Timestamp, jump: TimeDelta) -> bool {
    to - next <= jump && to - next <= next - from
}

/// How well the stream's time is supported.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Support {
    /// It rests on the first event, which can still be taken back.
    First,
    /// No event has come, or the latest has leapt itself. In such a stream a leap is nothing odd.
    Sparse,
    Firm,
}

impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    /// The greatest time that is taken to be true.
    #[inline]
    pub(crate) fn reached(&self) -> Timestamp {
        self.newest.max(self.watermark)
    }

    /// Whether an event has to be [examined](Self::examine).
    #[inline]
    pub(crate) fn is_in_question(&self, time: Timestamp) -> bool {
        self.policy.guards_leaps()
            && (self.support != Support::Firm || time - self.reached() > self.__jump())
            || self.suspect.is_some()
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn examine(
        &mut self,
        event: P::Event,
        time: Timestamp,
        sink: &mut impl FnMut(P::Output<'_>),
    ) {
        self.judge_suspect(time, sink);
        let (reached, jump) = (self.reached(), self.__jump());
        let doubts_first =
            self.support == Support::First && time < self.watermark && reached - time > jump;
        if self.suspect.is_some() || !self.policy.guards_leaps() {
            self.reorder(event, time, sink);
        } else if reached == Timestamp::MIN {
            self.take_first(event, time, sink);
        } else if time - reached > jump || doubts_first {
            self.suspect = Some((event, time));
        } else {
            self.trust_first();
            self.support = Support::Firm;
            self.reorder(event, time, sink);
        }
        self.choose_path();
    }

    /// A late event says nothing about a suspect that is ahead, as its own date may be the wrong one.
    fn judge_suspect(&mut self, next: Timestamp, sink: &mut impl FnMut(P::Output<'_>)) {
        let Some((_, time)) = self.suspect else { return };
        let (reached, jump) = (self.reached(), self.__jump());
        if time < self.watermark {
            if confirms(time, reached, next, jump) {
                self.trust_first();
            }
            self.accept_suspect(sink);
        } else if confirms(reached, time, next, jump) {
            self.accept_suspect(sink);
        } else if next >= self.watermark {
            self.reject_suspect(sink);
        }
    }

    /// Weighs a watermark that the caller gives.
    pub(crate) fn hear_of(&mut self, watermark: Timestamp, sink: &mut impl FnMut(P::Output<'_>)) {
        if watermark > self.watermark && (self.support == Support::First || self.suspect.is_some())
        {
            self.trust_first();
            if self.suspect.as_ref().is_some_and(|(_, time)| *time - watermark <= self.__jump()) {
                self.accept_suspect(sink);
            }
        }
    }

    /// For when no event will come to judge the suspect. It stays if its leap is nothing odd, or if a
    /// run that outlasts the leap may be waiting for it.
    pub(crate) fn reject_odd_suspect(&mut self, sink: &mut impl FnMut(P::Output<'_>)) {
        let Some((event, time)) = &self.suspect else { return };
        if self.support == Support::Firm && !self.engine.awaits(event, *time - self.reached()) {
            self.reject_suspect(sink);
        }
    }

    /// Matches the suspect. One that is behind the first event takes its place, or else is late.
    pub(crate) fn accept_suspect(&mut self, sink: &mut impl FnMut(P::Output<'_>)) {
        let Some((event, time)) = self.suspect.take() else { return };
        if time >= self.watermark {
            self.trust_first();
            self.support = Support::Sparse;
            self.reorder(event, time, sink);
        } else if self.support == Support::First {
            self.take_back_first(sink);
            self.take_first(event, time, sink);
        } else {
            self.reorder(event, time, sink);
        }
    }

    fn reject_suspect(&mut self, sink: &mut impl FnMut(P::Output<'_>)) {
        if let Some((event, _)) = self.suspect.take() {
            self.engine.reject(event, Rejection::TooFarAhead, sink);
        }
    }

    fn take_first(
        &mut self,
        event: P::Event,
        time: Timestamp,
        sink: &mut impl FnMut(P::Output<'_>),
    ) {
        self.support = Support::First;
        self.raise_watermark_for(time, sink);
        if let Some(event) = self.engine.expect_first(event, self.readiness()(time).then_some(time))
        {
            self.reorder(event, time, sink);
        }
    }

    pub(crate) fn trust_first(&mut self) {
        if self.support == Support::First {
            self.support = Support::Sparse;
            self.engine.trust_first();
        }
    }

    fn take_back_first(&mut self, sink: &mut impl FnMut(P::Output<'_>)) {
        let event = self.engine.take_back_first().or_else(|| self.__pop_buffered());
        (self.watermark, self.newest) = (Timestamp::MIN, Timestamp::MIN);
        if let Some(event) = event {
            self.engine.reject(event, Rejection::TooFarAhead, sink);
        }
    }
}
