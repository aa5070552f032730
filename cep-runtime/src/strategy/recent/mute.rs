//! `mute`: once a key's match has gone out, its next ones are only counted.

use super::Each;
use crate::output::Sink;
use crate::pattern::{Mute, Pattern};
use crate::run::EventId;
use crate::storage::{Column, Limit, Links, List, Storage, Switch, Vacant};
use crate::strategy::core::Core;
use crate::strategy::fate::Fate;
use crate::table::{KeyId, OfKey};
use crate::time::Timestamp;

pub(super) struct Mutes<S: Storage> {
    /// For each key that is muted, when that ends.
    ends: Each<OfKey, (Timestamp, Links<OfKey>), S>,
    /// In the order in which they were set. Only a held match can make that differ from the order of
    /// their ends, and a mute that is kept past its end silences nothing.
    pub(super) by_age: List<OfKey>,
}

impl<S: Storage> Vacant for Mutes<S> {
    const VACANT: Self = Self { ends: Column::VACANT, by_age: List::VACANT };
}

impl<S: Storage> Mutes<S> {
    #[inline]
    pub(super) fn end(&self, key: KeyId) -> Timestamp {
        self.ends[key].0
    }

    #[cfg(feature = "serde")]
    pub(super) fn oldest_first(&self) -> impl Iterator<Item = KeyId> {
        self.by_age.iter(|key| self.ends[key].1)
    }

    pub(super) fn reserve(&mut self, keys: u32) {
        self.ends.reserve(keys);
    }

    pub(super) fn check_invariants(&self) -> u32 {
        self.by_age.check_invariants(|key| self.ends[key].1)
    }
}

impl<P: Pattern, S: Storage> Core<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn mutes(&self) -> bool {
        P::Visits::ON && self.pattern.mute().is_some()
    }

    /// Counts a match whose turn to go out has come. `last` is the slot of its last event, unless that
    /// is in hand.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn count_match(
        &mut self,
        last: Option<EventId>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Fate {
        let muted_until = self
            .mutes()
            .then(|| self.apply_mute(self.visit_or_in_hand(last), time, sink))
            .flatten();
        *if muted_until.is_some() {
            &mut self.reported.muted
        } else {
            &mut self.reported.matches
        } += 1;
        muted_until.map_or(Fate::Reported, Fate::MutedUntil)
    }

    /// Gives the end of the mute that a match of a visit's key falls under, or else begins one.
    #[inline]
    fn apply_mute(
        &mut self,
        visit: EventId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Option<Timestamp> {
        let Mute { length, is_renewed } = self.pattern.mute()?;
        let (key, recent) = (self.key_of(visit), self.recent());
        let end = key
            .filter(|&key| recent.keys.entries[key].own.is_muted)
            .map(|key| recent.mutes.end(key));
        let end = end.filter(|&end| time < end);
        if end.is_some_and(|end| !is_renewed || time + length <= end) {
            return end;
        } else if key.is_none() && !self.has_room_for_key() && !self.forget_oldest_mute(sink) {
            self.report_forgotten(visit, Limit::Runs, sink);
            return None;
        }
        let key = key.unwrap_or_else(|| self.add_key(self.look_up_recent(visit).0, visit));
        self.set_mute(key, visit, time + length);
        end.map(|_| time + length)
    }

    pub(super) fn set_mute(&mut self, key: KeyId, visit: EventId, end: Timestamp) {
        self.recognise_by(key, visit);
        self.add_load(key);
        let recent = self.recent_mut();
        let (entry, Mutes { ends, by_age }) = (&mut recent.keys.entries[key], &mut recent.mutes);
        if core::mem::replace(&mut entry.own.is_muted, true) {
            entry.load -= 1;
            by_age.remove(ends, |it| &mut it.1, key);
        }
        ends.set(key, (end, Links::VACANT));
        by_age.insert(ends, |it| &mut it.1, key, None);
    }

    /// The key may be gone afterwards.
    pub(super) fn end_mute(&mut self, key: KeyId) {
        let recent = self.recent_mut();
        let (entry, Mutes { ends, by_age }) = (&mut recent.keys.entries[key], &mut recent.mutes);
        (entry.own.is_muted, entry.load) = (false, entry.load - 1);
        by_age.remove(ends, |it| &mut it.1, key);
        self.remove_key_if_idle(key);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mute_ending(&self, time: Timestamp) -> Option<KeyId> {
        let mutes = &self.recent().mutes;
        mutes.by_age.first.filter(|&key| mutes.end(key) <= time)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::strategy) fn has_mute_ending(&self, time: Timestamp) -> bool {
        self.mutes() && self.mute_ending(time).is_some()
    }

    /// No event leaves a window, and no mute ends, before this.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(in crate::strategy) fn next_expiry(&self) -> Timestamp {
        let recent = self.recent();
        let muted = recent.mutes.by_age.first.filter(|_| self.mutes());
        muted.map_or(recent.due, |key| recent.due.min(recent.mutes.end(key)))
    }

    pub(in crate::strategy) fn end_mutes(&mut self, time: Timestamp) {
        while let Some(key) = self.mute_ending(time) {
            self.end_mute(key);
        }
    }
}
