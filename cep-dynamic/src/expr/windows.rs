//! Reading a window: from what the runtime keeps up, and otherwise from its events.

use cep_dsl::internal::model::{Expr, FloatType, Fold, Id, Over, Scalar, WindowAggregate};
use cep_runtime::__private::prelude::FloatSum;

use super::aggregates::{Summand, best, count_distinct, count_present, sum};
use super::code::{Code, Test};
use super::compiler::Compiler;
use super::picks::Events;
use super::totals::Total;
use super::values::Operations;
use crate::row::{KindTag, with_kind};

impl Compiler<'_> {
    fn tally_of(&self, aggregate: &WindowAggregate) -> Option<Total> {
        self.plan.recall.tally_of(aggregate).map(|id| self.environment.tallies[id])
    }

    /// A `min` or a `max`.
    pub(super) fn best_in_window<K: Operations>(&self, aggregate: &WindowAggregate) -> Code<K> {
        let (window, each) = (aggregate.window.index(), self.code::<K>(&aggregate.value));
        match self.tally_of(aggregate) {
            Some(Total::Picked(total)) => Code::new(total, move |total, scope| {
                let summary = scope.recent().summary(window);
                summary.flag(total.is_present).then(|| summary.number::<K>(total.number))
            }),
            Some(Total::PickedEvent(slot)) => Code::new(each, move |each, scope| {
                let recent = scope.recent();
                each.run(&scope.at(recent.event(recent.summary(window).event(slot)?)))
            }),
            _ => best(Events::Window(window), aggregate.fold, each),
        }
    }

    /// Also for a count that is kept up.
    pub(super) fn sum_in_window<K: Summand>(&self, aggregate: &WindowAggregate) -> Code<K> {
        let (window, value) = (aggregate.window.index(), &aggregate.value);
        match self.tally_of(aggregate) {
            Some(Total::Tally(slot)) => Code::new(slot, move |&slot, scope| {
                Some(scope.recent().summary(window).number::<K>(slot))
            }),
            _ => sum(Events::Window(window), value.ty.scalar, self.code(value)),
        }
    }

    pub(super) fn float_sum_in_window(&self, aggregate: &WindowAggregate) -> Code<f64> {
        if self.tally_of(aggregate).is_none() {
            return self.sum_in_window(aggregate);
        }
        let is_single = aggregate.value.ty.scalar == Scalar::Float(FloatType::F32);
        let sum = self.sum_in_window::<i128>(aggregate);
        sum.map(move |bits| {
            let sum = FloatSum::from_bits(bits).value();
            if is_single { (sum as f32).into() } else { sum }
        })
    }

    /// A `count` or a `distinct`.
    pub(super) fn count_in_window(&self, aggregate: &WindowAggregate) -> Code<i64> {
        let (window, each) = (aggregate.window.index(), &aggregate.value);
        let (events, kind) = (Events::Window(window), KindTag::of(each.ty.scalar));
        match (aggregate.fold, self.plan.recall.value_set_of(aggregate.window, each)) {
            (Fold::Distinct, Some(set)) => {
                Code::new(set.index(), |&set, scope| Some(scope.recent().distinct(set)))
            }
            (Fold::Distinct, None) => {
                with_kind!(kind, K => count_distinct(events, self.code::<K>(each)))
            }
            _ if aggregate.counts_events() => {
                Code::new(window, |&window, scope| Some(scope.recent().count(window)))
            }
            _ if self.tally_of(aggregate).is_some() => self.sum_in_window(aggregate),
            _ => with_kind!(kind, K => count_present(events, self.code::<K>(each))),
        }
    }

    /// `value in over.field`
    pub(super) fn among<K: Operations>(&self, value: &Expr, over: Over, each: &Expr) -> Test {
        let set = if let Over::Window(window) = over {
            self.plan.recall.value_set_of(window, each)
        } else {
            None
        };
        let (events, parts) = (self.events(over), (self.code::<K>(value), self.code::<K>(each)));
        match set {
            None => Test::new(parts, move |(value, each), scope| {
                let sought = value.run(scope);
                events.any(scope, &mut |event| each.run(&scope.at(event)) == sought)
            }),
            Some(set) => Test::new(parts, move |(value, each), scope| {
                let sought = value.run(scope);
                scope.recent().has(
                    set.index(),
                    &|mut hasher| sought.into_iter().for_each(|value| K::hash(value, &mut hasher)),
                    &|event| each.run(&scope.at(event)) == sought,
                )
            }),
        }
    }
}
