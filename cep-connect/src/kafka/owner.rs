//! What a member does with the partitions that it owns.

use std::collections::BTreeMap;

use cep_runtime::Rules;
use cep_runtime::snapshot::{Portable, Restore, Save};
use rdkafka::Message;
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::message::BorrowedMessage;

use super::bookmark::Bookmark;
use super::decoder::OffsetCheck;
use super::group::{Change, Group};
use super::heartbeat::{Beat, Meaning};
use super::offsets::Offsets;
use super::probe::{Leaders, Probe};
use super::progress::Progress;
use super::runner::Matchers;
use super::trouble::Trouble;
use super::{Decoder, Error, Handler, NewRules, Store};

/// After any error it must not be used again: a matcher may be ahead of the handler.
pub(super) struct Owner<'a, P: Rules, D: Decoder, H: Handler<P>> {
    pub(super) group: &'a Group,
    pub(super) probe: &'a Probe,
    pub(super) leaders: Leaders,
    pub(super) store: Box<dyn Store + Send + 'a>,
    pub(super) matchers: Matchers<'a, P>,
    pub(super) decoder: D,
    pub(super) offset_check: OffsetCheck<D>,
    pub(super) handler: &'a mut H,
    pub(super) owned: BTreeMap<i32, Progress<P, H>>,
}

impl<P, D, H> Owner<'_, P, D, H>
where
    P: Rules<Event: Portable<P>> + Save + Restore,
    D: Decoder<Event = P::Event>,
    H: Handler<P>,
{
    pub(super) fn take(&mut self, message: &BorrowedMessage<'_>) -> Result<(), Error> {
        let Some(progress) = self.owned.get_mut(&message.partition()) else { return Ok(()) };
        if !progress.read(message)? {
            return Ok(());
        }
        let offset = message.offset();
        match self.decoder.decode(message) {
            Ok(Some(event)) => {
                let rules = progress.matcher.matcher().__pattern();
                self.offset_check.check(rules, &event, &progress.partition, offset)?;
                progress.push(event, self.handler)?;
            }
            Ok(None) => {}
            // A tombstone is how Kafka deletes a key, and no fault of a producer.
            Err(_) if message.payload().is_none() => {}
            Err(cause) => self.handler.undecodable(message, cause).map_err(|cause| {
                Error::Undecodable { partition: progress.partition.clone(), offset, cause }
            })?,
        }
        Ok(())
    }

    pub(super) fn wanting_beat(&self, meaning: Meaning) -> Vec<i32> {
        self.owned
            .iter()
            .filter(|(_, it)| it.wants_beat(meaning))
            .map(|(&number, _)| number)
            .collect()
    }

    pub(super) fn beat(&mut self, answer: KafkaResult<Beat>) -> Result<(), Error> {
        let Beat { time, meaning, ends } = match answer {
            Ok(beat) => beat,
            Err(trouble) => return self.retry(&trouble),
        };
        self.pass_markers()?;
        for (number, end) in ends {
            if let Some(progress) =
                self.owned.get_mut(&number).filter(|it| it.bookmark.has_reached(end))
            {
                progress.beat(time, meaning, self.handler)?;
            }
        }
        Ok(())
    }

    pub(super) fn learn_leaders(&mut self, answer: KafkaResult<Leaders>) -> Result<(), Error> {
        match answer {
            Ok(leaders) => self.leaders = leaders,
            Err(trouble) => return self.retry(&trouble),
        }
        let count = self.leaders.len() as u32;
        self.owned.values_mut().try_for_each(|it| it.count_partitions(count, self.handler))
    }

    pub(super) fn rebalance(&mut self, change: &Change) -> Result<(), Error> {
        self.group.answer(change, || match change {
            Change::Assigned(numbers) => self.load(numbers),
            Change::Revoked(numbers) | Change::Lost(numbers) => {
                if matches!(change, Change::Revoked(_)) {
                    self.save(numbers)?;
                }
                self.release(numbers);
                Ok(Offsets::new())
            }
        })?;
        if let Change::Assigned(numbers) = change {
            // The last owner may have died after its save, or the group refused its commit.
            self.group.publish(&self.offsets(numbers, Bookmark::next));
        }
        Ok(())
    }

    /// Every partition is tried first, so that all change or none does.
    pub(super) fn reload(&mut self, NewRules { matcher, anew }: NewRules<P>) -> Result<(), Error> {
        let trials =
            self.owned.values().map(|it| it.try_on(self.matchers.build(matcher.clone()), &anew));
        let snapshots = match trials.collect::<Result<Vec<_>, _>>() {
            Ok(snapshots) => snapshots,
            Err(refusal) => {
                self.handler.reloaded(Err(refusal));
                return Ok(());
            }
        };
        self.show_all();
        self.handler.reloaded(Ok(()));
        for (progress, snapshot) in self.owned.values_mut().zip(snapshots) {
            progress.change(
                self.matchers.build(matcher.clone()),
                &snapshot,
                &anew,
                self.handler,
            )?;
        }
        (self.matchers.builder, self.matchers.anew) = (matcher, anew);
        self.show_all();
        self.save_all()
    }

    pub(super) fn save_all(&mut self) -> Result<(), Error> {
        self.save(&self.numbers())
    }

    pub(super) fn show_all(&mut self) {
        for progress in self.owned.values() {
            self.handler.observe(&progress.partition, progress.matcher.matcher());
        }
    }

    pub(super) fn stop(mut self) -> Result<(), Error> {
        self.save_all()?;
        self.release(&self.numbers());
        Ok(())
    }

    pub(super) fn meet(&mut self, trouble: Trouble) -> Result<(), Error> {
        match trouble {
            Trouble::Passing(error) => self.retry(&error),
            Trouble::OutOfRange(error) => self.find_offsets(&error),
            Trouble::Fatal(error) => Err(error),
        }
    }

    fn retry(&mut self, trouble: &KafkaError) -> Result<(), Error> {
        self.handler.retrying(trouble).map_err(Error::Handler)
    }

    /// Fails if unread messages are gone. If retention has only taken one that was to be read again, the
    /// client goes on after it.
    fn find_offsets(&mut self, trouble: &KafkaError) -> Result<(), Error> {
        let mut is_explained = false;
        for (&number, Progress { partition, bookmark, .. }) in &mut self.owned {
            let Some(offset) = bookmark.next() else { continue };
            let Ok(available) = self.probe.available(number) else { continue };
            if offset < available.start || offset > available.end {
                return Err(Error::OffsetGone { partition: partition.clone(), offset, available });
            }
            is_explained |= bookmark.start() < Some(available.start);
            bookmark.forget_before(available.start);
        }
        if !is_explained {
            self.retry(trouble)?;
        }
        let numbers = self.numbers();
        self.group.restart(&numbers, &self.offsets(&numbers, Bookmark::start)).map_err(Error::Kafka)
    }

    fn numbers(&self) -> Vec<i32> {
        self.owned.keys().copied().collect()
    }

    fn offsets(&self, numbers: &[i32], pick: fn(&Bookmark) -> Option<i64>) -> Offsets {
        numbers.iter().filter_map(|&it| Some((it, pick(&self.owned.get(&it)?.bookmark)?))).collect()
    }

    fn release(&mut self, numbers: &[i32]) {
        for progress in numbers.iter().filter_map(|number| self.owned.remove(number)) {
            self.handler.observe(&progress.partition, progress.matcher.matcher());
            self.handler.released(&progress.partition);
        }
    }

    fn load(&mut self, numbers: &[i32]) -> Result<Offsets, Error> {
        for &number in numbers {
            let matcher = self.matchers.build(self.matchers.builder.clone());
            let (partition, anew) = (self.group.partition(number), &self.matchers.anew);
            let progress = Progress::load(
                partition,
                (matcher, anew),
                D::offset,
                &mut *self.store,
                self.handler,
            )?;

            self.handler.observe(&progress.partition, progress.matcher.matcher());
            self.owned.insert(number, progress);
        }
        // Partitions may have been added since the save, and no message should be matched before that is known.
        self.learn_leaders(self.probe.leaders())?;
        Ok(self.offsets(numbers, Bookmark::start))
    }

    fn save(&mut self, numbers: &[i32]) -> Result<(), Error> {
        self.pass_markers()?;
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
        self.group.publish(&saved);
        Ok(())
    }

    /// A transaction ends in an offset that no message has. Short of it, a partition would never seem
    /// to have been read to its end.
    fn pass_markers(&mut self) -> Result<(), Error> {
        for (number, position) in self.group.positions()? {
            if let Some(progress) = self.owned.get_mut(&number) {
                progress.pass_to(position);
            }
        }
        Ok(())
    }
}
