//! What a run is made of: a position, and a path of stored events.

mod bits;
mod history;
mod hold;
mod path;
mod position;
mod span;
mod takers;
mod visit;
mod walk;

pub use bits::{Bits, Wide};
pub use history::EventId;
#[cfg(feature = "serde")]
pub(crate) use history::Step;
pub(crate) use history::{Chain, OfEvent, Sequence, StepId};
pub use hold::Hold;
pub(crate) use path::{HistoryOf, Path};
pub use path::{Layout, Past, Slot};
pub use position::{Position, StageId};
pub(crate) use span::{Entry, Occurrence, Span};
pub use takers::{Subset, Takers};
pub(crate) use visit::{InHand, Visit};
pub use visit::{Route, Routes};
pub(crate) use walk::Walk;
