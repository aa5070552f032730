//! What some events have shown of their fields.

use std::collections::{BTreeMap, BTreeSet};

/// The kinds of value that were seen in some events, for fields whose type a rule leaves open.
///
/// The default is empty, and types then come from the rule alone.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    fields: BTreeMap<String, ValueKind>,
    lists: BTreeSet<String>,
}

/// What all values of a field are, or all elements of its lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// `true` or `false`.
    Bool,
    /// Whole numbers that fit an `i64`.
    Integer,
    /// Whole numbers, of which some fit only a `u64`.
    Unsigned,
    /// Other numbers.
    Float,
    /// IP addresses.
    Address,
    /// Points in time.
    Time,
    /// Anything else.
    Text,
}

impl Sample {
    /// Notes the kind of a column, or of a member of JSON by its dotted path.
    pub fn insert(&mut self, path: impl Into<String>, kind: ValueKind) {
        self.fields.insert(path.into(), kind);
    }

    /// The same for a field that has had several values in one event.
    pub fn insert_list(&mut self, path: impl Into<String>, kind: ValueKind) {
        let path = path.into();
        self.lists.insert(path.clone());
        self.insert(path, kind);
    }

    /// Whether a field has had several values in one event, if it was seen.
    pub(crate) fn has_several_values(&self, path: &str) -> Option<bool> {
        self.get(path).map(|_| self.lists.contains(path))
    }

    /// The kind of a field, if it was seen.
    pub(crate) fn get(&self, path: &str) -> Option<ValueKind> {
        self.fields.get(path).copied()
    }
}
