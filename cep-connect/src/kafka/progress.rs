//! One partition's matcher, and how far it has read.

use cep_runtime::__private::{Anew, RestoringStates};
use cep_runtime::snapshot::{Restore, Save};
use cep_runtime::{Clock, KeyState, Rules, StatefulMatcher, SystemClock, Timestamp};
use rdkafka::Message;

use super::bookmark::{Arrival, Bookmark};
use super::checkpoint::Checkpoint;
use super::heartbeat::Meaning;
use super::id::Ids;
use super::liveness::Liveness;
use super::twins::Twins;
use super::{Delivery, Error, Handler, Partition, Store};

pub(super) struct Progress<P: Rules, H: Handler<P>> {
    pub(super) partition: Partition,
    pub(super) matcher: StatefulMatcher<P, H::State>,
    ids: Ids<P>,
    pub(super) bookmark: Bookmark,
    liveness: Liveness,
    /// How many partitions the topic is known to have.
    partitions: Option<u32>,
    is_saved: bool,
}

impl<P: Save + Restore, H: Handler<P>> Progress<P, H> {
    /// Goes on from the stored checkpoint, if there is one. The handler gets the runs that no longer fit.
    pub(super) fn load(
        partition: Partition,
        (matcher, anew): (StatefulMatcher<P, H::State>, &[String]),
        offset_of: fn(&P::Event) -> i64,
        store: &mut dyn Store,
        handler: &mut H,
    ) -> Result<Self, Error> {
        let stored = store
            .load(&partition)
            .map_err(|cause| Error::Store { partition: partition.clone(), cause })?;
        let (mut bookmark, mut partitions, mut delay) = (Bookmark::default(), None, None);
        let (mut twins, mut snapshot) = (Twins::default(), None);
        if let Some(bytes) = &stored {
            let checkpoint = Checkpoint::from_bytes(bytes, &partition)
                .map_err(|why| Error::Checkpoint { partition: partition.clone(), why })?;
            snapshot = Some(checkpoint.snapshot);
            bookmark = Bookmark::new(checkpoint.offset, checkpoint.last);
            (partitions, delay, twins) =
                (checkpoint.partitions, checkpoint.delay, checkpoint.twins);
        }
        let ids = Ids::new(matcher.matcher().__pattern(), &partition, offset_of, twins);
        let liveness = Liveness::new(None, Timestamp::MIN);
        let mut progress =
            Self { partition, matcher, ids, bookmark, liveness, partitions, is_saved: true };
        snapshot.map(|snapshot| progress.restore(snapshot, anew, handler)).transpose()?;
        progress.liveness = Liveness::new(delay, progress.matcher.matcher().__watermark());
        Ok(progress)
    }

    /// Gives its snapshot, if another matcher can go on from that.
    pub(super) fn try_on(
        &self,
        mut other: StatefulMatcher<P, H::State>,
        anew: &[String],
    ) -> Result<Vec<u8>, Error> {
        let rules = &Vec::from_iter(anew.iter().map(String::as_str));
        let restoring = RestoringStates { anew: Anew { rules, only_if_refused: true }, sink: None };
        let tried = |it: Vec<u8>| P::__restore_with_state(&mut other, &it, restoring).map(|()| it);
        let outcome = self.matcher.snapshot().and_then(tried);
        outcome.map_err(|cause| Error::Snapshot { partition: self.partition.clone(), cause })
    }

    /// Goes on with a matcher that it has been [tried on](Self::try_on).
    pub(super) fn change(
        &mut self,
        matcher: StatefulMatcher<P, H::State>,
        snapshot: &[u8],
        anew: &[String],
        handler: &mut H,
    ) -> Result<(), Error> {
        self.ids.adopt(matcher.matcher().__pattern());
        self.matcher = matcher;
        self.restore(snapshot, anew, handler)?;
        self.is_saved = false;
        Ok(())
    }

    fn restore(&mut self, snapshot: &[u8], anew: &[String], handler: &mut H) -> Result<(), Error> {
        let rules = &Vec::from_iter(anew.iter().map(String::as_str));
        let (anew, mut outcome, mut has_output) =
            (Anew { rules, only_if_refused: true }, Ok(()), false);
        self.deliver(handler, |matcher, sink| {
            let sink: &mut Sink<'_, P, H::State> = &mut |output, state| {
                has_output = true;
                sink(output, state)
            };
            outcome = P::__restore_with_state(
                matcher,
                snapshot,
                RestoringStates { anew, sink: Some(sink) },
            );
        })?;
        self.is_saved = !has_output;
        outcome.map_err(|cause| Error::Snapshot { partition: self.partition.clone(), cause })
    }

    /// The handler has to be flushed first. Gives the offset, if there was anything to save.
    pub(super) fn save(
        &mut self,
        store: &mut dyn Store,
        handler: &mut H,
    ) -> Result<Option<i64>, Error> {
        let (Some(offset), false) = (self.bookmark.next(), self.is_saved) else { return Ok(None) };
        let partition = &self.partition;
        let snapshot = &self
            .matcher
            .snapshot()
            .map_err(|cause| Error::Snapshot { partition: partition.clone(), cause })?;
        let (last, delay) = (self.bookmark.last(), self.liveness.delay());
        let (partitions, twins) = (self.partitions, self.ids.twins.clone());
        let checkpoint = Checkpoint { offset, last, partitions, delay, twins, snapshot };
        store
            .save(partition, offset, &checkpoint.to_bytes(partition))
            .map_err(|cause| Error::Store { partition: partition.clone(), cause })?;
        self.is_saved = true;
        handler.saved(partition, offset, self.matcher.matcher().stats());
        Ok(Some(offset))
    }

    pub(super) fn is_saved(&self) -> bool {
        self.is_saved
    }

    /// Says whether the message is new, and then counts it as read.
    pub(super) fn read(&mut self, message: &impl Message) -> Result<bool, Error> {
        match self.bookmark.judge(message) {
            Arrival::Known => Ok(false),
            Arrival::New => {
                self.is_saved = false;
                Ok(true)
            }
            Arrival::Changed => Err(Error::LogChanged {
                partition: self.partition.clone(),
                offset: message.offset(),
            }),
        }
    }

    pub(super) fn pass_to(&mut self, position: i64) {
        self.is_saved &= !self.bookmark.pass_to(position);
    }

    /// The topic has this many partitions, by the word of a broker that may be behind the others.
    pub(super) fn count_partitions(&mut self, now: u32, handler: &mut H) -> Result<(), Error> {
        if Some(now) <= self.partitions {
            return Ok(());
        }
        if let Some(before) = self.partitions.filter(|_| self.bookmark.next().is_some())
            && !handler.accepts_added_partitions(&self.partition, before, now)
        {
            return Err(Error::PartitionsAdded { partition: self.partition.clone(), before, now });
        }
        (self.partitions, self.is_saved) = (Some(now), false);
        Ok(())
    }

    pub(super) fn push(&mut self, event: P::Event, handler: &mut H) -> Result<(), Error> {
        if let Some(time) = self.matcher.matcher().__pattern().__time(&event) {
            self.liveness.note(time, SystemClock::default().now());
        }
        self.deliver(handler, |matcher, sink| matcher.push(event, sink))
    }

    pub(super) fn wants_beat(&self, meaning: Meaning) -> bool {
        meaning == Meaning::Promise || self.is_in_processing_time() || self.liveness.may_be_live()
    }

    /// All that was written before the clock showed `time` has been read.
    pub(super) fn beat(
        &mut self,
        time: Timestamp,
        meaning: Meaning,
        handler: &mut H,
    ) -> Result<(), Error> {
        let before = self.matcher.matcher().stats();
        if meaning == Meaning::Promise {
            self.deliver(handler, |matcher, sink| matcher.advance_to(time, sink))?;
        } else if let Some(guess) = self.guess_time(time) {
            // A guess can make an event late, so time goes no further than the last deadline.
            self.deliver(handler, |matcher, sink| matcher.__advance_as_needed(guess, sink))?;
        }
        self.is_saved &= self.matcher.matcher().stats() == before;
        Ok(())
    }

    fn guess_time(&mut self, now: Timestamp) -> Option<Timestamp> {
        if self.is_in_processing_time() {
            return Some(now);
        }
        Some(self.liveness.reach_end(now)? - self.matcher.matcher().__out_of_order())
    }

    fn is_in_processing_time(&self) -> bool {
        self.matcher.matcher().__pattern().__timing().is_processing
    }

    /// After an error the matcher is ahead of the handler, and must not be saved.
    fn deliver(
        &mut self,
        handler: &mut H,
        call: impl FnOnce(&mut StatefulMatcher<P, H::State>, &mut Sink<'_, P, H::State>),
    ) -> Result<(), Error> {
        let (mut outcome, offset) = (Ok(()), self.bookmark.last_read());
        call(&mut self.matcher, &mut |output, state| {
            if outcome.is_ok() {
                let (id, partition) = (self.ids.of(&output, offset), &self.partition);
                outcome = handler.output(output, Delivery { id, partition, state });
            }
        });

        self.ids.twins.expire(offset, || self.matcher.matcher().output_watermark());
        outcome.map_err(Error::Handler)
    }
}

type Sink<'a, P, T> = dyn FnMut(<P as Rules>::Output<'_>, KeyState<'_, T>) + 'a;
