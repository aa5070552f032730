//! Runs patterns, and sets of them, on async streams, timely dataflow and Kafka.
//!
//! Each has a module behind a Cargo feature, and no feature is on by default.
//!
//! | feature | module | gives |
//! | --- | --- | --- |
//! | `async` | `stream` | a stream of outputs from one or more streams of events |
//! | `kafka` | `kafka` | a member of a consumer group, which saves its matchers and hands them over |
//! | `kafka-ssl` | `kafka` | the same with TLS, SCRAM and OAUTHBEARER, for which it links OpenSSL |
//! | `timely` | `timely` | an operator that exchanges events by key and matches on every worker |

#[cfg(feature = "kafka")]
pub mod kafka;
#[cfg(any(feature = "async", feature = "timely"))]
mod owned;
#[cfg(feature = "async")]
pub mod stream;
#[cfg(feature = "timely")]
pub mod timely;

#[cfg(any(feature = "async", feature = "timely"))]
pub use owned::{OwnedOutput, OwnedRun};

#[cfg(all(doctest, feature = "async"))]
#[doc = include_str!("../docs/async.md")]
mod async_page {}

#[cfg(all(doctest, feature = "kafka"))]
#[doc = include_str!("../docs/kafka.md")]
mod kafka_page {}

#[cfg(all(doctest, feature = "timely"))]
#[doc = include_str!("../docs/timely.md")]
mod timely_page {}
