//! `test` items. Each becomes a `#[test]` here, and [`steps`] also runs its own in the interpreter.

mod explainer;
mod failures;
mod own_types;
mod steps;

use std::sync::Arc;

use cep_dsl::internal::compile;
use cep_dynamic::testing::{Verdict, run};
use cep_runtime::Pattern;

/// What the interpreter makes of each test beside a pattern.
fn verdicts<P: Pattern>() -> Vec<(String, Verdict)> {
    let text = P::__MIRROR.unwrap().text;
    let program = Arc::new(compile(text).program.unwrap());
    let names = program.tests.iter().map(|test| test.header.name.text.clone());
    names
        .zip(0..)
        .map(|(name, number)| (name, run(&program, text, number, &|_| String::new())))
        .collect()
}
