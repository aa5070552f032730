//! Skip strategies: a match is held while an earlier run of its key lives, and drops its rivals
//! when it goes out.

use core::cmp::Ordering;

use super::Engine;
use crate::machine::{Skip, StageId, Switch};
use crate::output::Sink;
use crate::state::{EventId, Held, HeldId, History, KeyId, RunId, Runs, Sequence};
use crate::storage::Storage;
use crate::{Pattern, Timestamp};

impl<P: Pattern, S: Storage> Engine<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn skips(&self) -> bool {
        P::Skips::ON && self.pattern.settings().skip.is_some()
    }

    pub(crate) fn held_matches(&self) -> u32 {
        if P::Skips::ON { P::Skips::get(&self.held).slots.len() } else { 0 }
    }

    /// When the held match that completed first did so.
    pub(crate) fn earliest_held(&self) -> Option<Timestamp> {
        P::Skips::ON.then(|| P::Skips::get(&self.held).earliest_time())?
    }

    fn start_of(&self, id: RunId) -> Sequence {
        self.history.events[self.runs.slots[id].first].sequence()
    }

    /// Holds a match that ends with the event in hand, whose slot is not filled yet.
    pub(super) fn hold_after_event(&mut self, id: RunId, event: EventId, time: Timestamp) {
        self.history.events[event].set_sequence(self.sequence);
        self.hold(id, time);
    }

    pub(super) fn hold(&mut self, id: RunId, time: Timestamp) {
        let held = Held::new(id, self.start_of(id), self.sequence, time);
        self.runs.slots[id].held = true;
        let key = self.runs.slots[id].key;
        let mut root = self.runs.keys.entries[key].skips().held;
        P::Skips::get_mut(&mut self.held).push(
            &mut root,
            held,
            Self::order(&self.runs, &self.history),
        );
        self.runs.keys.entries[key].skips().held = root;
    }

    /// Whether one held match goes out before another.
    fn order(
        runs: &Runs<P::Bits, P::Memory, P::Skips, P::Timers, S>,
        history: &History<P::Event, P::Skips, P::Arrivals, S>,
    ) -> impl Fn(&Held, &Held) -> bool {
        let events = |held: &Held| {
            let run = &runs.slots[held.run];
            history.backwards(run.position.place, run.chain)
        };
        move |one, other| {
            let by_times = (one.start, one.completed).cmp(&(other.start, other.completed));
            by_times.then_with(|| compare_from_start(events(one), events(other))).is_lt()
        }
    }

    /// Settles a key, but with a skip strategy only when all runs have had their turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn settle_after_instant(&mut self, key: KeyId, sink: &mut impl Sink<P>) {
        if !P::Skips::ON {
            return self.settle(key, sink);
        }
        let link = &mut self.runs.keys.entries[key].skips().next_unsettled;
        if link.is_none() {
            *link = Some(key);
            match &mut self.unsettled {
                Some((_, last)) => {
                    self.runs.keys.entries[core::mem::replace(last, key)].skips().next_unsettled =
                        Some(key);
                }
                None => self.unsettled = Some((key, key)),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn settle_instant(&mut self, sink: &mut impl Sink<P>) {
        if !P::Skips::ON {
            return;
        }
        let mut next = self.unsettled.take().map(|(first, _)| first);
        while let Some(key) = next {
            next = self.runs.keys.entries[key]
                .skips()
                .next_unsettled
                .take()
                .filter(|&next| next != key);
            self.settle(key, sink);
        }
    }

    /// Reports the key's held matches, up to the first that a live run started before.
    #[inline(never)]
    pub(super) fn release_held(&mut self, key: KeyId, sink: &mut impl Sink<P>) {
        while let Some(root) = self.runs.keys.entries[key].skips().held {
            let Held { run, start, time, .. } = P::Skips::get(&self.held).slots[root];
            if self.run_started_before(key, start).is_some() {
                return;
            }
            self.report_match(run, time, sink);
            let resume = self.resume_point(run).unwrap_or(start);
            self.unhold(key, root);
            while let Some(rival) = self.run_started_before(key, resume) {
                self.show_skipped(rival, false, time);
                self.end(rival);
            }
            while let Some(rival) = self.match_started_before(key, resume) {
                self.show_skipped(P::Skips::get(&self.held).slots[rival].run, true, time);
                self.unhold(key, rival);
            }
        }
    }

    fn run_started_before(&mut self, key: KeyId, event: Sequence) -> Option<RunId> {
        let oldest = self.runs.keys.entries[key].oldest_run();
        oldest.filter(|&id| self.start_of(id) < event)
    }

    fn match_started_before(&mut self, key: KeyId, event: Sequence) -> Option<HeldId> {
        let root = self.runs.keys.entries[key].skips().held;
        root.filter(|&id| P::Skips::get(&self.held).slots[id].start < event)
    }

    /// A match drops whatever started before this event.
    fn resume_point(&self, id: RunId) -> Option<Sequence> {
        let run = &self.runs.slots[id];
        let mut backwards = self.history.backwards(run.position.place, run.chain);
        let taken_by = |target| move |(event, stage)| (stage == target).then_some(event);
        match self.pattern.settings().skip? {
            Skip::ToNext => Some(self.start_of(id).successor()),
            Skip::PastLast => backwards.next().map(|(event, _)| event.successor()),
            Skip::ToFirst(stage) => backwards.filter_map(taken_by(stage)).last(),
            Skip::ToLast(stage) => backwards.find_map(taken_by(stage)),
        }
    }

    fn unhold(&mut self, key: KeyId, root: HeldId) {
        let held = P::Skips::get_mut(&mut self.held);
        let id = held.slots[root].run;
        self.runs.keys.entries[key].skips().held =
            held.pop(root, Self::order(&self.runs, &self.history));
        let run = &mut self.runs.slots[id];
        run.held = false;
        if !run.position.is_live() {
            self.retired -= 1;
            self.free(id);
        }
    }
}

/// Orders two lists, given backwards, by their first difference. If one begins the other, the longer
/// comes first.
fn compare_from_start<I: Iterator<Item = (Sequence, StageId)> + Clone>(
    one: I,
    other: I,
) -> Ordering {
    let (one_len, other_len) = (one.clone().count(), other.clone().count());
    let shared = one_len.min(other_len);
    let pairs = one.skip(one_len - shared).zip(other.skip(other_len - shared));
    pairs.fold(other_len.cmp(&one_len), |later, (a, b)| a.cmp(&b).then(later))
}
