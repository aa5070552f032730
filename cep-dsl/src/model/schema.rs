//! The items of a text, but for its patterns.

use super::{
    EnumId, EventId, FieldId, FunctionId, LookupId, OwnTypeId, Scalar, Table, Type, VariantId,
};
use crate::span::{Span, Spanned};
use crate::vocabulary::{Accessor, Attribute, ColumnName, Header, Name};

#[derive(Debug, Default)]
pub struct Schema {
    pub events: Table<EventId, Event>,
    pub enums: Table<EnumId, Enum>,
    pub functions: Table<FunctionId, Function>,
    pub own_types: Table<OwnTypeId, OwnType>,
    pub lookups: Table<LookupId, Lookup>,
    /// Their values are spelled out where they are used.
    pub constants: Vec<Header>,
}

#[derive(Debug)]
pub struct OwnType {
    pub header: Header,
    pub path: Span,
    pub scalar: Scalar,
}

/// A `table`.
#[derive(Debug)]
pub struct Lookup {
    pub header: Header,
    pub key: Scalar,
    /// `None` for a set.
    pub value: Option<Scalar>,
}

#[derive(Debug)]
pub struct Event {
    pub header: Header,
    /// The path of the user's own type.
    pub path: Option<Span>,
    /// The regular expression that reads it from a line of text.
    pub matching: Option<String>,
    pub variants: Table<VariantId, Variant>,
    pub fields: Table<FieldId, Field>,
    /// If it is no declaration, but what one pattern is given of another's `emit`. It then has the name
    /// and the fields of that, and last a field for the time.
    pub emitter: Option<Emitter>,
    /// That of its header, unless it has an emitter.
    pub rust_name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// The index of the pattern in its program.
    pub pattern: usize,
    pub is_on_timeout: bool,
}

#[derive(Debug)]
pub struct Variant {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    /// Whether it is a tuple variant around a struct that has the fields.
    pub wraps: bool,
    pub has_braces: bool,
    /// What stands for it in a file, if that is not its name.
    pub label: Option<String>,
    /// The regular expression that reads it from a line of text.
    pub matching: Option<String>,
}

/// All of an event's fields of one name and type, whichever variants have them.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub sources: Vec<Source>,
}

/// One declaration of a field.
#[derive(Clone, Debug)]
pub struct Source {
    /// `None` if it is declared on the event itself.
    pub variant: Option<VariantId>,
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub type_span: Span,
    pub access: Vec<Accessor>,
    /// How a timestamp is spelled in text.
    pub format: Option<Spanned<String>>,
    /// Their texts are joined by spaces. With none, it is read from the column of its name.
    pub columns: Vec<ColumnName>,
    /// The regular expression whose first group is cut from that text.
    pub matching: Option<String>,
}

impl Event {
    /// The fields of a variant, or of an event without variants, in the order of their declarations.
    pub fn fields_of(&self, variant: Option<VariantId>) -> Vec<(FieldId, &Source)> {
        let applies = |source: &&Source| source.variant.is_none() || source.variant == variant;
        let fields = self
            .fields
            .iter()
            .filter_map(|(id, field)| Some((id, field.sources.iter().find(applies)?)));
        let mut fields = Vec::from_iter(fields);
        fields.sort_by_key(|(_, source)| source.name.span);
        fields
    }

    /// Whether an event of this variant, or of any if `None`, has the field.
    pub fn has(&self, field: FieldId, variant: Option<VariantId>) -> bool {
        let sources = &self.fields[field].sources;
        sources.len() == self.variants.values().len()
            || sources.iter().any(|source| source.variant.is_none() || source.variant == variant)
    }
}

#[derive(Debug)]
pub struct Enum {
    pub header: Header,
    pub path: Option<Span>,
    pub variants: Table<VariantId, (Vec<Attribute>, Name)>,
}

#[derive(Debug)]
pub struct Function {
    pub header: Header,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub path: Span,
}

impl Scalar {
    pub fn name(self, schema: &Schema) -> &str {
        match self {
            Self::Enum(id) => &schema.enums[id].header.name.text,
            Self::Own(own) => &schema.own_types[own.id].header.name.text,
            Self::Event(id) => &schema.events[id].header.name.text,
            Self::Cased => "str",
            _ => Self::NAMED
                .iter()
                .find(|(_, scalar)| *scalar == self)
                .map_or("i128", |(name, _)| name),
        }
    }
}

impl Type {
    pub fn name(self, schema: &Schema) -> String {
        match self.scalar.name(schema) {
            name if self.is_list => format!("[{name}]"),
            name if self.optional => format!("{name}?"),
            name => name.to_owned(),
        }
    }
}
