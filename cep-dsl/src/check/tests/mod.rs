//! `test` items. [`cast`] says which patterns run, [`events`] fills in what a `given` leaves out, and
//! [`data`] fits values to their types.

mod cast;
mod data;
mod events;

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, Reported, all, suggest};
use crate::model::{Cast, Datum, EventId, Expectation, Pattern, Schema, Step, Table, Test, Value};
use crate::span::{Span, Spanned};
use crate::syntax::ast::{self, Damage, DatumKind};
use crate::vocabulary::Name;
use events::History;

/// What the other items have come to.
pub(super) struct Known<'a> {
    pub file: &'a ast::File,
    pub schema: &'a Schema,
    pub patterns: Vec<Result<&'a Pattern, Reported>>,
    /// That of the file, and of each event.
    pub damage: (&'a Damage, &'a Table<EventId, Damage>),
}

struct Checker<'a> {
    known: &'a Known<'a>,
    schema: &'a Schema,
    cast: Cast,
    /// Those of the cast that run, with their indices.
    running: Vec<(usize, &'a Pattern)>,
    history: History,
    diagnostics: &'a mut Diagnostics,
}

pub(super) fn check(
    known: &Known<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Test>, Reported> {
    let mut names = HashMap::new();
    all(known.file.tests.iter().map(|source| {
        let (name, subject) = (&source.header.name, &source.subject);
        if let Some((other, of)) = names.insert(name.test_function(subject), (name, subject)) {
            let message = match other.text == name.text {
                true => format!("`{subject}` has a test `{name}` already"),
                false => {
                    format!("this test and `{other}` for `{of}` would be the same Rust function")
                }
            };
            diagnostics.error(name.span, message, "rename one of the two");
        }
        let (cast, running) = cast::of(source, known, diagnostics)?;
        let (schema, history) = (known.schema, History::default());
        let mut checker = Checker { known, schema, cast, running, history, diagnostics };
        let steps = all(source.steps.iter().map(|step| {
            let step = step.as_ref().map_err(|it| checker.history.lose(*it))?;
            Ok(Spanned { value: checker.step(step)?, span: step.span })
        }))?;
        Ok(Test {
            header: source.header.clone(),
            subject: subject.clone(),
            cast: checker.cast,
            steps,
        })
    }))
}

impl Checker<'_> {
    fn step(
        &mut self,
        &Spanned { ref value, span }: &Spanned<ast::Step>,
    ) -> Result<Step, Reported> {
        if self.history.is_finished && !matches!(value, ast::Step::Expect { .. }) {
            let message = "only `expect` can follow `finish`";
            return Err(self.diagnostics.error(span, message, "move this before the `finish`"));
        }
        match value {
            ast::Step::Given { name, variant, values, rust } => {
                let given = self.given((name, variant.as_ref()), values, *rust);
                given.map_err(|it| self.history.lose(it))
            }
            ast::Step::Expect { is_timeout, pattern, values } => {
                self.expectation(*is_timeout, pattern.as_ref(), values).map(Step::Expect)
            }
            ast::Step::Advance(length) => {
                self.history.advance(*length);
                Ok(Step::Advance(*length))
            }
            ast::Step::Set { name, key, value } => self.assignment(name, key.as_ref(), value),
            ast::Step::Finish => {
                self.history.is_finished = true;
                Ok(Step::Finish)
            }
        }
    }

    fn refuse_repeats(&mut self, values: &[(Name, ast::Datum)]) -> Result<(), Reported> {
        let mut seen = HashSet::new();
        let Some((name, _)) = values.iter().find(|it| !seen.insert(&it.0.text)) else {
            return Ok(());
        };
        Err(self.diagnostics.error(name.span, format!("`{name}` is given twice"), "remove one"))
    }

    fn expectation(
        &mut self,
        is_timeout: bool,
        named: Option<&Name>,
        values: &[(Name, ast::Datum)],
    ) -> Result<Expectation, Reported> {
        self.refuse_repeats(values)?;
        let mut meant = self.running.clone();
        meant.retain(|(index, _)| self.cast.judged.contains(index));
        if let Some(name) = named {
            let names = meant.iter().map(|it| &it.1.header.name.text[..]);
            let help = suggest(&name.text, "tested patterns", names);
            meant.retain(|(_, it)| {
                let emit = it.emit_for(is_timeout).map(|it| &it.name);
                emit.into_iter().chain([&it.header.name]).any(|it| it.text == name.text)
            });
            if meant.is_empty() {
                return Err(self.diagnostics.error(
                    name.span,
                    format!("`{name}` is not tested here"),
                    help,
                ));
            }
        }
        let Some((first, _)) = values.first() else {
            let pattern = (meant.len() == 1).then(|| meant[0].0);
            return Ok(Expectation { is_timeout, pattern, values: Vec::new() });
        };
        let (word, clause) =
            if is_timeout { ("timeout", "emit on timeout") } else { ("match", "emit") };
        let example = &meant[0].1.header.name;
        if meant.len() > 1 {
            meant.retain(|(_, it)| {
                let entries = it.emit_for(is_timeout).map_or(&[][..], |it| &it.entries);
                values.iter().all(|(name, _)| entries.iter().any(|it| it.name.text == name.text))
            });
        }
        let [(index, pattern)] = meant[..] else {
            let help = format!("name it, as in `expect {word} {example} {{ .. }}`");
            return Err(self.diagnostics.error(
                first.span,
                "it is not clear which pattern is meant",
                help,
            ));
        };
        let Some(emit) = pattern.emit_for(is_timeout) else {
            self.known.file.patterns[index].damage.reported.map_or(Ok(()), Err)?;
            let message = format!("`{}` has no `{clause}`", pattern.header.name);
            let help =
                format!("give it one, as in `{clause} {{ {first} }};`, or write `expect {word};`");
            return Err(self.diagnostics.error(first.span, message, help));
        };
        let values = all(values.iter().map(|(name, datum)| {
            let names = emit.entries.iter().map(|it| &it.name.text[..]);
            let Some(entry) = names.clone().position(|it| it == name.text) else {
                let message =
                    format!("the `{clause}` of `{}` has no field `{name}`", pattern.header.name);
                return Err(self.diagnostics.unknown(
                    name.span,
                    message,
                    suggest(&name.text, "fields", names),
                ));
            };
            Ok((entry, self.fit(datum, emit.entries[entry].value.ty)?))
        }))?;
        Ok(Expectation { is_timeout, pattern: Some(index), values })
    }

    fn assignment(
        &mut self,
        name: &Name,
        key: Option<&ast::Datum>,
        value: &ast::Datum,
    ) -> Result<Step, Reported> {
        let running = self.running.clone();
        let owners = Vec::from_iter(running.iter().filter_map(|&(index, pattern)| {
            Some((index, pattern, pattern.params.find(|it| it.name.text == name.text)?))
        }));
        if owners.is_empty() {
            return self.table_rows(name, key, value);
        }
        if let Some(key) = key {
            let help = format!("write it as in `set {name} = ..;`");
            return Err(self.diagnostics.error(key.span, "only a map has keys", help));
        }
        let values = all(owners.into_iter().map(|(index, pattern, param)| {
            let datum = self.fit(value, pattern.params[param].ty)?;
            if pattern.is_fixed(param) {
                self.check_fixed(name, pattern.is_count(param), (&datum, value.span))?;
            }
            Ok((index, param, datum))
        }));
        values.map(Step::SetParam)
    }

    fn check_fixed(
        &mut self,
        name: &Name,
        is_count: bool,
        (datum, span): (&Datum, Span),
    ) -> Result<(), Reported> {
        let (span, message, help) = match datum {
            _ if self.history.has_begun => (
                name.span,
                format!("`{name}` is a count or a length of time, so it cannot change later"),
                "set it before the first `given` or `advance`",
            ),
            Datum::Plain(Value::Int(1..=0xFFFF)) => return Ok(()),
            Datum::Plain(Value::Int(0..)) if !is_count => return Ok(()),
            _ if is_count => (span, format!("`{name}` is a count"), "use a value from 1 to 65535"),
            _ => (span, format!("`{name}` cannot be negative"), "remove the `-`"),
        };
        Err(self.diagnostics.error(span, message, help))
    }

    fn table_rows(
        &mut self,
        name: &Name,
        key: Option<&ast::Datum>,
        value: &ast::Datum,
    ) -> Result<Step, Reported> {
        let tables = Vec::from_iter(self.running.iter().flat_map(|it| it.1.lookups()));
        let name_of = |id| &self.schema.lookups[id].header.name.text[..];
        let Some(&table) = tables.iter().find(|&&it| name_of(it) == name.text) else {
            let params = self.running.iter().flat_map(|it| it.1.params.values());
            let known = params.map(|it| &it.name.text[..]).chain(tables.into_iter().map(name_of));
            let message = format!("no tested pattern has a `param` or reads a table `{name}`");
            let help = suggest(&name.text, "parameters and tables", known);
            return Err(self.diagnostics.unknown(name.span, message, help));
        };
        let lookup = &self.schema.lookups[table];
        let keys = lookup.key.plain();
        let rows = match (lookup.value, key, &value.value) {
            (Some(values), Some(key), _) => {
                vec![(self.fit(key, keys)?, Some(self.fit(value, values.plain())?))]
            }
            (Some(_), None, DatumKind::List(entries)) if entries.is_empty() => Vec::new(),
            (None, None, _) => {
                let members = self.fit_each(value, lookup.key)?;
                members.into_iter().map(|it| (it, None)).collect()
            }
            (Some(_), None, _) => {
                let help = format!("set one entry at a time, as in `set {name}[key] = value;`");
                return Err(self.diagnostics.error(name.span, format!("`{name}` is a map"), help));
            }
            (None, Some(key), _) => {
                let help = format!("list its values, as in `set {name} = [a, b];`");
                return Err(self.diagnostics.error(key.span, "only a map has keys", help));
            }
        };
        Ok(Step::SetTable { table, is_whole: key.is_none(), rows })
    }
}
