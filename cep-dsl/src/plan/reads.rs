//! Which fields a pattern reads without knowing the event's variant.

use std::collections::BTreeSet;

use super::time::EventTime;
use crate::automaton::Automaton;
use crate::model::{Expr, ExprKind, FieldId, NodeId, Over, Pattern, Pick};
use crate::vocabulary::Logic;

pub(super) fn fields_of_any_variant(pattern: &Pattern, automaton: &Automaton) -> BTreeSet<FieldId> {
    let settings = &pattern.settings;
    let time = EventTime::new(settings.time).map(|time| time.field);
    let mut reads =
        Reads { pattern, fields: settings.ties.iter().map(|it| it.field).chain(time).collect() };
    let unguarded =
        pattern.key.routes.values().iter().filter(|it| it.guard.is_none()).flat_map(|it| &it.parts);
    let of_windows =
        pattern.windows.values().iter().flat_map(|it| it.until.iter().chain([&it.condition]));
    for expr in pattern.key.shared.iter().chain(unguarded).chain(of_windows) {
        reads.gather(expr, AnyVariant { current: true, previous: false });
    }
    let anywhere = pattern.outline.takers().any(|(stage, _)| reads.takes_any(stage));
    let on_timeout = pattern.timeout_emit.iter().flat_map(|emit| &emit.entries).map(|it| &it.value);
    for expr in on_timeout.chain(pattern.read_durations.values().map(|it| &it.value)) {
        reads.gather(expr, AnyVariant { current: anywhere, previous: anywhere });
    }
    for (&condition, expr) in &pattern.conditions {
        let runs = automaton.runs_trying(condition);
        let previous = runs.into_iter().flatten().any(|from| reads.takes_any(from.place));
        reads.gather(expr, AnyVariant { current: true, previous });
    }
    let last = automaton.last_stages().into_iter().any(|stage| reads.takes_any(stage));
    for expr in pattern.emitted().chain(&pattern.having) {
        reads.gather(expr, AnyVariant { current: last, previous: last });
    }
    reads.fields
}

struct Reads<'a> {
    pattern: &'a Pattern,
    fields: BTreeSet<FieldId>,
}

impl Reads<'_> {
    fn takes_any(&self, stage: NodeId) -> bool {
        self.pattern.outline.variant(stage).is_none()
    }

    fn gather(&mut self, expr: &Expr, any: AnyVariant) {
        if let Some((over, each)) = expr.elsewhere() {
            let current = match over {
                _ if matches!(expr.kind, ExprKind::At(Pick::LagOf { .. }, _)) => true,
                Some(over @ (Over::Stage(_) | Over::Subset(_))) => {
                    self.pattern.outline.stages_of(&over).iter().any(|&stage| self.takes_any(stage))
                }
                Some(Over::Window(window)) => self.pattern.windows[window].variant.is_none(),
                None if matches!(expr.kind, ExprKind::At(Pick::Previous, _)) => any.previous,
                None => !matches!(each.kind, ExprKind::If(_)),
            };
            self.gather(each, AnyVariant { current, ..any });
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
