//! From messages to events.

use std::mem::{Discriminant, discriminant};
use std::slice;

use cep_runtime::Rules;
use cep_runtime::snapshot::Portable;
use rdkafka::message::BorrowedMessage;

use super::{BoxError, Error, Partition};

/// Makes events of messages.
pub trait Decoder {
    /// What the pattern or the set takes.
    type Event;

    /// The message's event, or `None` if the message is not meant for this pattern. An error goes to
    /// [`Handler::undecodable`](super::Handler::undecodable). A tombstone, which has no payload, is
    /// passed over if this fails on it.
    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Self::Event>, BoxError>;

    /// The offset that `decode` put in the event. A lone pattern needs it, since its
    /// [ids](super::OutputId) are made of those. A set does not.
    fn offset(_event: &Self::Event) -> i64 {
        -1
    }
}

/// Makes sure that a lone pattern's events keep their offsets. Otherwise different matches would get one
/// id, and whoever drops repeats would lose them in silence.
pub(super) struct OffsetCheck<D: Decoder> {
    /// The variants of which one event has been serialised and read back.
    tried: Vec<Discriminant<D::Event>>,
}

impl<D: Decoder> OffsetCheck<D> {
    pub(super) fn new() -> Self {
        Self { tried: Vec::new() }
    }

    pub(super) fn check<P: Rules>(
        &mut self,
        rules: &P,
        event: &D::Event,
        partition: &Partition,
        offset: i64,
    ) -> Result<(), Error>
    where
        D::Event: Portable<P>,
    {
        if rules.__fingerprint().is_none() {
            return Ok(());
        }
        let mut is_kept = D::offset(event) == offset;
        // A field that is not serialised comes back as 0, so offset 0 proves nothing.
        if is_kept && offset != 0 && !self.tried.contains(&discriminant(event)) {
            let copies = Portable::__encode(slice::from_ref(event))
                .and_then(|bytes| D::Event::__decode(rules, &bytes))
                .map_err(|cause| Error::Snapshot { partition: partition.clone(), cause })?;
            is_kept = copies.iter().all(|copy| D::offset(copy) == offset);
            self.tried.push(discriminant(event));
        }
        if is_kept {
            Ok(())
        } else {
            Err(Error::OffsetNotKept { partition: partition.clone(), offset })
        }
    }
}
