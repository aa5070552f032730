//! Expressions as trees of typed closures.
//!
//! A [`Compiler`] turns a checked `Expr` into a [`Test`], the [`Code`] for one kind of value, or a
//! [`Formula`], and each of those is then run in a [`Scope`]. The checker has made every conversion
//! explicit, so no closure looks at a type.
//!
//! The compiler's methods are in [`conditions`], [`values`], [`numbers`], [`builtins`], [`lookups`],
//! [`picks`], [`aggregates`] and [`windows`], by the expressions that they take. [`totals`] finds room in a run's memory for the aggregates that it
//! keeps, and [`updates`] keeps them up, as [`tallies`] does for a window. [`sharing`] is for joins and for a shared loop.

mod aggregates;
mod builtins;
mod closure;
mod code;
mod compiler;
mod conditions;
mod formula;
mod history;
mod lookups;
mod numbers;
mod operands;
mod picks;
mod recollection;
mod scope;
mod sharing;
mod tallies;
mod totals;
mod updates;
mod values;
mod windows;

pub(crate) use code::{Code, Test, WordRange};
pub(crate) use compiler::{Compiler, Environment};
pub(crate) use formula::{Buffer, Formula};
pub(crate) use scope::Scope;
pub(crate) use sharing::{Compared, measure};
pub(crate) use tallies::{Stored, Tally};
pub(crate) use updates::Update;
