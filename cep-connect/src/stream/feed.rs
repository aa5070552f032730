//! Decides what the matcher gets next.

use std::any::TypeId;
use std::task::{Context, Poll, ready};
use std::time::{Duration, SystemTime};

use cep_runtime::__private::prelude::On;
use cep_runtime::{Matcher, Pattern, TimeDelta, Timestamp};
use futures_core::Stream;

use super::inputs::Inputs;
use super::quiet::IdleTimer;

#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    OfTime,
    OfLog,
}

#[derive(Debug)]
pub(super) struct Options {
    pub(super) idle_timeout: Option<Duration>,
    pub(super) read_ahead: usize,
    pub(super) ending: Option<Ending>,
}

pub(super) enum Step<E> {
    Event {
        event: E,
        /// In processing time with a timer, the matcher is first advanced to this.
        arrival: Option<Timestamp>,
        /// The time of an earlier event, which this one shows to be wrong.
        refuted: Option<Timestamp>,
    },
    Watermark(Timestamp),
    End(Ending),
}

pub(super) struct Feed<S> {
    inputs: Inputs<S>,
    timer: Option<IdleTimer>,
    lag: TimeDelta,
    is_processing_time: bool,
    /// How far the matcher was at the first poll, since it may have been restored.
    start: Option<Timestamp>,
    ending: Option<Ending>,
}

impl<S: Stream> Feed<S> {
    pub(super) fn new<P: Pattern>(streams: Vec<S>, options: Options, matcher: &Matcher<P>) -> Self {
        Self {
            inputs: Inputs::new(streams, options.read_ahead),
            timer: options.idle_timeout.map(IdleTimer::new),
            lag: matcher.__out_of_order(),
            is_processing_time: TypeId::of::<P::Arrivals>() == TypeId::of::<On>(),
            start: None,
            ending: options.ending,
        }
    }

    pub(super) fn poll_step<P: Pattern<Event = S::Item>>(
        &mut self,
        context: &mut Context<'_>,
        matcher: &Matcher<P>,
    ) -> Poll<Option<Step<S::Item>>> {
        let watermark = matcher.__watermark();
        let start = *self.start.get_or_insert_with(|| matcher.output_watermark());
        match self.inputs.poll_event(context) {
            Poll::Ready(Some(event)) => {
                self.inputs.wake();
                let time = matcher.__pattern().time(&event).filter(|_| !self.inputs.is_one());
                let refuted =
                    time.and_then(|it| self.inputs.accept(it, watermark, matcher.__jump()));
                Poll::Ready(Some(Step::Event { event, arrival: self.present(), refuted }))
            }
            // Sources that end together raise no watermark, so that they can go on after a restart.
            Poll::Ready(None) => Poll::Ready(self.ending.take().map(Step::End)),
            Poll::Pending => {
                let newest = self.newest(matcher).max(start);
                let of_sources = self.inputs.slowest().unwrap_or(newest) - self.lag;
                if of_sources > watermark {
                    return Poll::Ready(Some(Step::Watermark(of_sources)));
                }
                let Some(timer) = &mut self.timer else { return Poll::Pending };
                ready!(timer.poll_tick(context, &mut self.inputs));
                let of_events = match self.inputs.all_quiet_since() {
                    Some(since) if newest > Timestamp::MIN => {
                        timer.watermark(newest, since, self.lag)
                    }
                    _ => watermark,
                };
                Poll::Ready(Some(Step::Watermark(self.present().unwrap_or(of_events))))
            }
        }
    }

    /// That of the slowest of several sources.
    pub(super) fn watermark(&self) -> Timestamp {
        self.inputs.slowest().map_or(Timestamp::MIN, |slowest| slowest - self.lag)
    }

    /// The time from which a silence counts. A first event that lies far in the future does not set it.
    fn newest<P: Pattern>(&self, matcher: &Matcher<P>) -> Timestamp {
        let (newest, is_first) =
            if self.inputs.is_one() { matcher.__newest() } else { self.inputs.newest() };
        let is_wrong = is_first && newest - Timestamp::from(SystemTime::now()) > matcher.__jump();
        if is_wrong { Timestamp::MIN } else { newest }
    }

    fn present(&mut self) -> Option<Timestamp> {
        self.timer.as_mut().filter(|_| self.is_processing_time).map(IdleTimer::present)
    }
}
