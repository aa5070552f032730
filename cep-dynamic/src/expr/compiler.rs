//! What the compiling of a pattern's expressions draws on.

use std::sync::Arc;

use cep_dsl::internal::model::{
    self, Aggregate, Count, Expr, ExprKind, Id, NodeId, Over, Pattern, Schema, SearchId, Table,
};
use cep_dsl::internal::plan::{Plan, TallyId, TotalId};
use cep_dsl::internal::vocabulary::SearchKind;
use cep_runtime::__private::prelude::{Search, StageId, Subset};

use super::totals::{self, Total};
use crate::functions::Function;
use crate::layout::Layout;
use crate::params::Params;

/// Where the things that a pattern's expressions name are found.
pub(crate) struct Environment {
    pub(crate) layout: Layout,
    /// By `FunctionId`. Those that the pattern calls are there.
    pub(crate) functions: Vec<Option<Function>>,
    pub(super) totals: Table<TotalId, Total>,
    pub(super) tallies: Table<TallyId, Total>,
    pub(super) searches: Table<SearchId, Arc<Search>>,
}

impl Environment {
    pub(crate) fn new(
        schema: &Schema,
        pattern: &Pattern,
        plan: &Plan,
        functions: Vec<Option<Function>>,
    ) -> Self {
        let layout = Layout::new(&schema.events[pattern.event], schema);
        let searches = pattern.searches.values().iter().map(build).map(Arc::new).collect();
        Self {
            layout,
            functions,
            totals: totals::of_run(&plan.slots),
            tallies: totals::of_windows(&plan.recall),
            searches,
        }
    }

    pub(crate) fn prepare(&self) {
        self.searches.values().iter().for_each(|search| search.prepare());
    }
}

fn build(search: &model::Search) -> Search {
    match search.kind {
        SearchKind::Matches => Search::of_expressions(&search.texts),
        kind => Search::of_wildcards(&search.texts, kind == SearchKind::Ilike),
    }
}

/// Compiles the expressions of one pattern. What it makes does not borrow from it.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'c> {
    pub(super) schema: &'c Schema,
    pub(crate) pattern: &'c Pattern,
    pub(crate) plan: &'c Plan,
    pub(super) environment: &'c Environment,
    /// But for counts, their values come from the scope.
    pub(super) params: &'c Params,
    has_memory: bool,
    pub(super) has_measures: bool,
}

impl<'c> Compiler<'c> {
    pub(crate) fn new(
        schema: &'c Schema,
        pattern: &'c Pattern,
        plan: &'c Plan,
        environment: &'c Environment,
        params: &'c Params,
    ) -> Self {
        Self { schema, pattern, plan, environment, params, has_memory: true, has_measures: false }
    }

    /// For scopes that have a run's events but not its memory. Every aggregate is then folded.
    pub(crate) fn without_memory(self) -> Self {
        Self { has_memory: false, ..self }
    }

    /// For scopes that have the runtime's totals of the shared loop.
    pub(crate) fn with_measures(self) -> Self {
        Self { has_measures: true, ..self }
    }

    /// `None` if the aggregate has to be folded over the run's events.
    pub(super) fn total(&self, aggregate: &Aggregate) -> Option<Total> {
        let id = self.plan.slots.total_of(aggregate.id).filter(|_| self.has_memory)?;
        Some(self.environment.totals[id])
    }

    /// Whether the expression needs a scope with the run's events and the key's, and not only a memory.
    pub(crate) fn reads_history(&self, expr: &Expr) -> bool {
        expr.reads_key()
            || expr.parts().any(|part| match &part.kind {
                ExprKind::Previous(_) | ExprKind::Among(..) | ExprKind::At(..) => true,
                ExprKind::Aggregate(aggregate) => {
                    matches!(self.total(aggregate), None | Some(Total::PickedEvent(_)))
                }
                _ => false,
            })
    }

    pub(crate) fn repeats(&self, count: Count) -> u16 {
        self.params.count(count)
    }

    pub(crate) fn stages(&self, over: Over) -> Subset {
        Subset::of(&Vec::from_iter(
            self.pattern.outline.stages_of(&over).iter().map(|&it| self.stage(it)),
        ))
    }

    pub(crate) fn stage(&self, node: NodeId) -> StageId {
        StageId(self.plan.stages.number(node).index() as u16)
    }
}
