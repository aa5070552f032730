//! For the build script: imports every tenth rule of the corpus, and writes a test for each.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use cep_dsl::internal::vocabulary::ColumnName;
use cep_import::{Sample, import};
use serde_json::Value;

pub fn write(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    let mut code = String::new();
    for language in ["sql", "eql"] {
        let path = format!("../cep-cli/tests/imports/{language}.jsonl");
        println!("cargo::rerun-if-changed={path}");
        for (index, line) in fs::read_to_string(path)?.lines().enumerate().step_by(10) {
            let case: Value = serde_json::from_str(line)?;
            let rule = case["rule"].as_str().ok_or("a case has no rule")?;
            let text = import(format!("rule.{language}"), rule, &Sample::default())?;
            let (members, rows) = (members(&text)?, case["rows"].to_string());
            writeln!(code, "{language}_case! {{ {language}_{index} {rows:?} {members} {text} }}")?;
        }
    }
    Ok(fs::write(out_dir.join("imports.rs"), code)?)
}

/// The fields of the event, each with its column, and then the names in `emit`.
fn members(text: &str) -> Result<String, Box<dyn Error>> {
    let program = cep_dsl::internal::compile(text).program.ok_or("an import does not compile")?;
    let pattern = &program.patterns[0];
    let fields = program.schema.events[pattern.event].fields.values().iter().map(|field| {
        let column = match field.sources[0].columns.first() {
            Some(ColumnName::Text(column)) => column,
            _ => &field.name,
        };
        format!("{} {column:?} ", field.name)
    });
    let entries = pattern.emit.iter().flat_map(|emit| &emit.entries);
    let names = entries.map(|entry| format!("{} ", entry.name.text));
    Ok(format!("[{}] [{}]", String::from_iter(fields), String::from_iter(names)))
}
