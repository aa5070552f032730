//! Putting slots and bits into the terms of a snapshot.

use alloc::vec;
use alloc::vec::Vec;

use crate::image::{Index, Params, Run, SavedRuns, Step, Visit};
use crate::pattern::Pattern;
use crate::run::{Bits, Chain, EventId, Position, Route, StageId, StepId};
use crate::storage::Storage;
use crate::strategy::contract::Strategy;
use crate::strategy::core::Core;
use crate::table::{KeyId, RunId};
use crate::values::Scalar;

/// Saved runs in the making, with the index that each slot has there.
pub(in crate::strategy) struct Writer<'a, P: Pattern, S: Storage> {
    core: &'a Core<P, S>,
    pub(in crate::strategy) saved: SavedRuns<EventId>,
    events: Vec<Option<Index>>,
    steps: Vec<Option<Index>>,
    /// The senior key first.
    keys: Vec<KeyId>,
    /// For each slot, its run's rank as an event meets it, and as a timer does.
    ranks: Vec<(u32, u32)>,
}

pub(in crate::strategy) fn stages(
    bits: &impl Bits,
    stage_of: impl Fn(u32) -> Option<StageId>,
) -> Vec<Option<u16>> {
    let mut stages = Vec::from_iter(bits.members().map(|bit| stage_of(bit).map(|stage| stage.0)));
    stages.sort_unstable();
    stages
}

impl<'a, P: Pattern, S: Storage> Writer<'a, P, S> {
    pub(in crate::strategy) fn new(strategy: &impl Strategy<P, S>, core: &'a Core<P, S>) -> Self {
        let table = strategy.table();
        let (mut keys, mut ranks) =
            (Vec::from_iter(table.keys.in_use()), vec![(0, 0); table.slots.slots().len()]);
        keys.sort_unstable_by_key(|&key| table.keys.entries[key].serial);
        let turns = keys.iter().flat_map(|&key| table.of_key(key));
        turns.zip(0..).for_each(|(id, rank)| ranks[id.index()].0 = rank);
        table.by_latest().zip(0..).for_each(|(id, rank)| ranks[id.index()].1 = rank);
        let events = vec![None; core.history.events.slots().len()];
        let steps = vec![None; core.history.steps.slots().len()];
        Self { core, saved: SavedRuns::default(), events, steps, keys, ranks }
    }

    pub(in crate::strategy) fn event(&mut self, id: EventId) -> Index {
        if let Some(known) = self.events[id.index()] {
            return known;
        }
        let visit = self.core.history.events[id].visit();
        let [lag, origin] = [visit.lag, visit.origin].map(|link| link.map(|it| self.event(it)));
        let index = self.saved.events.len() as Index;
        if lag.or(origin).is_some() || visit.route != Route::FIRST {
            self.saved.visits.push(Visit { event: index, route: visit.route.0, lag, origin });
        }
        let is_ordered = self.core.skips() || self.core.replaces();
        let number = if is_ordered { self.core.sequence_of(id).number() } else { 0 };
        self.saved.events.push((self.core.time_of(id).as_nanos(), number, id));
        *self.events[id.index()].insert(index)
    }

    /// Adds the parameters that a held match has kept, unless the match before it had the same.
    pub(in crate::strategy) fn params(&mut self, kept: Option<&P::Params>) -> Option<Index> {
        let mut params = Params::new();
        self.core.pattern.save_kept(kept?, |name, value| {
            params.extend(Scalar::new(value).map(|it| (name.into(), it)))
        });
        if self.saved.kept.last() != Some(&params) {
            self.saved.kept.push(params);
        }
        Some(self.saved.kept.len() as Index - 1)
    }

    pub(in crate::strategy) fn add_step(&mut self, step: Step) -> Index {
        self.saved.steps.push(step);
        self.saved.steps.len() as Index - 1
    }

    /// Adds a step and those before it, as far as they are new. The first of all continues `root`.
    pub(in crate::strategy) fn steps(
        &mut self,
        last: Option<StepId>,
        root: impl FnOnce(&mut Self) -> Option<Index>,
    ) -> Option<Index> {
        let steps = &self.core.history.steps;
        let backwards = core::iter::successors(last, |&id| steps[id].chain.earlier);
        let new = Vec::from_iter(backwards.take_while(|id| self.steps[id.index()].is_none()));
        let mut earlier = match new.last().map_or(last, |&id| steps[id].chain.earlier) {
            Some(known) => self.steps[known.index()],
            None => root(self),
        };
        for id in new.into_iter().rev() {
            let step = Step(earlier, steps[id].stage.0, self.event(steps[id].chain.latest));
            earlier = Some(self.add_step(step));
            self.steps[id.index()] = earlier;
        }
        earlier
    }

    /// The same for a chain, whose last step it gives.
    pub(in crate::strategy) fn chain(
        &mut self,
        place: StageId,
        chain: Chain,
        root: impl FnOnce(&mut Self) -> Option<Index>,
    ) -> Step {
        Step(self.steps(chain.earlier, root), place.0, self.event(chain.latest))
    }

    /// A run that has not matched. `slot` is the one that events and timers find it by.
    pub(in crate::strategy) fn run(
        &self,
        last: Step,
        position: &Position<P::Bits>,
        slot: Option<RunId>,
    ) -> Run {
        let (pattern, (turn, timer)) =
            (&self.core.pattern, slot.map_or((0, 0), |id| self.ranks[id.index()]));
        let waits = stages(&position.open, |wait| pattern.target_of(position.place, wait));
        let marks = stages(&position.marks, |mark| pattern.owner_of(position.place, mark));
        Run {
            last,
            waits,
            marks,
            matched: false,
            held: None,
            turn,
            timer,
            starts: None,
            kept: None,
            pins: Vec::new(),
            role: None,
            leads: false,
            since: None,
        }
    }

    pub(in crate::strategy) fn finish(
        mut self,
        strategy: &impl Strategy<P, S>,
    ) -> SavedRuns<EventId> {
        for key in core::mem::take(&mut self.keys) {
            let entry = &strategy.table().keys.entries[key];
            let event = strategy.event_of_key(entry.cohorts, &entry.own).map(|id| self.event(id));
            self.saved.keys.extend(event.map(|event| (event, entry.doubt())));
        }
        let core = self.core;
        self.saved.recent = core.save_recent(|id| self.event(id));
        self.saved.stray_doubt =
            self.core.stray_doubt.map(|(limit, until)| (limit, until.as_nanos()));
        self.saved
    }
}
