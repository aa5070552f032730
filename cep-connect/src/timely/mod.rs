//! Matching in a timely dataflow, with a matcher on each worker.
//!
//! ```
//! use cep_connect::timely::{MatchOperator, TimeUnit};
//! use cep_runtime::{Matcher, cep};
//! use timely::dataflow::operators::{Inspect, ToStream};
//!
//! cep! {
//!     #[derive(serde::Serialize, serde::Deserialize)]
//!     event Login { user: u64, at: i64 }
//!     pattern Twice on Login { key user; time at; within 1m; begin logins{2}; }
//! }
//!
//! timely::example(|scope| {
//!     let logins = [0, 1_000].map(|at| Login { user: 7, at }).to_stream(scope);
//!     MatchOperator::new(Matcher::<Twice>::builder(), TimeUnit::Milliseconds)
//!         .run(logins)
//!         .inspect(|output| println!("{output:?}"));
//! });
//! ```

// `operator` is all that touches timely. `route` picks an event's worker, a `parcel` takes it there,
// and `shard` is the matcher of one worker with the events that wait for the frontier.
mod operator;
mod parcel;
mod route;
mod shard;
mod unit;

pub use operator::MatchOperator;
pub use unit::TimeUnit;
