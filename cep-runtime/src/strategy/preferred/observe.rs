//! Telling a pattern's observer what happens. For a pattern without one, it all folds away.

use super::Preferred;
use super::step::Turn;
use crate::pattern::{Loser, Observer, Offer, Pattern};
use crate::run::{Past, Path, StageId};
use crate::storage::{Storage, Vacant};
use crate::strategy::contract::Strategy;
use crate::strategy::core::{Core, OfferedRef};
use crate::strategy::lookup::look_up;
use crate::table::RunId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Preferred<P, S> {
    /// With an observer, no run is put off.
    #[cold]
    pub(in crate::strategy) fn show_offers(
        &self,
        core: &Core<P, S>,
        observer: &dyn Observer<P>,
        offered: OfferedRef<'_, P>,
        facts: &P::Facts,
        time: Timestamp,
    ) {
        let (pattern, (event, route)) = (&core.pattern, core.routed(offered));
        if !observer.arrives(pattern, event, route, time) {
            return;
        }
        let recent = core.recent_before(offered);
        for id in look_up(self, core, (event, route)).1.into_iter().flat_map(|key| self.awake(key))
        {
            let position = self.runs.slots[id].position.clone();
            let (memory, path) = self.surroundings(core, id, &position);
            let offer = Offer { event, facts, memory, past: Past::new(path), recent };
            observer.offers(pattern, Some(self.trace(core, id, time)), position, &offer);
        }
        let (memory, past) = (&P::Memory::VACANT, Past::new(Path::new(&core.history, None)));
        observer.offers(
            pattern,
            None,
            pattern.start(),
            &Offer { event, facts, memory, past, recent },
        );
    }

    #[inline]
    pub(super) fn show_loser(
        &self,
        core: &Core<P, S>,
        id: RunId,
        loser: Loser,
        winner: RunId,
        time: Timestamp,
    ) {
        if let Some(observer) = core.pattern.observer() {
            observer.gives_way(self.trace(core, id, time), loser, self.trace(core, winner, time));
        }
    }

    /// A wait would take the event, but one that is preferred has made a match of it.
    #[inline]
    pub(super) fn show_untaken(
        &self,
        core: &Core<P, S>,
        parent: Option<RunId>,
        (place, wait): (StageId, u32),
        winner: RunId,
        turn: &Turn<P>,
    ) {
        if let Some((observer, stage)) =
            core.pattern.observer().zip(core.pattern.target_of(place, wait))
        {
            let before = Path::new(&core.history, parent.map(|id| (place, self.entry(id).chain)));
            let run = core.trace(before.then((stage, core.event(turn.event))), turn.time, false);
            observer.gives_way(run, Loser::Run, self.trace(core, winner, turn.time));
        }
    }
}
