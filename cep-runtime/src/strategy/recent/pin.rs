//! A held match's `emit` reads the windows as they were when it completed. A pin has their aggregates
//! of then, and keeps their events listed.

use crate::pattern::{Lookback, Moment, Pattern, Sight, Stretch};
use crate::run::EventId;
use crate::storage::{Storage, Switch};
use crate::strategy::core::Core;
use crate::table::RunId;

impl<P: Pattern, S: Storage> Core<P, S> {
    #[inline(always)]
    pub(in crate::strategy) fn pins(&self) -> bool {
        P::Visits::ON && self.pattern.emits_windows()
    }

    /// The windows that a pin covers. `lag` has [its own way](Self::begin_visit).
    pub(super) fn pinned_windows(&self) -> core::ops::Range<usize> {
        0..(0..self.pattern.window_count())
            .filter(|&it| self.pattern.window(it).most.is_none())
            .count()
    }

    /// `visit` is that of the run's last event.
    pub(in crate::strategy) fn pin(&mut self, run: RunId, visit: EventId) {
        let sight = Sight { visit, moment: Moment::Now };
        for window in self.pinned_windows() {
            self.pin_window(run, window, self.stretch(sight, window), self.summary(sight, window));
        }
        for set in 0..self.pattern.value_sets().len() {
            let count = self.distinct(sight, set);
            self.set_mut(set).pinned.set(run, count);
        }
    }

    pub(super) fn pin_window(
        &mut self,
        run: RunId,
        window: usize,
        stretch: Stretch,
        summary: P::Summary,
    ) {
        let state = self.window_mut(window);
        state.pins.set(run, (stretch, summary));
        if stretch.len > 0 {
            state.entries[stretch.first].pins += 1;
        }
    }

    pub(in crate::strategy) fn unpin(&mut self, run: RunId) {
        for window in self.pinned_windows() {
            let state = self.window_mut(window);
            if let Stretch { first, len: 1.., .. } = state.pins[run].0 {
                state.entries[first].pins -= 1;
                let key = state.entries[first].key;
                self.trim(window, key);
            }
        }
    }
}
