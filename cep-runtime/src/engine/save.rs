//! The live runs and held matches as a snapshot holds them.

use alloc::vec;
use alloc::vec::Vec;

use super::Engine;
use crate::Pattern;
use crate::machine::{Bits, StageId, Switch};
use crate::snapshot::image::{self, Forest, Index};
use crate::state::{Chain, EventId, RunId};
use crate::storage::Storage;

/// A forest in the making, with the index that each slot of the engine has in it.
struct Planting<'a, P: Pattern, S: Storage> {
    engine: &'a Engine<P, S>,
    forest: Forest<EventId>,
    events: Vec<Option<Index>>,
    steps: Vec<Option<Index>>,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// It follows only the engine's lists, so it is the same on any storage and with any seed.
    pub(crate) fn forest(&self) -> Forest<EventId> {
        let (turns, timers) = (self.turns(), self.ranks(self.by_latest()));
        let mut held = vec![None; self.runs.slots.slots().len()];
        for it in self.held_in_order() {
            held[it.run.index()] = Some((it.time.as_nanos(), it.completed.number()));
        }
        let mut planting = Planting {
            engine: self,
            forest: Forest::default(),
            events: vec![None; self.history.events.slots().len()],
            steps: vec![None; self.history.steps.slots().len()],
        };
        let retired = self
            .held_in_order()
            .map(|it| it.run)
            .filter(|&id| !self.runs.slots[id].position.is_live());
        for id in self.runs.in_order().chain(retired) {
            let (run, place) = (&self.runs.slots[id], self.runs.slots[id].position.place);
            let last = planting.chain(place, run.chain);
            planting.forest.runs.push(image::Run {
                last,
                waits: stages(&run.position.open, |wait| self.pattern.target_of(place, wait)),
                marks: stages(&run.position.marks, |mark| self.pattern.owner_of(place, mark)),
                matched: run.matched,
                held: held[id.index()],
                turn: turns[id.index()],
                timer: timers[id.index()],
            });
        }
        planting.forest
    }

    fn held_in_order(&self) -> impl Iterator<Item = &crate::state::Held> {
        P::Skips::ON.then(|| P::Skips::get(&self.held).in_order()).into_iter().flatten()
    }

    /// For each slot, the place of its run in `order`.
    fn ranks(&self, order: impl Iterator<Item = RunId>) -> Vec<u32> {
        let mut ranks = vec![0; self.runs.slots.slots().len()];
        order.zip(0..).for_each(|(id, rank)| ranks[id.index()] = rank);
        ranks
    }

    fn turns(&self) -> Vec<u32> {
        let leads_key =
            |&id: &RunId| self.runs.keys.entries[self.runs.slots[id].key].cohorts == Some(id);
        self.ranks(
            self.runs.in_order().filter(leads_key).flat_map(|first| self.runs.cohorts_from(first)),
        )
    }
}

fn stages(bits: &impl Bits, stage_of: impl Fn(u32) -> Option<StageId>) -> Vec<Option<u16>> {
    let mut stages = Vec::from_iter(bits.members().map(|bit| stage_of(bit).map(|stage| stage.0)));
    stages.sort_unstable();
    stages
}

impl<P: Pattern, S: Storage> Planting<'_, P, S> {
    /// Adds what is new of a chain, from its start on, and gives its last step.
    fn chain(&mut self, stage: StageId, chain: Chain) -> image::Step {
        let steps = &self.engine.history.steps;
        let backwards = core::iter::successors(chain.earlier, |&id| steps[id].chain.earlier);
        let new = Vec::from_iter(backwards.take_while(|id| self.steps[id.index()].is_none()));
        for id in new.into_iter().rev() {
            let step = self.step(steps[id].stage, steps[id].chain);
            self.steps[id.index()] = Some(self.forest.steps.len() as Index);
            self.forest.steps.push(step);
        }
        self.step(stage, chain)
    }

    fn step(&mut self, stage: StageId, chain: Chain) -> image::Step {
        image::Step(
            chain.earlier.and_then(|id| self.steps[id.index()]),
            stage.0,
            self.event(chain.latest),
        )
    }

    fn event(&mut self, id: EventId) -> Index {
        *self.events[id.index()].get_or_insert_with(|| {
            let (engine, stored) = (self.engine, &self.engine.history.events[id]);
            let number = if engine.skips() { stored.sequence().number() } else { 0 };
            self.forest.events.push((engine.time_of(id).as_nanos(), number, id));
            self.forest.events.len() as Index - 1
        })
    }
}
