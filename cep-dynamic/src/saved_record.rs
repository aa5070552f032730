//! Records as a snapshot holds them. The description of the saved pattern says which value is which field.

use cep_dsl::internal::model::Scalar as Kind;
use cep_runtime::__private::{Field as SavedField, Scalar};
use cep_runtime::snapshot::Error;
use cep_runtime::{TimeDelta, Timestamp};
use smallvec::SmallVec;

use crate::declaration::{Declaration, Field};
use crate::layout::variants_of;
use crate::row::{Domain, fit};
use crate::{EventType, Record, Value};

/// The name of its variant, and the values of its fields in order. A list is its length and then its
/// elements.
pub(crate) type SavedRecord = (Option<String>, Vec<Scalar>);

/// For each field of each variant: that, its name and its kind. Records outside a pattern's snapshot need it.
pub(crate) type SavedFields = Vec<[String; 3]>;

pub(crate) fn fields_of(event: &Declaration) -> SavedFields {
    let mut all = Vec::new();
    for ty in variants_of(event.event()).map(|it| EventType::new(event, it)) {
        all.extend(ty.declared_fields().iter().map(|Field { name, column }| {
            [
                ty.variant().unwrap_or("").into(),
                name.clone(),
                event.schema().kind_of(column.domain.ty),
            ]
        }));
    }
    all
}

pub(crate) fn described(fields: &SavedFields) -> Vec<SavedField<'_>> {
    let each = fields.iter().map(|[variant, name, kind]| SavedField {
        variant,
        name,
        kind,
        is_optional: false,
    });
    each.collect()
}

pub(crate) fn save(record: &Record) -> SavedRecord {
    let mut cells = Vec::new();
    let mut add = |value: Value<'_>| {
        cells.push(Scalar::new(value.saved()).expect("a record's variants have names"))
    };
    for (_, value) in record.fields() {
        match value {
            Value::List(list) => {
                [Value::Int(list.len() as i128)].into_iter().chain(list.iter()).for_each(&mut add)
            }
            _ => add(value),
        }
    }
    (record.event_type().variant().map(str::to_owned), cells)
}

/// Makes a record of the event as it is declared now. Also gives the fields that got a blank.
pub(crate) fn load(
    event: &Declaration,
    (variant, cells): &SavedRecord,
    saved_fields: &[SavedField<'_>],
) -> Result<(Record, Vec<String>), Error> {
    let mut types = variants_of(event.event()).map(|it| EventType::new(event, it));
    let ty = types.find(|ty| ty.variant() == variant.as_deref()).ok_or_else(|| {
        let variant =
            variant.as_ref().map_or("no variant".into(), |it| format!("the variant `{it}`"));
        Error::Value(format!("a saved `{}` has {variant}, which is not declared so", event.name()))
    })?;
    let saved_fields =
        saved_fields.iter().filter(|it| it.variant == variant.as_deref().unwrap_or(""));
    let saved = by_field(cells, saved_fields.clone().map(|it| it.kind.starts_with('[')))
        .ok_or(Error::Damaged)?;
    let saved = Vec::from_iter(saved_fields.zip(saved));

    let (mut fields, mut filled) = (Vec::new(), Vec::new());
    for Field { name, column } in ty.declared_fields() {
        let domain = &column.domain;
        let is_it =
            |it: &SavedField<'_>| it.name == name && it.kind == event.schema().kind_of(domain.ty);
        fields.push(match saved.iter().find(|it| is_it(it.0)) {
            Some((_, cells)) => values(cells, domain).ok_or_else(|| {
                let ty = domain.ty.name(event.schema());
                Error::Value(format!(
                    "the field `{name}: {ty}` of `{}` cannot hold a saved value",
                    event.name()
                ))
            })?,
            None => {
                filled.extend((!domain.ty.optional).then(|| name.clone()));
                SmallVec::from_iter((!domain.ty.is_list).then(|| blank(domain)))
            }
        });
    }
    Ok((assemble(&ty, &fields)?, filled))
}

/// For the cells of a record of this very type.
#[cfg(feature = "serde")]
pub(crate) fn load_unedited(ty: &EventType, cells: &[Scalar]) -> Result<Record, Error> {
    let domains = ty.declared_fields().iter().map(|it| &it.column.domain);
    let saved = by_field(cells, domains.clone().map(|it| it.ty.is_list)).ok_or(Error::Damaged)?;
    let fields = saved.into_iter().zip(domains).map(|(cells, domain)| values(cells, domain));
    assemble(ty, &fields.collect::<Option<Vec<_>>>().ok_or(Error::Damaged)?)
}

fn assemble(ty: &EventType, fields: &[SmallVec<[Value<'_>; 1]>]) -> Result<Record, Error> {
    let values = fields.iter().zip(ty.declared_fields()).map(|(values, field)| {
        if field.column.domain.ty.is_list { values[..].into() } else { values[0] }
    });
    ty.record(values).map_err(|_| Error::Damaged)
}

/// The cells of each field, given whether that is a list.
fn by_field(mut cells: &[Scalar], lists: impl Iterator<Item = bool>) -> Option<Vec<&[Scalar]>> {
    let each = lists.map(|is_list| {
        let len = match is_list.then(|| cells.split_off_first()) {
            None => 1,
            Some(Some(&Scalar::Int(len))) => len.try_into().ok()?,
            Some(_) => return None,
        };
        cells.split_off(..len)
    });
    each.collect::<Option<_>>().filter(|_| cells.is_empty())
}

fn values<'a>(cells: &'a [Scalar], domain: &Domain) -> Option<SmallVec<[Value<'a>; 1]>> {
    let value = |cell: &'a Scalar| match Value::loaded(cell.borrowed(), domain.ty.scalar)? {
        Value::None => domain.ty.optional.then_some(Value::None),
        value => fit(value, domain).map(|_| value),
    };
    cells.iter().map(value).collect()
}

fn blank(domain: &Domain) -> Value<'_> {
    match domain.ty.scalar {
        _ if domain.ty.optional => Value::None,
        Kind::Bool => Value::Bool(false),
        Kind::Char => Value::Char('0'),
        Kind::Text | Kind::Cased => Value::Text(""),
        Kind::Enum(_) => Value::Text(&domain.variants[0]),
        Kind::Address => Value::Text("0.0.0.0"),
        Kind::Timestamp => Value::Timestamp(Timestamp::from_nanos(0)),
        Kind::Duration => Value::Duration(TimeDelta::ZERO),
        Kind::Int(_) | Kind::Float(_) | Kind::Own(_) | Kind::Event(_) => Value::Int(0),
    }
}
