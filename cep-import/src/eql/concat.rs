//! `concat`. A condition allocates nothing, so a test of the whole becomes tests of the parts.

use cep_dsl::internal::{Diagnostic, Span};

use super::functions::Function;
use super::searches;
use super::syntax::{Case, Node, Term};
use super::values::{Values, char_count, in_case, spelling};
use crate::output::expr::{Expr, Operator};
use crate::output::searches::Piece;

/// The tests grow exponentially with the parts.
const MOST_PARTS: usize = 8;
const MOST_CUTS: usize = 2_000;

#[derive(Clone)]
pub enum Part {
    Literal(String),
    Computed(Expr),
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Start,
    Finish,
}

impl Part {
    pub fn expr(&self) -> Expr {
        match self {
            Self::Literal(text) => Expr::text(text),
            Self::Computed(expr) => expr.clone(),
        }
    }

    pub fn literal(&self) -> Option<&str> {
        if let Self::Literal(text) = self { Some(text) } else { None }
    }

    pub fn in_case(&self, case: Case) -> Expr {
        in_case(self.expr(), self.literal(), case)
    }

    fn length(&self) -> Expr {
        match self {
            Self::Literal(text) => Expr::integer(text.chars().count() as i128),
            Self::Computed(expr) => char_count(expr.clone()),
        }
    }

    /// Without as many characters at one end as `other` has.
    fn without(&self, other: &Self, end: End) -> Self {
        let range = match end {
            End::Start => [other.length(), self.length()],
            End::Finish => {
                [Expr::integer(0), self.length().binary(Operator::Subtract, other.length())]
            }
        };
        Self::Computed(Expr::call("substring", [self.expr()].into_iter().chain(range)))
    }
}

pub fn misplaced(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "`concat` has no form in this place",
        "it can be compared for equality or with a wildcard, measured, and searched for a literal",
    )
}

fn too_large(span: Span) -> Diagnostic {
    let message = "this `concat` would become too many tests of its parts";
    Diagnostic::error(span, message, "test each field on its own")
}

/// The parts of any text, of which only a `concat` has several.
pub fn parts(values: &mut Values<'_, '_>, node: &Node) -> Result<Vec<Part>, Diagnostic> {
    let mut parts = Vec::new();
    match &node.term {
        Term::Call { function: Function::Concat | Function::String, .. } => {
            gather(values, node, &mut parts)?;
        }
        Term::Text(text) => parts.push(Part::Literal(text.clone())),
        _ => parts.push(Part::Computed(values.text(node)?)),
    }
    // A part that is null may drop out of the tests, but still makes the whole null.
    values.needs_guards |= parts.len() > 1;
    if parts.len() > MOST_PARTS { Err(too_large(node.span)) } else { Ok(parts) }
}

fn gather(
    values: &mut Values<'_, '_>,
    node: &Node,
    parts: &mut Vec<Part>,
) -> Result<(), Diagnostic> {
    match (spelling(node), &node.term, parts.last_mut()) {
        (Some(text), _, Some(Part::Literal(before))) => before.push_str(&text),
        (Some(text), ..) => parts.push(Part::Literal(text)),
        (_, Term::Call { function: Function::Concat | Function::String, arguments, .. }, _) => {
            arguments.iter().try_for_each(|argument| gather(values, argument, parts))?;
        }
        _ => parts.push(Part::Computed(values.spelled(node)?)),
    }
    Ok(())
}

pub fn length(parts: &[Part]) -> Expr {
    let lengths = parts.iter().map(Part::length);
    lengths.reduce(|sum, next| sum.binary(Operator::Add, next)).unwrap_or(Expr::integer(0))
}

/// Whether the text has the affix at that end.
pub fn has_affix(
    text: &[Part],
    affix: &[Part],
    end: End,
    case: Case,
    span: Span,
) -> Result<Expr, Diagnostic> {
    if text.len() + affix.len() > MOST_PARTS {
        return Err(too_large(span));
    }
    let from_end = |parts: &[Part]| match end {
        End::Start => parts.to_vec(),
        End::Finish => parts.iter().rev().cloned().collect(),
    };
    Ok(overlap(&from_end(text), &from_end(affix), end, case))
}

/// Of the two parts at the end, one has the other there. Its rest goes on to meet the next.
fn overlap(text: &[Part], affix: &[Part], end: End, case: Case) -> Expr {
    let function = if end == End::Start { "starts_with" } else { "ends_with" };
    let has =
        |long: &Part, short: &Part| Expr::call(function, [long, short].map(|it| it.in_case(case)));
    let rest = |long: &[Part], short: &Part| [&[long[0].without(short, end)], &long[1..]].concat();
    let (Some(own), Some(wanted)) = (text.first(), affix.first()) else { return Expr::truth(true) };
    let covers =
        Expr::all([has(own, wanted), overlap(&rest(text, wanted), &affix[1..], end, case)]);
    if text.len() == 1 {
        return covers;
    }
    Expr::any([
        covers,
        Expr::all([has(wanted, own), overlap(&text[1..], &rest(affix, own), end, case)]),
    ])
}

/// Whether the parts together fit a wildcard.
pub fn fits(
    parts: &[Part],
    wildcard: &[Piece],
    case: Case,
    span: Span,
) -> Result<Expr, Diagnostic> {
    let mut cuts_left = MOST_CUTS;
    cut(parts, wildcard, case, &mut cuts_left).ok_or_else(|| too_large(span))
}

/// Tries each place in the wildcard at which the first part could end. A `*` there is on both sides.
fn cut(parts: &[Part], wildcard: &[Piece], case: Case, cuts_left: &mut usize) -> Option<Expr> {
    let (first, others) = parts.split_first()?;
    let whole = |wildcard: &[Piece]| match first {
        Part::Literal(text) => Expr::truth(literal_fits(text, wildcard, case)),
        Part::Computed(_) if wildcard == [Piece::AnyText] => Expr::truth(true),
        Part::Computed(expr) => {
            searches::wildcards(expr.clone(), &[(wildcard.to_vec(), &[])], case)
        }
    };
    if others.is_empty() {
        return Some(whole(wildcard));
    }
    let mut ways = Vec::new();
    for at in 0..=wildcard.len() {
        let is_at_star = wildcard.get(at) == Some(&Piece::AnyText);
        let head = whole(&wildcard[..at + usize::from(is_at_star)]);
        // The cut at a star takes in the one just after it.
        if head.as_truth() != Some(false) && !wildcard[..at].ends_with(&[Piece::AnyText]) {
            *cuts_left = cuts_left.checked_sub(1)?;
            ways.push(Expr::all([head, cut(others, &wildcard[at..], case, cuts_left)?]));
        }
    }
    Some(Expr::any(ways))
}

fn literal_fits(text: &str, wildcard: &[Piece], case: Case) -> bool {
    let letters = Vec::from_iter(text.chars());
    // For each length, whether so much of the text fits the pieces so far.
    let mut fitting = Vec::from_iter((0..=letters.len()).map(|length| length == 0));
    for piece in wildcard {
        let takes = |letter: char| match *piece {
            Piece::Letter(own) if case == Case::Ignored => {
                own.to_lowercase().eq(letter.to_lowercase())
            }
            Piece::Letter(own) => own == letter,
            _ => true,
        };
        let Some(shortest) = fitting.iter().position(|&fits| fits) else { return false };
        fitting = Vec::from_iter((0..=letters.len()).map(|length| match piece {
            Piece::AnyText => length >= shortest,
            _ => length > 0 && fitting[length - 1] && takes(letters[length - 1]),
        }));
    }
    fitting[letters.len()]
}
