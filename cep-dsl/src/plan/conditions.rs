//! Splits each condition into a *fact*, which reads only the event and is worked out once for all
//! runs, and the rest. A false fact shows that whole cohorts of runs need no visit.

use super::joins::{Join, JoinId, MOST_JOINS};
use crate::model::{Condition, Event, Expr, ExprKind, Id, Pattern, Table, ids};
use crate::vocabulary::{Accessor, Logic};

ids!(ConditionId FactId);

#[derive(Debug, Default)]
pub struct Conditions {
    /// Conditions that ask the same of the event share a fact.
    pub facts: Table<FactId, Fact>,
    /// One split for each condition of the pattern, sorted by `condition`.
    pub splits: Table<ConditionId, Split>,
    pub joins: Table<JoinId, Join>,
}

#[derive(Debug)]
pub struct Fact {
    /// The first condition that has it, after which it is named.
    pub owner: Condition,
    pub value: Expr,
}

/// A condition holds if both parts do. A part that is absent holds.
#[derive(Debug)]
pub struct Split {
    pub condition: Condition,
    pub fact: Option<FactId>,
    pub rest: Option<Expr>,
    /// The rest holds only for the runs that this finds.
    pub join: Option<JoinId>,
}

impl Conditions {
    pub(super) fn new(pattern: &Pattern) -> Self {
        let mut all = Self::default();
        for (&condition, expr) in &pattern.conditions {
            let (fact, rest) = split(expr);
            let fact = fact.map(|value| {
                let known = all.facts.find(|known| known.value == value);
                known.unwrap_or_else(|| all.facts.push(Fact { owner: condition, value }))
            });
            let join = rest
                .as_ref()
                .and_then(Join::find)
                .filter(|_| all.joins.values().len() < MOST_JOINS);
            let join = join.map(|join| all.joins.push(join));
            all.splits.push(Split { condition, fact, rest, join });
        }
        all
    }

    pub fn id(&self, condition: Condition) -> ConditionId {
        let found = self.splits.values().binary_search_by_key(&condition, |split| split.condition);
        ConditionId::new(found.expect("the pattern has the condition"))
    }

    pub(super) fn has_cheap_facts(&self, event: &Event) -> bool {
        are_cheap(self.facts.values().iter().map(|fact| &fact.value), event)
    }

    /// What passes is tried again, so it has to be cheap.
    pub(super) fn can_sift(&self, pattern: &Pattern, event: &Event) -> bool {
        let of_windows =
            pattern.windows.values().iter().flat_map(|it| it.until.iter().chain([&it.condition]));
        pattern.key.routes.values().is_empty()
            && self.has_cheap_facts(event)
            && are_cheap(of_windows, event)
    }
}

/// A field that is read through a method of the user's may cost anything.
fn are_cheap<'e>(conditions: impl Iterator<Item = &'e Expr>, event: &Event) -> bool {
    const MOST_PARTS: usize = 32;
    let sources = event.fields.values().iter().flat_map(|field| &field.sources);
    let calls_methods =
        sources.flat_map(|source| &source.access).any(|it| matches!(it, Accessor::Method(_)));
    let is_cheap = |part: &Expr| {
        use ExprKind::*;
        let is_long = matches!(
            part.kind,
            Call(..) | Builtin(..) | InNetworks(..) | InTable(..) | Entry(..) | Quantified(..)
        );
        !part.ty.scalar.borrows() && !is_long && part.elsewhere().is_none()
    };
    let mut parts = conditions.flat_map(Expr::parts).enumerate();
    !calls_methods && parts.all(|(index, part)| index < MOST_PARTS && is_cheap(part))
}

/// Each part keeps the order of its terms, and the fact is tried first. So a term stays behind the `is`
/// that [shows](Expr::shows) its fields to be there.
fn split(condition: &Expr) -> (Option<Expr>, Option<Expr>) {
    let (mut fact, mut rest) = (Vec::new(), Vec::new());
    for term in condition.terms().into_iter().filter(|&term| *term != Expr::truth(true)) {
        // A call must not move ahead of a term that would have skipped it.
        if !term.reads_run() && (rest.is_empty() || !term.calls_out()) {
            fact.push(term.clone());
        } else {
            fact.extend(implied(term));
            rest.push(term.clone());
        }
    }
    (Expr::join(Logic::And, fact), Expr::join(Logic::And, rest))
}

/// A condition on the event alone, without calls, that holds whenever `expr` does.
fn implied(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Logic(Logic::And, terms) => {
            Expr::join(Logic::And, terms.iter().filter_map(implied).collect())
        }
        ExprKind::Logic(Logic::Or, terms) => {
            Expr::join(Logic::Or, terms.iter().map(implied).collect::<Option<_>>()?)
        }
        _ => (!expr.reads_run() && !expr.calls_out()).then(|| expr.clone()),
    }
}
