//! Aggregates. A run keeps a total for each that a condition reads, if it can. The others fold over
//! its events.

use cep_dsl::internal::COUNTERS;
use cep_dsl::internal::automaton::CountUpdate;
use cep_dsl::internal::model::{Aggregate, Expr, Fold, Id, NodeId};
use cep_dsl::internal::vocabulary::Arithmetic;
use cep_runtime::__private::prelude::{
    EventId, Offer, Past, Vacant, distinct, is_new_max, is_new_min, is_new_value,
};

use super::operators::{Ordered, arithmetic, cast};
use super::{Interpreter, Scope};
use crate::{Record, Value};

#[derive(Clone)]
pub(crate) struct Memory {
    pub(super) repeats: [u16; COUNTERS],
    /// Empty until the run has taken an event.
    totals: Vec<Total<EventId>>,
}

impl Vacant for Memory {
    const VACANT: Self = Self { repeats: [0; COUNTERS], totals: Vec::new() };
}

impl Memory {
    #[inline]
    pub(super) fn count(&mut self, update: CountUpdate) {
        match update {
            CountUpdate::Set(counter, value) => self.repeats[counter.index()] = value,
            CountUpdate::Increment(counter) => {
                self.repeats[counter.index()] = self.repeats[counter.index()].saturating_add(1);
            }
            CountUpdate::Raise(flag) => self.repeats[flag.counter.index()] |= flag.bit,
        }
    }
}

/// `R` stands for a record.
#[derive(Clone, Copy)]
enum Total<R> {
    Empty,
    /// The record that has the value.
    Picked(R),
    Sum(Value<'static>),
}

/// One aggregate of a run whose records `find` gives.
struct Folder<'a, 'r, F> {
    pattern: &'a Interpreter,
    aggregate: &'a Aggregate,
    past: &'r Past<'a, Interpreter>,
    find: F,
}

impl<'a, F> Folder<'a, '_, F> {
    fn read(&self, record: &'a Record) -> Value<'a> {
        Scope::of_record(self.pattern, record).value(&self.aggregate.value)
    }

    /// Those of the run's records that are present.
    fn values(&self) -> impl Iterator<Item = Value<'a>> + Clone {
        let all = self.pattern.values(self.past, self.aggregate.stage, &self.aggregate.value);
        all.filter(|value| *value != Value::None)
    }

    fn sum<R>(&self, total: Total<R>) -> Value<'static> {
        match total {
            Total::Sum(sum) => sum,
            _ if self.aggregate.fold != Fold::Sum => Value::Int(0),
            _ => cast(Value::Int(0), self.aggregate.value.ty.scalar),
        }
    }

    fn value<R: Copy>(&self, total: Total<R>) -> Value<'a>
    where
        F: Fn(R) -> &'a Record,
    {
        match (self.aggregate.fold, total) {
            (Fold::Sum | Fold::Count | Fold::Distinct, _) => self.sum(total),
            (_, Total::Picked(record)) => self.read((self.find)(record)),
            _ => Value::None,
        }
    }

    /// `handle` stands for `record`, which `find` may not know yet.
    fn add<R: Copy>(&self, total: Total<R>, record: &'a Record, handle: R) -> Total<R>
    where
        F: Fn(R) -> &'a Record,
    {
        let is_first = matches!(total, Total::Empty);
        let pick_if = |is_new: bool| if is_new { Total::Picked(handle) } else { total };
        match (self.aggregate.fold, self.read(record)) {
            (Fold::First, _) => pick_if(is_first),
            (Fold::Last, _) => pick_if(true),
            (_, Value::None) => total,
            (Fold::Min, value) => {
                pick_if(is_first || is_new_min(Ordered(value), Ordered(self.value(total))))
            }
            (Fold::Max, value) => {
                pick_if(is_first || is_new_max(Ordered(value), Ordered(self.value(total))))
            }
            (Fold::Sum, value) => Total::Sum(arithmetic(Arithmetic::Add, self.sum(total), value)),
            (Fold::Distinct, value) if !is_new_value(value, self.values()) => total,
            (Fold::Count | Fold::Distinct, _) => {
                Total::Sum(Value::Int(self.sum(total).integer() + 1))
            }
        }
    }
}

impl Interpreter {
    /// What `each` gives for the records that a stage has taken, the latest first.
    pub(super) fn values<'a>(
        &'a self,
        past: &Past<'a, Self>,
        stage: NodeId,
        each: &'a Expr,
    ) -> impl Iterator<Item = Value<'a>> + Clone + use<'a> {
        past.taken_by(self.tables.stage(stage))
            .map(move |record| Scope::of_record(self, record).value(each))
    }

    pub(super) fn add_to_totals(
        &self,
        memory: &mut Memory,
        stage: NodeId,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) {
        memory.totals.resize(self.plan().slots.totals.values().len(), Total::Empty);
        for (aggregate, total) in self.plan().slots.totals.values().iter().zip(&mut memory.totals) {
            if aggregate.stage == stage {
                let past = &offer.past;
                let folder = Folder { pattern: self, aggregate, past, find: |id| past.event(id) };
                *total = folder.add(*total, offer.event, id);
            }
        }
    }

    /// Without `memory`, and for a total that is not kept, it folds over the run's records.
    pub(super) fn total<'a>(
        &'a self,
        aggregate: &'a Aggregate,
        memory: Option<&Memory>,
        past: &Past<'a, Self>,
    ) -> Value<'a> {
        if let Some(memory) = memory
            && let Some(index) = self.plan().slots.total_of(aggregate.id).map(Id::index)
        {
            let total = memory.totals.get(index).copied().unwrap_or(Total::Empty);
            return Folder { pattern: self, aggregate, past, find: |id| past.event(id) }
                .value(total);
        }
        let folder = Folder { pattern: self, aggregate, past, find: |record: &'a Record| record };
        if aggregate.fold == Fold::Distinct {
            return Value::Int(distinct(folder.values()).into());
        }
        let records = past.events_of(self.tables.stage(aggregate.stage));
        folder.value(records.fold(Total::Empty, |total, record| folder.add(total, record, record)))
    }
}
