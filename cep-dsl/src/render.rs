//! Diagnostics for a file, in rustc's style.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::diagnostic::Diagnostic;

pub fn render(diagnostic: &Diagnostic, path: &str, text: &str) -> String {
    let level = if diagnostic.warning.is_some() { Level::WARNING } else { Level::ERROR };
    let snippet = Snippet::source(text)
        .path(path)
        .annotation(AnnotationKind::Primary.span(diagnostic.span.range()));
    let report = level
        .primary_title(&diagnostic.message)
        .element(snippet)
        .element(Level::HELP.message(&diagnostic.help))
        .elements(diagnostic.note().map(|note| Level::NOTE.message(note)));
    Renderer::plain().render(&[report])
}
