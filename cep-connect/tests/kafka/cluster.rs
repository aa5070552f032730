//! A cluster with one topic, and a folder for its checkpoints.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cep_connect::kafka::rdkafka::admin::{
    AdminClient, AdminOptions, NewPartitions, NewTopic, TopicReplication, TopicResult,
};
use cep_connect::kafka::rdkafka::client::DefaultClientContext;
use cep_connect::kafka::rdkafka::consumer::{BaseConsumer, Consumer};
use cep_connect::kafka::rdkafka::error::KafkaResult;
use cep_connect::kafka::rdkafka::mocking::MockCluster;
use cep_connect::kafka::rdkafka::producer::{
    BaseProducer, BaseRecord, DefaultProducerContext, Producer,
};
use cep_connect::kafka::rdkafka::{ClientConfig, TopicPartitionList};
use cep_connect::kafka::{Folder, Partition, Runner, Store};
use cep_runtime::Rules;
use cep_runtime::snapshot::{Portable, Restore, Save};

use crate::orders::Paid;

const BROKER: &str = "CEP_TEST_BROKER";
/// Far enough ahead for no broker's retention to mind it.
const TIMESTAMP: i64 = 4_000_000_000_000;
/// On a mock.
pub const TOPIC: &str = "orders";
/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const NEVER: Duration = Duration::MAX;

pub type Mock = MockCluster<'static, DefaultProducerContext>;

/// An empty folder that is removed when it is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("kafka-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn store(&self) -> Folder {
        Folder::open(&self.0).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

pub struct Cluster {
    producer: BaseProducer,
    mock: Option<Mock>,
    pub brokers: String,
    pub topic: String,
    pub scratch: Scratch,
    partitions: i32,
}

impl Cluster {
    /// On the broker that `CEP_TEST_BROKER` names, or else on a mock.
    pub fn new(partitions: i32) -> Self {
        if env::var_os(BROKER).is_some() {
            Self::real(partitions)
        } else {
            Self::mocked(partitions)
        }
    }

    pub fn mocked(partitions: i32) -> Self {
        Self::on_mock(Mock::new(1).unwrap(), partitions)
    }

    pub fn on_mock(mock: Mock, partitions: i32) -> Self {
        mock.create_topic(TOPIC, partitions, 1).unwrap();
        Self::connect(mock.bootstrap_servers(), Some(mock), partitions)
    }

    pub fn real(partitions: i32) -> Self {
        let brokers = env::var(BROKER).expect("run this test with .ci/kafka-broker");
        let cluster = Self::connect(brokers, None, partitions);
        let topic = NewTopic::new(&cluster.topic, partitions, TopicReplication::Fixed(1));
        done(cluster.admin().create_topics([&topic], &AdminOptions::new()));
        cluster
    }

    fn connect(brokers: String, mock: Option<Mock>, partitions: i32) -> Self {
        let producer = ClientConfig::new()
            .set("bootstrap.servers", &brokers)
            .set("batch.num.messages", "1")
            .set("enable.idempotence", "true")
            .create()
            .unwrap();
        let scratch = Scratch::new();
        // Tests share a real broker, so there each has a topic and groups of its own.
        let own_name = scratch.0.file_name().unwrap().to_str().unwrap();
        let topic = if mock.is_some() { TOPIC } else { own_name }.into();
        Self { producer, mock, brokers, topic, scratch, partitions }
    }

    pub fn mock(&self) -> &Mock {
        self.mock.as_ref().unwrap()
    }

    fn admin(&self) -> AdminClient<DefaultClientContext> {
        ClientConfig::new().set("bootstrap.servers", &self.brokers).create().unwrap()
    }

    /// The mock cannot do this.
    pub fn grow_to(&self, partitions: usize) {
        let more = NewPartitions::new(&self.topic, partitions);
        done(self.admin().create_partitions([&more], &AdminOptions::new()));
    }

    /// Each message goes to the partition of its key.
    pub fn send(&self, messages: impl IntoIterator<Item = (i32, String)>) {
        self.send_with(&self.producer, messages);
    }

    pub fn send_with(
        &self,
        producer: &BaseProducer,
        messages: impl IntoIterator<Item = (i32, String)>,
    ) {
        for (key, payload) in messages {
            // With a fixed timestamp, two clusters can have the very same message.
            let record = BaseRecord::<(), _>::to(&self.topic).timestamp(TIMESTAMP);
            let record = record.partition(key % self.partitions).payload(&payload);
            producer.send(record).map_err(|(why, _)| why).unwrap();
        }
        producer.flush(PATIENCE).unwrap();
    }

    pub fn send_tombstone(&self) {
        let record = BaseRecord::<_, ()>::to(&self.topic).partition(0).key("1");
        self.producer.send(record).map_err(|(why, _)| why).unwrap();
        self.producer.flush(PATIENCE).unwrap();
    }

    pub fn group(&self, name: &str) -> String {
        if self.mock.is_some() { name.into() } else { format!("{name}-{}", self.topic) }
    }

    pub fn config(&self, group: &str) -> ClientConfig {
        config(&self.brokers, &self.group(group))
    }

    /// It saves only when it stops or hands over.
    pub fn runner(&self, group: &str) -> Runner<'static, Paid> {
        self.runner_of(&self.config(group))
    }

    pub fn runner_of<P>(&self, config: &ClientConfig) -> Runner<'static, P>
    where
        P: Rules<Event: Portable<P>> + Save + Restore,
    {
        Runner::new(config, &self.topic, self.scratch.store()).save_every(NEVER)
    }

    /// Of partition 0.
    pub fn checkpoint(&self, group: &str) -> Option<Vec<u8>> {
        self.scratch.store().load(&Partition::new(&self.group(group), &self.topic, 0)).unwrap()
    }

    pub fn set_checkpoint(&self, group: &str, bytes: &[u8]) {
        let partition = Partition::new(&self.group(group), &self.topic, 0);
        self.scratch.store().save(&partition, 0, bytes).unwrap();
    }

    /// Waits until the group's offsets in Kafka add up to `sum`.
    #[track_caller]
    pub fn wait_for_commits(&self, group: &str, sum: i64) {
        let observer: BaseConsumer = self.config(group).create().unwrap();
        let mut list = TopicPartitionList::new();
        list.add_partition_range(&self.topic, 0, self.partitions - 1);
        let start = Instant::now();
        loop {
            let offsets = observer.committed_offsets(list.clone(), PATIENCE).unwrap();
            let raw = offsets.elements().into_iter().filter_map(|it| it.offset().to_raw());
            if raw.filter(|&offset| offset > 0).sum::<i64>() == sum {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "the offsets stay at {offsets:?}");
            thread::sleep(Duration::from_millis(50));
        }
    }
}

fn done(request: impl Future<Output = KafkaResult<Vec<TopicResult>>>) {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(request).unwrap().remove(0).unwrap();
}

/// The mock takes nearly a session's timeout over each rebalance, so that is short.
pub fn config(brokers: &str, group: &str) -> ClientConfig {
    let mut config = ClientConfig::new();
    config
        .set("bootstrap.servers", brokers)
        .set("group.id", group)
        .set("session.timeout.ms", "6000")
        .set("heartbeat.interval.ms", "200")
        .set("fetch.wait.max.ms", "20");
    config
}
