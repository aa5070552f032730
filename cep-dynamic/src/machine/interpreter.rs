//! A pattern whose plan is compiled, with its parameters.

use std::collections::BTreeSet;
use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Duration, Emit, Event, LookupId, ParamId, Pattern, Schema};
use cep_dsl::internal::plan::{Cause, Plan};
use cep_dsl::internal::vocabulary;
use cep_runtime::__private::Table as Rows;
use cep_runtime::__private::prelude::{
    Choice, EventId, Observer, Offer, Past, Position, Settings, Skip, StageId, Vacant, Verdict,
    sure,
};
use cep_runtime::TimeDelta;

use super::bits::Set;
use super::choosing::Outlooks;
use super::facts::{FactSet, FactTests};
use super::fields::Fields;
use super::joins::Joins;
use super::keys::Keys;
use super::occasion::Offered;
use super::places::Places;
use super::shared_loop::SharedLoop;
use super::source::Source;
use super::timers::ReadTimer;
use super::windows::Recall;
use crate::error::Error;
use crate::expr::{Compiler, Environment, Formula, Scope, Test};
use crate::functions::Function;
use crate::memory::Memory;
use crate::params::Params;

use crate::value::Value;

pub(crate) struct Interpreter {
    pub(crate) source: Source,
    pub(super) environment: Environment,
    pub(crate) params: Params,
    /// Those that the program has set, which a restore leaves alone.
    pub(super) set_params: BTreeSet<ParamId>,
    /// What a completed run keeps of those.
    pub(super) kept: Params,
    pub(super) keeps_for_emit: bool,
    /// Those that it reads.
    tables: BTreeSet<LookupId>,

    pub(super) settings: Settings,
    pub(super) timers: Vec<TimeDelta>,
    pub(super) recall: Recall,
    pub(super) read_timers: Vec<ReadTimer>,
    pub(crate) keys: Keys,
    pub(crate) fields: Fields,
    pub(super) facts: FactTests,
    /// One of these has to hold for the empty run to take an event.
    pub(super) starting_facts: FactSet,
    /// One of these has to hold for an event to change a stored run.
    pub(super) waking_facts: FactSet,
    pub(super) places: Places,
    pub(super) start: Position<Set>,
    /// For each wait of the empty run, its new run, unless that depends on the event.
    first_runs: Vec<Option<(Position<Set>, Memory)>>,
    pub(crate) stage_names: Vec<String>,
    /// How many of its tests it can leave in a memo.
    pub(crate) costly_tests: usize,
    pub(super) having: Option<Test>,
    pub(super) joins: Joins,
    pub(super) outlooks: Outlooks,
    pub(super) shared: Option<SharedLoop>,
    pub(super) emit: Vec<Formula>,
    pub(super) timeout_emit: Vec<Formula>,
    pub(crate) observer: Option<Arc<dyn Observer<Self> + Send + Sync>>,
}

impl Interpreter {
    /// `index` is that of the pattern in the program, and `functions` has those that it calls.
    pub(crate) fn new(
        program: Arc<Program>,
        index: usize,
        functions: Vec<Option<Function>>,
    ) -> Self {
        let source = Source { program, index, other_plan: None };
        let params = Params::defaults(source.model(), source.schema());
        Self::compile(source, functions, params)
    }

    /// The same pattern, with the same parameters.
    pub(crate) fn anew(&self) -> Self {
        let functions = self.environment.functions.clone();
        let copy = Self::compile(self.source.clone(), functions, self.params.clone());
        Self { observer: self.observer.clone(), set_params: self.set_params.clone(), ..copy }
    }

    /// The same pattern and parameters under another plan.
    pub(crate) fn replanned(&self, plan: Plan) -> Self {
        let source = Source { other_plan: Some(Arc::new(plan)), ..self.source.clone() };
        let copy = Self::compile(source, self.environment.functions.clone(), self.params.clone());
        Self { set_params: self.set_params.clone(), ..copy }
    }

    fn compile(source: Source, functions: Vec<Option<Function>>, params: Params) -> Self {
        let (schema, model, plan) = (source.schema(), source.model(), source.plan());
        let environment = Environment::new(schema, model, plan, functions);
        let compiler = Compiler::new(schema, model, plan, &environment, &params);
        let places = Places::new(&compiler);
        let start = places.after(StageId::START).open(StageId::START, &Memory::VACANT);
        let formulas = |emit: &Option<Emit>| {
            let entries = emit.iter().flat_map(|emit| &emit.entries);
            entries.map(|entry| compiler.without_memory().formula(&entry.value)).collect()
        };
        let stages = plan.stages.nodes.values().iter();
        Self {
            settings: settings(&compiler, &params),
            timers: timers(plan, &params),
            recall: Recall::new(&compiler, &params),
            read_timers: ReadTimer::all(&compiler),
            keys: Keys::new(&compiler, &environment.layout),
            kept: kept(plan, &params),
            tables: model.lookups(),
            keeps_for_emit: plan.kept.is_for_emit,
            fields: Fields::new(&model.settings, plan, &environment.layout),
            facts: FactTests::new(&compiler),
            starting_facts: places.after(StageId::START).region.needed_facts(),
            waking_facts: plan.waking_facts.as_ref().map_or(FactSet::TRUTH, |facts| {
                facts.iter().fold(FactSet::NONE, |all, &fact| all | FactSet::of(fact))
            }),
            stage_names: stages.map(|&stage| model.outline.name(stage).to_owned()).collect(),
            having: model.having.as_ref().map(|having| compiler.with_measures().test(having)),
            joins: Joins::new(&compiler),
            outlooks: Outlooks::new(&compiler),
            shared: plan.shared_loop().map(|shared| SharedLoop::new(shared, &compiler)),
            emit: formulas(&model.emit),
            timeout_emit: formulas(&model.timeout_emit),
            observer: None,
            costly_tests: model.costly_tests(schema, plan),
            set_params: BTreeSet::new(),
            first_runs: places.first_runs(),
            places,
            start,
            environment,
            params,
            source,
        }
    }

    pub(crate) fn model(&self) -> &Pattern {
        self.source.model()
    }

    pub(crate) fn plan(&self) -> &Plan {
        self.source.plan()
    }

    pub(crate) fn schema(&self) -> &Schema {
        self.source.schema()
    }

    pub(crate) fn event(&self) -> &Event {
        self.source.event()
    }

    /// The pattern on whose `emit` it is.
    pub(crate) fn feeder(&self) -> Option<&Pattern> {
        self.source.feeders().next()
    }

    /// How many patterns lie between it and a declared event.
    pub(crate) fn depth(&self) -> usize {
        self.source.feeders().count()
    }

    /// Whether it has the `emit` that another pattern is on, with the same fields.
    pub(crate) fn can_feed(&self, fed: &Self) -> bool {
        let (event, is_on_timeout) =
            (fed.event(), fed.event().emitter.is_some_and(|it| it.is_on_timeout));
        self.model().emit_for(is_on_timeout).is_some_and(|emit| {
            let given =
                emit.entries.iter().map(|it| (&it.name.text, it.value.ty.name(self.schema())));
            let wanted = event.fields.values().split_last().into_iter().flat_map(|it| it.1);
            emit.name.text == event.header.name.text
                && given.eq(wanted.map(|it| (&it.name, it.ty.name(fed.schema()))))
        })
    }

    /// For further expressions of this pattern.
    pub(crate) fn compiler(&self) -> Compiler<'_> {
        Compiler::new(self.schema(), self.model(), self.plan(), &self.environment, &self.params)
    }

    /// Offers an event to a run. `watch` sees the cause of each rule that applied, with the position
    /// after it.
    pub(crate) fn offer_watched(
        &self,
        run: &mut Position<Set>,
        offer: &Offer<'_, Self>,
        watch: impl FnMut(Cause, &Position<Set>),
    ) -> Verdict<Set> {
        let occasion = Offered::new(&self.params, offer);
        self.places.after(run.place).region.offer_watched(run, occasion, watch)
    }

    /// The new run of the wait that took the event, whose id is to be `id`.
    #[inline(always)]
    pub(super) fn grow(
        &self,
        from: StageId,
        wait: usize,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) -> (Position<Set>, Memory) {
        if from == StageId::START
            && let Some((position, memory)) = &self.first_runs[wait]
        {
            return (position.clone(), memory.clone());
        }
        let mut memory = offer.memory.clone();
        let wait = &self.places.after(from).waits[wait];
        let stage = wait.target.expect("a wait for the end takes nothing");
        wait.count(&mut memory);
        let place = self.places.after(stage);
        for update in &place.updates {
            let past = offer.past;
            let scope = Scope::of_event(&self.params, offer.event).with_past(&past);
            update.apply(&mut memory, &scope, id);
        }
        (place.open(stage, &memory), memory)
    }

    /// That of `having` and `emit`. The event in hand is the run's last.
    #[inline]
    pub(super) fn scope_of_ending<'a, 'r>(&'a self, past: &'r Past<'a, Self>) -> Scope<'a, 'r> {
        Scope::of_event(&self.params, sure(past.previous())).with_past(past)
    }

    /// `None` unless the pattern reads a table of this name.
    pub(crate) fn table(&self, name: &str) -> Option<LookupId> {
        self.schema()
            .lookups
            .find(|it| it.header.name.text == name)
            .filter(|id| self.tables.contains(id))
    }

    pub(crate) fn set_table(&mut self, name: &str, rows: &Rows) {
        let Some(id) = self.table(name) else { return };
        self.params.set_table(id, rows.clone());
        self.kept = kept(self.plan(), &self.params);
    }

    /// The names of the functions that it calls, and that were others for its predecessor.
    pub(crate) fn replaced_functions(&self, old: &Self) -> Vec<&str> {
        let is_old =
            |own| old.environment.functions.iter().flatten().any(|it| Arc::ptr_eq(own, it));
        let each = self.schema().functions.values().iter().zip(&self.environment.functions);
        let replaced = each.filter(|(_, own)| own.as_ref().is_some_and(|it| !is_old(it)));
        replaced.map(|(declared, _)| &declared.header.name.text[..]).collect()
    }

    /// Sets the parameters that the program has set for its predecessor, as far as they fit.
    pub(crate) fn inherit_params(&mut self, old: &Self) {
        for &id in &old.set_params {
            self.set_param(&old.model().params[id].name.text, old.params.value(id), false).ok();
        }
    }

    /// Whether it has the same event, rules and registered functions.
    pub(crate) fn means_the_same(&self, other: &Self) -> bool {
        let meaning = |it: &Self| {
            let names = it.feeder().map(|it| &it.header.name).into_iter();
            let names =
                Vec::from_iter(names.chain([&it.event().header.name]).map(|it| it.text.clone()));
            (names, it.model().normal_form(it.schema()))
        };
        meaning(self) == meaning(other) && other.replaced_functions(self).is_empty()
    }

    pub(super) fn param(&self, name: &str) -> Option<ParamId> {
        self.model().params.find(|param| param.name.text == name)
    }

    pub(crate) fn set_param(
        &mut self,
        name: &str,
        value: Value<'_>,
        has_begun: bool,
    ) -> Result<(), Error> {
        let id = self.change_param(name, value, has_begun)?;
        self.set_params.insert(id);
        Ok(())
    }

    pub(super) fn change_param(
        &mut self,
        name: &str,
        value: Value<'_>,
        has_begun: bool,
    ) -> Result<ParamId, Error> {
        let (model, plan) = (self.source.model(), self.source.plan());
        let names = model.params.values().iter().map(|param| &param.name.text[..]);
        let id = self.param(name).ok_or_else(|| Error::unknown("parameter", name, names))?;
        let params = self.params.with(id, value).ok_or_else(|| {
            let ty = model.params[id].ty.name(self.schema());
            Error(format!("the parameter `{name}: {ty}` cannot hold {value}"))
        })?;
        let old = self.params.value(id);
        if model.is_fixed(id) && value != old {
            if matches!(value, Value::Duration(span) if span < TimeDelta::ZERO) {
                return Err(Error(format!("the limit `{name}` cannot be negative, as {value} is")));
            } else if model.is_count(id) && !matches!(value, Value::Int(1..=0xFFFF)) {
                return Err(Error(format!(
                    "the count `{name}` has to be from 1 to {}, and {value} is not",
                    u16::MAX
                )));
            } else if has_begun {
                return Err(Error(format!(
                    "the limit `{name}` has been fixed at {old} since the pattern's first event"
                )));
            }
        }
        let is_compiled_in = model.is_fixed(id) && value != old;
        (self.kept, self.params) = (kept(plan, &params), params);
        if is_compiled_in {
            *self = self.anew();
        }
        Ok(id)
    }
}

fn settings(compiler: &Compiler<'_>, params: &Params) -> Settings {
    let (model, plan, settings) = (compiler.pattern, compiler.plan, &compiler.pattern.settings);
    Settings {
        keyed: !model.key.is_empty(),
        read_timers: plan.read_timers(),
        visits: plan.visits,
        sifts: plan.sifts,
        within: settings.within.map(|within| params.duration(within)),
        timers: plan.timers.values().len(),
        out_of_order: TimeDelta::from_nanos(settings.out_of_order.0),
        has_ties: !settings.ties.is_empty(),
        skip: match plan.skip {
            vocabulary::Skip::None => None,
            vocabulary::Skip::ToNext => Some(Skip::ToNext),
            vocabulary::Skip::PastLast => Some(Skip::PastLast),
            vocabulary::Skip::ToFirst(over) => Some(Skip::ToFirst(compiler.stages(over))),
            vocabulary::Skip::ToLast(over) => Some(Skip::ToLast(compiler.stages(over))),
        },
        choice: model.outline.choice.zip(plan.choosing.as_ref()).map(|(choice, planned)| {
            match choice {
                vocabulary::Choice::Preferred => {
                    Choice::Preferred { may_put_off: planned.may_put_off }
                }
                vocabulary::Choice::Newest => Choice::Newest,
            }
        }),
        fan_out: plan.fan_out as u32,
        lengths_vary: plan.lengths_vary,
        begins_with_loop: plan.begins_with_loop,
    }
}

fn kept(plan: &Plan, params: &Params) -> Params {
    params.keeping(|table| plan.kept.lookups.contains(&table))
}

/// But for those that a run reads.
fn timers(plan: &Plan, params: &Params) -> Vec<TimeDelta> {
    plan.timers
        .values()
        .iter()
        .filter(|it| !matches!(it, Duration::Read { .. }))
        .map(|&duration| params.duration(duration))
        .collect()
}
