//! The fields of an event that the runtime itself asks for: its time, its key and its `ties by`.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::Settings;
use cep_dsl::internal::plan::{EventTime, KeyPart, Plan};
use cep_runtime::__private::prelude::tie_order;
use cep_runtime::Timestamp;

use crate::layout::Layout;
use crate::record::Record;
use crate::row::{Column, KindTag, Row, with_kind};
use crate::value::Value;

pub(crate) struct Fields {
    time: Option<TimeField>,
    key: Vec<Column>,
    /// Each part with its first word. Empty if the key is not packed.
    packed_key: Vec<(usize, KeyPart)>,
    ties: Option<Column>,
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
        let (column, parts) = (|field| layout.column(field).clone(), plan.packed_key.iter());
        Self {
            time: plan.time.map(|time| TimeField::new(time, layout)),
            key: settings.key.iter().copied().map(column).collect(),
            packed_key: parts.flatten().map(|&it| (layout.column(it.field).word, it)).collect(),
            ties: settings.ties.map(column),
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

    pub(crate) fn key<'a>(
        &'a self,
        record: &'a Record,
    ) -> impl ExactSizeIterator<Item = Value<'a>> {
        self.key.iter().map(|column| column.value(record.row()))
    }

    #[inline(always)]
    pub(super) fn packed_key(&self, record: &Record) -> Option<u64> {
        let pack = |&(word, part): &(usize, KeyPart)| part.pack(record.row().word(word));
        match &self.packed_key[..] {
            [] => None,
            [only] => Some(pack(only)),
            parts => Some(parts.iter().fold(0, |key, part| key | pack(part))),
        }
    }

    #[inline(always)]
    pub(super) fn identity<'a>(&'a self, record: &'a Record) -> impl Hash + Eq {
        Identity { key: &self.key, row: record.row() }
    }

    #[inline]
    pub(super) fn tie_order(&self, one: &Record, other: &Record) -> Ordering {
        self.ties.as_ref().map_or(Ordering::Equal, |ties| {
            with_kind!(ties.kind, K => {
                tie_order(ties.read::<K>(one.row()), ties.read::<K>(other.row()))
            })
        })
    }
}

struct Identity<'a> {
    key: &'a [Column],
    row: &'a Row,
}

impl Hash for Identity<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // An absent part adds nothing, which only costs a rare comparison.
        for column in self.key.iter().filter(|column| column.is_present(self.row)) {
            match column.kind {
                KindTag::Text => state.write(self.row.text_bytes(column.word)),
                KindTag::Wide => state.write_i128(self.row.read::<i128>(column.word)),
                KindTag::Narrow | KindTag::Float => state.write_u64(self.row.word(column.word)),
            }
        }
    }
}

impl PartialEq for Identity<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key.iter().all(|column| {
            with_kind!(column.kind, K => column.read::<K>(self.row) == column.read::<K>(other.row))
        })
    }
}

/// A key holds no float.
impl Eq for Identity<'_> {}
