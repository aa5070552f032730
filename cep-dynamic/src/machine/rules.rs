//! Carries out a region's rules on one run.

use cep_runtime::__private::prelude::{Offer, Position, Verdict};
use cep_runtime::TimeDelta;

use super::bits::out_of_line;
use super::lower::{Check, Effect, Step};
use super::{Interpreter, Scope, Set};

/// Which of the rules apply, with what their tests read.
#[derive(Clone, Copy)]
pub(crate) enum Occasion<'a> {
    Event(&'a Offer<'a, Interpreter>),
    /// With the time since the run's last event.
    Limit(TimeDelta),
    Change,
    Close,
}

pub(crate) struct Outcome {
    pub(crate) verdict: Verdict<Set>,
    pub(crate) completes: bool,
}

impl Interpreter {
    /// `watch` sees each rule that applied, with the position after it.
    #[inline]
    pub(crate) fn carry_out(
        &self,
        run: &mut Position<Set>,
        occasion: Occasion<'_>,
        watch: &mut impl FnMut(&Step, &Position<Set>),
    ) -> Outcome {
        let region = self.tables.region(run.place);
        let steps = match occasion {
            Occasion::Event(_) => &region.on_event,
            Occasion::Limit(_) => &region.on_deadline,
            Occasion::Change => &region.on_change,
            Occasion::Close => &region.on_close,
        };
        let mut outcome = Outcome { verdict: Verdict::NOTHING, completes: false };
        for step in steps {
            self.apply(step, run, occasion, &mut outcome, watch);
        }
        outcome
    }

    #[inline(always)]
    fn apply(
        &self,
        step: &Step,
        run: &mut Position<Set>,
        occasion: Occasion<'_>,
        outcome: &mut Outcome,
        watch: &mut impl FnMut(&Step, &Position<Set>),
    ) {
        if !step.when.iter().all(|check| self.passes(check, run, occasion)) {
            return;
        }
        for effect in &step.then {
            match effect {
                Effect::Take(wait) => outcome.verdict.takes.add_all(wait),
                Effect::Close(waits) => run.open.remove_all(waits),
                Effect::Unmark(mark) => run.marks.remove_all(mark),
                Effect::Forbid => outcome.verdict.forbidden = true,
                Effect::Complete => outcome.completes = true,
                Effect::If(inner) => {
                    out_of_line(|| self.apply(inner, run, occasion, outcome, watch))
                }
            }
        }
        watch(step, run);
    }

    #[inline]
    fn passes(&self, check: &Check, run: &Position<Set>, occasion: Occasion<'_>) -> bool {
        match (check, occasion) {
            (Check::Holds(split, wanted), Occasion::Event(offer)) => {
                let holds = split.fact.is_none_or(|fact| offer.facts.contains(fact))
                    && split
                        .rest
                        .as_ref()
                        .is_none_or(|rest| Scope::of_offer(self, offer).holds(rest));
                holds == *wanted
            }
            (Check::Elapsed(limit), Occasion::Limit(elapsed)) => elapsed >= self.duration(*limit),
            _ => may_pass(check, run, None),
        }
    }

    /// Whether the facts leave any rule that may apply.
    #[inline]
    pub(super) fn may_change(&self, run: &Position<Set>, facts: &Set) -> bool {
        let may_apply =
            |step: &Step| step.when.iter().all(|check| may_pass(check, run, Some(facts)));
        self.tables.region(run.place).on_event.iter().any(may_apply)
    }
}

#[inline]
fn may_pass(check: &Check, run: &Position<Set>, facts: Option<&Set>) -> bool {
    match check {
        Check::Open(waits, wanted) => run.open.meets(waits) == *wanted,
        Check::Marked(mark, wanted) => run.marks.meets(mark) == *wanted,
        Check::Holds(split, true) => {
            split.fact.zip(facts).is_none_or(|(fact, facts)| facts.contains(fact))
        }
        Check::Holds(_, false) | Check::Elapsed(_) => true,
    }
}
