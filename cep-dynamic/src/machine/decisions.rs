//! The rules of a small region, worked out in advance for every position and all facts.
//!
//! Carrying them out is then one look-up, and one more for each condition that reads the run. The
//! table is filled by trying the rules themselves, so it cannot differ from them.

use std::cell::RefCell;
use std::sync::Arc;

use cep_runtime::__private::prelude::{Position, StageId, Verdict};

use super::bits::Set;
use super::facts::{FactSet, Rest};
use super::occasion::Occasion;
use super::rules::{Outcome, Rules};
use crate::expr::{Scope, Test};

/// The waits, marks and facts of a region with a table, together.
const MOST_BITS: u32 = 8;
/// The conditions that a run is asked about, one after another, before the rules take over.
const MOST_QUESTIONS: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Decisions {
    /// By facts, marks and open waits, from the high bits to the low. Empty for a large region.
    table: Arc<[Decision]>,
    marks_shift: u32,
    /// The facts that the table is for, and the rotation that puts them into an index.
    facts: u64,
    facts_rotation: u32,
}

#[repr(u8)]
pub(super) enum Decision {
    Nothing,
    Made(Effect),
    Depends(Box<Question>),
    /// It depends on too many conditions.
    LeftToRules,
}

/// Its sets are those after the rules have applied.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    open: u64,
    marks: u64,
    takes: u64,
    forbids: bool,
    completes: bool,
}

/// A condition that reads the run. Neither answer is left to the rules.
pub(super) struct Question {
    test: Arc<Test>,
    /// Whether it, or one after it, reads the run's events.
    pub(super) reads_history: bool,
    /// For `false` and for `true`.
    answers: [Decision; 2],
}

impl Decisions {
    /// `waits` and `marks` are how many the region has.
    pub(super) fn new(rules: &Rules, waits: usize, marks: usize) -> Self {
        let facts = rules.facts_read().numbers();
        let (marks_shift, facts_shift) = (waits as u32, (waits + marks) as u32);
        let bits = facts_shift + facts.len() as u32;
        if bits > MOST_BITS {
            return Self::default();
        }
        let decide = |index: u64| {
            let open = Set::of_word(index % (1 << marks_shift));
            let marks = Set::of_word((index % (1 << facts_shift)) >> marks_shift);
            let facts = FactSet::of_word(index >> facts_shift << facts.start);
            decide(rules, &Position { place: StageId::START, open, marks }, facts, &[])
        };
        Self {
            table: (0..1 << bits).map(decide).collect(),
            marks_shift,
            facts: ((1 << facts.len()) - 1) << facts.start,
            facts_rotation: facts_shift.wrapping_sub(facts.start),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, run: &Position<Set>, facts: FactSet) -> &Decision {
        let facts = (facts.word() & self.facts).rotate_left(self.facts_rotation);
        let index = facts | run.marks.word() << self.marks_shift | run.open.word();
        self.table.get(index as usize).unwrap_or(&Decision::LeftToRules)
    }
}

impl Question {
    /// `None` if the answers lead to nothing.
    #[inline(always)]
    pub(super) fn settle<'s: 'a, 'a>(&'s self, scope: &Scope<'a, '_>) -> Option<&'s Effect> {
        let mut answer = &self.answers[usize::from(self.test.holds(scope))];
        while let Decision::Depends(next) = answer {
            answer = &next.answers[usize::from(next.test.holds(scope))];
        }
        if let Decision::Made(effect) = answer { Some(effect) } else { None }
    }
}

impl Effect {
    /// `after` has to be narrow.
    pub(super) fn new(after: &Position<Set>, Outcome { verdict, completes }: &Outcome) -> Self {
        let [open, marks, takes] = [&after.open, &after.marks, &verdict.takes].map(Set::word);
        Self { open, marks, takes, forbids: verdict.forbidden, completes: *completes }
    }

    #[inline(always)]
    pub(super) fn completes(&self) -> bool {
        self.completes
    }

    #[inline(always)]
    pub(super) fn apply(&self, run: &mut Position<Set>) -> Outcome {
        run.open.set_word(self.open);
        run.marks.set_word(self.marks);
        let verdict = Verdict { takes: Set::of_word(self.takes), forbidden: self.forbids };
        Outcome { verdict, completes: self.completes }
    }
}

fn decide(rules: &Rules, before: &Position<Set>, facts: FactSet, answers: &[Answer]) -> Decision {
    let (mut run, unanswered) = (before.clone(), RefCell::new(None));
    let trial = Trial { facts, answers, unanswered: &unanswered };
    let outcome = rules.carry_out(&mut run, trial, |_, _| {});
    let Some(Rest { test, reads_history }) = unanswered.into_inner() else {
        let effect = Effect::new(&run, &outcome);
        let does_nothing =
            run == *before && effect.takes == 0 && !effect.forbids && !effect.completes;
        return if does_nothing { Decision::Nothing } else { Decision::Made(effect) };
    };
    if answers.len() == MOST_QUESTIONS {
        return Decision::LeftToRules;
    }
    let answers = [false, true]
        .map(|holds| decide(rules, before, facts, &[answers, &[(test.clone(), holds)]].concat()));
    if answers.iter().any(|answer| matches!(answer, Decision::LeftToRules)) {
        return Decision::LeftToRules;
    }
    let reads_history = reads_history
        || answers.iter().any(|it| matches!(it, Decision::Depends(next) if next.reads_history));
    Decision::Depends(Box::new(Question { test, reads_history, answers }))
}

type Answer = (Arc<Test>, bool);

/// An imagined event, which notes the first condition that it has no answer for.
struct Trial<'a> {
    facts: FactSet,
    answers: &'a [Answer],
    unanswered: &'a RefCell<Option<Rest>>,
}

impl Occasion for Trial<'_> {
    fn facts(&self) -> FactSet {
        self.facts
    }

    fn holds(&self, rest: &Rest) -> bool {
        let answer = self.answers.iter().find(|(test, _)| Arc::ptr_eq(test, &rest.test));
        if answer.is_none() {
            self.unanswered.borrow_mut().get_or_insert_with(|| rest.clone());
        }
        answer.is_some_and(|&(_, holds)| holds)
    }
}
