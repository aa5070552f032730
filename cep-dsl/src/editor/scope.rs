//! The names that a pattern, an event or a test can use.

use super::Document;
use super::project::{Body, Item, Project, Space};
use super::symbol::{Role, Symbol};
use crate::span::Span;
use crate::syntax::ast::{self, Clause, ClauseKind, ElementKind, Setting};
use crate::syntax::keywords::LINKS;
use crate::vocabulary::Name;

impl<'a> Item<'a> {
    /// Of an event or an `emit`, each with the name of its variant. A name may come several times.
    pub fn fields(self) -> Vec<(Symbol<'a>, Option<&'a str>)> {
        let document = self.symbol.document;
        let field = |it: &'a ast::Field| Symbol {
            heading: it.name.span.to(it.ty.span),
            ..Symbol::new(document, &it.name, Role::Field, &it.attributes)
        };
        match self.body {
            Body::Event(event) => {
                let own = event.variants.iter().flat_map(|variant| {
                    variant.fields.iter().map(move |it| (field(it), Some(&variant.name.text[..])))
                });
                event.fields.iter().map(|it| (field(it), None)).chain(own).collect()
            }
            Body::Emit(emit) => emit.entries.iter().map(|it| (entry(document, it), None)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn field(self, name: &str) -> Option<Symbol<'a>> {
        self.fields().into_iter().map(|it| it.0).find(|it| it.name == name)
    }

    /// Of an event or an enum.
    pub fn variants(self) -> Vec<Symbol<'a>> {
        let variant = |name, attributes, path: Option<Span>| Symbol {
            is_rusts: path.is_some(),
            ..Symbol::new(self.symbol.document, name, Role::Variant, attributes)
        };
        match self.body {
            Body::Event(event) => event
                .variants
                .iter()
                .map(|it| variant(&it.name, &it.attributes, event.path))
                .collect(),
            Body::Enum(plain) => {
                plain.variants.iter().map(|it| variant(&it.1, &it.0, plain.path)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn variant(self, name: &str) -> Option<Symbol<'a>> {
        self.variants().into_iter().find(|it| it.name == name)
    }
}

pub(super) fn entry<'a>(document: &'a Document, entry: &'a ast::Entry) -> Symbol<'a> {
    Symbol {
        value: Some(entry.value.span),
        ..Symbol::new(document, &entry.name, Role::Field, &entry.attributes)
    }
}

/// Inside one pattern.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub event: Option<Item<'a>>,
    pub fields: Vec<(Symbol<'a>, Option<&'a str>)>,
    /// Stages, windows, parameters and `let`s, each with the variant that it takes.
    pub locals: Vec<(Symbol<'a>, Option<&'a str>)>,
}

impl<'a> Scope<'a> {
    pub fn new(project: &Project<'a>, document: &'a Document, pattern: &'a ast::Pattern) -> Self {
        let event = project.find(document, Space::Type, &pattern.event.text);
        let mut scope =
            Self { event, fields: event.map(Item::fields).unwrap_or_default(), locals: Vec::new() };
        scope.declare(document, &pattern.body);
        scope
    }

    fn declare(&mut self, document: &'a Document, clauses: &'a [Clause]) {
        for Clause { attributes, keyword, kind } in clauses {
            let symbol = |name, role| Symbol {
                heading: document.span_until(keyword.span.start, &[";"]),
                ..Symbol::new(document, name, role, attributes)
            };
            let text = |name: &'a Option<Name>| name.as_ref().map(|it| &it.text[..]);
            let local = match kind {
                ClauseKind::Element(element) => match &element.kind {
                    ElementKind::Stage { name, variant } => {
                        (symbol(name, Role::Stage), text(variant))
                    }
                    ElementKind::Group { body, .. } => {
                        self.declare(document, body);
                        continue;
                    }
                },
                ClauseKind::Setting(Setting::Window(it)) => {
                    (symbol(&it.name, Role::Window), text(&it.variant))
                }
                ClauseKind::Setting(Setting::Subset { name, .. }) => {
                    (symbol(name, Role::Stage), None)
                }
                ClauseKind::Setting(Setting::Param { name, .. }) => {
                    (symbol(name, Role::Param), None)
                }
                ClauseKind::Setting(Setting::Let { name, value }) => {
                    (Symbol { value: Some(value.span), ..symbol(name, Role::Let) }, None)
                }
                ClauseKind::Damaged(_) => {
                    self.declare_loosely(document, keyword.span, symbol(keyword, Role::Stage));
                    continue;
                }
                _ => continue,
            };
            self.locals.push(local);
        }
    }

    /// A clause that did not parse may have come as far as its name.
    fn declare_loosely(&mut self, document: &'a Document, clause: Span, like: Symbol<'a>) {
        let tokens = document.tokens_in(clause);
        let word = |index: usize| tokens.get(index).map_or("", |it| document.slice(*it));
        for (index, &span) in tokens.iter().enumerate().skip(1).filter(|it| is_name(word(it.0))) {
            let role = match word(index - 1) {
                link if LINKS.contains(&link) && word(index + 1) != "(" => Role::Stage,
                "window" if index == 1 => Role::Window,
                "param" if index == 1 => Role::Param,
                "let" if index == 1 => Role::Let,
                _ => continue,
            };
            let variant = (role != Role::Param && word(index + 1) == ":").then(|| word(index + 2));
            self.locals.push((Symbol { name: word(index), span, role, ..like }, variant));
        }
    }

    pub fn local(&self, name: &str, roles: [Role; 2]) -> Option<(Symbol<'a>, Option<&'a str>)> {
        self.locals.iter().copied().find(|(it, _)| it.name == name && roles.contains(&it.role))
    }

    /// A stage or a window.
    pub fn taker(&self, name: &str) -> Option<Symbol<'a>> {
        Some(self.local(name, [Role::Stage, Role::Window])?.0)
    }

    pub fn field(&self, name: &str) -> Option<Symbol<'a>> {
        self.fields.iter().map(|it| it.0).find(|it| it.name == name)
    }
}

pub(super) fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it == '_' || it.is_alphabetic()) && !token.contains('"')
}

impl<'a> Project<'a> {
    /// The patterns whose outputs a test sees, and after them those that feed these.
    pub(super) fn tested(
        &self,
        document: &'a Document,
        test: &ast::Test,
    ) -> Vec<(&'a Document, &'a ast::Pattern)> {
        let mut items = Vec::from_iter(self.find(document, Space::Rule, &test.subject.text));
        if let [Item { symbol, body: Body::RuleSet(set) }] = items[..] {
            items = set
                .members
                .iter()
                .filter_map(|it| self.find(symbol.document, Space::Rule, &it.text))
                .collect();
        }
        let pattern = |it: Item<'a>| {
            if let Body::Pattern(pattern) = it.body {
                Some((it.symbol.document, pattern))
            } else {
                None
            }
        };
        let mut patterns = Vec::from_iter(items.into_iter().filter_map(pattern));
        for _ in 0..crate::limits::CHAIN {
            let event = patterns
                .last()
                .and_then(|(document, it)| self.find(document, Space::Type, &it.event.text));
            let Some(Item { symbol, body: Body::Emit(_) }) = event else { break };
            let mut own = symbol.document.tree().patterns.iter();
            patterns.extend(
                own.find(|it| it.header.span.range().contains(&symbol.span.start))
                    .map(|it| (symbol.document, it)),
            );
        }
        patterns
    }

    /// The events that a test can give.
    pub(super) fn givable(&self, document: &'a Document, test: &ast::Test) -> Vec<Item<'a>> {
        let tested = self.tested(document, test).into_iter();
        tested
            .filter_map(|(document, it)| self.find(document, Space::Type, &it.event.text))
            .collect()
    }

    /// The `emit`s that an `expect` can mean.
    pub(super) fn expectable(
        &self,
        document: &'a Document,
        test: &ast::Test,
        is_timeout: bool,
        named: Option<&str>,
    ) -> Vec<Item<'a>> {
        let emits = self.tested(document, test).into_iter().filter_map(|(document, pattern)| {
            let name = pattern.name_of(pattern.emit(is_timeout)?.1).text;
            let is_meant = named.is_none_or(|it| it == name || it == pattern.header.name.text);
            self.find(document, Space::Type, &name).filter(|_| is_meant)
        });
        emits.collect()
    }

    /// The parameters that a test can set.
    pub(super) fn settable(&self, document: &'a Document, test: &ast::Test) -> Vec<Symbol<'a>> {
        let locals = self
            .tested(document, test)
            .into_iter()
            .flat_map(|(document, it)| Scope::new(self, document, it).locals);
        locals.map(|it| it.0).filter(|it| it.role == Role::Param).collect()
    }

    /// The enum of a field.
    pub(super) fn enum_of(&self, field: Symbol<'a>) -> Option<Item<'a>> {
        let names = field.document.tokens_in(field.heading).iter().skip(1);
        let mut types = names
            .filter_map(|it| self.find(field.document, Space::Type, field.document.slice(*it)));
        types.find(|it| it.symbol.role == Role::Enum)
    }
}
