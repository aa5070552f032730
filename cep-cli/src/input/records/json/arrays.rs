//! The value of a column that is a JSON array.

use jiter::{JiterError, Peek};

use super::document::reader;
use super::surrogates::tolerating;
use crate::input::records::Column;
use crate::input::records::record::{Raw, Record, Span};

/// `span` is where the array is `written`. For a `T?`, no element is absent and one is itself.
#[inline(never)]
pub fn value(
    written: &[u8],
    span: Span,
    column: &Column,
    record: &mut Record,
) -> Result<Raw<Span>, JiterError> {
    let first = record.elements.len();
    let list = list(written, span, record)?;
    if column.takes_list {
        return Ok(list);
    }
    Ok(match record.elements.split_off(first)[..] {
        [] if column.is_optional => Raw::Null,
        [lone @ (Raw::Text(_) | Raw::Cell(_) | Raw::Null)] if column.is_optional => lone,
        _ => match text_as_bytes(written) {
            Some(text) => Raw::Text(record.copy(text.as_bytes())),
            None => Raw::Nested(span),
        },
    })
}

/// An array of some values, with the elements of those that are arrays in their place.
#[cold]
pub fn joined<'a>(values: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let elements = values.map(|value| match value {
        [b'[', elements @ .., b']'] => elements.trim_ascii(),
        _ => value,
    });
    [b"[", &Vec::from_iter(elements.filter(|it| !it.is_empty())).join(&b',')[..], b"]"].concat()
}

fn list(written: &[u8], span: Span, record: &mut Record) -> Result<Raw<Span>, JiterError> {
    let first = record.elements.len();
    tolerating(written, |bytes| {
        record.elements.truncate(first);
        let mut json = reader(bytes);
        let mut next = json.next_array()?;
        while let Some(kind) = next {
            let start = json.current_index();
            let element = if kind == Peek::String {
                Raw::Text(record.copy(json.known_str()?.as_bytes()))
            } else {
                json.known_skip(kind)?;
                let own = span.part(start..json.current_index());
                match kind {
                    Peek::Null => Raw::Null,
                    Peek::Array | Peek::Object => Raw::Nested(own),
                    _ => Raw::Cell(own),
                }
            };
            record.elements.push(element);
            next = json.array_step()?;
        }
        Ok(record.list_from(first))
    })
}

/// journalctl writes a text that is not printable as an array of its bytes. An array of small numbers
/// with no printable character among them is not taken for one.
pub fn text_as_bytes(written: &[u8]) -> Option<String> {
    let bytes: Vec<u8> = serde_json::from_slice(written).ok()?;
    bytes.iter().any(|&byte| byte >= b' ').then(|| String::from_utf8_lossy(&bytes).into_owned())
}
