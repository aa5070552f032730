//! Finds sequences in event streams: three failed logins in a row, an order not paid in 15 minutes.
//!
//! You write a pattern in [`cep!`], or in a `.cep` file that [`include_cep!`] brings in. It compiles
//! to a state machine, and a [`Matcher`] runs that over your events, in your own process. If you
//! only filter single events, you do not need this crate.
//!
//! ```
//! use cep_runtime::{Matcher, Output, cep};
//!
//! cep! {
//!     event Login { user: u64, ok: bool, at: i64 }
//!
//!     pattern Burst on Login {
//!         key user;
//!         time at;
//!         within 10s;
//!         begin fails{3} consecutive where !ok;
//!     }
//! }
//!
//! let mut suspects = Vec::new();
//! let mut matcher = Matcher::<Burst>::new();
//! for at in [1_000, 2_000, 3_000] {
//!     matcher.push(Login { user: 7, ok: false, at }, |output| {
//!         if let Output::Match(burst) = output {
//!             suspects.push((burst.key(), burst.fails().len()));
//!         }
//!     });
//! }
//! assert_eq!(suspects, [(7, 3)]);
//! ```
//!
//! # Features
//!
//! | feature | gives |
//! | --- | --- |
//! | `std` (default) | `alloc`, the system clock, and `SystemTime` fields |
//! | `search` (default) | `alloc`, and `like`, `ilike` and `matches` |
//! | `alloc` | [`Pooled`] storage, tables, `str` and list fields in generated events, rule sets, and state for each key |
//! | `chrono`, `jiff` | those crates' types as `timestamp` and `duration` fields |
//! | `serde` | `alloc`, and snapshots |
//!
//! With none of them the crate needs no allocator, and matchers use [`Fixed`] storage.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod builder;
#[cfg(feature = "serde")]
mod codec;
#[cfg(feature = "serde")]
mod edit;
#[allow(missing_docs, reason = "`Has` is hidden")]
mod fixed;
#[cfg(feature = "serde")]
mod image;
mod leap;
mod macros;
mod matcher;
mod output;
#[cfg(feature = "alloc")]
#[allow(missing_docs, reason = "`Assignment` is hidden")]
mod param;
#[allow(missing_docs, reason = "all but `Pattern`, `Text` and the views is hidden")]
mod pattern;
mod reorder;
#[allow(missing_docs, reason = "all but `Rules` is hidden")]
mod rules;
#[allow(missing_docs, reason = "only generated code sees it")]
mod run;
#[cfg(feature = "alloc")]
#[allow(missing_docs, reason = "all but `SharedTable` is hidden")]
mod set;
#[cfg(feature = "serde")]
pub mod snapshot;
#[cfg(feature = "alloc")]
mod stateful;
mod stats;
mod storage;
#[allow(missing_docs, reason = "it is hidden")]
mod strategy;
mod table;
#[cfg(feature = "alloc")]
#[allow(missing_docs, reason = "only generated code and cep-dynamic see it")]
mod testing;
mod time;
#[allow(missing_docs, reason = "all but `Cased` and the tables is hidden")]
mod values;

pub use builder::Builder;
pub use fixed::{CountParam, DurationParam, FixedParam};
pub use matcher::Matcher;
pub use output::{Output, Rejection};
#[cfg(feature = "alloc")]
pub use param::{ParamError, ParamValue};
pub use pattern::{Elements, Events, List, PartialRun, Pattern, RunView, StageEvents, Text};
pub use rules::{Kind as OutputKind, Rules};
#[cfg(feature = "alloc")]
pub use set::SharedTable;
#[cfg(feature = "alloc")]
pub use stateful::{KeyState, StatefulMatcher};
pub use stats::Stats;
pub use storage::{Fixed, Limit, Pooled, Storage};
pub use time::{Clock, SystemClock, TimeDelta, Timestamp};
pub use values::Cased;
#[cfg(feature = "alloc")]
pub use values::{Map, Set, TableValue};

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "serde")]
    pub use crate::edit::Field;
    pub use crate::leap::{DEFAULT_JUMP, confirms};
    pub use crate::rules::{EventVisitor, Kind, Matching, Outline, Outlined, Setup, Timing};
    #[cfg(feature = "serde")]
    pub use crate::snapshot::envelope::{Subject, open, seal};
    #[cfg(feature = "serde")]
    pub use crate::snapshot::restoring::{Anew, Restoring, RestoringStates};
    pub use crate::strategy::Ending;
    #[cfg(feature = "alloc")]
    pub use crate::values::{Scalar, Table};
    #[cfg(feature = "alloc")]
    pub use alloc::{string::String, vec::Vec};

    #[cfg(feature = "alloc")]
    pub use crate::param::Assignment;

    pub mod prelude;

    #[cfg(feature = "alloc")]
    pub mod set {
        pub use crate::set::*;
    }

    #[cfg(feature = "alloc")]
    pub mod testing {
        pub use crate::testing::*;
    }

    #[cfg(feature = "serde")]
    pub use serde;

    /// A module of its own, so that `include_cep!` can import it by glob any number of times.
    pub mod file {
        pub use crate::__cep_checked_file;
    }

    pub use cep_macros::{expand, expand_checked, expand_tests};
}
