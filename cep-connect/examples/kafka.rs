//! Reports orders that are not paid within 15 minutes, from a Kafka topic.
//!
//! `cargo run -p cep-connect --features kafka --example kafka` runs on a mock cluster in this process.
//!
//! With `-- BROKERS TOPIC FOLDER` it reads a real topic until Enter is pressed, and keeps its
//! checkpoints in FOLDER. Messages look like `{"id":1,"paid":false,"at":1700000000}`, and are
//! partitioned by `id`.

use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fs, thread};

use cep_connect::kafka::rdkafka::error::KafkaError;
use cep_connect::kafka::rdkafka::message::BorrowedMessage;
use cep_connect::kafka::rdkafka::mocking::MockCluster;
use cep_connect::kafka::rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use cep_connect::kafka::rdkafka::{ClientConfig, Message};
use cep_connect::kafka::{BoxError, Decoder, Delivery, Folder, Handler, Runner};
use cep_runtime::{Clock, Output, SystemClock, TimeDelta, cep};

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Order { id: u64, paid: bool, at: i64, #[serde(default)] offset: i64 }

    pattern Unpaid on Order {
        key id;
        time at in seconds;
        within 15m;
        begin created where !paid;
        not_followed_by payment where paid;
    }
}

static STOP: AtomicBool = AtomicBool::new(false);

struct Json;

impl Decoder for Json {
    type Event = Order;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Order>, BoxError> {
        let order = serde_json::from_slice(message.payload().unwrap_or_default())?;
        Ok(Some(Order { offset: message.offset(), ..order }))
    }

    fn offset(order: &Order) -> i64 {
        order.offset
    }
}

struct Report {
    reported: u64,
    stop_after: Option<u64>,
}

impl Handler<Unpaid> for Report {
    type State = ();

    fn output(
        &mut self,
        output: Output<'_, Unpaid>,
        with: Delivery<'_, ()>,
    ) -> Result<(), BoxError> {
        match output {
            Output::Match(unpaid) => {
                writeln!(io::stdout(), "{} order {} is unpaid", with.id, unpaid.key())?;
                self.reported += 1;
                STOP.fetch_or(Some(self.reported) == self.stop_after, Relaxed);
            }
            Output::Late(order) => {
                eprintln!("offset {} of {} is late", order.offset, with.partition)
            }
            _ => eprintln!("{} has reached a limit", with.partition),
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(io::stdout().flush()?)
    }

    fn retrying(&mut self, trouble: &KafkaError) -> Result<(), BoxError> {
        eprintln!("still trying: {trouble}");
        Ok(())
    }
}

fn watch(
    brokers: &str,
    topic: &str,
    store: Folder,
    stop_after: Option<u64>,
) -> Result<(), BoxError> {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", brokers).set("group.id", "unpaid-orders");
    // An order reaches the topic within a minute of its time.
    let clock = || SystemClock::default().now() - TimeDelta::from_secs(60);
    let runner = Runner::new(&config, topic, store).heartbeat(Duration::from_secs(1), clock);
    Ok(runner.run(Json, &mut Report { reported: 0, stop_after }, &STOP)?)
}

/// Five orders of an hour ago, of which two were never paid. Only a heartbeat can tell.
fn on_mock_cluster() -> Result<(), BoxError> {
    let cluster = MockCluster::new(1)?;
    cluster.create_topic("orders", 2, 1)?;
    let brokers = cluster.bootstrap_servers();
    let producer: BaseProducer = ClientConfig::new().set("bootstrap.servers", &brokers).create()?;
    let start = SystemClock::default().now().as_secs() - 3_600;
    let orders = [1, 2, 3, 4, 5].map(|id| (id, false)).into_iter();
    for ((id, paid), at) in orders.chain([1, 3, 5].map(|id| (id, true))).zip(start..) {
        let (key, json) = (id.to_string(), format!(r#"{{"id":{id},"paid":{paid},"at":{at}}}"#));
        producer.send(BaseRecord::to("orders").key(&key).payload(&json)).map_err(|(why, _)| why)?;
    }
    producer.flush(Duration::from_secs(60))?;

    let folder = env::temp_dir().join(format!("cep-kafka-example-{}", process::id()));
    fs::create_dir(&folder)?;
    let outcome = watch(&brokers, "orders", Folder::open(&folder)?, Some(2));
    fs::remove_dir_all(folder)?;
    outcome
}

fn run() -> Result<(), BoxError> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [] => on_mock_cluster(),
        [brokers, topic, folder] => {
            thread::spawn(|| {
                if io::stdin().lines().next().is_some() {
                    STOP.store(true, Relaxed);
                }
            });
            watch(brokers, topic, Folder::open(folder)?, None)
        }
        _ => Err("give no arguments, or BROKERS TOPIC FOLDER".into()),
    }
}

fn main() -> ExitCode {
    run()
        .inspect_err(|why| eprintln!("error: {why}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
