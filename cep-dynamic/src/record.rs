//! Records, and how they are made.
//!
//! A record is one pointer, so the runtime moves it for nothing and patterns share it. The thread that
//! drops its last clone keeps the contents as a spare, and writes its next record over them. A steady
//! stream of one event so costs no allocation and no atomic operation.

use std::fmt;
use std::hint::black_box;
use std::ops::Deref;

use smallvec::SmallVec;
use triomphe::{Arc, UniqueArc};

use crate::declaration::Field;
use crate::error::Error;
use crate::event_type::EventType;
use crate::layout::VARIANT_WORD;
use crate::row::Row;
use crate::spares::{Spare, Spares};
use crate::value::{HasFields, Value};

/// In bytes, which is what 1 KiB of text may grow a row to. A row with room for more is not kept, or a
/// small record might hold on to it for long.
const MOST_SPARE_TEXT: usize = 2048;

thread_local! {
    static SPARES: Spares<Contents> = const { Spares::new() };
}

/// An event whose type is declared at run time. An [`EventType`] makes one. Clones share their values.
#[derive(Clone)]
pub struct Record(
    /// `None` only while it is being dropped.
    Option<Arc<Contents>>,
);

pub(crate) struct Contents {
    ty: EventType,
    row: Row,
    next_spare: Option<UniqueArc<Self>>,
}

/// Nearly all that is read of an event is in its row.
impl Deref for Contents {
    type Target = Row;

    #[inline(always)]
    fn deref(&self) -> &Row {
        &self.row
    }
}

impl HasFields for Contents {
    fn name(&self) -> &str {
        self.ty.name()
    }

    fn variant(&self) -> Option<&str> {
        self.ty.variant()
    }

    #[inline]
    fn get(&self, field: &str) -> Option<Value<'_>> {
        let field = self.ty.declared_fields().iter().find(|it| it.name == field)?;
        Some(field.column.value(&self.row))
    }
}

impl Spare for Contents {
    type Pointer = UniqueArc<Self>;

    #[inline(always)]
    fn next(&mut self) -> &mut Option<UniqueArc<Self>> {
        &mut self.next_spare
    }
}

impl Contents {
    /// Contents of this type, whose fields are yet to be written.
    #[inline(always)]
    fn blank(ty: &EventType) -> UniqueArc<Self> {
        let mut contents = match Spares::take(&SPARES) {
            Some(spare) if spare.ty.declaration.is(&ty.declaration) => spare,
            other => Self::adapted(other, ty),
        };
        contents.row.forget_texts();
        if let Some(variant) = ty.variant {
            contents.ty.variant = ty.variant;
            contents.row.set_word(VARIANT_WORD, variant.into());
        }
        contents
    }

    #[inline(never)]
    fn adapted(spare: Option<UniqueArc<Self>>, ty: &EventType) -> UniqueArc<Self> {
        let mut contents = match spare {
            Some(mut spare) => {
                spare.ty = ty.clone();
                spare
            }
            None => UniqueArc::new(Self { ty: ty.clone(), row: Row::default(), next_spare: None }),
        };
        contents.row.resize(ty.declaration.width());
        contents
    }
}

impl Record {
    /// Its event and variant.
    #[inline]
    pub fn event_type(&self) -> &EventType {
        &self.contents().ty
    }

    /// The value of a field, if it has one of that name.
    #[inline]
    pub fn get(&self, field: &str) -> Option<Value<'_>> {
        self.contents().get(field)
    }

    /// The names and values of its fields, in the order in which they are declared.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, Value<'_>)> {
        let fields = self.event_type().declared_fields().iter();
        fields.map(|field| (&field.name[..], field.column.value(self.row())))
    }

    /// Clones give the same address.
    #[inline(always)]
    pub(crate) fn row(&self) -> &Row {
        &self.contents().row
    }

    #[inline(always)]
    pub(crate) fn contents(&self) -> &Contents {
        self.0.as_ref().expect("only `drop` takes them")
    }
}

impl Drop for Record {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(contents) = self.0.take() {
            retire(contents);
        }
    }
}

#[inline(never)]
fn retire(contents: Arc<Contents>) {
    if let Ok(contents) = Arc::try_unique(contents)
        && contents.row.text_capacity() <= MOST_SPARE_TEXT
    {
        Spares::give(&SPARES, contents);
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.event_type() == other.event_type() && self.fields().eq(other.fields())
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut record = f.debug_struct(&self.event_type().to_string());
        for (name, value) in self.fields() {
            record.field(name, &format_args!("{value}"));
        }
        record.finish()
    }
}

impl EventType {
    /// Makes a record from a value for each field, in order. A float takes any number, an enum
    /// the name of a variant as text, an `ip` its text, and a list a lone value.
    ///
    /// # Errors
    ///
    /// If there are too few or too many values, or one does not fit its field's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record<'a>(&self, values: impl IntoIterator<Item = Value<'a>>) -> Result<Record, Error> {
        // With the first few values taken at once and spelled out, the compiler sees the kind of each,
        // and an array of them is never built.
        let mut values = values.into_iter().fuse();
        let mut next = || values.next();
        let head = [next(), next(), next(), next(), next(), next(), next(), next()];
        let (mut contents, fields) = (Contents::blank(self), self.declared_fields());
        let mut given = 0;
        macro_rules! write_each {
            ($($index:literal)*) => {$(
                if let Some(value) = head[$index] {
                    self.write(fields.get($index), &mut contents.row, value)?;
                    given = $index + 1;
                }
            )*};
        }
        write_each!(0 1 2 3 4 5 6 7);
        if given == head.len() {
            for value in values {
                self.write(fields.get(given), &mut contents.row, value)?;
                given += 1;
            }
        }
        match fields.get(given) {
            Some(field) => Err(self.misfit(field, Value::None)),
            None => Ok(Record(Some(contents.shareable()))),
        }
    }

    /// Makes a record from what has been [packed](crate::packing) for this type.
    #[doc(hidden)]
    #[inline]
    pub fn __unpack(&self, words: &[u64], texts: &str) -> Record {
        let mut contents = Contents::blank(self);
        contents.row.fill(words, texts);
        Record(Some(contents.shareable()))
    }

    /// Makes a record from the names of fields and their values. A `T?` or a list may be left out.
    ///
    /// # Errors
    ///
    /// If a field is unknown, missing or given twice, or a value does not fit its type.
    pub fn record_by_name<'a, 'b>(
        &self,
        fields: impl IntoIterator<Item = (&'b str, Value<'a>)>,
    ) -> Result<Record, Error> {
        let mut values: SmallVec<[_; 16]> = self.fields().map(|_| None).collect();
        for (name, value) in fields {
            let index = self.fields().position(|known| known == name);
            let index = index.ok_or_else(|| Error::unknown("field", name, self.fields()))?;
            if values[index].replace(value).is_some() {
                return Err(Error(format!("the field `{name}` of `{self}` is given twice")));
            }
        }
        self.record(values.iter().map(|value| value.unwrap_or(Value::None)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(&self, field: Option<&Field>, row: &mut Row, value: Value<'_>) -> Result<(), Error> {
        let Some(field) = field else { return Err(self.too_many_values()) };
        if field.column.write_plain(row, value) {
            return Ok(());
        }
        // `black_box` makes a copy, so that only this way needs the value in memory.
        self.write_converted(field, row, black_box(value))
    }

    #[inline(never)]
    fn write_converted(&self, field: &Field, row: &mut Row, value: Value<'_>) -> Result<(), Error> {
        field.column.write(row, value).ok_or_else(|| self.misfit(field, value))
    }

    #[cold]
    fn too_many_values(&self) -> Error {
        Error(format!("there are more values than the {} fields of `{self}`", self.fields().len()))
    }

    #[cold]
    fn misfit(&self, field: &Field, value: Value<'_>) -> Error {
        let (name, ty) = (&field.name, field.column.domain.ty.name(self.declaration.schema()));
        Error(match value {
            Value::None => format!("the field `{name}: {ty}` of `{self}` has no value"),
            _ => format!("the field `{name}: {ty}` of `{self}` cannot hold {value}"),
        })
    }
}
