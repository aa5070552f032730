//! The plan's rules as masks, and carrying them out on one run.

use std::ops::BitOr;
use std::sync::Arc;

use cep_dsl::internal::model::{Id, Table};
use cep_dsl::internal::plan::{self, Action, Cause, ConditionId, TimerId};
use cep_runtime::__private::prelude::{Position, Verdict};

use super::bits::{Narrow, Set, Wide, Width, is_narrow};
use super::facts::{Condition, FactSet, Rest};
use super::occasion::{AnyRun, Occasion};
use crate::cold::out_of_line;

/// The rules of one region for one occasion, in order. The places of the region share them.
#[derive(Clone)]
pub(super) struct Rules(Arc<[Rule]>);

struct Rule {
    /// One of these waits has to be open. No rule concerns a run that has none.
    any_open: Set,
    /// The two parts of the condition that has to hold.
    fact: FactSet,
    rest: Option<Rest>,
    /// What most rules can do without.
    checks: Vec<Check>,
    /// The bit of the join that finds the runs that it can apply to, or 0.
    join: u8,
    takes: Set,
    closes: Set,
    unmarks: Set,
    forbids: bool,
    completes: bool,
    /// How many of the following rules are inside this one, and are skipped with it.
    inner_rules: usize,
    cause: Cause,
}

enum Check {
    /// Whether any of the waits is open has to be as the `bool` says.
    Open(Set, bool),
    /// Whether the mark is set has to be as the `bool` says.
    Marked(Set, bool),
    Fails(Condition),
    Elapsed(TimerId),
}

pub(super) struct Outcome {
    pub(super) verdict: Verdict<Set>,
    pub(super) completes: bool,
}

impl Rules {
    /// `waits` is how many the region has.
    pub(super) fn new(
        planned: &[plan::Rule],
        waits: usize,
        conditions: &Table<ConditionId, Condition>,
    ) -> Self {
        let mut packer = Packer { waits, conditions, rules: Vec::new() };
        planned.iter().for_each(|rule| packer.add(&rule.when, &rule.then, rule.cause));
        Self(packer.rules.into())
    }

    /// `watch` sees the cause of each rule that applied, with the position after it.
    #[inline]
    pub(super) fn carry_out(
        &self,
        run: &mut Position<Set>,
        occasion: impl Occasion,
        watch: impl FnMut(Cause, &Position<Set>),
    ) -> Outcome {
        // A rule only clears a run's bits, and only its open waits take an event. So the masks need
        // be no wider than the position.
        if is_narrow(run) {
            self.carry_out_in::<Narrow>(run, occasion, watch)
        } else {
            out_of_line(|| self.carry_out_in::<Wide>(run, occasion, watch))
        }
    }

    #[inline(always)]
    fn carry_out_in<W: Width>(
        &self,
        run: &mut Position<Set>,
        occasion: impl Occasion,
        mut watch: impl FnMut(Cause, &Position<Set>),
    ) -> Outcome {
        let mut outcome = Outcome { verdict: Verdict::NOTHING, completes: false };
        let mut rules = self.0.iter();
        while let Some(rule) = rules.next() {
            if rule.applies::<W>(run, &occasion) {
                W::insert(&mut outcome.verdict.takes, &rule.takes);
                W::remove(&mut run.open, &rule.closes);
                W::remove(&mut run.marks, &rule.unmarks);
                outcome.verdict.forbidden |= rule.forbids;
                outcome.completes |= rule.completes;
                watch(rule.cause, run);
            } else if rule.inner_rules > 0 {
                rules.nth(rule.inner_rules - 1);
            }
        }
        outcome
    }

    /// The first word of the waits, of which one has to be open for any rule to apply.
    pub(super) fn needed_waits(&self) -> u64 {
        self.0.iter().fold(0, |waits, rule| waits | rule.any_open.word())
    }

    pub(super) fn facts_read(&self) -> FactSet {
        let checks = self.0.iter().flat_map(|rule| &rule.checks);
        let negated = checks.filter_map(|check| match check {
            Check::Fails(condition) => Some(condition.fact),
            _ => None,
        });
        self.0.iter().map(|rule| rule.fact).chain(negated).fold(FactSet::NONE, BitOr::bitor)
    }

    /// One of these has to hold for any rule to apply.
    pub(super) fn needed_facts(&self) -> FactSet {
        let (mut facts, mut rules) = (FactSet::NONE, self.0.iter());
        while let Some(rule) = rules.next() {
            facts = facts | rule.fact;
            rules.by_ref().take(rule.inner_rules).for_each(drop);
        }
        facts
    }

    /// False only if no rule can apply to a run at this position, whatever it has taken.
    #[inline(always)]
    pub(super) fn may_apply(&self, run: &Position<Set>, facts: FactSet) -> bool {
        if is_narrow(run) {
            self.any_applies::<Narrow>(run, AnyRun(facts))
        } else {
            out_of_line(|| self.any_applies::<Wide>(run, AnyRun(facts)))
        }
    }

    /// The joins that find every run at this position to which a rule can apply, if there are such.
    #[inline]
    pub(super) fn joins(&self, run: &Position<Set>, facts: FactSet) -> Option<u8> {
        let (mut joins, mut rules) = (0, self.0.iter());
        while let Some(rule) = rules.next() {
            if rule.applies::<Wide>(run, &AnyRun(facts)) {
                joins |= (rule.join != 0).then_some(rule.join)?;
            }
            rules.by_ref().take(rule.inner_rules).for_each(drop);
        }
        Some(joins)
    }

    #[inline(always)]
    fn any_applies<W: Width>(&self, run: &Position<Set>, occasion: impl Occasion) -> bool {
        let mut rules = self.0.iter();
        while let Some(rule) = rules.next() {
            if rule.applies::<W>(run, &occasion) {
                return true;
            } else if rule.inner_rules > 0 {
                rules.nth(rule.inner_rules - 1);
            }
        }
        false
    }
}

impl Rule {
    #[inline(always)]
    fn applies<W: Width>(&self, run: &Position<Set>, occasion: &impl Occasion) -> bool {
        if !(W::meets(&run.open, &self.any_open) && self.fact.meets(occasion.facts())) {
            return false;
        }
        for check in &self.checks {
            let passes = match check {
                Check::Open(waits, wanted) => W::meets(&run.open, waits) == *wanted,
                Check::Marked(mark, wanted) => W::meets(&run.marks, mark) == *wanted,
                Check::Fails(condition) => occasion.fails(condition),
                Check::Elapsed(timer) => occasion.has_elapsed(*timer),
            };
            if !passes {
                return false;
            }
        }
        match &self.rest {
            Some(rest) => occasion.holds(rest),
            None => true,
        }
    }
}

pub(super) fn mask(bits: &[impl Id]) -> Set {
    bits.iter().map(|bit| bit.index()).collect()
}

struct Packer<'a> {
    waits: usize,
    conditions: &'a Table<ConditionId, Condition>,
    rules: Vec<Rule>,
}

impl Packer<'_> {
    fn add(&mut self, when: &[plan::Test], then: &[Action], cause: Cause) {
        // The masks of one rule act at once, so actions around an `If` each need a rule to keep
        // their order.
        let has_inner_rules = then.iter().any(|action| matches!(action, Action::If(_)));
        let index = self.rules.len();
        self.rules.push(self.rule(when, if has_inner_rules { &[] } else { then }, cause));
        for action in then.iter().filter(|_| has_inner_rules) {
            match action {
                Action::If(inner) => self.add(&inner.when, &inner.then, inner.cause),
                plain => self.add(&[], std::slice::from_ref(plain), cause),
            }
        }
        self.rules[index].inner_rules = self.rules.len() - index - 1;
    }

    fn rule(&self, when: &[plan::Test], then: &[Action], cause: Cause) -> Rule {
        let (mut any_open, mut needed, mut checks) = (None, None, Vec::new());
        for test in when {
            match test {
                plan::Test::AnyOpen(waits) if any_open.is_none() => any_open = Some(mask(waits)),
                plan::Test::AnyOpen(waits) => checks.push(Check::Open(mask(waits), true)),
                plan::Test::NoneOpen(waits) => checks.push(Check::Open(mask(waits), false)),
                plan::Test::Marked(mark) => checks.push(Check::Marked(mask(&[*mark]), true)),
                plan::Test::Unmarked(mark) => checks.push(Check::Marked(mask(&[*mark]), false)),
                plan::Test::Holds(id) => {
                    let earlier = needed.replace(&self.conditions[*id]);
                    assert!(earlier.is_none(), "a rule needs at most one condition to hold");
                }
                plan::Test::Fails(id) => checks.push(Check::Fails(self.conditions[*id].clone())),
                plan::Test::Elapsed(timer) => checks.push(Check::Elapsed(*timer)),
            }
        }
        let (mut takes, mut closes, mut unmarks) = (Vec::new(), Vec::new(), Vec::new());
        let (mut forbids, mut completes) = (false, false);
        for action in then {
            match action {
                Action::Take(wait) => takes.push(*wait),
                Action::Close(waits) => closes.extend_from_slice(waits),
                Action::Unmark(mark) => unmarks.push(*mark),
                Action::Forbid => forbids = true,
                Action::Complete => completes = true,
                Action::If(_) => unreachable!("it has become a rule of its own"),
            }
        }
        Rule {
            any_open: any_open.unwrap_or_else(|| (0..self.waits).collect()),
            fact: needed.map_or(FactSet::TRUTH, |condition| condition.fact),
            rest: needed.and_then(|condition| condition.rest.clone()),
            checks,
            join: needed.map_or(0, |condition| condition.join),
            takes: mask(&takes),
            closes: mask(&closes),
            unmarks: mask(&unmarks),
            forbids,
            completes,
            inner_rules: 0,
            cause,
        }
    }
}
