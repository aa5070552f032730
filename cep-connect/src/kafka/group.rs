//! Membership of the consumer group: all that talks to Kafka.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, RebalanceProtocol};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientConfig, ClientContext, Offset, TopicPartitionList};

use super::{Error, Partition};

/// Only checkpoints say where to read, and an offset that is gone must not be passed over.
const FIXED_SETTINGS: [(&str, &str); 3] = [
    ("enable.auto.commit", "false"),
    ("enable.partition.eof", "false"),
    ("auto.offset.reset", "error"),
];

const QUERY_TIMEOUT: Duration = Duration::from_secs(5);

/// An offset for each of some partitions' numbers.
pub(super) type Offsets = Vec<(i32, i64)>;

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
}

impl ClientContext for Relay {}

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
    ) -> Result<(Self, Receiver<Change>), Error> {
        check_topic(topic)?;
        let id = config.get("group.id").filter(|id| !id.is_empty()).map(String::from);
        let id = id.ok_or_else(|| Error::Config("the setting `group.id` is missing".into()))?;
        for (name, value) in FIXED_SETTINGS {
            if let Some(other) = config.get(name).filter(|&given| given != value) {
                return Err(Error::Config(format!(
                    "the runner needs `{name}` to be `{value}`, not `{other}`; leave it out"
                )));
            }
            config.set(name, value);
        }
        let (sender, changes) = mpsc::channel();
        let relay = Relay { changes: sender, is_leaving: AtomicBool::new(false) };
        let consumer = config.create_with_context(relay).map_err(Error::Kafka)?;
        let group = Self { consumer, id, topic: topic.into() };
        group.consumer.subscribe(&[topic]).map_err(Error::Kafka)?;
        Ok((group, changes))
    }

    pub(super) fn partition(&self, number: i32) -> Partition {
        Partition::new(&self.id, &self.topic, number)
    }

    /// Returns with `None` as soon as there is a [`Change`].
    pub(super) fn poll(&self, timeout: Duration) -> Option<KafkaResult<BorrowedMessage<'_>>> {
        self.consumer.poll(timeout)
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

    /// Where the client is, which is past the markers of transactions too.
    pub(super) fn positions(&self) -> Result<Offsets, Error> {
        self.consumer.position().map(|list| known_offsets(&list)).map_err(Error::Kafka)
    }

    /// Asks the brokers where the partitions end now.
    pub(super) fn ends(&self, numbers: &[i32]) -> KafkaResult<Offsets> {
        let list = self.list(numbers.iter().map(|&number| (number, Offset::End)))?;
        Ok(known_offsets(&self.consumer.offsets_for_times(list, QUERY_TIMEOUT)?))
    }

    pub(super) fn available(&self, number: i32) -> KafkaResult<Range<i64>> {
        let (start, end) = self.consumer.fetch_watermarks(&self.topic, number, QUERY_TIMEOUT)?;
        Ok(start..end)
    }

    /// For tools that show a group's lag. Nothing reads it back, so a failure does no harm.
    pub(super) fn publish(&self, saved: &Offsets) {
        if !saved.is_empty() {
            let list = self.list(saved.iter().map(|&(number, at)| (number, Offset::Offset(at))));
            let _ = list.and_then(|list| self.consumer.commit(&list, CommitMode::Async));
        }
    }

    fn list(&self, items: impl Iterator<Item = (i32, Offset)>) -> KafkaResult<TopicPartitionList> {
        let mut list = TopicPartitionList::new();
        for (number, offset) in items {
            list.add_partition(&self.topic, number).set_offset(offset)?;
        }
        Ok(list)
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
        let list = |numbers: &[i32]| {
            self.group.list(numbers.iter().map(|&number| {
                let start = starts.iter().find(|start| start.0 == number);
                (number, start.map_or(Offset::Beginning, |start| Offset::Offset(start.1)))
            }))
        };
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

fn known_offsets(list: &TopicPartitionList) -> Offsets {
    let known = list.elements().into_iter().filter_map(|it| match (it.error(), it.offset()) {
        (Ok(()), Offset::Offset(offset)) => Some((it.partition(), offset)),
        _ => None,
    });
    known.collect()
}

/// Kafka's own rule. It also keeps out a regular expression, which would mix topics.
fn check_topic(topic: &str) -> Result<(), Error> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
    if topic.len() > 249 || matches!(topic, "" | "." | "..") || !topic.chars().all(is_allowed) {
        return Err(Error::Config(format!(
            "{topic:?} is not the name of a topic: that is up to 249 letters, digits, `.`, `_` and `-`"
        )));
    }
    Ok(())
}

/// Whether the client gets over this by itself and misses no message. It would pass over a batch that
/// it cannot unpack, for one, so whatever is not listed ends the run.
pub(super) fn may_pass(error: &KafkaError) -> bool {
    use RDKafkaErrorCode as Code;
    matches!(
        error,
        KafkaError::MessageConsumption(
            Code::AllBrokersDown
                | Code::BrokerNotAvailable
                | Code::BrokerTransportFailure
                | Code::CoordinatorLoadInProgress
                | Code::CoordinatorNotAvailable
                | Code::IllegalGeneration
                | Code::LeaderNotAvailable
                | Code::NetworkException
                | Code::NotCoordinator
                | Code::NotLeaderForPartition
                | Code::OperationTimedOut
                | Code::PollExceeded
                | Code::RebalanceInProgress
                | Code::RequestTimedOut
                | Code::Resolve
                | Code::UnknownMemberId
                | Code::WaitingForCoordinator
        )
    )
}
