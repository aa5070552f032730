//! Patterns that are loaded at run time, and can be changed while a stream runs.
//!
//! If your patterns are known when you compile, `cep_runtime::cep!` is faster and has typed events.
//! This crate uses the same compiler and the same runtime, and gives the same outputs in the same
//! order.
//!
//! ```
//! use cep_dynamic::{Output, PatternSet};
//!
//! let mut rules = PatternSet::new();
//! rules.add(
//!     "event Login { user: u64, ok: bool, at: i64 }
//!      pattern Burst on Login { key user; time at; within 10s; begin fails{3} where !ok; }",
//! )?;
//!
//! let login = rules.event_type("Login")?;
//! let mut alerts = Vec::new();
//! for at in [1_000, 2_000, 3_000] {
//!     let record = login.record([7.into(), false.into(), at.into()])?;
//!     rules.push(record, |pattern, output| {
//!         if let Output::Match(run) = output {
//!             alerts.push(format!("{pattern}: {} failures", run.stage("fails").count()));
//!         }
//!     })?;
//! }
//! assert_eq!(alerts, ["Burst: 3 failures"]);
//! # Ok::<(), cep_dynamic::Error>(())
//! ```
//!
//! An [`Explainer`] tells why a generated pattern did or did not match.
//!
//! With the feature `serde`, a [`PatternSet`] has `snapshot`, `restore`, `split` and `merge`.

mod cold;
mod declaration;
mod error;
mod event_type;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is for the `cep` command, and may change in any release")]
pub mod explain;
mod explainer;
mod expr;
mod functions;
mod layout;
mod loader;
mod machine;
mod memory;
mod mirroring;
mod output;
mod own_types;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is for the `cep` command, and may change in any release")]
pub mod packing;
mod params;
#[cfg(feature = "serde")]
mod parts;
#[cfg(feature = "serde")]
mod portable;
mod record;
mod row;
mod saved_record;
mod set;
#[cfg(feature = "serde")]
mod snapshot;
mod spares;
mod table;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is for the `cep` command and generated tests")]
pub mod testing;
mod value;

#[cfg(feature = "serde")]
pub use cep_runtime::snapshot::Error as SnapshotError;
pub use cep_runtime::{Builder, Clock, Limit, Rejection, Stats, TimeDelta, Timestamp};
pub use error::Error;
pub use event_type::EventType;
pub use explainer::{Explainer, Explanation};
pub use output::{Output, RuleOutput, Run};
pub use record::Record;
pub use set::PatternSet;
pub use table::TableMut;
pub use value::{Decimal, Fields, List, Value};
