//! Membership of the consumer group, and the client that reads the messages.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use rdkafka::client::{DefaultClientContext, OAuthToken};
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, RebalanceProtocol};
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientConfig, ClientContext, Offset, TopicPartitionList};

use super::oauth::Tokens;
use super::offsets::{self, Offsets};
use super::trouble::Trouble;
use super::{Error, Partition, settings};

/// A step of a rebalance, with the partitions' numbers. The group waits until it is answered.
pub(super) enum Change {
    Assigned(Vec<i32>),
    /// They are still ours, until the answer.
    Revoked(Vec<i32>),
    /// They may have another owner already.
    Lost(Vec<i32>),
}

/// Passes rebalances on to the runner's loop, which holds the matchers and can fail.
pub(super) struct Relay {
    changes: Sender<Change>,
    is_leaving: AtomicBool,
    tokens: Tokens,
    /// The client's words for its latest error, which `poll` leaves out.
    reason: Mutex<String>,
}

impl ClientContext for Relay {
    const ENABLE_REFRESH_OAUTH_TOKEN: bool = true;

    fn generate_oauth_token(
        &self,
        setting: Option<&str>,
    ) -> Result<OAuthToken, Box<dyn std::error::Error>> {
        self.tokens.next(setting)
    }

    fn error(&self, error: KafkaError, reason: &str) {
        DefaultClientContext.error(error, reason);
        if let Ok(mut latest) = self.reason.lock() {
            reason.clone_into(&mut latest);
        }
    }
}

impl ConsumerContext for Relay {
    fn rebalance(
        &self,
        consumer: &BaseConsumer<Self>,
        step: RDKafkaRespErr,
        list: &mut TopicPartitionList,
    ) {
        let is_assignment = step == RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
        if self.is_leaving.load(Relaxed) {
            // Nobody is left to tell of a failure, and the group gets over it by a timeout.
            let _ = if is_assignment { assign(consumer, list) } else { unassign(consumer, list) };
            return;
        }
        let numbers = list.elements().iter().map(|it| it.partition()).collect();
        let _ = self.changes.send(match (is_assignment, consumer.assignment_lost()) {
            (true, _) => Change::Assigned(numbers),
            (false, false) => Change::Revoked(numbers),
            (false, true) => Change::Lost(numbers),
        });
    }
}

fn assign(consumer: &BaseConsumer<Relay>, list: &TopicPartitionList) -> KafkaResult<()> {
    match consumer.rebalance_protocol() {
        RebalanceProtocol::Cooperative => consumer.incremental_assign(list),
        _ => consumer.assign(list),
    }
}

fn unassign(consumer: &BaseConsumer<Relay>, list: &TopicPartitionList) -> KafkaResult<()> {
    match consumer.rebalance_protocol() {
        RebalanceProtocol::Cooperative => consumer.incremental_unassign(list),
        _ => consumer.unassign(),
    }
}

/// Dropping it leaves the group. That hangs if a [`Change`] has not been answered.
pub(super) struct Group {
    consumer: BaseConsumer<Relay>,
    id: String,
    topic: String,
}

impl Group {
    pub(super) fn join(
        mut config: ClientConfig,
        topic: &str,
        tokens: Tokens,
    ) -> Result<(Self, Receiver<Change>), Error> {
        settings::check_topic(topic)?;
        let id = settings::group_id(&config)?.into();
        settings::fix(&mut config)?;
        if tokens.0.is_none() {
            settings::check_needs_no_token(&config)?;
        }
        let (sender, changes) = mpsc::channel();
        let (is_leaving, reason) = Default::default();
        let relay = Relay { changes: sender, is_leaving, tokens, reason };
        let consumer = config.create_with_context(relay).map_err(Error::Kafka)?;
        let group = Self { consumer, id, topic: topic.into() };
        group.consumer.subscribe(&[topic]).map_err(Error::Kafka)?;
        Ok((group, changes))
    }

    pub(super) fn partition(&self, number: i32) -> Partition {
        Partition::new(&self.id, &self.topic, number)
    }

    /// Returns with `None` as soon as there is a [`Change`].
    pub(super) fn poll(&self, timeout: Duration) -> Option<Result<BorrowedMessage<'_>, Trouble>> {
        Some(self.consumer.poll(timeout)?.map_err(|error| {
            let reason = self.consumer.context().reason.lock().map(|mut it| mem::take(&mut *it));
            Trouble::of(error, reason.unwrap_or_default())
        }))
    }

    /// Answers a change: does the `work`, which gives the offsets that new partitions start from. If
    /// that fails or panics the change is answered all the same, so that the group can be left.
    pub(super) fn answer(
        &self,
        change: &Change,
        work: impl FnOnce() -> Result<Offsets, Error>,
    ) -> Result<(), Error> {
        let mut answer = Answer { group: self, change: Some(change) };
        answer.send(&work()?).map_err(Error::Kafka)
    }

    /// Reads the assigned partitions anew. Seeking does not start one that the client has stopped reading.
    pub(super) fn restart(&self, numbers: &[i32], starts: &[(i32, i64)]) -> KafkaResult<()> {
        let list = self.starting_at(numbers, starts)?;
        unassign(&self.consumer, &list)?;
        assign(&self.consumer, &list)
    }

    /// Where the client is, which is past the markers of transactions too.
    pub(super) fn positions(&self) -> Result<Offsets, Error> {
        self.consumer.position().map(|list| offsets::known(&list)).map_err(Error::Kafka)
    }

    /// For tools that show a group's lag. Nothing reads it back, so a failure does no harm.
    pub(super) fn publish(&self, saved: &Offsets) {
        if !saved.is_empty() {
            let items = saved.iter().map(|&(number, at)| (number, Offset::Offset(at)));
            let list = offsets::list(&self.topic, items);
            let _ = list.and_then(|list| self.consumer.commit(&list, CommitMode::Async));
        }
    }

    fn starting_at(
        &self,
        numbers: &[i32],
        starts: &[(i32, i64)],
    ) -> KafkaResult<TopicPartitionList> {
        let items = numbers.iter().map(|&number| {
            let start = starts.iter().find(|start| start.0 == number);
            (number, start.map_or(Offset::Beginning, |start| Offset::Offset(start.1)))
        });
        offsets::list(&self.topic, items)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.consumer.context().is_leaving.store(true, Relaxed);
    }
}

struct Answer<'a> {
    group: &'a Group,
    /// `None` once it is answered.
    change: Option<&'a Change>,
}

impl Answer<'_> {
    fn send(&mut self, starts: &[(i32, i64)]) -> KafkaResult<()> {
        let list = |numbers| self.group.starting_at(numbers, starts);
        match self.change.take() {
            Some(Change::Assigned(numbers)) => assign(&self.group.consumer, &list(numbers)?),
            Some(Change::Revoked(numbers) | Change::Lost(numbers)) => {
                unassign(&self.group.consumer, &list(numbers)?)
            }
            None => Ok(()),
        }
    }
}

impl Drop for Answer<'_> {
    fn drop(&mut self) {
        let _ = self.send(&[]);
    }
}
