//! The checked program: every name resolved and every expression typed.
//!
//! A [`schema`] declares what the [`pattern`]s read. Each of those is an [`outline`] with
//! [`expr`]essions of [`types`], a [`key`], and what it can [`recall`] of that. [`walk`] asks what an
//! expression reads, and [`builtins`] lists the functions. [`progress`] says which stages of a run have an event. [`display`]
//! writes text for people. A [`test`] tries patterns on given events.

mod builtins;
mod count;
mod display;
mod duration;
mod expr;
mod indices;
mod key;
mod names;
mod outline;
mod pattern;
mod printer;
mod progress;
mod recall;
mod schema;
mod table;
mod test;
mod text_tests;
mod types;
mod walk;

pub use builtins::{Absence, Builtin, Operand};
pub use count::Count;
pub use duration::{Duration, ReadDuration};
pub use expr::{Aggregate, End, Expr, ExprKind, Fold, Quantifier, Shown, Value, Variable};
pub use indices::{
    AggregateId, Counter, EnumId, EventId, FieldId, FunctionId, LookupId, NodeId, OwnTypeId,
    ParamId, RouteId, SearchId, SubsetId, VariantId, WindowId, ZoneId,
};
pub use key::{Key, Route};
pub use outline::{Flag, Group, Node, Outline, Repeat, Role, Stage, Subset, Veto};
pub use pattern::{Binding, Condition, Emit, EmitEntry, Param, Pattern, RuleSet, Settings, Time};
pub use progress::Progress;
pub use recall::{Mute, Over, Pick, Window, WindowAggregate};
pub use schema::{Emitter, Enum, Event, Field, Function, Lookup, OwnType, Schema, Source, Variant};
pub(crate) use table::ids;
pub use table::{Id, Table};
pub use test::{Cast, Datum, Expectation, Given, Step, Test};
pub use text_tests::{Networks, Search, Zone};
pub use types::{FloatType, IntRange, IntType, Own, Scalar, Type};
