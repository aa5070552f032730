//! What is decided about the rules of a set that are on one event, and about those that they feed.
//!
//! [`needs`] finds what an event has to be like to concern a rule, and [`triggers`] chooses of that what
//! the set's index tests. [`costly`] names the tests whose results the rules share, and [`key`] finds the
//! part of the key that they have in common.

mod costly;
mod key;
mod needs;
mod parts;
mod triggers;

pub use key::shared_key;
pub use triggers::{Dispatch, Interest, Probe, Trigger};

use super::Plan;
use crate::model::{Pattern, Schema};

/// The rules of a set may come from different texts.
#[derive(Clone, Copy)]
pub struct SetRule<'a> {
    pub schema: &'a Schema,
    pub pattern: &'a Pattern,
    pub plan: &'a Plan,
    /// The index of the rule on whose `emit` it is.
    pub source: Option<usize>,
}
