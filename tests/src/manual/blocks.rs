//! Checks the manual's fenced blocks, beyond what rustdoc does.

use std::sync::Arc;

use cep_dsl::internal::{compile, render};
use cep_dynamic::testing::{Verdict, run};

use super::pages::{self, read};

struct Block {
    /// The page and line of its opening fence.
    place: String,
    /// What follows the opening fence.
    info: String,
    text: String,
}

impl Block {
    /// The file that its first line names.
    fn file(&self) -> Option<&str> {
        self.text.lines().next()?.strip_prefix("// ").filter(|it| it.starts_with("patterns/"))
    }

    fn diagnostics(&self) -> String {
        let found = compile(&self.text).diagnostics;
        found.iter().map(|it| render(it, "example.cep", &self.text) + "\n").collect()
    }
}

fn blocks() -> Vec<Block> {
    let mut blocks = Vec::new();
    for page in pages::all() {
        let text = read(page);
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let Some(info) = line.trim().strip_prefix("```") else { continue };
            let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            let text = inside.map(|(line, _)| format!("{line}\n")).collect();
            blocks.push(Block { place: format!("{page}:{number}"), info: info.to_owned(), text });
        }
    }
    blocks
}

#[test]
fn patterns_compile_without_errors_or_warnings() {
    let patterns: Vec<Block> = blocks().into_iter().filter(|it| it.info == "cep").collect();
    assert!(!patterns.is_empty());
    for block in patterns {
        if let Some(file) = block.file() {
            assert_eq!(block.text, read(&format!("tests/manual/{file}")), "{}", block.place);
        } else {
            let diagnostics = block.diagnostics();
            assert!(diagnostics.is_empty(), "{}\n{diagnostics}", block.place);
            let program = Arc::new(compile(&block.text).program.unwrap());
            for number in 0..program.tests.len() {
                let verdict = run(&program, &block.text, number, &|_| String::new());
                assert!(matches!(verdict, Verdict::Passed(_)), "{}: a test fails", block.place);
            }
        }
    }
}

#[test]
fn mistakes_give_the_diagnostics_that_are_shown() {
    let blocks = blocks();
    let mistakes: Vec<_> = blocks.windows(2).filter(|it| it[0].info == "cep mistake").collect();
    assert!(!mistakes.is_empty());
    for pair in mistakes {
        assert_eq!(pair[0].diagnostics(), pair[1].text, "{}", pair[1].place);
    }
}

#[test]
fn rust_examples_are_compiled_and_shown_whole() {
    for Block { place, info, text } in blocks() {
        assert!(!info.is_empty() && !info.contains("ignore"), "{place}: give it a plain language");
        let is_hidden = |line: &str| line.split_whitespace().next() == Some("#");
        assert!(
            !info.starts_with("rust") || !text.lines().any(is_hidden),
            "{place}: only rustdoc hides a line that starts with `#`"
        );
    }
}
