//! Which fields a pattern reads without knowing the event's variant.

use super::{Expr, ExprKind, FieldId, NodeId, Pattern, Time};
use crate::syntax::ast::Logic;

impl Pattern {
    /// Every variant needs these fields, also one that the declaration of the user's enum leaves out.
    pub fn fields_of_any_variant(&self) -> Vec<FieldId> {
        let mut fields = self.settings.key.clone();
        fields.extend(self.settings.ties);
        if let Time::Timestamp(field) | Time::Integer { field, .. } = self.settings.time {
            fields.push(field);
        }
        for (&condition, expr) in &self.conditions {
            let places = self.automaton.places_trying(condition);
            let previous = places.into_iter().flatten().any(|from| self.takes_any(from.place));
            self.gather(expr, AnyVariant { current: true, previous }, &mut fields);
        }
        let last = self.automaton.last_stages().into_iter().any(|stage| self.takes_any(stage));
        let emitted = self.emit.iter().flat_map(|emit| &emit.entries).map(|entry| &entry.value);
        for expr in emitted.chain(&self.having) {
            self.gather(expr, AnyVariant { current: last, previous: last }, &mut fields);
        }
        fields
    }

    fn takes_any(&self, stage: NodeId) -> bool {
        self.outline.variant(stage).is_none()
    }

    fn gather(&self, expr: &Expr, any: AnyVariant, fields: &mut Vec<FieldId>) {
        if let Some((stage, each)) = expr.for_each_event() {
            self.gather(each, AnyVariant { current: self.takes_any(stage), ..any }, fields);
        }
        match &expr.kind {
            ExprKind::Field(field) if any.current => fields.push(*field),
            ExprKind::Previous(field) if any.previous => fields.push(*field),
            ExprKind::Logic(Logic::And, terms) => {
                terms.iter().fold(any, |any, term| {
                    self.gather(term, any, fields);
                    any.given(term)
                });
            }
            ExprKind::If(parts) => {
                for (part, any) in parts.iter().zip([any, any.given(&parts[0]), any]) {
                    self.gather(part, any, fields);
                }
            }
            _ => expr.operands().into_iter().for_each(|it| self.gather(it, any, fields)),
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
