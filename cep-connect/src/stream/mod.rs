//! Matching async streams: [`Sources`] of events in, a stream of [`Outputs`] out.
//!
//! ```
//! use cep_connect::{OwnedOutput, stream::Sources};
//! use cep_runtime::{Matcher, cep};
//! use futures_util::{StreamExt, stream};
//!
//! cep! {
//!     event Login { user: u64, at: i64 }
//!     pattern Twice on Login { key user; time at; within 1m; begin logins{2}; }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let logins = stream::iter([0, 1_000]).map(|at| Login { user: 7, at });
//! let mut outputs = Sources::new([logins]).run(Matcher::<Twice>::builder());
//! let Some(OwnedOutput::Match(found)) = outputs.next().await else { panic!() };
//! assert_eq!(found.stage("logins").count(), 2);
//! # }
//! ```

// `inputs` chooses the source to read and knows their watermarks. `quiet` moves time on when they
// give nothing, by the clock of `attention`. `feed` turns both into steps, which `outputs` gives to the matcher.
mod attention;
mod feed;
mod inputs;
mod outputs;
mod quiet;
mod sources;

pub use outputs::Outputs;
pub use sources::Sources;
