use std::ops::RangeInclusive;

use cep_dsl::internal::model::{Scalar, Schema, Type};

/// The values that a type has. It needs no schema once it is made.
#[derive(Clone)]
pub(crate) struct Domain {
    pub(crate) ty: Type,
    /// Empty unless it is an integer type.
    pub(super) integers: RangeInclusive<i128>,
    /// The names of an enum's variants, by number.
    pub(crate) variants: Box<[Box<str>]>,
}

impl Domain {
    pub(crate) fn new(ty: Type, schema: &Schema) -> Self {
        let integers = match ty.scalar {
            Scalar::Int(int) => int.range().least..=int.range().greatest,
            _ => RangeInclusive::new(1, 0),
        };
        let variants = match ty.scalar {
            Scalar::Enum(id) => schema.enums[id].variants.values(),
            _ => &[],
        };
        let variants = variants.iter().map(|(_, name)| name.text.as_str().into()).collect();
        Self { ty, integers, variants }
    }
}
