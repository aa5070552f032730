//! The normal form of events, enums and types.

use super::words::{self, list};
use crate::model::{EnumId, EventId, LookupId, OwnTypeId, Scalar, Schema, Type};

impl Schema {
    pub fn normal_enum(&self, id: EnumId) -> String {
        let variants = self.enums[id].variants.values().iter().map(|(_, name)| name.text.clone());
        format!("{} {{ {} }}", self.enums[id].header.name.text, list(variants))
    }

    pub fn normal_own_type(&self, id: OwnTypeId) -> String {
        let (name, scalar) = (&self.own_types[id].header.name.text, self.own_types[id].scalar);
        let bounds = [(scalar.is_ordered(), " Ord"), (!scalar.borrows(), " Add")];
        format!("{name}{}", String::from_iter(bounds.into_iter().filter(|it| it.0).map(|it| it.1)))
    }

    pub fn normal_lookup(&self, id: LookupId) -> String {
        let (lookup, name) = (&self.lookups[id], |scalar| words::scalar(self, scalar));
        match lookup.value {
            Some(value) => {
                format!("{}: map<{}, {}>", lookup.header.name.text, name(lookup.key), name(value))
            }
            None => format!("{}: set<{}>", lookup.header.name.text, name(lookup.key)),
        }
    }

    pub(super) fn normal_type(&self, ty: Type) -> String {
        let scalar = match ty.scalar {
            Scalar::Enum(id) => self.normal_enum(id),
            Scalar::Own(own) => self.normal_own_type(own.id),
            other => words::scalar(self, other),
        };
        let scalar = if ty.is_list { format!("[{scalar}]") } else { scalar };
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
