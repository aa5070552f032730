//! The passes from a text to a program, in order.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::plan::Plan;
use crate::program::Program;
use crate::{check, costs, syntax};

pub struct Compiled {
    /// `None` if there is an error.
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Finds all mistakes, so generating code from the program cannot fail.
pub fn compile(text: &str) -> Compiled {
    let mut diagnostics = Diagnostics::default();
    // Rules out what is not Rust tokens, nesting past the limit, and what the grammar does not know.
    let file = syntax::parse(text, &mut diagnostics);
    // Rules out unknown names, wrong types and shapes without a meaning.
    let checked = file.and_then(|file| check::check(file, &mut diagnostics));
    // Decides how each pattern is carried out, which rules out nothing, but shows what it costs.
    let program = checked.map(|(schema, checked, rule_sets)| {
        let planned = checked.into_iter().map(|(pattern, allowed)| {
            let plan = Plan::new(&schema, &pattern);
            costs::check(&pattern, &plan, &allowed, &mut diagnostics);
            (pattern, plan)
        });
        let (patterns, plans) = planned.unzip();
        Program { schema, patterns, plans, rule_sets }
    });
    Compiled { program: program.ok(), diagnostics: diagnostics.into_sorted() }
}
