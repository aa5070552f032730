//! Each name in a file, with its symbol. The rules for what hides what are the checker's.

use super::Document;
use super::project::{Body, Item, Project, Space, items_of, symbol_of};
use super::scope::{Scope, entry, is_name};
use super::symbol::{Mention, Role, Spelling, Symbol};
use crate::span::Span;
use crate::syntax::ast::{
    self, Bound, Clause, ClauseKind, DatumKind, Duration, ElementKind, Expr, ExprKind, Setting,
    Step,
};
use crate::vocabulary::{Name, Skip};

impl<'a> Project<'a> {
    /// In the order of the text.
    pub fn mentions(&self, document: &'a Document) -> Vec<Mention<'a>> {
        let mut walk = Walk {
            project: self,
            document,
            scope: Scope::default(),
            variables: Vec::new(),
            found: Vec::new(),
        };
        walk.file();
        walk.found.sort_by_key(|it| (it.span, it.spelling == Spelling::LoneName));
        walk.found.dedup_by(|one, other| one.span == other.span && one.symbol == other.symbol);
        walk.found
    }

    /// The cursor may stand at either end of the name.
    pub fn mention_at(&self, document: &'a Document, offset: usize) -> Option<Mention<'a>> {
        self.mentions(document)
            .into_iter()
            .find(|it| (it.span.start..=it.span.end).contains(&offset))
    }

    /// In all files.
    pub fn references(&self, symbol: Symbol<'a>) -> Vec<(&'a Document, Mention<'a>)> {
        let candidates = self
            .documents
            .iter()
            .filter(|it| !symbol.name.is_ascii() || it.text().contains(symbol.name));
        let all = candidates.flat_map(|&document| {
            self.mentions(document).into_iter().map(move |it| (document, it))
        });
        all.filter(|(_, it)| it.symbol == symbol).collect()
    }
}

struct Walk<'p, 'a> {
    project: &'p Project<'a>,
    document: &'a Document,
    scope: Scope<'a>,
    variables: Vec<Symbol<'a>>,
    found: Vec<Mention<'a>>,
}

impl<'a> Walk<'_, 'a> {
    fn note(&mut self, span: Span, symbol: Option<Symbol<'a>>) {
        let is_declaration =
            |it: &Symbol<'_>| it.span == span && std::ptr::eq(it.document, self.document);
        self.found.extend(symbol.map(|symbol| Mention {
            span,
            symbol,
            is_declaration: is_declaration(&symbol),
            spelling: Spelling::Plain,
        }));
    }

    fn find(&self, space: Space, name: &str) -> Option<Item<'a>> {
        self.project.find(self.document, space, name)
    }

    fn item(&mut self, space: Space, name: &Name) -> Option<Item<'a>> {
        let item = self.find(space, &name.text)?;
        self.note(name.span, Some(item.symbol));
        if item.symbol.name != name.text {
            self.found.last_mut()?.spelling = Spelling::Prefix;
        }
        Some(item)
    }

    fn file(&mut self) {
        let (document, tree) = (self.document, self.document.tree());
        for (space, name, item) in
            items_of(document).into_iter().filter(|it| it.1 == it.2.symbol.name)
        {
            self.note(item.symbol.span, self.find(space, &name).map(|it| it.symbol));
            item.variants().into_iter().for_each(|it| self.note(it.span, item.variant(it.name)));
            if let Body::Event(event) = item.body {
                self.fields(item, event);
            }
        }
        for name in &tree.type_uses {
            self.item(Space::Type, name);
        }
        for name in tree.rule_sets.iter().flat_map(|it| &it.members) {
            self.item(Space::Rule, name);
        }
        tree.constants.iter().for_each(|it| self.expr(&it.value));
        for pattern in &tree.patterns {
            self.scope = Scope::new(self.project, document, pattern);
            for (local, _) in self.scope.locals.clone() {
                let kin = if matches!(local.role, Role::Param | Role::Let) {
                    [Role::Param, Role::Let]
                } else {
                    [Role::Stage, Role::Window]
                };
                self.note(local.span, self.scope.local(local.name, kin).map(|it| it.0));
            }
            pattern.body.iter().for_each(|it| self.clause(it));
        }
        self.scope = Scope::default();
        tree.tests.iter().for_each(|it| self.test(it));
    }

    fn fields(&mut self, item: Item<'a>, event: &ast::Event) {
        let symbols = item.fields();
        for field in event.all_fields() {
            let Some(&(symbol, _)) = symbols.iter().find(|it| it.0.name == field.name.text) else {
                continue;
            };
            let notes = field
                .columns
                .iter()
                .map(|it| it.span)
                .chain(field.matching.iter().map(|it| it.span));
            let end = notes.fold(field.ty.span.end, |end, it| end.max(it.end));
            let has_groups =
                event.matching.is_some() || event.variants.iter().any(|it| it.matching.is_some());
            let spelling = match field.access {
                None if event.path.is_some() => Spelling::Accessed(end),
                _ if has_groups && field.columns.is_empty() => {
                    Spelling::Captured(field.ty.span.end)
                }
                _ => Spelling::Plain,
            };
            self.found.push(Mention {
                span: field.name.span,
                symbol,
                is_declaration: true,
                spelling,
            });
        }
    }

    fn value(&self, name: &str) -> Option<Symbol<'a>> {
        (self.variables.iter().rfind(|it| it.name == name).copied())
            .or_else(|| Some(self.scope.local(name, [Role::Let, Role::Param])?.0))
            .or_else(|| self.scope.field(name))
            .or_else(|| Some(self.find(Space::Value, name)?.symbol))
            .or_else(|| self.scope.taker(name))
    }

    fn field(&mut self, name: &Name) {
        self.note(name.span, self.scope.field(&name.text));
    }

    fn variant(&mut self, name: Option<&Name>) {
        name.into_iter().for_each(|it| {
            self.note(it.span, self.scope.event.and_then(|event| event.variant(&it.text)))
        });
    }

    /// A variant without its enum. If `holder` has no written type, any enum that has it will do.
    fn variant_of(&self, holder: Option<Symbol<'a>>, name: &Name) -> Option<Symbol<'a>> {
        let all = || self.project.all(self.document, Space::Type).into_iter().map(|it| it.1);
        match holder.and_then(|it| self.project.enum_of(it)) {
            Some(owner) => owner.variant(&name.text),
            None => all()
                .filter(|it| it.symbol.role == Role::Enum)
                .find_map(|it| it.variant(&name.text)),
        }
    }

    fn length(&mut self, length: &'a Duration) {
        match length {
            Duration::Literal(_) => {}
            Duration::Named(name) => self.note(name.span, self.value(&name.text)),
            Duration::Computed(value) => self.expr(value),
        }
    }

    fn clause(&mut self, clause: &'a Clause) {
        match &clause.kind {
            ClauseKind::Setting(setting) => self.setting(setting),
            ClauseKind::Damaged(_) => self.loose_tokens(clause.keyword.span),
            ClauseKind::Element(element) => {
                match &element.kind {
                    ElementKind::Stage { variant, .. } => self.variant(variant.as_ref()),
                    ElementKind::Group { body, .. } => body.iter().for_each(|it| self.clause(it)),
                }
                for bound in element
                    .count
                    .iter()
                    .flat_map(|it| it.value.most.iter().chain([&it.value.least]))
                {
                    if let Bound::Named(name) = bound {
                        self.note(name.span, self.value(&name.text));
                    }
                }
                element.modifiers.iter().flat_map(|it| &it.duration).for_each(|it| self.length(it));
                let conditions = element.condition.iter().chain(&element.until).map(|it| &it.value);
                element
                    .by
                    .iter()
                    .flat_map(|it| &it.value)
                    .chain(conditions)
                    .for_each(|it| self.expr(it));
            }
            ClauseKind::Emit(emit) => {
                for it in &emit.entries {
                    let (is_lone, before) = (it.name.span == it.value.span, self.found.len());
                    self.expr(&it.value);
                    self.found[before..]
                        .iter_mut()
                        .filter(|_| is_lone)
                        .for_each(|it| it.spelling = Spelling::LoneValue);
                    let first = emit
                        .entries
                        .iter()
                        .find(|other| other.name.text == it.name.text)
                        .unwrap_or(it);
                    let spelling = if is_lone { Spelling::LoneName } else { Spelling::Plain };
                    self.found.push(Mention {
                        span: it.name.span,
                        symbol: entry(self.document, first),
                        is_declaration: true,
                        spelling,
                    });
                }
            }
        }
    }

    fn setting(&mut self, setting: &'a Setting) {
        match setting {
            Setting::Key { parts, .. } => parts.iter().for_each(|it| self.expr(it)),
            Setting::Time { field, .. } => self.field(field),
            Setting::Ties(ties) => ties.iter().for_each(|it| self.field(&it.field)),
            Setting::Until { by, condition } => {
                by.iter().flat_map(|it| &it.value).chain([condition]).for_each(|it| self.expr(it))
            }
            Setting::Subset { stages, .. } => {
                stages.iter().for_each(|it| self.note(it.span, self.scope.taker(&it.text)))
            }
            Setting::Within(length) | Setting::Mute { length, .. } => self.length(&length.value),
            Setting::Skip(Skip::ToFirst(stage) | Skip::ToLast(stage)) => {
                self.note(stage.span, self.scope.taker(&stage.text))
            }
            Setting::Unless(value) | Setting::Having(value) | Setting::Let { value, .. } => {
                self.expr(value)
            }
            Setting::Param { default, .. } => self.expr(default),
            Setting::Window(window) => {
                self.variant(window.variant.as_ref());
                self.length(&window.length.value);
                let parts = window.by.iter().flat_map(|it| &it.value);
                parts.chain(&window.condition).chain(&window.until).for_each(|it| self.expr(it));
            }
            Setting::Skip(_)
            | Setting::ProcessingTime
            | Setting::Choose(_)
            | Setting::OutOfOrder(_)
            | Setting::Allow(_) => {}
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        use ExprKind::*;
        match &expr.kind {
            Literal(_) => {}
            Name(name) => self.note(name.span, self.value(&name.text)),
            Member(stage, field) => {
                self.note(stage.span, self.scope.taker(&stage.text));
                self.field(field);
            }
            Variant(owner, name) => self.note(
                name.span,
                self.find(Space::Type, &owner.text).and_then(|it| it.variant(&name.text)),
            ),
            Call(function, arguments) => {
                let is_own = self.item(Space::Function, function).is_some();
                for argument in arguments {
                    match (&function.text[..], &argument.kind) {
                        ("count", Name(stage)) if !is_own => {
                            self.note(stage.span, self.scope.taker(&stage.text))
                        }
                        _ => self.expr(argument),
                    }
                }
            }
            Subscript(name, keys) => {
                self.item(Space::Value, name);
                keys.iter().for_each(|it| self.expr(it));
            }
            Lambda(name, test) => {
                self.variables.push(Symbol::new(self.document, name, Role::Variable, &[]));
                self.note(name.span, self.variables.last().copied());
                self.expr(test);
                self.variables.pop();
            }
            Is(subject, variant) => {
                let before = self.found.len();
                subject.iter().for_each(|it| self.expr(it));
                let holder = self.found[before..]
                    .last()
                    .map(|it| it.symbol)
                    .filter(|it| it.role != Role::Stage);
                let of_event = self
                    .scope
                    .event
                    .filter(|_| holder.is_none())
                    .and_then(|it| it.variant(&variant.text));
                self.note(variant.span, of_event.or_else(|| self.variant_of(holder, variant)));
            }
            Parenthesized(inner) | Not(inner) | Negate(inner) | Tried(inner) | Cast(inner, _) => {
                self.expr(inner)
            }
            Arithmetic(_, left, right)
            | Compare(_, left, right)
            | Search(_, left, right)
            | Among(left, right)
            | OrElse(left, right) => {
                self.expr(left);
                self.expr(right);
            }
            In(value, members) => {
                std::iter::once(&**value).chain(members).for_each(|it| self.expr(it))
            }
            List(parts) | Logic(_, parts) => parts.iter().for_each(|it| self.expr(it)),
            If(parts) => parts.iter().for_each(|it| self.expr(it)),
        }
    }

    /// Goes by each word's neighbours.
    fn loose_tokens(&mut self, clause: Span) {
        let tokens = self.document.tokens_in(clause);
        let word = |index: Option<usize>| {
            index.and_then(|it| tokens.get(it)).map_or("", |it| self.document.slice(*it))
        };
        let mut found = Vec::new();
        for (index, &span) in tokens.iter().enumerate().skip(1) {
            let [second, before, name, after] =
                [-2, -1, 0, 1].map(|it| word(index.checked_add_signed(it)));
            let variant = || self.scope.event?.variant(name);
            found.push((
                span,
                match (before, after) {
                    _ if !is_name(name) || self.scope.locals.iter().any(|it| it.0.span == span) => {
                        None
                    }
                    (".", _) => self.scope.field(name),
                    ("::", _) => self.find(Space::Type, second).and_then(|it| it.variant(name)),
                    (_, "::") => self.find(Space::Type, name).map(|it| it.symbol),
                    (_, "(") => self.find(Space::Function, name).map(|it| it.symbol),
                    (_, ".") => self.scope.taker(name),
                    _ => self.value(name).or_else(variant),
                },
            ));
        }
        found.into_iter().for_each(|(span, symbol)| self.note(span, symbol));
    }

    fn test(&mut self, test: &'a ast::Test) {
        let (project, document) = (self.project, self.document);
        self.note(test.header.name.span, Some(symbol_of(document, &test.header, Role::Test)));
        self.item(Space::Rule, &test.subject);
        let events = project.givable(document, test);
        for step in test.steps.iter().flatten() {
            match &step.value {
                Step::Given { name, variant, values, .. } => {
                    let by_variant =
                        events.iter().find_map(|it| Some((*it, it.variant(&name.text)?)));
                    self.note(name.span, by_variant.map(|it| it.1));
                    let Some(event) =
                        by_variant.map(|it| it.0).or_else(|| self.item(Space::Type, name))
                    else {
                        continue;
                    };
                    variant.iter().for_each(|it| self.note(it.span, event.variant(&it.text)));
                    self.values(&[event], values);
                }
                Step::Expect { is_timeout, pattern, values } => {
                    pattern.as_ref().and_then(|it| {
                        self.item(Space::Rule, it).or_else(|| self.item(Space::Type, it))
                    });
                    let named = pattern.as_ref().map(|it| &it.text[..]);
                    self.values(&project.expectable(document, test, *is_timeout, named), values);
                }
                Step::Set { name, key, value } => {
                    let param = project
                        .settable(document, test)
                        .into_iter()
                        .find(|it| it.name == name.text);
                    self.note(name.span, param.or_else(|| self.value(&name.text)));
                    key.iter().chain([value]).for_each(|it| self.datum(it, param));
                }
                Step::Advance(_) | Step::Finish => {}
            }
        }
    }

    fn values(&mut self, owners: &[Item<'a>], values: &[(Name, ast::Datum)]) {
        let owner =
            owners.iter().find(|it| values.iter().all(|(name, _)| it.field(&name.text).is_some()));
        for (name, datum) in values {
            let field = owner.or(owners.first()).and_then(|it| it.field(&name.text));
            self.note(name.span, field);
            self.datum(datum, field);
        }
    }

    fn datum(&mut self, datum: &ast::Datum, holder: Option<Symbol<'a>>) {
        match &datum.value {
            DatumKind::List(members) => members.iter().for_each(|it| self.datum(it, holder)),
            DatumKind::Named(Some(owner), name) => {
                let variant = self.item(Space::Type, owner).and_then(|it| it.variant(&name.text));
                self.note(name.span, variant);
            }
            DatumKind::Named(None, name) => {
                let variant = || self.variant_of(holder, name);
                self.note(name.span, self.value(&name.text).or_else(variant));
            }
            DatumKind::Literal { .. } | DatumKind::Rust(_) => {}
        }
    }
}
