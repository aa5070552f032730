//! What the tests of a rule can ask about, beside the run's position.

use cep_dsl::internal::model::Table;
use cep_dsl::internal::plan::TimerId;
use cep_runtime::__private::prelude::{Offer, Past};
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
}

impl<'a, P: Pattern<Event = Record, Memory = Memory, Facts = FactSet>> Offered<'a, P> {
    #[inline(always)]
    pub(super) fn new(params: &'a Params, offer: &Offer<'a, P>) -> Self {
        let Offer { event, facts, memory, past } = *offer;
        Self { params, event, facts: *facts, memory, past }
    }
}

impl<P: Pattern<Event = Record>> Occasion for Offered<'_, P> {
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
        let past = self.past;
        rest.test.holds(&scope.with_past(&past))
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
    pub(super) timers: &'a Table<TimerId, TimeDelta>,
    pub(super) elapsed: TimeDelta,
}

impl Occasion for Deadline<'_> {
    fn has_elapsed(&self, timer: TimerId) -> bool {
        self.elapsed >= self.timers[timer]
    }
}

/// The run has changed, or is closed.
pub(super) struct PositionAlone;

impl Occasion for PositionAlone {}
