//! Compiles texts that build on each other's declarations.

use std::sync::Arc;

use cep_dsl::internal::{Diagnostic, Export, Spliced};

use crate::Error;
use crate::declaration::Declaration;
use crate::functions::Functions;
use crate::machine::Interpreter;
use crate::own_types::refuse_order;
use crate::table::Table;

#[derive(Default)]
pub(crate) struct Loader {
    pub(crate) functions: Functions,
    pub(crate) events: Vec<Declaration>,
    pub(crate) tables: Vec<Table>,
    exports: Vec<Export>,
}

/// A text that has compiled. The loader has not kept anything of it yet.
pub(crate) struct Loaded {
    pub(crate) patterns: Vec<Interpreter>,
    pub(crate) warnings: Vec<String>,
    events: Vec<Declaration>,
    tables: Vec<Table>,
    exports: Vec<Export>,
}

impl Loader {
    /// `path` names the text in diagnostics, and `is_taken` refuses a pattern's name.
    pub(crate) fn compile(
        &self,
        path: &str,
        text: &str,
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Loaded, Error> {
        let spliced = Spliced::after(&self.exports, path, text);
        let show = |found| spliced.render(found);
        let refuse = |errors: Vec<Diagnostic>| {
            Error(errors.into_iter().map(show).collect::<Vec<_>>().join("\n\n"))
        };

        let compiled = spliced.compile();
        let Some(program) = compiled.program.map(Arc::new) else {
            return Err(refuse(compiled.diagnostics));
        };
        let (mut errors, mut exports, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        for export in spliced.exports(&program.schema) {
            let name = &export.header.name;
            match self.exports.iter().find(|known| known.header.name.text == name.text) {
                Some(known) if known.meaning.is_none() && export.meaning.is_none() => {
                    exports.push(export)
                }
                Some(known) if known.meaning == export.meaning => {}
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
        for (index, pattern) in program.patterns.iter().enumerate() {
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
        let events = program.schema.events.iter().map(|(id, _)| Declaration::new(&program, id));
        let events = events.filter(|event| !self.events.contains(event)).collect();
        let tables =
            program.schema.lookups.values().iter().map(|it| Table::new(it, &program.schema));
        Ok(Loaded {
            tables: tables.filter(|new| self.tables.iter().all(|it| it.name != new.name)).collect(),
            patterns,
            warnings: compiled.diagnostics.into_iter().map(show).collect(),
            events,
            exports,
        })
    }

    /// Later texts have to declare all that they use. What they declare again is not compared.
    pub(crate) fn forget_texts(&mut self) {
        self.exports.clear();
    }

    /// Makes a text's declarations known to later ones.
    pub(crate) fn keep(&mut self, loaded: &mut Loaded) {
        self.events.append(&mut loaded.events);
        self.tables.append(&mut loaded.tables);
        self.exports.retain(|old| {
            loaded.exports.iter().all(|new| new.header.name.text != old.header.name.text)
        });
        self.exports.append(&mut loaded.exports);
    }
}
