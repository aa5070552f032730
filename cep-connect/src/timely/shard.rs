//! One worker's matcher, fed in an order that does not depend on when messages arrive.

use std::collections::BTreeMap;

use cep_runtime::__private::Outlined;
use cep_runtime::{Builder, Matcher, Pooled, Rules, Timestamp};

use super::parcel::Worker;
use super::unit::{Epoch, TimeUnit};

pub(super) struct Shard<P: Rules> {
    matcher: Matcher<P, Pooled, fn() -> Timestamp>,
    unit: TimeUnit,
    /// The events of each epoch that the frontier has not passed, with their senders.
    open: BTreeMap<Epoch, Vec<(Worker, P::Event)>>,
}

impl<P: Rules> Shard<P> {
    pub(super) fn new(builder: Builder<P>, unit: TimeUnit) -> Self {
        // With a clock that is always behind, processing time is that of the event's epoch.
        let clock: fn() -> Timestamp = || Timestamp::MIN;
        let matcher = builder.__sharing_time(true, true).build_with_clock(clock);
        Self { matcher, unit, open: BTreeMap::new() }
    }

    pub(super) fn params_mut(&mut self) -> &mut P {
        self.matcher.params_mut()
    }

    pub(super) fn rules(&self) -> &P {
        self.matcher.__pattern()
    }

    pub(super) fn receive(&mut self, epoch: Epoch, sender: Worker, events: Vec<P::Event>) {
        self.open.entry(epoch).or_default().extend(events.into_iter().map(|event| (sender, event)));
    }

    /// Matches the epochs before the frontier, or finishes if there is none. Each output comes with
    /// its epoch.
    pub(super) fn advance(
        &mut self,
        frontier: Option<Epoch>,
        mut sink: impl FnMut(Epoch, P::Output<'_>),
    ) {
        let unit = self.unit;
        let mut report = |sent_in: Epoch, output: P::Output<'_>| {
            let epoch = output.outline().time.map_or(sent_in, |time| unit.epoch_of(time));
            sink(epoch, output);
        };
        while let Some(first) = self.open.first_entry()
            && frontier.is_none_or(|frontier| *first.key() < frontier)
        {
            let (epoch, events) = first.remove_entry();
            let next = self.open.keys().next().copied().into_iter().chain(frontier).min();
            self.match_epoch(epoch, events, next, |output| report(epoch, output));
        }
        match frontier {
            Some(epoch) => self.matcher.advance_to(unit.start_of(epoch), |it| report(epoch, it)),
            None => {
                let reached = self.output_frontier();
                self.matcher.finish(|output| report(reached, output));
            }
        }
    }

    /// No further output has an epoch before this.
    pub(super) fn output_frontier(&self) -> Epoch {
        self.unit.epoch_of(self.matcher.output_watermark())
    }

    /// `next` is the first later epoch that can have events.
    fn match_epoch(
        &mut self,
        epoch: Epoch,
        mut events: Vec<(Worker, P::Event)>,
        next: Option<Epoch>,
        mut sink: impl FnMut(P::Output<'_>),
    ) {
        let complete_until = next.map_or(Timestamp::MAX, |next| self.unit.start_of(next));
        self.matcher.advance_to(self.unit.start_of(epoch), &mut sink);
        events.sort_by_key(|(sender, event)| (self.matcher.__pattern().__time(event), *sender));
        for (_, event) in events {
            let time = self.matcher.__pattern().__time(&event);
            self.matcher.push(event, &mut sink);
            // The rest are no earlier, and a large epoch would not fit in the matcher's buffer.
            if let Some(time) = time {
                let (confirmed, _) = self.matcher.__newest();
                self.matcher.advance_to(time.min(confirmed).min(complete_until), &mut sink);
            }
        }
    }
}
