//! What a run is made of: a position, and a path of stored events.

mod bits;
mod history;
mod path;
mod position;
mod span;
mod walk;

pub use bits::{Bits, Wide};
pub use history::EventId;
pub(crate) use history::{Chain, History, OfEvent, Sequence, StepId};
pub(crate) use path::Path;
pub use path::{Layout, Past};
pub use position::{Position, StageId};
pub(crate) use span::{Entry, Occurrence, Span};
pub(crate) use walk::Walk;
