//! The fields of the event, declared as the translation comes to need them.
//!
//! Any field of a document may hold several values, so a field that is tested is declared as a list.
//! A key has to be a single value, so a field that is both is read twice.

use std::collections::HashMap;

use cep_dsl::internal::{Diagnostic, Span};

use super::ecs;
use super::kinds::{Kind, Usages};
use crate::output::draft::Part;
use crate::output::expr::Expr;
use crate::output::names::Names;
use crate::{Sample, ValueKind};

pub struct Fields<'a> {
    /// Those of the fields, and later of the stages too.
    pub names: Names,
    pub sample: &'a Sample,
    usages: Usages,
    time_path: &'a str,
    /// The name for the first declaration of each path.
    reserved: HashMap<String, String>,
    singles: Vec<Declared>,
    lists: Vec<Declared>,
}

#[derive(Clone)]
pub struct Declared {
    path: String,
    pub name: String,
    pub kind: Kind,
    origin: Span,
}

impl Declared {
    pub fn expr(&self) -> Expr {
        Expr::atom(&self.name)
    }
}

/// Past this the compiler refuses the event. Stopping here keeps the searches below short.
const MOST_FIELDS: usize = 1000;

impl<'a> Fields<'a> {
    pub fn new(usages: Usages, sample: &'a Sample, time_path: &'a str, mut names: Names) -> Self {
        let paths = usages.paths.iter().take(MOST_FIELDS);
        let reserved = paths.map(|path| (path.clone(), names.value(path, "field"))).collect();
        Self { names, sample, usages, time_path, reserved, singles: Vec::new(), lists: Vec::new() }
    }

    /// The kind that a field is read as in conditions, if the rule or the sample tells it.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        let usage = self.usages.get(path);
        let seen = self.sample.get(path).and_then(|seen| match seen {
            ValueKind::Bool => Some(Kind::Bool),
            ValueKind::Integer | ValueKind::Unsigned | ValueKind::Float => Some(Kind::Number),
            ValueKind::Time if usage.as_number => None,
            _ => Some(Kind::Text),
        });
        let is = |kind, is_used| is_used || seen == Some(kind);
        let (is_bool, is_number) =
            (is(Kind::Bool, usage.as_bool), is(Kind::Number, usage.as_number));
        // Every value can be read as a text, so that is the kind of a field that has several.
        match (is(Kind::Text, usage.as_text), is_bool, is_number) {
            (true, _, _) | (_, true, true) => Some(Kind::Text),
            (_, true, _) => Some(Kind::Bool),
            (_, _, true) => Some(self.kind_of_number(path)),
            _ => self.lists.iter().find(|it| it.path == path).map(|it| it.kind),
        }
    }

    /// A float holds the small integers too, so it is taken where nothing speaks against it.
    pub fn kind_of_number(&self, path: &str) -> Kind {
        match self.sample.get(path) {
            Some(ValueKind::Float) => Kind::Float,
            Some(ValueKind::Integer | ValueKind::Unsigned) => Kind::Integer,
            _ if self.usages.get(path).as_integer || ecs::is_integer(path) => Kind::Integer,
            _ => Kind::Float,
        }
    }

    /// It has the `wanted` kind unless another is known.
    pub fn list(&mut self, path: &str, wanted: Kind, origin: Span) -> Result<Declared, Diagnostic> {
        if path == self.time_path {
            return Err(Diagnostic::error(
                origin,
                format!("a test of the time `{path}` has no form in a pattern"),
                "remove it, and give `cep run` only the events of that time",
            ));
        }
        if let Some(known) = self.lists.iter().find(|it| it.path == path) {
            return Ok(known.clone());
        }
        let wanted = if wanted.is_numeric() { self.kind_of_number(path) } else { wanted };
        let field = self.declare(path, self.kind(path).unwrap_or(wanted), "values", origin)?;
        self.lists.push(field.clone());
        Ok(field)
    }

    /// It may be absent.
    pub fn single(&mut self, path: &str, kind: Kind, origin: Span) -> Result<Declared, Diagnostic> {
        if let Some(known) = self.singles.iter().find(|it| it.path == path && it.kind == kind) {
            return Ok(known.clone());
        }
        let field = self.declare(path, kind, "key", origin)?;
        self.singles.push(field.clone());
        Ok(field)
    }

    /// `role` tells a further declaration of a path from its first.
    fn declare(
        &mut self,
        path: &str,
        kind: Kind,
        role: &str,
        origin: Span,
    ) -> Result<Declared, Diagnostic> {
        if self.singles.len() + self.lists.len() == MOST_FIELDS {
            let message = format!("the rule has more fields than the limit of {MOST_FIELDS}");
            return Err(Diagnostic::error(origin, message, "split it into several rules"));
        }
        let reserved = self.reserved.remove(path);
        let name = reserved.unwrap_or_else(|| self.names.value(&format!("{path} {role}"), "field"));
        Ok(Declared { path: path.to_owned(), name, kind, origin })
    }

    pub fn declarations(&self) -> impl Iterator<Item = Part> {
        let singles = self.singles.iter().map(|it| (it, format!("{}?", self.type_name(it))));
        let lists = self.lists.iter().map(|it| (it, format!("[{}]", self.type_name(it))));
        singles.chain(lists).map(|(it, ty)| Part::field(&it.name, &ty, &it.path, it.origin))
    }

    fn type_name(&self, field: &Declared) -> &'static str {
        let is_unsigned = self.usages.get(&field.path).as_unsigned
            || self.sample.get(&field.path) == Some(ValueKind::Unsigned);
        match field.kind {
            Kind::Bool => "bool",
            Kind::Text => "str",
            Kind::Integer if is_unsigned => "u64",
            Kind::Integer => "i64",
            Kind::Float | Kind::Number => "f64",
        }
    }
}
