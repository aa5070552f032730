//! The values of an expression in a window. An index has the latest entry with each value of each key,
//! so a value is gone when an entry leaves that is still in the index.

use core::hash::{BuildHasher, Hasher};

use foldhash::fast::{FixedState, FoldHasher};

use super::Each;
use crate::pattern::{Member, Pattern};
use crate::run::{EventId, OfEvent};
use crate::storage::{Array, Column, HashIndex, Indexed, List, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::{KeyId, OfKey, OfRun};

type EntryIndex<S> = HashIndex<
    OfEvent,
    <S as Storage>::Events<Indexed<OfEvent>>,
    <S as Storage>::Events<List<OfEvent>>,
>;

pub(super) struct ValueSet<S: Storage> {
    index: EntryIndex<S>,
    /// What `distinct` gives for each key, and for each held match.
    pub(super) counts: Each<OfKey, u32, S>,
    pub(super) pinned: Each<OfRun, u32, S>,
    /// What the latest entry gave, if that was new to its key.
    pub(super) novelty: Option<Member>,
}

impl<S: Storage> Vacant for ValueSet<S> {
    const VACANT: Self = Self {
        index: HashIndex::VACANT,
        counts: Column::VACANT,
        pinned: Column::VACANT,
        novelty: None,
    };
}

impl<S: Storage> ValueSet<S> {
    pub(super) fn reserve(&mut self, events: u32, keys: u32, pins: u32) {
        self.index.reserve(events);
        self.counts.reserve(keys);
        self.pinned.reserve(pins);
    }

    #[cfg(feature = "serde")]
    pub(super) fn clear(&mut self) {
        self.index.clear();
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn of_key(mut hasher: FoldHasher<'_>, key: KeyId) -> u64 {
    hasher.write_usize(key.index());
    hasher.finish()
}

impl<P: Pattern, S: Storage> Core<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn set(&self, set: usize) -> &ValueSet<S> {
        &self.recent().sets.slots()[set]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn set_mut(&mut self, set: usize) -> &mut ValueSet<S> {
        &mut self.recent_mut().sets.slots_mut()[set]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn member(&self, set: usize, id: EventId) -> (Member, FoldHasher<'static>) {
        let mut hasher = FixedState::with_seed(self.seed).build_hasher();
        (self.pattern.hash_member(set, self.event(id), &mut hasher), hasher)
    }

    /// The key's latest entry with a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_value(
        &self,
        set: usize,
        key: KeyId,
        hasher: FoldHasher<'_>,
        has_it: impl FnMut(EventId) -> bool,
    ) -> Option<EventId> {
        self.find_hashed(set, key, of_key(hasher, key), has_it)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_hashed(
        &self,
        set: usize,
        key: KeyId,
        hash: u64,
        mut has_it: impl FnMut(EventId) -> bool,
    ) -> Option<EventId> {
        let entries = &self.window(self.pattern.value_sets()[set]).entries;
        self.set(set).index.find(hash, None, |id| entries[id].key == key && has_it(id))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add_values(&mut self, window: usize, key: KeyId, id: EventId) {
        for set in 0..self.pattern.value_sets().len() {
            if self.pattern.value_sets()[set] != window {
                continue;
            }
            let (member, hasher) = self.member(set, id);
            let is_same =
                |other| self.pattern.has_same_member(set, self.event(other), self.event(id));
            let hash = of_key(hasher, key);
            let earlier =
                (member != Member::Nan).then(|| self.find_hashed(set, key, hash, is_same));
            let state = self.set_mut(set);
            state.novelty = matches!(earlier, Some(None)).then_some(member);
            state.counts[key] += u32::from(state.novelty == Some(Member::Value));
            match earlier {
                Some(Some(earlier)) => state.index.replace(earlier, id),
                Some(None) => state.index.insert(id, hash),
                None => {}
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn remove_values(&mut self, window: usize, key: KeyId, id: EventId) {
        for set in 0..self.pattern.value_sets().len() {
            if self.pattern.value_sets()[set] == window && self.set(set).index.contains(id) {
                let counts = self.member(set, id).0 == Member::Value;
                let state = self.set_mut(set);
                state.index.remove(id);
                state.counts[key] -= u32::from(counts);
            }
        }
    }

    pub(super) fn check_values(&self) {
        for (set, &window) in self.pattern.value_sets().iter().enumerate() {
            let (state, window) = (self.set(set), self.window(window));
            state.index.check_invariants();
            for key in self.recent().keys.in_use() {
                let counts = |&id: &EventId| {
                    state.index.contains(id) && self.member(set, id).0 == Member::Value
                };
                let counted = window.onwards(window.panes[key].first).filter(counts).count();
                assert_eq!(counted, state.counts[key] as usize, "each value is counted once");
            }
        }
    }
}
