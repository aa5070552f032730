//! From messages to events.

use std::mem::{Discriminant, discriminant};

use cep_runtime::snapshot;
use rdkafka::message::BorrowedMessage;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BoxError, Error, Partition};

/// Makes events of messages. Each event carries its message's offset, since [ids](super::OutputId)
/// are made of those.
pub trait Decoder {
    /// The pattern's event.
    type Event: Serialize + DeserializeOwned;

    /// The message's event, or `None` if the message is not meant for this pattern. An error goes to
    /// [`Handler::undecodable`](super::Handler::undecodable).
    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Self::Event>, BoxError>;

    /// The offset that `decode` put in the event.
    fn offset(event: &Self::Event) -> i64;
}

/// Makes sure that events keep their offsets. Otherwise different matches would get one id, and
/// whoever drops repeats would lose them in silence.
pub(super) struct OffsetCheck<D: Decoder> {
    /// The variants of which one event has been serialised and read back.
    tried: Vec<Discriminant<D::Event>>,
}

impl<D: Decoder> OffsetCheck<D> {
    pub(super) fn new() -> Self {
        Self { tried: Vec::new() }
    }

    pub(super) fn check(
        &mut self,
        event: &D::Event,
        partition: &Partition,
        offset: i64,
    ) -> Result<(), Error> {
        let mut is_kept = D::offset(event) == offset;
        // A field that is not serialised comes back as 0, so offset 0 proves nothing.
        if is_kept && offset != 0 && !self.tried.contains(&discriminant(event)) {
            let copy = through_snapshot(event).map_err(|why| Error::Snapshot {
                partition: partition.clone(),
                cause: snapshot::Error::Value(why.to_string()),
            })?;
            is_kept = D::offset(&copy) == offset;
            self.tried.push(discriminant(event));
        }
        if is_kept {
            Ok(())
        } else {
            Err(Error::OffsetNotKept { partition: partition.clone(), offset })
        }
    }
}

fn through_snapshot<E: Serialize + DeserializeOwned>(event: &E) -> Result<E, BoxError> {
    let mut bytes = Vec::new();
    ciborium::into_writer(event, &mut bytes)?;
    Ok(ciborium::from_reader(&bytes[..])?)
}
