//! Events on their way from one worker to another.
//!
//! Between processes timely encodes with bincode, which cannot read back what `serde(tag)`, `flatten` or
//! `skip_serializing_if` have written. So bincode is given only bytes, in which the events are as in a
//! snapshot. Within a process nothing is encoded.

use std::cell::OnceCell;

use cep_runtime::Rules;
use cep_runtime::snapshot::{Error, Portable};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_bytes::{ByteBuf, Bytes};

/// The index of a worker.
pub(super) type Worker = u32;

#[derive(Serialize, Deserialize)]
#[serde(bound = "P::Event: Portable<P>")]
pub(super) struct Parcel<P: Rules> {
    pub(super) from: Worker,
    pub(super) to: Worker,
    contents: Contents<P>,
}

enum Contents<P: Rules> {
    /// The bytes are kept, since timely serialises a message several times to learn its size.
    Events(Vec<P::Event>, OnceCell<Vec<u8>>),
    Encoded(ByteBuf),
}

impl<P: Rules<Event: Portable<P>>> Parcel<P> {
    pub(super) fn new(from: Worker, to: Worker, events: Vec<P::Event>) -> Self {
        Self { from, to, contents: Contents::Events(events, OnceCell::new()) }
    }

    pub(super) fn open(self, rules: &P) -> Result<Vec<P::Event>, Error> {
        match self.contents {
            Contents::Events(events, _) => Ok(events),
            Contents::Encoded(bytes) => Portable::__decode(rules, &bytes),
        }
    }
}

impl<P: Rules<Event: Portable<P>>> Serialize for Contents<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: &[u8] = match self {
            Self::Encoded(bytes) => bytes,
            Self::Events(events, kept) => match kept.get() {
                Some(bytes) => bytes,
                None => {
                    let bytes = Portable::__encode(events).map_err(ser::Error::custom)?;
                    kept.get_or_init(|| bytes)
                }
            },
        };
        Bytes::new(bytes).serialize(serializer)
    }
}

impl<'de, P: Rules> Deserialize<'de> for Contents<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ByteBuf::deserialize(deserializer).map(Self::Encoded)
    }
}
