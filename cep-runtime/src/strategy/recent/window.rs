//! One window of the pattern, for all keys.
//!
//! Its aggregates are kept as two stacks keep a queue. Each of a key's older entries, the *front*, has
//! the summary from itself to the end of the front, and one more summary covers the newer ones. When the
//! front runs out, all entries become the front. So nothing is ever subtracted: that serves `min` and
//! `max` as it does a sum, and no float drifts.

use super::Each;
use crate::pattern::{Pattern, Stretch};
use crate::run::{EventId, OfEvent};
use crate::storage::{Array, Column, Links, List, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::{KeyId, OfKey, OfRun};
use crate::time::Timestamp;

/// `T` is a summary.
pub(super) struct WindowState<T: Vacant, S: Storage> {
    pub(super) entries: Column<OfEvent, Entry<T>, S::Events<Entry<T>>>,
    /// The entries of all keys that have not left, the oldest first.
    pub(super) by_age: List<OfEvent>,
    pub(super) panes: Each<OfKey, Pane<T>, S>,
    /// For each held match, the window as it was.
    pub(super) pins: Each<OfRun, (Stretch, T), S>,
    /// What the event in hand does to a key's pane.
    pub(super) change: Option<(KeyId, Change<T>)>,
}

pub(super) enum Change<T> {
    /// It has entered. This was the summary of the newer entries before.
    Entered(T),
    /// The pane is emptied when the visit ends.
    Empties,
}

/// An event's place in a window.
pub(super) struct Entry<T> {
    pub(super) key: KeyId,
    pub(super) in_pane: Links<OfEvent>,
    by_age: Links<OfEvent>,
    /// How many held matches see the window begin here.
    pub(super) pins: u32,
    /// Of an entry in the front.
    pub(super) to_end_of_front: T,
}

/// One key's part of a window.
pub(super) struct Pane<T> {
    /// It begins with entries that have left, as far back as one is pinned.
    pub(super) listed: List<OfEvent>,
    /// The oldest entry that has not left.
    pub(super) first: Option<EventId>,
    pub(super) len: u32,
    pub(super) front_len: u32,
    /// Of the entries after the front.
    pub(super) newer: T,
}

impl<T: Vacant, S: Storage> Vacant for WindowState<T, S> {
    const VACANT: Self = Self {
        entries: Column::VACANT,
        by_age: List::VACANT,
        panes: Column::VACANT,
        pins: Column::VACANT,
        change: None,
    };
}

impl<T: Vacant> Vacant for Entry<T> {
    const VACANT: Self = Self {
        key: KeyId::VACANT,
        in_pane: Links::VACANT,
        by_age: Links::VACANT,
        pins: 0,
        to_end_of_front: T::VACANT,
    };
}

impl<T: Vacant> Vacant for Pane<T> {
    const VACANT: Self =
        Self { listed: List::VACANT, first: None, len: 0, front_len: 0, newer: T::VACANT };
}

impl<T: Vacant, S: Storage> WindowState<T, S> {
    pub(super) fn reserve(&mut self, events: u32, keys: u32, pins: u32) {
        self.entries.reserve(events);
        self.panes.reserve(keys);
        self.pins.reserve(pins);
    }

    /// The entries of a pane from one on.
    pub(super) fn onwards(&self, from: Option<EventId>) -> impl Iterator<Item = EventId> {
        core::iter::successors(from, |&id| self.entries[id].in_pane.next)
    }

    /// The entries of all keys that have not left.
    pub(super) fn oldest_first(&self) -> impl Iterator<Item = EventId> {
        self.by_age.iter(|id| self.entries[id].by_age)
    }

    /// Gives how many entries a pane lists, and how many of them have not left.
    pub(super) fn check_pane(&self, key: KeyId) -> (u32, u32) {
        let pane = &self.panes[key];
        assert_eq!(
            self.onwards(pane.first).count(),
            pane.len as usize,
            "a pane counts its entries"
        );
        let is_needed = |id| Some(id) == pane.first || self.entries[id].pins > 0;
        assert!(pane.listed.first.is_none_or(is_needed), "only a pin keeps what has left");
        assert!(self.change.is_none() && pane.front_len <= pane.len);
        (pane.listed.check_invariants(|id| self.entries[id].in_pane), pane.len)
    }

    /// Gives how many entries have not left.
    pub(super) fn check_ages(&self, time_of: impl Fn(EventId) -> Timestamp) -> u32 {
        assert!(self.oldest_first().is_sorted_by_key(time_of));
        self.by_age.check_invariants(|id| self.entries[id].by_age)
    }
}

impl<P: Pattern, S: Storage> Core<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn window(&self, window: usize) -> &WindowState<P::Summary, S> {
        &self.recent().windows.slots()[window]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn window_mut(&mut self, window: usize) -> &mut WindowState<P::Summary, S> {
        &mut self.recent_mut().windows.slots_mut()[window]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn combine(
        &self,
        window: usize,
        earlier: &P::Summary,
        later: &P::Summary,
    ) -> P::Summary {
        self.pattern.combine(window, earlier, later, self.recent_of(EventId::VACANT))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn summarize(&self, window: usize, id: EventId) -> P::Summary {
        self.pattern.summarize(window, self.event(id), id)
    }

    /// Adds an entry to a pane's list alone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn list(&mut self, window: usize, key: KeyId, id: EventId) {
        self.history.share_event(id);
        self.recent_mut().keys.entries[key].own.entries += 1;
        let state = self.window_mut(window);
        state.entries.set(id, Entry { key, ..Entry::VACANT });
        state.panes[key].listed.insert(&mut state.entries, |it| &mut it.in_pane, id, None);
    }

    /// Gives the summary that the pane's newer entries had before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter(
        &mut self,
        window: usize,
        key: KeyId,
        id: EventId,
        time: Timestamp,
    ) -> P::Summary {
        let settings = self.pattern.window(window);
        self.list(window, key, id);
        self.add_load(key);
        self.add_values(window, key, id);
        if let (Some(length), None) = (settings.length, self.window(window).by_age.first) {
            self.recent_mut().due = self.recent().due.min(time + length);
        }
        let newer = match settings.has_summary {
            true => self.combine(
                window,
                &self.window(window).panes[key].newer,
                &self.summarize(window, id),
            ),
            false => Vacant::VACANT,
        };
        let state = self.window_mut(window);
        state.by_age.insert(&mut state.entries, |it| &mut it.by_age, id, None);
        let pane = &mut state.panes[key];
        (pane.first, pane.len) = (pane.first.or(Some(id)), pane.len + 1);
        core::mem::replace(&mut pane.newer, newer)
    }

    /// Lets a pane's oldest entry leave. The key may be gone afterwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leave(&mut self, window: usize, key: KeyId) {
        if self.window(window).panes[key].front_len == 0 {
            self.make_front(window, key);
        }
        self.window_mut(window).panes[key].front_len -= 1;
        self.take_first(window, key);
        self.trim(window, key);
    }

    /// The key may be gone afterwards.
    pub(super) fn empty(&mut self, window: usize, key: KeyId) {
        (0..self.window(window).panes[key].len).for_each(|_| self.take_first(window, key));
        let pane = &mut self.window_mut(window).panes[key];
        (pane.front_len, pane.newer) = (0, Vacant::VACANT);
        self.trim(window, key);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_first(&mut self, window: usize, key: KeyId) {
        let state = self.window_mut(window);
        let pane = &mut state.panes[key];
        let id = pane.first.expect("the pane has an entry");
        (pane.first, pane.len) = (state.entries[id].in_pane.next, pane.len - 1);
        state.by_age.remove(&mut state.entries, |it| &mut it.by_age, id);
        self.recent_mut().keys.entries[key].load -= 1;
        self.remove_values(window, key, id);
    }

    #[inline]
    fn make_front(&mut self, window: usize, key: KeyId) {
        let pane = &mut self.window_mut(window).panes[key];
        (pane.front_len, pane.newer) = (pane.len, Vacant::VACANT);
        // The oldest is about to leave, and needs no summary.
        let (mut next, len, mut later) = (pane.listed.last, pane.len - 1, P::Summary::VACANT);
        for _ in 0..if self.pattern.window(window).has_summary { len } else { 0 } {
            let Some(id) = next else { return };
            later = self.combine(window, &self.summarize(window, id), &later);
            let entry = &mut self.window_mut(window).entries[id];
            (next, entry.to_end_of_front) = (entry.in_pane.previous, later.clone());
        }
    }

    /// Lets go of the entries that have left and that no pin needs, and of the key if it keeps nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn trim(&mut self, window: usize, key: KeyId) {
        loop {
            let state = self.window_mut(window);
            let pane = &mut state.panes[key];
            let unneeded = pane
                .listed
                .first
                .filter(|&id| Some(id) != pane.first && state.entries[id].pins == 0);
            let Some(id) = unneeded else { return self.remove_key_if_idle(key) };
            pane.listed.remove(&mut state.entries, |it| &mut it.in_pane, id);
            let latest = pane.listed.last;
            let own = &mut self.recent_mut().keys.entries[key].own;
            own.entries -= 1;
            // The key would otherwise keep the event.
            if let Some(latest) = latest.filter(|_| own.visit == id) {
                self.recognise_by(key, latest);
            }
            self.history.release_event(id);
        }
    }

    /// Lets the events leave that are too old for their windows by `now`.
    ///
    /// A strategy calls this only at a deadline that does close a wait. Nothing can be undone, and the
    /// end of input completes runs at the last such deadline, though it has looked at later ones.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn slide_windows(&mut self, now: Timestamp) {
        if self.visits() && now >= self.recent().due {
            self.slide_each_window(now);
        }
    }

    #[inline(never)]
    fn slide_each_window(&mut self, now: Timestamp) {
        let mut due = Timestamp::MAX;
        for window in 0..self.pattern.window_count() {
            let Some(length) = self.pattern.window(window).length else { continue };
            let too_old = now - length;
            while let Some(oldest) = self.window(window).by_age.first {
                let time = self.time_of(oldest);
                if time > too_old {
                    due = due.min(time + length);
                    break;
                }
                self.leave(window, self.window(window).entries[oldest].key);
            }
        }
        self.recent_mut().due = due;
    }
}
