//! Whatever goes wrong is reported, and nothing is saved past it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use cep_connect::kafka::rdkafka::message::BorrowedMessage;
use cep_connect::kafka::rdkafka::types::RDKafkaRespErr;
use cep_connect::kafka::rdkafka::{ClientConfig, Message};
use cep_connect::kafka::{BoxError, Decoder, Error, Partition, Runner, Store};
use cep_runtime::{Timestamp, cep, snapshot};

use crate::cluster::{Cluster, TOPIC};
use crate::ids::VERSION_1;
use crate::member::{Discard, Kind, Manner, Member};
use crate::orders::{Any, Orders, Paid, created, paid};

#[test]
fn a_message_that_does_not_decode_ends_the_run_unless_the_handler_takes_it() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0), (1, "[1, tr".into()), paid(1, 1)]);
    let runner = cluster.runner("strict");
    let strict = Member::custom(|stop| runner.run(Orders, &mut Discard, stop));
    let lenient = Member::start_as(Manner::PassesOverBadMessages, cluster.runner("lenient"));

    assert_eq!(
        strict.failure().to_string(),
        "the message at offset 1 of partition 0 of \"orders\" in group \"strict\" does not decode: \
         EOF while parsing a value at line 1 column 6"
    );
    let log = lenient.stop_when(|log| log.read == 3);
    assert_eq!((log.outline(), log.undecodable), (vec![(Kind::Match, 1)], vec![1]));
}

#[test]
fn a_tombstone_is_passed_over() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0)]);
    cluster.send_tombstone();
    cluster.send([paid(1, 1)]);
    let log = Member::start(cluster.runner("shop")).stop_when(|log| log.read == 3);
    assert_eq!((log.outline(), log.undecodable), (vec![(Kind::Match, 1)], vec![]));
}

#[test]
fn nothing_is_saved_past_an_output_or_a_flush_that_failed() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0), created(1, 0), paid(1, 1)]);
    let eager = |group| cluster.runner(group).save_every(Duration::ZERO);
    let output = Member::start_as(Manner::FailsOnOutput, eager("output"));
    let flush = Member::start_as(Manner::FailsOnFlush, eager("flush"));

    let (outcome, log) = output.end();
    assert_eq!(outcome.unwrap_err().to_string(), "the handler failed: no room");
    assert_eq!((log.notes.len(), log.saves), (1, vec![1, 2]));
    assert_eq!(flush.failure().to_string(), "the handler failed: no disk");
    assert_eq!(cluster.checkpoint("flush"), None);
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("cut", &VERSION_1[..VERSION_1.len() - 1]);
    cluster.set_checkpoint("audit", VERSION_1);
    cluster.set_checkpoint("shop", VERSION_1);
    let [cut, audit] = ["cut", "audit"].map(|group| Member::start(cluster.runner(group)));
    let runner = Runner::<Any>::new(&cluster.config("shop"), TOPIC, cluster.scratch.store());
    let changed = Member::custom(|stop| runner.run(Orders, &mut Discard, stop));

    assert_eq!(
        cut.failure().to_string(),
        "cannot use the checkpoint of partition 0 of \"orders\" in group \"cut\": \
         it is damaged or cut short"
    );
    assert!(audit.failure().to_string().ends_with("of \"orders\" in group \"shop\""));
    let changed = changed.failure();
    assert!(matches!(changed, Error::Snapshot { cause: snapshot::Error::OtherPattern, .. }));
    assert_eq!(cluster.checkpoint("shop").unwrap(), VERSION_1);
}

#[test]
fn an_offset_that_retention_has_removed_is_an_error() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("shop", VERSION_1);
    // The mock keeps 5 MiB of a partition.
    cluster.send((0..14).map(|_| (0, format!("null{}", " ".repeat(900_000)))));
    let (old, new) = (Member::start(cluster.runner("shop")), Member::start(cluster.runner("new")));

    let error = old.failure();
    assert!(error.to_string().contains("messages were deleted before they were read"), "{error}");
    assert!(
        matches!(error, Error::OffsetGone { offset: 4, available, .. } if available == (9..14))
    );
    assert_eq!(new.stop_when(|log| log.read == 5).saves, [14]);
}

#[test]
fn an_offset_beyond_the_end_is_an_error() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("shop", VERSION_1);
    cluster.send([created(1, 0)]);
    let error = Member::start(cluster.runner("shop")).failure().to_string();
    assert!(error.contains("from offset 4, but has only 0..1: the topic was cut short"), "{error}");
}

#[test]
fn a_broker_that_is_down_is_waited_for() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0)]);
    let member = Member::start(cluster.runner("shop"));
    member.wait_until(|log| log.read == 1);
    cluster.mock().broker_down(1).unwrap();
    member.wait_until(|log| log.troubles > 0);
    cluster.mock().broker_up(1).unwrap();
    cluster.send([paid(1, 1)]);
    assert_eq!(member.stop_when(|log| !log.notes.is_empty()).outline(), [(Kind::Match, 1)]);
}

#[test]
fn a_stop_saves_and_returns_while_the_broker_is_down() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0)]);
    let runner = cluster.runner("shop").heartbeat(Duration::ZERO, || Timestamp::MIN);
    let member = Member::start(runner);
    member.wait_until(|log| log.read == 1);
    cluster.mock().broker_down(1).unwrap();
    assert_eq!(member.stop_when(|log| log.troubles > 0).saves, [1]);
}

#[test]
fn a_topic_that_does_not_exist_is_an_error() {
    let cluster = Cluster::mocked(1);
    let unknown = RDKafkaRespErr::RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    cluster.mock().topic_error(TOPIC, unknown).unwrap();
    let error = Member::start(cluster.runner("shop")).failure().to_string();
    assert!(error.contains("Unknown topic"), "{error}");
}

enum BadStore {
    Unreadable,
    Full,
    Panics,
}

impl Store for BadStore {
    fn load(&mut self, _: &Partition) -> Result<Option<Vec<u8>>, BoxError> {
        match self {
            Self::Unreadable => Err("unreadable".into()),
            Self::Full => Ok(None),
            Self::Panics => panic!("the store has a bug"),
        }
    }

    fn save(&mut self, _: &Partition, _: i64, _: &[u8]) -> Result<(), BoxError> {
        Err("full".into())
    }
}

#[test]
fn a_store_that_fails_ends_the_run_even_within_a_rebalance() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0)]);
    let runner = |group, store| {
        Runner::<Paid>::new(&cluster.config(group), TOPIC, store).save_every(Duration::ZERO)
    };
    let unreadable = Member::start(runner("a", BadStore::Unreadable));
    let full = Member::start(runner("b", BadStore::Full));
    let panics = runner("c", BadStore::Panics);
    let panics = Member::custom(|stop| {
        let run = AssertUnwindSafe(|| panics.run(Orders, &mut Discard, stop));
        catch_unwind(run).unwrap_or_else(|_| Err(Error::Config("unwound".into())))
    });

    assert!(unreadable.failure().to_string().ends_with("in group \"a\": unreadable"));
    assert!(full.failure().to_string().ends_with("in group \"b\": full"));
    assert_eq!(panics.failure().to_string(), "unwound");
}

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Ping { at: i64, #[serde(skip)] offset: i64 }
    pattern Pings on Ping { time at; begin ping; }
}

struct PingDecoder {
    sets_offset: bool,
}

impl Decoder for PingDecoder {
    type Event = Ping;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Ping>, BoxError> {
        Ok(Some(Ping { at: 0, offset: if self.sets_offset { message.offset() } else { 0 } }))
    }

    fn offset(ping: &Ping) -> i64 {
        ping.offset
    }
}

#[test]
fn an_event_has_to_keep_its_offset_also_in_a_snapshot() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0), created(1, 0)]);
    let members = [("unset", false), ("skipped", true)].map(|(group, sets_offset)| {
        let runner = cluster.runner_of::<Pings>(&cluster.config(group));
        Member::custom(move |stop| runner.run(PingDecoder { sets_offset }, &mut Discard, stop))
    });
    for member in members {
        assert!(matches!(member.failure(), Error::OffsetNotKept { offset: 1, .. }));
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let cluster = Cluster::mocked(1);
    let refusal = |config: &ClientConfig, topic: &str| {
        let runner = Runner::<Paid>::new(config, topic, cluster.scratch.store());
        runner.run(Orders, &mut Discard, &AtomicBool::new(true)).unwrap_err().to_string()
    };
    let config = || cluster.config("shop");
    assert_eq!(refusal(config().remove("group.id"), TOPIC), "the setting `group.id` is missing");
    assert_eq!(
        refusal(config().set("auto.offset.reset", "latest"), TOPIC),
        "the runner needs `auto.offset.reset` to be `error`, not `latest`; leave it out"
    );
    assert!(refusal(config().set("no.such", "1"), TOPIC).contains("no.such"));
    for topic in ["", "..", "^orders.*", "a\0b", &"x".repeat(250)] {
        assert!(refusal(&config(), topic).contains("is not the name of a topic"));
    }
}
