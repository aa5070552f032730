//! Rebuilding runs from a snapshot, by letting each take its events again.

use alloc::vec::Vec;

use crate::edit::Edit;
use crate::image::{Error, Run, SavedRuns, Step, Visit};
use crate::pattern::{Offer, Pattern, Recent};
use crate::run::{
    self, Bits, Chain, EventId, Past, Path, Position, Route, Sequence, StageId, StepId,
};
use crate::storage::{Limit, Storage, Vacant};
use crate::strategy::carrying::{Losses, carry, fit_visits};
use crate::strategy::contract::Strategy;
use crate::strategy::core::Core;
use crate::strategy::lookup::look_up;
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

/// Replaces all of a strategy's runs with checked ones. A further use of an event needs no copy of it.
/// An edit comes with the saved watermark. Any losses have to be concluded before all else.
pub(in crate::strategy) fn load<P: Pattern, S: Storage>(
    strategy: &mut impl Strategy<P, S>,
    core: &mut Core<P, S>,
    mut saved: SavedRuns<Option<P::Held>>,
    edited: Option<(&Edit, Timestamp)>,
) -> Result<Option<Losses>, Error> {
    if edited.is_some() {
        fit_visits(core, &mut saved);
    }
    let completions = saved.runs.iter().filter_map(|run| Some(run.held?.1));
    let latest = saved.events.iter().map(|it| it.1).chain(completions).max().unwrap_or(0);
    let holds_in_vain = !core.skips() && saved.runs.iter().any(|run| run.held.is_some());
    if saved.events.len() > core.limits.events as usize {
        return Err(Error::TooLarge(Limit::Events));
    } else if latest >= 1 << 62 || holds_in_vain || !(core.visits() || saved.visits.is_empty()) {
        return Err(Error::Damaged);
    }
    core.history.events.clear();
    core.history.steps.clear();
    strategy.table_mut().clear();
    // Each timer meets every run again, which changes none that it has met before.
    core.due = Timestamp::MIN;
    core.stray_doubt =
        saved.stray_doubt.map(|(limit, until)| (limit, Timestamp::from_nanos(until)));

    // Until the end, the loading itself is a user of each event.
    let ids = Vec::from_iter(saved.events.iter().map(|&(time, number, _)| {
        core.history.claim(Sequence::new(number), Timestamp::from_nanos(time))
    }));
    for &Visit { event, route, lag, origin } in &saved.visits {
        let [lag, origin] = [lag, origin].map(|link| link.map(EventId::new));
        lag.into_iter().chain(origin).for_each(|id| core.history.share_event(id));
        core.history
            .set_visit(EventId::new(event), run::Visit { route: Route(route), lag, origin });
    }
    let (keys, mut slots) = (core::mem::take(&mut saved.keys), ids.iter());
    let mut saved = saved.map_events(|event| {
        let id = *slots.next().ok_or(Error::Damaged)?;
        if core.history.origin_of(id) == id {
            core.history.put(id, event.ok_or(Error::Damaged)?);
        }
        Ok(())
    })?;
    let losses = edited.map(|(edit, now)| carry(core, &mut saved, edit, now)).transpose()?;
    let has_lost_runs = saved.has_lost_runs;
    core.load_recent(&saved.recent)?;
    strategy.load(core, saved)?;
    core.check_loaded_windows()?;
    for ((event, doubt), serial) in keys.into_iter().zip(1..) {
        let key = look_up(strategy, core, core.visit_of(EventId::new(event))).1;
        if key.is_none() && has_lost_runs {
            continue;
        }
        let entry = &mut strategy.table_mut().keys.entries[key.ok_or(Error::Damaged)?];
        entry.serial = serial;
        if core.skips() {
            entry.skips().doubt = doubt;
        }
    }
    core.sequence = Sequence::new(latest);
    if has_lost_runs {
        return Ok(losses);
    }
    ids.into_iter().for_each(|id| core.history.release_event(id));
    Ok(None)
}

/// A run just after it has taken an event.
pub(in crate::strategy) struct Grown<P: Pattern> {
    pub(in crate::strategy) position: Position<P::Bits>,
    pub(in crate::strategy) memory: P::Memory,
    /// `None` right after a shared loop.
    pub(in crate::strategy) chain: Option<Chain>,
    pub(in crate::strategy) latest: EventId,
    pub(in crate::strategy) first: EventId,
    /// Where it is stored as a step, once a longer run continues it.
    pub(in crate::strategy) step: Option<StepId>,
}

/// The steps of a snapshot that have been taken again.
pub(in crate::strategy) struct Reader<P: Pattern> {
    pub(in crate::strategy) grown: Vec<Grown<P>>,
    /// Whether each stored step is counted in a key's load yet.
    is_counted: Vec<bool>,
}

impl<P: Pattern> Reader<P> {
    pub(in crate::strategy) fn new() -> Self {
        Self { grown: Vec::new(), is_counted: Vec::new() }
    }

    /// The wait with which the run before a step took it. The event has to be of that run's key.
    pub(in crate::strategy) fn wait_for<S: Storage>(
        &self,
        core: &Core<P, S>,
        step: Step,
    ) -> Result<u32, Error> {
        let (pattern, parent) = (&core.pattern, step.0.map(|index| &self.grown[index as usize]));
        let from = parent.map_or_else(|| pattern.start(), |parent| parent.position.clone());
        let wait = from
            .open
            .members()
            .find(|&it| pattern.target_of(from.place, it) == Some(StageId(step.1)));
        let stays_in_key =
            parent.is_none_or(|parent| core.have_same_key(parent.latest, EventId::new(step.2)));
        wait.filter(|_| stays_in_key).ok_or(Error::Damaged)
    }

    /// The run after a step. Nothing owns its chain yet.
    pub(in crate::strategy) fn grow<S: Storage>(
        &self,
        core: &Core<P, S>,
        step: Step,
    ) -> Result<Grown<P>, Error> {
        let (wait, id) = (self.wait_for(core, step)?, EventId::new(step.2));
        let (parent, blank) = (step.0.map(|index| &self.grown[index as usize]), P::Memory::VACANT);
        let place = parent.map_or(StageId::START, |parent| parent.position.place);
        let path = Path::new(&core.history, parent.and_then(|parent| Some((place, parent.chain?))));
        let (event, memory) = (core.event(id), parent.map_or(&blank, |parent| &parent.memory));
        let (past, recent) = (Past::new(path), Recent::none());
        let offer =
            Offer { event, facts: &core.pattern.facts(event, recent), memory, past, recent };
        let (position, memory) = core.pattern.take(place, wait, &offer, id);
        let chain = Some(Chain { latest: id, earlier: parent.and_then(|parent| parent.step) });
        Ok(Grown {
            position,
            memory,
            chain,
            latest: id,
            first: parent.map_or(id, |it| it.first),
            step: None,
        })
    }

    /// Keeps the next of the snapshot's steps. Until [`finish`](Self::finish), the reader uses it.
    pub(in crate::strategy) fn keep<S: Storage>(
        &mut self,
        core: &mut Core<P, S>,
        mut grown: Grown<P>,
    ) -> Result<(), Error> {
        if let Some(chain) = grown.chain {
            if core.history.steps.len() >= core.limits.steps {
                return Err(Error::TooLarge(Limit::Steps));
            }
            core.history.share(chain);
            grown.step = Some(core.history.add_step(grown.position.place, chain));
            self.is_counted.push(false);
        }
        self.grown.push(grown);
        Ok(())
    }

    /// Counts one more user of a step. Gives how many steps that adds to its key's load.
    pub(in crate::strategy) fn share<S: Storage>(
        &mut self,
        core: &mut Core<P, S>,
        step: Option<StepId>,
    ) -> u32 {
        core.history.share_step(step);
        let backwards = core::iter::successors(step, |&id| core.history.steps[id].chain.earlier);
        backwards
            .take_while(|id| !core::mem::replace(&mut self.is_counted[id.index()], true))
            .count() as u32
    }

    /// Frees the steps that no run uses.
    pub(in crate::strategy) fn finish<S: Storage>(self, core: &mut Core<P, S>) {
        for grown in self.grown {
            core.history.release_step(grown.step);
        }
    }
}

impl<P: Pattern> Grown<P> {
    /// The position with only the waits and marks that a saved run has left.
    pub(in crate::strategy) fn resting(
        &self,
        pattern: &P,
        saved: &Run,
    ) -> Result<Position<P::Bits>, Error> {
        let Position { place, open, marks } = &self.position;
        let open = only(open, &saved.waits, |wait| pattern.target_of(*place, wait))?;
        let marks = only(marks, &saved.marks, |mark| pattern.owner_of(*place, mark))?;
        let position = Position { place: *place, open, marks };
        let can_rest = !pattern.complete(&mut position.clone())
            && (position.is_live() || saved.held.is_some());
        can_rest.then_some(position).ok_or(Error::Damaged)
    }
}

/// Those of the bits that stand for the `wanted` stages, if all of those are among them.
fn only<B: Bits>(
    bits: &B,
    wanted: &[Option<u16>],
    stage_of: impl Fn(u32) -> Option<StageId>,
) -> Result<B, Error> {
    let kept = bits.filtered(|bit| wanted.contains(&stage_of(bit).map(|stage| stage.0)));
    (kept.members().count() == wanted.len()).then_some(kept).ok_or(Error::Damaged)
}

impl<P: Pattern, S: Storage> Core<P, S> {
    /// The parameters that held matches have kept.
    pub(in crate::strategy) fn load_kept(
        &self,
        saved: &SavedRuns<()>,
    ) -> Result<Vec<P::Params>, Error> {
        let load = |params: &crate::image::Params| {
            let mut kept = self.pattern.params_for_emit()?;
            params.iter().try_for_each(|(name, value)| {
                self.pattern.load_kept(&mut kept, name, value.borrowed())
            })?;
            Some(kept)
        };
        saved.kept.iter().map(|params| load(params).ok_or(Error::Damaged)).collect()
    }

    /// The key of a stored event, which is added if it is new.
    pub(in crate::strategy) fn key_for(
        &self,
        strategy: &mut impl Strategy<P, S>,
        event: EventId,
    ) -> Result<KeyId, Error> {
        let ((code, known), keys) =
            (look_up(strategy, self, self.visit_of(event)), &mut strategy.table_mut().keys);
        match known {
            Some(key) => Ok(key),
            None if keys.entries.len() >= self.limits.runs => Err(Error::TooLarge(Limit::Runs)),
            None => Ok(keys.insert(code, self.pattern.settings().keyed, self.seed)),
        }
    }

    /// Starts the timers of loaded runs, each of which has its rank among those of the same time.
    pub(in crate::strategy) fn restart_timers(
        &self,
        strategy: &mut impl Strategy<P, S>,
        mut runs: Vec<(RunId, u32)>,
    ) {
        if self.timers() > 0 {
            runs.sort_by_key(|&(id, rank)| (self.time_of(strategy.latest_event(id)), rank));
            runs.into_iter().for_each(|(id, _)| strategy.table_mut().start_timers(id));
        }
    }
}
