//! A text that has compiled.

use crate::model::{Pattern, Schema};
use crate::plan::Plan;

#[derive(Debug)]
pub struct Program {
    pub schema: Schema,
    pub patterns: Vec<Pattern>,
    /// One for each pattern, in the same order.
    pub plans: Vec<Plan>,
}

impl Program {
    /// Each pattern with its plan.
    pub fn planned(&self) -> impl Iterator<Item = (&Pattern, &Plan)> + Clone {
        self.patterns.iter().zip(&self.plans)
    }
}
