//! The key that `--key` names.

use anyhow::{Result, anyhow, bail};
use cep_dsl::internal::model::{Builtin, Expr, ExprKind, Pattern, Schema};
use cep_dynamic::Value;

use crate::args::ExplainArgs;
use crate::input::rows::{Notation, ValueType};
use crate::text::{self, joined};

const EXAMPLES: usize = 5;

/// One part of a pattern's whole key, with the text that `--key` gives for it.
pub struct Part {
    ty: ValueType,
    text: String,
}

pub struct WantedKey<'a> {
    parts: Vec<(&'a str, Value<'a>)>,
    /// A few that the input has, in case the wanted one is not among them.
    others: Vec<String>,
}

pub fn parts(schema: &Schema, pattern: &Pattern, args: &ExplainArgs) -> Result<Vec<Part>> {
    let (name, names) = (&pattern.header.name, pattern.key_names(schema));
    let texts: Vec<&str> = match &args.key[..] {
        [only] if names.len() > 1 => only.split(',').collect(),
        each => each.iter().map(String::as_str).collect(),
    };
    if names.is_empty() && !texts.is_empty() {
        bail!("`{name}` has no `key`, so all events belong together; leave out --key");
    } else if texts.len() != names.len() {
        let flags = names.iter().map(|part| format!("--key {}", part.to_uppercase()));
        bail!("`{name}` matches each key on its own; choose one with {}", joined(flags, " "));
    }
    let values = pattern.key.parts(pattern.key.routes.values().first());
    let parts = values.iter().zip(names).zip(texts).enumerate();
    let parts = parts.map(|(index, ((value, name), text))| {
        let ty = match value.kind {
            ExprKind::Field(id) => {
                let field = &schema.events[pattern.event].fields[id];
                ValueType::of_field(schema, field, &field.sources[0]).named(&name)
            }
            _ => ValueType::new(schema, &name, value.ty, None),
        };
        // The routes of a `by` may differ in their case.
        let shared = pattern.key.shared.get(index);
        Part { ty, text: shared.map_or_else(|| text.to_owned(), |it| in_case_of(it, text)) }
    });
    Ok(parts.collect())
}

/// With `key lower(user)`, a name may be given as the log has it.
fn in_case_of(part: &Expr, text: &str) -> String {
    match part.kind {
        ExprKind::Builtin(Builtin::Lower, _) => text.chars().flat_map(char::to_lowercase).collect(),
        ExprKind::Builtin(Builtin::Upper, _) => text.chars().flat_map(char::to_uppercase).collect(),
        _ => text.to_owned(),
    }
}

impl<'a> WantedKey<'a> {
    pub fn new(parts: &'a [Part], notation: &Notation) -> Result<Self> {
        let parts = parts.iter().map(|Part { ty, text }| {
            let (name, value) = (ty.owner(), ty.read_argument(text, notation));
            Ok((name, value.map_err(|why| anyhow!("--key for `{name}`: {why}"))?))
        });
        Ok(Self { parts: parts.collect::<Result<_>>()?, others: Vec::new() })
    }

    pub fn selects(&mut self, key: &[Value<'_>]) -> bool {
        let is_wanted = self.parts.iter().zip(key).all(|((_, wanted), value)| wanted == value);
        if !is_wanted && self.others.len() < EXAMPLES && !key.contains(&Value::None) {
            let other = text::pairs(self.parts.iter().map(|it| it.0).zip(key.iter().copied()));
            if !self.others.contains(&other) {
                self.others.push(other);
            }
        }
        is_wanted
    }

    /// What follows the pattern's name in a title.
    pub fn suffix(&self) -> String {
        if self.parts.is_empty() { String::new() } else { format!(" for {}", self.show()) }
    }

    /// What to say if none of the input's events has it.
    pub fn absence(&self, events: u64) -> String {
        match &self.others[..] {
            [] if events == 0 => "the input has no events".to_owned(),
            [] => {
                format!("no event has {}, or any other key: a part is always absent", self.show())
            }
            others => {
                format!("no event has {}; the first keys are {}", self.show(), others.join(", "))
            }
        }
    }

    fn show(&self) -> String {
        text::pairs(self.parts.iter().copied())
    }
}
