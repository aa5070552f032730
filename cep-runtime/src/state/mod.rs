//! The data structures of live state. They know nothing of matching.
//!
//! Each is generic over as little as it needs, so that patterns share its compiled code.

mod held;
mod history;
mod keys;
#[cfg(feature = "alloc")]
mod owned_key;
mod path;
mod runs;

pub(crate) use held::{Held, HeldId, HeldMatches};
pub use history::EventId;
#[cfg(feature = "serde")]
pub(crate) use history::StepId;
pub(crate) use history::{Chain, History, Sequence};
pub(crate) use keys::{KeyCode, KeyId};
#[cfg(feature = "serde")]
pub use owned_key::Scalar;
#[cfg(feature = "alloc")]
pub(crate) use owned_key::{OwnedKey, owned_key};
pub use path::Past;
pub(crate) use path::{Path, PathIter};
pub use runs::RunId;
pub(crate) use runs::{Moved, OfRun, Run, Runs};
