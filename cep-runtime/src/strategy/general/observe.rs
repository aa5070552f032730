//! Telling a pattern's observer what happens. For a pattern without one, it all folds away.

use super::General;
use crate::pattern::{Observer, Pattern};
use crate::storage::{Storage, Switch};
use crate::strategy::contract::Turn;
use crate::strategy::core::{Core, OfferedRef};
use crate::strategy::lookup::look_up;
use crate::strategy::react::Parent;
use crate::table::RunId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> General<P, S> {
    /// Shows every run of the event's key, also those that it does not concern.
    #[cold]
    pub(in crate::strategy) fn show_offers(
        &self,
        core: &Core<P, S>,
        observer: &dyn Observer<P>,
        event: OfferedRef<'_, P>,
        facts: &P::Facts,
        time: Timestamp,
    ) {
        let routed = core.routed(event);
        if !observer.arrives(&core.pattern, routed.0, routed.1, time) {
            return;
        }
        let ((code, key), slots) = (look_up(self, core, routed), &self.runs.slots);
        let turn = Turn { event, facts, time, starts: true, code };
        let in_key = |id| *P::Skips::get(&slots[id].own.by_start_in_key);
        let runs = key.into_iter().flat_map(|key| self.rivals(key).by_start.iter(in_key));
        let runs = runs.map(|id| Some(Parent { id, position: slots[id].position.clone() }));
        for run in runs.chain([None]) {
            let trace = run.as_ref().map(|run| self.trace(core, run.id, time));
            self.with_offer(core, run.as_ref(), &turn, |position, offer| {
                observer.offers(&core.pattern, trace, position, offer)
            });
        }
    }

    #[inline]
    pub(super) fn show_skipped(
        &self,
        core: &Core<P, S>,
        id: RunId,
        is_match: bool,
        time: Timestamp,
    ) {
        if let Some(observer) = core.pattern.observer() {
            observer.skips(self.trace(core, id, time), is_match);
        }
    }
}
