//! Decides what the matcher gets next.

use std::any::TypeId;
use std::mem::take;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use cep_runtime::__private::prelude::On;
use cep_runtime::{Matcher, Pattern, TimeDelta, Timestamp};
use futures_core::Stream;

use super::inputs::Inputs;
use super::quiet::IdleTimer;

#[derive(Debug)]
pub(super) struct Options {
    pub(super) idle_timeout: Option<Duration>,
    pub(super) read_ahead: usize,
    pub(super) finishes: bool,
}

pub(super) enum Step<E> {
    /// In processing time with a timer, the matcher is first advanced to the `arrival`.
    Event {
        event: E,
        arrival: Option<Timestamp>,
    },
    Watermark(Timestamp),
    End,
}

pub(super) struct Feed<S> {
    inputs: Inputs<S>,
    timer: Option<IdleTimer>,
    lag: TimeDelta,
    is_processing_time: bool,
    /// The greatest time seen. Set by the first poll, which may find a restored matcher.
    newest: Option<Timestamp>,
    /// Of the event being pushed.
    offered: Timestamp,
    has_to_finish: bool,
}

impl<S: Stream> Feed<S> {
    pub(super) fn new<P: Pattern>(streams: Vec<S>, options: Options, matcher: &Matcher<P>) -> Self {
        Self {
            inputs: Inputs::new(streams, options.read_ahead),
            timer: options.idle_timeout.map(IdleTimer::new),
            lag: matcher.__out_of_order(),
            is_processing_time: TypeId::of::<P::Arrivals>() == TypeId::of::<On>(),
            newest: None,
            offered: Timestamp::MIN,
            has_to_finish: options.finishes,
        }
    }

    pub(super) fn poll_step<P: Pattern<Event = S::Item>>(
        &mut self,
        context: &mut Context<'_>,
        matcher: &Matcher<P>,
    ) -> Poll<Option<Step<S::Item>>> {
        let watermark = matcher.stats().watermark;
        let newest = *self.newest.get_or_insert(watermark);
        match self.inputs.poll_event(context) {
            Poll::Ready(Some(event)) => {
                self.offered = matcher.__pattern().time(&event).unwrap_or(Timestamp::MIN);
                Poll::Ready(Some(Step::Event { event, arrival: self.present() }))
            }
            // Sources that end together raise no watermark, so that they can go on after a restart.
            Poll::Ready(None) => Poll::Ready(take(&mut self.has_to_finish).then_some(Step::End)),
            Poll::Pending => {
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

    /// Counts the event just pushed for its source, and gives the watermark.
    pub(super) fn accept(&mut self) -> Timestamp {
        self.inputs.accept(self.offered);
        self.newest = self.newest.max(Some(self.offered));
        self.inputs.slowest().map_or(Timestamp::MIN, |slowest| slowest - self.lag)
    }

    fn present(&mut self) -> Option<Timestamp> {
        self.timer.as_mut().filter(|_| self.is_processing_time).map(IdleTimer::present)
    }
}
