//! The parts of a short text that a person or a script has written, such as `a, "b, c", 'd'`.

/// How a quote is written inside quotes.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    Doubled,
    Backslash,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// Without its padding and quotes, but with its escapes.
    pub text: &'a str,
    pub quote: Option<char>,
}

/// With no delimiter there is one piece. Quotes that do not enclose a piece are text.
pub fn split(
    text: &str,
    delimiter: Option<char>,
    escape: Escape,
) -> Result<Vec<Piece<'_>>, &'static str> {
    let is_padding = |c: char| c.is_whitespace() && Some(c) != delimiter;
    let (mut pieces, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(is_padding);
        let quote = rest.chars().next().filter(|c| ['"', '\''].contains(c));
        let closing = quote.and_then(|quote| closing(&rest[1..], quote, escape));
        if quote == Some('"') && closing.is_none() {
            return Err("a quote is not closed");
        }
        let sides =
            closing.map(|at| (&rest[1..=at], rest[at + 2..].trim_start_matches(is_padding)));
        let (piece, after) = match sides {
            Some((text, after)) if after.chars().next().is_none_or(|c| Some(c) == delimiter) => {
                (Piece { text, quote }, after)
            }
            _ => {
                let (text, after) =
                    rest.split_at(rest.find(|c| Some(c) == delimiter).unwrap_or(rest.len()));
                (Piece { text: text.trim_end(), quote: None }, after)
            }
        };
        pieces.push(piece);
        match delimiter.and_then(|it| after.strip_prefix(it)) {
            Some(next) => rest = next,
            None => return Ok(pieces),
        }
    }
}

/// Where the quote is that ends a text whose opening one has been read.
fn closing(text: &str, quote: char, escape: Escape) -> Option<usize> {
    let mut letters = text.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        let escapes_next = match escape {
            Escape::Doubled => letter == quote && letters.peek().is_some_and(|it| it.1 == quote),
            Escape::Backslash => letter == '\\',
        };
        if escapes_next {
            letters.next();
        } else if letter == quote {
            return Some(at);
        }
    }
    None
}
