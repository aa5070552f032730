//! A declared event with all its variants.

use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Event, EventId, Schema};

use crate::layout::{Layout, variants_of};
use crate::row::Column;

/// Two are equal if they declare the same.
#[derive(Clone)]
pub(crate) struct Declaration(Arc<Declared>);

struct Declared {
    program: Arc<Program>,
    id: EventId,
    normal_form: String,
    width: usize,
    /// For each variant, or for the event if it has none, in the order of their declarations.
    fields: Vec<Vec<Field>>,
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) column: Column,
}

impl Declaration {
    pub(crate) fn new(program: &Arc<Program>, id: EventId) -> Self {
        let (schema, event) = (&program.schema, &program.schema.events[id]);
        let layout = Layout::new(event, schema);
        let field =
            |id| Field { name: event.fields[id].name.clone(), column: layout.column(id).clone() };
        let fields = variants_of(event)
            .map(|variant| event.fields_of(variant).into_iter().map(|(id, _)| field(id)).collect());
        Self(Arc::new(Declared {
            program: program.clone(),
            id,
            normal_form: schema.normal_event(id),
            width: layout.width,
            fields: fields.collect(),
        }))
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.0.program.schema
    }

    pub(crate) fn event(&self) -> &Event {
        &self.schema().events[self.0.id]
    }

    pub(crate) fn name(&self) -> &str {
        &self.event().header.name.text
    }

    /// The words of a record's row.
    pub(crate) fn width(&self) -> usize {
        self.0.width
    }

    /// `variant` is 0 for an event without variants.
    #[inline]
    pub(crate) fn fields(&self, variant: usize) -> &[Field] {
        &self.0.fields[variant]
    }

    /// Whether one is a clone of the other, which is quicker to tell than equality.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Declaration {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || (self.name() == other.name() && self.0.normal_form == other.0.normal_form)
    }
}
