//! The words that can stand at an offset. It goes by the tokens before that, as the clause is mostly not
//! whole yet.

use std::collections::HashSet;

use super::project::{Item, Space};
use super::scope::{Scope, is_name};
use super::{Document, Project, Role, Symbol, glossary};
use crate::diagnostic::Warning;
use crate::model::Scalar;
use crate::syntax::ast;
use crate::syntax::keywords::{self, CHOICES, ITEMS, LINKS, MODIFIERS, STEPS};
use crate::vocabulary::Header;

pub struct Suggestion {
    pub word: String,
    /// `None` for a keyword.
    pub role: Option<Role>,
    pub detail: Option<String>,
    pub docs: Option<String>,
}

impl From<Symbol<'_>> for Suggestion {
    fn from(symbol: Symbol<'_>) -> Self {
        let detail = symbol.heading().lines().next().map(str::to_owned);
        Self { word: symbol.name.to_owned(), role: Some(symbol.role), detail, docs: symbol.docs() }
    }
}

type Suggestions = Vec<Suggestion>;

fn words<'w>(words: impl IntoIterator<Item = &'w str>) -> Suggestions {
    let suggest = |word: &str| Suggestion {
        word: word.to_owned(),
        role: None,
        detail: None,
        docs: glossary::meaning(word).map(str::to_owned),
    };
    words.into_iter().map(suggest).collect()
}

fn symbols<'a>(symbols: impl IntoIterator<Item = Symbol<'a>>) -> Suggestions {
    symbols.into_iter().map(Suggestion::from).collect()
}

fn joined<const N: usize>(lists: [Suggestions; N]) -> Suggestions {
    lists.into_iter().flatten().collect()
}

struct Completer<'p, 'a> {
    project: &'p Project<'a>,
    document: &'a Document,
}

impl<'a> Project<'a> {
    /// The likeliest come first. The editor filters them by what has been typed.
    pub fn complete(&self, document: &'a Document, offset: usize) -> Suggestions {
        let tree = document.tree();
        let mut tokens = &tree.tokens[..tree.tokens.partition_point(|it| it.start < offset)];
        let is_in_comment = tree.comments.iter().any(|it| it.start < offset && offset <= it.end);
        if let [rest @ .., last] = tokens
            && offset <= last.end
        {
            match document.slice(*last) {
                word if is_name(word) => tokens = rest,
                word if word.starts_with(|it: char| it.is_ascii_digit() || "\"'r".contains(it))
                    || word.starts_with("//") =>
                {
                    return Vec::new();
                }
                _ => {}
            }
        }
        if is_in_comment {
            return Vec::new();
        }
        let before = |start: usize| {
            let own = tokens[tokens.partition_point(|it| it.start < start)..]
                .iter()
                .map(|it| document.slice(*it));
            Vec::from_iter(own.filter(|it| !it.starts_with("//")))
        };
        // An item that lacks its brace lasts up to the next.
        let latest =
            tree.headers().filter(|it| it.span.start < offset).max_by_key(|it| it.span.start);
        let open = latest
            .filter(|it| offset < it.span.end || !document.slice(it.span).ends_with(['}', ';']));
        let is_open = |header: &Header| open.is_some_and(|it| std::ptr::eq(it, header));
        let item =
            before(open.map(|it| it.span.start).or(latest.map(|it| it.span.end)).unwrap_or(0));
        let clause =
            item.iter().position(|it| *it == "{").map(|brace| last_clause(&item[brace + 1..]));
        let completer = Completer { project: self, document };
        let pattern = tree.patterns.iter().find(|it| is_open(&it.header));
        let mut found = match (clause, pattern, tree.tests.iter().find(|it| is_open(&it.header))) {
            (Some(clause), Some(pattern), _) => completer.in_pattern(pattern, clause),
            (Some(clause), _, Some(test)) => completer.in_test(test, clause),
            _ => completer.in_item(&item),
        };
        let mut seen = HashSet::new();
        found.retain(|it| seen.insert(it.word.clone()));
        found
    }
}

/// The tokens since the last `;`, or the parenthesis that opens a group.
fn last_clause<'t, 'w>(tokens: &'t [&'w str]) -> &'t [&'w str] {
    let mut clause = tokens.rsplit(|it| *it == ";").next().unwrap_or_default();
    loop {
        clause = match clause {
            [link, "(", rest @ ..] if LINKS.contains(link) => rest,
            ["(", rest @ ..] => rest,
            _ => return clause,
        };
    }
}

impl<'a> Completer<'_, 'a> {
    fn items(&self, space: Space, roles: &[Role]) -> Suggestions {
        let all = self
            .project
            .all(self.document, space)
            .into_iter()
            .filter(|it| roles.contains(&it.1.symbol.role));
        all.map(|(name, it)| Suggestion { word: name.to_owned(), ..it.symbol.into() }).collect()
    }

    fn types(&self) -> Suggestions {
        let built_in = words(Scalar::NAMED.map(|it| it.0))
            .into_iter()
            .map(|it| Suggestion { role: Some(Role::Type), ..it });
        joined([built_in.collect(), self.items(Space::Type, &[Role::Enum, Role::Type])])
    }

    fn variants_of(&self, owner: &str) -> Suggestions {
        symbols(
            self.project
                .find(self.document, Space::Type, owner)
                .into_iter()
                .flat_map(Item::variants),
        )
    }

    fn in_item(&self, tokens: &[&str]) -> Suggestions {
        let keyword = tokens.iter().rposition(|it| *it != "pub" && ITEMS.contains(it));
        match tokens {
            [.., "pattern", _, "on"] => {
                self.items(Space::Type, &[Role::Event, Role::Emit, Role::Pattern])
            }
            [.., "pattern", _] => words(["on"]),
            [.., "test", _, "for"] => self.items(Space::Rule, &[Role::Pattern, Role::RuleSet]),
            [.., "test", _] => words(["for"]),
            [.., "table", _, ":"] => words(["set", "map"]),
            [.., "extern"] => words(["fn"]),
            [.., owner, "::"] => self.variants_of(owner),
            [] | [.., ";" | "}" | "]" | "pub"] => words(ITEMS),
            [.., last] => match (keyword.map(|it| tokens[it]), *last) {
                (Some("ruleset"), "{" | ",") => self.items(Space::Rule, &[Role::Pattern]),
                (Some("extern" | "table"), "(" | "," | "<" | "->") | (_, ":" | "[") => self.types(),
                _ => Vec::new(),
            },
        }
    }

    fn in_pattern(&self, pattern: &'a ast::Pattern, clause: &[&str]) -> Suggestions {
        let scope = Scope::new(self.project, self.document, pattern);
        let fields = |variant: Option<&str>| {
            let own = scope
                .fields
                .iter()
                .filter(|it| it.1.is_none() || variant.is_none() || it.1 == variant);
            symbols(own.map(|it| it.0))
        };
        let locals = |roles: &[Role]| {
            symbols(scope.locals.iter().map(|it| it.0).filter(|it| roles.contains(&it.role)))
        };
        let variants = || symbols(scope.event.into_iter().flat_map(Item::variants));
        let lengths =
            || joined([locals(&[Role::Param]), self.items(Space::Value, &[Role::Constant])]);
        let is_stage = clause
            .first()
            .is_some_and(|it| *it == "window" || !keywords::SETTINGS.contains(it) && *it != "emit");
        let is_in_head =
            is_stage && !clause.iter().any(|it| matches!(*it, "where" | "until" | "by"));
        match clause {
            [] => words(keywords::clauses()),
            [.., stage, "."] => {
                fields(scope.local(stage, [Role::Stage, Role::Window]).and_then(|it| it.1))
            }
            [.., owner, "::"] => self.variants_of(owner),
            [.., subject, "is"] => {
                match scope.field(subject).and_then(|it| self.project.enum_of(it)) {
                    Some(owner) => symbols(owner.variants()),
                    None => variants(),
                }
            }
            ["param", _, ":"] | [.., "as"] => self.types(),
            ["param" | "let" | "window" | "out_of_order"] => Vec::new(),
            ["time"] | ["ties", "by"] => fields(None),
            ["time", _] => words(["in"]),
            ["time", _, "in"] => words(["seconds", "millis", "micros", "nanos"]),
            ["ties"] => words(["by"]),
            ["mute", _] => words(["renewed"]),
            ["choose"] => words(["preferred", "newest"]),
            ["skip"] => words(["past_last", "to_next", "to_first", "to_last", "none"]),
            ["skip", _, "("] => locals(&[Role::Stage]),
            ["allow", ..] => words(Warning::ALL.iter().map(|it| it.name())),
            ["emit"] => words(["on timeout"]),
            ["mute"] | [.., "within" | "starts_within" | "gap"] => lengths(),
            [link] if LINKS.contains(link) => words(CHOICES),
            [.., ":"] if is_in_head => variants(),
            [.., "{" | ","] if is_in_head => lengths(),
            _ if is_in_head => joined([words(["where", "until", "by"]), words(MODIFIERS)]),
            [.., last] if ends_value(last) => {
                let rest =
                    ["where", "until"].into_iter().filter(|it| is_stage && !clause.contains(it));
                words(["in", "is", "like", "ilike", "matches", "as"].into_iter().chain(rest))
            }
            _ => {
                let variant =
                    clause.windows(2).take(3).find(|it| is_stage && it[0] == ":").map(|it| it[1]);
                let functions = glossary::functions().map(|(name, form)| Suggestion {
                    word: name.to_owned(),
                    role: Some(Role::Function),
                    detail: Some(form),
                    docs: None,
                });
                joined([
                    fields(variant),
                    locals(&[Role::Param, Role::Let, Role::Stage, Role::Window]),
                    self.items(Space::Value, &[Role::Constant, Role::Table]),
                    self.items(Space::Function, &[Role::Function]),
                    functions.collect(),
                    self.items(Space::Type, &[Role::Enum]),
                    words(["true", "false", "none", "if", "is", "cidr"]),
                ])
            }
        }
    }

    fn in_test(&self, test: &'a ast::Test, step: &[&str]) -> Suggestions {
        let (project, document) = (self.project, self.document);
        let events = project.givable(document, test);
        let fields = |owners: Vec<Item<'a>>, variant: &str| {
            let all = owners
                .into_iter()
                .flat_map(Item::fields)
                .filter(|it| it.1.is_none_or(|it| it == variant));
            symbols(
                all.map(|it| it.0)
                    .filter(|field| !step.windows(2).any(|it| it == [field.name, ":"])),
            )
        };
        let variants_of_field = |name: &str| {
            let mut all = events.iter().flat_map(|it| it.fields());
            let owner = all.find(|it| it.0.name == name).and_then(|it| project.enum_of(it.0));
            owner.map(Item::variants).unwrap_or_default()
        };
        let named = step
            .split(|it| *it == "{")
            .next()
            .and_then(|head| head.last())
            .copied()
            .unwrap_or_default();
        match step {
            [] => words(STEPS),
            [.., owner, "::"] => self.variants_of(owner),
            ["given"] => symbols(events.into_iter().flat_map(|it| match it.variants() {
                variants if variants.is_empty() => vec![it.symbol],
                variants => variants,
            })),
            ["given", name, .., "{" | ","] => {
                let meant = |it: &Item<'a>| it.symbol.name == *name || it.variant(name).is_some();
                fields(events.into_iter().filter(meant).collect(), named)
            }
            ["expect"] => words(["match", "timeout"]),
            ["expect", _] => {
                let tested = project.tested(document, test).into_iter();
                symbols(tested.filter_map(|(document, it)| {
                    Some(project.find(document, Space::Rule, &it.header.name.text)?.symbol)
                }))
            }
            ["expect", kind, .., "{" | ","] => {
                let named = Some(named).filter(|it| it != kind);
                fields(project.expectable(document, test, *kind == "timeout", named), "")
            }
            ["set"] => joined([
                symbols(project.settable(document, test)),
                self.items(Space::Value, &[Role::Table]),
            ]),
            [.., name, ":" | "=" | "["] => joined([
                symbols(variants_of_field(name)),
                self.items(Space::Value, &[Role::Constant]),
                self.items(Space::Type, &[Role::Enum]),
                words(["true", "false", "none"]),
            ]),
            _ => Vec::new(),
        }
    }
}

fn ends_value(token: &str) -> bool {
    const LEADING: [&str; 12] = [
        "where", "until", "by", "key", "unless", "having", "in", "like", "ilike", "matches", "if",
        "else",
    ];
    token.ends_with(|it: char| it.is_alphanumeric() || "_)]\"'".contains(it))
        && !LEADING.contains(&token)
}
