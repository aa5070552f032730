//! The values of a pattern's parameters, and the tables that it reads.

use std::sync::Arc;

use cep_dsl::internal::model::{
    Count, Duration, ExprKind, Id, LookupId, ParamId, Pattern, Schema, Table,
};
use cep_runtime::__private::Table as Rows;
use cep_runtime::__private::prelude::{Memo, Saved};
use cep_runtime::TimeDelta;

use crate::row::{Column, Row};
use crate::value::Value;

/// They never change, so a clone is cheap and keeps the values of its time.
#[derive(Clone)]
pub(crate) struct Params {
    columns: Arc<Table<ParamId, Column>>,
    row: Arc<Row>,
    /// By `LookupId`. One that the pattern does not read is empty.
    tables: Arc<[Rows]>,
    /// Here every expression can reach it.
    pub(crate) memo: Memo,
}

impl Params {
    pub(crate) fn defaults(pattern: &Pattern, schema: &Schema) -> Self {
        let (mut columns, mut row, mut width) = (Table::<ParamId, _>::default(), Row::default(), 0);
        for param in pattern.params.values() {
            let id = columns.push(Column::new(param.ty, schema, width));
            width = columns[id].end();
        }
        row.resize(width);
        for (id, param) in pattern.params.iter() {
            let ExprKind::Literal(default) = &param.default.kind else {
                unreachable!("the checker has shown that this is a literal")
            };
            columns[id].write_literal(&mut row, default);
        }
        let tables = schema.lookups.iter().map(|_| Rows::EMPTY).collect();
        Self { columns: Arc::new(columns), row: Arc::new(row), tables, memo: Memo::EMPTY }
    }

    /// The same but for one. `None` if the value does not fit it.
    pub(crate) fn with(&self, changed: ParamId, value: Value<'_>) -> Option<Self> {
        let mut row = Row::clone(&self.row);
        row.forget_texts();
        for (id, column) in self.columns.iter() {
            column.write(&mut row, if id == changed { value } else { self.value(id) })?;
        }
        Some(Self { row: Arc::new(row), ..self.clone() })
    }

    /// The same, but that the other tables are empty. A change of those then copies nothing.
    pub(crate) fn keeping(&self, is_kept: impl Fn(LookupId) -> bool) -> Self {
        let keep = |(index, rows): (_, &Rows)| {
            if is_kept(LookupId::new(index)) { rows.clone() } else { Rows::EMPTY }
        };
        Self { tables: self.tables.iter().enumerate().map(keep).collect(), ..self.clone() }
    }

    pub(crate) fn set_table(&mut self, table: LookupId, rows: Rows) {
        Arc::make_mut(&mut self.tables)[table.index()] = rows;
    }

    #[inline(always)]
    pub(crate) fn table(&self, table: LookupId) -> &Rows {
        &self.tables[table.index()]
    }

    pub(crate) fn save(&self, pattern: &Pattern, mut save: impl FnMut(&str, Saved<'_>)) {
        pattern
            .params
            .iter()
            .for_each(|(id, param)| save(&param.name.text, self.value(id).saved()));
    }

    pub(crate) fn count(&self, count: Count) -> u16 {
        count.value(|param| self.row.word(self.columns[param].word) as u16)
    }

    pub(crate) fn column(&self, param: ParamId) -> &Column {
        &self.columns[param]
    }

    #[inline(always)]
    pub(crate) fn row(&self) -> &Row {
        &self.row
    }

    pub(crate) fn value(&self, param: ParamId) -> Value<'_> {
        self.columns[param].value(&self.row)
    }

    #[inline]
    pub(crate) fn duration(&self, duration: Duration) -> TimeDelta {
        TimeDelta::from_nanos(match duration {
            Duration::Literal(nanos) => nanos.0,
            Duration::Param(param) => self.row.read::<i128>(self.columns[param].word),
            Duration::Read { .. } => unreachable!("each run has its own"),
        })
    }
}
