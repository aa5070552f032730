//! What has to be read for an event: its fields, their types, and where they are found.

use anyhow::{Context, Result};
use cep_dsl::internal::model::{Event, FieldId, Id, Pattern, Schema, Source, VariantId};
use cep_dsl::internal::plan::EventTime;
use cep_dsl::internal::vocabulary::ColumnName;
use cep_dynamic::packing::Slot;
use cep_dynamic::{EventType, PatternSet};
use regex::Regex;

use super::batch::ShapeId;
use super::shortcut::Shortcut;
use super::value::{Notation, ValueType};
use crate::input::records::names::{self, Fit};
use crate::input::records::{Column, ColumnId, Key, Wanted};

pub struct Layout {
    /// One for each variant, or the event's only one.
    pub shapes: Vec<Shape>,
    pub wanted: Wanted,
    pub time: Option<EventTime>,
    /// The time is an integer whose unit the pattern leaves unsaid.
    pub lacks_unit: bool,
    /// How many different fields the shapes have.
    pub field_count: usize,
}

pub struct Shape {
    pub ty: EventType,
    pub blank_words: Vec<u64>,
    /// The variant's name, or the text after its `from`.
    pub label: String,
    is_label_exact: bool,
    pub fields: Vec<Field>,
    pub time_position: Option<usize>,
}

pub struct Field {
    pub id: FieldId,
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

impl Layout {
    pub fn new(
        schema: &Schema,
        pattern: &Pattern,
        set: &PatternSet,
        variant_field: &str,
        notation: &Notation,
    ) -> Result<Self> {
        let (event, time) = (&schema.events[pattern.event], EventTime::new(pattern.settings.time));
        let variants = event.variants.values();
        let of_variants = Vec::from_iter(variants.iter().filter_map(|it| it.matching.as_deref()));
        let expressions = event.matching.as_deref().into_iter().chain(of_variants.iter().copied());
        let mut layout = Self {
            shapes: Vec::new(),
            wanted: Wanted {
                columns: Vec::new(),
                variant: None,
                expressions: expressions.map(compile).collect::<Result<_>>()?,
                has_expression_for_each_variant: !of_variants.is_empty(),
            },
            time,
            lacks_unit: time.is_some_and(|it| it.unit.is_some()) && !pattern.settings.states_unit,
            field_count: event.fields.values().len(),
        };
        if variants.is_empty() {
            layout.add_shape(schema, set, event, None, notation)?;
            return Ok(layout);
        }
        let named = Column::optional(Key::Name(variant_field.to_owned()));
        let column = Column {
            position: Some(0),
            declaration: variant_field.to_owned(),
            is_optional: false,
            is_needed: true,
            ..named
        };
        layout.wanted.variant = Some(layout.add_column(column));
        (0..variants.len()).try_for_each(|it| {
            layout.add_shape(schema, set, event, Some(VariantId::new(it)), notation)
        })?;
        Ok(layout)
    }

    fn add_shape(
        &mut self,
        schema: &Schema,
        set: &PatternSet,
        event: &Event,
        id: Option<VariantId>,
        notation: &Notation,
    ) -> Result<()> {
        let (declared, name, variant) =
            (event.fields_of(id), &event.header.name, id.map(|id| &event.variants[id]));
        let path = variant.map_or_else(|| name.to_string(), |it| format!("{name}::{}", it.name));
        let (event_type, mut fields) = (set.event_type(&path)?, Vec::new());
        // Without a header, the variant's name comes first.
        let positions = usize::from(id.is_some())..;
        for ((&(field, source), position), slot) in
            declared.iter().zip(positions).zip(event_type.__slots())
        {
            let ty = ValueType::of_field(schema, &event.fields[field], source);
            let columns = columns_of(source, &ty, position, notation).into_iter();
            let columns = columns.map(|it| {
                self.add_column(Column { is_needed: it.is_needed && id.is_none(), ..it })
            });
            let (columns, matching) =
                (Vec::from_iter(columns), source.matching.as_deref().map(compile).transpose()?);
            let is_whole = columns.len() == 1 && matching.is_none() && !ty.is_list;
            let shortcut = is_whole.then(|| (columns[0], Shortcut::of(&ty)));
            fields.push(Field { id: field, columns, matching, ty, shortcut, slot });
        }
        self.shapes.push(Shape {
            blank_words: event_type.__blank_words(),
            ty: event_type,
            label: variant
                .map_or_else(String::new, |it| it.label.as_ref().unwrap_or(&it.name.text).clone()),
            is_label_exact: variant.is_some_and(|it| it.label.is_some()),
            fields,
            time_position: declared
                .iter()
                .position(|&(id, _)| Some(id) == self.time.map(|it| it.field)),
        });
        Ok(())
    }

    /// Variants that read a column in the same way share it.
    fn add_column(&mut self, column: Column) -> ColumnId {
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

    /// `None` for a variant that is not declared.
    #[inline]
    pub fn shape_named(&self, text: &str) -> Option<ShapeId> {
        let position = self.shapes.iter().position(|shape| shape.label == text).or_else(|| {
            let labels =
                self.shapes.iter().map(|it| if it.is_label_exact { "" } else { &it.label[..] });
            let fits =
                |label: &&str| !label.is_empty() && names::fit(label, text) >= Some(Fit::Distant);
            let mut alike = labels.enumerate().filter(|(_, label)| fits(label));
            alike.next().filter(|_| alike.next().is_none()).map(|(position, _)| position)
        });
        position.map(|position| ShapeId(position as u16))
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
        Column {
            key,
            position,
            declaration,
            is_optional,
            takes_list,
            is_needed: !is_optional,
            test,
        }
    };
    match &source.columns[..] {
        [] => vec![column(None)],
        names => names.iter().map(Some).map(column).collect(),
    }
}
