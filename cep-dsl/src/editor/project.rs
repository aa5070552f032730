//! Files that may use each other's items.
//!
//! An editor is not told which files a build compiles together. So a name means the declaration in its own
//! file, or else the one in the nearest folder.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::symbol::{Role, Symbol};
use crate::sharing::Parsed;
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Header;

pub struct Document(pub(super) Parsed);

impl Document {
    pub fn new(path: &Path, text: &str) -> Self {
        Self(Parsed::new(path, path, text))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn tokens(&self) -> &[Span] {
        &self.tree().tokens
    }

    /// But for doc comments, which are tokens.
    pub fn comments(&self) -> &[Span] {
        &self.tree().comments
    }

    pub(super) fn tree(&self) -> &ast::File {
        &self.0.tree
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.text().get(span.range()).unwrap_or_default()
    }

    pub(super) fn tokens_in(&self, span: Span) -> &[Span] {
        span.among(self.tokens())
    }

    /// From a token up to the first of some others, or to the end of its line.
    pub(super) fn span_until(&self, start: usize, ends: &[&str]) -> Span {
        let line = self.text()[start..].find('\n').map_or(self.text().len(), |it| start + it);
        let tokens = self.tokens_in((start..line).into()).iter();
        let last = tokens.take_while(|it| !ends.contains(&self.slice(**it))).last();
        Span { start, end: last.map_or(start, |it| it.end) }
    }
}

/// Names in one of these cannot be told apart by where they stand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Type,
    Rule,
    Value,
    Function,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Event(&'a ast::Event),
    Enum(&'a ast::Enum),
    Emit(&'a ast::Emit),
    Pattern(&'a ast::Pattern),
    RuleSet(&'a ast::RuleSet),
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub symbol: Symbol<'a>,
    pub body: Body<'a>,
}

pub struct Project<'a> {
    pub(super) documents: Vec<&'a Document>,
    items: HashMap<Space, HashMap<String, Vec<Item<'a>>>>,
}

impl<'a> Project<'a> {
    pub fn new(documents: Vec<&'a Document>) -> Self {
        let mut items = HashMap::<_, HashMap<_, Vec<_>>>::new();
        for (space, name, item) in documents.iter().flat_map(|it| items_of(it)) {
            items.entry(space).or_default().entry(name).or_default().push(item);
        }
        Self { documents, items }
    }

    /// All that are as near as the nearest.
    pub(super) fn nearest(&self, from: &Document, space: Space, name: &str) -> Vec<Item<'a>> {
        let mut named =
            self.items.get(&space).and_then(|it| it.get(name)).cloned().unwrap_or_default();
        named.retain(|it| space != Space::Function || std::ptr::eq(it.symbol.document, from));
        let nearness = |item: &Item<'_>| {
            let (ours, theirs) =
                (from.path().components(), item.symbol.document.path().components());
            (
                ours.zip(theirs.clone()).take_while(|(one, other)| one == other).count(),
                Reverse(theirs.count()),
            )
        };
        if named.len() > 1 {
            let best = named.iter().map(nearness).max();
            named.retain(|it| Some(nearness(it)) == best);
        }
        named
    }

    pub(super) fn find(&self, from: &Document, space: Space, name: &str) -> Option<Item<'a>> {
        self.nearest(from, space, name).first().copied()
    }

    /// Each name that a file can use, with what it means there.
    pub(super) fn all(&self, from: &Document, space: Space) -> Vec<(&str, Item<'a>)> {
        let names = self.items.get(&space).into_iter().flat_map(HashMap::keys);
        let mut all = Vec::from_iter(
            names.filter_map(|name| Some((&name[..], self.find(from, space, name)?))),
        );
        all.sort_by_key(|it| it.0);
        all
    }
}

pub(super) fn symbol_of<'a>(document: &'a Document, header: &'a Header, role: Role) -> Symbol<'a> {
    let start = header.attributes.last().map_or(header.span.start, |it| it.span.end);
    let first =
        document.tokens_in((start..header.span.end).into()).first().map_or(start, |it| it.start);
    let heading = match role {
        Role::Pattern | Role::Test => document.span_until(first, &["{"]),
        _ => Span { start: first, end: header.span.end },
    };
    Symbol { heading, ..Symbol::new(document, &header.name, role, &header.attributes) }
}

pub(super) fn items_of(document: &Document) -> Vec<(Space, String, Item<'_>)> {
    let (tree, mut items) = (document.tree(), Vec::new());
    let mut add = |space, header, role, body| {
        let symbol = symbol_of(document, header, role);
        items.push((space, symbol.name.to_owned(), Item { symbol, body }));
    };
    tree.events.iter().for_each(|it| add(Space::Type, &it.header, Role::Event, Body::Event(it)));
    tree.enums.iter().for_each(|it| add(Space::Type, &it.header, Role::Enum, Body::Enum(it)));
    tree.own_types.iter().for_each(|it| add(Space::Type, &it.header, Role::Type, Body::Other));
    tree.patterns
        .iter()
        .for_each(|it| add(Space::Rule, &it.header, Role::Pattern, Body::Pattern(it)));
    tree.rule_sets
        .iter()
        .for_each(|it| add(Space::Rule, &it.header, Role::RuleSet, Body::RuleSet(it)));
    tree.constants.iter().for_each(|it| add(Space::Value, &it.header, Role::Constant, Body::Other));
    tree.tables.iter().for_each(|it| add(Space::Value, &it.header, Role::Table, Body::Other));
    tree.functions
        .iter()
        .for_each(|it| add(Space::Function, &it.header, Role::Function, Body::Other));
    for pattern in &tree.patterns {
        for (clause, emit) in [false, true].into_iter().filter_map(|it| pattern.emit(it)) {
            // An `emit` with no name of its own is named after its pattern.
            let symbol = match &emit.name {
                Some(name) => Symbol {
                    heading: document.span_until(clause.keyword.span.start, &[";"]),
                    ..Symbol::new(document, name, Role::Emit, &clause.attributes)
                },
                None => symbol_of(document, &pattern.header, Role::Pattern),
            };
            items.push((
                Space::Type,
                pattern.name_of(emit).text,
                Item { symbol, body: Body::Emit(emit) },
            ));
        }
    }
    items
}
