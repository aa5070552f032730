//! Seeing that no event fits two conditions. It may fail to see it, and only speed depends on that.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::model::{Expr, ExprKind, Value};
use crate::vocabulary::Comparison;

pub(super) fn excludes(one: &Expr, other: &Expr) -> bool {
    let others = other.terms();
    one.terms().into_iter().any(|a| others.iter().any(|b| contradicts(a, b) || contradicts(b, a)))
}

fn contradicts(one: &Expr, other: &Expr) -> bool {
    match (&one.kind, &other.kind) {
        (ExprKind::Not(inner), _) => **inner == *other,
        (ExprKind::IsVariant(a), ExprKind::IsVariant(b)) => a != b,
        (ExprKind::Compare(a, left, a_right), ExprKind::Compare(b, b_left, b_right)) => {
            let (of_a, of_b) = (outcomes(*a), outcomes(*b));
            left == b_left
                && match order(a_right, b_right) {
                    Some(Equal) => !of_a.iter().any(|it| of_b.contains(it)),
                    Some(Less) => !of_a.contains(&Greater) && !of_b.contains(&Less),
                    Some(Greater) => false,
                    None => are_literals(a_right, b_right) && of_a == [Equal] && of_b == [Equal],
                }
        }
        _ => false,
    }
}

fn outcomes(comparison: Comparison) -> &'static [Ordering] {
    match comparison {
        Comparison::Equal => &[Equal],
        Comparison::NotEqual => &[Less, Greater],
        Comparison::Less => &[Less],
        Comparison::AtMost => &[Less, Equal],
        Comparison::Greater => &[Greater],
        Comparison::AtLeast => &[Greater, Equal],
    }
}

fn are_literals(one: &Expr, other: &Expr) -> bool {
    matches!((&one.kind, &other.kind), (ExprKind::Literal(_), ExprKind::Literal(_)))
}

fn order(one: &Expr, other: &Expr) -> Option<Ordering> {
    match (&one.kind, &other.kind) {
        _ if one == other => Some(Equal),
        (ExprKind::Literal(Value::Int(a)), ExprKind::Literal(Value::Int(b))) => Some(a.cmp(b)),
        (ExprKind::Literal(Value::Float(a)), ExprKind::Literal(Value::Float(b))) => {
            a.partial_cmp(b)
        }
        _ => None,
    }
}
