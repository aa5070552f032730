//! The interpreter's side of the contract with the runtime.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use cep_dsl::internal::plan::{MOST_DISTINCTS, MOST_JOINS, MOST_MEASURES};
use cep_runtime::__private::prelude::{
    Count, Effect, EventId, Joins, Keyed, Layout, Loop, Looping, Measure, Member, Memo, Mute,
    Observer, Offer, On, Past, Position, Presence, Reading, Recent, Route, Saved, Settings,
    StageId, Timed, Totals, Trace, Transitions, Vacant, Verdict, Window, Windows, sure,
};
use cep_runtime::{PartialRun, Pattern, RunView, TimeDelta, Timestamp};

use super::bits::{Set, narrow};
use super::facts::FactSet;
use super::interpreter::Interpreter;
use super::occasion::Deadline;
use crate::cold::out_of_line;
use crate::expr::{Scope, Test};
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;

impl Layout for Interpreter {
    type Input = Record;
    type Held = Record;
    type Bits = Set;
    type Memory = Memory;
    type Facts = FactSet;
    type Skips = On;
    type Timers = On;
    type Arrivals = On;
    type General = On;
    type Log = On;
    type Prefers = On;
    type Replaces = On;
    type Bundles = On;
    type Visits = On;
    type Summary = Memory;
    type PerWindow<T: Vacant> = Vec<T>;
    type PerValueSet<T: Vacant> = Vec<T>;
    type PerTimer<T: Vacant> = Vec<T>;
    type PerJoin<T: Vacant> = [T; MOST_JOINS];
    type PerMeasure<T: Vacant> = [T; MOST_MEASURES];
    type PerDistinct<T: Vacant> = [T; MOST_DISTINCTS];
}

impl Keyed for Interpreter {
    #[inline(always)]
    fn identity<'a>(&'a self, record: &'a Record, route: Route) -> impl Hash + Eq {
        self.keys.identity(&self.params, record, route)
    }

    #[inline(always)]
    fn packed_key(&self, record: &Record, route: Route) -> Option<u64> {
        self.keys.packed(&self.params, record, route)
    }

    #[inline(always)]
    fn presence(&self, record: &Record, route: Route) -> Presence {
        self.keys.presence(&self.params, record, route)
    }

    #[inline(always)]
    fn routes(&self) -> Option<u8> {
        self.keys.routes()
    }
}

impl Timed for Interpreter {
    #[inline(always)]
    fn settings(&self) -> Settings {
        self.settings
    }

    #[inline]
    fn timer(&self, index: usize) -> TimeDelta {
        self.timers[index]
    }

    #[inline(always)]
    fn time(&self, record: &Record) -> Option<Timestamp> {
        self.fields.time(record)
    }

    #[inline]
    fn is_in_processing_time(&self) -> bool {
        self.plan().time.is_none()
    }

    #[inline]
    fn tie_order(&self, one: &Record, other: &Record) -> Ordering {
        self.fields.tie_order(one, other)
    }
}

impl Transitions for Interpreter {
    #[inline(always)]
    fn facts(&self, record: &Record, recent: Recent<'_, Self>) -> FactSet {
        self.facts.facts_of(&self.params, record, recent)
    }

    #[inline(always)]
    fn start(&self) -> Position<Set> {
        self.start.clone()
    }

    #[inline(always)]
    fn at(position: Position<Set>, visit: impl FnOnce(Position<Set>)) {
        match narrow(&position) {
            Some(position) => visit(position),
            None => out_of_line(move || visit(position)),
        }
    }

    #[inline(always)]
    fn starts(&self, facts: &FactSet) -> bool {
        self.starting_facts.meets(*facts)
    }

    #[inline(always)]
    fn concerns_any(&self, facts: &FactSet) -> bool {
        self.waking_facts.meets(*facts)
    }

    #[inline(always)]
    fn concerns(&self, run: &Position<Set>, facts: &FactSet) -> bool {
        self.places.after(run.place).region.concerns(run, *facts)
    }

    #[inline(always)]
    fn offer(&self, run: &mut Position<Set>, offer: &Offer<'_, Self>) -> Verdict<Set> {
        self.places.after(run.place).region.offer(run, &self.params, offer)
    }

    #[inline(always)]
    fn take(
        &self,
        place: StageId,
        wait: u32,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) -> (Position<Set>, Memory) {
        self.grow(place, wait as usize, offer, id)
    }

    #[inline(always)]
    fn complete(&self, run: &mut Position<Set>) -> bool {
        self.places.after(run.place).region.complete(run)
    }

    fn expire(
        &self,
        run: &mut Position<Set>,
        elapsed: TimeDelta,
        read: impl Fn(usize) -> Option<TimeDelta>,
    ) -> bool {
        let deadline = Deadline { timers: &self.timers, read: &read, elapsed };
        self.places.after(run.place).region.expire(run, deadline)
    }

    fn read_timer(
        &self,
        timer: usize,
        run: &Position<Set>,
        memory: &Memory,
        past: Past<'_, Self>,
    ) -> Option<TimeDelta> {
        let timer = &self.read_timers[timer.checked_sub(self.timers.len())?];
        timer.read(run, &self.scope_of_ending(&past).with_memory(memory))
    }

    #[inline(always)]
    fn completes_at_close(&self, run: &Position<Set>) -> bool {
        self.places.after(run.place).region.completes_at_close(run)
    }

    #[inline(always)]
    fn accepts(&self, memory: &Memory, past: Past<'_, Self>, recent: Recent<'_, Self>) -> bool {
        let Some(having) = &self.having else { return true };
        // With a copy, a pattern without `having` need not put the past in memory.
        let (past, recent) = (Past::clone(&past), Recent::clone(&recent));
        having.holds(&self.scope_of_ending(&past).with_memory(memory).with_recent(&recent))
    }
}

impl Joins for Interpreter {
    #[inline(always)]
    fn join_count(&self) -> usize {
        self.joins.len()
    }

    #[inline(always)]
    fn joins_at(&self, run: &Position<Set>, facts: &FactSet) -> Option<u8> {
        (self.joins.len() > 0)
            .then(|| self.places.after(run.place).region.joins(&run.clone(), *facts))?
    }

    #[inline]
    fn hash_event_side(&self, join: usize, record: &Record, hasher: &mut impl Hasher) {
        self.joins.hash_event_side(join, &Scope::of_event(&self.params, record), hasher);
    }

    #[inline]
    fn hash_run_side(
        &self,
        join: usize,
        memory: &Memory,
        past: Past<'_, Self>,
        hasher: &mut impl Hasher,
    ) {
        self.joins.hash_run_side(join, &self.scope_of_ending(&past).with_memory(memory), hasher);
    }
}

impl Looping for Interpreter {
    type Params = Params;

    #[inline(always)]
    fn shared_loop(&self) -> Option<Loop> {
        self.shared.as_ref().map(|shared| shared.description)
    }

    #[inline(always)]
    fn loop_position(&self, count: Count) -> Position<Set> {
        sure(self.shared.as_ref()).position(count)
    }

    #[inline(always)]
    fn measures(&self) -> &[Measure] {
        &sure(self.shared.as_ref()).measures
    }

    #[inline]
    fn reading(&self, measure: usize, record: &Record) -> Reading {
        sure(self.shared.as_ref()).reading(measure, &Scope::of_event(&self.params, record))
    }

    #[inline]
    fn hash_value(&self, distinct: usize, record: &Record, hasher: &mut impl Hasher) -> bool {
        sure(self.shared.as_ref()).distincts[distinct]
            .hash(&Scope::of_event(&self.params, record), hasher)
            == Member::Value
    }

    #[inline]
    fn has_same_value(&self, distinct: usize, one: &Record, other: &Record) -> bool {
        let [one, other] = [one, other].map(|record| Scope::of_event(&self.params, record));
        sure(self.shared.as_ref()).distincts[distinct].is_same(&one, &other)
    }

    #[inline(always)]
    fn kept_params(&self) -> impl Borrow<Params> {
        &self.kept
    }

    #[inline(always)]
    fn params_for_emit(&self) -> Option<Params> {
        self.keeps_for_emit.then(|| self.kept.clone())
    }

    #[inline]
    fn judge(
        &self,
        params: &Params,
        memory: &Memory,
        past: Past<'_, Self>,
        totals: Totals<'_>,
    ) -> bool {
        holds_with(self.having.as_ref(), params, memory, past, [totals; 2])
    }

    #[inline(always)]
    fn may_accept(
        &self,
        params: &Params,
        memory: &Memory,
        past: Past<'_, Self>,
        bounds: [Totals<'_>; 2],
    ) -> bool {
        holds_with(sure(self.shared.as_ref()).may_accept.as_ref(), params, memory, past, bounds)
    }
}

#[inline(always)]
fn holds_with(
    test: Option<&Test>,
    params: &Params,
    memory: &Memory,
    past: Past<'_, Interpreter>,
    totals: [Totals<'_>; 2],
) -> bool {
    let scope = Scope::of_event(params, sure(past.previous())).with_past(&past);
    test.is_none_or(|test| test.holds(&scope.with_memory(memory).with_totals(&totals)))
}

impl Windows for Interpreter {
    #[inline(always)]
    fn window_count(&self) -> usize {
        self.recall.window_count()
    }

    #[inline(always)]
    fn window(&self, window: usize) -> Window {
        self.recall.window(window)
    }

    #[inline]
    fn effect(&self, window: usize, record: &Record, recent: Recent<'_, Self>) -> Effect {
        self.recall.effect(window, &Scope::of_event(&self.params, record).with_recent(&recent))
    }

    #[inline]
    fn summarize(&self, window: usize, record: &Record, id: EventId) -> Memory {
        self.recall.summarize(window, &Scope::of_event(&self.params, record), id)
    }

    #[inline]
    fn combine(
        &self,
        window: usize,
        earlier: &Memory,
        later: &Memory,
        recent: Recent<'_, Self>,
    ) -> Memory {
        self.recall.combine(window, [earlier, later], &self.params, &|id| recent.event(id))
    }

    #[inline(always)]
    fn value_sets(&self) -> &[usize] {
        &self.recall.windows_of_sets
    }

    #[inline]
    fn hash_member(&self, set: usize, record: &Record, hasher: &mut impl Hasher) -> Member {
        self.recall.hash_member(set, &self.params, record, hasher)
    }

    #[inline]
    fn has_same_member(&self, set: usize, one: &Record, other: &Record) -> bool {
        self.recall.has_same_member(set, &self.params, [one, other])
    }

    #[inline(always)]
    fn kept_lags(&self) -> &[u32] {
        &self.recall.kept_lags
    }

    #[inline(always)]
    fn emits_windows(&self) -> bool {
        self.recall.emits_windows
    }

    #[inline(always)]
    fn mute(&self) -> Option<Mute> {
        self.recall.mute
    }

    fn prepare(&self) {
        self.environment.prepare();
    }
}

impl Pattern for Interpreter {
    const NAME: &'static str = "";

    type Event = Record;
    type Key<'a> = ();
    type Match<'a> = View<'a>;
    type Partial<'a> = View<'a>;

    fn name(&self) -> &str {
        &self.model().header.name.text
    }

    #[inline(always)]
    fn memo_mut(&mut self) -> Option<&mut Memo> {
        Some(&mut self.params.memo)
    }

    #[inline]
    fn stage_name(&self, stage: StageId) -> &str {
        self.stage_names.get(usize::from(stage.0)).map_or("", String::as_str)
    }

    fn key(&self, _: &Record, _: Route) {}

    fn load_key<'a>(_: &[Saved<'a>]) -> Option<Self::Key<'a>> {
        Some(())
    }

    #[inline(always)]
    fn observer(&self) -> Option<&dyn Observer<Self>> {
        Some(self.observer.as_deref()?)
    }

    fn view_match(trace: Trace<'_, Self>) -> View<'_> {
        View(trace)
    }

    fn view_partial(trace: Trace<'_, Self>) -> View<'_> {
        View(trace)
    }
}

/// The runtime's view of a run, which keeps its traits out of the public face of a `Run`.
#[derive(Clone, Copy)]
pub(crate) struct View<'a>(pub(crate) Trace<'a, Interpreter>);

impl<'a> RunView<'a, Interpreter> for View<'a> {
    fn __trace(&self) -> &Trace<'a, Interpreter> {
        &self.0
    }
}

impl<'a> PartialRun<'a, Interpreter> for View<'a> {}
