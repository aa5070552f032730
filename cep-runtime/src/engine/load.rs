//! Rebuilding runs from a snapshot, by letting each take its events again.

use alloc::vec::Vec;

use super::Engine;
use crate::machine::{Bits, Offer, Position, StageId, Switch};
use crate::snapshot::image::{self, Forest, Step};
use crate::state::{Chain, EventId, Past, Path, RunId, Sequence, StepId};
use crate::storage::{Storage, Vacant};
use crate::{Pattern, Timestamp};

/// A run just after it has taken an event.
struct Grown<P: Pattern> {
    position: Position<P::Bits>,
    memory: P::Memory,
    chain: Chain,
    first: EventId,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// Forgets all runs and stored events.
    pub(crate) fn clear(&mut self) {
        self.history.events.clear();
        self.history.steps.clear();
        self.runs.clear();
        if P::Skips::ON {
            P::Skips::get_mut(&mut self.held).clear();
        }
        (self.timers, self.retired) = (Vacant::VACANT, 0);
        self.add_cursors();
        // Each limit meets every run again, which changes none that it has met before.
        self.due = Timestamp::MIN;
    }

    /// Fills a cleared engine from a checked forest that fits its limits. Events and steps get the
    /// slots of their indices. `None` if the forest contradicts the pattern.
    pub(crate) fn plant(&mut self, Forest { events, steps, runs }: Forest<P::Event>) -> Option<()> {
        let numbers =
            events.iter().map(|it| it.1).chain(runs.iter().filter_map(|run| Some(run.held?.1)));
        let latest = numbers.max().unwrap_or(0);
        (latest < 1 << 62).then_some(())?;
        for (time, number, event) in events {
            let id = self.history.events.claim().0;
            self.history.fill(id, event, 0, Sequence::new(number), Timestamp::from_nanos(time));
        }
        let mut grown = Vec::with_capacity(steps.len());
        for step in steps {
            let next = self.grow(step, &grown)?;
            self.history.add_step(next.position.place, next.chain);
            grown.push(next);
        }

        let mut planted = Vec::with_capacity(runs.len());
        for run in &runs {
            let next = self.grow(run.last, &grown)?;
            planted.push((self.plant_run(run, next)?, run));
        }
        self.order_runs(&mut planted);
        self.hold_again(&mut planted)?;
        self.sequence = Sequence::new(latest);
        Some(())
    }

    /// `None` if the run has no wait for the step's stage, or the event is of another key.
    fn grow(&mut self, Step(earlier, stage, event): Step, grown: &[Grown<P>]) -> Option<Grown<P>> {
        let (parent, id) = (earlier.map(|index| &grown[index as usize]), EventId::new(event));
        let (start, blank) = (self.pattern.start(), P::Memory::VACANT);
        let (from, memory) =
            parent.map_or((&start, &blank), |parent| (&parent.position, &parent.memory));
        let wait = from
            .open
            .members()
            .find(|&wait| self.pattern.target_of(from.place, wait) == Some(StageId(stage)))?;

        let (event, past) = (
            self.history.events[id].event(),
            Past::new(Path::new(&self.history, parent.map(|it| (it.position.place, it.chain)))),
        );
        let has_key = |previous| self.pattern.identity(previous) == self.pattern.identity(event);
        past.previous().is_none_or(has_key).then_some(())?;
        let offer = Offer { event, facts: &self.pattern.facts(event), memory, past };
        let (position, memory) = self.pattern.take(from.place, wait, &offer, id);

        let chain = Chain { latest: id, earlier: earlier.map(StepId::new) };
        self.history.share(chain);
        Some(Grown { position, memory, chain, first: parent.map_or(id, |parent| parent.first) })
    }

    fn plant_run(
        &mut self,
        saved: &image::Run,
        Grown { mut position, memory, chain, first }: Grown<P>,
    ) -> Option<RunId> {
        let place = position.place;
        position.open =
            only(&position.open, &saved.waits, |wait| self.pattern.target_of(place, wait))?;
        position.marks =
            only(&position.marks, &saved.marks, |mark| self.pattern.owner_of(place, mark))?;
        let is_live = position.is_live();
        let can_be_stored =
            !self.pattern.complete(&mut position.clone()) && (is_live || saved.held.is_some());
        can_be_stored.then_some(())?;

        let event = self.history.events[chain.latest].event();
        let code = self.key_code(event);
        let known = self.find_key(event, code);
        let key = known.or_else(|| {
            is_live.then(|| self.runs.keys.insert(code, self.pattern.settings().keyed))
        })?;
        let (id, run) = self.runs.slots.claim();
        (run.position, run.memory, run.matched, run.held) =
            (position, memory, saved.matched, false);
        (run.key, run.first, run.chain) = (key, first, chain);
        if is_live {
            self.runs.enlist(id, key, None);
            // A key is found through one of its runs. `order_runs` then makes the real cohorts.
            self.runs.found_cohorts(id, key);
        } else {
            self.retired += 1;
        }
        Some(id)
    }

    fn order_runs(&mut self, planted: &mut [(RunId, &image::Run)]) {
        planted.sort_by_key(|(_, run)| run.turn);
        let live = |planted: &[(RunId, &image::Run)]| {
            Vec::from_iter(planted.iter().filter(|it| !it.1.waits.is_empty()).map(|it| it.0))
        };
        for id in live(planted) {
            self.runs.keys.entries[self.runs.slots[id].key].cohorts = None;
        }
        for id in live(planted) {
            self.runs.join_cohort(id, self.runs.slots[id].key);
        }
        if P::Timers::ON {
            let latest =
                |engine: &Self, id: RunId| engine.time_of(engine.runs.slots[id].chain.latest);
            planted.sort_by_key(|&(id, run)| (latest(self, id), run.timer));
            for id in live(planted) {
                self.start_timers(id, latest(self, id));
            }
        }
    }

    fn hold_again(&mut self, planted: &mut [(RunId, &image::Run)]) -> Option<()> {
        planted.sort_by_key(|(_, run)| run.held);
        for &(id, run) in &*planted {
            let Some((time, completed)) = run.held else { continue };
            self.skips().then_some(())?;
            self.sequence = Sequence::new(completed);
            self.hold(id, Timestamp::from_nanos(time));
        }
        Some(())
    }
}

/// Those of the bits that stand for the `wanted` stages, if all of those are among them.
fn only<B: Bits>(
    bits: &B,
    wanted: &[Option<u16>],
    stage_of: impl Fn(u32) -> Option<StageId>,
) -> Option<B> {
    let (mut left, mut kept, mut found) = (bits.clone(), B::NONE, 0);
    loop {
        let mut lowest = left.clone();
        let Some(bit) = left.pop() else { return (found == wanted.len()).then_some(kept) };
        if wanted.contains(&stage_of(bit).map(|stage| stage.0)) {
            lowest.remove(left.clone());
            kept.insert(lowest);
            found += 1;
        }
    }
}
