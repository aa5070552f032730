//! The Kafka runner, against librdkafka's mock cluster on loopback.
//!
//! Most of the time goes in waiting for groups to form, so the tests gain from many threads.

mod cluster;
mod failures;
mod folder;
mod handover;
mod ids;
mod member;
mod orders;
mod time;
