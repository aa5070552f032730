//! The automaton with its waits and marks numbered as bits, ready to be looked up by place.

use cep_dsl::internal::ast;
use cep_dsl::internal::automaton::{
    self, Action, Cause, CountTest, Facts, Mark, Rule, Test, WaitId,
};
use cep_dsl::internal::model::{Condition, Expr, Id, NodeId, Pattern, TimeLimit};
use cep_runtime::__private::prelude::{Position, Settings, Skip, StageId};
use cep_runtime::TimeDelta;

use super::Set;

pub(crate) struct Tables {
    /// The empty run's first, then one for each `StageId`.
    places: Vec<Place>,
    regions: Vec<Region>,
    /// For each node that is a stage and takes events.
    stages: Vec<Option<StageId>>,
    pub(super) limits: Vec<TimeLimit>,
    /// A stored run changes only if one of these facts holds.
    pub(super) telling_facts: Option<Set>,
}

pub(super) struct Place {
    pub(super) stage: Option<NodeId>,
    region: usize,
    pub(super) openings: Vec<Opening>,
}

pub(super) struct Opening {
    pub(super) tests: Vec<CountTest>,
    pub(super) waits: Set,
    pub(super) marks: Set,
}

pub(crate) struct Region {
    /// In the order of their bits.
    pub(crate) waits: Vec<WaitId>,
    pub(super) marks: Vec<Mark>,
    pub(super) on_event: Vec<Step>,
    pub(super) on_limit: Vec<Step>,
    pub(super) on_change: Vec<Step>,
    pub(super) on_close: Vec<Step>,
}

/// A rule of the automaton.
pub(crate) struct Step {
    pub(crate) cause: Cause,
    pub(super) when: Vec<Check>,
    pub(super) then: Vec<Effect>,
}

/// Each passes if its test comes out as the `bool`.
pub(super) enum Check {
    Open(Set, bool),
    Marked(Set, bool),
    Holds(Split, bool),
    Elapsed(TimeLimit),
}

/// A condition holds if both parts do.
pub(super) struct Split {
    pub(super) fact: Option<usize>,
    pub(super) rest: Option<Box<Expr>>,
}

pub(super) enum Effect {
    Take(Set),
    Close(Set),
    Unmark(Set),
    Forbid,
    Complete,
    If(Step),
}

impl Tables {
    pub(super) fn new(pattern: &Pattern, facts: &Facts) -> Self {
        let (automaton, outline) = (&pattern.automaton, &pattern.outline);
        let mut stages = vec![None; outline.nodes.values().len()];
        for ((id, _), number) in outline.takers().zip(0..) {
            stages[id.index()] = Some(StageId(number));
        }
        let place = |place: &automaton::Place| {
            let region = automaton.region_index(place);
            let bits = Numbering { region: &automaton.regions[region], facts };
            let openings = place.openings.iter().map(|opening| Opening {
                tests: opening.tests.clone(),
                waits: bits.waits(&opening.waits),
                marks: bits.marks(&place.marks(
                    outline,
                    &automaton.waits,
                    opening.waits.iter().copied(),
                )),
            });
            Place { stage: place.stage, region, openings: openings.collect() }
        };
        Self {
            places: automaton.places.iter().map(place).collect(),
            regions: automaton
                .regions
                .iter()
                .map(|region| Numbering { region, facts }.lower())
                .collect(),
            stages,
            limits: automaton.limits().into_iter().collect(),
            telling_facts: facts
                .telling(automaton)
                .map(|facts| facts.into_iter().map(Id::index).collect()),
        }
    }

    /// Without the window, which may be a parameter.
    pub(super) fn settings(&self, pattern: &Pattern) -> Settings {
        let settings = &pattern.settings;
        Settings {
            keyed: !settings.key.is_empty(),
            window: None,
            limits: self.limits.len(),
            out_of_order: TimeDelta::from_nanos(settings.out_of_order.0),
            has_ties: settings.ties.is_some(),
            skip: match settings.skip {
                ast::Skip::None => None,
                ast::Skip::ToNext => Some(Skip::ToNext),
                ast::Skip::PastLast => Some(Skip::PastLast),
                ast::Skip::ToFirst(stage) => Some(Skip::ToFirst(self.stage(stage))),
                ast::Skip::ToLast(stage) => Some(Skip::ToLast(self.stage(stage))),
            },
            fan_out: pattern.automaton.fan_out() as u32,
        }
    }

    #[inline]
    pub(super) fn place(&self, at: StageId) -> &Place {
        &self.places[usize::from(at.0.wrapping_add(1))]
    }

    #[inline]
    pub(crate) fn region(&self, at: StageId) -> &Region {
        &self.regions[self.place(at).region]
    }

    /// Where a run is after the stage `place` has taken an event.
    #[inline]
    pub(super) fn open(&self, place: StageId, repeats: &[u16]) -> Position<Set> {
        let passes = |test: &CountTest| match *test {
            CountTest::Below(counter, most) => repeats[counter.index()] < most,
            CountTest::AtLeast(counter, least) => repeats[counter.index()] >= least,
            CountTest::Lacks(flag) => repeats[flag.counter.index()] & flag.bit == 0,
            CountTest::HasAll(counter, all) => repeats[counter.index()] == all,
        };
        let mut run = Position::<Set>::at(place);
        for opening in self.place(place).openings.iter().filter(|it| it.tests.iter().all(passes)) {
            run.open.add_all(&opening.waits);
            run.marks.add_all(&opening.marks);
        }
        run
    }

    #[inline]
    pub(crate) fn stage(&self, node: NodeId) -> StageId {
        self.stages[node.index()].expect("the node takes events")
    }
}

struct Numbering<'a> {
    region: &'a automaton::Region,
    facts: &'a Facts,
}

impl Numbering<'_> {
    fn waits(&self, waits: &[WaitId]) -> Set {
        waits.iter().filter_map(|wait| self.region.waits.binary_search(wait).ok()).collect()
    }

    fn marks(&self, marks: &[Mark]) -> Set {
        marks.iter().filter_map(|mark| self.region.marks.binary_search(mark).ok()).collect()
    }

    fn lower(&self) -> Region {
        let (rules, all) = (&self.region.rules, |rules: &[Rule]| {
            rules.iter().map(|rule| self.step(rule)).collect()
        });
        Region {
            waits: self.region.waits.clone(),
            marks: self.region.marks.clone(),
            on_event: all(&rules.on_event),
            on_limit: all(&rules.on_limit),
            on_change: all(&rules.on_change),
            on_close: all(&rules.on_close),
        }
    }

    fn step(&self, rule: &Rule) -> Step {
        let when = rule.when.iter().map(|test| match test {
            Test::AnyOpen(waits) => Check::Open(self.waits(waits), true),
            Test::NoneOpen(waits) => Check::Open(self.waits(waits), false),
            Test::Marked(mark) => Check::Marked(self.marks(&[*mark]), true),
            Test::Unmarked(mark) => Check::Marked(self.marks(&[*mark]), false),
            Test::Holds(condition) => Check::Holds(self.split(condition), true),
            Test::Fails(condition) => Check::Holds(self.split(condition), false),
            Test::Elapsed(limit) => Check::Elapsed(*limit),
        });
        let then = rule.then.iter().map(|action| match action {
            Action::Take(wait) => Effect::Take(self.waits(&[*wait])),
            Action::Close(waits) => Effect::Close(self.waits(waits)),
            Action::Unmark(mark) => Effect::Unmark(self.marks(&[*mark])),
            Action::Forbid => Effect::Forbid,
            Action::Complete => Effect::Complete,
            Action::If(inner) => Effect::If(self.step(inner)),
        });
        Step { cause: rule.cause, when: when.collect(), then: then.collect() }
    }

    fn split(&self, condition: &Condition) -> Split {
        let split = &self.facts.conditions[condition];
        Split { fact: split.fact.map(Id::index), rest: split.rest.clone().map(Box::new) }
    }
}
