//! The data structures in which every strategy keeps its keys and runs. They know nothing of
//! matching.
//!
//! Each is generic over as little as it needs, so that patterns share its compiled code.

mod cohorts;
mod deadlines;
mod held;
mod keys;
mod ranking;
mod twins;

pub(crate) use cohorts::{JoinIndex, Moved, Run, Runs};
pub(crate) use deadlines::Deadlines;
pub(crate) use held::{Held, HeldId, HeldMatches};
pub(crate) use keys::{Key, KeyCode, KeyId, Keys, OfKey, OfRun, RunId};
pub(crate) use twins::Twins;
