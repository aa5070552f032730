//! Which source to read next, and how far each has got.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use cep_runtime::__private::confirms;
use cep_runtime::{TimeDelta, Timestamp};
use futures_core::Stream;

use super::attention::Attended;

struct Source<S> {
    /// `None` once it has ended.
    stream: Option<Pin<Box<S>>>,
    /// The greatest time of its events, but for one that is suspect.
    newest: Timestamp,
    /// The time of its latest event, if that has leapt and nothing has confirmed it.
    suspect: Option<Timestamp>,
    /// The events read from it since it got ahead of the slowest source.
    lead: usize,
    /// When it was first asked in vain.
    quiet_since: Option<Attended>,
    is_idle: bool,
}

impl<S> Source<S> {
    fn is_active(&self) -> bool {
        self.stream.is_some() && !self.is_idle
    }

    fn idle_at(&self, timeout: Duration) -> Option<Attended> {
        self.quiet_since.filter(|_| self.is_active())?.checked_add(timeout)
    }
}

pub(super) struct Inputs<S> {
    sources: Vec<Source<S>>,
    read_ahead: usize,
    /// The source of the latest event. The others are asked before it.
    current: usize,
}

impl<S: Stream> Inputs<S> {
    pub(super) fn new(streams: Vec<S>, read_ahead: usize) -> Self {
        let source = |stream| Source {
            stream: Some(Box::pin(stream)),
            newest: Timestamp::MIN,
            suspect: None,
            lead: 0,
            quiet_since: None,
            is_idle: false,
        };
        let current = streams.len().saturating_sub(1);
        Self { sources: streams.into_iter().map(source).collect(), read_ahead, current }
    }

    /// An event from any source that is not too far ahead, or `None` when all have ended.
    pub(super) fn poll_event(
        &mut self,
        context: &mut Context<'_>,
        mut now: impl FnMut() -> Attended,
    ) -> Poll<Option<S::Item>> {
        'sweep: loop {
            let slowest = self.slowest().unwrap_or(Timestamp::MAX);
            let is_silent = |it: &Source<S>| it.newest == Timestamp::MIN && it.suspect.is_none();
            let awaits_first = self.sources.iter().any(|it| it.is_active() && is_silent(it));
            let (after, count) = (self.current + 1, self.sources.len());
            for index in (after..count).chain(0..after.min(count)) {
                let source = &mut self.sources[index];
                let Some(stream) = &mut source.stream else { continue };
                let is_ahead =
                    source.newest > slowest || (awaits_first && source.suspect.is_some());
                if !is_ahead {
                    source.lead = 0;
                } else if source.lead >= self.read_ahead && !source.is_idle {
                    source.quiet_since = None;
                    continue;
                }
                let Poll::Ready(next) = stream.as_mut().poll_next(context) else {
                    source.quiet_since.get_or_insert(now());
                    continue;
                };
                if next.is_some() {
                    source.lead += usize::from(is_ahead);
                    self.current = index;
                    return Poll::Ready(next);
                }
                source.stream = None;
                source.quiet_since.get_or_insert(now());
                // It may have been the one that others waited for.
                continue 'sweep;
            }
            let is_open = self.sources.iter().any(|source| source.stream.is_some());
            return if is_open { Poll::Pending } else { Poll::Ready(None) };
        }
    }

    /// Notes that the source of the latest event is not quiet.
    pub(super) fn wake(&mut self) {
        let source = &mut self.sources[self.current];
        (source.quiet_since, source.is_idle) = (None, false);
    }

    /// Counts the time of the latest event for its source. Gives a time that this shows to be wrong.
    ///
    /// Any source can confirm a leap, but only its own can refute it: sources may be years apart.
    pub(super) fn accept(
        &mut self,
        time: Timestamp,
        watermark: Timestamp,
        jump: TimeDelta,
    ) -> Option<Timestamp> {
        if time < watermark {
            return None;
        }
        let is_near = |other: Timestamp| other - time <= jump && time - other <= jump;
        let mut has_company = false;
        for (index, other) in self.sources.iter_mut().enumerate() {
            if index != self.current {
                let confirmed = other.suspect.take_if(|suspect| is_near(*suspect));
                other.newest = other.newest.max(confirmed.unwrap_or(Timestamp::MIN));
                has_company |= is_near(other.newest);
            }
        }
        let source = &mut self.sources[self.current];
        let reached = source.newest.max(watermark);
        let mut refuted = source.suspect.take();
        let confirmed = refuted.take_if(|suspect| confirms(reached, *suspect, time, jump));
        source.newest = source.newest.max(confirmed.unwrap_or(Timestamp::MIN));
        if has_company || time - source.newest.max(watermark) <= jump {
            source.newest = source.newest.max(time);
            return refuted;
        }
        source.suspect = Some(time);
        // Two events that are far from all others do not show which of them is wrong.
        refuted.filter(|_| reached > Timestamp::MIN)
    }

    /// The greatest time seen, and whether it is only that of a first event.
    pub(super) fn newest(&self) -> (Timestamp, bool) {
        let confirmed = self.sources.iter().map(|source| source.newest).max();
        let first = self.sources.iter().filter_map(|source| source.suspect).min();
        match confirmed.filter(|&time| time > Timestamp::MIN) {
            Some(time) => (time, false),
            None => (first.unwrap_or(Timestamp::MIN), true),
        }
    }

    pub(super) fn is_one(&self) -> bool {
        self.sources.len() == 1
    }

    /// How far the slowest source has got, unless all are idle or have ended.
    pub(super) fn slowest(&self) -> Option<Timestamp> {
        self.sources.iter().filter(|source| source.is_active()).map(|source| source.newest).min()
    }

    /// When the last source fell quiet, if all are idle or have ended.
    pub(super) fn all_quiet_since(&self) -> Option<Attended> {
        let latest = self.sources.iter().filter_map(|source| source.quiet_since).max();
        latest.filter(|_| self.slowest().is_none())
    }

    /// When the next source turns idle, if none gives an event.
    pub(super) fn next_idle_at(&self, timeout: Duration) -> Option<Attended> {
        self.sources.iter().filter_map(|source| source.idle_at(timeout)).min()
    }

    pub(super) fn mark_idle(&mut self, timeout: Duration, now: Attended) {
        for source in &mut self.sources {
            source.is_idle |= source.idle_at(timeout).is_some_and(|at| at <= now);
        }
    }
}
