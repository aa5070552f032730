//! What a file declares, as far as other files need to know it.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Header, Name, Reach};

pub struct Parsed {
    /// The path as the user gave it, for messages.
    pub path: PathBuf,
    /// A path that is the same however the file was reached.
    canonical: PathBuf,
    pub text: String,
    /// All that did parse.
    pub tree: ast::File,
    pub syntax_errors: Vec<Diagnostic>,
}

/// An item that other files can use.
pub struct Declaration<'a> {
    pub file: &'a Parsed,
    pub header: &'a Header,
    pub is_generated: bool,
    /// The types that it names.
    pub needs: Vec<&'a Name>,
}

impl Parsed {
    pub fn new(path: &Path, canonical: &Path, text: &str) -> Self {
        let mut diagnostics = Diagnostics::default();
        let tree = crate::syntax::parse(text, &mut diagnostics).unwrap_or_default();
        let mut syntax_errors = diagnostics.into_sorted();
        syntax_errors.retain(|diagnostic| diagnostic.warning.is_none());
        Self {
            path: path.into(),
            canonical: canonical.into(),
            text: text.into(),
            tree,
            syntax_errors,
        }
    }

    pub fn is(&self, other: &Parsed) -> bool {
        self.canonical == other.canonical
    }

    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        let declaration = |header, path: Option<Span>, needs| Declaration {
            file: self,
            header,
            is_generated: path.is_none(),
            needs,
        };
        let events = self.tree.events.iter().map(move |event| {
            let needs = event.all_fields().map(|field| &field.ty.name).collect();
            declaration(&event.header, event.path, needs)
        });
        let enums = self.tree.enums.iter();
        let types = self
            .tree
            .own_types
            .iter()
            .map(move |it| declaration(&it.header, Some(it.path), Vec::new()));
        events.chain(enums.map(move |it| declaration(&it.header, it.path, Vec::new()))).chain(types)
    }

    /// Its constants and tables, whose names stand in expressions.
    pub fn values(&self) -> impl Iterator<Item = Declaration<'_>> {
        let headers = self
            .tree
            .constants
            .iter()
            .map(|it| &it.header)
            .chain(self.tree.tables.iter().map(|it| &it.header));
        headers.map(|header| Declaration {
            file: self,
            header,
            is_generated: false,
            needs: Vec::new(),
        })
    }

    /// One of its patterns or functions. Another file takes it in only to know what a pattern emits, or
    /// which events concern it.
    pub fn borrowable<'a>(&'a self, header: &'a Header) -> Declaration<'a> {
        let needs =
            self.tree.type_uses.iter().filter(|it| header.span.range().contains(&it.span.start));
        Declaration { file: self, header, is_generated: false, needs: needs.collect() }
    }

    /// Whether a syntax error may have swallowed a declaration of `name`.
    pub fn may_hide(&self, name: &Name) -> bool {
        !self.syntax_errors.is_empty() && self.text.contains(&name.text)
    }

    /// The text up to the end of the last item. A doc comment after that would go to an import.
    pub fn items_text(&self) -> &str {
        &self.text[..self.tree.headers().map(|header| header.span.end).max().unwrap_or(0)]
    }
}

impl Declaration<'_> {
    pub fn name(&self) -> &str {
        &self.header.name.text
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.header.span.range()]
    }

    pub fn path(&self) -> std::path::Display<'_> {
        self.file.path.display()
    }

    /// An event is at least as visible as the patterns on it in its own file.
    pub fn reach(&self) -> Reach {
        let users = self.file.tree.patterns.iter().filter(|it| it.event.text == self.name());
        users.map(|pattern| pattern.header.reach()).fold(self.header.reach(), Reach::max)
    }
}
