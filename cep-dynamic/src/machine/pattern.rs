//! The interpreter's side of the contract with the runtime.

use std::cmp::Ordering;
use std::hash::Hash;

use cep_dsl::internal::model::Id;
use cep_dsl::internal::plan::MarkBit;
use cep_runtime::__private::prelude::{
    EventId, Observer, Offer, On, Past, Position, RunId, Saved, Settings, StageId, Trace, Verdict,
};
use cep_runtime::{PartialRun, Pattern, RunView, TimeDelta, Timestamp};

use super::bits::{Set, narrow};
use super::facts::FactSet;
use super::interpreter::Interpreter;
use super::occasion::Deadline;
use crate::cold::out_of_line;
use crate::memory::Memory;
use crate::record::Record;
use crate::value::Value;

impl Pattern for Interpreter {
    type Event = Record;
    type Key<'a> = ();
    type Match<'a> = View<'a>;
    type Partial<'a> = View<'a>;
    type Bits = Set;
    type Memory = Memory;
    type Facts = FactSet;
    type Skips = On;
    type Timers = On;
    type Arrivals = On;
    type Cursors = Vec<Option<RunId>>;

    const INITIAL: Option<Self> = None;

    #[inline(always)]
    fn settings(&self) -> Settings {
        self.settings
    }

    #[inline]
    fn limit(&self, index: usize) -> TimeDelta {
        self.timers.values()[index]
    }

    #[inline]
    fn stage_name(&self, stage: StageId) -> &str {
        self.stage_names.get(usize::from(stage.0)).map_or("", String::as_str)
    }

    fn key(&self, _: &Record) {}

    #[inline(always)]
    fn identity<'a>(&'a self, record: &'a Record) -> impl Hash + Eq {
        self.fields.identity(record)
    }

    #[inline(always)]
    fn packed_key(&self, record: &Record) -> Option<u64> {
        self.fields.packed_key(record)
    }

    #[inline(always)]
    fn time(&self, record: &Record) -> Option<Timestamp> {
        self.fields.time(record)
    }

    #[inline]
    fn tie_order(&self, one: &Record, other: &Record) -> Ordering {
        self.fields.tie_order(one, other)
    }

    #[inline(always)]
    fn facts(&self, record: &Record) -> FactSet {
        self.facts.facts_of(&self.params, record)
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

    fn expire(&self, run: &mut Position<Set>, elapsed: TimeDelta) -> bool {
        let deadline = Deadline { timers: &self.timers, elapsed };
        self.places.after(run.place).region.expire(run, deadline)
    }

    #[inline(always)]
    fn completes_at_close(&self, run: &Position<Set>) -> bool {
        self.places.after(run.place).region.completes_at_close(run)
    }

    #[inline(always)]
    fn accepts(&self, memory: &Memory, past: Past<'_, Self>) -> bool {
        let Some(having) = &self.having else { return true };
        // With a copy, a pattern without `having` need not put the past in memory.
        let past = Past::clone(&past);
        having.holds(&self.scope_of_ending(&past).with_memory(memory))
    }

    fn fingerprint(&self) -> u64 {
        self.model().fingerprint(self.schema())
    }

    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId> {
        self.places.after(place).waits[wait as usize].target
    }

    fn owner_of(&self, place: StageId, mark: u32) -> Option<StageId> {
        let mark = self.source.region(place).bits.marks[MarkBit::new(mark as usize)];
        mark.owner().map(|stage| self.compiler().stage(stage))
    }

    fn save_key<'a>(&self, record: &'a Record, save: impl FnMut(Saved<'a>)) {
        // The name of a variant has to be borrowed from the record, and not from the pattern.
        let key = self.model().settings.key.iter();
        let values = key.filter_map(|&field| record.get(&self.event().fields[field].name));
        values.map(Value::saved).for_each(save);
    }

    fn load_key<'a>(_: &[Saved<'a>]) -> Option<Self::Key<'a>> {
        Some(())
    }

    fn save_params(&self, mut save: impl FnMut(&str, Saved<'_>)) {
        for (id, param) in self.model().params.iter() {
            save(&param.name.text, self.params.value(id).saved());
        }
    }

    fn load_param(&mut self, name: &str, saved: Saved<'_>) -> Option<()> {
        let value = Value::loaded(saved, self.model().params[self.param(name)?].ty.scalar)?;
        self.set_param(name, value, false).ok()
    }

    fn is_fixed(&self, name: &str) -> bool {
        self.param(name).is_some_and(|id| self.model().is_fixed(id))
    }

    fn accepts_param(&self, name: &str, saved: Saved<'_>) -> bool {
        self.param(name).is_some_and(|id| {
            let value = Value::loaded(saved, self.model().params[id].ty.scalar);
            value.is_some_and(|value| self.params.with(id, value).is_some())
        })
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
