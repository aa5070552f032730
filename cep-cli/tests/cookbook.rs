//! Runs the commands of docs/cookbook.md on the files that it quotes.

use std::collections::BTreeSet;
use std::fs;

use std::path::Path;
use std::process::Command;

const PAGE: &str = include_str!("../../docs/cookbook.md");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/cookbook");

fn blocks<'a>(text: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Each command line, with what it is shown to print.
fn sessions(text: &str) -> impl Iterator<Item = (&str, &str)> {
    blocks(text, "console").map(|it| it.strip_prefix("$ ").unwrap().split_once('\n').unwrap())
}

fn cep(command: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_cep"))
        .args(command.strip_prefix("cep ").unwrap().split(' '))
        .current_dir(FOLDER)
        .output()
        .unwrap();
    let summary = String::from_utf8(output.stderr).unwrap();
    let is_clean = summary.lines().all(|it| it.contains("late: 0, dropped: 0, rejected: 0"));
    assert!(output.status.success() && is_clean, "{command}\n{summary}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_rule_quotes_the_files_that_it_runs() {
    let mut quoted = BTreeSet::new();
    for rule in PAGE.split("\n## ").skip(1) {
        let words =
            BTreeSet::from_iter(sessions(rule).flat_map(|(line, _)| line.split([' ', '='])));
        for language in ["cep", "csv", "log"] {
            let names = words.iter().filter(|word| word.ends_with(&format!(".{language}")));
            let read = |name| fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
            assert_eq!(
                BTreeSet::from_iter(blocks(rule, language).map(str::to_owned)),
                BTreeSet::from_iter(names.clone().map(read))
            );
            quoted.extend(names.map(|&name| name.into()));
        }
    }
    let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(quoted, files.collect());
}

#[test]
fn no_rule_silences_a_warning() {
    for source in blocks(PAGE, "cep") {
        assert!(!source.lines().any(|line| line.trim_start().starts_with("allow ")), "{source}");
    }
}

#[test]
fn each_command_prints_what_is_shown() {
    assert_ne!(sessions(PAGE).count(), 0);
    for (line, shown) in sessions(PAGE) {
        assert_eq!(cep(&format!("{line} --format table")), shown, "{line}");
    }
}
