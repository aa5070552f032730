//! Splits each condition into a *fact*, which reads only the event and is worked out once for all
//! runs, and the rest. A false fact shows that whole cohorts of runs need no visit.

use std::collections::{BTreeMap, BTreeSet};

use super::{Automaton, Rule, Test};
use crate::model::{Aggregate, Condition, Expr, ExprKind, Pattern, Scalar, Table, ids};
use crate::syntax::ast::Logic;

ids!(FactId);

#[derive(Debug, Default)]
pub struct Facts {
    /// Each with the first condition that has it.
    pub facts: Table<FactId, (Condition, Expr)>,
    pub conditions: BTreeMap<Condition, Split>,
    /// The aggregates that a run has to keep.
    pub totals: Vec<Aggregate>,
}

/// A condition holds if both parts do.
#[derive(Debug)]
pub struct Split {
    pub fact: Option<FactId>,
    pub rest: Option<Expr>,
}

impl Facts {
    pub fn new(pattern: &Pattern) -> Self {
        let mut all = Self::default();
        for (&condition, expr) in &pattern.conditions {
            let (fact, rest) = split(expr);
            let fact = fact.map(|fact| {
                all.facts
                    .find(|(_, known)| *known == fact)
                    .unwrap_or_else(|| all.facts.push((condition, fact)))
            });
            all.conditions.insert(condition, Split { fact, rest });
        }
        for part in pattern.conditions.values().chain(&pattern.having).flat_map(Expr::parts) {
            if let ExprKind::Aggregate(aggregate) = &part.kind
                && aggregate.can_be_kept()
                && !all.totals.contains(aggregate)
            {
                all.totals.push(aggregate.clone());
            }
        }
        all
    }

    /// Facts of which one has to hold for an event to change any stored run, if there are such.
    pub fn telling(&self, automaton: &Automaton) -> Option<BTreeSet<FactId>> {
        let needed_fact = |rule: &Rule| {
            rule.when.iter().find_map(|test| match test {
                Test::Holds(condition) => self.conditions[condition].fact,
                _ => None,
            })
        };
        automaton.regions[1..]
            .iter()
            .flat_map(|region| &region.rules.on_event)
            .map(needed_fact)
            .collect()
    }

    /// Whether they come to a few instructions in all.
    pub fn are_cheap(&self) -> bool {
        const MOST_PARTS: usize = 32;
        let parts = self.facts.values().iter().flat_map(|(_, fact)| fact.parts());
        let is_cheap = |part: &Expr| {
            part.ty.scalar != Scalar::Text && !matches!(part.kind, ExprKind::Call(..))
        };
        parts.enumerate().all(|(index, part)| index < MOST_PARTS && is_cheap(part))
    }
}

/// Each part keeps the order of its terms, and the fact is tried first. So a term stays behind the `is`
/// that [shows](Expr::shows) its fields to be there.
fn split(condition: &Expr) -> (Option<Expr>, Option<Expr>) {
    let (mut fact, mut rest, mut pending) = (Vec::new(), Vec::new(), vec![condition]);
    while let Some(term) = pending.pop() {
        match &term.kind {
            ExprKind::Logic(Logic::And, terms) => pending.extend(terms.iter().rev()),
            _ if *term == Expr::truth(true) => {}
            // A call must not move ahead of a term that would have skipped it.
            _ if !term.reads_run() && (rest.is_empty() || !term.calls_out()) => {
                fact.push(term.clone())
            }
            _ => {
                fact.extend(implied(term));
                rest.push(term.clone());
            }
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
