//! What the compiler says of one file.

use super::project::{Document, Project, Space};
use crate::build::report::Audit;
use crate::check::Types;
use crate::compile::{Compiled, compile_parsed};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::sharing::{self, Imports};
use crate::span::Span;
use crate::syntax;

pub struct Analysis {
    pub diagnostics: Vec<Diagnostic>,
    /// Each expression that the checker could type, with the name of that type.
    pub(super) types: Vec<(Span, String)>,
}

impl<'a> Project<'a> {
    /// It has the imports that a build script would give it. Parsing takes most of the time, so only
    /// those are parsed here.
    pub fn analyse(&self, document: &'a Document, audit: Audit) -> Analysis {
        let peers = Vec::from_iter(self.peers(document).into_iter().map(|it| &it.0));
        let Imports { spliced, mut errors, is_blocked, .. } =
            sharing::resolve(&peers, &[&document.0]).remove(0);
        errors.iter_mut().for_each(|it| it.span = spliced.own_span(it.span));
        if is_blocked {
            return Analysis { diagnostics: errors, types: Vec::new() };
        }
        // A comment as long as the own text keeps the spans of the two apart.
        let length = document.text().len();
        let imports = format!("//{}\n{}", " ".repeat(length), spliced.imported_text());
        let (mut found, mut types) = (Diagnostics::default(), Types::noting());
        let file = syntax::parse(&imports, &mut found).map(|mut file| {
            file.append(document.tree().clone());
            file
        });
        for error in errors.iter().chain(&document.0.syntax_errors) {
            found.error(error.span, &error.message, &error.help);
        }
        let Compiled { program, mut diagnostics } = compile_parsed(file, found, &mut types);
        diagnostics.extend(program.iter().flat_map(audit));
        // The file that declares an import has those.
        diagnostics.retain(|it| it.span.end <= length);
        Analysis { diagnostics, types: types.into_notes() }
    }

    /// The files of its folder, and those that declare what it needs.
    fn peers(&self, document: &'a Document) -> Vec<&'a Document> {
        let (mut peers, mut done) = (vec![document], 0);
        let add = |peers: &mut Vec<&'a Document>, new: &'a Document| {
            if !peers.iter().any(|it| std::ptr::eq(*it, new)) {
                peers.push(new);
            }
        };
        while let Some(&peer) = peers.get(done) {
            let tree = peer.tree();
            let rules = tree
                .rule_sets
                .iter()
                .flat_map(|it| &it.members)
                .chain(tree.tests.iter().map(|it| &it.subject));
            let names = (tree.type_uses.iter().map(|it| (Space::Type, it)))
                .chain(tree.value_uses.iter().map(|it| (Space::Value, it)))
                .chain(rules.map(|it| (Space::Rule, it)));
            let items = names.flat_map(|(space, name)| self.nearest(peer, space, &name.text));
            items.for_each(|it| add(&mut peers, it.symbol.document));
            done += 1;
        }
        let folder = document.path().parent();
        self.documents
            .iter()
            .filter(|it| it.path().parent() == folder)
            .for_each(|it| add(&mut peers, it));
        peers
    }
}
