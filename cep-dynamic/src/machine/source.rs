use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Event, Id, Pattern, Schema};
use cep_dsl::internal::plan::{self, Plan, StageNumber};
use cep_runtime::__private::prelude::StageId;

/// One pattern of a compiled text, and the plan to carry out for it.
#[derive(Clone)]
pub(crate) struct Source {
    pub(super) program: Arc<Program>,
    /// Of the pattern in the program.
    pub(super) index: usize,
    /// In place of the plan that the program has for it.
    pub(super) other_plan: Option<Arc<Plan>>,
}

impl Source {
    pub(crate) fn schema(&self) -> &Schema {
        &self.program.schema
    }

    pub(crate) fn model(&self) -> &Pattern {
        &self.program.patterns[self.index]
    }

    pub(crate) fn plan(&self) -> &Plan {
        self.other_plan.as_deref().unwrap_or(&self.program.plans[self.index])
    }

    pub(crate) fn event(&self) -> &Event {
        &self.schema().events[self.model().event]
    }

    /// The pattern on whose `emit` it is, and so on.
    pub(crate) fn feeders(&self) -> impl Iterator<Item = &Pattern> {
        let Program { schema, patterns, .. } = &*self.program;
        let feeder = |it: &&Pattern| Some(&patterns[schema.events[it.event].emitter?.pattern]);
        std::iter::successors(Some(self.model()), feeder).skip(1)
    }

    /// The region of the place after a stage.
    pub(crate) fn region(&self, stage: StageId) -> &plan::Region {
        let stage = (stage != StageId::START).then(|| StageNumber::new(stage.0.into()));
        &self.plan().regions[self.plan().place(stage).region]
    }
}
