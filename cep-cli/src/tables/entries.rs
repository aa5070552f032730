//! The rows of a table's file, checked against its types.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use cep_dsl::internal::model::LookupId;
use cep_dynamic::{TableMut, Value};

use super::lines::{Remark, Row};
use crate::input::records::names;
use crate::input::rows::{Context, Notation, ValueType, is_absent};
use crate::rules::{Item, Rules};
use crate::text::{joined, quoted};

/// What the rows of one table have to be like.
pub struct Form {
    /// The key, and for a map the value.
    columns: Vec<ValueType>,
    notation: Notation,
    /// Those with which a header is likely to begin.
    likely_titles: Vec<String>,
}

pub struct Entries(Vec<Row>);

impl Form {
    pub fn new(rules: &Rules, table: &Item<LookupId>, notation: Notation) -> Self {
        let (schema, table) = (table.schema(), table.table());
        let name = &table.header.name.text[..];
        let columns = [table.key].into_iter().chain(table.value);
        let fields = rules.events.values().flat_map(|it| it.event().fields.values());
        Self {
            columns: columns.map(|scalar| ValueType::of_table(schema, name, scalar)).collect(),
            notation,
            likely_titles: fields
                .map(|it| &it.name[..])
                .chain([name, "key", "name", "value", "id", "ip", "address"])
                .map(str::to_owned)
                .collect(),
        }
    }

    pub fn columns(&self) -> &[ValueType] {
        &self.columns
    }

    fn contexts(&self) -> Vec<Context> {
        vec![Context::new(&self.notation); self.columns.len()]
    }

    fn values<'r>(
        &'r self,
        row: &'r Row,
        contexts: &mut [Context],
    ) -> Result<Vec<Value<'r>>, Remark> {
        let cells = self.columns.iter().zip(&row.cells).zip(contexts);
        let values = cells.map(|((ty, cell), context)| ty.read_cell(cell, context));
        values.collect::<Result<_, _>>().map_err(|text| Remark { line: row.line, text })
    }

    /// It cannot be an entry, and has only names where the other rows have numbers or addresses.
    fn is_header(&self, row: &Row) -> bool {
        let is_name = |cell: &str| {
            cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !cell.contains(':')
                && !is_absent(cell)
        };
        let mut typed = self.columns.iter().zip(&row.cells).filter(|(ty, _)| !ty.is_text());
        typed.all(|(_, cell)| is_name(cell)) && self.values(row, &mut self.contexts()).is_err()
    }

    fn has_likely_title(&self, row: &Row) -> bool {
        self.likely_titles.iter().any(|title| names::fit(&row.cells[0], title).is_some())
    }
}

impl Entries {
    /// Also gives a warning if it is in doubt whether the first row is a header.
    pub fn new(mut rows: Vec<Row>, form: &Form) -> Result<(Self, Option<Remark>), Remark> {
        let remark = |row: &Row, what| Remark {
            line: row.line,
            text: format!("{} {what}", quoted(&joined(&row.cells, ", "))),
        };
        let warning = match rows.first() {
            Some(row) if form.is_header(row) && form.has_likely_title(row) => {
                rows.remove(0);
                None
            }
            Some(row) if form.is_header(row) => {
                Some(remark(&rows.remove(0), "is taken as a header; put `# ` before it to say so"))
            }
            // Nothing tells a header from an entry of texts, and to keep it does the least harm.
            Some(row) if form.has_likely_title(row) => {
                Some(remark(row, "is taken as an entry; if it is a header, put `# ` before it"))
            }
            _ => None,
        };
        let (mut contexts, mut earlier) = (form.contexts(), HashMap::new());
        for row in &rows {
            let [key, value] = form.values(row, &mut contexts)?[..] else { continue };
            let (line, other) = *earlier.entry(key.to_string()).or_insert((row.line, value));
            if line != row.line && other != value {
                let text = format!("{key} has the value {value} here, but {other} at line {line}");
                return Err(Remark { line: row.line, text });
            }
        }
        Ok((Self(rows), warning))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces what the table holds.
    pub fn fill(&self, form: &Form, table: &mut TableMut<'_>) -> Result<()> {
        table.clear();
        let mut contexts = form.contexts();
        for row in &self.0 {
            let values = form.values(row, &mut contexts).map_err(|it| anyhow!("line {it}"))?;
            match values.get(1) {
                Some(&value) => table.set(values[0], value)?,
                None => table.insert(values[0])?,
            };
        }
        Ok(())
    }
}
