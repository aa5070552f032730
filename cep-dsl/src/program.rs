//! A text that has compiled.

use crate::model::{Pattern, RuleSet, Schema, Test};
use crate::plan::Plan;

#[derive(Debug)]
pub struct Program {
    pub schema: Schema,
    /// With those of other texts that one of these is on, or that a set lists.
    pub patterns: Vec<Pattern>,
    /// One for each pattern, in the same order.
    pub plans: Vec<Plan>,
    pub rule_sets: Vec<RuleSet>,
    pub tests: Vec<Test>,
}

impl Program {
    /// Each pattern with its plan.
    pub fn planned(&self) -> impl Iterator<Item = (&Pattern, &Plan)> + Clone {
        self.patterns.iter().zip(&self.plans)
    }
}
