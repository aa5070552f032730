//! Partitions change owners, and no match is lost.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use cep_connect::kafka::rdkafka::ClientConfig;
use cep_connect::kafka::rdkafka::consumer::{BaseConsumer, Consumer};
use cep_connect::kafka::rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};

use cep_connect::kafka::{BoxError, Delivery, Folder, Handler, Runner};
use cep_runtime::Output;

use crate::cluster::{Cluster, NEVER, PATIENCE, config};
use crate::ids::VERSION_1;
use crate::member::{Kind, Manner, Member, Note};
use crate::orders::{Orders, Paid, created, paid};

/// The brokers, the group, the topic and the folder, with a line for each.
const VICTIM: &str = "CEP_TEST_VICTIM";

struct Printer;

impl Handler<Paid> for Printer {
    type State = u32;

    fn output(
        &mut self,
        output: Output<'_, Paid>,
        with: Delivery<'_, u32>,
    ) -> Result<(), BoxError> {
        println!("\nnote {}", serde_json::to_string(&Note::of(output, with))?);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

/// Runs until it is killed, or the test that started it is gone.
fn be_the_victim(settings: &str) {
    static STOP: AtomicBool = AtomicBool::new(false);
    thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        STOP.store(true, Relaxed);
    });
    let [brokers, group, topic, folder] = Vec::from_iter(settings.lines()).try_into().unwrap();
    let runner = Runner::new(&config(brokers, group), topic, Folder::open(folder).unwrap());
    runner.save_every(NEVER).run(Orders, &mut Printer, &STOP).unwrap();
}

#[test]
fn a_killed_process_loses_no_match_and_repeats_have_equal_ids() {
    if let Ok(settings) = env::var(VICTIM) {
        return be_the_victim(&settings);
    }
    // noida-db never ends a rebalance that waits for a dead member.
    let cluster = Cluster::mocked(4);
    cluster.send((0..40).map(|id| created(id, 0)).chain((0..10).map(|id| paid(id, 1))));
    let first = Member::start(cluster.runner("shop")).stop_when(|log| log.read == 50);

    // The victim finishes runs from the checkpoints, and starts runs that it never saves.
    cluster.send((40..60).map(|id| created(id, 2)).chain((30..50).map(|id| paid(id, 3))));
    let name = "handover::a_killed_process_loses_no_match_and_repeats_have_equal_ids";
    let folder = cluster.scratch.0.to_str().unwrap();
    let mut victim = Command::new(env::current_exe().unwrap())
        .args([name, "--exact", "--nocapture"])
        .env(VICTIM, [&cluster.brokers, &cluster.group("shop"), &cluster.topic, folder].join("\n"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, printed) = mpsc::channel();
    let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map_while(Result::ok);
    thread::spawn(move || {
        lines
            .filter_map(|line| serde_json::from_str::<Note>(line.strip_prefix("note ")?).ok())
            .try_for_each(|note| sender.send(note))
    });
    let unsaved = BTreeSet::from_iter((0..20).map(|_| printed.recv_timeout(PATIENCE).unwrap()));
    victim.kill().unwrap();
    victim.wait().unwrap();

    cluster.send((10..30).chain(50..60).map(|id| paid(id, 4)));
    let heir = Member::start(cluster.runner("shop")).stop_when(|log| log.read >= 70);

    assert_eq!(unsaved.len(), 20);
    assert!(unsaved.iter().all(|note| heir.notes.contains(note)), "{unsaved:?} {heir:?}");
    let all = BTreeSet::from_iter(first.notes.iter().chain(&unsaved).chain(&heir.notes));
    let outline = Vec::from_iter(all.iter().map(|note| (note.kind, note.order)));
    assert_eq!(outline, Vec::from_iter((0..60).map(|id| (Kind::Match, id))));
    assert_eq!(BTreeSet::from_iter(all.iter().map(|note| &note.id)).len(), 60);
}

fn a_second_member_takes_over_runs_and_state(
    cluster: Cluster,
    set_protocol: fn(&mut ClientConfig),
) {
    let mut config = cluster.config("shop");
    set_protocol(&mut config);
    let runner = || cluster.runner_of::<Paid>(&config);

    cluster.send((0..20).flat_map(|id| [created(id, 0), paid(id, 0), created(id, 0)]));
    // noida-db can fail to answer a member's request to join if the leader begins the next round at once.
    let first = Member::start_as(Manner::ReleasesSlowly, runner());
    first.wait_until(|log| log.read == 60);

    let (loaded, has_loaded) = mpsc::channel();
    let second = Member::start(runner().params(move |_| _ = loaded.send(())));
    has_loaded.recv_timeout(PATIENCE).unwrap();
    has_loaded.recv_timeout(PATIENCE).unwrap();
    cluster.send((0..20).map(|id| paid(id, 1)));
    first.wait_until(|log| log.notes.len() >= 30);
    second.wait_until(|log| log.notes.len() >= 10);
    let (first, second) = (first.stop(), second.stop());

    // Nothing but the handover saved, and nothing was read twice.
    assert_eq!(first.read + second.read, 80);
    let mut all =
        Vec::from_iter(first.notes.iter().chain(&second.notes).map(|it| (it.order, it.nth)));
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter((0..20).flat_map(|id| [(id, 1), (id, 2)])));
}

#[test]
fn a_second_member_joins_eagerly() {
    a_second_member_takes_over_runs_and_state(Cluster::new(4), |config| {
        config.set("partition.assignment.strategy", "range");
    });
}

#[test]
fn a_second_member_joins_cooperatively() {
    a_second_member_takes_over_runs_and_state(Cluster::new(4), |config| {
        config.set("partition.assignment.strategy", "cooperative-sticky");
    });
}

#[test]
fn a_second_member_joins_by_the_consumer_protocol() {
    a_second_member_takes_over_runs_and_state(Cluster::mocked(4), use_consumer_protocol);
}

fn use_consumer_protocol(config: &mut ClientConfig) {
    config.set("group.protocol", "consumer");
    config.remove("session.timeout.ms").remove("heartbeat.interval.ms");
}

#[test]
fn a_lost_partition_is_not_saved_but_read_again() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0), paid(1, 1)]);
    let member = Member::start(cluster.runner("shop"));
    member.wait_until(|log| log.notes.len() == 1);

    let expelled = RDKafkaRespErr::RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
    cluster.mock().request_errors(RDKafkaApiKey::Heartbeat, &[expelled]);
    let log = member.wait_until(|log| log.notes.len() >= 2);
    assert_eq!(log.notes[0], log.notes[1]);
    assert_eq!(cluster.checkpoint("shop"), None);
    member.stop();
}

#[test]
fn it_saves_as_it_goes_and_shows_the_offset_to_kafka() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0), paid(1, 1), (1, "null".into())]);
    let member = Member::start(cluster.runner("shop").save_every(Duration::ZERO));
    let log = member.stop_when(|log| log.saves.contains(&3));
    assert_eq!(log.saves, [1, 2, 3], "what has not changed is not saved again");

    cluster.wait_for_commits("shop", 3);
}

/// The member that joins is a plain consumer, so only the revoke can have committed. Under the classic
/// protocol both test brokers refuse a commit during a rebalance.
#[test]
fn a_revoke_commits_its_offsets() {
    let cluster = Cluster::mocked(2);
    let mut config = cluster.config("shop");
    use_consumer_protocol(&mut config);
    cluster.send([created(0, 0), created(1, 0), paid(0, 1), paid(1, 1)]);
    let member = Member::start(cluster.runner_of(&config));
    member.wait_until(|log| log.read == 4);

    let other: BaseConsumer = config.set("enable.auto.commit", "false").create().unwrap();
    other.subscribe(&[&cluster.topic]).unwrap();
    member.wait_until(|log| log.released.len() == 1);
    cluster.wait_for_commits("shop", 2);
}

#[test]
fn a_new_owner_commits_the_offset_that_it_goes_on_from() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("shop", VERSION_1);
    cluster.send((0..4).map(|_| created(1, 0)));
    let member = Member::start(cluster.runner("shop"));
    cluster.wait_for_commits("shop", 4);
    member.stop();
}

#[test]
fn the_handler_sees_each_matcher_while_nothing_comes_and_until_it_is_released() {
    let cluster = Cluster::new(2);
    cluster.send([created(0, 0), created(1, 0), created(3, 0)]);
    let member = Member::start(cluster.runner("shop"));
    let log = member.wait_until(|log| log.live_runs == [(0, 1), (1, 2)].into());
    assert_eq!((log.saves, log.released), (vec![], vec![]));
    assert_eq!(member.stop().released, [0, 1]);
}

#[test]
fn new_parameters_override_the_stored_ones() {
    let cluster = Cluster::new(1);
    cluster.send([created(1, 0)]);
    Member::start(cluster.runner("shop")).stop_when(|log| log.read == 1);

    cluster.send([created(2, 0), created(7, 0), paid(1, 1), paid(2, 1), paid(7, 1)]);
    let runner = cluster.runner("shop").params(|paid| paid.set_least_id(5));
    let log = Member::start(runner).stop_when(|log| log.read == 5);
    assert_eq!(log.outline(), [(Kind::Match, 1), (Kind::Match, 7)]);
}
