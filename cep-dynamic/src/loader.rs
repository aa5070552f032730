//! Compiles texts that build on each other's declarations.

use std::collections::HashMap;
use std::sync::Arc;

use cep_dsl::internal::model::{self, EventId};
use cep_dsl::internal::{Diagnostic, Export, Spliced};

use crate::Error;
use crate::declaration::Declaration;
use crate::functions::Functions;
use crate::machine::Interpreter;
use crate::own_types::refuse_order;
use crate::table::Table;

#[derive(Clone, Default)]
pub(crate) struct Loader {
    pub(crate) functions: Functions,
    pub(crate) events: Vec<Declaration>,
    pub(crate) tables: Vec<Table>,
    exports: Vec<Export>,
    /// The text of each pattern, and the names of its `emit`s. A later text may be on one of those.
    patterns: HashMap<String, (Arc<str>, Vec<String>)>,
    /// The patterns that have an `emit` of each name.
    emitters: HashMap<String, Vec<String>>,
}

/// A text that has compiled. The loader has not kept anything of it yet.
pub(crate) struct Loaded {
    /// Each with its event.
    pub(crate) patterns: Vec<(Interpreter, Declaration)>,
    texts: Vec<Arc<str>>,
    pub(crate) warnings: Vec<String>,
    events: Vec<Declaration>,
    tables: Vec<Table>,
    exports: Vec<Export>,
}

impl Loader {
    /// `is_taken` refuses a pattern's name. With `may_redeclare`,
    /// an event or an enum may differ from the known one.
    pub(crate) fn compile(
        &self,
        text: &str,
        is_taken: impl Fn(&str) -> bool,
        may_redeclare: bool,
    ) -> Result<Loaded, Error> {
        let spliced = Spliced::after(&self.exports, |name| self.patterns_of(name), "<text>", text);
        let show = |found| spliced.render(found);
        let refuse = |errors: Vec<Diagnostic>| {
            Error(errors.into_iter().map(show).collect::<Vec<_>>().join("\n\n"))
        };

        let compiled = spliced.compile();
        let Some(program) = compiled.program.map(Arc::new) else {
            return Err(refuse(compiled.diagnostics));
        };
        let (mut errors, mut exports, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        let can_change = |name: &str| {
            let is_event =
                program.schema.events.values().iter().any(|it| it.header.name.text == name);
            let is_enum =
                program.schema.enums.values().iter().any(|it| it.header.name.text == name);
            let was_event = self.events.iter().any(|it| it.name() == name);
            may_redeclare
                && if was_event {
                    is_event
                } else {
                    is_enum && self.tables.iter().all(|it| it.name != name)
                }
        };
        for export in spliced.exports(&program.schema) {
            let name = &export.header.name;
            match self.exports.iter().find(|known| known.header.name.text == name.text) {
                Some(known) if known.meaning.is_none() && export.meaning.is_none() => {
                    exports.push(export)
                }
                Some(known) if known.meaning == export.meaning => {}
                Some(known) if known.meaning.is_some() && can_change(&name.text) => {
                    exports.push(export)
                }
                // An imported event differs only through an enum, which is then reported.
                Some(_) if spliced.is_imported(name.span) => {}
                Some(known) => errors.push(Diagnostic::error(
                    name.span,
                    format!("`{name}` is already declared in another way"),
                    match &known.meaning {
                        Some(meaning) => {
                            format!("records depend on `{meaning}`; keep that, or use a new name")
                        }
                        None => "it is a `const`; use a new name".to_owned(),
                    },
                )),
                None => exports.push(export),
            }
        }
        let own = program
            .patterns
            .iter()
            .enumerate()
            .filter(|(_, it)| !spliced.is_imported(it.header.span));
        for (index, pattern) in own {
            let name = &pattern.header.name;
            if is_taken(&name.text) {
                let message = format!("the set already has a pattern `{name}`");
                errors.push(Diagnostic::error(
                    name.span,
                    message,
                    "use another name, or `replace`",
                ));
            }
            match refuse_order(&program.schema, pattern)
                .and_then(|()| self.functions.resolve(&program.schema, pattern))
            {
                Ok(functions) => patterns.push(Interpreter::new(program.clone(), index, functions)),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(refuse(errors));
        }
        let declare = |id| {
            let new = Declaration::new(&program, id);
            self.events
                .iter()
                .find(|known| **known == new)
                .filter(|_| new.event().emitter.is_none())
                .cloned()
                .unwrap_or(new)
        };
        let events: model::Table<EventId, _> =
            program.schema.events.iter().map(|(id, _)| declare(id)).collect();
        let texts = patterns
            .iter()
            .map(|it| spliced.text()[it.model().header.span.range()].into())
            .collect();
        let patterns = patterns
            .into_iter()
            .map(|it| (events[it.model().event].clone(), it))
            .map(|(event, it)| (it, event))
            .collect();
        let events = events
            .values()
            .iter()
            .filter(|it| it.event().emitter.is_none() && !self.events.contains(it))
            .cloned()
            .collect();
        let warnings = compiled.diagnostics.into_iter().filter(|it| !spliced.is_imported(it.span));
        let tables =
            program.schema.lookups.values().iter().map(|it| Table::new(it, &program.schema));
        Ok(Loaded {
            tables: tables.filter(|new| self.tables.iter().all(|it| it.name != new.name)).collect(),
            patterns,
            texts,
            warnings: warnings.map(show).collect(),
            events,
            exports,
        })
    }

    /// Whether a text declares a known event in another way.
    pub(crate) fn is_redeclared(&self, loaded: &Loaded) -> bool {
        loaded.events.iter().any(|new| self.events.iter().any(|old| old.name() == new.name()))
    }

    pub(crate) fn text_of(&self, pattern: &str) -> Arc<str> {
        self.patterns[pattern].0.clone()
    }

    fn patterns_of(&self, name: &str) -> Vec<&str> {
        let names = self.emitters.get(name).into_iter().flatten().map(String::as_str).chain([name]);
        names.filter_map(|name| Some(&*self.patterns.get(name)?.0)).collect()
    }

    pub(crate) fn has_emit(&self, name: &str) -> bool {
        self.emitters.get(name).is_some_and(|it| !it.is_empty())
    }

    pub(crate) fn forget_pattern(&mut self, name: &str) {
        for emit in self.patterns.remove(name).into_iter().flat_map(|(_, emits)| emits) {
            self.emitters.entry(emit).or_default().retain(|it| it != name);
        }
    }

    /// Makes a text's declarations known to later ones.
    pub(crate) fn keep(&mut self, loaded: &mut Loaded) {
        for ((pattern, _), text) in loaded.patterns.iter().zip(loaded.texts.drain(..)) {
            let name = &pattern.model().header.name.text;
            self.forget_pattern(name);
            let emits = Vec::from_iter(pattern.model().emits().map(|it| it.name.text.clone()));
            emits
                .iter()
                .for_each(|emit| self.emitters.entry(emit.clone()).or_default().push(name.clone()));
            self.patterns.insert(name.clone(), (text, emits));
        }
        self.events.retain(|old| loaded.events.iter().all(|new| new.name() != old.name()));
        self.events.append(&mut loaded.events);
        self.tables.append(&mut loaded.tables);
        self.exports.retain(|old| {
            loaded.exports.iter().all(|new| new.header.name.text != old.header.name.text)
        });
        self.exports.append(&mut loaded.exports);
    }
}
