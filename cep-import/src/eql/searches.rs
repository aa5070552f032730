//! The lists after `:`, `like` and `regex`, with the comments among their members.

use super::syntax::Case;
use crate::output::expr::{Expr, Operator};
use crate::output::searches::{self, Piece};

/// A backslash in a wildcard of EQL is itself.
pub fn pieces(wildcard: &str) -> Vec<Piece> {
    let mut pieces = Vec::from_iter(wildcard.chars().map(|letter| match letter {
        '*' => Piece::AnyText,
        '?' => Piece::AnyLetter,
        _ => Piece::Letter(letter),
    }));
    pieces.dedup_by(|later, earlier| *later == Piece::AnyText && *earlier == Piece::AnyText);
    pieces
}

pub fn letters(text: &str) -> Vec<Piece> {
    text.chars().map(Piece::Letter).collect()
}

/// Whether a text, or an element of a list, fits one of the wildcards. Each comes with its comments.
pub fn wildcards(subject: Expr, members: &[(Vec<Piece>, &[String])], case: Case) -> Expr {
    let ignores_case = case == Case::Ignored;
    let plain: Option<Vec<_>> = members.iter().map(|it| searches::wildcard(&it.0)).collect();
    let (operator, texts) = match plain {
        Some(texts) => (if ignores_case { Operator::Ilike } else { Operator::Like }, texts),
        None => {
            let each = members.iter().map(|it| searches::regex(&it.0, ignores_case));
            (Operator::Matches, each.collect())
        }
    };
    let texts = texts.iter().zip(members).map(|(text, it)| Expr::text(text).remarked(it.1));
    subject.binary(operator, one_or_list(texts.collect()))
}

pub fn one_or_list(mut members: Vec<Expr>) -> Expr {
    if members.len() == 1 { members.remove(0) } else { Expr::list(members) }
}
