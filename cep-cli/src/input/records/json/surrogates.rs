//! Escapes of half a character, as JavaScript writes where it has cut a text. JSON allows them, and the
//! reader does not.

use std::sync::LazyLock;

use jiter::{JiterError, JiterErrorType, JsonErrorType};
use regex::bytes::Regex;

/// A pair of surrogates, a lone one as the group, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let hex = "[[:xdigit:]]{2}";
    Regex::new(&format!(r"(?i-u)\\(?:ud[89ab]{hex}\\ud[c-f]{hex}|u(d[89a-f]{hex})|.)"))
        .expect("it is a valid expression")
});

/// Calls `parse`, if need be again with U+FFFD for each lone surrogate. No byte changes its place.
#[inline]
pub fn tolerating<T>(
    bytes: &[u8],
    mut parse: impl FnMut(&[u8]) -> Result<T, JiterError>,
) -> Result<T, JiterError> {
    use JsonErrorType::{LoneLeadingSurrogateInHexEscape, UnexpectedEndOfHexEscape};
    parse(bytes).or_else(|error| match error.error_type {
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape) => {
            parse(&replaced(bytes))
        }
        _ => Err(error),
    })
}

#[cold]
fn replaced(bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for digits in ESCAPE.captures_iter(bytes).filter_map(|escape| escape.get(1)) {
        copy[digits.range()].copy_from_slice(b"FFFD");
    }
    copy
}
