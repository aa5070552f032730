//! What the tests of a rule can ask about, beside the run's position.

use cep_dsl::internal::model::Id;
use cep_dsl::internal::plan::TimerId;
use cep_runtime::__private::prelude::{Offer, Past, Recent};
use cep_runtime::{Pattern, TimeDelta};

use super::facts::{Condition, FactSet, Rest};
use crate::expr::Scope;
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;

pub(super) trait Occasion {
    #[inline(always)]
    fn facts(&self) -> FactSet {
        FactSet::TRUTH
    }

    fn holds(&self, _: &Rest) -> bool {
        unreachable!("only a rule for an event has a condition")
    }

    #[inline(always)]
    fn fails(&self, condition: &Condition) -> bool {
        match &condition.rest {
            _ if !condition.fact.meets(self.facts()) => true,
            Some(rest) => !self.holds(rest),
            None => false,
        }
    }

    fn has_elapsed(&self, _: TimerId) -> bool {
        unreachable!("only a rule for a deadline has a timer")
    }
}

/// An event is offered to the run. It has a copy of the offer, which the runtime then need not build
/// in memory.
pub(super) struct Offered<'a, P: Pattern> {
    params: &'a Params,
    event: &'a Record,
    facts: FactSet,
    memory: &'a Memory,
    past: Past<'a, P>,
    recent: Recent<'a, P>,
}

impl<'a, P: Pattern<Event = Record, Memory = Memory, Facts = FactSet>> Offered<'a, P> {
    #[inline(always)]
    pub(super) fn new(params: &'a Params, offer: &Offer<'a, P>) -> Self {
        let Offer { event, facts, memory, past, recent } = *offer;
        Self { params, event, facts: *facts, memory, past, recent }
    }
}

impl<P: Pattern<Event = Record, Summary = Memory>> Occasion for Offered<'_, P> {
    #[inline(always)]
    fn facts(&self) -> FactSet {
        self.facts
    }

    #[inline(always)]
    fn holds(&self, rest: &Rest) -> bool {
        let scope = Scope::of_event(self.params, self.event).with_memory(self.memory);
        if !rest.reads_history {
            return rest.test.holds(&scope);
        }
        let (past, recent) = (self.past, self.recent);
        rest.test.holds(&scope.with_past(&past).with_recent(&recent))
    }
}

/// An event with these facts is offered to some run. All that depends on the run may be so.
pub(super) struct AnyRun(pub(super) FactSet);

impl Occasion for AnyRun {
    #[inline(always)]
    fn facts(&self) -> FactSet {
        self.0
    }

    #[inline(always)]
    fn holds(&self, _: &Rest) -> bool {
        true
    }

    #[inline(always)]
    fn fails(&self, _: &Condition) -> bool {
        true
    }
}

/// Time has passed since the run's last event.
pub(super) struct Deadline<'a> {
    pub(super) timers: &'a [TimeDelta],
    /// Gives those after them, which the run reads.
    pub(super) read: &'a dyn Fn(usize) -> Option<TimeDelta>,
    pub(super) elapsed: TimeDelta,
}

impl Occasion for Deadline<'_> {
    fn has_elapsed(&self, timer: TimerId) -> bool {
        let duration =
            self.timers.get(timer.index()).copied().or_else(|| (self.read)(timer.index()));
        duration.is_some_and(|duration| self.elapsed >= duration)
    }
}

/// The run has changed, or is closed.
pub(super) struct PositionAlone;

impl Occasion for PositionAlone {}
