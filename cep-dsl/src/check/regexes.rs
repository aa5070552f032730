//! Regular expressions, which are refused here if they could not be built later.

use regex_syntax::hir::{Hir, HirKind};

use crate::diagnostic::{Diagnostics, Reported};
use crate::span::Span;

pub fn parse(text: &str, span: Span, diagnostics: &mut Diagnostics) -> Result<Hir, Reported> {
    regex_syntax::parse(text).map_err(|error| {
        let why = match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            error => error.to_string(),
        };
        let help = match text.starts_with('*') {
            true => "for a wildcard, use `like`",
            false => r"the syntax is that of Rust's regex crate; a bracket that is text needs a backslash, as in `\[`",
        };
        diagnostics.error(span, format!("this is not a regular expression: {why}"), help)
    })
}

/// Its bytes and ranges of characters, with each counted repeat spelled out. The parser limits the depth.
pub fn size(tree: &Hir) -> u64 {
    let inner = tree.kind().subs().iter().map(size).fold(0, u64::saturating_add);
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(regex_syntax::hir::Class::Unicode(class)) => {
            1 + class.ranges().len() as u64 / 8
        }
        HirKind::Repetition(it) => inner.saturating_mul(it.max.unwrap_or(it.min).max(1).into()),
        _ => inner.max(1),
    }
}
