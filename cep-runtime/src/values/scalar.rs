//! A saved value that outlives what it was read from.

use alloc::string::String;

use super::table::Table;
use crate::pattern::Saved;

/// A [`Saved`] that owns its text. Its serde form is part of the format of snapshots.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scalar {
    Absent,
    Bool(bool),
    Int(i128),
    Float(u64),
    Text(String),
    Table(Table),
}

impl Scalar {
    pub fn new(saved: Saved<'_>) -> Option<Self> {
        Some(match saved {
            Saved::Absent => Self::Absent,
            Saved::Bool(value) => Self::Bool(value),
            Saved::Int(value) => Self::Int(value),
            Saved::Float(bits) => Self::Float(bits),
            Saved::Text(text) => Self::Text(text.into()),
            Saved::Table(table) => Self::Table(table.clone()),
            Saved::Unlisted => return None,
        })
    }

    #[inline]
    pub fn borrowed(&self) -> Saved<'_> {
        match self {
            Self::Absent => Saved::Absent,
            Self::Bool(value) => Saved::Bool(*value),
            Self::Int(value) => Saved::Int(*value),
            Self::Float(bits) => Saved::Float(*bits),
            Self::Text(text) => text.as_str().into(),
            Self::Table(table) => Saved::Table(table),
        }
    }
}
