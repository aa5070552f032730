//! A report as one line of JSON.

use cep_dynamic::{Record, Run, Value};
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::report::{Report, Subject};

pub fn write(
    out: &mut Vec<u8>,
    report: &Report<'_>,
    variant_field: &str,
) -> serde_json::Result<()> {
    let mut serializer = serde_json::Serializer::new(&mut *out);
    let mut line = serializer.serialize_map(None)?;
    line.serialize_entry("type", report.kind)?;
    line.serialize_entry("pattern", report.pattern)?;
    line.serialize_entry("key", &Key(&report.key))?;
    line.serialize_entry("time", &Scalar(report.time.into()))?;
    match report.subject {
        Subject::Run(run) => {
            line.serialize_entry("stages", &Stages { run, variant_field })?;
            if let Some(entries) = run.emit() {
                line.serialize_entry("emit", &Members(entries.collect()))?;
            }
        }
        Subject::Event(record) => {
            line.serialize_entry("stages", &Members(Vec::new()))?;
            line.serialize_entry("event", &Event { record, variant_field })?;
        }
    }
    if let Some(reason) = &report.reason {
        line.serialize_entry("reason", reason)?;
    }
    if let Some(id) = &report.id {
        line.serialize_entry("id", id)?;
    }
    line.end()?;
    out.push(b'\n');
    Ok(())
}

/// The line's `key`, unless that is `null`. A text has no quotes, as the keys of a topic have none.
#[cfg(feature = "kafka")]
pub fn key(report: &Report<'_>) -> serde_json::Result<Option<Vec<u8>>> {
    Ok(match serde_json::to_string(&Key(&report.key))? {
        json if json == "null" => None,
        json => Some(serde_json::from_str(&json).unwrap_or(json).into_bytes()),
    })
}

/// Every form can be read back as input.
struct Scalar<'a>(Value<'a>);

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let not_finite = |value: f64| match value {
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            _ => "NaN",
        };
        match self.0 {
            Value::None => out.serialize_none(),
            Value::Bool(value) => out.serialize_bool(value),
            Value::Char(value) => out.serialize_char(value),
            Value::Int(value) => match i64::try_from(value) {
                Ok(narrow) => out.serialize_i64(narrow),
                Err(_) => out.serialize_i128(value),
            },
            Value::F32(value) if value.is_finite() => out.serialize_f32(value),
            Value::F64(value) if value.is_finite() => out.serialize_f64(value),
            Value::F32(value) => out.serialize_str(not_finite(value.into())),
            Value::F64(value) => out.serialize_str(not_finite(value)),
            Value::Text(text) | Value::Variant(text) => out.serialize_str(text),
            Value::List(list) => out.collect_seq(list.iter().map(Scalar)),
            // Its digits are written as they are, since a float would round them.
            Value::Decimal(number) => {
                RawValue::from_string(number.to_string()).map_err(S::Error::custom)?.serialize(out)
            }
            other => out.collect_str(&other),
        }
    }
}

struct Key<'a>(&'a [Value<'a>]);

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            [] => out.serialize_none(),
            [only] => Scalar(*only).serialize(out),
            several => out.collect_seq(several.iter().copied().map(Scalar)),
        }
    }
}

struct Members<'a>(Vec<(&'a str, Value<'a>)>);

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|&(name, value)| (name, Scalar(value))))
    }
}

struct Event<'a> {
    record: &'a Record,
    variant_field: &'a str,
}

impl Serialize for Event<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { record, variant_field } = *self;
        let variant = record.event_type().variant().filter(|_| record.get(variant_field).is_none());
        let members = variant.map(|name| (variant_field, Value::Variant(name))).into_iter();
        out.collect_map(members.chain(record.fields()).map(|(name, value)| (name, Scalar(value))))
    }
}

struct Stages<'a> {
    run: Run<'a>,
    variant_field: &'a str,
}

impl Serialize for Stages<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { run, variant_field } = *self;
        let events =
            |stage| Vec::from_iter(run.stage(stage).map(|record| Event { record, variant_field }));
        out.collect_map(run.stages().map(|stage| (stage, events(stage))))
    }
}
