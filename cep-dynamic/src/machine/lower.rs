//! The plan with its bits as sets, ready to be looked up by place.

use cep_dsl::internal::automaton::{CountTest, WaitId};
use cep_dsl::internal::model::{Duration, Expr, Id, NodeId, Pattern};
use cep_dsl::internal::plan::{
    self, Action, Cause, ConditionId, Mark, Plan, Rule, StageNumber, Test,
};
use cep_dsl::internal::vocabulary;
use cep_runtime::__private::prelude::{Position, Settings, Skip, StageId};
use cep_runtime::TimeDelta;

use super::Set;

pub(crate) struct Tables {
    /// The empty run's first, then one for each `StageId`.
    places: Vec<Place>,
    regions: Vec<Region>,
    /// For each node that is a stage and takes events.
    stages: Vec<Option<StageId>>,
    pub(super) limits: Vec<Duration>,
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
    pub(super) on_deadline: Vec<Step>,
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
    Elapsed(Duration),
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
    pub(super) fn new(pattern: &Pattern, plan: &Plan) -> Self {
        let mut stages = vec![None; pattern.outline.nodes.values().len()];
        for (number, node) in plan.stages.nodes.iter() {
            stages[node.index()] = Some(stage_id(number));
        }
        let place = |place: &plan::Place| {
            let openings = place.openings.iter().map(|opening| Opening {
                tests: opening.tests.clone(),
                waits: set(&opening.waits),
                marks: set(&opening.marks),
            });
            Place { stage: place.stage, region: place.region.index(), openings: openings.collect() }
        };
        Self {
            places: plan.places.iter().map(place).collect(),
            regions: plan.regions.values().iter().map(|it| Lowering { plan }.region(it)).collect(),
            stages,
            limits: plan.timers.values().to_vec(),
            telling_facts: (plan.waking_facts.as_ref())
                .map(|facts| facts.iter().map(|fact| fact.index()).collect()),
        }
    }

    /// Without the window, which may be a parameter.
    pub(super) fn settings(&self, pattern: &Pattern, plan: &Plan) -> Settings {
        let settings = &pattern.settings;
        Settings {
            keyed: !settings.key.is_empty(),
            window: None,
            limits: self.limits.len(),
            out_of_order: TimeDelta::from_nanos(settings.out_of_order.0),
            has_ties: settings.ties.is_some(),
            skip: match plan.skip {
                vocabulary::Skip::None => None,
                vocabulary::Skip::ToNext => Some(Skip::ToNext),
                vocabulary::Skip::PastLast => Some(Skip::PastLast),
                vocabulary::Skip::ToFirst(stage) => Some(Skip::ToFirst(stage_id(stage))),
                vocabulary::Skip::ToLast(stage) => Some(Skip::ToLast(stage_id(stage))),
            },
            fan_out: plan.fan_out as u32,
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

fn stage_id(stage: StageNumber) -> StageId {
    StageId(stage.index() as _)
}

fn set(bits: &[impl Id]) -> Set {
    bits.iter().map(|bit| bit.index()).collect()
}

struct Lowering<'a> {
    plan: &'a Plan,
}

impl Lowering<'_> {
    fn region(&self, region: &plan::Region) -> Region {
        let rules = &region.rules;
        let all = |rules: &[Rule]| rules.iter().map(|rule| self.step(rule)).collect();
        Region {
            waits: region.bits.waits.values().to_vec(),
            marks: region.bits.marks.values().to_vec(),
            on_event: all(&rules.on_event),
            on_deadline: all(&rules.on_deadline),
            on_change: all(&rules.on_change),
            on_close: all(&rules.on_close),
        }
    }

    fn step(&self, rule: &Rule) -> Step {
        let when = rule.when.iter().map(|test| match test {
            Test::AnyOpen(waits) => Check::Open(set(waits), true),
            Test::NoneOpen(waits) => Check::Open(set(waits), false),
            Test::Marked(mark) => Check::Marked(set(&[*mark]), true),
            Test::Unmarked(mark) => Check::Marked(set(&[*mark]), false),
            Test::Holds(condition) => Check::Holds(self.split(condition), true),
            Test::Fails(condition) => Check::Holds(self.split(condition), false),
            Test::Elapsed(timer) => Check::Elapsed(self.plan.timers[*timer]),
        });
        let then = rule.then.iter().map(|action| match action {
            Action::Take(wait) => Effect::Take(set(&[*wait])),
            Action::Close(waits) => Effect::Close(set(waits)),
            Action::Unmark(mark) => Effect::Unmark(set(&[*mark])),
            Action::Forbid => Effect::Forbid,
            Action::Complete => Effect::Complete,
            Action::If(inner) => Effect::If(self.step(inner)),
        });
        Step { cause: rule.cause, when: when.collect(), then: then.collect() }
    }

    fn split(&self, condition: &ConditionId) -> Split {
        let split = &self.plan.conditions.splits[*condition];
        Split { fact: split.fact.map(Id::index), rest: split.rest.clone().map(Box::new) }
    }
}
