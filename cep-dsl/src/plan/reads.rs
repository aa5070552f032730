//! Which fields a pattern reads without knowing the event's variant.

use std::collections::BTreeSet;

use super::time::EventTime;
use crate::automaton::Automaton;
use crate::model::{Expr, ExprKind, FieldId, NodeId, Outline, Pattern};
use crate::vocabulary::Logic;

pub(super) fn fields_of_any_variant(pattern: &Pattern, automaton: &Automaton) -> BTreeSet<FieldId> {
    let settings = &pattern.settings;
    let time = EventTime::new(settings.time).map(|time| time.field);
    let fields = settings.key.iter().copied().chain(settings.ties).chain(time).collect();
    let mut reads = Reads { outline: &pattern.outline, fields };
    for (&condition, expr) in &pattern.conditions {
        let runs = automaton.runs_trying(condition);
        let previous = runs.into_iter().flatten().any(|from| reads.takes_any(from.place));
        reads.gather(expr, AnyVariant { current: true, previous });
    }
    let last = automaton.last_stages().into_iter().any(|stage| reads.takes_any(stage));
    let emitted = pattern.emit.iter().flat_map(|emit| &emit.entries).map(|entry| &entry.value);
    for expr in emitted.chain(&pattern.having) {
        reads.gather(expr, AnyVariant { current: last, previous: last });
    }
    reads.fields
}

struct Reads<'a> {
    outline: &'a Outline,
    fields: BTreeSet<FieldId>,
}

impl Reads<'_> {
    fn takes_any(&self, stage: NodeId) -> bool {
        self.outline.variant(stage).is_none()
    }

    fn gather(&mut self, expr: &Expr, any: AnyVariant) {
        if let Some((stage, each)) = expr.for_each_event() {
            self.gather(each, AnyVariant { current: self.takes_any(stage), ..any });
        }
        match &expr.kind {
            ExprKind::Field(field) if any.current => self.fields.extend([*field]),
            ExprKind::Previous(field) if any.previous => self.fields.extend([*field]),
            ExprKind::Logic(Logic::And, terms) => {
                terms.iter().fold(any, |any, term| {
                    self.gather(term, any);
                    any.given(term)
                });
            }
            ExprKind::If(parts) => {
                for (part, any) in parts.iter().zip([any, any.given(&parts[0]), any]) {
                    self.gather(part, any);
                }
            }
            _ => expr.operands().into_iter().for_each(|it| self.gather(it, any)),
        }
    }
}

/// Which of the events that an expression sees can be of any variant.
#[derive(Clone, Copy)]
struct AnyVariant {
    current: bool,
    previous: bool,
}

impl AnyVariant {
    fn given(self, condition: &Expr) -> Self {
        Self {
            current: self.current && condition.shows().iter().all(|it| it.stage.is_some()),
            ..self
        }
    }
}
