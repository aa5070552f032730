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
    pub fn new(schema: Schema, patterns: Vec<Pattern>) -> Self {
        let plans = patterns.iter().map(|pattern| Plan::new(&schema, pattern)).collect();
        Self { schema, patterns, plans }
    }

    /// Each pattern with its plan.
    pub fn planned(&self) -> impl Iterator<Item = (&Pattern, &Plan)> + Clone {
        self.patterns.iter().zip(&self.plans)
    }
}
