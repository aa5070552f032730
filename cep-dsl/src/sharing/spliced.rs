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

    /// A text of only these items.
    pub fn excerpt(&self, items: impl Iterator<Item = Span>) -> String {
        lines(items.map(|span| &self.text[span.range()]))
    }

    pub fn compile(&self) -> Compiled {
        compile(&self.text)
    }

    /// Shows a diagnostic against the own text. One about an import is put at its start.
    pub fn render(&self, diagnostic: Diagnostic) -> String {
        let Span { start, end } = diagnostic.span;
        let span = match start.checked_sub(self.own_start) {
            Some(start) => Span { start, end: end - self.own_start },
            None => Span::default(),
        };
        render(&Diagnostic { span, ..diagnostic }, &self.path, &self.text[self.own_start..])
    }
}

fn lines<'a>(items: impl Iterator<Item = &'a str>) -> String {
    items.flat_map(|item| [item, "\n"]).collect()
}
