//! The timer that stands in for events.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, SystemTime};

use cep_runtime::{TimeDelta, Timestamp};
use futures_core::Stream;
use tokio::time::{Instant, Sleep, sleep_until};

use super::attention::{Attended, Attention};
use super::inputs::Inputs;

pub(super) struct IdleTimer {
    timeout: Duration,
    attention: Attention,
    /// Made on first use, since only then is there sure to be a runtime.
    sleep: Option<Pin<Box<Sleep>>>,
    last_tick: Option<Attended>,
    /// One moment on both clocks.
    origin: Option<(Instant, Timestamp)>,
}

impl IdleTimer {
    pub(super) fn new(timeout: Duration) -> Self {
        let attention = Attention::new(timeout);
        Self { timeout, attention, sleep: None, last_tick: None, origin: None }
    }

    pub(super) fn now(&mut self) -> Attended {
        self.attention.now()
    }

    /// Ready when a source has turned idle, and once each timeout while all are.
    ///
    /// Only the timer decides that. When a task has used up its turn, tokio's channels look empty,
    /// but then its timers do not fire either.
    pub(super) fn poll_tick<S: Stream>(
        &mut self,
        context: &mut Context<'_>,
        inputs: &mut Inputs<S>,
    ) -> Poll<()> {
        let deadline = match inputs.all_quiet_since() {
            Some(since) => self.last_tick.unwrap_or(since).checked_add(self.timeout),
            None => inputs.next_idle_at(self.timeout),
        };
        let Some(deadline) = deadline else { return Poll::Pending };
        let now = loop {
            let Some(next) = self.attention.next_poll(deadline) else { return Poll::Pending };
            let sleep = self.sleep.get_or_insert_with(|| Box::pin(sleep_until(next)));
            if sleep.deadline() != next {
                sleep.as_mut().reset(next);
            }
            ready!(sleep.as_mut().poll(context));
            let now = self.attention.now();
            if now >= deadline {
                break now;
            }
        };
        inputs.mark_idle(self.timeout, now);
        self.last_tick = Some(now);
        Poll::Ready(())
    }

    /// Event time is taken to have run on with the clock, and an event to be this much overdue at most.
    pub(super) fn watermark(
        &mut self,
        newest: Timestamp,
        since: Attended,
        lag: TimeDelta,
    ) -> Timestamp {
        newest + TimeDelta::from(self.now() - since) - lag.max(self.timeout.into())
    }

    /// Processing time. It keeps up with tokio's clock, which tests can pause and move on.
    pub(super) fn present(&mut self) -> Timestamp {
        let system = Timestamp::from(SystemTime::now());
        let (instant, time) = *self.origin.get_or_insert_with(|| (Instant::now(), system));
        system.max(time + TimeDelta::from(instant.elapsed()))
    }
}
