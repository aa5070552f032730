//! A test's values as the interpreter's.

use cep_dsl::internal::model::{self, Datum, Given, Scalar, Schema, Type};
use cep_runtime::__private::prelude::Saved;

use crate::mirroring::number_in;
use crate::row::{Domain, fit};
use crate::{Error, PatternSet, Record, Value};

/// A value that is no list.
pub(super) fn value<'a>(
    schema: &'a Schema,
    datum: &'a Datum,
    scalar: Scalar,
) -> Result<Value<'a>, Error> {
    Ok(match (datum, scalar) {
        (Datum::Own { text, .. }, Scalar::Own(own)) if own.is_addable => {
            number_in(text).ok_or_else(|| Error(format!("`{text}` is no decimal number")))?.into()
        }
        (Datum::Own { text, .. } | Datum::Plain(model::Value::Text(text)), _) => text.into(),
        (Datum::Plain(model::Value::Variant(variant)), Scalar::Enum(id)) => {
            Value::Variant(&schema.enums[id].variants[*variant].1.text)
        }
        (Datum::Plain(model::Value::Bool(value)), _) => (*value).into(),
        (Datum::Plain(model::Value::Char(value)), _) => (*value).into(),
        (Datum::Plain(model::Value::Float(value)), _) => (*value).into(),
        (Datum::Plain(model::Value::Int(value)), _) => {
            Value::loaded(Saved::Int(*value), scalar).expect("the checker has fitted it")
        }
        (Datum::Plain(_) | Datum::List(_), _) => Value::None,
    })
}

fn values<'a>(
    schema: &'a Schema,
    datum: &'a Datum,
    scalar: Scalar,
) -> Result<Vec<Value<'a>>, Error> {
    let members =
        if let Datum::List(members) = datum { members } else { std::slice::from_ref(datum) };
    members.iter().map(|it| value(schema, it, scalar)).collect()
}

pub(super) fn record(schema: &Schema, set: &PatternSet, given: &Given) -> Result<Record, Error> {
    let event = &schema.events[given.event];
    let variant =
        given.variant.map_or(String::new(), |it| format!("::{}", event.variants[it].name));
    let fields = given.values.iter().map(|(id, datum)| {
        let ty = event.fields[*id].ty;
        Ok((ty.is_list, values(schema, datum, ty.scalar)?))
    });
    let fields = fields.collect::<Result<Vec<_>, Error>>()?;
    let fields =
        fields.iter().map(|(is_list, values)| if *is_list { values[..].into() } else { values[0] });
    set.event_type(&format!("{}{variant}", event.header.name))?.record(fields)
}

/// An expected value, in the words in which an `emit` would show it.
pub(super) fn shown(schema: &Schema, datum: &Datum, ty: Type) -> Result<String, Error> {
    let scalar = if ty.scalar.is_text() { Scalar::Text } else { ty.scalar };
    let domain = Domain::new(scalar.plain(), schema);
    let values =
        values(schema, datum, scalar)?.into_iter().map(|it| fit(it, &domain).unwrap_or(it));
    let values = Vec::from_iter(values);
    Ok(if ty.is_list { Value::from(&values[..]) } else { values[0] }.to_string())
}
