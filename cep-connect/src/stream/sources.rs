//! The settings of an adapter.

use std::fmt;
use std::time::Duration;

use cep_runtime::{Builder, KeyState, Matcher, Output, Pattern, Rules, StatefulMatcher};
use futures_core::Stream;

use super::Outputs;
use super::feed::{Ending, Feed, Options};
use crate::OwnedOutput;

type OwnedOutputs<S, P, E> =
    Outputs<S, Matcher<P>, fn(Output<'_, P>) -> Option<OwnedOutput<E>>, OwnedOutput<E>>;

/// Streams of events that are to feed one matcher.
///
/// Each source has its own watermark: the greatest time that it has given, less `out_of_order`. The
/// matcher gets the least of them, leaving out sources that are idle or have ended. The builder's
/// `manual_watermarks` has no effect.
#[must_use]
pub struct Sources<S> {
    streams: Vec<S>,
    options: Options,
}

impl<S: Stream> Sources<S> {
    /// One source or several. Box them if their types differ.
    pub fn new(streams: impl IntoIterator<Item = S>) -> Self {
        let options = Options { idle_timeout: None, read_ahead: 1, ending: Some(Ending::OfTime) };
        Self { streams: streams.into_iter().collect(), options }
    }

    /// Takes a source to be idle when it has had no event for this long (1 ms at least).
    ///
    /// While all are idle, the watermark is raised once each `timeout`: to the greatest time seen,
    /// plus how long they have been quiet, less the greater of `timeout` and `out_of_order`. An event
    /// that then comes with an earlier time is late. In processing time it is raised to the present.
    ///
    /// The outputs must then be polled inside a tokio runtime with timers, or tokio panics.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.options.idle_timeout = Some(timeout.max(Duration::from_millis(1)));
        self
    }

    /// How many more events are read from a source once it is ahead of another in time. They wait in
    /// the matcher's buffer. By default 1.
    pub fn read_ahead(mut self, events: usize) -> Self {
        self.options.read_ahead = events;
        self
    }

    /// Leaves the matcher as it is when the sources have ended, where it would be finished. Its runs
    /// and buffered events can then go into a snapshot.
    pub fn without_finish(mut self) -> Self {
        self.options.ending = None;
        self
    }

    /// Calls [`end_log`](Matcher::end_log) when the sources have ended, in place of `finish`.
    pub fn as_logs(mut self) -> Self {
        self.options.ending = Some(Ending::OfLog);
        self
    }

    /// Gives every output of one pattern, with clones of its events.
    pub fn run<P>(self, builder: Builder<P>) -> OwnedOutputs<S, P, S::Item>
    where
        P: Pattern<Event = S::Item>,
        S::Item: Clone,
    {
        self.run_with(builder, |output| Some(output.into()))
    }

    /// Gives what `map` makes of each output: an `Option`, or any number of values.
    pub fn run_with<P, F, I>(
        self,
        builder: Builder<P>,
        map: F,
    ) -> Outputs<S, Matcher<P>, F, I::Item>
    where
        P: Rules<Event = S::Item>,
        F: FnMut(P::Output<'_>) -> I,
        I: IntoIterator,
    {
        let (feed, matcher) = self.start(builder);
        Outputs::new(feed, matcher, map)
    }

    /// The same, with a `T` for each key, as from [`Matcher::with_state`].
    pub fn run_with_state<P, T, F, I>(
        self,
        builder: Builder<P>,
        lifetime: Duration,
        map: F,
    ) -> Outputs<S, StatefulMatcher<P, T>, F, I::Item>
    where
        P: Rules<Event = S::Item>,
        F: FnMut(P::Output<'_>, KeyState<'_, T>) -> I,
        I: IntoIterator,
    {
        let (feed, matcher) = self.start(builder);
        Outputs::new(feed, matcher.with_state(lifetime), map)
    }

    fn start<P: Rules<Event = S::Item>>(self, builder: Builder<P>) -> (Feed<S>, Matcher<P>) {
        // The matcher's own watermark, and its own search for wrong dates, suit one source.
        let is_one = self.streams.len() == 1;
        let matcher = builder.__sharing_time(!is_one, is_one).build();
        (Feed::new(self.streams, self.options, &matcher), matcher)
    }
}

impl<S> fmt::Debug for Sources<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Sources");
        fields.field("count", &self.streams.len()).field("options", &self.options).finish()
    }
}
