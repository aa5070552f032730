//! Saving a matcher's whole state, and moving keys between matchers. It needs the feature `serde`.
//!
//! [`Matcher::snapshot`] gives bytes, and after [`Matcher::restore`] a matcher gives exactly the
//! outputs that the saved one would have. Every later release opens them, and so does the pattern
//! after most edits.
//!
//! ```
//! use cep_runtime::{Matcher, cep};
//!
//! cep! {
//!     #[derive(serde::Serialize, serde::Deserialize)]
//!     event Login { user: u64, at: i64 }
//!     pattern Twice on Login { key user; time at; within 1m; begin logins{2}; }
//! }
//!
//! let mut before = Matcher::<Twice>::new();
//! before.push(Login { user: 7, at: 0 }, |_| {});
//! let bytes = before.snapshot()?;
//!
//! let mut after = Matcher::<Twice>::new();
//! after.restore(&bytes)?;
//! after.push(Login { user: 7, at: 1_000 }, |_| {});
//! assert_eq!(after.stats().matches, 1);
//! # Ok::<(), cep_runtime::snapshot::Error>(())
//! ```

// `envelope` frames and checks the bytes. The module `image` is what they hold. `saving` fills one, with
// `params` and `fields`. `restoring` fits one to the pattern, and `rebuilding` loads that. `storing` is the
// public face of both, and `parts` moves keys between images.
#[allow(missing_docs, reason = "only cep-dynamic sees it")]
pub(crate) mod envelope;
mod fields;
mod params;
#[allow(missing_docs, reason = "only cep-dynamic sees it")]
pub(crate) mod parts;
mod portable;
mod rebuilding;
#[allow(missing_docs, reason = "only sets of rules see it")]
pub(crate) mod restoring;
pub(crate) mod saving;
pub(crate) mod splitting;
mod storing;

pub use crate::image::Error;
pub use portable::Portable;
pub use splitting::{Split, merge, split};
pub use storing::{Restore, Save};

#[cfg(doc)]
use crate::Matcher;
