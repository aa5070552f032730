//! The first pass. It refuses what rustc would refuse as tokens, so that a file and a macro agree,
//! and bounds the nesting before anything recurses.

use pest::Parser as _;

use super::{Grammar, Pair, Rule};
use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::span::Span;

const PUNCTUATION: &str = "~!@#$%^&*-=+|;:,<.>/?";

#[derive(Default)]
pub(super) struct Tokens {
    pub spans: Vec<Span>,
    /// Where each token starts that has been reported.
    flaws: Vec<(usize, Reported)>,
}

impl Tokens {
    /// The index of the token at an offset, or else of the next.
    pub fn index_at(&self, offset: usize) -> usize {
        self.spans.partition_point(|token| token.end <= offset)
    }

    /// The tokens that overlap a span.
    pub fn within(&self, span: Span) -> &[Span] {
        let rest = &self.spans[self.index_at(span.start)..];
        &rest[..rest.partition_point(|token| token.start < span.end)]
    }

    /// What holds a flawed token does not parse, and that is no second mistake.
    pub fn flaw_within(&self, span: Span) -> Option<Reported> {
        let next = self.flaws.partition_point(|&(at, _)| at < span.start);
        self.flaws.get(next).filter(|&&(at, _)| at < span.end).map(|&(_, reported)| reported)
    }
}

/// Fails if the text cannot even be split into items and clauses.
pub(super) fn scan(text: &str, diagnostics: &mut Diagnostics) -> Result<Tokens, Reported> {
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
    let pairs = pairs.flat_map(Pair::into_inner).filter(|token| token.as_rule() != Rule::EOI);
    check_closed(pairs.clone(), diagnostics)?;

    let (mut tokens, mut brackets) = (Tokens::default(), Vec::new());
    for token in pairs {
        let span = Span::from(token.as_span().start()..token.as_span().end());
        let outcome = match token.as_rule() {
            Rule::symbol if "([{)]}".contains(token.as_str()) => {
                balance(text, span, &mut brackets, diagnostics)?;
                Ok(())
            }
            Rule::symbol => check_symbol(text, span, diagnostics),
            Rule::misquoted => {
                let help = "write text in straight double quotes, as in \"fail\", and one character as in 'f'";
                Err(diagnostics.error(span, "these quotes do not make a text", help))
            }
            rule => check_separation(text, rule, span, diagnostics),
        };
        tokens.flaws.extend(outcome.err().map(|reported| (span.start, reported)));
        tokens.spans.push(span);
    }
    if let Some(span) = brackets.pop() {
        let opening = &text[span.range()];
        let help = format!("add `{}` where it ends", closing(opening));
        return Err(diagnostics.error(span, format!("this `{opening}` is never closed"), help));
    }
    Ok(tokens)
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

fn check_closed<'a>(
    mut tokens: impl Iterator<Item = Pair<'a>> + Clone,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let Some(unclosed) = tokens.clone().find(|token| token.as_rule() == Rule::unclosed) else {
        return Ok(());
    };
    let (culprit, what, end) = if unclosed.as_str().starts_with("/*") {
        (unclosed, "comment", "*/")
    } else {
        // A text that lacks its quote runs on to the next text, and so on to the end.
        let runs_on =
            |token: &Pair<'_>| token.as_rule() == Rule::string && token.as_str().contains('\n');
        (tokens.find(runs_on).unwrap_or(unclosed), "text", "\"")
    };
    let start = culprit.as_span().start();
    let span = Span::from(start..start + end.len());
    Err(diagnostics.error(
        span,
        format!("this {what} is never closed"),
        format!("end it with `{end}`"),
    ))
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

fn check_symbol(text: &str, span: Span, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    let symbol = &text[span.range()];
    if PUNCTUATION.contains(symbol) {
        return Ok(());
    }
    // A row of one character is one mistake.
    if text[..span.start].ends_with(symbol) {
        return diagnostics.status();
    }
    let character = symbol.chars().next().unwrap_or_default();
    let (shown, help) = match character {
        _ if character.is_whitespace() => {
            ("an unusual space".to_owned(), "replace it with an ordinary space")
        }
        '–' | '—' | '−' => (format!("`{character}`"), "write `-`"),
        '≤' => (format!("`{character}`"), "write `<=`"),
        '≥' => (format!("`{character}`"), "write `>=`"),
        '≠' => (format!("`{character}`"), "write `!=`"),
        '\u{200B}' | '\u{FEFF}' => ("an invisible character".to_owned(), "remove it"),
        '\\' => ("`\\`".to_owned(), "remove it; a line goes on without it"),
        _ => (format!("`{}`", symbol.escape_debug()), "remove it, or put it in double quotes"),
    };
    let message = format!("{shown} (U+{:04X}) is not part of the language", u32::from(character));
    Err(diagnostics.error(span, message, help))
}

/// Rust reads a word that touches a quote as its prefix or suffix.
fn check_separation(
    text: &str,
    rule: Rule,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let rest = &text[span.end..];
    let (message, help) = match rule {
        Rule::name if rest.starts_with(['"', '\'']) => {
            ("a word cannot touch a quote", "put a space after it; a text takes no prefix but `r`")
        }
        Rule::name if rest.starts_with('#') => ("a word cannot touch `#`", "put a space after it"),
        Rule::string | Rule::character
            if rest.starts_with(|next| next == '_' || pest::unicode::XID_START(next)) =>
        {
            (
                "a word cannot touch a quote",
                "put a space after the quote; inside a text, write a quote as `\\\"`",
            )
        }
        _ => return Ok(()),
    };
    Err(diagnostics.error(span, message, help))
}
