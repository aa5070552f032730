//! Why a rule was not imported.

use std::fmt;

use cep_dsl::internal::{Diagnostic, render};

/// Why a rule was not imported. It displays as the command prints it, with the lines of the rule.
#[derive(Clone, Debug)]
pub struct Error {
    refusals: Vec<Refusal>,
    rendered: String,
}

/// A mistake in a rule, or a part of it that has no exact form as a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Counted from 1.
    pub line: usize,
    /// Counted in characters from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Error {
    pub(crate) fn new(diagnostics: &[Diagnostic], path: &str, text: &str) -> Self {
        let refusals = diagnostics.iter().map(|diagnostic| {
            let before = &text[..diagnostic.span.start];
            Refusal {
                line: before.matches('\n').count() + 1,
                column: before.chars().rev().take_while(|&letter| letter != '\n').count() + 1,
                message: diagnostic.message.clone(),
                help: diagnostic.help.clone(),
            }
        });
        let rendered = Vec::from_iter(diagnostics.iter().map(|it| render(it, path, text)));
        Self { refusals: refusals.collect(), rendered: rendered.join("\n\n") }
    }

    /// There is at least one.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl std::error::Error for Error {}
