//! The data structures of live state. They know nothing of matching.
//!
//! Each is generic over as little as it needs, so that patterns share its compiled code.

mod held;
mod history;
mod keys;
mod path;
mod runs;

pub(crate) use held::{Held, HeldId, HeldMatches};
pub use history::EventId;
pub(crate) use history::{Chain, History, Sequence};
pub(crate) use keys::{KeyCode, KeyId};
pub use path::Past;
pub(crate) use path::{Path, PathIter};
pub use runs::RunId;
pub(crate) use runs::{Moved, OfRun, Run, Runs};
