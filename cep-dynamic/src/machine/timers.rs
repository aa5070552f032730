//! The timers of single waits.

use cep_dsl::internal::model::Duration;
use cep_runtime::__private::prelude::Position;
use cep_runtime::TimeDelta;

use super::bits::{Set, Wide, Width};
use super::rules::mask;
use crate::expr::{Code, Compiler, Scope};

/// One whose duration each run reads from its events.
pub(super) struct ReadTimer {
    value: Code<i128>,
    /// For each stage, the waits after it that have the timer.
    waits: Vec<Set>,
}

impl ReadTimer {
    /// In the order of the plan.
    pub(super) fn all(compiler: &Compiler<'_>) -> Vec<Self> {
        let plan = compiler.plan;
        let timer = |&duration: &Duration| {
            let value = compiler.code(&compiler.pattern.read_durations.get(&duration)?.value);
            let regions = plan
                .stages
                .nodes
                .iter()
                .map(|(stage, _)| &plan.regions[plan.place(Some(stage)).region]);
            Some(Self {
                value,
                waits: regions.map(|it| mask(&plan.waits_with_timer(it, duration))).collect(),
            })
        };
        plan.timers.values().iter().filter_map(timer).collect()
    }

    /// `None` unless one of the run's open waits has it.
    pub(super) fn read<'a>(
        &'a self,
        run: &Position<Set>,
        scope: &Scope<'a, '_>,
    ) -> Option<TimeDelta> {
        let waits = self.waits.get(usize::from(run.place.0))?;
        Wide::meets(&run.open, waits).then(|| self.value.run(scope))?.map(TimeDelta::from_nanos)
    }
}
