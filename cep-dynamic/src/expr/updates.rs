//! Adding the event that a stage takes to the totals that a run keeps.

use cep_dsl::internal::model::{Aggregate, Fold, NodeId, Scalar};
use cep_runtime::__private::prelude::{EventId, Subset, is_new_value};

use super::aggregates::{Summand, is_better};
use super::code::Code;
use super::compiler::Compiler;
use super::scope::Scope;
use super::totals::{PickedNumber, Total};
use crate::memory::{EventSlot, Memory, NumberSlot};
use crate::row::{CasedText, Kind, KindTag, Number, Text, with_kind};

pub(crate) trait Update: Send + Sync {
    /// `scope` has the event and the run before it, and `id` is where the event is to be stored.
    fn apply<'a>(&'a self, memory: &mut Memory, scope: &Scope<'a, '_>, id: EventId);
}

impl Compiler<'_> {
    /// One for each total over the stage.
    pub(crate) fn updates(&self, stage: NodeId) -> Vec<Box<dyn Update>> {
        let totals = self.plan.slots.totals_over(stage, &self.pattern.outline);
        totals.map(|(id, it)| self.update(it, self.environment.totals[id])).collect()
    }

    fn update(&self, aggregate: &Aggregate, total: Total) -> Box<dyn Update> {
        let (fold, value) = (aggregate.fold, &aggregate.value);
        if let (Total::PickedEvent(slot), Fold::First | Fold::Last) = (total, fold) {
            return Box::new(PickEnd { slot, fold });
        }
        match (total, KindTag::of(value.ty.scalar)) {
            (Total::PickedEvent(slot), KindTag::Cased) => {
                Box::new(PickBest::<CasedText> { slot, fold, each: self.code(value) })
            }
            (Total::PickedEvent(slot), _) => {
                Box::new(PickBest::<Text> { slot, fold, each: self.code(value) })
            }
            (Total::Tally(slot), kind) if fold != Fold::Sum => {
                let distinct_in = (fold == Fold::Distinct).then(|| self.stages(aggregate.over));
                with_kind!(kind, K => Box::new(Count::<K> { slot, distinct_in, each: self.code(value) }))
            }
            (_, KindTag::Narrow) => self.number_update::<i64>(aggregate, total),
            (_, KindTag::Wide) => self.number_update::<i128>(aggregate, total),
            (_, _) => self.number_update::<f64>(aggregate, total),
        }
    }

    fn number_update<K: Summand>(&self, aggregate: &Aggregate, total: Total) -> Box<dyn Update> {
        let each = self.code::<K>(&aggregate.value);
        match total {
            Total::Tally(slot) => Box::new(Sum { slot, scalar: aggregate.value.ty.scalar, each }),
            Total::Picked(total) => Box::new(PickNumber { total, fold: aggregate.fold, each }),
            Total::PickedEvent(_) => unreachable!("a text is no number"),
        }
    }
}

struct Count<K: Kind> {
    slot: NumberSlot,
    /// A value that these stages have had before does not count.
    distinct_in: Option<Subset>,
    each: Code<K>,
}

impl<K: Kind> Update for Count<K> {
    fn apply<'a>(&'a self, memory: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        let Some(value) = self.each.run(scope) else { return };
        let counts = self.distinct_in.as_ref().is_none_or(|stages| {
            let mut is_same = |event| self.each.run(&scope.at(event)) == Some(value);
            is_new_value(value, std::iter::empty()) && !scope.history().any(stages, &mut is_same)
        });
        memory.set_number(self.slot, memory.number::<i64>(self.slot) + i64::from(counts));
    }
}

struct Sum<K: Kind> {
    slot: NumberSlot,
    scalar: Scalar,
    each: Code<K>,
}

impl<K: Summand> Update for Sum<K> {
    fn apply<'a>(&'a self, memory: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        if let Some(value) = self.each.run(scope) {
            memory.set_number(self.slot, memory.number::<K>(self.slot).plus(value, self.scalar));
        }
    }
}

struct PickNumber<K: Kind> {
    total: PickedNumber,
    fold: Fold,
    each: Code<K>,
}

impl<K: Number> Update for PickNumber<K> {
    fn apply<'a>(&'a self, memory: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        let (PickedNumber { number, is_present, has_event }, value) =
            (self.total, self.each.run(scope));
        match self.fold {
            Fold::First if memory.flag(has_event) => return,
            Fold::First => memory.set_flag(has_event, true),
            Fold::Last => {}
            _ => {
                let best = memory.flag(is_present).then(|| memory.number::<K>(number));
                if !value.is_some_and(|value| is_better(self.fold, value, best)) {
                    return;
                }
            }
        }
        memory.set_flag(is_present, value.is_some());
        memory.set_number(number, value.unwrap_or_default());
    }
}

struct PickEnd {
    slot: EventSlot,
    fold: Fold,
}

impl Update for PickEnd {
    fn apply(&self, memory: &mut Memory, _: &Scope<'_, '_>, id: EventId) {
        if self.fold == Fold::Last || memory.event(self.slot).is_none() {
            memory.set_event(self.slot, id);
        }
    }
}

struct PickBest<K: Kind> {
    slot: EventSlot,
    fold: Fold,
    each: Code<K>,
}

impl<K: Kind> Update for PickBest<K> {
    fn apply<'a>(&'a self, memory: &mut Memory, scope: &Scope<'a, '_>, id: EventId) {
        let Some(value) = self.each.run(scope) else { return };
        let best = memory
            .event(self.slot)
            .and_then(|id| self.each.run(&scope.at(scope.history().event(id))));
        if is_better(self.fold, value, best) {
            memory.set_event(self.slot, id);
        }
    }
}
