//! A text behind the declarations that it imports, and the way back to the user's own lines.

use crate::compile::{Compiled, compile};
use crate::diagnostic::Diagnostic;
use crate::render::render;
use crate::span::Span;

/// All spans that go in or come out are of the [whole text](Self::text).
pub struct Spliced {
    /// The name of the own text in diagnostics.
    path: String,
    /// The imports go first, so that an unfinished item at the end of the own text cannot run into them.
    text: String,
    own_start: usize,
}

impl Spliced {
    pub(super) fn new<'a>(path: &str, imports: impl Iterator<Item = &'a str>, own: &str) -> Self {
        let imports = lines(imports);
        Self { path: path.to_owned(), own_start: imports.len(), text: imports + own }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The imported declarations, and then the own text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn imported_text(&self) -> &str {
        &self.text[..self.own_start]
    }

    pub fn is_imported(&self, span: Span) -> bool {
        span.start < self.own_start
    }

    /// Where a span of the own text lies in the whole.
    pub(super) fn span_of_own(&self, span: Span) -> Span {
        Span { start: span.start + self.own_start, end: span.end + self.own_start }
    }

    pub fn compile(&self) -> Compiled {
        compile(&self.text)
    }

    /// Shows a diagnostic against the own text.
    pub fn render(&self, diagnostic: Diagnostic) -> String {
        let span = self.own_span(diagnostic.span);
        render(&Diagnostic { span, ..diagnostic }, &self.path, &self.text[self.own_start..])
    }

    /// Where a span lies in the own text. One of an import is put at its start.
    pub fn own_span(&self, Span { start, end }: Span) -> Span {
        match start.checked_sub(self.own_start) {
            Some(start) => Span { start, end: end - self.own_start },
            None => Span::default(),
        }
    }

    /// The line of the own text on which a span starts, counted from 1.
    pub fn line_of(&self, span: Span) -> usize {
        1 + self.text[self.own_start..][..self.own_span(span).start].matches('\n').count()
    }
}

fn lines<'a>(items: impl Iterator<Item = &'a str>) -> String {
    items.flat_map(|item| [item, "\n"]).collect()
}
