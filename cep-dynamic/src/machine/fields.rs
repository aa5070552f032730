//! The fields of an event that the runtime itself asks for: its time and its `ties by`.

use std::cmp::Ordering;

use cep_dsl::internal::model::Settings;
use cep_dsl::internal::plan::{EventTime, Plan};
use cep_dsl::internal::vocabulary::Tie;
use cep_runtime::__private::prelude::tie_order;
use cep_runtime::Timestamp;

use crate::layout::Layout;
use crate::record::Record;
use crate::row::{Column, KindTag, with_kind};

pub(crate) struct Fields {
    time: Option<TimeField>,

    ties: Vec<Tie<Column>>,
}

struct TimeField {
    word: usize,
    /// What a field of kind `i64` counts, in nanoseconds. Its product needs only one multiplication.
    narrow_unit: Option<i64>,
    planned: EventTime,
}

impl TimeField {
    fn new(planned: EventTime, layout: &Layout) -> Self {
        let column = layout.column(planned.field);
        let unit = || planned.nanos(1).try_into().expect("a unit is at most a day");
        let narrow_unit = (column.kind == KindTag::Narrow).then(unit);
        Self { word: column.word, narrow_unit, planned }
    }
}

impl Fields {
    pub(super) fn new(settings: &Settings, plan: &Plan, layout: &Layout) -> Self {
        let tie = |&Tie { field, is_descending }| Tie {
            field: layout.column(field).clone(),
            is_descending,
        };
        Self {
            time: plan.time.map(|time| TimeField::new(time, layout)),
            ties: settings.ties.iter().map(tie).collect(),
        }
    }

    #[inline(always)]
    pub(super) fn time(&self, record: &Record) -> Option<Timestamp> {
        let (time, row) = (self.time.as_ref()?, record.row());
        Some(Timestamp::from_nanos(match time.narrow_unit {
            Some(unit) => i128::from(row.read::<i64>(time.word)) * i128::from(unit),
            None => time.planned.nanos(row.read::<i128>(time.word)),
        }))
    }

    #[inline]
    pub(super) fn tie_order(&self, one: &Record, other: &Record) -> Ordering {
        let order = |Tie { field, is_descending }: &Tie<Column>| {
            let order = with_kind!(field.kind, K => tie_order(field.read::<K>(one.row()), field.read::<K>(other.row())));
            if *is_descending { order.reverse() } else { order }
        };
        self.ties.iter().map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}
