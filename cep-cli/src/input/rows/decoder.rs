//! From a record to a typed row.

use std::collections::BTreeSet;
use std::ops::Range;

use cep_dsl::internal::model::Id;
use cep_dsl::internal::nearest;
use cep_dynamic::Timestamp;

use super::batch::{Batch, Draft, ShapeId};
use super::layout::{Field, Layout};
use super::list;
use super::value::{Context, text_of};
use crate::input::bytes::{BadRow, Window};
use crate::input::records::{ColumnId, Raw, Record, Records};
use crate::text::quoted;

/// From 1990 to 2099. As milliseconds they would all be in the first weeks of 1970.
const UNIX_SECONDS: Range<i128> = 631_152_000..4_102_444_800;
/// Bounds what is remembered of the variants that are not declared.
const MOST_STRANGERS: usize = 1000;

#[derive(Clone)]
pub struct Decoder<'a> {
    layout: &'a Layout,
    /// One for each field.
    pub contexts: Vec<Context>,
    /// The values of the variant's column that name no variant.
    strangers: BTreeSet<String>,
    /// Whether the unit of the time has yet to be looked at.
    doubts_unit: bool,
}

/// A record, and what can tell of it.
#[derive(Clone, Copy)]
pub struct Source<'r> {
    pub records: &'r dyn Records,
    pub window: &'r Window,
    pub record: &'r Record,
}

impl<'r> Source<'r> {
    #[inline(always)]
    fn get(self, column: ColumnId) -> Raw<&'r [u8]> {
        self.record.get(self.window, column)
    }

    #[cold]
    fn bad(self, column: ColumnId, why: String) -> Box<BadRow> {
        Box::new(BadRow::new(self.record.line, why).at(self.records.describe(column)))
    }

    #[cold]
    fn absence(self, column: ColumnId) -> Box<BadRow> {
        Box::new(self.records.absence(self.window, self.record, column))
    }
}

pub enum Decoded {
    /// Its values are in the batch, and it has yet to be ended.
    Row(ShapeId, Timestamp),
    /// It is of a variant that is not declared. That may call for a warning.
    Undeclared(Option<String>),
}

impl<'a> Decoder<'a> {
    pub fn new(layout: &'a Layout, context: Context) -> Self {
        let contexts = vec![context; layout.field_count];
        Self { layout, contexts, strangers: BTreeSet::new(), doubts_unit: layout.lacks_unit }
    }

    pub fn new_record(&self) -> Record {
        Record::new(self.layout.wanted.columns.len())
    }

    /// Where the clocks change, each time bears on the next.
    pub fn can_fork(&self) -> bool {
        self.contexts.iter().all(|it| it.chronology.fixed_offset().is_some())
    }

    /// Whether two that can fork would give the same rows from here on.
    pub fn reads_like(&self, other: &Self) -> bool {
        let is_alike = |(own, other): (&Context, &Context)| {
            own.mark == other.mark && own.chronology.has_year_of(&other.chronology)
        };
        self.doubts_unit == other.doubts_unit
            && self.contexts.iter().zip(&other.contexts).all(is_alike)
    }

    #[inline(always)]
    pub fn decode(
        &mut self,
        source: Source<'_>,
        batch: &mut Batch,
    ) -> Result<Decoded, Box<BadRow>> {
        let layout = self.layout;
        let id = match (source.record.variant, layout.wanted.variant) {
            (Some(variant), _) => ShapeId(variant as u16),
            (None, None) => ShapeId::default(),
            (None, Some(column)) => match self.variant(source, column)? {
                Ok(id) => id,
                Err(warning) => return Ok(Decoded::Undeclared(warning)),
            },
        };
        let shape = &layout.shapes[usize::from(id.0)];
        let Source { record, window, .. } = source;
        let mut draft = batch.begin_row(&shape.blank_words);
        for field in &shape.fields {
            let context = &mut self.contexts[field.id.index()];
            match field.shortcut {
                Some((column, it))
                    if it.write(record, window, column, context, &field.slot, &mut draft) => {}
                Some((column, _)) => read_column(field, source, column, &mut draft, context)?,
                None if field.ty.is_list => read_list(field, source, &mut draft, context)?,
                None => read_derived(field, source, &mut draft, context)?,
            }
        }
        let Some((position, time)) = shape.time_position.zip(layout.time) else {
            return Ok(Decoded::Row(id, Timestamp::MIN));
        };
        let field = &shape.fields[position];
        let count = field.slot.integer(draft.words);
        if std::mem::take(&mut self.doubts_unit) {
            check_unit(field, count, source)?;
        }
        Ok(Decoded::Row(id, Timestamp::from_nanos(time.nanos(count))))
    }

    /// The inner error is the warning, if any, for a variant that is not declared.
    #[inline]
    fn variant(
        &mut self,
        source: Source<'_>,
        column: ColumnId,
    ) -> Result<Result<ShapeId, Option<String>>, Box<BadRow>> {
        let raw = source.get(column);
        let text = text_of(raw).map_err(|why| source.bad(column, why))?;
        let text = match (raw, text.trim()) {
            (Raw::Missing, _) => return Err(source.absence(column)),
            (_, "") => {
                return Err(source.bad(column, "it is empty, so it names no variant".to_owned()));
            }
            (_, text) if self.strangers.contains(text) => return Ok(Err(None)),
            (_, text) => text,
        };
        Ok(self.layout.shape_named(text).ok_or_else(|| {
            (self.strangers.len() < MOST_STRANGERS)
                .then(|| self.strangers.insert(text.to_owned()))?;
            // Codes such as 4624 and 4625 are always near each other.
            let labels = self.layout.shapes.iter().map(|shape| &shape.label[..]);
            let meant =
                nearest(text, labels).filter(|_| !text.contains(|c: char| c.is_ascii_digit()))?;
            Some(format!(
                "{} is not a variant, so such rows are passed over; did you mean `{meant}`?",
                quoted(text)
            ))
        }))
    }
}

#[inline(never)]
fn read_column(
    field: &Field,
    source: Source<'_>,
    column: ColumnId,
    draft: &mut Draft<'_>,
    context: &mut Context,
) -> Result<(), Box<BadRow>> {
    let outcome = field.ty.read(source.get(column), context, |it| draft.write(&field.slot, it));
    outcome
        .map_err(|why| source.bad(column, why))?
        .then_some(())
        .ok_or_else(|| source.absence(column))
}

/// It has the elements of all its columns. With `matching`, those are the first groups of all matches.
#[inline(never)]
fn read_list(
    field: &Field,
    source: Source<'_>,
    draft: &mut Draft<'_>,
    context: &mut Context,
) -> Result<(), Box<BadRow>> {
    let mut packed = String::new();
    let mut add = |raw: Raw<&[u8]>| {
        list::read(&field.ty, raw, context, &mut |it| field.slot.pack_list(it, &mut packed))
    };
    for &column in &field.columns {
        let outcome = source.record.each(source.window, column).try_for_each(|raw| {
            let Some(expression) = &field.matching else { return add(raw) };
            let text = text_of(raw)?;
            let mut found = expression.captures_iter(&text).filter_map(|groups| groups.get(1));
            found.try_for_each(|it| add(Raw::Cell(it.as_str().as_bytes())))
        });
        outcome.map_err(|why| source.bad(column, why))?;
    }
    draft.write_text(&field.slot, packed.as_bytes());
    Ok(())
}

/// For a field that is joined from several columns, or cut from a text.
#[inline(never)]
fn read_derived(
    field: &Field,
    source: Source<'_>,
    draft: &mut Draft<'_>,
    context: &mut Context,
) -> Result<(), Box<BadRow>> {
    let (mut whole, first) = (String::new(), field.columns[0]);
    for (index, &column) in field.columns.iter().enumerate() {
        match source.get(column) {
            Raw::Missing | Raw::Null if field.ty.is_optional => return Ok(()),
            Raw::Missing => return Err(source.absence(column)),
            raw => {
                let text = text_of(raw).map_err(|why| source.bad(column, why))?;
                // Parquet has a date as its midnight.
                let is_date = matches!(raw, Raw::Civil(..)) && field.columns.len() > 1;
                whole.push_str(if index > 0 { " " } else { "" });
                whole.push_str(text.strip_suffix("T00:00:00").filter(|_| is_date).unwrap_or(&text));
            }
        }
    }
    let text = match &field.matching {
        None => Some(if whole.trim().is_empty() { "" } else { &whole[..] }),
        Some(expression) => {
            expression.captures(&whole).and_then(|groups| Some(groups.get(1)?.as_str()))
        }
    };
    let raw = text.map_or(Raw::Missing, |text| Raw::Cell(text.as_bytes()));
    let outcome = field.ty.read(raw, context, |it| draft.write(&field.slot, it));
    if outcome.map_err(|why| source.bad(first, why))? {
        return Ok(());
    }
    let why = format!(
        "{} does not fit the field's regular expression; {}",
        quoted(&whole),
        field.ty.advice_on_absence()
    );
    Err(source.bad(first, why))
}

#[cold]
fn check_unit(field: &Field, count: i128, source: Source<'_>) -> Result<(), Box<BadRow>> {
    let units = [("seconds", 1), ("microseconds", 1_000_000), ("nanoseconds", 1_000_000_000)];
    let Some((unit, _)) = units.iter().find(|(_, each)| UNIX_SECONDS.contains(&(count / each)))
    else {
        return Ok(());
    };
    let name = field.ty.owner();
    let why = format!(
        "{count} looks like Unix {unit}, but a time with no stated unit counts milliseconds\n\
         help: write `time {name} in {unit};`, or `time {name} in milliseconds;` if that is meant"
    );
    Err(Box::new(source.bad(field.columns[0], why).fatal()))
}
