//! The facts of an event, and the conditions that are made of them.

use std::hint::select_unpredictable;
use std::ops::{BitOr, Range};
use std::sync::Arc;

use cep_dsl::internal::model::{Expr, Id, Table};
use cep_dsl::internal::plan::{ConditionId, FactId, Split};
use cep_dsl::internal::vocabulary::Logic;

use cep_runtime::__private::prelude::{Layout, Recent};

use crate::expr::{Compiler, Scope, Test, WordRange};
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;

/// A bit for each of the first 63 facts. A later one is tried for each run instead.
#[derive(Clone, Copy)]
pub(crate) struct FactSet(u64);

impl FactSet {
    pub(super) const NONE: Self = Self(0);

    /// It holds for every event, and so stands in where there is no fact to ask for.
    pub(super) const TRUTH: Self = Self(1 << 63);

    pub(super) fn of(fact: FactId) -> Self {
        Self::own_bit(fact).unwrap_or(Self::TRUTH)
    }

    fn own_bit(fact: FactId) -> Option<Self> {
        (fact.index() < Self::TRUTH.0.trailing_zeros() as usize).then(|| Self(1 << fact.index()))
    }

    /// With [`TRUTH`](Self::TRUTH), as the facts of an event.
    pub(super) fn of_word(word: u64) -> Self {
        Self(word) | Self::TRUTH
    }

    #[inline(always)]
    pub(super) fn word(self) -> u64 {
        self.0
    }

    /// From the number of its first fact to that of its last.
    pub(super) fn numbers(self) -> Range<u32> {
        match self.0 & !Self::TRUTH.0 {
            0 => 0..0,
            facts => facts.trailing_zeros()..facts.ilog2() + 1,
        }
    }

    #[inline(always)]
    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for FactSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Every event pays for these, so the commonest kind has a loop without a call or a branch.
#[derive(Default)]
pub(super) struct FactTests {
    ranges: Vec<(WordRange, FactSet)>,
    others: Vec<(Test, FactSet)>,
}

impl FactTests {
    pub(super) fn new(compiler: &Compiler<'_>) -> Self {
        let mut tests = Self::default();
        for (id, fact) in compiler.plan.conditions.facts.iter() {
            let Some(bit) = FactSet::own_bit(id) else { break };
            match compiler.shared_test(&fact.value) {
                Test::Range(range) => tests.ranges.push((range, bit)),
                other => tests.others.push((other, bit)),
            }
        }
        tests
    }

    #[inline(always)]
    pub(super) fn facts_of<P: Layout<Input = Record, Summary = Memory>>(
        &self,
        params: &Params,
        record: &Record,
        recent: Recent<'_, P>,
    ) -> FactSet {
        let (mut facts, row) = (FactSet::TRUTH, record.row());
        for (range, bit) in &self.ranges {
            facts.0 |= select_unpredictable(range.holds(row), bit.0, 0);
        }
        if self.others.is_empty() {
            facts
        } else {
            facts | self.other_facts(&Scope::of_event(params, record).with_recent(&{ recent }))
        }
    }

    #[inline(never)]
    fn other_facts<'a>(&'a self, scope: &Scope<'a, '_>) -> FactSet {
        let mut facts = FactSet::NONE;
        for (test, bit) in &self.others {
            facts.0 |= select_unpredictable(test.holds(scope), bit.0, 0);
        }
        facts
    }
}

/// It holds if both parts do.
#[derive(Clone)]
pub(super) struct Condition {
    pub(super) fact: FactSet,
    pub(super) rest: Option<Rest>,
    /// The bit of its join, or 0.
    pub(super) join: u8,
}

/// The part of a condition that is tried for each run. The rules that have the condition share it.
#[derive(Clone)]
pub(super) struct Rest {
    pub(super) test: Arc<Test>,
    pub(super) reads_history: bool,
}

pub(super) fn conditions(compiler: &Compiler<'_>) -> Table<ConditionId, Condition> {
    let planned = &compiler.plan.conditions;
    let condition = |split: &Split| {
        let without_bit = split.fact.filter(|&fact| FactSet::own_bit(fact).is_none());
        let terms =
            without_bit.map(|fact| &planned.facts[fact].value).into_iter().chain(&split.rest);
        let rest = Expr::join(Logic::And, terms.cloned().collect());
        Condition {
            fact: split.fact.map_or(FactSet::TRUTH, FactSet::of),
            // A fact without a bit is not known to hold before the join's sides are read.
            join: split.join.filter(|_| without_bit.is_none()).map_or(0, |id| 1 << id.index()),
            rest: rest.map(|rest| Rest {
                test: Arc::new(compiler.test(&rest)),
                reads_history: compiler.reads_history(&rest),
            }),
        }
    };
    planned.splits.values().iter().map(condition).collect()
}
