//! The values of a pattern's parameters.

use std::sync::Arc;

use cep_dsl::internal::model::{Duration, ExprKind, ParamId, Pattern, Schema, Table};
use cep_runtime::TimeDelta;

use crate::row::{Column, Row};
use crate::value::Value;

/// They never change, so a clone is cheap and keeps the values of its time.
#[derive(Clone)]
pub(crate) struct Params {
    columns: Arc<Table<ParamId, Column>>,
    row: Arc<Row>,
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
        Self { columns: Arc::new(columns), row: Arc::new(row) }
    }

    /// The same but for one. `None` if the value does not fit it.
    pub(crate) fn with(&self, changed: ParamId, value: Value<'_>) -> Option<Self> {
        let mut row = Row::clone(&self.row);
        row.forget_texts();
        for (id, column) in self.columns.iter() {
            column.write(&mut row, if id == changed { value } else { self.value(id) })?;
        }
        Some(Self { columns: self.columns.clone(), row: Arc::new(row) })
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
        })
    }
}
