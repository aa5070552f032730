//! Making the summary of a window's events.

use cep_dsl::internal::model::{Fold, Scalar, WindowAggregate, WindowId};
use cep_runtime::__private::prelude::{EventId, FloatSum};

use super::aggregates::{Summand, is_better};
use super::code::Code;
use super::compiler::Compiler;
use super::scope::Scope;
use super::totals::{PickedNumber, Total};
use crate::memory::{EventSlot, Memory, NumberSlot};
use crate::params::Params;
use crate::record::Record;
use crate::row::{CasedText, Kind, KindTag, Number, Text, with_kind};

/// Gives a stored event.
pub(crate) type Stored<'s, 'a> = &'s dyn Fn(EventId) -> &'a Record;

/// One aggregate's part of a summary, which starts out vacant.
pub(crate) trait Tally: Send + Sync {
    /// `scope` has the event, which is stored as `id`.
    fn summarize<'a>(&'a self, summary: &mut Memory, scope: &Scope<'a, '_>, id: EventId);

    fn combine<'a>(
        &'a self,
        summary: &mut Memory,
        parts: [&Memory; 2],
        params: &'a Params,
        stored: Stored<'_, 'a>,
    );
}

impl Compiler<'_> {
    pub(crate) fn tallies(&self, window: WindowId) -> Vec<Box<dyn Tally>> {
        self.plan
            .recall
            .tallies_of(window)
            .map(|(id, it)| self.tally(it, self.environment.tallies[id]))
            .collect()
    }

    fn tally(&self, aggregate: &WindowAggregate, total: Total) -> Box<dyn Tally> {
        let (fold, value) = (aggregate.fold, &*aggregate.value);
        match (total, KindTag::of(value.ty.scalar)) {
            (Total::Tally(slot), kind) if fold == Fold::Count => {
                let each = with_kind!(kind, K => self.code::<K>(value).map(|_| 1i64));
                Box::new(Sum { slot, each })
            }
            (Total::Tally(slot), KindTag::Narrow) => {
                Box::new(Sum::<i64> { slot, each: self.code(value) })
            }
            (Total::Tally(slot), KindTag::Wide) => {
                Box::new(Sum::<i128> { slot, each: self.code(value) })
            }
            (Total::Tally(slot), _) => Box::new(SumOfFloats { slot, each: self.code(value) }),
            (Total::Picked(total), KindTag::Narrow) => {
                Box::new(BestNumber::<i64> { total, fold, each: self.code(value) })
            }
            (Total::Picked(total), KindTag::Wide) => {
                Box::new(BestNumber::<i128> { total, fold, each: self.code(value) })
            }
            (Total::Picked(total), _) => {
                Box::new(BestNumber::<f64> { total, fold, each: self.code(value) })
            }
            (Total::PickedEvent(slot), KindTag::Cased) => {
                Box::new(BestEvent::<CasedText> { slot, fold, each: self.code(value) })
            }
            (Total::PickedEvent(slot), _) => {
                Box::new(BestEvent::<Text> { slot, fold, each: self.code(value) })
            }
        }
    }
}

struct Sum<K: Kind> {
    slot: NumberSlot,
    each: Code<K>,
}

impl<K: Summand> Tally for Sum<K> {
    fn summarize<'a>(&'a self, summary: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        summary.set_number(self.slot, self.each.run(scope).unwrap_or_default());
    }

    fn combine(&self, summary: &mut Memory, parts: [&Memory; 2], _: &Params, _: Stored<'_, '_>) {
        let [earlier, later] = parts.map(|part| part.number::<K>(self.slot));
        summary.set_number(self.slot, earlier.plus(later, Scalar::I128));
    }
}

struct SumOfFloats {
    slot: NumberSlot,
    each: Code<f64>,
}

impl Tally for SumOfFloats {
    fn summarize<'a>(&'a self, summary: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        summary.set_number(
            self.slot,
            self.each.run(scope).map_or(FloatSum::ZERO, FloatSum::of).to_bits(),
        );
    }

    fn combine(&self, summary: &mut Memory, parts: [&Memory; 2], _: &Params, _: Stored<'_, '_>) {
        let [earlier, later] =
            parts.map(|part| FloatSum::from_bits(part.number::<i128>(self.slot)));
        summary.set_number(self.slot, earlier.plus(later).to_bits());
    }
}

struct BestNumber<K: Kind> {
    total: PickedNumber,
    fold: Fold,
    each: Code<K>,
}

impl<K: Number> BestNumber<K> {
    fn keep(&self, summary: &mut Memory, best: Option<K>) {
        summary.set_flag(self.total.is_present, best.is_some());
        summary.set_number(self.total.number, best.unwrap_or_default());
    }
}

impl<K: Number> Tally for BestNumber<K> {
    fn summarize<'a>(&'a self, summary: &mut Memory, scope: &Scope<'a, '_>, _: EventId) {
        self.keep(summary, self.each.run(scope));
    }

    fn combine(&self, summary: &mut Memory, parts: [&Memory; 2], _: &Params, _: Stored<'_, '_>) {
        let [earlier, later] = parts.map(|part| {
            part.flag(self.total.is_present).then(|| part.number::<K>(self.total.number))
        });
        self.keep(summary, later.filter(|&later| is_better(self.fold, later, earlier)).or(earlier));
    }
}

struct BestEvent<K: Kind> {
    slot: EventSlot,
    fold: Fold,
    each: Code<K>,
}

impl<K: Kind> Tally for BestEvent<K> {
    fn summarize<'a>(&'a self, summary: &mut Memory, scope: &Scope<'a, '_>, id: EventId) {
        if self.each.run(scope).is_some() {
            summary.set_event(self.slot, id);
        }
    }

    fn combine<'a>(
        &'a self,
        summary: &mut Memory,
        parts: [&Memory; 2],
        params: &'a Params,
        stored: Stored<'_, 'a>,
    ) {
        let [earlier, later] = parts.map(|part| part.event(self.slot));
        let value = |id: Option<EventId>| self.each.run(&Scope::of_event(params, stored(id?)));
        let is_later =
            value(later).is_some_and(|later| is_better(self.fold, later, value(earlier)));
        if let Some(id) = if is_later { later } else { earlier } {
            summary.set_event(self.slot, id);
        }
    }
}
