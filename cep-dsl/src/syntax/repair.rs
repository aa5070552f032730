//! Mends a text whose brackets or quotes do not close, so that the grammar can find its other mistakes.
//!
//! Each change overwrites bytes or adds some at the end, so all spans stay those of the user's text.

use std::borrow::Cow;

use super::keywords::{self, CHOICES, LINKS};
use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::span::Span;

/// No rule takes it, so the clause or field around it is skipped.
const SPOILER: &str = "@";

pub(super) struct Repaired<'a> {
    pub text: Cow<'a, str>,
    /// Where something was changed, and the error for that.
    pub flaws: Vec<(usize, Reported)>,
}

impl Repaired<'_> {
    fn overwrite(&mut self, span: Span, with: &str, reported: Reported) {
        let padded = with.to_owned() + &" ".repeat(span.range().len() - with.len());
        self.text.to_mut().replace_range(span.range(), &padded);
        self.flaws.push((span.start, reported));
    }

    /// Spoils a text up to the punctuation at the end of its line.
    pub(super) fn end_text(&mut self, start: usize, diagnostics: &mut Diagnostics) {
        let span = Span::from(start..start + 1);
        let reported = diagnostics.error(span, "this text is never closed", "end it with `\"`");
        let line = self.text[start..].lines().next().unwrap_or_default();
        let inside = line.trim_end_matches(|it: char| ";,)]} \t".contains(it));
        self.overwrite((start..start + inside.len()).into(), SPOILER, reported);
    }

    pub(super) fn end_comment(&mut self, start: usize, diagnostics: &mut Diagnostics) {
        let span = Span::from(start..start + 2);
        let reported = diagnostics.error(span, "this comment is never closed", "end it with `*/`");
        let line = self.text[start..].lines().next().unwrap_or_default();
        self.overwrite((start..start + line.len()).into(), "", reported);
    }

    /// False if there was nothing to mend.
    pub(super) fn balance(
        &mut self,
        spans: &[Span],
        diagnostics: &mut Diagnostics,
    ) -> Result<bool, Reported> {
        let tokens = Vec::from_iter(spans.iter().map(|it| &self.text[it.range()]));
        if is_balanced(&tokens).map_err(|at| too_deep(spans[at], diagnostics))? {
            return Ok(false);
        }
        let mut starts = Vec::from_iter((1..tokens.len()).filter_map(|at| item_start(&tokens, at)));
        starts.extend([0, tokens.len()]);
        starts.sort();
        let (mut changes, mut tail) = (Vec::new(), String::new());
        for item in starts.windows(2).map(|it| it[0]..it[1]) {
            if let Some(at) = lost_opening(&tokens[item.clone()]).map(|it| item.start + it)
                && spans[at - 1].end < spans[at].start
            {
                let (message, help) =
                    (format!("expected `{{`, found `{}`", tokens[at]), "add `{` before this");
                let reported = diagnostics.error(spans[at], message, help);
                changes.push(((spans[at - 1].end..spans[at].start).into(), "{", reported));
                continue;
            }
            for (at, fault) in faults(&tokens[item.clone()]) {
                let (span, bracket) = (spans[item.start + at], tokens[item.start + at]);
                let (message, help) = match fault {
                    Fault::Stray => ("closes nothing", "remove it".to_owned()),
                    _ => ("is never closed", format!("add `{}` where it ends", closing(bracket))),
                };
                let reported = diagnostics.error(span, format!("this `{bracket}` {message}"), help);
                let (last, next) = (spans[item.end - 1].end, spans.get(item.end));
                match (fault, next) {
                    (Fault::Stray, _) => changes.push((span, "", reported)),
                    (Fault::Unclosed, _) => {
                        changes.push((span, SPOILER, reported));
                        let orphans = orphans(&tokens[item.clone()], at);
                        self.flaws
                            .extend(orphans.map(|it| (spans[item.start + it].start, reported)));
                    }
                    (Fault::UnclosedItem, None) => tail.push_str("\n}"),
                    (Fault::UnclosedItem, Some(next)) if last < next.start => {
                        changes.push(((last..next.start).into(), "}", reported));
                    }
                    (Fault::UnclosedItem, Some(_)) => return Err(reported),
                }
            }
        }
        changes.into_iter().for_each(|(span, with, reported)| self.overwrite(span, with, reported));
        self.text.to_mut().push_str(&tail);
        Ok(true)
    }
}

pub(super) fn too_deep(span: Span, diagnostics: &mut Diagnostics) -> Reported {
    let message = format!("brackets are nested deeper than the limit of {}", limits::BRACKET_DEPTH);
    diagnostics.error(span, message, "remove brackets that are not needed")
}

fn closing(opening: &str) -> &'static str {
    match opening {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

/// Fails with the index of a bracket that lies too deep.
fn is_balanced(tokens: &[&str]) -> Result<bool, usize> {
    let mut open = Vec::new();
    for (at, &token) in tokens.iter().enumerate() {
        match token {
            "(" | "[" | "{" if open.len() == limits::BRACKET_DEPTH => return Err(at),
            "(" | "[" | "{" => open.push(closing(token)),
            ")" | "]" | "}" if open.pop() != Some(token) => return Ok(false),
            _ => {}
        }
    }
    Ok(open.is_empty())
}

/// If an item's keyword stands here, the index of its first attribute or word.
fn item_start(tokens: &[&str], at: usize) -> Option<usize> {
    let is_head = matches!(
        tokens[at..],
        ["pattern", _, "on", ..]
            | ["test", _, "for", ..]
            | ["event", _, "{" | "=" | "matching", ..]
            | ["enum", _, "{" | "=", ..]
            | ["ruleset", _, "{", ..]
            | ["const" | "type", _, "=", ..]
            | ["table", _, ":", "set" | "map", ..]
            | ["extern", "fn", ..]
    );
    let mut before = tokens.get(..at).filter(|_| is_head)?;
    loop {
        before = match before {
            [rest @ .., "pub"] | [rest @ .., "pub", "(", _, ")"] => rest,
            [rest @ .., doc] if doc.starts_with("//") || doc.starts_with("/*") => rest,
            [.., "]"] => match before.iter().rposition(|it| matches!(*it, "#" | ";" | "{" | "}")) {
                Some(hash) if before[hash] == "#" => &before[..hash],
                _ => return Some(before.len()),
            },
            _ => return Some(before.len()),
        };
    }
}

/// The token before which a pattern or a test lacks its `{`.
fn lost_opening(tokens: &[&str]) -> Option<usize> {
    let count = |bracket| tokens.iter().filter(|it| **it == bracket).count();
    let head = tokens
        .windows(5)
        .position(|it| matches!(it, ["pattern", _, "on", ..] | ["test", _, "for", ..]))?;
    (tokens[head + 4] != "{" && count("}") > count("{")).then_some(head + 4)
}

/// Where each member starts that is no clause without the `(` of its choice, which is at `opening`.
fn orphans(tokens: &[&str], opening: usize) -> impl Iterator<Item = usize> {
    let is_choice = CHOICES.contains(&tokens[opening.saturating_sub(1)]);
    let starts = (opening + 1..tokens.len()).filter(|&at| tokens[at - 1] == ";");
    starts.take_while(move |&at| {
        is_choice && keywords::clauses().into_iter().all(|it| it != tokens[at])
    })
}

#[derive(Clone, Copy)]
enum Fault {
    Stray,
    Unclosed,
    /// The brace around an item's body.
    UnclosedItem,
}

/// The brackets of one item that have no partner.
fn faults(tokens: &[&str]) -> Vec<(usize, Fault)> {
    let count = |bracket| tokens.iter().filter(|it| **it == bracket).count();
    let mut surplus = count("}").saturating_sub(count("{"));
    let has_spare_parenthesis = count(")") > count("(");
    let last_brace = tokens.iter().rposition(|it| *it == "}");
    let body = tokens.iter().position(|it| *it == "{");
    let holds_clauses = |at: usize| {
        let before = tokens[at.saturating_sub(1)];
        let is_group = LINKS.contains(&before)
            || CHOICES.contains(&before)
            || matches!(before, ";" | "(")
                && tokens.get(at + 1).is_some_and(|it| LINKS.contains(it));
        Some(at) == body || (tokens[at] == "(" && is_group)
    };
    let (mut open, mut found) = (Vec::<usize>::new(), Vec::new());
    for (at, &token) in tokens.iter().enumerate() {
        let partner = match token {
            "(" | "[" | "{" => {
                open.push(at);
                continue;
            }
            ")" | "]" | "}" => open.iter().rposition(|&it| closing(tokens[it]) == token),
            ";" => {
                let kept = open.iter().rposition(|&it| holds_clauses(it)).map_or(0, |it| it + 1);
                found.extend(open.drain(kept..).map(|it| (it, Fault::Unclosed)));
                continue;
            }
            _ => continue,
        };
        let ends_body = partner.is_some_and(|it| Some(open[it]) == body);
        let is_early = surplus > 0 && ends_body && Some(at) != last_brace;
        // The `)` of a group follows a `;`.
        let is_in_clause = token == ")"
            && partner.is_some_and(|it| holds_clauses(open[it]))
            && !matches!(tokens[at - 1], ";" | "(")
            && has_spare_parenthesis;
        match partner.filter(|_| !is_early && !is_in_clause) {
            Some(partner) => {
                found.extend(open.drain(partner..).skip(1).map(|it| (it, Fault::Unclosed)));
            }
            None => {
                surplus -= usize::from(is_early);
                found.push((at, Fault::Stray));
            }
        }
    }
    let fault = |at| if Some(at) == body { Fault::UnclosedItem } else { Fault::Unclosed };
    found.extend(open.into_iter().map(|at| (at, fault(at))));
    found
}
