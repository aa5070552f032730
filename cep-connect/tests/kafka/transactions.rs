//! Topics that are written in transactions.

use cep_connect::kafka::rdkafka::ClientConfig;
use cep_connect::kafka::rdkafka::producer::{BaseProducer, Producer};

use crate::clock::{Dial, OFTEN};
use crate::cluster::{Cluster, PATIENCE};
use crate::member::{Kind, Member};
use crate::orders::{created, paid};

/// Sends the messages in a transaction, and leaves it open.
fn begin(cluster: &Cluster, messages: impl IntoIterator<Item = (i32, String)>) -> BaseProducer {
    let producer: BaseProducer = ClientConfig::new()
        .set("bootstrap.servers", &cluster.brokers)
        .set("transactional.id", &cluster.topic)
        .set("transaction.timeout.ms", "600000")
        .create()
        .unwrap();
    producer.init_transactions(PATIENCE).unwrap();
    producer.begin_transaction().unwrap();
    cluster.send_with(&producer, messages);
    producer
}

#[test]
#[ignore = "the mock has no transactions"]
fn time_waits_for_the_messages_behind_an_open_transaction() {
    let cluster = Cluster::real(1);
    cluster.send([created(1, 0), created(2, 0)]);
    let (now, clock) = Dial::at(0);
    let member = Member::start(cluster.runner("shop").heartbeat(OFTEN, clock));
    member.wait_until(|log| log.read == 2);

    let open = begin(&cluster, [paid(2, 1)]);
    cluster.send([paid(1, 2)]);
    now.set_and_wait_for_beats(1_000);
    open.abort_transaction(PATIENCE).unwrap();

    // The timeout shows that the marker, which is the partition's last offset, has been passed.
    let log = member.stop_when(|log| log.notes.len() >= 2);
    assert_eq!(log.outline(), [(Kind::Match, 1), (Kind::Timeout, 2)]);
}

#[test]
#[ignore = "the mock has no transactions"]
fn a_new_owner_goes_on_after_a_marker() {
    let cluster = Cluster::real(1);
    begin(&cluster, [created(1, 0), created(2, 0)]).commit_transaction(PATIENCE).unwrap();
    Member::start(cluster.runner("shop")).stop_when(|log| log.read == 2);

    begin(&cluster, [paid(1, 1)]).commit_transaction(PATIENCE).unwrap();
    let (_now, clock) = Dial::at(1_000);
    let member = Member::start(cluster.runner("shop").heartbeat(OFTEN, clock));
    let log = member.stop_when(|log| log.notes.len() >= 2);
    assert_eq!((log.read, log.outline()), (1, vec![(Kind::Match, 1), (Kind::Timeout, 2)]));
}
