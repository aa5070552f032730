//! Where a set is in its input: all of a matcher's state that is not a rule's.

use alloc::vec::Vec;

use crate::leap::Support;
use crate::matcher::Matcher;
use crate::rules::{Matching, Rules};
use crate::stats::Stats;
use crate::storage::Storage;
use crate::time::Timestamp;

/// Its serde form is part of the format of snapshots. Times are in nanoseconds.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stream<E> {
    pub watermark: i128,
    pub(super) newest: i128,
    pub finished: bool,
    pub(super) support: Support,
    /// The first event, while it can be taken back and is not buffered.
    pub first: Option<E>,
    pub suspect: Option<(i128, E)>,
    /// In the order in which they are to be matched.
    pub buffered: Vec<(i128, E)>,
    pub counts: EventCounts,
}

#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EventCounts {
    pub events: u64,
    pub late: u64,
    pub rejected: u64,
}

impl EventCounts {
    pub fn zip(self, other: Self, join: fn(u64, u64) -> u64) -> Self {
        Self {
            events: join(self.events, other.events),
            late: join(self.late, other.late),
            rejected: join(self.rejected, other.rejected),
        }
    }
}

impl<E> Stream<E> {
    pub fn map<F, X>(self, mut convert: impl FnMut(E) -> Result<F, X>) -> Result<Stream<F>, X> {
        let Self { watermark, newest, finished, support, first, suspect, buffered, counts } = self;
        let first = first.map(&mut convert).transpose()?;
        let mut timed = |(time, event)| convert(event).map(|event| (time, event));
        let suspect = suspect.map(&mut timed).transpose()?;
        let buffered = buffered.into_iter().map(timed).collect::<Result<_, _>>()?;
        Ok(Stream { watermark, newest, finished, support, first, suspect, buffered, counts })
    }

    /// Passes over the events that `convert` does not take. Those that were waiting count as rejected.
    pub fn filter_map<F>(self, mut convert: impl FnMut(Option<i128>, E) -> Option<F>) -> Stream<F> {
        let pending = self.pending();
        let Self { watermark, newest, finished, support, first, suspect, buffered, counts } = self;
        let had_first = first.is_some();
        let first = first.and_then(|event| convert(None, event));
        let mut timed = |(time, event)| Some((time, convert(Some(time), event)?));
        let suspect = suspect.and_then(&mut timed);
        let buffered = buffered.into_iter().filter_map(timed).collect();
        let mut stream =
            Stream { watermark, newest, finished, support, first, suspect, buffered, counts };
        stream.counts.rejected = counts.rejected.saturating_add(pending - stream.pending());
        if stream.pending() < pending || had_first != stream.first.is_some() {
            stream.trust_first();
        }
        stream
    }

    /// The events that wait.
    pub fn pending(&self) -> u64 {
        self.buffered.len() as u64 + u64::from(self.suspect.is_some())
    }

    /// The first event can be taken back only by a matcher whose rules have seen no other.
    pub fn trust_first(&mut self) {
        if self.support == Support::First {
            (self.support, self.first) = (Support::Sparse, None);
        }
    }
}

/// What the engine of a set knows of its stream.
pub trait Streaming<R: Rules>: Matching<R> {
    /// The events that were offered to no rule.
    fn rejected(&self) -> u64;

    /// `first` is the first event if that has been offered, or `None` inside if it is yet to be.
    fn resume(&mut self, rejected: u64, first: Option<Option<R::Event>>);

    /// Lets each rule report what a restore has left it.
    fn report_losses(&mut self, now: Timestamp, sink: &mut dyn FnMut(R::Output<'_>));
}

#[doc(hidden)]
impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    /// It lacks what only the engine knows: the first event, and the count of the rejected.
    pub fn __stream(&self) -> Stream<&P::Event> {
        let buffered = self.buffer.in_order(self.engine.rules()).into_iter();
        Stream {
            watermark: self.watermark.as_nanos(),
            newest: self.newest.as_nanos(),
            finished: self.is_finished,
            support: self.support,
            first: None,
            suspect: self.suspect.as_ref().map(|(event, time)| (time.as_nanos(), event)),
            buffered: buffered.map(|(time, event)| (time.as_nanos(), event)).collect(),
            counts: EventCounts { events: self.events, late: self.late, rejected: 0 },
        }
    }

    /// Whether the same calls would from now on give both the same events to match.
    pub fn __is_level_with(&self, other: &Self) -> bool
    where
        P::Event: PartialEq,
    {
        let place =
            |it: &Self| (it.watermark, it.reached(), it.support, it.is_finished, it.buffer.len());
        let is_settled = |it: &Self| it.suspect.is_none() && it.support != Support::First;
        place(self) == place(other)
            && is_settled(self)
            && is_settled(other)
            && self.__stream().buffered == other.__stream().buffered
    }
}

#[doc(hidden)]
impl<P: Rules<Engine<S>: Streaming<P>>, S: Storage, C> Matcher<P, S, C> {
    pub fn __counts(&self) -> EventCounts {
        EventCounts { events: self.events, late: self.late, rejected: self.engine.rejected() }
    }

    /// These counts, the buffered events and the watermark.
    pub fn __stats_of_stream(&self, EventCounts { events, late, rejected }: EventCounts) -> Stats {
        Stats { rejected, ..self.stats_of_stream(events, late) }
    }

    /// Forgets the only event so far, without a report.
    pub fn __start_again(&mut self) {
        self.engine.take_back_first();
        self.buffer.clear();
        (self.watermark, self.newest) = (Timestamp::MIN, Timestamp::MIN);
    }

    /// Every event has to have the time that stands beside it.
    pub fn __resume(&mut self, stream: Stream<P::Event>) {
        let Stream { watermark, newest, finished, support, first, suspect, buffered, counts } =
            stream;
        self.engine.resume(counts.rejected, (support == Support::First).then_some(first));
        self.buffer.clear();
        for (time, event) in buffered {
            self.buffer.push(self.engine.rules(), event, Timestamp::from_nanos(time));
        }
        self.suspect = suspect.map(|(time, event)| (event, Timestamp::from_nanos(time)));
        (self.watermark, self.newest) =
            (Timestamp::from_nanos(watermark), Timestamp::from_nanos(newest));
        (self.is_finished, self.support) = (finished, support);
        (self.events, self.late) = (counts.events, counts.late);
        if !self.policy.guards_leaps() {
            self.trust_first();
        }
        self.choose_path();
    }
}
