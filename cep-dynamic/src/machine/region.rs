//! What an event or a deadline does to the runs of one region.

use std::mem;

use cep_dsl::internal::model::Table;
use cep_dsl::internal::plan::{self, Cause, ConditionId};
use cep_runtime::__private::prelude::{Offer, Position, Verdict};
use cep_runtime::Pattern;

use super::bits::{Set, is_narrow};
use super::decisions::{Decision, Decisions, Effect};
use super::facts::{Condition, FactSet};
use super::occasion::{Deadline, Occasion, Offered, PositionAlone};
use super::rules::{Outcome, Rules};
use crate::cold::out_of_line;
use crate::expr::Scope;
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;

/// A clone shares the rules and the tables.
#[derive(Clone)]
pub(super) struct Region {
    on_event: (Decisions, Rules),
    on_change: (Decisions, Rules),
    /// The first word of the waits, of which one has to be open for `on_change` to do anything.
    ending_waits: u64,
    on_close: (Decisions, Rules),
    on_deadline: Rules,
}

impl Region {
    pub(super) fn new(planned: &plan::Region, conditions: &Table<ConditionId, Condition>) -> Self {
        let (waits, marks) = (planned.bits.waits.values().len(), planned.bits.marks.values().len());
        let decided = |planned| {
            let rules = Rules::new(planned, waits, conditions);
            (Decisions::new(&rules, waits, marks), rules)
        };
        let on_change = decided(&planned.rules.on_change);
        Self {
            on_event: decided(&planned.rules.on_event),
            ending_waits: on_change.1.needed_waits(),
            on_change,
            on_close: decided(&planned.rules.on_close),
            on_deadline: Rules::new(&planned.rules.on_deadline, waits, conditions),
        }
    }

    /// One of these has to hold for an event to change any run of the region.
    pub(super) fn needed_facts(&self) -> FactSet {
        self.on_event.1.needed_facts()
    }

    /// False only if an event with these facts can change no run at this position.
    #[inline(always)]
    pub(super) fn concerns(&self, run: &Position<Set>, facts: FactSet) -> bool {
        let (decisions, rules) = &self.on_event;
        match decisions.get(run, facts) {
            Decision::Nothing => false,
            Decision::Made(_) | Decision::Depends(_) => true,
            Decision::LeftToRules => {
                let run = run.clone();
                out_of_line(move || rules.may_apply(&run, facts))
            }
        }
    }

    #[inline(always)]
    pub(super) fn offer<
        P: Pattern<Event = Record, Memory = Memory, Facts = FactSet, Summary = Memory>,
    >(
        &self,
        run: &mut Position<Set>,
        params: &Params,
        offer: &Offer<'_, P>,
    ) -> Verdict<Set> {
        let (decisions, rules) = &self.on_event;
        let effect = match decisions.get(run, *offer.facts) {
            Decision::Nothing => return Verdict::NOTHING,
            Decision::Made(effect) => effect,
            Decision::Depends(question) => {
                let scope = Scope::of_event(params, offer.event).with_memory(offer.memory);
                let effect = if question.reads_history {
                    // With a copy, other questions need not put the past in memory.
                    let (past, recent) = (offer.past, offer.recent);
                    question.settle(&scope.with_past(&past).with_recent(&recent))
                } else {
                    question.settle(&scope)
                };
                let Some(effect) = effect else { return Verdict::NOTHING };
                effect
            }
            Decision::LeftToRules => {
                return by_rules(rules, run, Offered::new(params, offer)).verdict;
            }
        };
        effect.apply(run).verdict
    }

    #[inline]
    pub(super) fn joins(&self, run: &Position<Set>, facts: FactSet) -> Option<u8> {
        self.on_event.1.joins(run, facts)
    }

    /// As `offer`. `watch` sees the cause of each rule that applied, with the position after it.
    pub(super) fn offer_watched(
        &self,
        run: &mut Position<Set>,
        occasion: impl Occasion,
        watch: impl FnMut(Cause, &Position<Set>),
    ) -> Verdict<Set> {
        self.on_event.1.carry_out(run, occasion, watch).verdict
    }

    /// Closes a wait for the end that nothing holds back. True if the run so completes.
    #[inline(always)]
    pub(super) fn complete(&self, run: &mut Position<Set>) -> bool {
        let (decisions, rules) = &self.on_change;
        if run.open.word() & self.ending_waits == 0 && run.open.is_narrow() {
            return false;
        }
        match decisions.get(run, FactSet::NONE) {
            Decision::Nothing => false,
            Decision::Made(effect) => effect.apply(run).completes,
            _ => by_rules(rules, run, PositionAlone).completes,
        }
    }

    #[inline(always)]
    pub(super) fn completes_at_close(&self, run: &Position<Set>) -> bool {
        let (decisions, rules) = &self.on_close;
        match decisions.get(run, FactSet::NONE) {
            Decision::Nothing => false,
            Decision::Made(effect) => effect.completes(),
            _ => by_rules(rules, &mut run.clone(), PositionAlone).completes,
        }
    }

    /// Closes the waits whose timers have ended. True if the run so completes.
    pub(super) fn expire(&self, run: &mut Position<Set>, deadline: Deadline<'_>) -> bool {
        self.on_deadline.carry_out(run, deadline, |_, _| {}).completes
    }
}

/// Only plain integers come back from out of line if the position is narrow, so that the compiler
/// still knows it to be.
#[inline(always)]
fn by_rules(rules: &Rules, run: &mut Position<Set>, occasion: impl Occasion) -> Outcome {
    let place = run.place;
    if !is_narrow(run) {
        let mut moved = mem::replace(run, Position::at(place));
        let (outcome, moved) =
            out_of_line(move || (rules.carry_out(&mut moved, occasion, |_, _| {}), moved));
        *run = Position { place, ..moved };
        return outcome;
    }
    let (open, marks) = (run.open.word(), run.marks.word());
    let effect = out_of_line(move || {
        let mut run = Position { place, open: Set::of_word(open), marks: Set::of_word(marks) };
        let outcome = rules.carry_out(&mut run, occasion, |_, _| {});
        Effect::new(&run, &outcome)
    });
    effect.apply(run)
}
