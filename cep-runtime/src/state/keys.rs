//! The keys that have runs: a chained hash table whose entries keep their place.
//!
//! An entry holds no key, only its code. Where that is a hash, the caller compares the key with
//! that of a stored event.

use core::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::HeldId;
use super::runs::{OfRun, RunId};
use crate::machine::Switch;
use crate::storage::{Array, Id, List, Pool, Slot, Storage, Vacant};

pub(crate) enum OfKey {}
pub(crate) type KeyId = Id<OfKey>;

/// A key's own bits if they fit, and otherwise its hash.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct KeyCode(pub(crate) u64);

pub(crate) struct Key<Skips: Switch> {
    code: KeyCode,
    next_in_bucket: Option<KeyId>,
    /// The leader of the key's first cohort.
    pub(crate) cohorts: Option<RunId>,
    skips: Skips::Field<SkipState>,
}

/// What a skip strategy needs to know of a key.
pub(crate) struct SkipState {
    /// Its live runs, in the order of their first events.
    pub(crate) by_start: List<OfRun>,
    /// The root of the heap of its held matches.
    pub(crate) held: Option<HeldId>,
    /// In the list of keys whose held matches are to be looked at, the next one, or itself if last.
    pub(crate) next_unsettled: Option<KeyId>,
}

impl Vacant for SkipState {
    const VACANT: Self = Self { by_start: List::VACANT, held: None, next_unsettled: None };
}

impl<Skips: Switch> Key<Skips> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skips(&mut self) -> &mut SkipState {
        Skips::get_mut(&mut self.skips)
    }
}

impl<Skips: Switch> Vacant for Key<Skips> {
    const VACANT: Self =
        Self { code: KeyCode(0), next_in_bucket: None, cohorts: None, skips: Vacant::VACANT };
}

impl<Skips: Switch> Slot for Key<Skips> {
    type Of = OfKey;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_free(&self) -> Option<KeyId> {
        self.next_in_bucket
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_next_free(&mut self, next: Option<KeyId>) {
        self.next_in_bucket = next;
    }
}

pub(crate) struct Keys<Skips: Switch, S: Storage> {
    pub(crate) entries: Pool<Key<Skips>, S::Runs<Key<Skips>>>,
    buckets: S::Runs<Option<KeyId>>,
    /// The one entry of a pattern without `key`, which uses no bucket.
    only: Option<KeyId>,
    seed: u64,
}

impl<Skips: Switch, S: Storage> Keys<Skips, S> {
    pub(crate) const fn new(seed: u64) -> Self {
        Self { entries: Pool::VACANT, buckets: Vacant::VACANT, only: None, seed }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn hash(&self, key: impl Hash) -> KeyCode {
        KeyCode(FixedState::with_seed(self.seed).hash_one(key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bucket(&self, code: KeyCode) -> usize {
        // The high half of a product maps a hash onto any number of buckets without dividing.
        ((u128::from(self.hash(code.0).0) * self.buckets.slots().len() as u128) >> 64) as usize
    }

    /// `code` is `None` for a pattern without `key`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(
        &self,
        code: Option<KeyCode>,
        is_it: impl Fn(&Key<Skips>) -> bool,
    ) -> Option<KeyId> {
        let Some(code) = code else { return self.only };
        let mut id = (*self.buckets.slots().get(self.bucket(code))?)?;
        loop {
            let entry = &self.entries[id];
            if entry.code == code && is_it(entry) {
                return Some(id);
            }
            id = entry.next_in_bucket?;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn insert(&mut self, code: Option<KeyCode>) -> KeyId {
        let Some(code) = code else { return *self.only.insert(self.entries.insert(Key::VACANT)) };
        if self.is_crowded(self.entries.len() + 1) {
            self.spread_for(self.entries.len() + 1);
        }
        let id = self.entries.insert(Key { code, ..Key::VACANT });
        self.link(id, code);
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link(&mut self, id: KeyId, code: KeyCode) {
        let bucket = self.bucket(code);
        self.entries[id].next_in_bucket = self.buckets.slots_mut()[bucket].replace(id);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn remove(&mut self, id: KeyId) {
        if self.only.take().is_none() {
            let Key { code, next_in_bucket, .. } = self.entries[id];
            let bucket = self.bucket(code);
            let mut link = &mut self.buckets.slots_mut()[bucket];
            while let Some(other) = link.filter(|&other| other != id) {
                link = &mut self.entries[other].next_in_bucket;
            }
            *link = next_in_bucket;
        }
        self.entries.free(id);
    }

    pub(crate) fn reserve(&mut self, keys: u32) {
        self.entries.reserve(keys);
        if self.is_crowded(keys) {
            self.spread_for(keys);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_crowded(&self, keys: u32) -> bool {
        let can_grow = <S::Runs<Option<KeyId>>>::CAPACITY > self.buckets.slots().len();
        can_grow && buckets_for(keys) > self.buckets.slots().len()
    }

    #[cold]
    fn spread_for(&mut self, keys: u32) {
        let old = core::mem::replace(&mut self.buckets, Vacant::VACANT);
        self.buckets.extend_to(buckets_for(keys.saturating_add(keys / 2)));
        for mut next in old.slots().iter().copied() {
            while let Some(id) = next {
                next = self.entries[id].next_in_bucket;
                self.link(id, self.entries[id].code);
            }
        }
    }
}

/// A collision costs a mispredicted branch, so a table is sparse while that takes little memory.
#[cfg_attr(not(debug_assertions), inline(always))]
fn buckets_for(keys: u32) -> usize {
    const SMALL_TABLE: usize = 1 << 14;
    let keys = keys as usize;
    keys.saturating_mul(16).min(SMALL_TABLE).max(keys.saturating_mul(2))
}
