//! The first pass. It refuses what rustc would refuse as tokens, so that a file and a macro agree,
//! and bounds the nesting before anything recurses.

use std::borrow::Cow;

use pest::Parser as _;

use super::repair::{Repaired, too_deep};
use super::{Grammar, Pair, Rule};
use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::span::Span;

const PUNCTUATION: &str = "~!@#$%^&*-=+|;:,<.>/?[]";

#[derive(Default)]
pub(super) struct Tokens {
    pub spans: Vec<Span>,
    /// But for doc comments, which are tokens.
    pub comments: Vec<Span>,
    /// Where each token starts that has been reported.
    flaws: Vec<(usize, Reported)>,
}

impl Tokens {
    /// The index of the token at an offset, or else of the next.
    pub fn index_at(&self, offset: usize) -> usize {
        self.spans.partition_point(|token| token.end <= offset)
    }

    /// The last token that starts before an offset.
    pub fn last_before(&self, offset: usize) -> Option<&Span> {
        self.spans[..self.spans.partition_point(|token| token.start < offset)].last()
    }

    /// The tokens that overlap a span.
    pub fn within(&self, span: Span) -> &[Span] {
        span.among(&self.spans)
    }

    /// What holds a flawed token does not parse, and that is no second mistake.
    pub fn flaw_within(&self, span: Span) -> Option<Reported> {
        let next = self.flaws.partition_point(|&(at, _)| at < span.start);
        self.flaws.get(next).filter(|&&(at, _)| at < span.end).map(|&(_, reported)| reported)
    }
}

/// Each text that lacks its quote costs one more pass.
const MOST_REPAIRS: usize = 8;

/// Gives the text with its quotes and brackets closed, and the tokens of that. Fails if it cannot even
/// be split into items and clauses.
pub(super) fn scan<'a>(
    text: &'a str,
    diagnostics: &mut Diagnostics,
) -> Result<(Cow<'a, str>, Tokens), Reported> {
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

    let mut repaired = Repaired { text: text.into(), flaws: Vec::new() };
    for _ in 0..MOST_REPAIRS {
        let (comments, found) = split(&repaired.text, diagnostics)?;
        let spans = Vec::from_iter(found.iter().map(|&(_, span)| span));
        if let Some(&(Rule::unclosed, last)) = found.last() {
            // A text that lacks its quote runs on to the next text, and so on to the end.
            let runs_on = |&&(rule, span): &&(Rule, Span)| {
                rule == Rule::string && repaired.text[span.range()].contains('\n')
            };
            if repaired.text[last.range()].starts_with("/*") {
                repaired.end_comment(last.start, diagnostics);
            } else {
                let start = found.iter().find(runs_on).map_or(last.start, |it| it.1.start);
                repaired.end_text(start, diagnostics);
            }
        } else if !repaired.balance(&spans, diagnostics)? {
            let Repaired { text, mut flaws } = repaired;
            flaws.extend(found.into_iter().filter_map(|(rule, span)| {
                Some((span.start, check_token(&text, rule, span, diagnostics).err()?))
            }));
            flaws.sort_by_key(|&(at, _)| at);
            return Ok((text, Tokens { spans, comments, flaws }));
        }
    }
    Err(diagnostics.status().expect_err("each repair has been reported"))
}

type Token = (Rule, Span);

/// The comments and the tokens.
fn split(text: &str, diagnostics: &mut Diagnostics) -> Result<(Vec<Span>, Vec<Token>), Reported> {
    let pairs =
        Grammar::parse(Rule::tokens, text).map_err(|_| too_deep(Span::default(), diagnostics))?;
    let (mut comments, mut tokens) = (Vec::new(), Vec::new());
    for pair in pairs.flat_map(Pair::into_inner) {
        let span = Span::from(pair.as_span().start()..pair.as_span().end());
        match pair.as_rule() {
            Rule::EOI => {}
            Rule::remark => comments.push(span),
            rule => tokens.push((rule, span)),
        }
    }
    Ok((comments, tokens))
}

fn check_token(
    text: &str,
    rule: Rule,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    match rule {
        Rule::symbol => check_symbol(text, span, diagnostics),
        Rule::misquoted => {
            let help =
                "write text in straight double quotes, as in \"fail\", and one character as in 'f'";
            Err(diagnostics.error(span, "these quotes do not make a text", help))
        }
        rule => check_separation(text, rule, span, diagnostics),
    }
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
