//! One partition's matcher, and how far it has read.

use cep_runtime::{KeyState, Output, Pattern, StatefulMatcher, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::Checkpoint;
use super::id::Ids;
use super::{Delivery, Error, Handler, Partition, Store};

pub(super) struct Progress<P: Pattern, H: Handler<P>> {
    pub(super) partition: Partition,
    pub(super) matcher: StatefulMatcher<P, H::State>,
    ids: Ids<P>,
    /// The offset to go on from. `None` until the first message, wherever the partition begins.
    next: Option<i64>,
    is_saved: bool,
}

impl<P: Pattern<Event: Serialize + DeserializeOwned>, H: Handler<P>> Progress<P, H> {
    /// Goes on from the stored checkpoint, if there is one.
    pub(super) fn load(
        partition: Partition,
        mut matcher: StatefulMatcher<P, H::State>,
        offset_of: fn(&P::Event) -> i64,
        store: &mut dyn Store,
    ) -> Result<Self, Error> {
        let stored = store
            .load(&partition)
            .map_err(|cause| Error::Store { partition: partition.clone(), cause })?;
        let mut next = None;
        if let Some(bytes) = stored {
            let Checkpoint { offset, snapshot } = Checkpoint::from_bytes(&bytes, &partition)
                .map_err(|why| Error::Checkpoint { partition: partition.clone(), why })?;
            matcher
                .restore(snapshot)
                .map_err(|cause| Error::Snapshot { partition: partition.clone(), cause })?;
            next = Some(offset);
        }
        let ids = Ids::new(matcher.params_mut(), &partition, offset_of);
        Ok(Self { partition, matcher, ids, next, is_saved: true })
    }

    /// The handler has to be flushed first. Gives the offset, if there was anything to save.
    pub(super) fn save(
        &mut self,
        store: &mut dyn Store,
        handler: &mut H,
    ) -> Result<Option<i64>, Error> {
        let (Some(offset), false) = (self.next, self.is_saved) else { return Ok(None) };
        let partition = &self.partition;
        let snapshot = &self
            .matcher
            .snapshot()
            .map_err(|cause| Error::Snapshot { partition: partition.clone(), cause })?;
        store
            .save(partition, offset, &Checkpoint { offset, snapshot }.to_bytes(partition))
            .map_err(|cause| Error::Store { partition: partition.clone(), cause })?;
        self.is_saved = true;
        handler.saved(partition, offset, self.matcher.matcher().stats());
        Ok(Some(offset))
    }

    pub(super) fn next(&self) -> Option<i64> {
        self.next
    }

    pub(super) fn is_saved(&self) -> bool {
        self.is_saved
    }

    /// Notes that everything before `offset` has been dealt with.
    pub(super) fn reach(&mut self, offset: i64) {
        if self.next < Some(offset) {
            (self.next, self.is_saved) = (Some(offset), false);
        }
    }

    pub(super) fn push(&mut self, event: P::Event, handler: &mut H) -> Result<(), Error> {
        self.deliver(handler, |matcher, sink| matcher.push(event, sink))
    }

    pub(super) fn advance_to(&mut self, time: Timestamp, handler: &mut H) -> Result<(), Error> {
        if time <= self.matcher.matcher().stats().watermark {
            return Ok(());
        }
        self.deliver(handler, |matcher, sink| matcher.advance_to(time, sink))
    }

    /// After an error the matcher is ahead of the handler, and must not be saved.
    fn deliver(
        &mut self,
        handler: &mut H,
        call: impl FnOnce(&mut StatefulMatcher<P, H::State>, &mut Sink<'_, P, H::State>),
    ) -> Result<(), Error> {
        self.is_saved = false;
        let mut outcome = Ok(());
        call(&mut self.matcher, &mut |output, state| {
            if outcome.is_ok() {
                let (id, partition) = (self.ids.of(&output), &self.partition);
                outcome = handler.output(output, Delivery { id, partition, state });
            }
        });
        outcome.map_err(Error::Handler)
    }
}

type Sink<'a, P, T> = dyn FnMut(Output<'_, P>, KeyState<'_, T>) + 'a;
