//! Keys that outlive their events.

use alloc::string::String;
use alloc::vec::Vec;

use super::saved::{Saved, Saving};

/// A [`Saved`] that owns its text. Its serde form is part of the format of snapshots.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "only cep-dynamic sees it")]
pub enum Scalar {
    Absent,
    Bool(bool),
    Int(i128),
    Float(u64),
    Text(String),
}

#[allow(missing_docs, reason = "only cep-dynamic sees it")]
impl Scalar {
    pub fn new(saved: Saved<'_>) -> Option<Self> {
        Some(match saved {
            Saved::Absent => Self::Absent,
            Saved::Bool(value) => Self::Bool(value),
            Saved::Int(value) => Self::Int(value),
            Saved::Float(bits) => Self::Float(bits),
            Saved::Text(text) => Self::Text(text.into()),
            Saved::Unlisted => return None,
        })
    }

    #[cfg(feature = "serde")]
    pub fn borrowed(&self) -> Saved<'_> {
        match self {
            Self::Absent => Saved::Absent,
            Self::Bool(value) => Saved::Bool(*value),
            Self::Int(value) => Saved::Int(*value),
            Self::Float(bits) => Saved::Float(*bits),
            Self::Text(text) => Saved::Text(text),
        }
    }
}

pub(crate) type OwnedKey = Vec<Scalar>;

pub(crate) fn owned_key<P: Saving>(pattern: &P, event: &P::Input) -> OwnedKey {
    let mut key = Vec::new();
    pattern.save_key(event, |part| {
        key.push(Scalar::new(part).expect("a key's enum lists every variant"))
    });
    key
}
