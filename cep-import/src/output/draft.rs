//! The last step: from clauses to a file that is formatted and compiles without a warning.

use std::collections::BTreeSet;
use std::fmt::Write;

use cep_dsl::internal::format::{Setting, format};
use cep_dsl::internal::{Diagnostic, Span, compile};

use super::literals;
use super::names::TypeNames;

/// A file of one event and one pattern. Each part knows the place in the rule that it comes from.
pub struct Draft {
    pub names: TypeNames,
    /// Comments that stand before the pattern, as whole lines.
    pub heading: String,
    pub fields: Vec<Part>,
    pub settings: Vec<Part>,
    /// The `let`s, the stages, `having` and `emit`, with a blank line before each paragraph.
    pub paragraphs: Vec<Vec<Part>>,
}

/// A field with its `,` or a clause with its `;`, and any comments. Its layout does not matter.
pub struct Part {
    pub text: String,
    pub origin: Span,
}

impl Part {
    pub fn new(text: impl Into<String>, origin: Span) -> Self {
        Self { text: text.into(), origin }
    }

    /// A field that is read from `column`.
    pub fn field(name: &str, ty: &str, column: &str, origin: Span) -> Self {
        let from = if name == column {
            String::new()
        } else {
            format!(" from {}", literals::text(column))
        };
        Self::new(format!("{name}: {ty}{from},"), origin)
    }
}

/// A draft's text, with the end of each part in it and that part's origin.
#[derive(Default)]
struct Written {
    text: String,
    origins: Vec<(usize, Span)>,
}

impl Draft {
    pub fn new(file_stem: &str) -> Self {
        Self {
            names: TypeNames::after(file_stem),
            heading: String::new(),
            fields: Vec::new(),
            settings: Vec::new(),
            paragraphs: Vec::new(),
        }
    }

    /// What the compiler refuses, such as a size past a limit, is refused at its origin. Its warnings
    /// are about what the rule itself says, so they are allowed.
    pub fn finish(mut self) -> Result<String, Vec<Diagnostic>> {
        let mut allowed = BTreeSet::new();
        // The compiler reports only so many warnings at once, so others may show when those are gone.
        loop {
            let written = self.write();
            let compiled = compile(&written.text);
            if compiled.program.is_none() {
                return Err(written.refusals(compiled.diagnostics));
            }
            let warnings = compiled.diagnostics.iter().filter_map(|it| Some(it.warning?.name()));
            let new = Vec::from_iter(warnings.filter(|&name| allowed.insert(name)));
            if new.is_empty() {
                return format(&written.text, Setting::File).map_err(|it| written.refusals(it));
            }
            self.settings.push(Part::new(format!("allow {};", new.join(", ")), Span::default()));
        }
    }

    fn write(&self) -> Written {
        let TypeNames { pattern, event } = &self.names;
        let mut written = Written { text: format!("pub event {event} {{\n"), ..Written::default() };
        written.add(&self.fields);
        let _ = writeln!(written.text, "}}\n\n{}pub pattern {pattern} on {event} {{", self.heading);
        written.add(&self.settings);
        for paragraph in self.paragraphs.iter().filter(|parts| !parts.is_empty()) {
            written.text.push('\n');
            written.add(paragraph);
        }
        written.text.push_str("}\n");
        written
    }
}

impl Written {
    fn add(&mut self, parts: &[Part]) {
        for part in parts {
            self.text.extend([part.text.trim_end(), "\n"]);
            self.origins.push((self.text.len(), part.origin));
        }
    }

    fn refusals(&self, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut refusals = Vec::from_iter(errors.into_iter().map(|error| {
            let part = self.origins.iter().find(|(end, _)| error.span.start < *end);
            Diagnostic::error(
                part.or(self.origins.last()).map_or(Span::default(), |(_, origin)| *origin),
                format!("as a pattern this would not compile: {}", error.message),
                error.help,
            )
        }));
        refusals.dedup_by_key(|refusal| refusal.span);
        refusals
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(stages: &[&str]) -> Draft {
        let mut draft = Draft::new("pair");
        draft.fields.push(Part::field("at", "timestamp", "@time", Span::default()));
        draft.settings.push(Part::new("time   at ;", Span::default()));
        let parts = stages.iter().zip(1..).map(|(text, at)| Part::new(*text, (at..at + 1).into()));
        draft.paragraphs.push(parts.collect());
        draft
    }

    #[test]
    fn warnings_are_allowed_and_the_text_is_formatted() {
        let text = draft(&["begin a;", "followed_by b where hour(at) > 5;"]).finish().unwrap();
        assert!(text.contains("    time at;\n    allow endless_wait;\n\n    begin a;"), "{text}");
        assert_eq!(compile(&text).diagnostics, []);
    }

    #[test]
    fn an_error_is_refused_at_its_origin() {
        let refusals = draft(&["begin a;", "next b{70000};", "next c;"]).finish().unwrap_err();
        assert_eq!(Vec::from_iter(refusals.iter().map(|it| it.span.range())), vec![2..3; 1]);
        assert!(refusals[0].message.contains("above the limit"));
    }
}
