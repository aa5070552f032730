//! The interpreter's side of the contract with the runtime.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::FieldId;
use cep_runtime::__private::prelude::{
    EventId, Observer, Offer, On, Past, Position, RunId, Saved, Settings, StageId, Trace, Verdict,
    tie_order,
};
use cep_runtime::{Pattern, TimeDelta, Timestamp};

use super::operators::Ordered;
use super::totals::Memory;
use super::{Interpreter, Occasion, Scope, Set};
use crate::output::View;
use crate::{Record, Value};

impl Pattern for Interpreter {
    type Event = Record;
    type Key<'a> = ();
    type Match<'a> = View<'a>;
    type Partial<'a> = View<'a>;
    type Bits = Set;
    type Memory = Memory;
    type Facts = Set;
    type Skips = On;
    type Timers = On;
    type Arrivals = On;
    type Cursors = Vec<Option<RunId>>;

    const INITIAL: Option<Self> = None;

    #[inline]
    fn settings(&self) -> Settings {
        self.settings
    }

    #[inline]
    fn limit(&self, index: usize) -> TimeDelta {
        self.duration(self.tables.limits[index])
    }

    fn stage_name(&self, stage: StageId) -> &str {
        self.tables.place(stage).stage.map_or("", |node| self.model().outline.name(node))
    }

    fn key(&self, _: &Record) {}

    fn identity<'a>(&'a self, record: &'a Record) -> impl Hash + Eq {
        Identity { record, fields: &self.model().settings.key }
    }

    #[inline]
    fn packed_key(&self, record: &Record) -> Option<u64> {
        let parts = self.plan().packed_key.as_ref()?.iter();
        Some(parts.fold(0, |key, part| key | part.pack(record.whole_number(part.field) as u64)))
    }

    #[inline]
    fn time(&self, record: &Record) -> Option<Timestamp> {
        let time = self.plan().time?;
        Some(Timestamp::from_nanos(time.nanos(record.whole_number(time.field))))
    }

    fn tie_order(&self, one: &Record, other: &Record) -> Ordering {
        let ties = self.model().settings.ties;
        ties.map_or(Ordering::Equal, |field| {
            tie_order(Ordered(one.read(field)), Ordered(other.read(field)))
        })
    }

    #[inline]
    fn facts(&self, record: &Record) -> Set {
        self.facts_of(record)
    }

    #[inline]
    fn start(&self) -> Position<Set> {
        self.start.clone()
    }

    #[inline]
    fn starts(&self, facts: &Set) -> bool {
        self.may_change(&self.start, facts)
    }

    #[inline]
    fn concerns_any(&self, facts: &Set) -> bool {
        self.tables.telling_facts.as_ref().is_none_or(|telling| telling.meets(facts))
    }

    #[inline]
    fn concerns(&self, run: &Position<Set>, facts: &Set) -> bool {
        self.may_change(run, facts)
    }

    fn offer(&self, run: &mut Position<Set>, offer: &Offer<'_, Self>) -> Verdict<Set> {
        self.carry_out(run, Occasion::Event(offer), &mut |_, _| {}).verdict
    }

    fn take(
        &self,
        place: StageId,
        wait: u32,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) -> (Position<Set>, Memory) {
        let (plan, mut memory) = (self.plan(), offer.memory.clone());
        let wait = &plan.automaton.waits[self.tables.region(place).waits[wait as usize]];
        let stage = wait.target.expect("a wait for the end takes nothing");
        wait.updates.iter().for_each(|&update| memory.count(update));
        self.add_to_totals(&mut memory, stage, offer, id);
        (self.tables.open(self.tables.stage(stage), &memory.repeats), memory)
    }

    #[inline]
    fn complete(&self, run: &mut Position<Set>) -> bool {
        self.carry_out(run, Occasion::Change, &mut |_, _| {}).completes
    }

    fn expire(&self, run: &mut Position<Set>, elapsed: TimeDelta) -> bool {
        self.carry_out(run, Occasion::Limit(elapsed), &mut |_, _| {}).completes
    }

    fn completes_at_close(&self, run: &Position<Set>) -> bool {
        self.carry_out(&mut run.clone(), Occasion::Close, &mut |_, _| {}).completes
    }

    #[inline]
    fn accepts(&self, memory: &Memory, past: Past<'_, Self>) -> bool {
        let having = self.model().having.as_ref();
        having.is_none_or(|having| Scope::of_ending(self, memory, &past).holds(having))
    }

    fn fingerprint(&self) -> u64 {
        self.model().fingerprint(self.schema())
    }

    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId> {
        let wait = self.tables.region(place).waits[wait as usize];
        self.plan().automaton.waits[wait].target.map(|node| self.tables.stage(node))
    }

    fn owner_of(&self, place: StageId, mark: u32) -> Option<StageId> {
        self.tables.region(place).marks[mark as usize].owner().map(|node| self.tables.stage(node))
    }

    fn save_key<'a>(&self, record: &'a Record, save: impl FnMut(Saved<'a>)) {
        self.model().settings.key.iter().map(|&field| record.read(field).saved()).for_each(save);
    }

    fn load_key<'a>(_: &[Saved<'a>]) -> Option<Self::Key<'a>> {
        Some(())
    }

    fn save_params(&self, mut save: impl FnMut(&str, Saved<'_>)) {
        for (param, value) in self.model().params.values().iter().zip(&self.params) {
            save(&param.name.text, value.get().saved());
        }
    }

    fn load_param(&mut self, name: &str, saved: Saved<'_>) -> Option<()> {
        self.set_param(name, self.loaded_param(name, saved)?, false).ok()
    }

    fn is_fixed(&self, name: &str) -> bool {
        let model = self.model();
        model.params.find(|param| param.name.text == name).is_some_and(|id| model.is_fixed(id))
    }

    fn accepts_param(&self, name: &str, saved: Saved<'_>) -> bool {
        self.loaded_param(name, saved).is_some()
    }

    #[inline]
    fn observer(&self) -> Option<&dyn Observer<Self>> {
        Some(self.recorder.as_ref()?)
    }

    fn view_match(trace: Trace<'_, Self>) -> View<'_> {
        View(trace)
    }

    fn view_partial(trace: Trace<'_, Self>) -> View<'_> {
        View(trace)
    }
}

impl Interpreter {
    fn loaded_param<'a>(&self, name: &str, saved: Saved<'a>) -> Option<Value<'a>> {
        let param = self.model().params.values().iter().find(|param| param.name.text == name)?;
        Value::loaded(saved, param.ty.scalar)?.fitted(param.ty, self.schema())
    }
}

struct Identity<'a> {
    record: &'a Record,
    fields: &'a [FieldId],
}

impl Hash for Identity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fields.iter().for_each(|&field| self.record.read(field).saved().hash(state));
    }
}

impl PartialEq for Identity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.fields.iter().all(|&field| self.record.read(field) == other.record.read(field))
    }
}

/// A key holds no float.
impl Eq for Identity<'_> {}
