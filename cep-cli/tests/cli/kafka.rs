//! `--kafka`, on librdkafka's mock cluster.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, BaseRecord, DefaultProducerContext, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use serde_json::{Value, json};

use crate::service::{PATIENCE, Service, scrape};
use crate::{Folder, Outcome};

const EVENTS: &str =
    "event Login { user: str, at: i64 } event Order { user: str, cents: u32, at: i64 }";
const PAIR: &str = "pattern Pair on Login {
    key user; time at; within 1h; skip past_last; begin e{2}; emit Alarm { user }; }";
const EACH: &str = "pattern Each on Order { time at; begin e; }";
/// The mock takes about a session's timeout for each rebalance.
const SETTINGS: &str =
    "# For the mock\r\nsession.timeout.ms = 6000\r\nheartbeat.interval.ms=300\r\n";

struct Cluster {
    mock: MockCluster<'static, DefaultProducerContext>,
    producer: BaseProducer,
    folder: Folder,
}

impl Cluster {
    fn new(partitions: i32) -> Self {
        let mock = MockCluster::new(1).unwrap();
        mock.create_topic("in", partitions, 1).unwrap();
        mock.create_topic("out", 1, 1).unwrap();
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", mock.bootstrap_servers()).set("compression.type", "zstd");
        let folder = Folder::new("").with("r/events.cep", EVENTS).with("r/pair.cep", PAIR);
        let folder = folder.with("saved/.keep", "").with("client", SETTINGS);
        Self { mock, producer: config.create().unwrap(), folder }
    }

    fn line(&self, flags: &str) -> String {
        let brokers = self.mock.bootstrap_servers();
        format!(
            "run r --kafka {brokers} --topic in --group g --checkpoints saved --kafka-config client {flags}"
        )
    }

    fn start(&self, flags: &str) -> Service {
        Service::start(self.folder.command(&self.line(flags)))
    }

    /// For a member that ends by itself.
    fn run(&self, flags: &str) -> Outcome {
        self.folder.cep(&self.line(flags))
    }

    fn edit(&self, name: &str, text: &str) -> &Self {
        fs::write(self.folder.path("draft"), text).unwrap();
        fs::rename(self.folder.path("draft"), self.folder.path(name)).unwrap();
        self
    }

    fn send(&self, partition: i32, payload: Option<&str>) -> &Self {
        let record = BaseRecord { payload, ..BaseRecord::to("in").partition(partition).key("k") };
        self.producer.send(record).map_err(|(error, _)| error).unwrap();
        self.producer.flush(PATIENCE).unwrap();
        self
    }

    fn login(&self, partition: i32, user: &str, at: i64) -> &Self {
        self.send(partition, Some(&json!({"user": user, "at": at}).to_string()))
    }

    /// The key and the value of the first results, without repeats.
    fn results(&self, count: usize) -> Vec<(String, Value)> {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", self.mock.bootstrap_servers()).set("group.id", "test");
        let (consumer, mut list) =
            (config.create::<BaseConsumer>().unwrap(), TopicPartitionList::new());
        list.add_partition_offset("out", 0, Offset::Beginning).unwrap();
        consumer.assign(&list).unwrap();
        let (start, mut ids, mut results) = (Instant::now(), BTreeSet::new(), Vec::new());
        while results.len() < count {
            assert!(start.elapsed() < PATIENCE, "only {results:?}");
            let Some(Ok(message)) = consumer.poll(Duration::from_millis(100)) else { continue };
            let value: Value = serde_json::from_slice(message.payload().unwrap()).unwrap();
            let key = String::from_utf8(message.key().unwrap_or_default().into()).unwrap();
            if ids.insert(value["id"].as_str().unwrap().to_owned()) {
                results.push((key, value));
            }
        }
        results
    }
}

#[track_caller]
fn stop(mut member: Service) -> String {
    let summary = member.send(Signal::SIGTERM).told("rejected:");
    assert_eq!(member.child.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
    summary
}

#[test]
fn results_go_to_a_topic_and_runs_go_on_with_the_next_member() {
    let cluster = Cluster::new(2);
    cluster.login(0, "ann", 1).login(1, "bob", 1).login(1, "cy", 2).login(1, "cy", 3);
    let first = cluster.start("--output-topic out --metrics 0");
    scrape(&first.address(), r#"cep_events_total{pattern="Pair"} 4"#);
    assert!(stop(first).contains("events: 4, matches: 1"));

    cluster.login(0, "ann", 4).login(1, "bob", 4);
    let second = cluster.start("--output-topic out");
    let results = cluster.results(3);
    let keys = BTreeSet::from_iter(results.iter().map(|(key, _)| &key[..]));
    assert_eq!(keys, BTreeSet::from(["ann", "bob", "cy"]));
    assert_eq!(
        results[0].1["stages"]["e"],
        json!([{"user": "cy", "at": 2}, {"user": "cy", "at": 3}])
    );
    assert!(stop(second).contains("events: 2, matches: 2"));
}

#[test]
fn two_members_share_the_partitions() {
    let cluster = Cluster::new(2);
    cluster.login(0, "ann", 1).login(1, "bob", 1);
    let members = [(); 2].map(|()| cluster.start("--output-topic out --metrics 0"));
    for member in &members {
        scrape(&member.address(), r#"cep_live_runs{pattern="Pair"} 1"#);
    }
    cluster.login(0, "ann", 2).login(1, "bob", 2);
    let keys = BTreeSet::from_iter(cluster.results(2).into_iter().map(|(key, _)| key));
    assert_eq!(keys, BTreeSet::from(["ann", "bob"].map(str::to_owned)));
}

#[test]
fn messages_are_read_as_the_rows_of_a_file() {
    let cluster = Cluster::new(1);
    cluster.edit("r/each.cep", EACH).send(0, None).send(0, Some(r#"{"type": "Click"}"#));
    cluster.send(0, Some("{\n  \"User\": \"ann\",\n  \"cents\": \"1,250\",\n  \"at\": 1\n}\n"));
    cluster.send(0, Some(r#"{"user": "ann", "cents": "many", "at": 2}"#)).send(0, Some("[1"));
    cluster.login(0, "ann", 3).login(0, "ann", 4);

    let failed = cluster.run("");
    failed
        .fails("in, partition 0, offset 3: field `cents`: cannot read \"many\"")
        .tells("--skip-bad");
    let before: Value = serde_json::from_str(&failed.out).unwrap();
    assert_eq!(before["stages"]["e"][0], json!({"user": "ann", "cents": 1250, "at": 1}));

    let member = cluster.start("--skip-bad");
    assert_eq!((member.next(), &member.next()["pattern"]), (before, &json!("Pair")));
    member.told("skipped in, partition 0, offset 4");
    assert!(stop(member).contains("skipped: 2, passed over: 2"));
}

#[test]
fn sighup_changes_the_rules_or_leaves_them_and_runs_go_on() {
    let cluster = Cluster::new(1);
    cluster.login(0, "ann", 1).login(0, "bob", 2).login(0, "bob", 3);
    let member = cluster.start("--metrics 0");
    let address = member.address();
    assert_eq!(member.next()["key"], "bob");
    let reload = |name, text: &str| {
        cluster.edit(name, text);
        member.send(Signal::SIGHUP).told("reloaded")
    };
    assert!(reload("r/each.cep", "pattern Each on Odrer {}").contains("did you mean `Order`?"));
    assert!(reload("r/each.cep", EACH).contains("1 added"));
    let refusal = reload("r/pair.cep", &PAIR.replace("key user", "key at"));
    assert!(
        refusal.contains("--anew Pair") && refusal.contains("the old rules go on"),
        "{refusal}"
    );
    assert!(reload("r/pair.cep", &PAIR.replace("{ user }", "{ who: user }")).contains("1 changed"));
    cluster.login(0, "ann", 4).send(0, Some(r#"{"user": "cy", "cents": 1, "at": 5}"#));
    assert_eq!(
        (&member.next()["emit"], &member.next()["pattern"]),
        (&json!({"who": "ann"}), &json!("Each"))
    );
    assert!(reload("r/each.cep", "").contains("1 removed"));
    scrape(&address, r#"cep_matches_total{pattern="Pair"} 2"#);
    scrape(&address, "cep_failed_reloads_total 2");
    stop(member);

    cluster.login(0, "di", 6).login(0, "di", 7);
    assert_eq!(cluster.start("").next()["key"], "di");
}

#[test]
fn a_chain_has_its_parameters_and_tables_and_a_table_follows_its_file() {
    let cluster = Cluster::new(1);
    let rule = "table watched: set<str>;
        pattern Siege on Alarm { param boss: str = \"\"; begin a where user in watched || user == boss; }";
    cluster.edit("r/siege.cep", rule).edit("set", "ann");
    let pairs = |at| ["ann", "bob", "cy"].map(|user| cluster.login(0, user, at).login(0, user, at));
    pairs(1);
    cluster.login(0, "di", 2);
    let member = cluster.start("--pattern Siege --table watched=set --param boss=cy");
    let users = || [(); 2].map(|()| member.next()["stages"]["a"][0]["user"].clone());
    assert_eq!(users(), ["ann", "cy"]);
    cluster.edit("set", "bob");
    member.told("set has changed");
    pairs(3);
    cluster.login(0, "ed", 4);
    assert_eq!(users(), ["bob", "cy"]);
}

#[test]
fn patterns_whose_keys_no_partitioning_keeps_whole_are_refused() {
    let cluster = Cluster::new(2);
    cluster.edit("r/other.cep", "pattern Other on Login { time at; within 1s; begin e{2}; }");
    cluster.run("").fails("`Other` has no `key`").tells("--per-partition");
    cluster
        .edit("r/other.cep", "pattern Other on Login { key at; time at; within 1s; begin e{2}; }");
    cluster.run("").fails("the `key` of `Pair` has no part");
    cluster.login(0, "ann", 1).login(0, "bob", 1);
    assert_eq!(cluster.start("--per-partition").next()["pattern"], "Other");
}

#[test]
fn mistakes_are_named_and_show_no_password() {
    let cluster = Cluster::new(1);
    for (setting, cause) in [
        ("sasl.password: hunter2", "client:1: write a setting as NAME=VALUE"),
        ("sasl.pasword=hunter2", "client:1: No such configuration property: \"sasl.pasword\""),
        ("sasl.jaas.config=Plain password=\"hunter2\"", "JAAS"),
        ("hunter2==", "no setting of this name"),
        ("group.id=hunter2", "differs from --group"),
    ] {
        let outcome = cluster.edit("client", setting).run("");
        assert!(!outcome.fails(cause).err.contains("hunter2"), "{}", outcome.err);
    }
    let outcome = cluster.edit("client", "").run("--kafka-set hunter2");
    assert!(!outcome.fails("--kafka-set: write").err.contains("hunter2"));
    cluster.run("--output-topic in").fails("give --output-topic another topic");
    fs::remove_dir_all(cluster.folder.path("saved")).unwrap();
    cluster.run("").fails("--checkpoints: saved");
}

#[test]
fn a_result_that_cannot_be_written_is_not_passed() {
    let cluster = Cluster::new(1);
    let user = "x".repeat(600);
    cluster.login(0, &user, 1).login(0, &user, 2);
    cluster.run("--output-topic out --kafka-set message.max.bytes=1000").fails("cannot write");
    let _member = cluster.start("--output-topic out");
    assert_eq!(cluster.results(1)[0].0, user);
}
