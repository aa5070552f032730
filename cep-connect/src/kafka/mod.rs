//! Runs a pattern or a set of them over a Kafka topic, as one member of a consumer group.
//!
//! A [`Runner`] keeps a matcher, and so a watermark, for each partition that it owns. All events of
//! one key must therefore be in one partition. A [`Decoder`] makes the events, a [`Handler`] gets the
//! outputs, and a [`Store`] holds each matcher's snapshot with its offset, for the next owner.
//!
//! Delivery is at least once. An output that is repeated has the same [`OutputId`].
//!
//! `docs/kafka.md`, which comes with this crate, has a whole program and the details.

// `runner` holds the settings and the loop. `group` and `probe` are the Kafka clients, `owner` is what
// this member does with its partitions, and `progress` is the state of one of them.
mod bookmark;
mod checkpoint;
mod decoder;
mod error;
mod folder;
mod group;
mod handler;
mod heartbeat;
mod id;
mod liveness;
mod oauth;
mod offsets;
mod owner;
mod probe;
mod progress;
mod question;
mod runner;
mod settings;
mod store;
mod trouble;
mod twins;

pub use decoder::Decoder;
pub use error::{BoxError, Error};
pub use folder::Folder;
pub use handler::{Delivery, Handler, NewRules};
pub use id::OutputId;
/// The version of the client whose types this module uses.
pub use rdkafka;
pub use runner::Runner;
pub use store::{Partition, Store};
