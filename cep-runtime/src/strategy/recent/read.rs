//! Answering what expressions ask of windows.

use foldhash::fast::FoldHasher;

use super::window::{Change, WindowState};
use crate::pattern::{Lookback, Member, Moment, Pattern, Recent, Sight, Stretch};
use crate::run::{EventId, Path, Route, Routes};
use crate::storage::{Storage, Switch, Vacant};
use crate::strategy::core::{Core, OfferedRef};
use crate::table::KeyId;

impl<P: Pattern, S: Storage> Core<P, S> {
    /// The windows of a visit's key as they are now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn recent_of(&self, visit: EventId) -> Recent<'_, P> {
        // Other patterns then need no table of these methods.
        if const { P::Visits::ON } {
            let routes = self.recent().in_hand.map_or(Routes::default(), |(_, routes, _)| routes);
            Recent::new(self, Sight { visit, moment: Moment::Now }, routes)
        } else {
            Recent::none()
        }
    }

    /// What the conditions that are tried on an event see.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn recent_before(&self, event: OfferedRef<'_, P>) -> Recent<'_, P> {
        event.slot().map_or(Recent::none(), |visit| self.recent_of(visit).at(Moment::Before))
    }

    /// The same for an event that is stored, with or without a visit.
    #[inline]
    pub(in crate::strategy) fn recent_before_stored(&self, event: EventId) -> Recent<'_, P> {
        if self.visits() { self.recent_of(event).at(Moment::Before) } else { Recent::none() }
    }

    /// What the `having` and `emit` of a run see.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn recent_after(&self, path: Path<'_, P>) -> Recent<'_, P> {
        let last = self.visits().then(|| self.visit_or_in_hand(path.last_slot()));
        last.map_or(Recent::none(), |visit| self.recent_of(visit))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn visit_or_in_hand(&self, stored: Option<EventId>) -> EventId {
        let in_hand = || self.recent().in_hand.map(|(slot, ..)| slot);
        stored.or_else(in_hand).expect("a run has an event")
    }

    /// The key if its pane has entries at a moment that is not pinned. With it comes the summary of the
    /// newer ones, if the pane's last entry is not yet to be seen.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seen(&self, sight: Sight, window: usize) -> Option<(KeyId, Option<&P::Summary>)> {
        let (key, state) = (self.key_of(sight.visit)?, self.window(window));
        let earlier = match (state.change.as_ref().filter(|change| change.0 == key), sight.moment) {
            (Some((_, Change::Empties)), Moment::Now) => return None,
            (Some((_, Change::Entered(earlier))), Moment::Before) => Some(earlier),
            _ => None,
        };
        Some((key, earlier))
    }
}

impl<P: Pattern, S: Storage> Lookback<P> for Core<P, S> {
    #[inline]
    fn stored(&self, id: EventId) -> &P::Event {
        self.event(id)
    }

    #[inline]
    fn route(&self, visit: EventId) -> Route {
        self.history.events[visit].visit().route
    }

    #[inline]
    fn stretch(&self, sight: Sight, window: usize) -> Stretch {
        let WindowState { entries, panes, pins, .. } = self.window(window);
        if let Moment::Pinned(run) = sight.moment {
            return pins[run].0;
        }
        let stretch = self.seen(sight, window).and_then(|(key, earlier)| {
            let (pane, last) = (&panes[key], panes[key].listed.last?);
            let last = if earlier.is_some() { entries[last].in_pane.previous? } else { last };
            Some(Stretch { first: pane.first?, last, len: pane.len - u32::from(earlier.is_some()) })
        });
        stretch.unwrap_or(Stretch::VACANT)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count(&self, sight: Sight, window: usize) -> u32 {
        let WindowState { panes, pins, .. } = self.window(window);
        if let Moment::Pinned(run) = sight.moment {
            return pins[run].0.len;
        }
        self.seen(sight, window)
            .map_or(0, |(key, earlier)| panes[key].len - u32::from(earlier.is_some()))
    }

    #[inline]
    fn neighbours(&self, window: usize, id: EventId) -> [Option<EventId>; 2] {
        let links = self.window(window).entries[id].in_pane;
        [links.previous, links.next]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn summary(&self, sight: Sight, window: usize) -> P::Summary {
        let WindowState { entries, panes, pins, .. } = self.window(window);
        if let Moment::Pinned(run) = sight.moment {
            return pins[run].1.clone();
        }
        let Some((key, earlier)) = self.seen(sight, window) else { return Vacant::VACANT };
        let (pane, newer) = (&panes[key], earlier.unwrap_or(&panes[key].newer));
        match pane.first.filter(|_| pane.front_len > 0) {
            Some(first) => self.combine(window, &entries[first].to_end_of_front, newer),
            None => newer.clone(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distinct(&self, sight: Sight, set: usize) -> u32 {
        let state = self.set(set);
        if let Moment::Pinned(run) = sight.moment {
            return state.pinned[run];
        }
        self.seen(sight, self.pattern.value_sets()[set]).map_or(0, |(key, earlier)| {
            state.counts[key] - u32::from(earlier.is_some() && state.novelty == Some(Member::Value))
        })
    }

    #[inline]
    fn seed(&self) -> u64 {
        self.seed
    }

    #[inline]
    fn has(
        &self,
        sight: Sight,
        set: usize,
        hash: FoldHasher<'static>,
        is_sought: &mut dyn FnMut(EventId) -> bool,
    ) -> bool {
        let window = self.pattern.value_sets()[set];
        let state = self.window(window);
        if let Moment::Pinned(run) = sight.moment {
            let Stretch { first, len, .. } = state.pins[run].0;
            return len > 0 && state.onwards(Some(first)).take(len as usize).any(is_sought);
        }
        self.seen(sight, window).is_some_and(|(key, earlier)| {
            let unseen = state.panes[key]
                .listed
                .last
                .filter(|_| earlier.is_some() && self.set(set).novelty.is_some());
            self.find_value(set, key, hash, is_sought).is_some_and(|found| Some(found) != unseen)
        })
    }

    #[inline]
    fn kept_lag(&self, visit: EventId, index: usize) -> Option<EventId> {
        core::iter::successors(Some(visit), |&id| self.history.events[id].visit().lag)
            .nth(index + 1)
    }
}
