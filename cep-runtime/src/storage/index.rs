//! Finds slots of a pool by a hash. Slots with the same hash come in the order of their insertion,
//! so no result depends on the seed or on the number of buckets.

use super::array::{Array, Vacant};
use super::column::Column;
use super::list::{Links, List};
use super::pool::Id;

pub(crate) struct Indexed<Of> {
    /// Odd, or 0 for a slot that is not in the index.
    code: u64,
    links: Links<Of>,
}

impl<Of> Vacant for Indexed<Of> {
    const VACANT: Self = Self { code: 0, links: Links::VACANT };
}

pub(crate) struct HashIndex<Of, Slots, Buckets> {
    slots: Column<Of, Indexed<Of>, Slots>,
    buckets: Buckets,
    len: usize,
}

impl<Of, Slots: Array<Indexed<Of>>, Buckets: Vacant> Vacant for HashIndex<Of, Slots, Buckets> {
    const VACANT: Self = Self { slots: Column::VACANT, buckets: Buckets::VACANT, len: 0 };
}

impl<Of, Slots: Array<Indexed<Of>>, Buckets: Array<List<Of>>> HashIndex<Of, Slots, Buckets> {
    /// A collision costs a mispredicted branch, so the table is kept sparse.
    const BUCKETS_FOR_EACH: usize = 2;

    #[inline]
    fn bucket(&self, code: u64) -> usize {
        ((u128::from(code) * self.buckets.slots().len() as u128) >> 64) as usize
    }

    #[inline]
    pub(crate) fn contains(&self, id: Id<Of>) -> bool {
        self.slots.get(id).is_some_and(|slot| slot.code != 0)
    }

    #[inline]
    pub(crate) fn has_hash(&self, id: Id<Of>, hash: u64) -> bool {
        self.slots.get(id).is_some_and(|slot| slot.code == hash | 1)
    }

    /// The first slot with this hash that `is_it` accepts, of those that were inserted `after` one.
    #[inline]
    pub(crate) fn find(
        &self,
        hash: u64,
        after: Option<Id<Of>>,
        mut is_it: impl FnMut(Id<Of>) -> bool,
    ) -> Option<Id<Of>> {
        let mut id = match after {
            Some(after) => self.slots[after].links.next,
            None => self.buckets.slots().get(self.bucket(hash | 1))?.first,
        }?;
        while self.slots[id].code != hash | 1 || !is_it(id) {
            id = self.slots[id].links.next?;
        }
        Some(id)
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: Id<Of>, hash: u64) {
        self.len += 1;
        let buckets = self.buckets.slots().len();
        if self.len * Self::BUCKETS_FOR_EACH > buckets && buckets < Buckets::CAPACITY {
            self.spread();
        }
        self.slots.set(id, Indexed { code: hash | 1, links: Links::VACANT });
        self.link(id);
    }

    #[inline]
    fn link(&mut self, id: Id<Of>) {
        let bucket = self.bucket(self.slots[id].code);
        self.buckets.slots_mut()[bucket].insert(&mut self.slots, |it| &mut it.links, id, None);
    }

    /// Gives one slot's place to another with the same hash.
    #[inline]
    pub(crate) fn replace(&mut self, old: Id<Of>, new: Id<Of>) {
        let Indexed { code, links } = core::mem::replace(&mut self.slots[old], Indexed::VACANT);
        self.slots.set(new, Indexed { code, links });
        let bucket = self.bucket(code);
        let List { first, last } = &mut self.buckets.slots_mut()[bucket];
        *links.previous.map_or(first, |id| &mut self.slots[id].links.next) = Some(new);
        *links.next.map_or(last, |id| &mut self.slots[id].links.previous) = Some(new);
    }

    /// It does nothing to a slot that is not in the index.
    #[inline]
    pub(crate) fn remove(&mut self, id: Id<Of>) {
        if self.contains(id) {
            let code = core::mem::take(&mut self.slots[id].code);
            let bucket = self.bucket(code);
            self.buckets.slots_mut()[bucket].remove(&mut self.slots, |it| &mut it.links, id);
            self.len -= 1;
        }
    }

    #[cold]
    fn spread(&mut self) {
        let mut all = List::VACANT;
        for bucket in self.buckets.slots_mut() {
            all.prepend(
                &mut self.slots,
                |it| &mut it.links,
                core::mem::replace(bucket, List::VACANT),
            );
        }
        self.buckets.extend_to((self.len * Self::BUCKETS_FOR_EACH * 2).max(256));
        while let Some(id) = all.first {
            all.first = self.slots[id].links.next;
            self.link(id);
        }
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.slots.reserve(len);
        self.buckets
            .reserve_for((len as usize).saturating_mul(Self::BUCKETS_FOR_EACH * 2).max(256));
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.buckets.slots_mut().fill(List::VACANT);
        self.len = 0;
    }

    pub(crate) fn check_invariants(&self) {
        let mut len = 0;
        for (number, bucket) in self.buckets.slots().iter().enumerate() {
            len += bucket.check_invariants(|id| self.slots[id].links) as usize;
            let mut members = bucket.iter(|id| self.slots[id].links);
            assert!(
                members.all(|id| self.contains(id) && self.bucket(self.slots[id].code) == number)
            );
        }
        assert_eq!(len, self.len, "an index counts its slots");
    }
}
