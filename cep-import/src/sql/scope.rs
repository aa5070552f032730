//! What the names in an expression stand for, and what the translation has used so far.

use std::collections::BTreeSet;

use cep_dsl::internal::{Diagnostic, Span, suggest};
use sqlparser::ast::{self, Spanned};

use super::Refused;
use super::reader::Places;
use super::stages::{Rows, Stages};
use super::table::{Content, Table};
use super::value::Value;
use crate::output::expr::Expr;
use crate::output::names::Names;

/// The row from which a column is read.
#[derive(Clone)]
pub enum Row {
    /// The one that its variable says, as outside any navigation.
    Named,
    /// The one that is being tried, or the last of the match.
    Current,
    /// Each of some rows, inside a function that goes over them.
    Each(Rows),
    /// So many rows before another.
    Before(u32, Option<(Rows, Pick)>),
}

/// One of some rows, counted from 0.
#[derive(Clone, Copy)]
pub struct Pick {
    pub from_last: bool,
    pub number: u32,
}

pub struct Scope<'a> {
    pub places: &'a Places,
    pub table: &'a Table,
    pub stages: &'a Stages<'a>,
    /// For each column, the name of its field.
    pub fields: Vec<String>,
    /// The columns that every row must have, since the rows are ordered by them.
    pub required: BTreeSet<usize>,
    /// The column of the time.
    pub time: usize,
    pub names: Names,

    /// The stage whose condition it is. `None` is a measure.
    pub stage: Option<usize>,
    pub row: Row,
    /// The clause, for an error in a part whose place sqlparser does not know.
    pub origin: Span,
    /// How many values are being translated inside each other.
    pub depth: usize,

    pub read_columns: BTreeSet<usize>,
    pub read_subsets: BTreeSet<String>,
    pub reads_lag: bool,
    pub lets: Vec<(String, Expr, Span)>,
}

impl Scope<'_> {
    pub fn span(&self, part: &impl Spanned) -> Span {
        self.places.of(part).unwrap_or(self.origin)
    }

    pub fn error<T>(
        &self,
        part: &impl Spanned,
        message: impl std::fmt::Display,
        help: &str,
    ) -> Refused<T> {
        Err(Diagnostic::error(self.span(part), message, help))
    }

    pub fn no_form<T>(&self, part: &impl Spanned, what: &str, help: &str) -> Refused<T> {
        self.error(part, format!("{what} has no form here"), help)
    }

    pub fn find_column(&self, name: &ast::Ident) -> Refused<usize> {
        let columns = &self.table.columns;
        columns.iter().position(|it| it.name.is(&name.value)).ok_or_else(|| {
            let help = suggest(&name.value, "columns", columns.iter().map(|it| &it.name.text[..]));
            let message = format!("the table has no column `{}`", name.value.escape_debug());
            Diagnostic::error(self.span(&ast::Expr::Identifier(name.clone())), message, help)
        })
    }

    pub fn is_nullable(&self, column: usize) -> bool {
        self.table.columns[column].is_nullable && !self.required.contains(&column)
    }

    /// A column of the current row.
    pub fn field(&mut self, column: usize, span: Span) -> Refused<Value> {
        match &self.table.columns[column].content {
            Content::Values(ty, _) => {
                self.read_columns.insert(column);
                let value = Value::new(*ty, Expr::atom(&self.fields[column]));
                Ok(if self.is_nullable(column) { value.tried() } else { value })
            }
            Content::ProcessingTime => {
                let message = "reading the processing time has no form here";
                Err(Diagnostic::error(span, message, "each match is reported with its time"))
            }
            Content::Unreadable(why) => Err(why.clone()),
        }
    }

    /// The name by which some rows are read.
    pub fn name_of(&mut self, rows: &Rows) -> String {
        self.read_subsets.insert(rows.name.clone());
        rows.name.clone()
    }

    /// Translates with another row in hand.
    pub fn at<T>(&mut self, row: Row, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.row, row);
        let result = work(self);
        self.row = outer;
        result
    }

    /// Gives a long expression of a condition a name, which reads like `words`.
    pub fn named(&mut self, words: &str, expr: Expr) -> Expr {
        if let Some((name, ..)) = self.lets.iter().find(|it| it.1 == expr) {
            return Expr::atom(name);
        }
        let name = self.names.value(words, "value");
        self.lets.push((name.clone(), expr, self.origin));
        Expr::atom(name)
    }
}
