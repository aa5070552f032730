//! Values, events and numbers in a sentence. Control characters come out escaped.

use crate::{Record, Value};

/// As in `user=7 ip="10.0.0.1"`.
pub fn pairs<'a>(entries: impl Iterator<Item = (&'a str, Value<'a>)>) -> String {
    joined(entries.map(|(name, value)| format!("{name}={value}")), " ")
}

pub fn event(record: &Record) -> String {
    let fields = pairs(record.fields());
    match record.event_type().variant() {
        Some(variant) => format!("{variant} {fields}").trim_end().to_owned(),
        None => fields,
    }
}

pub fn joined(parts: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(parts.into_iter().map(|part| part.to_string())).join(separator)
}

/// As in `1 row` and `2 rows`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
