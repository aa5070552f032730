//! The passes from a text to a program, in order.

use crate::check::{Items, Types};
use crate::diagnostic::{Diagnostic, Diagnostics, Reported};
use crate::plan::Plan;
use crate::program::Program;
use crate::syntax::ast::File;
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
    compile_parsed(file, diagnostics, &mut Types::default())
}

/// `types` gets all that the checker works out, also if there are errors.
pub fn compile_parsed(
    file: Result<File, Reported>,
    mut diagnostics: Diagnostics,
    types: &mut Types,
) -> Compiled {
    // Rules out unknown names, wrong types and shapes without a meaning.
    let checked = file.and_then(|file| check::check(file, types, &mut diagnostics));
    // Decides how each pattern is carried out, which rules out nothing, but shows what it costs.
    let program = checked.map(|Items { schema, patterns, rule_sets, tests }| {
        let planned = patterns.into_iter().map(|(pattern, allowed)| {
            let plan = Plan::new(&schema, &pattern);
            costs::check(&pattern, &plan, &allowed, &mut diagnostics);
            (pattern, plan)
        });
        let (patterns, plans) = planned.unzip();
        Program { schema, patterns, plans, rule_sets, tests }
    });
    Compiled { program: program.ok(), diagnostics: diagnostics.into_sorted() }
}
