//! Logging in, through a [`Gate`] in front of the mock.

use cep_connect::kafka::Error;
use cep_connect::kafka::rdkafka::ClientConfig;

use crate::cluster::Cluster;
use crate::gate::Gate;
use crate::member::{Kind, Member};
use crate::orders::{created, paid};

fn config(cluster: &Cluster, gate: &Gate, mechanism: &str) -> ClientConfig {
    let mut config = cluster.config("shop");
    config.set("bootstrap.servers", gate.address.to_string());
    config.set("security.protocol", "sasl_plaintext").set("sasl.mechanism", mechanism);
    config
}

fn with_password(cluster: &Cluster, gate: &Gate, password: &str) -> Member {
    let mut config = config(cluster, gate, "PLAIN");
    Member::start(
        cluster.runner_of(config.set("sasl.username", "ada").set("sasl.password", password)),
    )
}

#[test]
fn a_broker_that_drops_during_the_handshake_is_tried_again() {
    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0), paid(1, 1)]);
    let gate = Gate::open(&cluster, "sesame", 4);
    let log = with_password(&cluster, &gate, "sesame").stop_when(|log| log.read == 2);
    assert!(log.troubles > 0 && log.outline() == [(Kind::Match, 1)], "{log:?}");
}

#[test]
fn a_wrong_password_ends_the_run() {
    let cluster = Cluster::mocked(1);
    let gate = Gate::open(&cluster, "sesame", 0);
    let error = with_password(&cluster, &gate, "barley").failure();
    assert!(matches!(&error, Error::Authentication(why) if why.contains("who is that")), "{error}");
}

#[test]
fn oauthbearer_without_tokens_is_refused() {
    let cluster = Cluster::mocked(1);
    let gate = Gate::open(&cluster, "sesame", 0);
    let error = Member::start(cluster.runner_of(&config(&cluster, &gate, "OAUTHBEARER"))).failure();
    assert!(error.to_string().starts_with("OAUTHBEARER needs tokens"), "{error}");
}

/// The timeout shows that the heartbeat's client has logged in too.
#[cfg(feature = "kafka-ssl")]
#[test]
fn tokens_come_from_the_program_which_may_fail_at_first() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use cep_connect::kafka::rdkafka::client::OAuthToken;
    use cep_runtime::{Clock, SystemClock, Timestamp};

    let cluster = Cluster::mocked(1);
    cluster.send([created(1, 0)]);
    let gate = Gate::open(&cluster, "Bearer sesame", 0);
    let calls = AtomicU32::new(0);
    let runner = cluster
        .runner_of(config(&cluster, &gate, "OAUTHBEARER").set("sasl.oauthbearer.config", "sesame"))
        .heartbeat(crate::clock::OFTEN, || Timestamp::from_secs(1_000))
        .oauth_tokens(move |setting| {
            if calls.fetch_add(1, Relaxed) < 2 {
                return Err("the issuer is down".into());
            }
            let lifetime_ms = SystemClock::default().now().as_millis() + 3_600_000;
            Ok(OAuthToken {
                token: setting.unwrap().into(),
                principal_name: "ada".into(),
                lifetime_ms,
            })
        });
    let log = Member::start(runner).stop_when(|log| !log.notes.is_empty());
    assert!(log.troubles > 0 && log.outline() == [(Kind::Timeout, 1)], "{log:?}");
}
