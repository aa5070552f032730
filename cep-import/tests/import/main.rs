//! The text that rules become. What that text matches is tested with the command.

mod eql_outputs;
mod eql_refusals;
mod sql_outputs;
mod sql_refusals;

use cep_dsl::internal::compile;
use cep_import::{Refusal, Sample, import};

#[track_caller]
fn imported(path: &str, rule: &str) -> String {
    let text = import(path, rule, &Sample::default()).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(compile(&text).diagnostics, []);
    text
}

#[track_caller]
fn refusal(path: &str, rule: &str) -> Refusal {
    match import(path, rule, &Sample::default()) {
        Ok(text) => panic!("{rule} gave {text}"),
        Err(error) => error.refusals()[0].clone(),
    }
}

/// Each rule has a `§` before the place at which it is refused.
#[track_caller]
fn assert_refused(path: &str, cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let (before, after) = marked.split_once('§').unwrap();
        let Refusal { line, column, message, help, .. } = refusal(path, &[before, after].concat());
        let lines = Vec::from_iter(before.split('\n'));
        let place = (lines.len(), lines[lines.len() - 1].chars().count() + 1);
        assert!(format!("{message}; {help}").contains(words), "{marked}: {message}; {help}");
        assert_eq!((line, column), place, "{marked}: {message}");
    }
}
