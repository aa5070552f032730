//! Values and events as people read them. Control characters always come out escaped.

use cep_dsl::internal::vocabulary::Nanos;
use cep_dynamic::{Record, TimeDelta, Value};

/// In quotes, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 120;
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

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

/// A positive span as a pattern would write it, such as `1h30m`.
pub fn span(delta: TimeDelta) -> String {
    let mut rest = delta.as_nanos();
    let parts = Nanos::UNITS.into_iter().filter_map(|(unit, nanos)| {
        let count = rest / nanos;
        rest %= nanos;
        (count > 0).then(|| format!("{count}{unit}"))
    });
    parts.collect()
}

/// As in `1 row` and `2 rows`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first few names, and how many more there are.
pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 10;
    let more = names.len().saturating_sub(MOST_NAMES);
    let first = joined(names.take(MOST_NAMES).map(|name| format!("`{name}`")), ", ");
    if more > 0 { format!("{first} and {more} more") } else { first }
}
