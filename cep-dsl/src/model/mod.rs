//! The checked program: every name resolved and every expression typed.
//!
//! A [`schema`] declares what the [`pattern`]s read. Each of those is an [`outline`] with
//! [`expr`]essions of [`types`]. [`progress`] says which stages of a run have an event. [`display`]
//! writes text for people.

mod display;
mod duration;
mod expr;
mod indices;
mod outline;
mod pattern;
mod progress;
mod schema;
mod table;
mod types;

pub use duration::Duration;
pub use expr::{Aggregate, Builtin, End, Expr, ExprKind, Fold, Shown, Value};
pub use indices::{
    AggregateId, Counter, EnumId, EventId, FieldId, FunctionId, NodeId, ParamId, VariantId,
};
pub use outline::{Flag, Group, Node, Outline, Repeat, Role, Stage};
pub use pattern::{Binding, Condition, Emit, EmitEntry, Param, Pattern, Settings, Time};
pub use progress::Progress;
pub use schema::{Enum, Event, Field, Function, Schema, Source, Variant};
pub(crate) use table::ids;
pub use table::{Id, Table};
pub use types::{FloatType, IntRange, IntType, Scalar, Type};
