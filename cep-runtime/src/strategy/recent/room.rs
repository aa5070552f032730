//! Forgetting early, to stay within the limits, and at the end.

use crate::output::Sink;
use crate::pattern::Pattern;
use crate::storage::{Limit, Storage};
use crate::strategy::core::Core;
use crate::table::KeyId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Core<P, S> {
    /// Lets the key that holds the most forget one thing, unless that holds less than `least`.
    pub(in crate::strategy) fn shed_recent(&mut self, least: u32, sink: &mut impl Sink<P>) -> bool {
        let keys = &mut self.recent_mut().keys;
        let heaviest = keys.heaviest().filter(|&key| keys.entries[key].load >= least.max(1));
        heaviest.inspect(|&key| self.forget_one(key, Limit::Events, sink)).is_some()
    }

    /// Forgets the oldest event in the key's windows, or else its mute.
    fn forget_one(&mut self, key: KeyId, limit: Limit, sink: &mut impl Sink<P>) {
        let firsts = (0..self.pattern.window_count())
            .filter_map(|it| Some((it, self.window(it).panes[key].first?)));
        let oldest = firsts.min_by_key(|&(_, id)| self.time_of(id));
        self.report_forgotten(
            oldest.map_or(self.recent().keys.entries[key].own.visit, |it| it.1),
            limit,
            sink,
        );
        match oldest {
            Some((window, _)) => self.leave(window, key),
            None => self.end_mute(key),
        }
    }

    /// Makes room for a key, before the event in hand has changed any window. False if it cannot.
    #[cold]
    pub(super) fn forget_oldest_key(&mut self, sink: &mut impl Sink<P>) -> bool {
        while !self.has_room_for_key() {
            let heads = (0..self.pattern.window_count()).filter_map(|it| {
                let state = self.window(it);
                state.by_age.first.map(|id| (id, state.entries[id].key))
            });
            let muted = self
                .recent()
                .mutes
                .by_age
                .first
                .map(|key| (self.recent().keys.entries[key].own.visit, key));
            let Some((_, key)) = heads.chain(muted).min_by_key(|&(id, _)| self.time_of(id)) else {
                return false;
            };
            (0..self.recent().keys.entries[key].load)
                .for_each(|_| self.forget_one(key, Limit::Runs, sink));
        }
        true
    }

    /// Makes room for a key at any moment, so it touches no window. False if it cannot.
    #[cold]
    pub(super) fn forget_oldest_mute(&mut self, sink: &mut impl Sink<P>) -> bool {
        let recent = self.recent();
        let oldest =
            recent.mutes.by_age.first.filter(|&key| recent.keys.entries[key].own.entries == 0);
        oldest.inspect(|&key| self.forget_one(key, Limit::Runs, sink)).is_some()
    }

    /// Empties every window and ends every mute, without a report.
    pub(in crate::strategy) fn forget_all(&mut self) {
        if !self.visits() {
            return;
        }
        for window in 0..self.pattern.window_count() {
            while let Some(oldest) = self.window(window).by_age.first {
                self.empty(window, self.window(window).entries[oldest].key);
            }
        }
        self.end_mutes(Timestamp::MAX);
    }
}
