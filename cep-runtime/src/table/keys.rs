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

use super::ranking::Ranking;
use crate::storage::{Array, Id, Limit, Pool, Slot, Storage, Switch, Vacant};

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// Chance alone hardly ever makes a longer chain.
const LONGEST_CHAIN: usize = 8;

pub(crate) enum OfRun {}
pub(crate) type RunId = Id<OfRun>;

/// It stands for the cohorts of an entry that is not in use.
const FREE: Option<RunId> = Some(Id::new(u32::MAX));

pub(crate) enum OfKey {}
pub(crate) type KeyId = Id<OfKey>;

/// A key's hash. Keys that fit in 64 bits all have different codes.
#[derive(Clone, Copy, PartialEq)]
#[repr(Rust, packed(4))]
pub(crate) struct KeyCode(u64);

impl KeyCode {
    /// For a pattern without `key`.
    pub(crate) const NONE: Self = Self(0);
}

/// `K` is what the strategy keeps of a key.
pub(crate) struct Key<K, Skips: Switch> {
    code: KeyCode,
    next_in_bucket: Option<KeyId>,
    /// The leader of the key's first cohort.
    pub(crate) cohorts: Option<RunId>,
    /// How many slots it holds, of all kinds.
    pub(crate) load: u32,
    /// It counts up with each new key. Of keys with equal loads, the senior one pays at a limit.
    pub(crate) serial: u32,
    skips: Skips::Field<SkipState>,
    pub(crate) own: K,
}

/// What a skip strategy needs to know of a key.
pub(crate) struct SkipState {
    /// In the list of keys whose held matches are to be looked at, the next one, or itself if last.
    pub(crate) next_unsettled: Option<KeyId>,
    /// A run was given up at this limit, and its match might have replaced the key's next one.
    pub(crate) doubt: Option<Limit>,
}

impl Vacant for SkipState {
    const VACANT: Self = Self { next_unsettled: None, doubt: None };
}

impl<K, Skips: Switch> Key<K, Skips> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skips(&mut self) -> &mut SkipState {
        Skips::get_mut(&mut self.skips)
    }

    pub(crate) fn doubt(&self) -> Option<Limit> {
        Skips::ON.then(|| Skips::get(&self.skips).doubt)?
    }

    /// The doubt that a key has taken with it, if it has just been removed.
    pub(crate) fn stray_doubt(&self) -> Option<Limit> {
        self.doubt().filter(|_| self.cohorts == FREE)
    }

    fn score(&self) -> u64 {
        if self.cohorts == FREE { 0 } else { u64::from(self.load) << 32 | u64::from(!self.serial) }
    }
}

impl<K: Vacant, Skips: Switch> Vacant for Key<K, Skips> {
    const VACANT: Self = Self {
        code: KeyCode(0),
        next_in_bucket: None,
        cohorts: FREE,
        load: 0,
        serial: 0,
        skips: Vacant::VACANT,
        own: K::VACANT,
    };
}

impl<K: Vacant, Skips: Switch> Slot for Key<K, Skips> {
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

pub(crate) struct Keys<K: Vacant, Skips: Switch, S: Storage> {
    pub(crate) entries: Pool<Key<K, Skips>, S::Runs<Key<K, Skips>>>,
    buckets: S::Runs<Option<KeyId>>,
    /// The one entry of a pattern without `key`, which uses no bucket.
    only: Option<KeyId>,
    /// With more keys than this, the table needs more buckets.
    spread_for: u32,
    serial: u32,
    /// Odd, so that different numbers have different products.
    multiplier: u64,
    ranking: Ranking<S>,
}

impl<K: Vacant, Skips: Switch, S: Storage> Vacant for Keys<K, Skips, S> {
    const VACANT: Self = Self {
        entries: Pool::VACANT,
        buckets: Vacant::VACANT,
        only: None,
        spread_for: 0,
        serial: 0,
        multiplier: GOLDEN_RATIO,
        ranking: Ranking::VACANT,
    };
}

impl<K: Vacant, Skips: Switch, S: Storage> Keys<K, Skips, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn hash(&self, key: impl Hash, seed: u64) -> KeyCode {
        self.scramble(FixedState::with_seed(seed).hash_one(key), seed)
    }

    /// The code of a key that fits in 64 bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scramble(&self, bits: u64, seed: u64) -> KeyCode {
        KeyCode((bits ^ seed).wrapping_mul(self.multiplier))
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
        self.ranking.forget();
        (self.only, self.serial) = (None, 0);
    }

    #[inline]
    pub(crate) fn only(&self) -> Option<KeyId> {
        self.only
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(
        &self,
        code: KeyCode,
        is_it: impl Fn(&Key<K, Skips>) -> bool,
    ) -> Option<KeyId> {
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
    pub(crate) fn insert(&mut self, code: KeyCode, keyed: bool, seed: u64) -> KeyId {
        if keyed && self.entries.len() >= self.spread_for {
            self.spread(self.entries.len() + 1);
        }
        self.serial = self.serial.wrapping_add(1);
        let id =
            self.entries.insert(Key { code, cohorts: None, serial: self.serial, ..Key::VACANT });
        if !keyed {
            self.only = Some(id);
        } else if self.link(id, code).is_some_and(|next| self.is_long(next)) {
            self.change_multiplier(seed);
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
        let entry = &mut self.entries[id];
        entry.cohorts = FREE;
        if keyed {
            let Key { code, next_in_bucket, .. } = *entry;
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

    pub(crate) fn in_use(&self) -> impl Iterator<Item = KeyId> {
        let all = (0..self.entries.slots().len() as u32).map(Id::new);
        all.filter(|&id| self.entries[id].cohorts != FREE)
    }

    /// To be called when a key's load may have risen.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rerank(&mut self, id: KeyId) {
        if self.ranking.is_built() {
            self.ranking.set(id.index(), self.entries[id].score());
        }
    }

    /// The key with the greatest load.
    pub(crate) fn heaviest(&mut self) -> Option<KeyId> {
        let entries = self.entries.slots();
        let best = self.ranking.best(entries.len(), |slot| entries[slot].score());
        best.map(|slot| Id::new(slot as u32))
    }

    pub(crate) fn reserve(&mut self, keys: u32) {
        self.entries.reserve(keys);
        self.ranking.reserve(keys);
        if keys > self.spread_for {
            self.spread(keys);
        }
    }

    #[cold]
    fn spread(&mut self, keys: u32) {
        if <S::Runs<Option<KeyId>>>::CAPACITY == self.buckets.slots().len() {
            self.spread_for = u32::MAX;
            return;
        }
        self.spread_for = keys.saturating_add(keys / 2);
        self.buckets.extend_to(buckets_for(self.spread_for));
        self.relink(1);
    }

    #[cold]
    fn change_multiplier(&mut self, seed: u64) {
        let factor = quality::FixedState::with_seed(seed).hash_one(self.multiplier) | 1;
        self.multiplier = self.multiplier.wrapping_mul(factor);
        self.relink(factor);
    }

    /// Fills the buckets anew, with each code multiplied by `factor`. Going by slots and not by
    /// chains lets the waits for memory overlap.
    fn relink(&mut self, factor: u64) {
        self.buckets.slots_mut().fill(None);
        for id in (0..self.entries.slots().len() as u32).map(Id::new) {
            let entry = &mut self.entries[id];
            if entry.cohorts != FREE && Some(id) != self.only {
                let code = KeyCode(entry.code.0.wrapping_mul(factor));
                entry.code = code;
                self.link(id, code);
            }
        }
    }

    pub(crate) fn check_invariants(&self) {
        assert_eq!(self.in_use().count(), self.entries.len() as usize, "the keys are counted");
        for id in self.in_use().filter(|&id| Some(id) != self.only) {
            let entry = &self.entries[id];
            let found = self.find(entry.code, |other| core::ptr::eq(other, entry));
            assert!(found == Some(id), "a key is in its bucket");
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
    use crate::storage::{Off, Pooled};

    #[test]
    fn keys_that_defeat_the_multiplier_leave_no_long_chain() {
        // Newton's method inverts an odd number, so these keys all start out in the first bucket.
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(GOLDEN_RATIO.wrapping_mul(x)));
        let (inverse, seed) = ((0..6).fold(1, step), 77);
        let hostile = (0..5_000u64).map(|number| number.wrapping_mul(inverse) ^ seed);

        let mut keys = Keys::<(), Off, Pooled>::VACANT;
        for bits in hostile.clone() {
            keys.insert(keys.scramble(bits, seed), true, seed);
        }
        for (bits, index) in hostile.zip(0..) {
            assert!(keys.find(keys.scramble(bits, seed), |_| true) == Some(Id::new(index)));
        }
        assert!(keys.buckets.iter().flatten().all(|&chain| {
            keys.entries[chain].next_in_bucket.is_none_or(|rest| !keys.is_long(rest))
        }));
    }
}
