//! The plan's shared loop, as the runtime's log strategy asks for it.

use cep_dsl::internal::model::Fold;
use cep_dsl::internal::plan;
use cep_runtime::__private::prelude::{AtClose, Count, Loop, Measure, Position, Reading};

use super::bits::Set;
use super::rules::mask;
use crate::expr::{Compared, Compiler, Scope, Test, measure};

pub(super) struct SharedLoop {
    pub(super) description: Loop,
    /// In the order of the variants of `Count`.
    positions: [Position<Set>; 3],
    pub(super) measures: Vec<Measure>,
    /// What each measure reads from an event, and whether it only counts that.
    readings: Vec<(Compared, bool)>,
    pub(super) distincts: Vec<Compared>,
    pub(super) may_accept: Option<Test>,
}

impl SharedLoop {
    pub(super) fn new(planned: &plan::SharedLoop, compiler: &Compiler<'_>) -> Self {
        let (place, measures) = (compiler.stage(planned.stage), planned.measures.values().iter());
        let position =
            |waits: &[_], marks: &[_]| Position { place, open: mask(waits), marks: mask(marks) };
        let (repeat, exits, marks) =
            (&[planned.repeat][..], &planned.exits[..], &planned.marks[..]);
        Self {
            description: Loop {
                stage: place,
                least: compiler.repeats(planned.least).into(),
                most: planned.most.map(|most| compiler.repeats(most).into()),
                is_alone: !planned.has_bundles,
                at_close: match planned.at_close {
                    plan::AtClose::TimeOut => AtClose::TimeOut,
                    plan::AtClose::LongestWins => AtClose::LongestWins,
                    plan::AtClose::Mixed => AtClose::Mixed,
                },
                has_having: planned.may_accept.is_some(),
                distincts: planned.distincts.values().len(),
            },
            positions: [
                position(repeat, &[]),
                position(&[repeat, exits].concat(), marks),
                position(exits, marks),
            ],
            readings: measures
                .clone()
                .map(|it| (compiler.compared(&it.value), it.fold == Fold::Count))
                .collect(),
            measures: measures.map(|it| measure(planned, it)).collect(),
            distincts: planned.distincts.values().iter().map(|it| compiler.compared(it)).collect(),
            may_accept: planned.may_accept.as_ref().map(|it| compiler.with_measures().test(it)),
        }
    }

    #[inline(always)]
    pub(super) fn position(&self, count: Count) -> Position<Set> {
        self.positions[count as usize].clone()
    }

    #[inline]
    pub(super) fn reading<'a>(&'a self, measure: usize, scope: &Scope<'a, '_>) -> Reading {
        let (value, counts) = &self.readings[measure];
        value.reading(scope, *counts)
    }
}
