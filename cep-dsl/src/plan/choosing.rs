//! What the runtime asks of a pattern with `choose`: which runs are alike, and in which order it prefers waits.

use std::collections::BTreeSet;

use super::bits::WaitBit;
use super::regions::{Place, Region, RegionId};
use super::slots::{Slots, TotalId};
use crate::automaton::Automaton;
use crate::model::{
    Condition, Count, Counter, Expr, ExprKind, Fold, NodeId, Outline, Over, Pattern, Pick, Table,
};
use crate::vocabulary::Logic;

#[derive(Debug)]
pub struct Choosing {
    /// One for each of the plan's places.
    pub places: Vec<Outlook>,
    /// Whether conditions give the same answers when they are tried later, so that a run can be put off.
    pub may_put_off: bool,
}

/// What the future of a run at some place depends on. Under `choose newest` it has only the counters.
#[derive(Debug, Default)]
pub struct Outlook {
    /// Each with the count from which on its values are alike, if there is one.
    pub counters: Vec<(Counter, Option<Count>)>,
    /// The waits for stages, the preferred one first.
    pub waits: Vec<WaitBit>,
    /// How many of those are preferred to the end.
    pub before_end: usize,
    pub totals: BTreeSet<TotalId>,
    pub revisited: Vec<Revisited>,
    /// It fails if the event does the same to all runs that have one position and last event.
    pub tells_runs_apart: Option<Expr>,
}

/// Some events that a condition goes back to, as no total stands for them.
#[derive(Debug, PartialEq)]
pub struct Revisited {
    pub over: Over,
    pub from_last: bool,
    /// `None` for all.
    pub most: Option<u32>,
}

impl Choosing {
    pub(super) fn new(
        pattern: &Pattern,
        automaton: &Automaton,
        (places, regions): (&[Place], &Table<RegionId, Region>),
        slots: &Slots,
    ) -> Self {
        let outlook = |place: &Place| {
            let mut outlook =
                Outlook { counters: counters(&pattern.outline, place.stage), ..Outlook::default() };
            if pattern.outline.prefers() {
                let bits = &regions[place.region].bits;
                let is_end = |bit: &WaitBit| automaton.waits[bits.waits[*bit]].target.is_none();
                let all = place.openings.iter().flat_map(|it| it.waits.iter().copied());
                outlook.waits = all.clone().filter(|bit| !is_end(bit)).collect();
                outlook.before_end = all.take_while(|bit| !is_end(bit)).count();
                outlook.note_reads(pattern, automaton, slots, place.stage);
            }
            outlook
        };
        let depends_on_moment = |expr: &Expr| {
            expr.can_change()
                || expr.reads_window()
                || expr.parts().any(|it| matches!(it.kind, ExprKind::OnRoute(_)))
        };
        let mut reads = pattern.conditions.values().chain(&pattern.having).chain(pattern.emitted());
        Self {
            places: places.iter().map(outlook).collect(),
            may_put_off: !reads.any(depends_on_moment),
        }
    }
}

fn counters(outline: &Outline, place: Option<NodeId>) -> Vec<(Counter, Option<Count>)> {
    let of_node = |id| {
        let repeat = outline.nodes[id].repeat;
        let own = repeat.and_then(|it| Some((it.counter?, it.most.is_none().then_some(it.least))));
        own.into_iter().chain(outline.flags(id).into_iter().map(|(counter, _)| (counter, None)))
    };
    place.into_iter().flat_map(|id| outline.outwards(id)).flat_map(of_node).collect()
}

/// The conditions that a run tries at a place.
fn tried_at(automaton: &Automaton, stage: Option<NodeId>) -> impl Iterator<Item = Condition> {
    automaton
        .places
        .iter()
        .filter(move |it| it.stage == stage)
        .flat_map(|it| it.tries.keys().copied())
}

impl Outlook {
    fn note_reads(
        &mut self,
        pattern: &Pattern,
        automaton: &Automaton,
        slots: &Slots,
        place: Option<NodeId>,
    ) {
        let Some(stage) = place else { return };
        let (mut reachable, mut pending) = (BTreeSet::new(), vec![stage]);
        while let Some(from) = pending.pop() {
            for condition in tried_at(automaton, Some(from)) {
                if let (true, Condition::Where(next)) = (reachable.insert(condition), condition) {
                    pending.push(next);
                }
            }
        }
        let reads = reachable.iter().map(|it| &pattern.conditions[it]).chain(&pattern.having);
        for part in reads.flat_map(Expr::parts) {
            let Some(over) = part.of_stages() else { continue };
            let total = if let ExprKind::Aggregate(it) = &part.kind {
                slots.total_of(it.id).filter(|_| it.fold != Fold::Distinct)
            } else {
                None
            };
            let revisited = match (total, &part.kind) {
                (Some(total), _) => {
                    self.totals.insert(total);
                    continue;
                }
                (
                    _,
                    &ExprKind::At(
                        Pick::Nth { from_last, number, .. } | Pick::LagOf { from_last, number, .. },
                        _,
                    ),
                ) => Revisited { over, from_last, most: Some(number + 1) },
                (_, ExprKind::Aggregate(it)) if matches!(it.fold, Fold::First | Fold::Last) => {
                    Revisited { over, from_last: it.fold == Fold::Last, most: Some(1) }
                }
                _ => Revisited { over, from_last: true, most: None },
            };
            if !self.revisited.contains(&revisited) {
                self.revisited.push(revisited);
            }
        }
        let reader = Reader { outline: &pattern.outline, stage };
        let tests =
            tried_at(automaton, place).filter_map(|it| reader.depends(&pattern.conditions[&it]));
        self.tells_runs_apart = Expr::join(Logic::Or, tests.collect());
    }
}

/// Reads conditions for runs whose last event is the same, and was taken by `stage`.
struct Reader<'a> {
    outline: &'a Outline,
    stage: NodeId,
}

impl Reader<'_> {
    /// Whether it has one value for all those runs.
    fn is_common(&self, expr: &Expr) -> bool {
        expr.parts().all(|part| match (&part.kind, part.of_stages()) {
            (ExprKind::Aggregate(it), Some(over)) => {
                it.fold == Fold::Last && self.outline.stages_of(&over).contains(&self.stage)
            }
            (_, over) => over.is_none(),
        })
    }

    /// A common test that fails only if the condition has one value for all those runs. `None` if it always has.
    fn depends(&self, condition: &Expr) -> Option<Expr> {
        let both = |test: &Expr, rest: Expr| Expr::join(Logic::And, vec![test.clone(), rest]);
        let not = |test: &Expr| Expr { kind: ExprKind::Not(test.clone().into()), ty: test.ty };
        match &condition.kind {
            _ if self.is_common(condition) => None,
            ExprKind::Not(inner) => self.depends(inner),
            ExprKind::Logic(logic, terms) => {
                // A common term can settle it wherever it stands, unless an earlier one guards its reads.
                let guards = |term: &&Expr| {
                    !self.is_common(term) && (!term.shows().is_empty() || condition.calls_out())
                };
                let leading = terms.iter().take_while(|term| !guards(term));
                let common = leading.clone().filter(|term| self.is_common(term));
                let mut open = Vec::from_iter(
                    common.map(|it| if *logic == Logic::And { it.clone() } else { not(it) }),
                );
                if leading.count() == terms.len() {
                    open.extend(Expr::join(
                        Logic::Or,
                        terms.iter().filter_map(|it| self.depends(it)).collect(),
                    ));
                }
                Some(Expr::join(Logic::And, open).unwrap_or(Expr::truth(true)))
            }
            ExprKind::If(parts) | ExprKind::Trying(parts) if self.is_common(&parts[0]) => {
                let [test, then, otherwise] = &**parts;
                let branches = [(test.clone(), then), (not(test), otherwise)].into_iter();
                Expr::join(
                    Logic::Or,
                    branches.filter_map(|(test, it)| both(&test, self.depends(it)?)).collect(),
                )
            }
            _ => Some(Expr::truth(true)),
        }
    }
}
