//! From EQL's three truth values to the two of a pattern.
//!
//! A test of an absent field is null, and so is its `not`. So a condition is translated for an outcome:
//! the result holds if the condition is true, or if it is false. For null, neither does.

use cep_dsl::internal::Diagnostic;

use super::fields::Fields;
use super::predicates::Predicate;
use super::syntax::{Node, Term};
use crate::output::expr::{Expr, Operator};

/// Terms that all hold exactly if the condition has that outcome.
pub fn terms(fields: &mut Fields<'_>, node: &Node, outcome: bool) -> Result<Vec<Expr>, Diagnostic> {
    let mut terms = match &node.term {
        Term::Null => vec![Expr::truth(false)],
        Term::Bool(truth) => vec![Expr::truth(*truth == outcome)],
        Term::Not(inner) => terms(fields, inner, !outcome)?,
        Term::And(parts) | Term::Or(parts) => {
            let each = parts.iter().map(|part| terms(fields, part, outcome));
            let each: Vec<Vec<Expr>> = each.collect::<Result<_, _>>()?;
            if matches!(node.term, Term::And(_)) == outcome {
                // Several negations of one field need to know only once that it is there.
                Expr::without_repeats(each.concat())
            } else {
                vec![Expr::any(each.into_iter().map(Expr::all))]
            }
        }
        _ => match compared_with_truth(node) {
            Some((condition, truth)) => terms(fields, condition, truth == outcome)?,
            None => Predicate::terms(fields, node, outcome)?,
        },
    };
    if let Some(first) = terms.first_mut() {
        *first = first.clone().remarked(&node.remarks);
    }
    Ok(terms)
}

/// The sides of a test such as `startsWith(..) == true`.
fn compared_with_truth(node: &Node) -> Option<(&Node, bool)> {
    let Term::Compare(Operator::Equal, sides) = &node.term else { return None };
    match &**sides {
        [condition, Node { term: Term::Bool(truth), .. }]
        | [Node { term: Term::Bool(truth), .. }, condition]
            if condition.is_condition() =>
        {
            Some((condition, *truth))
        }
        _ => None,
    }
}
