use std::fmt;
use std::sync::Arc;

use cep_dsl::internal::model::FieldId;

use crate::value::Kept;
use crate::{EventType, Value};

/// An event whose type is declared at run time. An [`EventType`] makes one. Clones share their values.
#[derive(Clone)]
pub struct Record {
    pub(crate) ty: EventType,
    pub(crate) cells: Arc<[Kept]>,
}

impl Record {
    /// Its event and variant.
    pub fn event_type(&self) -> &EventType {
        &self.ty
    }

    /// The value of a field, if it has one of that name.
    pub fn get(&self, field: &str) -> Option<Value<'_>> {
        self.ty.fields().position(|name| name == field).map(|place| self.cells[place].get())
    }

    /// The names and values of its fields, in the order in which they are declared.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, Value<'_>)> {
        self.ty.fields().zip(self.cells.iter().map(Kept::get))
    }

    /// An integer, a `char` or the nanoseconds of a time, which has to be present.
    #[inline(always)]
    pub(crate) fn whole_number(&self, field: FieldId) -> i128 {
        match self.ty.place_of(field).map(|place| &self.cells[place]) {
            Some(&Kept::Int(number)) => number,
            Some(&Kept::Char(letter)) => u32::from(letter).into(),
            _ => self.read(field).integer(),
        }
    }

    #[inline(always)]
    pub(crate) fn read(&self, field: FieldId) -> Value<'_> {
        match self.ty.place_of(field) {
            Some(place) => self.cells[place].get(),
            None => Value::None,
        }
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.fields().eq(other.fields())
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut record = f.debug_struct(&self.ty.to_string());
        for (name, value) in self.fields() {
            record.field(name, &format_args!("{value}"));
        }
        record.finish()
    }
}
