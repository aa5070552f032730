//! The contents of a `table`, whatever its types.

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::scalar::Scalar;
use crate::pattern::Saved;

/// Keys with values, which in a set are absent. Clones share the rows until one of them is changed, so
/// a held match can keep the table as it was.
#[derive(Clone, Default)]
pub struct Table(Option<Shared<Rows>>);

#[derive(Clone, Default)]
struct Rows {
    rows: HashTable<(Scalar, Scalar)>,
    state: RandomState,
}

#[inline]
fn hash(state: &RandomState, key: Saved<'_>) -> u64 {
    match key {
        Saved::Text(text) => state.hash_one(text),
        Saved::Int(number) => state.hash_one(number),
        _ => 0,
    }
}

impl Table {
    pub const EMPTY: Self = Self(None);

    #[inline]
    pub fn get(&self, key: Saved<'_>) -> Option<Saved<'_>> {
        let Rows { rows, state } = self.0.as_deref()?;
        rows.find(hash(state, key), |row| row.0.borrowed() == key).map(|row| row.1.borrowed())
    }

    /// True if the key is new.
    pub fn insert(&mut self, key: Saved<'_>, value: Saved<'_>) -> bool {
        let own = |saved| Scalar::new(saved).expect("a table holds no enum");
        let Rows { rows, state } = Shared::make_mut(self.0.get_or_insert_default());
        let rehash = |row: &(Scalar, Scalar)| hash(state, row.0.borrowed());
        let entry = rows.entry(hash(state, key), |row| row.0.borrowed() == key, rehash);
        let is_new = matches!(entry, hashbrown::hash_table::Entry::Vacant(_));
        entry.insert((own(key), own(value)));
        is_new
    }

    /// True if the key was there.
    pub fn remove(&mut self, key: Saved<'_>) -> bool {
        let is_there = self.get(key).is_some();
        let Some(Rows { rows, state }) = self.0.as_mut().filter(|_| is_there).map(Shared::make_mut)
        else {
            return false;
        };
        rows.find_entry(hash(state, key), |row| row.0.borrowed() == key)
            .map(|it| it.remove())
            .is_ok()
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |it| it.rows.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// In no useful order.
    pub fn rows(&self) -> impl Iterator<Item = (Saved<'_>, Saved<'_>)> {
        self.0.iter().flat_map(|it| &it.rows).map(|(key, value)| (key.borrowed(), value.borrowed()))
    }

    fn sorted(&self) -> Vec<&(Scalar, Scalar)> {
        let mut rows = Vec::from_iter(self.0.iter().flat_map(|it| &it.rows));
        rows.sort_unstable();
        rows
    }
}

impl Ord for Table {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) if Shared::ptr_eq(ours, theirs) => Ordering::Equal,
            _ => self.len().cmp(&other.len()).then_with(|| self.sorted().cmp(&other.sorted())),
        }
    }
}

impl PartialOrd for Table {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Table {}

/// Sorted, so that equal tables give equal bytes.
#[cfg(feature = "serde")]
impl serde::Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sorted().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Table {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Self::EMPTY;
        for (key, value) in Vec::<(Scalar, Scalar)>::deserialize(deserializer)? {
            table.insert(key.borrowed(), value.borrowed());
        }
        Ok(table)
    }
}
