//! What rustc prints for mistakes in `cep!`.
//!
//! `ui/*.rs` are written by hand. `ui/mistakes/*.rs` are the files of `../mistakes/` wrapped in
//! the macro, and `../tests/mistakes.rs` holds them to the same messages.
//! `TRYBUILD=overwrite` derives them anew and accepts new output.

#[path = "../../mistakes/files.rs"]
mod files;

use std::{env, fs};

fn wrapped(name: &str, text: &str) -> String {
    format!(
        "// Derived from mistakes/{name}.cep by tests/compile_errors.rs.\n\
         #![deny(deprecated)]\n\
         cep_runtime::cep! {{\n{text}}}\n\
         fn main() {{}}\n"
    )
}

#[test]
fn rustc_prints_the_expected_text() {
    let mut files = files::all("../mistakes");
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

    trybuild::TestCases::new().compile_fail("ui/**/*.rs");
}
