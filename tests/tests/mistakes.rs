//! What the compiler says about each file in `mistakes/`, kept in a snapshot beside the file.
//!
//! `INSTA_UPDATE=always` accepts new output.

#[path = "../mistakes/files.rs"]
mod files;

use std::fs;
use std::path::Path;

use cep_dsl::build::Builder;
use cep_dsl::internal::{compile, render};

fn rendered(path: &str, text: &str) -> String {
    let diagnostics = compile(text).diagnostics;
    diagnostics.iter().map(|it| render(it, path, text)).collect::<Vec<_>>().join("\n\n")
}

fn snapshots() -> insta::Settings {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../mistakes");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings
}

#[test]
fn each_file_gives_its_snapshot() {
    for (name, text) in files::all("mistakes") {
        let output = rendered(&format!("{name}.cep"), &text);
        assert!(!output.is_empty(), "{name}.cep has no mistake");
        snapshots().bind(|| insta::assert_snapshot!(name, output));
    }
}

#[test]
fn broken_brackets_and_encodings_give_one_error() {
    let texts = [
        "event E { n: i64\npattern P on E { time n; begin a; }",
        "event E { n: i64 } }",
        "event E { ip: str }\npattern P on E { processing_time; begin a where ip == \"x; }",
        "event E { ip: str }\npattern P on E {\n processing_time;\n begin a where ip == \"x;\n next b where ip == \"y\";\n}",
        "/* event E { n: i64 }",
        "event E {\r n: i64 }",
        "e\0v\0e\0n\0t\0",
        "// \u{202E} event",
    ];
    let outputs = texts.map(|text| {
        assert_eq!(compile(text).diagnostics.len(), 1, "{text}");
        rendered("broken.cep", text)
    });
    snapshots().bind(|| insta::assert_snapshot!("broken_texts", outputs.join("\n\n")));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("line_ends");
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in files::all("mistakes") {
        let path = folder.join(format!("{name}.cep"));
        fs::write(&path, format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap();
        let builder = Builder::new().path(&path).out_dir(&folder).deny_warnings();
        let output = builder.try_compile().unwrap_err().to_string();
        assert!(output.contains(&rendered(&path.display().to_string(), &text)), "{output}");
    }
}

#[test]
fn allow_silences_each_warning() {
    let text = include_str!("../mistakes/warnings.cep");
    let warnings = compile(text).diagnostics;
    for warning in warnings.iter().map(|it| it.warning.expect("the file has no error")) {
        let allowed = text.replace("time at;", &format!("time at; allow {};", warning.name()));
        let left: Vec<_> = compile(&allowed).diagnostics.iter().map(|it| it.warning).collect();
        let others = warnings.iter().map(|it| it.warning).filter(|&it| it != Some(warning));
        assert_eq!(left, others.collect::<Vec<_>>());
    }
}

#[test]
fn a_text_without_items_is_valid() {
    for text in ["", "// Nothing yet.", "//! About this file.\n"] {
        assert!(compile(text).program.is_some(), "{}", rendered("empty.cep", text));
    }
}

/// `compile_errors` holds rustc to the text that this reads.
#[test]
fn the_macro_reports_what_a_file_reports() {
    const LINES_BEFORE_TEXT: usize = 3;
    let mut files = files::all("mistakes");
    // rustc refuses these itself, before the macro runs.
    files.retain(|(name, _)| !name.starts_with("tokens_"));
    for (name, text) in &files {
        let path = format!("compile_errors/ui/mistakes/{name}.stderr");
        let stderr = fs::read_to_string(path).unwrap();
        let diagnostics = compile(text).diagnostics;
        let reports: Vec<_> = stderr.split("\n\n").collect();
        for diagnostic in &diagnostics {
            let (message, help) = (&diagnostic.message, &diagnostic.help);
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
