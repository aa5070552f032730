//! The two sides of each of the plan's joins.

use std::hash::Hasher;

use cep_dsl::internal::model::Expr;

use crate::expr::{Compared, Compiler, Scope};

/// For each join, the values of the event and those of the run.
pub(super) struct Joins(Vec<[Vec<Compared>; 2]>);

impl Joins {
    pub(super) fn new(compiler: &Compiler<'_>) -> Self {
        let side = |values: &[Expr]| values.iter().map(|value| compiler.compared(value)).collect();
        let joins = compiler.plan.conditions.joins.values().iter();
        Self(joins.map(|join| [side(&join.of_event), side(&join.of_run)]).collect())
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn hash_event_side<'a>(
        &'a self,
        join: usize,
        scope: &Scope<'a, '_>,
        hasher: &mut impl Hasher,
    ) {
        hash(&self.0[join][0], scope, hasher);
    }

    #[inline]
    pub(super) fn hash_run_side<'a>(
        &'a self,
        join: usize,
        scope: &Scope<'a, '_>,
        hasher: &mut impl Hasher,
    ) {
        hash(&self.0[join][1], scope, hasher);
    }
}

#[inline]
fn hash<'a>(values: &'a [Compared], scope: &Scope<'a, '_>, hasher: &mut impl Hasher) {
    for value in values {
        value.hash(scope, hasher);
    }
}
