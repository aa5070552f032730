//! The terms that mean the same in the syntax tree, the model and the plan.

mod declarations;
mod nanos;
mod operators;
mod stages;

pub use declarations::{Accessor, Attribute, ColumnName, Header, Name, Reach};
pub use nanos::Nanos;
pub use operators::{Arithmetic, Comparison, Level, Logic, SearchKind};
pub use stages::{Choice, GroupKind, Link, Modifier, Skip, Tie};
