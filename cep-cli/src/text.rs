//! Values and events as people read them. Control characters always come out escaped.

use cep_dsl::internal::vocabulary::Nanos;
use cep_dynamic::TimeDelta;
pub use cep_dynamic::explain::words::{counted, event, joined, pairs};

/// In quotes, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 120;
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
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

/// The first few names, and how many more there are.
pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 10;
    let more = names.len().saturating_sub(MOST_NAMES);
    let first = joined(names.take(MOST_NAMES).map(|name| format!("`{name}`")), ", ");
    if more > 0 { format!("{first} and {more} more") } else { first }
}
