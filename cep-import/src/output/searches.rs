//! What stands after `like`, `ilike` and `matches`.

/// A part of a wildcard, once its own language's escapes are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Letter(char),
    AnyLetter,
    AnyText,
}

/// The wildcard for `like`. There is none if a `*` or `?` is meant as itself, as `like` has no escape.
pub fn wildcard(pieces: &[Piece]) -> Option<String> {
    let written = pieces.iter().map(|piece| match *piece {
        Piece::Letter('*' | '?') => None,
        Piece::Letter(letter) => Some(letter),
        Piece::AnyLetter => Some('?'),
        Piece::AnyText => Some('*'),
    });
    written.collect()
}

/// The regular expression for `matches` that fits the same texts.
pub fn regex(pieces: &[Piece], ignores_case: bool) -> String {
    let written = pieces.iter().map(|piece| match *piece {
        Piece::Letter(letter) => escaped(letter),
        Piece::AnyLetter => ".".to_owned(),
        Piece::AnyText => ".*".to_owned(),
    });
    format!("{}^{}$", flags(ignores_case), String::from_iter(written))
}

/// They let `.` fit the end of a line too.
pub fn flags(ignores_case: bool) -> &'static str {
    if ignores_case { "(?is)" } else { "(?s)" }
}

/// A character as itself in a regular expression, also inside a class.
pub fn escaped(letter: char) -> String {
    regex_syntax::escape(letter.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::Piece::*;
    use super::*;

    #[test]
    fn a_star_that_is_text_needs_a_regular_expression() {
        assert_eq!(wildcard(&[AnyText, Letter('.'), AnyLetter]).as_deref(), Some("*.?"));
        let pieces = [Letter('*'), AnyText];
        assert_eq!(wildcard(&pieces), None);
        assert_eq!(regex(&pieces, true), r"(?is)^\*.*$");
    }
}
