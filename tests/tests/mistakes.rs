//! What the compiler says about each file in `mistakes/`, kept in a snapshot beside the file.
//!
//! `INSTA_UPDATE=always` accepts new output. `compile_errors.rs` holds the macro to the same.

#[path = "../mistakes/files.rs"]
mod files;

use cep_dsl::internal::{compile, render};

fn rendered(path: &str, text: &str) -> String {
    let diagnostics = compile(text).diagnostics;
    diagnostics.iter().map(|it| render(it, path, text)).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn each_file_gives_its_snapshot() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../mistakes");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (name, text) in files::all() {
        let output = rendered(&format!("{name}.cep"), &text);
        assert!(!output.is_empty(), "{name}.cep has no mistake");
        settings.bind(|| insta::assert_snapshot!(name, output));
    }
}
