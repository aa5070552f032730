//! Declared events, from which records are made.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Event, EventId, FieldId, Id, Scalar, VariantId};

use crate::value::Kept;
use crate::{Error, Record, Value};

/// A declared event, or one variant of it, from [`PatternSet::event_type`](crate::PatternSet::event_type).
///
/// ```
/// use cep_dynamic::{PatternSet, Value};
///
/// let mut rules = PatternSet::new();
/// rules.add("event Login { user: str, port: u16?, at: i64 }")?;
/// let login = rules.event_type("Login")?;
///
/// let record = login.record_by_name([("user", "ann".into()), ("at", 5.into())])?;
/// assert_eq!(record.get("port"), Some(Value::None));
/// assert_eq!(record, login.record(["ann".into(), Value::None, 5.into()])?);
///
/// let error = login.record(["ann".into(), 70_000.into(), 5.into()]).unwrap_err();
/// assert_eq!(error.to_string(), "the field `port: u16?` of `Login` cannot hold 70000");
/// # Ok::<(), cep_dynamic::Error>(())
/// ```
#[derive(Clone)]
pub struct EventType(Arc<Layout>);

struct Layout {
    declaration: Declaration,
    variant: Option<VariantId>,
    /// In the order of their declarations.
    fields: Vec<FieldId>,
    /// For each of `fields`, its range if it is an integer.
    ranges: Vec<Option<RangeInclusive<i128>>>,
    /// For each of the event's fields that this variant has, its place in `fields`.
    places: Vec<Option<usize>>,
}

/// An event with all its variants. Two are equal if they declare the same.
#[derive(Clone)]
pub(crate) struct Declaration {
    program: Arc<Program>,
    id: EventId,
    normal_form: Arc<str>,
}

impl Declaration {
    pub(crate) fn new(program: &Arc<Program>, id: EventId) -> Self {
        Self { program: program.clone(), id, normal_form: program.schema.normal_event(id).into() }
    }

    #[inline]
    pub(crate) fn event(&self) -> &Event {
        &self.program.schema.events[self.id]
    }

    pub(crate) fn name(&self) -> &str {
        &self.event().header.name.text
    }
}

impl PartialEq for Declaration {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.normal_form, &other.normal_form)
            || (self.normal_form == other.normal_form && self.name() == other.name())
    }
}

impl EventType {
    pub(crate) fn new(declaration: &Declaration, variant: Option<VariantId>) -> Self {
        let event = declaration.event();
        let fields: Vec<FieldId> = event.fields_of(variant).into_iter().map(|(id, _)| id).collect();
        let places =
            event.fields.iter().map(|(id, _)| fields.iter().position(|&it| it == id)).collect();
        let range = |&id: &FieldId| match event.fields[id].ty.scalar {
            Scalar::Int(int) => Some(int.range().least..=int.range().greatest),
            _ => None,
        };
        let ranges = fields.iter().map(range).collect();
        Self(Arc::new(Layout { declaration: declaration.clone(), variant, fields, ranges, places }))
    }

    /// One for each variant, or one for an event without variants.
    #[cfg(feature = "serde")]
    pub(crate) fn all(declaration: &Declaration) -> Vec<Self> {
        let variants = &declaration.event().variants;
        let whole = variants.values().is_empty().then_some(None);
        variants
            .iter()
            .map(|(id, _)| Some(id))
            .chain(whole)
            .map(|variant| Self::new(declaration, variant))
            .collect()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn field_ids(&self) -> &[FieldId] {
        &self.0.fields
    }

    /// The event's name.
    pub fn name(&self) -> &str {
        self.0.declaration.name()
    }

    /// The variant's name, if the event has variants.
    pub fn variant(&self) -> Option<&str> {
        Some(&self.0.declaration.event().variants[self.0.variant?].name.text)
    }

    /// The names of the fields, in the order in which they are declared.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.fields.iter().map(|&id| &self.0.declaration.event().fields[id].name[..])
    }

    /// Makes a record from a value for each field, in order. A float takes any number, and an enum
    /// the name of a variant as text.
    ///
    /// # Errors
    ///
    /// If there are too few or too many values, or one does not fit its field's type.
    pub fn record<'a>(&self, values: impl IntoIterator<Item = Value<'a>>) -> Result<Record, Error> {
        let (declaration, mut values) = (&self.0.declaration, values.into_iter());
        let (event, schema) = (declaration.event(), &declaration.program.schema);
        // Filling in place spares each value two copies.
        let mut cells: Arc<[Kept]> = self.0.fields.iter().map(|_| Kept::None).collect();
        let blanks = Arc::get_mut(&mut cells).expect("they are not shared yet");
        for ((cell, &id), range) in blanks.iter_mut().zip(&self.0.fields).zip(&self.0.ranges) {
            let value = values.next().ok_or_else(|| self.misfit(id, None))?;
            match (value, range) {
                (Value::Int(number), Some(range)) if range.contains(&number) => {
                    *cell = Kept::Int(number)
                }
                _ => match value.fitted(event.fields[id].ty, schema) {
                    Some(fitted) => *cell = Kept::new(fitted),
                    None => return Err(self.misfit(id, Some(value))),
                },
            }
        }
        if values.next().is_some() {
            let count = self.0.fields.len();
            return Err(Error(format!(
                "there are more values than the {count} fields of `{self}`"
            )));
        }
        Ok(Record { ty: self.clone(), cells })
    }

    /// Makes a record from the names of fields and their values. A `T?` may be left out.
    ///
    /// # Errors
    ///
    /// If a field is unknown, missing or given twice, or a value does not fit its type.
    pub fn record_by_name<'a, 'b>(
        &self,
        fields: impl IntoIterator<Item = (&'b str, Value<'a>)>,
    ) -> Result<Record, Error> {
        let mut values = vec![None; self.0.fields.len()];
        for (name, value) in fields {
            let place = self.fields().position(|known| known == name);
            let place = place.ok_or_else(|| Error::unknown("field", name, self.fields()))?;
            if values[place].replace(value).is_some() {
                return Err(Error(format!("the field `{name}` of `{self}` is given twice")));
            }
        }
        self.record(values.into_iter().map(|value| value.unwrap_or(Value::None)))
    }

    #[cold]
    fn misfit(&self, id: FieldId, value: Option<Value<'_>>) -> Error {
        let field = &self.0.declaration.event().fields[id];
        let (name, ty) = (&field.name, field.ty.name(&self.0.declaration.program.schema));
        Error(match value {
            None | Some(Value::None) => {
                format!("the field `{name}: {ty}` of `{self}` has no value")
            }
            Some(value) => format!("the field `{name}: {ty}` of `{self}` cannot hold {value}"),
        })
    }

    #[inline]
    pub(crate) fn declaration(&self) -> &Declaration {
        &self.0.declaration
    }

    #[inline]
    pub(crate) fn variant_id(&self) -> Option<VariantId> {
        self.0.variant
    }

    #[inline]
    pub(crate) fn place_of(&self, field: FieldId) -> Option<usize> {
        self.0.places[field.index()]
    }
}

/// As `Login` or `Order::Paid`.
impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.variant().map_or(Ok(()), |variant| write!(f, "::{variant}"))
    }
}

impl fmt::Debug for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EventType({self})")
    }
}

impl PartialEq for EventType {
    fn eq(&self, other: &Self) -> bool {
        self.0.declaration == other.0.declaration && self.0.variant == other.0.variant
    }
}
