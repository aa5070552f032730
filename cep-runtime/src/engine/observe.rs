//! Telling a pattern's observer what happens. For a pattern without one, it all folds away.

use super::Engine;
use super::offer::Turn;
use super::react::Parent;
use crate::machine::Observer;
use crate::state::RunId;
use crate::storage::Storage;
use crate::{Pattern, Timestamp};

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// Shows every run of the event's key, also those that it does not concern.
    #[cold]
    pub(super) fn show_offers(
        &self,
        observer: &dyn Observer<P>,
        event: &P::Event,
        facts: &P::Facts,
        time: Timestamp,
    ) {
        if !observer.arrives(event, time) {
            return;
        }
        let turn = Turn { event, facts, time, starts: true, code: self.key_code(event) };
        let runs =
            self.find_key(event, turn.code).into_iter().flat_map(|key| self.runs.of_key(key));
        for run in runs
            .map(|id| Some(Parent { id, position: self.runs.slots[id].position.clone() }))
            .chain([None])
        {
            let trace = run.as_ref().map(|run| self.trace(run.id, time));
            self.with_offer(run.as_ref(), &turn, |position, offer| {
                observer.offers(&self.pattern, trace, position, offer)
            });
        }
    }

    #[inline]
    pub(super) fn show_skipped(&self, id: RunId, is_match: bool, time: Timestamp) {
        if let Some(observer) = self.pattern.observer() {
            observer.skips(self.trace(id, time), is_match);
        }
    }
}
