//! What a run keeps beside its position and its events.

use crate::model::{
    Aggregate, AggregateId, Expr, ExprKind, Id, NodeId, Outline, Pattern, Table, ids,
};

ids!(TotalId);

#[derive(Debug)]
pub struct Slots {
    /// How many counters of repeats and of an `all_of`'s members.
    pub counters: usize,
    /// The aggregates that a condition or `having` reads, and that can be kept event by event.
    pub totals: Table<TotalId, Aggregate>,
    /// The total of each [`AggregateId`], up to the last that has one.
    total_ids: Vec<Option<TotalId>>,
}

impl Slots {
    /// Runs that share a loop keep no total of it or of the stages before it, where they differ.
    pub(super) fn new(pattern: &Pattern, shared: Option<NodeId>) -> Self {
        let counters = pattern.outline.counters();
        let mut slots = Self { counters, totals: Table::default(), total_ids: Vec::new() };
        for part in pattern
            .conditions
            .values()
            .chain(&pattern.having)
            .chain(pattern.read_durations.values().map(|it| &it.value))
            .flat_map(Expr::parts)
        {
            if let ExprKind::Aggregate(aggregate) = &part.kind
                && aggregate.can_be_kept()
                && pattern.outline.stages_of(&aggregate.over).first().copied() > shared
            {
                slots.keep(aggregate);
            }
        }
        slots
    }

    fn keep(&mut self, aggregate: &Aggregate) {
        let index = aggregate.id.index();
        self.total_ids.resize(self.total_ids.len().max(index + 1), None);
        self.total_ids[index].get_or_insert_with(|| self.totals.push(aggregate.clone()));
    }

    /// `None` if a run does not keep the aggregate, which is then folded over its events.
    #[inline]
    pub fn total_of(&self, aggregate: AggregateId) -> Option<TotalId> {
        *self.total_ids.get(aggregate.index())?
    }

    /// The totals that change when `stage` takes an event.
    pub fn totals_over(
        &self,
        stage: NodeId,
        outline: &Outline,
    ) -> impl Iterator<Item = (TotalId, &Aggregate)> {
        self.totals.iter().filter(move |(_, total)| outline.stages_of(&total.over).contains(&stage))
    }
}
