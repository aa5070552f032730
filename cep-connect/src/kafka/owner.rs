//! What a member does with the partitions that it owns.

use std::collections::BTreeMap;

use cep_runtime::{Pattern, StatefulMatcher};
use rdkafka::Message;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::BorrowedMessage;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::OffsetCheck;
use super::group::{Change, Group, Offsets, may_pass};
use super::heartbeat::Beat;
use super::progress::Progress;
use super::runner::Matchers;
use super::{Decoder, Error, Handler, Store};

/// After any error it must not be used again: a matcher may be ahead of the handler.
pub(super) struct Owner<'a, P: Pattern, D: Decoder, H: Handler<P>> {
    pub(super) group: &'a Group,
    pub(super) store: Box<dyn Store + Send + 'a>,
    pub(super) matchers: Matchers<'a, P>,
    pub(super) decoder: D,
    pub(super) offset_check: OffsetCheck<D>,
    pub(super) handler: &'a mut H,
    pub(super) owned: BTreeMap<i32, Progress<P, H>>,
}

impl<P, D, H> Owner<'_, P, D, H>
where
    P: Pattern<Event: Serialize + DeserializeOwned>,
    D: Decoder<Event = P::Event>,
    H: Handler<P>,
{
    pub(super) fn numbers(&self) -> impl Iterator<Item = i32> {
        self.owned.keys().copied()
    }

    pub(super) fn take(&mut self, message: &BorrowedMessage<'_>) -> Result<(), Error> {
        let offset = message.offset();
        let is_new = |it: &&mut Progress<P, H>| it.next() <= Some(offset);
        let Some(progress) = self.owned.get_mut(&message.partition()).filter(is_new) else {
            return Ok(());
        };
        match self.decoder.decode(message) {
            Ok(Some(event)) => {
                self.offset_check.check(&event, &progress.partition, offset)?;
                progress.push(event, self.handler)?;
            }
            Ok(None) => {}
            Err(cause) => self.handler.undecodable(message, cause).map_err(|cause| {
                Error::Undecodable { partition: progress.partition.clone(), offset, cause }
            })?,
        }
        progress.reach(offset + 1);
        Ok(())
    }

    pub(super) fn beat(&mut self, Beat { time, ends }: Beat) -> Result<(), Error> {
        self.pass_markers()?;
        for (number, end) in ends {
            if let Some(progress) = self.owned.get_mut(&number).filter(|it| it.next() >= Some(end))
            {
                progress.advance_to(time, self.handler)?;
            }
        }
        Ok(())
    }

    pub(super) fn rebalance(&mut self, change: &Change) -> Result<(), Error> {
        self.group.answer(change, || match change {
            Change::Assigned(numbers) => self.load(numbers),
            Change::Revoked(numbers) | Change::Lost(numbers) => {
                if matches!(change, Change::Revoked(_)) {
                    self.save(numbers)?;
                }
                self.owned.retain(|number, _| !numbers.contains(number));
                Ok(Offsets::new())
            }
        })
    }

    pub(super) fn save_all(&mut self) -> Result<(), Error> {
        self.pass_markers()?;
        let saved = self.save(&Vec::from_iter(self.numbers()))?;
        self.group.publish(&saved);
        Ok(())
    }

    pub(super) fn meet(&mut self, error: KafkaError) -> Result<(), Error> {
        if may_pass(&error) {
            return self.retry(&error);
        }
        let is_reset = error.rdkafka_error_code() == Some(RDKafkaErrorCode::AutoOffsetReset);
        Err(is_reset.then(|| self.find_gone_offset()).flatten().unwrap_or(Error::Kafka(error)))
    }

    pub(super) fn retry(&mut self, trouble: &KafkaError) -> Result<(), Error> {
        self.handler.retrying(trouble).map_err(Error::Handler)
    }

    /// The client's error does not say which partition it is about.
    fn find_gone_offset(&self) -> Option<Error> {
        self.owned.iter().find_map(|(&number, progress)| {
            let (offset, available) = (progress.next()?, self.group.available(number).ok()?);
            let is_gone = offset < available.start || offset > available.end;
            is_gone.then(|| Error::OffsetGone {
                partition: progress.partition.clone(),
                offset,
                available,
            })
        })
    }

    fn load(&mut self, numbers: &[i32]) -> Result<Offsets, Error> {
        let mut starts = Offsets::new();
        for &number in numbers {
            let matcher: StatefulMatcher<P, H::State> =
                self.matchers.builder.clone().build().with_state(self.matchers.state_lifetime);
            let mut progress =
                Progress::load(self.group.partition(number), matcher, D::offset, &mut *self.store)?;
            (self.matchers.set_params)(progress.matcher.params_mut());
            starts.extend(progress.next().map(|offset| (number, offset)));
            self.owned.insert(number, progress);
        }
        Ok(starts)
    }

    fn save(&mut self, numbers: &[i32]) -> Result<Offsets, Error> {
        if numbers.iter().filter_map(|number| self.owned.get(number)).any(|it| !it.is_saved()) {
            self.handler.flush().map_err(Error::Handler)?;
        }
        let mut saved = Offsets::new();
        for number in numbers {
            if let Some(progress) = self.owned.get_mut(number) {
                let offset = progress.save(&mut *self.store, self.handler)?;
                saved.extend(offset.map(|offset| (*number, offset)));
            }
        }
        Ok(saved)
    }

    /// A transaction ends in an offset that no message has. Short of it, a partition would never seem
    /// to have been read to its end.
    fn pass_markers(&mut self) -> Result<(), Error> {
        for (number, position) in self.group.positions()? {
            if let Some(progress) = self.owned.get_mut(&number) {
                progress.reach(position);
            }
        }
        Ok(())
    }
}
