//! All that a run needs at each place, one look-up away from its position.

use std::hint::select_unpredictable;
use std::sync::Arc;

use cep_dsl::internal::model::Table;
use cep_dsl::internal::plan::{self, RegionId};
use cep_runtime::__private::prelude::{Position, StageId, Vacant};

use super::bits::{Set, Wide, Width};
use super::facts;
use super::region::Region;
use super::rules::mask;
use crate::cold::out_of_line;
use crate::expr::{Compiler, Update};
use crate::memory::{CounterChange, CounterTest, Memory};

/// That of the empty run, and then one for each stage.
pub(super) struct Places(Vec<Place>);

pub(super) struct Place {
    pub(super) region: Region,
    /// Those of its region, in the order of their bits.
    pub(super) waits: Arc<[Wait]>,
    /// What the stage's event does to the run's totals.
    pub(super) updates: Vec<Box<dyn Update>>,
    openings: Vec<Opening>,
    /// Whether all of the openings' bits are below 64.
    is_narrow: bool,
}

pub(super) struct Wait {
    /// `None` for the end.
    pub(super) target: Option<StageId>,
    counter_changes: Vec<CounterChange>,
}

/// The bits that a run gets if its counters pass all the tests.
struct Opening {
    tests: Vec<CounterTest>,
    waits: Set,
    marks: Set,
}

impl Places {
    pub(super) fn new(compiler: &Compiler<'_>) -> Self {
        let (plan, conditions) = (compiler.plan, facts::conditions(compiler));
        let shared = |region| (Region::new(region, &conditions), waits(region, compiler));
        let regions: Table<RegionId, _> = plan.regions.values().iter().map(shared).collect();
        let place = |place: &plan::Place| {
            let (region, waits) = regions[place.region].clone();
            let openings =
                Vec::from_iter(place.openings.iter().map(|it| Opening::new(it, compiler)));
            Place {
                region,
                waits,
                updates: place.stage.map(|stage| compiler.updates(stage)).unwrap_or_default(),
                is_narrow: openings.iter().all(|it| it.waits.is_narrow() && it.marks.is_narrow()),
                openings,
            }
        };
        Self(plan.places.iter().map(place).collect())
    }

    /// For each wait of the empty run, its new run, unless that has a total of the event.
    pub(super) fn first_runs(&self) -> Vec<Option<(Position<Set>, Memory)>> {
        let first_run = |wait: &Wait| {
            let (stage, mut memory) = (wait.target?, Memory::VACANT);
            wait.count(&mut memory);
            let place = self.after(stage);
            place.updates.is_empty().then(|| (place.open(stage, &memory), memory))
        };
        self.after(StageId::START).waits.iter().map(first_run).collect()
    }

    /// Where a run is after `stage` has taken an event.
    #[inline(always)]
    pub(super) fn after(&self, stage: StageId) -> &Place {
        &self.0[usize::from(stage.0.wrapping_add(1))]
    }
}

fn waits(region: &plan::Region, compiler: &Compiler<'_>) -> Arc<[Wait]> {
    let planned = region.bits.waits.iter().map(|(bit, _)| compiler.plan.wait(region, bit));
    let waits = planned.map(|wait| Wait {
        target: wait.target.map(|stage| compiler.stage(stage)),
        counter_changes: wait.updates.iter().copied().map(CounterChange::new).collect(),
    });
    waits.collect()
}

impl Wait {
    /// Counts the event that it takes.
    #[inline(always)]
    pub(super) fn count(&self, memory: &mut Memory) {
        for change in &self.counter_changes {
            memory.change(change);
        }
    }
}

impl Place {
    /// Where a run with these counters starts from. `stage` is the place's own.
    #[inline(always)]
    pub(super) fn open(&self, stage: StageId, memory: &Memory) -> Position<Set> {
        if !self.is_narrow {
            return Position { place: stage, ..out_of_line(|| self.open_wide(stage, memory)) };
        }
        let (mut open, mut marks) = (0, 0);
        for opening in &self.openings {
            let applies = opening.applies(memory);
            open |= select_unpredictable(applies, opening.waits.word(), 0);
            marks |= select_unpredictable(applies, opening.marks.word(), 0);
        }
        Position { place: stage, open: Set::of_word(open), marks: Set::of_word(marks) }
    }

    fn open_wide(&self, stage: StageId, memory: &Memory) -> Position<Set> {
        let mut run = Position::at(stage);
        for opening in self.openings.iter().filter(|opening| opening.applies(memory)) {
            Wide::insert(&mut run.open, &opening.waits);
            Wide::insert(&mut run.marks, &opening.marks);
        }
        run
    }
}

impl Opening {
    fn new(planned: &plan::Opening, compiler: &Compiler<'_>) -> Self {
        Self {
            tests: planned
                .tests
                .iter()
                .map(|&test| CounterTest::new(test, |count| compiler.repeats(count)))
                .collect(),
            waits: mask(&planned.waits),
            marks: mask(&planned.marks),
        }
    }

    #[inline(always)]
    fn applies(&self, memory: &Memory) -> bool {
        let mut applies = true;
        for test in &self.tests {
            applies &= memory.passes(test);
        }
        applies
    }
}
