//! Which fields a pattern reads without knowing the event's variant.

use super::{Clause, Expr, ExprKind, FieldId, NodeId, Pattern, Time};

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
            let current = condition.clause == Clause::Until || self.takes_any(condition.node);
            let previous = places.into_iter().flatten().any(|place| self.takes_any(place));
            self.gather(expr, AnyVariant { current, previous }, &mut fields);
        }
        let last = self.automaton.last_stages().into_iter().any(|stage| self.takes_any(stage));
        for entry in self.emit.iter().flat_map(|emit| &emit.entries) {
            self.gather(&entry.value, AnyVariant { current: last, previous: last }, &mut fields);
        }
        fields
    }

    fn takes_any(&self, stage: NodeId) -> bool {
        self.outline.variant(stage).is_none()
    }

    fn gather(&self, expr: &Expr, any: AnyVariant, fields: &mut Vec<FieldId>) {
        for part in expr.parts() {
            match &part.kind {
                ExprKind::Field(field) if any.current => fields.push(*field),
                ExprKind::Previous(field) if any.previous => fields.push(*field),
                ExprKind::Aggregate(aggregate) => {
                    let current = self.takes_any(aggregate.stage);
                    self.gather(&aggregate.value, AnyVariant { current, ..any }, fields);
                }
                _ => {}
            }
        }
    }
}

/// Which of the events that an expression sees can be of any variant.
#[derive(Clone, Copy)]
struct AnyVariant {
    current: bool,
    previous: bool,
}
