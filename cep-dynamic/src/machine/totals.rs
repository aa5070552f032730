//! Aggregates. A run keeps a total for each that a condition reads, and `emit` folds over the match.

use cep_dsl::internal::GROUP_DEPTH;
use cep_dsl::internal::ast::Arithmetic;
use cep_dsl::internal::model::{Aggregate, Fold, NodeId};
use cep_runtime::__private::prelude::{EventId, Offer, Trace, Vacant, is_new_max, is_new_min};

use super::operators::{Ordered, arithmetic, cast};
use super::{Interpreter, Scope};
use crate::{Record, Value};

/// One for each group around a stage and one for the stage, rounded up to what is quick to copy.
const COUNTERS: usize = (GROUP_DEPTH + 1).next_multiple_of(8);

#[derive(Clone)]
pub(crate) struct Memory {
    pub(super) repeats: [u16; COUNTERS],
    /// Empty until the run has taken an event.
    totals: Vec<Total<EventId>>,
}

impl Vacant for Memory {
    const VACANT: Self = Self { repeats: [0; COUNTERS], totals: Vec::new() };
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
struct Folder<'a, F> {
    pattern: &'a Interpreter,
    aggregate: &'a Aggregate,
    find: F,
}

impl<'a, F> Folder<'a, F> {
    fn read(&self, record: &'a Record) -> Value<'a> {
        Scope::of_record(self.pattern, record).value(&self.aggregate.value)
    }

    fn sum<R>(&self, total: Total<R>) -> Value<'static> {
        match total {
            Total::Sum(sum) => sum,
            _ if self.aggregate.fold == Fold::Count => Value::Int(0),
            _ => cast(Value::Int(0), self.aggregate.value.ty.scalar),
        }
    }

    fn value<R: Copy>(&self, total: Total<R>) -> Value<'a>
    where
        F: Fn(R) -> &'a Record,
    {
        match (self.aggregate.fold, total) {
            (Fold::Sum | Fold::Count, _) => self.sum(total),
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
            (Fold::Count, _) => Total::Sum(Value::Int(self.sum(total).integer() + 1)),
        }
    }
}

impl Interpreter {
    pub(super) fn add_to_totals(
        &self,
        memory: &mut Memory,
        stage: NodeId,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) {
        memory.totals.resize(self.facts.totals.len(), Total::Empty);
        for (aggregate, total) in self.facts.totals.iter().zip(&mut memory.totals) {
            if aggregate.stage == stage {
                let folder = Folder { pattern: self, aggregate, find: |id| offer.past.event(id) };
                *total = folder.add(*total, offer.event, id);
            }
        }
    }

    pub(super) fn total_so_far<'a>(
        &'a self,
        aggregate: &'a Aggregate,
        offer: &Offer<'a, Self>,
    ) -> Value<'a> {
        let mut kept = self.facts.totals.iter().zip(&offer.memory.totals);
        let total =
            kept.find(|(known, _)| *known == aggregate).map_or(Total::Empty, |(_, total)| *total);
        Folder { pattern: self, aggregate, find: |id| offer.past.event(id) }.value(total)
    }

    pub(super) fn total_of_match<'a>(
        &'a self,
        aggregate: &'a Aggregate,
        trace: &Trace<'a, Self>,
    ) -> Value<'a> {
        let folder = Folder { pattern: self, aggregate, find: |record: &'a Record| record };
        let records = trace.events_of(self.tables.stage(aggregate.stage));
        folder.value(records.fold(Total::Empty, |total, record| folder.add(total, record, record)))
    }
}
