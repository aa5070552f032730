//! What has to be read from an input: the fields of its events, their types, and where they are found.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use cep_dsl::internal::model::{Event, Id, Schema, Settings, Source, VariantId};
use cep_dsl::internal::plan::EventTime;
use cep_dsl::internal::vocabulary::ColumnName;
use cep_dynamic::packing::Slot;
use cep_dynamic::{EventType, PatternSet};
use regex::Regex;

use super::batch::ShapeId;
use super::shortcut::Shortcut;
use super::value::{Notation, ValueType};
use crate::input::records::names::{self, Fit};
use crate::input::records::{Column, ColumnId, Key, Mixture, Wanted, WantedEvent};

/// The times of all events are one column's worth of history, so they share this context.
pub const TIME_CONTEXT: usize = 0;

#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub schema: &'a Schema,
    pub event: &'a Event,
    /// Those of the pattern whose time orders its rows. `None` if no pattern is on it.
    pub settings: Option<&'a Settings>,
}

/// The columns that say what a record is.
#[derive(Clone, Copy)]
pub struct Tags<'a> {
    pub variant: &'a str,
    pub event: Option<&'a str>,
}

/// The event that a record is, if it has its fields and does not say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Presumption {
    pub event: usize,
    /// The file's name says so.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Layout {
    /// In the order of those of the [`Mixture`], if there is one.
    pub events: Vec<EventLayout>,
    pub shapes: Vec<Shape>,
    /// The shape of all records, if nothing has to be looked at for it.
    pub only: Option<ShapeId>,
    pub wanted: Wanted,
    /// For each wanted expression: its event, and its variant if it is for one.
    pub lines: Vec<(usize, Option<usize>)>,
    pub context_count: usize,
    pub is_presumption_named: bool,
    /// Whether the user has said which column names the event.
    pub is_tag_stated: bool,
}

pub struct EventLayout {
    /// One for each variant, or the event's only one. None if no pattern is on it.
    pub shapes: Range<usize>,
    /// The column that names the variant.
    pub variant: Option<ColumnId>,
    pub labels: Vec<Label>,
    /// The time is an integer whose unit the pattern leaves unsaid.
    pub lacks_unit: bool,
}

/// A variant's name, or the text after its `from`.
pub struct Label {
    pub text: String,
    is_exact: bool,
}

pub struct Shape {
    pub event: usize,
    pub ty: EventType,
    pub blank_words: Vec<u64>,
    pub fields: Vec<Field>,
    /// With the position of its field.
    pub time: Option<(usize, EventTime)>,
}

pub struct Field {
    /// Where the decoder keeps what its earlier values tell.
    pub context: usize,
    /// At least one. Their texts are joined by spaces.
    pub columns: Vec<ColumnId>,
    /// Its first group is cut from that text.
    pub matching: Option<Regex>,
    pub ty: ValueType,
    /// For a single value that is one whole column.
    pub shortcut: Option<(ColumnId, Shortcut)>,
    pub slot: Slot,
}

fn compile(expression: &str) -> Result<Regex> {
    Regex::new(expression)
        .with_context(|| format!("cannot use the regular expression {expression:?}"))
}

impl<'a> Declared<'a> {
    pub fn name(&self) -> &'a str {
        &self.event.header.name.text
    }
}

impl Layout {
    /// For an input of one event.
    pub fn of_one(
        event: Declared<'_>,
        set: &PatternSet,
        tags: Tags<'_>,
        notation: &Notation,
    ) -> Result<Self> {
        let mut layout = Self { context_count: TIME_CONTEXT + 1, ..Self::default() };
        let WantedEvent { needed, .. } = layout.add_event(event, set, tags, notation)?;
        let EventLayout { variant, ref shapes, .. } = layout.events[0];
        layout.only = (variant.is_none() && !shapes.is_empty()).then(ShapeId::default);
        layout.wanted.variant = variant;
        for column in variant.map_or(needed, |column| vec![column]) {
            layout.wanted.columns[column.0].is_needed = true;
        }
        Ok(layout)
    }

    /// For an input in which each record may be of any of these events.
    pub fn of_any(
        events: &[Declared<'_>],
        presumption: Option<Presumption>,
        set: &PatternSet,
        tags: Tags<'_>,
        notation: &Notation,
    ) -> Result<Self> {
        let mut layout = Self {
            context_count: TIME_CONTEXT + 1,
            is_presumption_named: presumption.is_some_and(|it| it.is_named),
            is_tag_stated: tags.event.is_some(),
            ..Self::default()
        };
        let names = tags.event.map_or(vec!["event", tags.variant], |stated| vec![stated]);
        // The tags are added as columns of a mixture, so that events share them.
        layout.wanted.mixture = Some(Mixture::default());
        let columns = names.iter().map(|name| layout.add_column(tag_column(name))).collect();
        let events = events.iter().map(|&event| layout.add_event(event, set, tags, notation));
        let (events, presumed) = (events.collect::<Result<_>>()?, presumption.map(|it| it.event));
        layout.wanted.mixture = Some(Mixture { events, presumed, tags: columns });
        Ok(layout)
    }

    fn add_event(
        &mut self,
        declared: Declared<'_>,
        set: &PatternSet,
        tags: Tags<'_>,
        notation: &Notation,
    ) -> Result<WantedEvent> {
        let (Declared { event, settings, .. }, position) = (declared, self.events.len());
        let (variants, first_expression) = (event.variants.values(), self.lines.len());
        let of_variants = variants.iter().enumerate().map(|(at, it)| (Some(at), &it.matching));
        for (variant, expression) in [(None, &event.matching)].into_iter().chain(of_variants) {
            let Some(expression) = expression else { continue };
            self.wanted.expressions.push(compile(expression)?);
            self.lines.push((position, variant));
        }
        let variant = (!variants.is_empty()).then(|| self.add_column(tag_column(tags.variant)));
        let mut wanted = WantedEvent {
            name: declared.name().to_owned(),
            columns: Vec::from_iter(variant),
            needed: Vec::from_iter(variant),
            expressions: first_expression..self.lines.len(),
        };
        let first_shape = self.shapes.len();
        let ids = (0..variants.len()).map(|it| Some(VariantId::new(it)));
        for id in ids.chain(variants.is_empty().then_some(None)) {
            self.add_shape(declared, id, &mut wanted, set, notation)?;
        }
        ensure!(
            self.shapes.len() <= usize::from(u16::MAX),
            "there are too many events and variants"
        );
        self.context_count += event.fields.values().len();
        let labels = variants.iter().map(|it| Label {
            text: it.label.as_ref().unwrap_or(&it.name.text).clone(),
            is_exact: it.label.is_some(),
        });
        let has_no_unit = |it: &Settings| {
            EventTime::new(it.time).is_some_and(|time| time.unit.is_some()) && !it.states_unit
        };
        self.events.push(EventLayout {
            shapes: first_shape..self.shapes.len(),
            variant,
            labels: labels.collect(),
            lacks_unit: settings.is_some_and(has_no_unit),
        });
        Ok(wanted)
    }

    /// Of an event that no pattern is on, only the columns are added, by which it is known.
    fn add_shape(
        &mut self,
        Declared { schema, event, settings }: Declared<'_>,
        id: Option<VariantId>,
        wanted: &mut WantedEvent,
        set: &PatternSet,
        notation: &Notation,
    ) -> Result<()> {
        let (declared, mut each) = (event.fields_of(id), Vec::new());
        // Without a header, the variant's name comes first.
        for (&(field, source), position) in declared.iter().zip(usize::from(id.is_some())..) {
            let ty = ValueType::of_field(schema, &event.fields[field], source);
            let columns = columns_of(source, &ty, position, notation).into_iter();
            let columns = Vec::from_iter(columns.map(|it| self.add_column(it)));
            wanted.columns.extend(&columns);
            if id.is_none() && !ty.is_optional && !ty.is_list {
                wanted.needed.extend(&columns);
            }
            each.push((field, source, ty, columns));
        }
        let Some(settings) = settings else { return Ok(()) };
        let (name, time) = (&event.header.name, EventTime::new(settings.time));
        let path = id
            .map_or_else(|| name.to_string(), |id| format!("{name}::{}", event.variants[id].name));
        let (event_type, mut fields) = (set.event_type(&path)?, Vec::new());
        let is_time = |field| time.is_some_and(|it| it.field == field);
        for ((field, source, ty, columns), slot) in each.into_iter().zip(event_type.__slots()) {
            let matching = source.matching.as_deref().map(compile).transpose()?;
            let is_whole = columns.len() == 1 && matching.is_none() && !ty.is_list;
            let shortcut = is_whole.then(|| (columns[0], Shortcut::of(&ty)));
            let context =
                if is_time(field) { TIME_CONTEXT } else { self.context_count + field.index() };
            fields.push(Field { context, columns, matching, ty, shortcut, slot });
        }
        self.shapes.push(Shape {
            event: self.events.len(),
            blank_words: event_type.__blank_words(),
            ty: event_type,
            fields,
            time: declared.iter().position(|&(field, _)| is_time(field)).zip(time),
        });
        Ok(())
    }

    /// Variants and events that read a column in the same way share it.
    fn add_column(&mut self, mut column: Column) -> ColumnId {
        if self.wanted.mixture.is_some() && column.name().is_some() {
            column.position = None;
        }
        let columns = &mut self.wanted.columns;
        let is_same = |it: &Column| {
            (&it.key, it.position, &it.declaration)
                == (&column.key, column.position, &column.declaration)
        };
        ColumnId(columns.iter().position(is_same).unwrap_or_else(|| {
            columns.push(column);
            columns.len() - 1
        }))
    }
}

impl EventLayout {
    /// `None` for a variant that is not declared.
    #[inline]
    pub fn variant_named(&self, text: &str) -> Option<usize> {
        self.labels.iter().position(|label| label.text == text).or_else(|| {
            let fits =
                |it: &Label| !it.is_exact && names::fit(&it.text, text) >= Some(Fit::Distant);
            let mut alike = self.labels.iter().enumerate().filter(|(_, label)| fits(label));
            alike.next().filter(|_| alike.next().is_none()).map(|(position, _)| position)
        })
    }
}

fn tag_column(name: &str) -> Column {
    Column {
        position: Some(0),
        declaration: name.to_owned(),
        is_optional: false,
        ..Column::optional(Key::Name(name.to_owned()))
    }
}

fn columns_of(
    source: &Source,
    ty: &ValueType,
    position: usize,
    notation: &Notation,
) -> Vec<Column> {
    let declaration = ty.declaration();
    let column = |name: Option<&ColumnName>| {
        let (key, position) = match name {
            None => (Key::Name(source.name.text.clone()), Some(position)),
            Some(ColumnName::Text(name)) => (Key::Name(name.clone()), None),
            Some(&ColumnName::Number(number)) => {
                (Key::Number(number.into()), Some(usize::from(number) - 1))
            }
        };
        let test =
            ty.test(source.columns.len() <= 1, notation).filter(|_| source.matching.is_none());
        let (declaration, is_optional) = (declaration.clone(), ty.is_optional || ty.is_list);
        let takes_list = ty.is_list;
        Column { key, position, declaration, is_optional, takes_list, is_needed: false, test }
    };
    match &source.columns[..] {
        [] => vec![column(None)],
        names => names.iter().map(Some).map(column).collect(),
    }
}
