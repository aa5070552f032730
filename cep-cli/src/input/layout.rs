//! What has to be read for an event: its fields, their types, and where they are found.

use cep_dsl::internal::model::{Event, Id, Schema, VariantId};
use cep_dsl::internal::plan::EventTime;
use cep_dynamic::{Timestamp, Value};

use super::cell::{self, CellType};
use crate::text::quoted;

pub struct Layout {
    /// One for each variant, or the event's only one.
    pub shapes: Vec<Shape>,
    time: Option<EventTime>,
}

/// An index into [`Layout::shapes`].
#[derive(Clone, Copy, Default)]
pub struct ShapeId(pub usize);

pub struct Shape {
    /// As `Login` or `Order::Paid`.
    pub path: String,
    pub variant: Option<String>,
    pub fields: Vec<Field>,
    time_position: Option<usize>,
}

pub struct Field {
    /// The column, or the JSON path.
    pub source: String,
    pub ty: CellType,
}

impl Layout {
    pub fn new(schema: &Schema, event: &Event, time: Option<EventTime>) -> Self {
        let shape = |id| Shape::new(schema, event, id, time);
        let shapes = match event.variants.values().len() {
            0 => vec![shape(None)],
            count => (0..count).map(|index| shape(Some(VariantId::new(index)))).collect(),
        };
        Self { shapes, time }
    }

    pub fn has_variants(&self) -> bool {
        self.shapes[0].variant.is_some()
    }

    pub fn shape_named(&self, text: &str) -> Result<ShapeId, String> {
        let variants = self.shapes.iter().filter_map(|shape| shape.variant.as_deref());
        cell::variant(text.trim(), variants)
            .map(ShapeId)
            .map_err(|advice| format!("{} is not a variant; {advice}", quoted(text)))
    }

    /// The event time of a row, given a way to read its fields.
    pub fn time_of<'a>(&self, shape: ShapeId, field: impl Fn(usize) -> Value<'a>) -> Timestamp {
        let position = self.shapes[shape.0].time_position;
        position.and_then(|at| instant(self.time?, field(at))).unwrap_or(Timestamp::MIN)
    }
}

impl Shape {
    fn new(schema: &Schema, event: &Event, id: Option<VariantId>, time: Option<EventTime>) -> Self {
        let (declared, name) = (event.fields_of(id), &event.header.name);
        let variant = id.map(|id| event.variants[id].name.text.clone());
        let fields = declared.iter().map(|&(id, source)| Field {
            source: source.column.clone().unwrap_or_else(|| event.fields[id].name.clone()),
            ty: CellType::new(schema, event.fields[id].ty, source.format.as_deref()),
        });
        Self {
            path: variant.as_ref().map_or_else(|| name.to_string(), |it| format!("{name}::{it}")),
            variant,
            fields: fields.collect(),
            time_position: declared.iter().position(|&(id, _)| Some(id) == time.map(|it| it.field)),
        }
    }
}

/// What the value of the time's field stands for.
pub fn instant(time: EventTime, value: Value<'_>) -> Option<Timestamp> {
    match value {
        Value::Int(count) => Some(Timestamp::from_nanos(time.nanos(count))),
        Value::Timestamp(instant) => Some(instant),
        _ => None,
    }
}
