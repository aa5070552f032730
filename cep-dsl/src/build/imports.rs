//! Lets a file use an event or enum that one other file declares. The declaration's text is appended
//! to the file's, for the checker to see and the generator to pass over.

use super::files::SourceFile;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::span::Span;
use crate::syntax::ast::{self, Header, Name, Reach};

#[derive(Default)]
pub struct Imports {
    pub text: String,
    pub errors: Vec<Diagnostic>,
}

struct Parsed<'a> {
    source: &'a SourceFile,
    tree: ast::File,
}

struct Declaration<'a> {
    file: &'a Parsed<'a>,
    header: &'a Header,
    is_generated: bool,
    /// The types of an event's fields.
    needs: Vec<&'a Name>,
}

/// The imports of each file, in order.
pub fn resolve(files: &[SourceFile]) -> Vec<Imports> {
    let parse = |source| {
        let source: &SourceFile = source;
        Parsed {
            source,
            tree: crate::syntax::parse(&source.text, &mut Diagnostics::default())
                .unwrap_or_default(),
        }
    };
    let parsed: Vec<Parsed<'_>> = files.iter().map(parse).collect();
    let declarations: Vec<Declaration<'_>> = parsed.iter().flat_map(declarations).collect();
    parsed.iter().map(|file| imports(file, &declarations)).collect()
}

fn declarations<'a>(file: &'a Parsed<'a>) -> impl Iterator<Item = Declaration<'a>> {
    let declaration = move |header, path: Option<Span>, needs| Declaration {
        file,
        header,
        is_generated: path.is_none(),
        needs,
    };
    let events = file.tree.events.iter().map(move |event| {
        declaration(
            &event.header,
            event.path,
            event.all_fields().map(|field| &field.ty.name).collect(),
        )
    });
    events.chain(file.tree.enums.iter().map(move |it| declaration(&it.header, it.path, Vec::new())))
}

fn imports(file: &Parsed<'_>, all: &[Declaration<'_>]) -> Imports {
    let (mut imports, mut errors) = (Imports::default(), Diagnostics::default());
    let mut taken = Vec::new();
    // Each name with the file in which it stands, and the use in this file that led to it.
    let mut wanted: Vec<(&Name, &Parsed<'_>, Span)> =
        file.tree.type_uses.iter().map(|it| (it, file, it.span)).collect();
    while let Some((name, user, span)) = wanted.pop() {
        let named = || all.iter().filter(|it| it.header.name.text == name.text);
        if taken.contains(&&name.text) || named().any(|it| std::ptr::eq(it.file, file)) {
            continue;
        }
        let Some(found) = named().find(|it| std::ptr::eq(it.file, user)).or_else(|| named().next())
        else {
            continue;
        };
        let path = found.file.source.path.display();
        if let Some(rival) = named().nth(1).filter(|_| !std::ptr::eq(found.file, user)) {
            let message = format!(
                "`{name}` is declared both in {path} and in {}",
                rival.file.source.path.display()
            );
            errors.error(
                span,
                message,
                "rename one, or declare it here, as in `event E = path::To { .. }`",
            );
        }
        let is_too_private = |pattern: &&ast::Pattern| {
            let reach = pattern.header.reach();
            pattern.event.text == name.text
                && found.is_generated
                && found.reach() < reach
                && reach > Reach::Parent
        };
        if let Some(pattern) = file.tree.patterns.iter().find(is_too_private) {
            let message =
                format!("`{name}` is less visible than the pattern `{}`", pattern.header.name);
            errors.error(pattern.event.span, message, format!("make it `pub` in {path}"));
        }
        taken.push(&name.text);
        imports.text += &found.file.source.text[found.header.span.range()];
        imports.text.push('\n');
        wanted.extend(found.needs.iter().map(|&need| (need, found.file, span)));
    }
    Imports { errors: errors.into_sorted(), ..imports }
}

impl Declaration<'_> {
    /// An event is at least as visible as the patterns on it in its own file.
    fn reach(&self) -> Reach {
        let users = self
            .file
            .tree
            .patterns
            .iter()
            .filter(|pattern| pattern.event.text == self.header.name.text);
        users.map(|pattern| pattern.header.reach()).fold(self.header.reach(), Reach::max)
    }
}
