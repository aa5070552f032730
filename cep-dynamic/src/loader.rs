//! Compiles texts that build on each other's declarations.

use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::vocabulary::Header;
use cep_dsl::internal::{Diagnostic, Span, compile, declared_names, render};

use crate::Error;
use crate::event_type::Declaration;
use crate::functions::Functions;
use crate::machine::Interpreter;

#[derive(Default)]
pub(crate) struct Loader {
    pub(crate) functions: Functions,
    pub(crate) events: Vec<Declaration>,
    items: Vec<Item>,
}

/// An event, an enum or a function of an earlier text.
struct Item {
    name: String,
    text: String,
    normal_form: String,
}

/// A text that has compiled. The loader has not kept anything of it yet.
pub(crate) struct Loaded {
    pub(crate) patterns: Vec<Interpreter>,
    pub(crate) warnings: Vec<String>,
    events: Vec<Declaration>,
    items: Vec<Item>,
}

impl Loader {
    /// `path` names the text in diagnostics, and `is_taken` refuses a pattern's name.
    pub(crate) fn compile(
        &self,
        path: &str,
        text: &str,
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Loaded, Error> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let own = declared_names(text);
        let earlier = self.items.iter().filter(|item| !own.contains(&item.name));
        let prelude: String = earlier.flat_map(|item| [&item.text, "\n"]).collect();
        let whole = format!("{prelude}{text}");
        let show = |mut found: Diagnostic| {
            let [start, end] =
                [found.span.start, found.span.end].map(|at| at.saturating_sub(prelude.len()));
            found.span = Span { start, end };
            render(&found, path, text)
        };
        let refuse = |errors: Vec<Diagnostic>| {
            Error(errors.into_iter().map(show).collect::<Vec<_>>().join("\n\n"))
        };

        let compiled = compile(&whole);
        let Some(program) = compiled.program.map(Arc::new) else {
            return Err(refuse(compiled.diagnostics));
        };
        let (mut errors, mut items, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        for (header, normal_form) in declarations(&program) {
            match self.items.iter().find(|known| known.name == header.name.text) {
                Some(known) if known.normal_form == normal_form => {}
                // An event of the prelude differs only through an enum, which is then reported.
                Some(_) if header.span.start < prelude.len() => {}
                Some(known) => errors.push(Diagnostic::error(
                    header.name.span,
                    format!("`{}` is already declared in another way", known.name),
                    format!(
                        "records depend on `{}`; keep that, or use a new name",
                        known.normal_form
                    ),
                )),
                None => {
                    let (name, text) =
                        (header.name.text.clone(), whole[header.span.range()].to_owned());
                    items.push(Item { name, text, normal_form });
                }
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
            match self.functions.resolve(&program.schema, pattern) {
                Ok(functions) => patterns.push(Interpreter::new(program.clone(), index, functions)),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(refuse(errors));
        }
        let events = program.schema.events.iter().map(|(id, _)| Declaration::new(&program, id));
        let events = events.filter(|event| !self.events.contains(event)).collect();
        Ok(Loaded {
            patterns,
            warnings: compiled.diagnostics.into_iter().map(show).collect(),
            events,
            items,
        })
    }

    /// Makes a text's declarations known to later ones.
    pub(crate) fn keep(&mut self, loaded: &mut Loaded) {
        self.events.append(&mut loaded.events);
        self.items.append(&mut loaded.items);
    }
}

fn declarations(program: &Program) -> impl Iterator<Item = (&Header, String)> {
    let schema = &program.schema;
    let enums = schema.enums.iter().map(|(id, it)| (&it.header, schema.normal_enum(id)));
    let events = schema.events.iter().map(|(id, it)| (&it.header, schema.normal_event(id)));
    enums
        .chain(events)
        .chain(schema.functions.iter().map(|(id, it)| (&it.header, schema.signature(id))))
}
