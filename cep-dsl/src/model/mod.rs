//! The checked program: every name resolved and every expression typed.
//!
//! A [`schema`] declares what the [`pattern`]s read. Each of those is an [`outline`] with
//! [`expr`]essions of [`types`]. [`progress`] says which stages of a run have an event. [`display`]
//! writes text for people.

mod display;
mod expr;
mod outline;
mod pattern;
mod progress;
mod schema;
mod table;
mod types;

pub use expr::{Aggregate, AggregateId, Builtin, Expr, ExprKind, Fold, Shown, Value};
pub use outline::{Counter, Flag, Group, Node, NodeId, Outline, Repeat, Role, Stage};
pub use pattern::{
    Binding, Condition, Duration, Emit, EmitEntry, Param, ParamId, Pattern, Settings, Time,
};
pub use progress::Progress;
pub use schema::{
    Enum, EnumId, Event, EventId, Field, FieldId, Function, FunctionId, Schema, Source, Variant,
    VariantId,
};
pub(crate) use table::ids;
pub use table::{Id, Table};
pub use types::{FloatType, IntRange, IntType, Scalar, Type};
