//! Offering one event to the runs of its key, and to the empty run.

use super::Engine;
use super::grow::Progress;
use crate::machine::Switch;
use crate::output::Sink;
use crate::state::{KeyCode, KeyId, Moved, RunId};
use crate::storage::Storage;
use crate::{Pattern, Rejection, Timestamp};

/// The event in hand. It is stored only afterwards, and only if a stored run has taken it.
pub(super) struct Turn<'a, P: Pattern> {
    pub(super) event: &'a P::Event,
    pub(super) facts: &'a P::Facts,
    pub(super) time: Timestamp,
    /// Whether the empty run may take it.
    pub(super) starts: bool,
    pub(super) code: KeyCode,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        let facts = self.pattern.facts(&event);
        if let Some(observer) = self.pattern.observer() {
            self.show_offers(observer, &event, &facts, time);
        }
        let starts = self.pattern.starts(&facts);
        if !starts && !self.pattern.concerns_any(&facts) {
            return;
        }
        let code = self.key_code(&event);
        let key = self.find_key(&event, code);
        if starts || key.is_some() {
            self.offer_to_runs(
                event,
                (!P::HAS_CHEAP_FACTS).then_some(facts),
                time,
                code,
                key,
                sink,
            );
        }
    }

    /// Not inlined, so that the caller's loop stays small for the events that concern no run.
    #[inline(never)]
    fn offer_to_runs(
        &mut self,
        event: P::Event,
        facts: Option<P::Facts>,
        time: Timestamp,
        code: KeyCode,
        mut key: Option<KeyId>,
        sink: &mut impl Sink<P>,
    ) {
        let facts = match facts {
            Some(facts) if !P::HAS_CHEAP_FACTS => facts,
            _ => self.pattern.facts(&event),
        };
        let starts = self.pattern.starts(&facts);
        let turn = Turn { event: &event, facts: &facts, time, starts, code };
        if !self.is_roomy() && !self.surely_has_room() {
            if let Err(limit) = self.make_room(Turn { ..turn }, sink) {
                return self.reject(event, Rejection::NoRoom(limit), sink);
            }
            key = self.find_key(&event, code);
        }

        self.begin_moment();
        let mut progress = Progress { key, slot: None, users: 0, moved: Moved::default() };
        // A key without runs has a path of its own, from which most of the work folds away.
        let Some(key) = key else {
            self.offer_to_empty_run(&turn, &mut progress, sink);
            self.keep(event, time, &progress);
            if let Some(key) = progress.key.filter(|_| P::Skips::ON) {
                self.settle(key, sink);
            }
            return;
        };
        self.for_changed(
            key,
            &turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |engine, run, reaction| engine.advance(run, reaction, &turn, &mut progress, sink),
        );
        self.runs.seat(core::mem::take(&mut progress.moved), key);
        self.offer_to_empty_run(&turn, &mut progress, sink);
        self.keep(event, time, &progress);
        self.settle(key, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer_to_empty_run(
        &mut self,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        if turn.starts {
            let reaction = self.react(None, turn);
            self.branch(None, reaction, false, turn, progress, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, event: P::Event, time: Timestamp, progress: &Progress) {
        if let Some(slot) = progress.slot {
            self.history.fill(slot, event, progress.users, self.sequence, time);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn key_code(&self, event: &P::Event) -> KeyCode {
        match self.pattern.packed_key(event) {
            _ if !self.pattern.settings().keyed => KeyCode::NONE,
            Some(bits) => self.runs.keys.scramble(bits),
            None => self.runs.keys.hash(self.pattern.identity(event)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_key(&self, event: &P::Event, code: KeyCode) -> Option<KeyId> {
        if !self.pattern.settings().keyed {
            return self.runs.keys.only();
        }
        let is_exact = self.pattern.packed_key(event).is_some();
        let has_key = |run: RunId| {
            let stored = self.history.events[self.runs.slots[run].chain.latest].event();
            self.pattern.identity(stored) == self.pattern.identity(event)
        };
        self.runs.keys.find(code, |entry| is_exact || entry.cohorts.is_some_and(has_key))
    }
}
