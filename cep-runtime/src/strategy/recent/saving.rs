//! Windows, mutes and pins in a snapshot. It holds their events, from which all else is worked out.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hasher;

use crate::image::{Error, Index, Pane, Pin, RecentKey};
use crate::pattern::{Member, Pattern, Stretch};
use crate::run::EventId;
use crate::storage::{Array, Id, Limit, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

fn require(holds: bool) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Damaged)
}

/// For the index of each, its place among them.
fn ranks_of<Of>(ids: impl Iterator<Item = Id<Of>>) -> BTreeMap<usize, u32> {
    ids.map(Id::index).zip(0..).collect()
}

impl<P: Pattern, S: Storage> Core<P, S> {
    /// `index_of` saves an event.
    pub(in crate::strategy) fn save_recent(
        &self,
        mut index_of: impl FnMut(EventId) -> Index,
    ) -> Vec<RecentKey> {
        if !self.visits() {
            return Vec::new();
        }
        let recent = self.recent();
        let mut keys = Vec::from_iter(recent.keys.in_use());
        keys.sort_unstable_by_key(|&key| recent.keys.entries[key].serial);
        let ranks = Vec::from_iter(
            recent.windows.slots().iter().map(|window| ranks_of(window.oldest_first())),
        );
        let mute_ranks = ranks_of(recent.mutes.oldest_first());
        let save = |key: KeyId| {
            let pane = |window| {
                let (state, pane) = (self.window(window), &self.window(window).panes[key]);
                let events = Vec::from_iter(state.onwards(pane.listed.first).map(&mut index_of));
                let ranks =
                    state.onwards(pane.first).map(|id| ranks[window][&id.index()]).collect();
                Pane { left: events.len() as u32 - pane.len, events, ranks }
            };
            let (panes, own) = (
                (0..self.pattern.window_count()).map(pane).collect(),
                &recent.keys.entries[key].own,
            );
            let mute =
                own.is_muted.then(|| (recent.mutes.end(key).as_nanos(), mute_ranks[&key.index()]));
            RecentKey { event: index_of(own.visit), panes, mute }
        };
        keys.into_iter().map(save).collect()
    }

    pub(in crate::strategy) fn save_pins(
        &self,
        run: RunId,
        mut index_of: impl FnMut(EventId) -> Index,
    ) -> Vec<Option<Pin>> {
        let stretches = self.pinned_windows().map(|window| self.window(window).pins[run].0);
        stretches.map(|it| (it.len > 0).then(|| Pin(index_of(it.first), it.len))).collect()
    }

    /// Replaces all windows and mutes. Each event is stored in the slot of its index.
    pub(in crate::strategy) fn load_recent(&mut self, saved: &[RecentKey]) -> Result<(), Error> {
        if !self.visits() {
            return require(saved.is_empty());
        }
        let recent = self.recent_mut();
        recent.keys.clear();
        (recent.mutes.by_age, recent.due) = (Vacant::VACANT, Timestamp::MAX);
        recent.windows.slots_mut().iter_mut().for_each(|window| {
            window.by_age = Vacant::VACANT;
            window.entries.clear();
        });
        recent.sets.slots_mut().iter_mut().for_each(|set| set.clear());
        let keys = saved
            .iter()
            .map(|it| Ok((self.load_key(it)?, it)))
            .collect::<Result<Vec<_>, Error>>()?;
        (0..self.pattern.window_count()).try_for_each(|window| self.load_window(window, &keys))?;
        let mut mutes =
            Vec::from_iter(keys.iter().filter_map(|(key, it)| Some((it.mute?, *key, it.event))));
        mutes.sort_by_key(|&((_, rank), ..)| rank);
        for ((end, _), key, event) in mutes {
            self.set_mute(key, EventId::new(event), Timestamp::from_nanos(end));
        }
        keys.iter().for_each(|&(key, it)| self.recognise_by(key, EventId::new(it.event)));
        Ok(())
    }

    fn load_key(&mut self, saved: &RecentKey) -> Result<KeyId, Error> {
        let (visit, events) =
            (EventId::new(saved.event), saved.panes.iter().flat_map(|pane| &pane.events));
        require(events.clone().all(|&event| self.have_same_key(visit, EventId::new(event))))?;
        require(saved.panes.len() == self.pattern.window_count())?;
        require(if saved.mute.is_some() { self.mutes() } else { events.count() > 0 })?;
        match self.look_up_recent(visit) {
            (_, Some(_)) => Err(Error::Damaged),
            (code, None) if self.has_room_for_key() => Ok(self.add_key(code, visit)),
            _ => Err(Error::TooLarge(Limit::Runs)),
        }
    }

    fn load_window(&mut self, window: usize, keys: &[(KeyId, &RecentKey)]) -> Result<(), Error> {
        let (mut is_listed, mut live) =
            (vec![false; self.history.events.len() as usize], Vec::new());
        for &(key, saved) in keys {
            let Pane { left, events, ranks } = &saved.panes[window];
            let (ids, most) =
                (events.iter().map(|&it| EventId::new(it)), self.pattern.window(window).most);
            require(ids.clone().all(|id| !core::mem::replace(&mut is_listed[id.index()], true)))?;
            require(ids.clone().is_sorted_by_key(|id| self.time_of(id)))?;
            require(most.is_none_or(|most| events.len() <= most as usize && *left == 0))?;
            require(ranks.len() + *left as usize == events.len() && ranks.is_sorted())?;
            ids.clone().take(*left as usize).for_each(|id| self.list(window, key, id));
            live.extend(
                ids.skip(*left as usize)
                    .zip(ranks)
                    .map(|(id, rank)| ((self.time_of(id), *rank), key, id)),
            );
        }
        live.sort_by_key(|&(age, ..)| age);
        for ((time, _), key, id) in live {
            self.enter(window, key, id, time);
        }
        Ok(())
    }

    /// `last` is the run's last event.
    pub(in crate::strategy) fn load_pins(
        &mut self,
        run: RunId,
        last: EventId,
        saved: &[Option<Pin>],
    ) -> Result<(), Error> {
        require(saved.len() == self.pinned_windows().len())?;
        for (window, pin) in saved.iter().enumerate() {
            let (state, Pin(first, len)) = (self.window(window), pin.unwrap_or(Pin(0, 0)));
            let listed =
                state.onwards(self.key_of(last).and_then(|key| state.panes[key].listed.first));
            let ids = Vec::from_iter(
                listed.skip_while(|id| id.index() != first as usize).take(len as usize),
            );
            require(ids.len() == len as usize)?;
            let add = |all, &id: &EventId| self.combine(window, &all, &self.summarize(window, id));
            let summary = ids.iter().fold(P::Summary::VACANT, add);
            let stretch =
                ids.last().map_or(Stretch::VACANT, |&last| Stretch { first: ids[0], last, len });
            self.pin_window(run, window, stretch, summary);
            for set in 0..self.pattern.value_sets().len() {
                if self.pattern.value_sets()[set] == window {
                    let count = self.count_values(set, &ids);
                    self.set_mut(set).pinned.set(run, count);
                }
            }
        }
        Ok(())
    }

    fn count_values(&self, set: usize, ids: &[EventId]) -> u32 {
        let mut by_hash = BTreeMap::<u64, Vec<EventId>>::new();
        for &id in ids {
            let (Member::Value, hasher) = self.member(set, id) else { continue };
            let known = by_hash.entry(hasher.finish()).or_default();
            if !known
                .iter()
                .any(|&it| self.pattern.has_same_member(set, self.event(it), self.event(id)))
            {
                known.push(id);
            }
        }
        by_hash.values().map(|it| it.len() as u32).sum()
    }

    /// When all pins are loaded: an entry that has left is there only for one of them.
    pub(in crate::strategy) fn check_loaded_windows(&self) -> Result<(), Error> {
        require((0..self.pattern.window_count()).all(|window| {
            let state = self.window(window);
            self.recent().keys.in_use().map(|key| &state.panes[key]).all(|pane| {
                pane.listed
                    .first
                    .is_none_or(|id| Some(id) == pane.first || state.entries[id].pins > 0)
            })
        }))
    }
}
