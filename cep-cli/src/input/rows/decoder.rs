//! From a record to a typed row.

use std::collections::BTreeSet;
use std::ops::Range;

use cep_dsl::internal::nearest;
use cep_dynamic::Timestamp;

use super::batch::{Batch, Draft, ShapeId};
use super::layout::{EventLayout, Field, Layout};
use super::list;
use super::recognizer::{Recognizer, Verdict};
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
    /// What there is to say of the latest records.
    pub warnings: Vec<String>,
    /// The values of the variant's column that name no variant.
    strangers: BTreeSet<String>,
    /// For each event, whether the unit of its time has yet to be looked at.
    doubts_unit: Vec<bool>,
    recognizer: Option<Recognizer<'a>>,
    /// For each shape of a mixture, once it has turned up: its optional columns that no record has had.
    unseen: Vec<Option<Vec<ColumnId>>>,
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
    pub fn get(self, column: ColumnId) -> Raw<&'r [u8]> {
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
    /// It is of an event or a variant that no pattern is on.
    Unwanted,
}

impl<'a> Decoder<'a> {
    pub fn new(layout: &'a Layout, context: Context) -> Self {
        Self {
            layout,
            contexts: vec![context; layout.context_count],
            warnings: Vec::new(),
            strangers: BTreeSet::new(),
            doubts_unit: layout.events.iter().map(|it| it.lacks_unit).collect(),
            recognizer: Recognizer::new(layout),
            unseen: vec![None; layout.shapes.len()],
        }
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
            && self.unseen == other.unseen
            && self.contexts.iter().zip(&other.contexts).all(is_alike)
    }

    #[inline(always)]
    pub fn decode(
        &mut self,
        source: Source<'_>,
        batch: &mut Batch,
    ) -> Result<Decoded, Box<BadRow>> {
        let layout = self.layout;
        let Some(id) = layout.only.map_or_else(|| self.shape_of(source), |id| Ok(Some(id)))? else {
            return Ok(Decoded::Unwanted);
        };
        let shape = &layout.shapes[usize::from(id.0)];
        let Source { record, window, .. } = source;
        let mut draft = batch.begin_row(&shape.blank_words);
        for field in &shape.fields {
            let context = &mut self.contexts[field.context];
            match field.shortcut {
                Some((column, it))
                    if it.write(record, window, column, context, &field.slot, &mut draft) => {}
                Some((column, _)) => read_column(field, source, column, &mut draft, context)?,
                None if field.ty.is_list => read_list(field, source, &mut draft, context)?,
                None => read_derived(field, source, &mut draft, context)?,
            }
        }
        let Some((position, time)) = shape.time else {
            return Ok(Decoded::Row(id, Timestamp::MIN));
        };
        let field = &shape.fields[position];
        let count = field.slot.integer(draft.words);
        if std::mem::take(&mut self.doubts_unit[shape.event]) {
            check_unit(field, count, source)?;
        }
        Ok(Decoded::Row(id, Timestamp::from_nanos(time.nanos(count))))
    }

    /// `None` if no pattern is on it.
    #[inline]
    fn shape_of(&mut self, source: Source<'_>) -> Result<Option<ShapeId>, Box<BadRow>> {
        let (event, variant) = match (source.record.expression, &mut self.recognizer) {
            (Some(expression), _) => self.layout.lines[expression],
            (None, None) => (0, None),
            (None, Some(recognizer)) => {
                let Verdict { event, warning } = recognizer.recognize(source)?;
                self.warnings.extend(warning);
                let Some(event) = event else { return Ok(None) };
                (event, None)
            }
        };
        let event = &self.layout.events[event];
        let variant = match (variant, event.variant) {
            _ if event.shapes.is_empty() => None,
            (None, Some(column)) => self.variant(source, event, column)?,
            (variant, _) => variant.or(Some(0)),
        };
        let Some(shape) = variant.map(|it| event.shapes.start + it) else { return Ok(None) };
        if self.recognizer.is_some() && source.record.expression.is_none() {
            let optional = || {
                let fields = self.layout.shapes[shape].fields.iter();
                let fields = fields.filter(|it| it.ty.is_optional || it.ty.is_list);
                fields.flat_map(|it| it.columns.iter().copied()).collect()
            };
            let unseen = self.unseen[shape].get_or_insert_with(optional);
            unseen.retain(|&column| source.get(column) == Raw::Missing);
        }
        Ok(Some(ShapeId(shape as u16)))
    }

    /// `None` for a variant that is not declared.
    #[inline]
    fn variant(
        &mut self,
        source: Source<'_>,
        event: &EventLayout,
        column: ColumnId,
    ) -> Result<Option<usize>, Box<BadRow>> {
        let raw = source.get(column);
        let text = text_of(raw).map_err(|why| source.bad(column, why))?;
        let text = match (raw, text.trim()) {
            (Raw::Missing, _) => return Err(source.absence(column)),
            (_, "") => {
                return Err(source.bad(column, "it is empty, so it names no variant".to_owned()));
            }
            (_, text) => text,
        };
        let is_known_stranger = self.strangers.contains(text);
        if is_known_stranger && self.recognizer.is_none() {
            return Ok(None);
        }
        let variant = event.variant_named(text);
        if variant.is_none() && !is_known_stranger && self.strangers.len() < MOST_STRANGERS {
            self.strangers.insert(text.to_owned());
            // Codes such as 4624 and 4625 are always near each other.
            let meant = nearest(text, event.labels.iter().map(|label| &label.text[..]))
                .filter(|_| !text.contains(|c: char| c.is_ascii_digit()));
            self.warnings.extend(meant.map(|meant| {
                let text = quoted(text);
                format!(
                    "{text} is not a variant, so such rows are passed over; did you mean `{meant}`?"
                )
            }));
        }
        Ok(variant)
    }

    /// What there is to say at the end of the input.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let unseen =
            self.unseen.iter().zip(&self.layout.shapes).flat_map(move |(columns, shape)| {
                columns.iter().flatten().map(move |column| {
                    let key = &self.layout.wanted.columns[column.0].key;
                    format!("no row of `{}` has {key}, so it was always absent", shape.ty)
                })
            });
        self.contexts.iter().filter_map(|it| it.chronology.doubt()).chain(unseen)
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
