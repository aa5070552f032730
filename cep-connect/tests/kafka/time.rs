//! Each partition has a time of its own, which heartbeats move once it has been read.

use std::time::Duration;

use cep_connect::kafka::rdkafka::mocking::MockCoordinator;
use cep_connect::kafka::rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};
use cep_runtime::Matcher;

use crate::clock::{Dial, OFTEN};
use crate::cluster::{Cluster, Mock, TOPIC};
use crate::member::{Kind, Member};
use crate::orders::{Paid, created, paid};

#[test]
fn one_partition_does_not_make_another_late() {
    let cluster = Cluster::new(2);
    cluster.send([created(0, 5_000)]);
    let member = Member::start(cluster.runner("shop"));
    member.wait_until(|log| log.read == 1);
    cluster.send([created(1, 0), paid(1, 1)]);
    member.wait_until(|log| log.read == 3);
    cluster.send([created(2, 0)]);
    let log = member.stop_when(|log| log.read == 4);
    assert_eq!(log.outline(), [(Kind::Match, 1), (Kind::Late, 2)]);
}

#[test]
fn the_builder_and_the_lifetime_of_state_reach_the_matchers() {
    let cluster = Cluster::new(1);
    cluster.send([paid(1, 1), created(1, 0), created(1, 20), paid(1, 21), created(2, 30)]);
    let runner = cluster
        .runner("shop")
        .matcher(Matcher::builder().out_of_order(Duration::from_secs(5)))
        .state_lifetime(Duration::from_secs(10));
    let log = Member::start(runner).stop_when(|log| log.read == 5);
    assert_eq!(Vec::from_iter(log.notes.iter().map(|it| (it.kind, it.nth))), [(Kind::Match, 1); 2]);
}

#[test]
fn a_heartbeat_gives_the_timeout_that_a_later_event_would() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0)]);
    let (now, clock) = Dial::at(50);
    let beating = Member::start(cluster.runner("beating").heartbeat(OFTEN, clock));
    let still = Member::start(cluster.runner("still"));

    assert_eq!(beating.wait_until(|log| log.read == 1).notes, []);
    now.set(100);
    let beating = beating.stop_when(|log| !log.notes.is_empty());
    assert_eq!(beating.outline(), [(Kind::Timeout, 1)]);

    assert_eq!(still.wait_until(|log| log.read == 1).notes, []);
    cluster.send([created(2, 500)]);
    assert_eq!(still.stop_when(|log| log.read == 2).notes, beating.notes);
}

#[test]
fn time_stands_still_while_messages_cannot_be_fetched() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0), created(2, 0)]);
    let (now, clock) = Dial::at(0);
    let mut config = cluster.config("shop");
    config.set("fetch.error.backoff.ms", "50");
    let member = Member::start(cluster.runner_of::<Paid>(&config).heartbeat(OFTEN, clock));
    member.wait_until(|log| log.read == 2);

    let busy = RDKafkaRespErr::RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT;
    cluster.mock().request_errors(RDKafkaApiKey::Fetch, &[busy; 10_000]);
    cluster.send([paid(1, 1)]);
    now.set_and_wait_for_beats(1_000);
    cluster.mock().clear_request_errors(RDKafkaApiKey::Fetch);

    let log = member.stop_when(|log| log.notes.len() >= 2);
    assert_eq!(log.outline(), [(Kind::Match, 1), (Kind::Timeout, 2)]);
}

#[test]
fn a_leader_that_is_out_of_reach_holds_up_only_its_own_partitions() {
    let cluster = Cluster::on_mock(Mock::new(2).unwrap(), 2);
    let mock = cluster.mock();
    mock.coordinator(MockCoordinator::Group("shop".into()), 1).unwrap();
    mock.partition_leader(TOPIC, 0, Some(1)).unwrap();
    mock.partition_leader(TOPIC, 1, Some(2)).unwrap();
    cluster.send([created(0, 0), created(1, 0)]);
    let (now, clock) = Dial::at(0);
    let member = Member::start(cluster.runner("shop").heartbeat(OFTEN, clock));
    member.wait_until(|log| log.read == 2);

    mock.broker_down(2).unwrap();
    now.set(1_000);
    assert_eq!(member.wait_until(|log| !log.notes.is_empty()).outline(), [(Kind::Timeout, 0)]);
    mock.broker_up(2).unwrap();
    assert_eq!(member.stop_when(|log| log.notes.len() == 2).outline()[1], (Kind::Timeout, 1));
}
