//! How a snapshot holds a value of the user's: an event, or a handler's state.
//!
//! The value sees a human-readable format with the shapes of JSON, since serde's `tag`, `untagged` and
//! `flatten` read every format as if it were one. But it keeps what JSON loses: NaN, keys that are no
//! text, and `Some(None)`. [`write`] makes a tree of CBOR values, [`read`] goes back, and [`mend`] fits
//! an old tree to a type whose fields have changed.

mod mend;
mod read;
mod write;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use ciborium::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::image::Error;
pub(crate) use mend::Mender;

/// CBOR's tag for bytes that are CBOR themselves.
const EMBEDDED: u64 = 24;
/// Marks a `Some` around what would otherwise be read as `None`.
const SOME: u64 = 0x00CE_9501;
/// serde_json stops at 128.
const MOST_DEPTH: usize = 256;

/// A value as a snapshot has it.
#[derive(Clone)]
pub(crate) enum Encoded {
    Embedded(Vec<u8>),
    /// As ciborium writes a value by itself. Snapshots without a description have these.
    Inline(Value),
}

impl Encoded {
    /// Also gives the value as it would be restored, so that what cannot be is refused here.
    pub(crate) fn checked<T: Serialize + DeserializeOwned>(value: &T) -> Result<(Self, T), Error> {
        let tree = write::tree(value).map_err(|why| misfit::<T>("cannot be written", &why))?;
        let copy = read::value(&tree).map_err(|why| misfit::<T>("cannot be read back", &why))?;
        Ok((Self::Embedded(to_bytes(&tree)), copy))
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decode_with(|tree| read::value(&tree))
    }

    fn decode_with<T: DeserializeOwned>(
        &self,
        read: impl FnOnce(Value) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        match self {
            Self::Embedded(bytes) => read(to_tree(bytes)?),
            Self::Inline(tree) => from_bytes(&to_bytes(tree)).map_err(|error| match error {
                Some(why) => Fault::Other(why),
                None => Fault::Other("it is not in the form that the type asks for".into()),
            }),
        }
        .map_err(|why| misfit::<T>("cannot be read", &why))
    }
}

/// For a value outside a snapshot.
pub(crate) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>, Error> {
    Ok(to_bytes(&write::tree(value).map_err(|why| misfit::<T>("cannot be written", &why))?))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    read::value(&to_tree(bytes)?).map_err(|why| misfit::<T>("cannot be read", &why))
}

fn to_tree(bytes: &[u8]) -> Result<Value, Error> {
    // A level may take a tag, a variant's map and its own.
    ciborium::de::from_reader_with_recursion_limit(bytes, 3 * MOST_DEPTH)
        .map_err(|_| Error::Damaged)
}

fn to_bytes(tree: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(tree, &mut bytes).expect("a tree can be written to a vector");
    bytes
}

/// Reads plain CBOR. The error has a text if that is sound, but is not of this type.
pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Option<String>> {
    // A text that is deserialised as a `str` has to fit in this.
    let mut scratch = alloc::vec![0; bytes.len().max(8)];
    ciborium::de::from_reader_with_buffer(bytes, &mut scratch).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, why) => Some(why),
        _ => None,
    })
}

fn misfit<T>(what: &str, why: &Fault) -> Error {
    Error::Value(format!("a `{}` {what}: {why}", core::any::type_name::<T>()))
}

impl Serialize for Encoded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Embedded(bytes) => {
                ciborium::tag::Required::<_, EMBEDDED>(serde_bytes::Bytes::new(bytes))
                    .serialize(serializer)
            }
            Self::Inline(tree) => tree.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Encoded {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Value::deserialize(deserializer)? {
            Value::Tag(EMBEDDED, inner) if inner.is_bytes() => {
                Self::Embedded(inner.into_bytes().unwrap_or_default())
            }
            tree => Self::Inline(tree),
        })
    }
}

/// What serde has to say of a value. [`mend`] acts on all but the last.
#[derive(Debug)]
enum Fault {
    MissingField(&'static str),
    DuplicateField(&'static str),
    UnknownField(String),
    UnknownVariant(String, &'static [&'static str]),
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingField(name) => write!(f, "missing field `{name}`"),
            Self::DuplicateField(name) => write!(f, "duplicate field `{name}`"),
            Self::UnknownField(name) => write!(f, "unknown field `{name}`"),
            Self::UnknownVariant(name, _) => write!(f, "unknown variant `{name}`"),
            Self::Other(why) => f.write_str(why),
        }
    }
}

impl core::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: fmt::Display>(why: T) -> Self {
        Self::Other(why.to_string())
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(why: T) -> Self {
        Self::Other(why.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self::MissingField(name)
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::DuplicateField(name)
    }

    fn unknown_field(name: &str, _: &'static [&'static str]) -> Self {
        Self::UnknownField(name.into())
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownVariant(name.into(), known)
    }
}
