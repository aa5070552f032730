//! The normal form of events, enums and types.

use super::words::{self, list};
use crate::model::{EnumId, EventId, Scalar, Schema, Type};

impl Schema {
    pub fn normal_enum(&self, id: EnumId) -> String {
        let variants = self.enums[id].variants.values().iter().map(|(_, name)| name.text.clone());
        format!("{} {{ {} }}", self.enums[id].header.name.text, list(variants))
    }

    pub(super) fn normal_type(&self, ty: Type) -> String {
        let scalar = match ty.scalar {
            Scalar::Enum(id) => self.normal_enum(id),
            other => words::scalar(self, other),
        };
        scalar + if ty.optional { "?" } else { "" }
    }

    /// The normal form of an event, which leaves out its name.
    pub fn normal_event(&self, id: EventId) -> String {
        let event = &self.events[id];
        let fields = |variant| {
            let fields = event.fields_of(variant).into_iter().map(|(id, _)| &event.fields[id]);
            list(fields.map(|field| format!("{}: {}", field.name, self.normal_type(field.ty))))
        };
        let variants = event
            .variants
            .iter()
            .map(|(id, it)| format!("{} {{ {} }}", it.name.text, fields(Some(id))));
        format!(
            "{{ {} }}",
            if event.variants.values().is_empty() { fields(None) } else { list(variants) }
        )
    }
}
