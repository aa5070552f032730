//! What is kept of a key whatever its runs do: its windows, the events that `lag` reads, and its mute.
//!
//! These keys have a table of their own, so no strategy knows of them. A [`window`] is a list through
//! the slots of stored events, and [`values`] indexes those for `distinct` and `in`. [`visit`] applies
//! the event in hand, and [`read`] answers expressions. A held match [`pin`]s the windows, and [`mute`]
//! keeps matches quiet. [`room`] forgets at a limit, and `saving` is for snapshots.

mod mute;
mod pin;
mod read;
mod room;
#[cfg(feature = "serde")]
mod saving;
mod values;
mod visit;
mod window;

use super::core::Core;
use super::lookup::find_key;
use crate::pattern::Pattern;
use crate::run::{EventId, Routes};
use crate::storage::{Array, Column, Off, Storage, Switch, Vacant};
use crate::table::{KeyCode, KeyId, Keys};
use crate::time::Timestamp;
use mute::Mutes;
use values::ValueSet;
use window::WindowState;

/// A value for each key, or for each run.
type Each<Of, T, S> = Column<Of, T, <S as Storage>::Runs<T>>;

pub(super) struct Remembered<P: Pattern, S: Storage> {
    /// A key's load is the number of events in its windows, and one more while it is muted.
    keys: Keys<Key, Off, S>,
    windows: P::PerWindow<WindowState<P::Summary, S>>,
    sets: P::PerValueSet<ValueSet<S>>,
    mutes: Mutes<S>,
    /// No event gets too old for a window before this.
    due: Timestamp,
    /// The slot of the event that is being offered, its routes, and its key if that has been found.
    in_hand: Option<(EventId, Routes, Option<KeyId>)>,
}

impl<P: Pattern, S: Storage> Vacant for Remembered<P, S> {
    const VACANT: Self = Self {
        keys: Keys::VACANT,
        windows: Vacant::VACANT,
        sets: Vacant::VACANT,
        mutes: Mutes::VACANT,
        due: Timestamp::MAX,
        in_hand: None,
    };
}

struct Key {
    /// A visit that has left something, by which it is recognised. If it has a mute, mostly that one's.
    visit: EventId,
    /// How many events its windows list, with those that only a pin keeps.
    entries: u32,
    is_muted: bool,
}

impl Vacant for Key {
    const VACANT: Self = Self { visit: EventId::VACANT, entries: 0, is_muted: false };
}

impl<P: Pattern, S: Storage> Core<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn recent(&self) -> &Remembered<P, S> {
        P::Visits::get(&self.remembered)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn recent_mut(&mut self) -> &mut Remembered<P, S> {
        P::Visits::get_mut(&mut self.remembered)
    }

    pub(crate) fn remembered_keys(&self) -> u32 {
        if P::Visits::ON { self.recent().keys.entries.len() } else { 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look_up_recent(&self, visit: EventId) -> (KeyCode, Option<KeyId>) {
        find_key(&self.recent().keys, self, self.visit_of(visit), |key| Some(key.own.visit))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key_of(&self, visit: EventId) -> Option<KeyId> {
        match self.recent().in_hand {
            Some((slot, _, key @ Some(_))) if slot == visit => key,
            _ => self.find_key_of(visit),
        }
    }

    /// Apart, so that each read of a window stays small.
    #[inline(never)]
    fn find_key_of(&self, visit: EventId) -> Option<KeyId> {
        self.look_up_recent(visit).1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_room_for_key(&self) -> bool {
        self.recent().keys.entries.len() < self.limits.runs
    }

    /// The caller has checked the limit, and gives the key something to keep.
    #[inline]
    fn add_key(&mut self, code: KeyCode, visit: EventId) -> KeyId {
        let (keyed, seed) = (self.pattern.settings().keyed, self.seed);
        self.history.share_event(visit);
        let recent = self.recent_mut();
        let key = recent.keys.insert(code, keyed, seed);
        recent.keys.entries[key].own.visit = visit;
        recent
            .windows
            .slots_mut()
            .iter_mut()
            .for_each(|window| window.panes.set(key, Vacant::VACANT));
        recent.sets.slots_mut().iter_mut().for_each(|set| set.counts.set(key, 0));
        key
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_load(&mut self, key: KeyId) {
        let keys = &mut self.recent_mut().keys;
        keys.entries[key].load += 1;
        keys.rerank(key);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn recognise_by(&mut self, key: KeyId, visit: EventId) {
        self.history.share_event(visit);
        let older = core::mem::replace(&mut self.recent_mut().keys.entries[key].own.visit, visit);
        self.history.release_event(older);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove_key_if_idle(&mut self, key: KeyId) {
        let (keyed, recent) = (self.pattern.settings().keyed, self.recent_mut());
        if let Key { visit, entries: 0, is_muted: false } = recent.keys.entries[key].own {
            recent.keys.remove(key, keyed);
            recent
                .in_hand
                .iter_mut()
                .for_each(|(.., found)| *found = found.filter(|&it| it != key));
            self.history.release_event(visit);
        }
    }

    /// For a pattern that is known only at run time.
    pub(super) fn add_windows(&mut self) {
        let (windows, sets) = (self.pattern.window_count(), self.pattern.value_sets().len());
        self.recent_mut().windows.extend_to(windows);
        self.recent_mut().sets.extend_to(sets);
    }

    pub(super) fn reserve_recent(&mut self) {
        let (limits, pins) = (self.limits, self.skips() && self.pattern.emits_windows());
        let (keyed, mutes) = (self.pattern.settings().keyed, self.pattern.mute().is_some());
        if mutes || self.pattern.window_count() > 0 {
            let (recent, keys) = (self.recent_mut(), if keyed { limits.runs } else { 1 });
            let pins = if pins { limits.runs } else { 0 };
            recent.keys.reserve(keys);
            recent.mutes.reserve(if mutes { keys } else { 0 });
            recent
                .windows
                .slots_mut()
                .iter_mut()
                .for_each(|it| it.reserve(limits.events, keys, pins));
            recent.sets.slots_mut().iter_mut().for_each(|it| it.reserve(limits.events, keys, pins));
        }
    }

    /// `load` is that of all keys that have runs.
    pub(super) fn check_stored_events(&self, load: u32) {
        let mut most = load;
        if self.visits() {
            let keys = &self.recent().keys;
            let remembered: u32 = keys.in_use().map(|key| keys.entries[key].own.entries + 1).sum();
            // A visit keeps the slot with its event, and so does each that `lag` reads from it.
            most = (load + remembered) * 2 * (1 + self.pattern.kept_lags().len() as u32);
        }
        assert!(self.history.events.len() <= most, "every stored event has a user");
    }

    pub(super) fn check_recent(&self) {
        if !self.visits() {
            return;
        }
        let recent = self.recent();
        recent.keys.check_invariants();
        assert!(recent.in_hand.is_none(), "every visit is over");
        for key in recent.keys.in_use() {
            let (entry, windows) = (&recent.keys.entries[key], recent.windows.slots().iter());
            let (listed, live) = windows
                .map(|it| it.check_pane(key))
                .fold((0, 0), |all, it| (all.0 + it.0, all.1 + it.1));
            assert_eq!(
                (entry.own.entries, entry.load),
                (listed, live + u32::from(entry.own.is_muted))
            );
            assert!(listed > 0 || entry.own.is_muted, "a key that keeps nothing is removed");
            assert!(self.key_of(entry.own.visit) == Some(key), "a key is found by its visit");
        }
        let in_windows: u32 =
            recent.windows.slots().iter().map(|it| it.check_ages(|id| self.time_of(id))).sum();
        let load: u32 = recent.keys.in_use().map(|key| recent.keys.entries[key].load).sum();
        assert_eq!(
            in_windows + recent.mutes.check_invariants(),
            load,
            "all that is kept can expire"
        );
        self.check_values();
    }
}
