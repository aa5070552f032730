//! Conditions with `event's value == run's value`, whose runs can be found by that value.

use crate::model::{Expr, ExprKind, ids};
use crate::vocabulary::Comparison;

ids!(JoinId);

/// The runtime passes a set of joins in a byte.
pub const MOST_JOINS: usize = 8;

/// A condition holds only where each value of the event equals its counterpart of the run.
#[derive(Debug, Default)]
pub struct Join {
    pub of_event: Vec<Expr>,
    pub of_run: Vec<Expr>,
}

impl Join {
    /// `rest` is the part of a condition that reads the run.
    pub(super) fn find(rest: &Expr) -> Option<Self> {
        let mut join = Self::default();
        // The sides are read without the terms before them, so none of those may guard a field.
        for term in rest.terms().into_iter().take_while(|term| term.shows().is_empty()) {
            let ExprKind::Compare(Comparison::Equal, left, right) = &term.kind else { continue };
            let fits = |(event, run): &(&Expr, &Expr)| is_event_side(event) && is_run_side(run);
            if let Some((event, run)) = [(&**left, &**right), (right, left)].into_iter().find(fits)
            {
                join.of_event.push(event.clone());
                join.of_run.push(run.clone());
            }
        }
        (!join.of_run.is_empty()).then_some(join)
    }
}

fn is_event_side(expr: &Expr) -> bool {
    let reads_event = |part: &Expr| {
        matches!(part.kind, ExprKind::Field(_) | ExprKind::IsVariant(_) | ExprKind::Param(_))
    };
    !expr.reads_run() && !expr.reads_key() && !expr.calls_out() && expr.parts().any(reads_event)
}

/// It is hashed once, so it must not change while the run waits.
fn is_run_side(expr: &Expr) -> bool {
    expr.reads_run()
        && !expr.reads_key()
        && !expr.can_change()
        && expr.parts().all(|part| match &part.kind {
            ExprKind::Aggregate(aggregate) => aggregate.can_be_kept(),
            ExprKind::Field(_) | ExprKind::IsVariant(_) | ExprKind::WholeEvent => false,
            ExprKind::Among(..) | ExprKind::Call(..) => false,
            ExprKind::At(_, each) => !each.calls_out(),
            _ => true,
        })
}
