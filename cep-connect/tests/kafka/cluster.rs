//! A mock cluster with one topic, and a folder for its checkpoints.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use cep_connect::kafka::rdkafka::ClientConfig;
use cep_connect::kafka::rdkafka::mocking::MockCluster;
use cep_connect::kafka::rdkafka::producer::{
    BaseProducer, BaseRecord, DefaultProducerContext, Producer,
};
use cep_connect::kafka::{Folder, Partition, Runner, Store};

use crate::orders::Paid;

pub const TOPIC: &str = "orders";
/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const NEVER: Duration = Duration::MAX;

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
    pub mock: MockCluster<'static, DefaultProducerContext>,
    pub scratch: Scratch,
    partitions: i32,
}

impl Cluster {
    pub fn new(partitions: i32) -> Self {
        let mock = MockCluster::new(1).unwrap();
        mock.create_topic(TOPIC, partitions, 1).unwrap();
        let producer = ClientConfig::new()
            .set("bootstrap.servers", mock.bootstrap_servers())
            .set("batch.num.messages", "1")
            .set("enable.idempotence", "true")
            .create()
            .unwrap();
        Self { producer, mock, scratch: Scratch::new(), partitions }
    }

    /// Each message goes to the partition of its key.
    pub fn send(&self, messages: impl IntoIterator<Item = (i32, String)>) {
        for (key, payload) in messages {
            let record = BaseRecord::<(), _>::to(TOPIC).partition(key % self.partitions);
            self.producer.send(record.payload(&payload)).map_err(|(why, _)| why).unwrap();
        }
        self.producer.flush(PATIENCE).unwrap();
    }

    pub fn config(&self, group: &str) -> ClientConfig {
        config(&self.mock.bootstrap_servers(), group)
    }

    /// It saves only when it stops or hands over.
    pub fn runner(&self, group: &str) -> Runner<'static, Paid> {
        Runner::new(&self.config(group), TOPIC, self.scratch.store()).save_every(NEVER)
    }

    /// Of partition 0.
    pub fn checkpoint(&self, group: &str) -> Option<Vec<u8>> {
        self.scratch.store().load(&Partition::new(group, TOPIC, 0)).unwrap()
    }

    pub fn set_checkpoint(&self, group: &str, bytes: &[u8]) {
        self.scratch.store().save(&Partition::new(group, TOPIC, 0), 0, bytes).unwrap();
    }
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
