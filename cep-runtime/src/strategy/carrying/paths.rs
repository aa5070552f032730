//! Letting saved runs take their events again, under the conditions, counts and timers of now.

use alloc::vec::Vec;

use crate::edit::{Edit, Retrial};
use crate::image::{Index, SavedRuns, Step};
use crate::pattern::{Count, Offer, Pattern, Recent, routes_of};
use crate::run::{self, Bits, Chain, EventId, Past, Path, Position, Routes, StageId, StepId};
use crate::storage::{Storage, Vacant};
use crate::strategy::core::Core;
use crate::time::{TimeDelta, Timestamp};

/// A run just after it has taken an event, with all the waits that it opens then.
pub(super) struct Tried<P: Pattern> {
    pub(super) position: Position<P::Bits>,
    pub(super) memory: P::Memory,
    pub(super) chain: Chain,
    pub(super) first: EventId,
}

pub(super) struct Paths<'a, P: Pattern, S: Storage> {
    pub(super) core: &'a Core<P, S>,
    pub(super) edit: &'a Edit,
    /// The saved steps. They stay out of the history, which may have no room for those that do not fit.
    steps: Vec<run::Step>,
    /// For each of them, the run after it if that still fits.
    tried: Vec<Option<Tried<P>>>,
    /// The loop whose events are in logs.
    shared: Option<u16>,
}

pub(super) fn chain_of(Step(earlier, _, event): Step) -> Chain {
    Chain { latest: EventId::new(event), earlier: earlier.map(StepId::new) }
}

/// The routes that lead a stored event to the key that it has there.
pub(super) fn routes_to_key<P: Pattern, S: Storage>(core: &Core<P, S>, id: EventId) -> Routes {
    let ((event, own), pattern) = (core.visit_of(id), &core.pattern);
    let all = routes_of(pattern, event);
    let same =
        all.filter(|&it| it == own || pattern.identity(event, it) == pattern.identity(event, own));
    same.fold(Routes::default(), Routes::with)
}

impl<'a, P: Pattern, S: Storage> Paths<'a, P, S> {
    pub(super) fn new(core: &'a Core<P, S>, edit: &'a Edit, saved: &SavedRuns<()>) -> Self {
        let steps = saved.steps.iter().map(|&it| run::Step::loose(StageId(it.1), chain_of(it)));
        let shared = saved.logs.first().map(|log| log.stage);
        let mut paths = Self { core, edit, steps: steps.collect(), tried: Vec::new(), shared };
        for &step in &saved.steps {
            paths.tried.push(paths.try_step(step));
        }
        paths
    }

    pub(super) fn into_steps(self) -> Vec<run::Step> {
        self.steps
    }

    /// The run after a step. The steps of runs that share a log begin with their last event in it,
    /// which is not tried here.
    pub(super) fn try_step(&self, step: Step) -> Option<Tried<P>> {
        if step.0.is_none() && self.shared == Some(step.1) {
            return Some(self.in_loop(step.2, Count::Enough));
        }
        let parent = self.before(step.0)?;
        self.offering(parent, step.1, step.2, |place, wait, offer| {
            let (position, memory) =
                self.core.pattern.take(place, wait, offer, EventId::new(step.2));
            let first = parent.map_or(EventId::new(step.2), |it| it.first);
            Tried { position, memory, chain: chain_of(step), first }
        })
    }

    /// `None` if the step does not fit, and `Some(None)` for the empty run.
    pub(super) fn before(&self, step: Option<Index>) -> Option<Option<&Tried<P>>> {
        step.map_or(Some(None), |it| self.tried[it as usize].as_ref().map(Some))
    }

    /// Stands for every run whose last event the shared loop took. No condition can tell those apart.
    pub(super) fn in_loop(&self, event: Index, count: Count) -> Tried<P> {
        let (position, latest) = (self.core.pattern.loop_position(count), EventId::new(event));
        Tried {
            position,
            memory: Vacant::VACANT,
            chain: Chain { latest, earlier: None },
            first: latest,
        }
    }

    pub(super) fn takes(&self, run: Option<&Tried<P>>, stage: u16, event: Index) -> bool {
        self.offering(run, stage, event, |_, _, _| ()).is_some()
    }

    /// Calls `take` if a wait of the run for the stage takes the event.
    fn offering<T>(
        &self,
        run: Option<&Tried<P>>,
        stage: u16,
        event: Index,
        take: impl FnOnce(StageId, u32, &Offer<'_, P>) -> T,
    ) -> Option<T> {
        let (core, pattern, id) = (self.core, &self.core.pattern, EventId::new(event));
        let mut position = run.map_or_else(|| pattern.start(), |it| it.position.clone());
        if let Some(run) = run {
            self.expire(run, &mut position, core.time_of(id));
        }
        let (place, blank) = (position.place, P::Memory::VACANT);
        let wait = position
            .open
            .members()
            .find(|&it| pattern.target_of(place, it) == Some(StageId(stage)))?;
        let (recent, memory) =
            (Recent::on(routes_to_key(core, id)), run.map_or(&blank, |it| &it.memory));
        let facts = &pattern.facts(core.event(id), recent);
        let offer = Offer { event: core.event(id), facts, memory, past: self.past(run), recent };

        // The run may have passed over other events, so `not_next` and the marks say nothing of this
        // one. But a greedy stage that takes more now would have kept it from the wait.
        let is_wider = |owner: StageId| self.edit.stages[usize::from(owner.0)].is_wider;
        let marks = position.marks.filtered(|it| pattern.owner_of(place, it).is_some_and(is_wider));
        let takes = |marks| {
            let mut lone = Position { place, open: position.open.filtered(|it| it == wait), marks };
            pattern.offer(&mut lone, &offer).takes != Bits::NONE
        };
        let fits = match self.edit.stages[usize::from(stage)].condition {
            Retrial::Needless => marks == Bits::NONE || takes(marks) == takes(Bits::NONE),
            Retrial::Impossible => false,
            Retrial::Needed => !self.edit.untriable.contains(&(stage, event)) && takes(marks),
        };
        fits.then(|| take(place, wait, &offer))
    }

    pub(super) fn past(&self, run: Option<&Tried<P>>) -> Past<'_, P> {
        let stored = run.map(|it| (it.position.place, it.chain));
        Past::new(Path::new(&self.core.history, stored).through(&self.steps))
    }

    /// Closes those waits of the run whose timers have run out by `time`.
    pub(super) fn expire(&self, run: &Tried<P>, position: &mut Position<P::Bits>, time: Timestamp) {
        let (pattern, past) = (&self.core.pattern, self.past(Some(run)));
        let read = |timer| {
            pattern
                .read_timer(timer, &run.position, &run.memory, past)
                .map(|it| it.max(TimeDelta::ZERO))
        };
        pattern.expire(position, time - self.core.time_of(run.chain.latest), read);
    }

    /// Whether `within` has not yet ended, at `time`, for a run with this first event.
    pub(super) fn is_within(&self, first: EventId, time: Timestamp) -> bool {
        self.core.pattern.settings().within.is_none_or(|it| time < self.core.time_of(first) + it)
    }
}
