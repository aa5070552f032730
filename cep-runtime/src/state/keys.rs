//! The keys that have runs: a chained hash table whose entries keep their place.
//!
//! An entry holds no key, only its code. Where keys can share a code, the caller compares the key
//! with that of a stored event.
//!
//! A code is one multiplication, which spreads a range of numbers more evenly than chance would. Keys
//! that defeat the multiplier, by bad luck or by design, make the table draw a secret new one.

use core::hash::{BuildHasher, Hash};
use core::iter::successors;

use foldhash::fast::FixedState;
use foldhash::quality;

use super::HeldId;
use super::runs::{OfRun, RunId};
use crate::machine::Switch;
use crate::storage::{Array, Id, List, Pool, Slot, Storage, Vacant};

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// Chance alone hardly ever makes a longer chain.
const LONGEST_CHAIN: usize = 8;

pub(crate) enum OfKey {}
pub(crate) type KeyId = Id<OfKey>;

/// A key's hash. Keys that fit in 64 bits all have different codes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct KeyCode(u64);

impl KeyCode {
    /// For a pattern without `key`.
    pub(crate) const NONE: Self = Self(0);
}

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
    pub(crate) fn oldest_run(&self) -> Option<RunId> {
        Skips::get(&self.skips).by_start.first
    }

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
    /// With more keys than this, the table needs more buckets.
    roomy_up_to: u32,
    seed: u64,
    /// Odd, so that different numbers have different products.
    multiplier: u64,
}

impl<Skips: Switch, S: Storage> Keys<Skips, S> {
    pub(crate) const fn new(seed: u64) -> Self {
        Self {
            entries: Pool::VACANT,
            buckets: Vacant::VACANT,
            only: None,
            roomy_up_to: 0,
            seed,
            multiplier: GOLDEN_RATIO,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn hash(&self, key: impl Hash) -> KeyCode {
        self.scramble(FixedState::with_seed(self.seed).hash_one(key))
    }

    /// The code of a key that fits in 64 bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scramble(&self, bits: u64) -> KeyCode {
        KeyCode((bits ^ self.seed).wrapping_mul(self.multiplier))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bucket(&self, code: KeyCode) -> usize {
        // The high half of a product maps a hash onto any number of buckets without dividing.
        ((u128::from(code.0) * self.buckets.slots().len() as u128) >> 64) as usize
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.buckets.slots_mut().fill(None);
        self.only = None;
    }

    #[inline]
    pub(crate) fn only(&self) -> Option<KeyId> {
        self.only
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(&self, code: KeyCode, is_it: impl Fn(&Key<Skips>) -> bool) -> Option<KeyId> {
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
    pub(crate) fn insert(&mut self, code: KeyCode, keyed: bool) -> KeyId {
        if !keyed {
            return *self.only.insert(self.entries.insert(Key::VACANT));
        }
        if self.entries.len() >= self.roomy_up_to {
            self.spread_for(self.entries.len() + 1);
        }
        let id = self.entries.insert(Key { code, ..Key::VACANT });
        if self.link(id, code).is_some_and(|next| self.is_long(next)) {
            self.change_multiplier(id);
        }
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link(&mut self, id: KeyId, code: KeyCode) -> Option<KeyId> {
        let bucket = self.bucket(code);
        let next = self.buckets.slots_mut()[bucket].replace(id);
        self.entries[id].next_in_bucket = next;
        next
    }

    fn is_long(&self, chain: KeyId) -> bool {
        successors(Some(chain), |&id| self.entries[id].next_in_bucket)
            .nth(LONGEST_CHAIN - 1)
            .is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn remove(&mut self, id: KeyId, keyed: bool) {
        if keyed {
            let Key { code, next_in_bucket, .. } = self.entries[id];
            let bucket = self.bucket(code);
            let mut link = &mut self.buckets.slots_mut()[bucket];
            while let Some(other) = link.filter(|&other| other != id) {
                link = &mut self.entries[other].next_in_bucket;
            }
            *link = next_in_bucket;
        } else {
            self.only = None;
        }
        self.entries.free(id);
    }

    pub(crate) fn reserve(&mut self, keys: u32) {
        self.entries.reserve(keys);
        if keys > self.roomy_up_to {
            self.spread_for(keys);
        }
    }

    #[cold]
    fn spread_for(&mut self, keys: u32) {
        if <S::Runs<Option<KeyId>>>::CAPACITY == self.buckets.slots().len() {
            self.roomy_up_to = u32::MAX;
            return;
        }
        self.roomy_up_to = keys.saturating_add(keys / 2);
        self.buckets.extend_to(buckets_for(self.roomy_up_to));
        self.relink(1, None);
    }

    #[cold]
    fn change_multiplier(&mut self, new: KeyId) {
        let factor = quality::FixedState::with_seed(self.seed).hash_one(self.multiplier) | 1;
        self.multiplier = self.multiplier.wrapping_mul(factor);
        self.relink(factor, Some(new));
    }

    /// Fills the buckets anew, with each code multiplied by `factor`. Every key but a `new` one has a
    /// run. Going by slots and not by chains lets the waits for memory overlap.
    fn relink(&mut self, factor: u64, new: Option<KeyId>) {
        self.buckets.slots_mut().fill(None);
        for id in (0..self.entries.slots().len() as u32).map(Id::new) {
            let entry = &mut self.entries[id];
            if entry.cohorts.is_some() || Some(id) == new {
                let code = KeyCode(entry.code.0.wrapping_mul(factor));
                entry.code = code;
                self.link(id, code);
            }
        }
    }
}

/// A collision costs a mispredicted branch, so a table is sparse while that takes little memory.
fn buckets_for(keys: u32) -> usize {
    const SMALL_TABLE: usize = 1 << 14;
    let keys = keys as usize;
    keys.saturating_mul(16).min(SMALL_TABLE).max(keys.saturating_mul(2))
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::Pooled;
    use crate::machine::Off;

    #[test]
    fn keys_that_defeat_the_multiplier_leave_no_long_chain() {
        // Newton's method inverts an odd number, so these keys all start out in the first bucket.
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(GOLDEN_RATIO.wrapping_mul(x)));
        let (inverse, seed) = ((0..6).fold(1, step), 77);
        let hostile = (0..5_000u64).map(|number| number.wrapping_mul(inverse) ^ seed);

        let mut keys = Keys::<Off, Pooled>::new(seed);
        for bits in hostile.clone() {
            let id = keys.insert(keys.scramble(bits), true);
            keys.entries[id].cohorts = Some(Id::VACANT);
        }
        for (bits, index) in hostile.zip(0..) {
            assert!(keys.find(keys.scramble(bits), |_| true) == Some(Id::new(index)));
        }
        assert!(keys.buckets.iter().flatten().all(|&chain| {
            keys.entries[chain].next_in_bucket.is_none_or(|rest| !keys.is_long(rest))
        }));
    }
}
