//! Staying within the limits.
//!
//! Which match of a key is right depends on all its runs, so the key that holds the most gives them all up.

use super::Preferred;
use super::state::Role;
use super::step::{Shortage, Turn};
use crate::output::{Output, Sink};
use crate::pattern::Pattern;
use crate::storage::{Limit, Storage};
use crate::strategy::contract::Loss;
use crate::strategy::core::Core;
use crate::table::KeyId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Preferred<P, S> {
    /// The limit that leaves no room for an event, its node in the backlog, or its new key.
    #[inline]
    pub(super) fn lack_for_event(&self, core: &Core<P, S>, key: Option<KeyId>) -> Option<Limit> {
        if !core.visits() && core.history.events.len() >= core.limits.events {
            return Some(Limit::Events);
        }
        let has_backlog = key.is_some_and(|key| self.attempts(key).backlog.is_some());
        self.lack(core, (key.is_none().into(), has_backlog.into()))
    }

    #[inline]
    fn lack(&self, core: &Core<P, S>, (runs, steps): (u32, u32)) -> Option<Limit> {
        if self.runs.slots.len() + runs > core.limits.runs {
            Some(Limit::Runs)
        } else {
            (core.history.steps.len() + steps > core.limits.steps).then_some(Limit::Steps)
        }
    }

    /// The doubt that falls on a key if it is the next to pay.
    #[cold]
    pub(super) fn doubt_if_shed(
        &mut self,
        core: &Core<P, S>,
        key: Option<KeyId>,
        limit: Limit,
    ) -> Option<Limit> {
        core.doubt_after(Loss::At(limit))
            .filter(|_| key.is_some() && self.runs.keys.heaviest() == key)
    }

    /// Makes room for so many runs and steps, unless the event's own key is to pay.
    #[inline]
    pub(super) fn make_room(
        &mut self,
        core: &mut Core<P, S>,
        need: (u32, u32),
        turn: &Turn<P>,
        sink: &mut impl Sink<P>,
    ) -> Result<(), Shortage> {
        while let Some(limit) = self.lack(core, need) {
            self.runs.keys.rerank(turn.key);
            let other = self.runs.keys.heaviest().filter(|&key| key != turn.key).ok_or(limit)?;
            self.give_up_key(core, other, Loss::At(limit), turn.time, sink);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn give_up_key(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        self.empty(core, key, loss, time, sink);
        self.settle_key(core, key, sink);
        if let Some(limit) = core.doubt_after(loss) {
            core.keep_stray_doubt(limit, time);
        }
    }

    /// The same for the key of the event in hand, which stays and keeps the doubt.
    #[cold]
    pub(super) fn lose_entries(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        self.empty(core, key, Loss::At(limit), time, sink);
        self.drop_unused_backlog(core, key);
        self.runs.keys.entries[key].skips().doubt = core.doubt_after(Loss::At(limit));
    }

    /// There is no room for the runs that the event starts, beside the others of its key.
    #[cold]
    pub(super) fn start_afresh(
        &mut self,
        core: &mut Core<P, S>,
        turn: &Turn<P>,
        limit: Limit,
        sink: &mut impl Sink<P>,
    ) {
        self.lose_entries(core, turn.key, limit, turn.time, sink);
        if let Err(limit) = self.advance(core, None, turn, sink) {
            self.lose_entries(core, turn.key, limit, turn.time, sink);
            core.report_forgotten(turn.event, limit, sink);
        }
    }

    fn empty(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        while let Some(id) = self.attempts(key).order.first {
            match self.entry(id).role {
                Role::Held => {
                    self.release(core, id, core.doubt_after(loss), sink);
                    continue;
                }
                Role::Awake | Role::PutOff { .. } => {
                    core.reported.dropped += 1;
                    sink(Output::Dropped(
                        P::view_partial(self.trace(core, id, time)),
                        loss.limit(),
                    ));
                }
                Role::Scout => {}
            }
            self.remove(core, id);
        }
    }
}
