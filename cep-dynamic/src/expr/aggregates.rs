//! Reading aggregates: from a run's memory if it keeps them, and otherwise from its events.

use std::cmp::Ordering;

use cep_dsl::internal::model::{Aggregate, Expr, ExprKind, FloatType, Fold, Id, Scalar, Value};
use cep_runtime::__private::prelude::{is_new_max, is_new_min};
use smallvec::SmallVec;

use super::code::Code;
use super::compiler::Compiler;
use super::picks::Events;
use super::totals::Total;
use super::values::Operations;
use crate::row::{Kind, KindTag, Number, with_kind};

/// A kind that `sum` takes.
pub(super) trait Summand: Number + Operations {
    /// `scalar` is the type of the sum.
    fn plus(self, other: Self, scalar: Scalar) -> Self;
}

impl Summand for i64 {
    fn plus(self, other: Self, _: Scalar) -> Self {
        self + other
    }
}

impl Summand for i128 {
    fn plus(self, other: Self, _: Scalar) -> Self {
        self.saturating_add(other)
    }
}

impl Summand for f64 {
    fn plus(self, other: Self, scalar: Scalar) -> Self {
        let sum = self + other;
        if scalar == Scalar::Float(FloatType::F32) { (sum as f32).into() } else { sum }
    }
}

/// Whether a value takes the place of the best so far in a `min` or a `max`.
#[inline(always)]
pub(super) fn is_better<T: PartialOrd>(fold: Fold, value: T, best: Option<T>) -> bool {
    best.is_none_or(|best| match fold {
        Fold::Min => is_new_min(value, best),
        _ => is_new_max(value, best),
    })
}

impl Compiler<'_> {
    /// An aggregate whose value is that of one of the events. `None` for a sum or a count.
    pub(super) fn picked<K: Operations>(&self, aggregate: &Aggregate) -> Option<Code<K>> {
        let (stages, each) = (self.stages(aggregate.over), || self.code::<K>(&aggregate.value));
        Some(match (self.total(aggregate), aggregate.fold) {
            (Some(Total::Picked(total)), _) => Code::new(total, |total, scope| {
                scope.memory.flag(total.is_present).then(|| scope.memory.number::<K>(total.number))
            }),
            (Some(Total::PickedEvent(slot)), _) => Code::new(each(), move |each, scope| {
                each.run(&scope.at(scope.history().event(scope.memory.event(slot)?)))
            }),
            (_, Fold::First) => Code::new(each(), move |each, scope| {
                each.run(&scope.at(scope.history().first(&stages)?))
            }),
            (_, Fold::Last) => Code::new(each(), move |each, scope| {
                each.run(&scope.at(scope.history().last(&stages)?))
            }),
            (_, fold @ (Fold::Min | Fold::Max)) => best(Events::Stages(stages), fold, each()),
            (_, Fold::Sum | Fold::Count | Fold::Distinct) => return None,
        })
    }

    /// A picked number that the run keeps and that is known to be present, if `expr` is one.
    pub(super) fn surely_picked<K: Kind>(&self, expr: &Expr) -> Option<Code<K>> {
        let ExprKind::Aggregate(aggregate) = &expr.kind else { return None };
        let Total::Picked(total) = self.total(aggregate)? else { return None };
        Some(Code::Total(total.number))
    }

    pub(super) fn sum<K: Summand>(&self, aggregate: &Aggregate) -> Code<K> {
        if let Some(Total::Tally(slot)) = self.total(aggregate) {
            return Code::Total(slot);
        }
        sum(
            Events::Stages(self.stages(aggregate.over)),
            aggregate.value.ty.scalar,
            self.code(&aggregate.value),
        )
    }

    /// A `count` or a `distinct`.
    pub(super) fn count(&self, aggregate: &Aggregate) -> Code<i64> {
        if let Some(Total::Tally(slot)) = self.total(aggregate) {
            return Code::Total(slot);
        }
        if let Some(id) = self.plan.shared_loop().and_then(|it| it.distinct_of(aggregate)) {
            return Code::new(id.index(), |&index, scope| Some(scope.history().distinct(index)));
        }
        let (stages, each) = (self.stages(aggregate.over), &aggregate.value);
        with_kind!(KindTag::of(each.ty.scalar), K => match (aggregate.fold, &each.kind) {
            (Fold::Distinct, _) => count_distinct(Events::Stages(stages), self.code::<K>(each)),
            (_, ExprKind::Literal(Value::Bool(_))) => {
                Code::new(stages, |stages, scope| Some(scope.history().count(stages) as i64))
            }
            _ => count_present(Events::Stages(stages), self.code::<K>(each)),
        })
    }
}

pub(super) fn best<K: Kind>(events: Events, fold: Fold, each: Code<K>) -> Code<K> {
    Code::new(each, move |each, scope| {
        let mut best = None;
        events.for_each(scope, &mut |event| {
            let value = each.run(&scope.at(event));
            best = value.filter(|&value| is_better(fold, value, best)).or(best);
        });
        best
    })
}

pub(super) fn sum<K: Summand>(events: Events, scalar: Scalar, each: Code<K>) -> Code<K> {
    Code::new(each, move |each, scope| {
        let mut sum = K::default();
        events.for_each(scope, &mut |event| {
            sum = each.run(&scope.at(event)).map_or(sum, |value| sum.plus(value, scalar));
        });
        Some(sum)
    })
}

pub(super) fn count_present<K: Kind>(events: Events, each: Code<K>) -> Code<i64> {
    Code::new(each, move |each, scope| {
        let mut count = 0;
        events.for_each(scope, &mut |event| {
            count += i64::from(each.run(&scope.at(event)).is_some());
        });
        Some(count)
    })
}

/// Sorting keeps a long run from taking quadratic time.
pub(super) fn count_distinct<K: Kind>(events: Events, each: Code<K>) -> Code<i64> {
    Code::new(each, move |each, scope| {
        let mut values = SmallVec::<[_; 64]>::new();
        events.for_each(scope, &mut |event| {
            let is_no_nan = |value: &K::Of<'_>| value.partial_cmp(value).is_some();
            values.extend(each.run(&scope.at(event)).filter(is_no_nan));
        });
        values.sort_unstable_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
        values.dedup();
        Some(values.len() as i64)
    })
}
