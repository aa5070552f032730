//! The stream that the user polls.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use cep_runtime::{KeyState, Matcher, Rules, StatefulMatcher, Timestamp};
use futures_core::Stream;

use super::feed::{Ending, Feed, Step};

enum Call<E> {
    Push(E),
    AdvanceTo(Timestamp),
    /// The buffered event of this time has a wrong date.
    Reject(Timestamp),
    End(Ending),
}

/// The steps after which other tasks get a turn, as many as tokio gives a task on its own channels.
const TURN: u32 = 128;

/// A stream of values of type `T`, which `F` makes from the outputs of the matcher `M`.
///
/// It reads its sources only while it is polled and no output is waiting. Every event that it has
/// read is in the matcher, so a call of `next` can be cancelled without loss.
#[must_use = "a stream does nothing unless it is polled"]
pub struct Outputs<S, M, F, T> {
    feed: Feed<S>,
    matcher: M,
    map: F,
    waiting: VecDeque<T>,
    /// Since the task last gave way.
    steps: u32,
}

// Only the sources are pinned, each in its own box.
impl<S, M, F, T> Unpin for Outputs<S, M, F, T> {}

impl<S, M, F, T> Outputs<S, M, F, T> {
    pub(super) fn new(feed: Feed<S>, matcher: M, map: F) -> Self {
        Self { feed, matcher, map, waiting: VecDeque::new(), steps: 0 }
    }

    /// The matcher, for its counts or a snapshot.
    pub fn matcher(&self) -> &M {
        &self.matcher
    }

    /// The matcher, to set parameters or restore a snapshot.
    pub fn matcher_mut(&mut self) -> &mut M {
        &mut self.matcher
    }

    /// How many values have been made and not yet taken. They are in no snapshot, so take one when
    /// this is 0.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// `call` gives the matcher one call.
    fn poll_with<P>(
        &mut self,
        context: &mut Context<'_>,
        plain: impl Fn(&M) -> &Matcher<P>,
        call: impl Fn(&mut Self, Call<P::Event>),
    ) -> Poll<Option<T>>
    where
        P: Rules,
        S: Stream<Item = P::Event>,
    {
        while self.steps < TURN {
            self.steps += 1;
            if let Some(value) = self.waiting.pop_front() {
                return Poll::Ready(Some(value));
            }
            match self.feed.poll_step(context, plain(&self.matcher)) {
                Poll::Ready(Some(Step::Event { event, arrival, refuted })) => {
                    if let Some(time) = refuted {
                        call(self, Call::Reject(time));
                    }
                    if let Some(time) = arrival {
                        call(self, Call::AdvanceTo(time));
                    }
                    call(self, Call::Push(event));
                    let watermark = self.feed.watermark();
                    call(self, Call::AdvanceTo(watermark));
                }
                Poll::Ready(Some(Step::Watermark(time))) => call(self, Call::AdvanceTo(time)),
                Poll::Ready(Some(Step::End(ending))) => call(self, Call::End(ending)),
                Poll::Ready(None) => return Poll::Ready(None),
                Poll::Pending => {
                    self.steps = 0;
                    return Poll::Pending;
                }
            }
        }
        self.steps = 0;
        context.waker().wake_by_ref();
        Poll::Pending
    }
}

impl<S, P, F, I> Stream for Outputs<S, Matcher<P>, F, I::Item>
where
    S: Stream<Item = P::Event>,
    P: Rules,
    F: FnMut(P::Output<'_>) -> I,
    I: IntoIterator,
{
    type Item = I::Item;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<I::Item>> {
        let call = |Self { matcher, map, waiting, .. }: &mut Self, call| {
            let sink = |output: P::Output<'_>| waiting.extend(map(output));
            match call {
                Call::Push(event) => matcher.push(event, sink),
                Call::AdvanceTo(time) => matcher.advance_to(time, sink),
                Call::Reject(time) => matcher.__reject_buffered(time, sink),
                Call::End(Ending::OfTime) => matcher.finish(sink),
                Call::End(Ending::OfLog) => matcher.end_log(sink),
            }
        };
        self.get_mut().poll_with(context, |matcher| matcher, call)
    }
}

impl<S, P, T, F, I> Stream for Outputs<S, StatefulMatcher<P, T>, F, I::Item>
where
    S: Stream<Item = P::Event>,
    P: Rules,
    F: FnMut(P::Output<'_>, KeyState<'_, T>) -> I,
    I: IntoIterator,
{
    type Item = I::Item;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<I::Item>> {
        let call = |Self { matcher, map, waiting, .. }: &mut Self, call| {
            let sink = |output: P::Output<'_>, state: KeyState<'_, T>| {
                waiting.extend(map(output, state));
            };
            match call {
                Call::Push(event) => matcher.push(event, sink),
                Call::AdvanceTo(time) => matcher.advance_to(time, sink),
                Call::Reject(time) => matcher.__reject_buffered(time, sink),
                Call::End(Ending::OfTime) => matcher.finish(sink),
                Call::End(Ending::OfLog) => matcher.end_log(sink),
            }
        };
        self.get_mut().poll_with(context, StatefulMatcher::matcher, call)
    }
}

impl<S, M: fmt::Debug, F, T> fmt::Debug for Outputs<S, M, F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Outputs");
        fields.field("matcher", &self.matcher).field("waiting", &self.waiting());
        fields.finish_non_exhaustive()
    }
}
