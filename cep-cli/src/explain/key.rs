//! The key that `--key` names.

use anyhow::{Result, anyhow, bail};
use cep_dsl::internal::model::{Pattern, Schema};
use cep_dynamic::{Record, Value};

use crate::args::ExplainArgs;
use crate::input::rows::ValueType;
use crate::text::{self, joined};

const EXAMPLES: usize = 5;

pub struct WantedKey<'a> {
    fields: Vec<(&'a str, Value<'a>)>,
    /// A few that the input has, in case the wanted one is not among them.
    others: Vec<String>,
}

/// The names and types of the fields of a pattern's key.
pub fn types<'a>(schema: &'a Schema, pattern: &Pattern) -> Vec<(&'a str, ValueType)> {
    let fields = pattern.settings.key.iter().map(|&id| &schema.events[pattern.event].fields[id]);
    let typed = fields
        .map(|field| (&field.name[..], ValueType::of_field(schema, field, &field.sources[0])));
    typed.collect()
}

impl<'a> WantedKey<'a> {
    pub fn new(
        pattern: &Pattern,
        types: &'a [(&'a str, ValueType)],
        args: &'a ExplainArgs,
    ) -> Result<Self> {
        let name = &pattern.header.name;
        let texts: Vec<&str> = match &args.key[..] {
            [only] if types.len() > 1 => only.split(',').collect(),
            each => each.iter().map(String::as_str).collect(),
        };
        if types.is_empty() && !texts.is_empty() {
            bail!("`{name}` has no `key`, so all events belong together; leave out --key");
        } else if texts.len() != types.len() {
            let flags = types.iter().map(|(field, _)| format!("--key {}", field.to_uppercase()));
            bail!("`{name}` matches each key on its own; choose one with {}", joined(flags, " "));
        }
        let notation = args.job.input.format.notation_of_arguments();
        let fields = types.iter().zip(texts).map(|((field, ty), text)| {
            Ok((
                *field,
                ty.read_argument(text, &notation)
                    .map_err(|why| anyhow!("--key for `{field}`: {why}"))?,
            ))
        });
        Ok(Self { fields: fields.collect::<Result<_>>()?, others: Vec::new() })
    }

    pub fn selects(&mut self, record: &Record) -> bool {
        let read = |name| record.get(name).unwrap_or(Value::None);
        let is_wanted = self.fields.iter().all(|&(name, value)| read(name) == value);
        if !is_wanted && self.others.len() < EXAMPLES {
            let other = text::pairs(self.fields.iter().map(|&(name, _)| (name, read(name))));
            if !self.others.contains(&other) {
                self.others.push(other);
            }
        }
        is_wanted
    }

    /// What follows the pattern's name in a title.
    pub fn suffix(&self) -> String {
        if self.fields.is_empty() { String::new() } else { format!(" for {}", self.show()) }
    }

    /// What to say if no event has it.
    pub fn absence(&self) -> String {
        match &self.others[..] {
            [] => "the input has no events".to_owned(),
            others => {
                format!("no event has {}; the first keys are {}", self.show(), others.join(", "))
            }
        }
    }

    fn show(&self) -> String {
        text::pairs(self.fields.iter().copied())
    }
}
