//! The first pass. It refuses what rustc would refuse as tokens, so that a file and a macro agree,
//! and bounds the nesting before anything recurses.

use pest::Parser as _;

use super::{Grammar, Pair, Rule};
use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::span::Span;

const PUNCTUATION: &str = "~!@#$%^&*-=+|;:,<.>/?";

/// The spans of all tokens; each punctuation character is one.
pub(super) fn scan(text: &str, diagnostics: &mut Diagnostics) -> Result<Vec<Span>, Reported> {
    if text.len() > limits::TEXT_BYTES {
        let first = text.chars().next().map_or(0, char::len_utf8);
        let message = format!("the text is longer than the limit of {} bytes", limits::TEXT_BYTES);
        return Err(diagnostics.error(
            (0..first).into(),
            message,
            "split it into several files or macros",
        ));
    }
    check_characters(text, diagnostics)?;

    let pairs =
        Grammar::parse(Rule::tokens, text).map_err(|_| too_deep(Span::default(), diagnostics))?;
    let (mut tokens, mut brackets, mut skip_to) = (Vec::new(), Vec::new(), 0);
    for token in pairs.flat_map(Pair::into_inner).filter(|token| token.as_rule() != Rule::EOI) {
        let span = Span::from(token.as_span().start()..token.as_span().end());
        if span.start < skip_to {
            continue;
        }
        match token.as_rule() {
            Rule::unclosed => {
                let (what, end) = if token.as_str().starts_with("/*") {
                    ("comment", "*/")
                } else {
                    ("text", "\"")
                };
                let help = format!("end it with `{end}`");
                let span = Span { start: span.start, end: span.start + end.len() };
                return Err(diagnostics.error(span, format!("this {what} is never closed"), help));
            }
            Rule::symbol if "([{)]}".contains(token.as_str()) => {
                balance(text, span, &mut brackets, diagnostics)?
            }
            Rule::symbol => skip_to = check_symbol(text, span, diagnostics),
            Rule::doc | Rule::inner_doc => {}
            rule => check_separation(text, rule, span, diagnostics),
        }
        tokens.push(span);
    }
    if let Some(span) = brackets.pop() {
        let opening = &text[span.range()];
        let help = format!("add `{}` where it ends", closing(opening));
        return Err(diagnostics.error(span, format!("this `{opening}` is never closed"), help));
    }
    diagnostics.status().map(|()| tokens)
}

fn check_characters(text: &str, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    for (at, character) in text.char_indices() {
        let (message, help) = match character {
            '\r' if !text[at..].starts_with("\r\n") => (
                "a line ends with a carriage return alone",
                "save the file with LF or CRLF line ends",
            ),
            '\0' => ("the text holds a zero byte", "save the file as UTF-8; this may be UTF-16"),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => (
                "an invisible character changes the direction of the text here",
                "remove it, or in quotes write it as an escape such as `\\u{202E}`",
            ),
            _ => continue,
        };
        return Err(diagnostics.error((at..at + character.len_utf8()).into(), message, help));
    }
    Ok(())
}

fn closing(opening: &str) -> &'static str {
    match opening {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn balance(
    text: &str,
    span: Span,
    open: &mut Vec<Span>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let bracket = &text[span.range()];
    if "([{".contains(bracket) {
        open.push(span);
        return if open.len() > limits::BRACKET_DEPTH {
            Err(too_deep(span, diagnostics))
        } else {
            Ok(())
        };
    }
    let Some(last) = open.pop() else {
        return Err(diagnostics.error(
            span,
            format!("this `{bracket}` closes nothing"),
            "remove it",
        ));
    };
    let opening = &text[last.range()];
    if closing(opening) == bracket {
        Ok(())
    } else if open.iter().any(|outer| closing(&text[outer.range()]) == bracket) {
        let help = format!("add `{}` before the next `{bracket}`", closing(opening));
        Err(diagnostics.error(last, format!("this `{opening}` is never closed"), help))
    } else {
        let help = format!("remove it, or close the open `{opening}` with `{}`", closing(opening));
        Err(diagnostics.error(span, format!("this `{bracket}` closes nothing"), help))
    }
}

fn too_deep(span: Span, diagnostics: &mut Diagnostics) -> Reported {
    let message = format!("brackets are nested deeper than the limit of {}", limits::BRACKET_DEPTH);
    diagnostics.error(span, message, "remove brackets that are not needed")
}

/// Gives the offset at which the next token can start: a wrongly quoted text is one mistake.
fn check_symbol(text: &str, span: Span, diagnostics: &mut Diagnostics) -> usize {
    let (symbol, rest) = (&text[span.range()], &text[span.end..]);
    let is_lifetime = symbol == "'" && rest.starts_with("static") && !rest.starts_with("static'");
    if PUNCTUATION.contains(symbol) || is_lifetime || diagnostics.is_full() {
        return span.end;
    }
    const QUOTES: [char; 7] = ['\'', '`', '‘', '’', '“', '”', '„'];
    if symbol.starts_with(QUOTES) {
        let line = rest.lines().next().unwrap_or_default();
        let closing = line.match_indices(QUOTES).next().map_or(0, |(at, quote)| at + quote.len());
        let span = Span { start: span.start, end: span.end + closing };
        let help =
            "write text in straight double quotes, as in \"fail\", and one character as in 'f'";
        diagnostics.error(span, "these quotes do not make a text", help);
        return span.end;
    }
    let character = symbol.chars().next().unwrap_or_default();
    let (shown, help) = match character {
        _ if character.is_whitespace() => {
            ("an unusual space".to_owned(), "replace it with an ordinary space")
        }
        '–' | '—' | '−' => (format!("`{character}`"), "write `-`"),
        '≤' | '≥' | '≠' => (format!("`{character}`"), "write `<=`, `>=` or `!=`"),
        _ => (format!("`{}`", symbol.escape_debug()), "remove it, or put it in double quotes"),
    };
    diagnostics.error(
        span,
        format!("{shown} (U+{:04X}) is not part of the language", u32::from(character)),
        help,
    );
    span.end
}

/// Rust reads a word that touches a quote as its prefix or suffix.
fn check_separation(text: &str, rule: Rule, span: Span, diagnostics: &mut Diagnostics) {
    let Some(next) = text[span.end..].chars().next() else { return };
    let touches = match rule {
        Rule::name => matches!(next, '"' | '\'' | '#'),
        Rule::string | Rule::character => next == '_' || pest::unicode::XID_START(next),
        _ => false,
    };
    if touches {
        let message = "a word and a quoted text or `#` cannot touch";
        diagnostics.error(span, message, "put a space after this; texts take no prefix but `r`");
    }
}
