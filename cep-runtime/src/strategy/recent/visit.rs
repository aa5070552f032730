//! What the event in hand does to the windows of one of its keys.
//!
//! It enters before the runs see it, and what it would remove stays until they have. So both states can
//! be read meanwhile: `where` reads that before the event, and `having` and `emit` that after it.

use super::window::Change;
use crate::output::Sink;
use crate::pattern::{Effect, Pattern};
use crate::run::{EventId, InHand, Routes};
use crate::storage::{Limit, Storage};
use crate::strategy::core::Core;
use crate::table::KeyId;
use crate::time::{TimeDelta, Timestamp};

impl<P: Pattern, S: Storage> Core<P, S> {
    /// Gives the slot to offer to the runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn begin_visit(
        &mut self,
        visit: EventId,
        routes: Routes,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> EventId {
        self.recent_mut().in_hand = Some((visit, routes, None));
        let mut key = None;
        for window in 0..self.pattern.window_count() {
            let recent = self.recent_before(InHand::stored(visit));
            let change = match self.pattern.effect(window, self.event(visit), recent) {
                Effect::Nothing => continue,
                Effect::Enters if self.holds_nothing(window) => continue,
                Effect::Enters => {
                    key = key.or_else(|| self.key_for_entry(visit, sink));
                    let Some(key) = key else { break };
                    (key, Change::Entered(self.enter(window, key, visit, time)))
                }
                Effect::Empties => {
                    key = key.or_else(|| self.key_of(visit));
                    let Some(key) = key.filter(|&key| self.window(window).panes[key].len > 0)
                    else {
                        continue;
                    };
                    (key, Change::Empties)
                }
            };
            self.window_mut(window).change = Some(change);
        }
        let offered =
            if self.pattern.kept_lags().is_empty() { visit } else { self.with_lags(visit, key) };
        self.recent_mut().in_hand = Some((offered, routes, key));
        offered
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn end_visit(&mut self, visit: EventId, offered: EventId) {
        self.recent_mut().in_hand = None;
        for window in 0..self.pattern.window_count() {
            let most = self.pattern.window(window).most.unwrap_or(u32::MAX);
            match self.window_mut(window).change.take() {
                Some((key, Change::Empties)) => self.empty(window, key),
                Some((key, _)) if self.window(window).panes[key].len > most => {
                    self.leave(window, key)
                }
                _ => {}
            }
        }
        if offered != visit {
            self.history.release_event(offered);
        }
    }

    /// A parameter can give a window the length 0, for which even the event in hand is too old. That of
    /// `lag` still takes it, as [`with_lags`](Self::with_lags) starts from there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn holds_nothing(&self, window: usize) -> bool {
        let settings = self.pattern.window(window);
        settings.most.is_none() && settings.length.is_some_and(|it| it <= TimeDelta::ZERO)
    }

    /// `None` if there is no room for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key_for_entry(&mut self, visit: EventId, sink: &mut impl Sink<P>) -> Option<KeyId> {
        let (code, key) = self.look_up_recent(visit);
        if key.is_none() && !self.has_room_for_key() && !self.forget_oldest_key(sink) {
            self.report_forgotten(visit, Limit::Runs, sink);
            return None;
        }
        Some(key.unwrap_or_else(|| self.add_key(code, visit)))
    }

    /// A slot for the visit that also keeps the events which `lag` reads in `having` and `emit`. A run
    /// may complete long after its last event, when the key has had others.
    #[inline]
    fn with_lags(&mut self, visit: EventId, key: Option<KeyId>) -> EventId {
        let (window, mut chain) = (self.pattern.window_count() - 1, None);
        for index in (0..self.pattern.kept_lags().len()).rev() {
            let entries = &self.window(window).entries;
            let mut backwards =
                core::iter::successors(key.map(|_| visit), |&id| entries[id].in_pane.previous);
            if let Some(earlier) = backwards.nth(self.pattern.kept_lags()[index] as usize) {
                chain = Some(self.history.revisit(earlier, self.visit_of(earlier).1, chain));
            }
        }
        self.history.revisit(visit, self.visit_of(visit).1, chain)
    }
}
