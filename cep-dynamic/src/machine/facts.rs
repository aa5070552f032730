//! The facts of a record. Every record pays for them, so the commonest kind has a short cut.

use cep_dsl::internal::model::{Expr, ExprKind, FieldId, Id, Scalar, Schema};
use cep_dsl::internal::vocabulary::Comparison;

use super::eval::constant;
use super::operators::compare;
use super::{Interpreter, Scope, Set};
use crate::Record;

/// A comparison of a field with a literal, where both stand for integers.
pub(super) struct ShortCut {
    field: FieldId,
    comparison: Comparison,
    literal: i128,
}

impl ShortCut {
    pub(super) fn new(fact: &Expr, schema: &Schema) -> Option<Self> {
        let ExprKind::Compare(comparison, left, right) = &fact.kind else { return None };
        let (&ExprKind::Field(field), ExprKind::Literal(_)) = (&left.kind, &right.kind) else {
            return None;
        };
        let is_whole = matches!(left.ty.scalar, Scalar::Int(_) | Scalar::Char) && !left.ty.optional;
        is_whole.then(|| Self {
            field,
            comparison: *comparison,
            literal: constant(right, schema).integer(),
        })
    }
}

impl Interpreter {
    #[inline]
    pub(super) fn facts_of(&self, record: &Record) -> Set {
        let mut facts = Set::default();
        for ((id, fact), short_cut) in self.plan().conditions.facts.iter().zip(&self.short_cuts) {
            let holds = match short_cut {
                Some(it) => compare(it.comparison, record.whole_number(it.field), it.literal),
                None => Scope::of_record(self, record).holds(&fact.value),
            };
            facts.add_if(holds, id.index());
        }
        facts
    }
}
