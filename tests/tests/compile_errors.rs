//! What rustc prints for mistakes in `cep!`.
//!
//! `ui/*.rs` are written by hand. `ui/mistakes/*.rs` are the files of `mistakes/` wrapped in the
//! macro, and must give the same messages at the same places, and no others.
//! `TRYBUILD=overwrite` derives them anew and accepts new output.

#[path = "../mistakes/files.rs"]
mod files;

use std::{env, fs};

use cep_dsl::internal::{Diagnostic, compile};

const LINES_BEFORE_TEXT: usize = 3;

fn wrapped(name: &str, text: &str) -> String {
    format!(
        "// Derived from mistakes/{name}.cep by tests/compile_errors.rs.\n\
         #![deny(deprecated)]\n\
         cep_runtime::cep! {{\n{text}}}\n\
         fn main() {{}}\n"
    )
}

#[test]
fn the_macro_reports_what_a_file_reports() {
    let mut files = files::all();
    // rustc refuses these itself, before the macro runs.
    files.retain(|(name, _)| !name.starts_with("tokens_"));

    for (name, text) in &files {
        let (path, source) = (format!("ui/mistakes/{name}.rs"), wrapped(name, text));
        if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&path, &source).unwrap();
        }
        let is_current = fs::read_to_string(&path).is_ok_and(|found| found == source);
        assert!(is_current, "{path} is out of date: run this test with TRYBUILD=overwrite");
    }

    let cases = trybuild::TestCases::new();
    cases.compile_fail("ui/**/*.rs");
    // They run when dropped.
    drop(cases);

    for (name, text) in &files {
        let stderr = fs::read_to_string(format!("ui/mistakes/{name}.stderr")).unwrap();
        let diagnostics = compile(text).diagnostics;
        let reports: Vec<_> = stderr.split("\n\n").collect();
        for diagnostic in &diagnostics {
            let Diagnostic { message, help, .. } = diagnostic;
            let (line, column) = position(&text[..diagnostic.span.start]);
            let place = format!("{name}.rs:{}:{column}\n", line + LINES_BEFORE_TEXT);
            let is_it =
                |report: &&str| [message, help, &place].iter().all(|&it| report.contains(it));
            assert!(reports.iter().any(is_it), "the macro does not say at {place}{message}");
        }
        assert_eq!(reports.len(), diagnostics.len(), "the macro says more about {name}.cep");
    }
}

/// The line and column of what follows `before`.
fn position(before: &str) -> (usize, usize) {
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}
