//! The Kafka runner, against librdkafka's mock cluster on loopback. Under `.ci/kafka-broker`, the tests that
//! start with `Cluster::new` use that broker instead, and the ignored ones can run.
//!
//! Most of the time goes in waiting for groups to form, so the tests gain from many threads.

mod clock;
mod cluster;
mod edits;
mod failures;
mod folder;
mod gate;
mod growth;
#[path = "../common/guard.rs"]
mod guard;
mod handover;
mod ids;
mod live;
mod member;
mod orders;
mod rewritten;
mod sasl;
mod sets;
mod time;
mod transactions;
