//! A checked pattern as the runtime's `Pattern`.
//!
//! It knows no matching rule. [`lower`] turns the automaton's rules into tests on [`bits`], [`rules`]
//! carries them out, and [`eval`], [`operators`] and [`totals`] work out expressions.

mod bits;
mod eval;
mod facts;
mod lower;
mod operators;
mod pattern;
mod rules;
mod totals;

use std::sync::Arc;

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Duration, Event, Id, Param, Pattern, Schema};
use cep_dsl::internal::plan::Plan;
use cep_runtime::__private::prelude::{Position, Settings, StageId};
use cep_runtime::TimeDelta;

pub(crate) use bits::Set;
pub(crate) use eval::Scope;
pub(crate) use rules::Occasion;
pub(crate) use totals::Memory;

use crate::explain::Recorder;
use crate::functions::Function;
use crate::value::Kept;
use crate::{Error, Value};
use facts::ShortCut;
use lower::Tables;

pub(crate) struct Interpreter {
    program: Arc<Program>,
    /// Of the pattern in the program.
    index: usize,
    pub(crate) tables: Tables,
    /// The runtime reads these several times an event.
    settings: Settings,
    start: Position<Set>,
    /// One for each fact.
    short_cuts: Vec<Option<ShortCut>>,
    functions: Vec<Option<Function>>,
    params: Vec<Kept>,
    pub(crate) recorder: Option<Recorder>,
}

impl Interpreter {
    pub(crate) fn new(
        program: Arc<Program>,
        index: usize,
        functions: Vec<Option<Function>>,
    ) -> Self {
        let pattern = &program.patterns[index];
        let plan = &program.plans[index];
        let tables = Tables::new(pattern, plan);
        let default = |param: &Param| Kept::new(eval::constant(&param.default, &program.schema));
        let params = pattern.params.values().iter().map(default).collect();
        let start = tables.open(StageId::START, &[]);
        let short_cuts = plan
            .conditions
            .facts
            .values()
            .iter()
            .map(|fact| ShortCut::new(&fact.value, &program.schema))
            .collect();
        let mut interpreter = Self {
            settings: tables.settings(pattern, plan),
            program,
            index,
            tables,
            start,
            short_cuts,
            functions,
            params,
            recorder: None,
        };
        interpreter.fix_window();
        interpreter
    }

    fn fix_window(&mut self) {
        self.settings.window = self.model().settings.window.map(|window| self.duration(window));
    }

    /// The same pattern, with the same parameters.
    #[cfg(feature = "serde")]
    pub(crate) fn anew(&self) -> Self {
        let copy = Self::new(self.program.clone(), self.index, self.functions.clone());
        Self {
            params: self.params.clone(),
            settings: self.settings,
            recorder: self.recorder.clone(),
            ..copy
        }
    }

    #[inline]
    pub(crate) fn model(&self) -> &Pattern {
        &self.program.patterns[self.index]
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        &self.program.plans[self.index]
    }

    #[inline]
    pub(crate) fn schema(&self) -> &Schema {
        &self.program.schema
    }

    #[inline]
    pub(crate) fn duration(&self, limit: Duration) -> TimeDelta {
        TimeDelta::from_nanos(match limit {
            Duration::Literal(nanos) => nanos.0,
            Duration::Param(param) => self.params[param.index()].get().integer(),
        })
    }

    pub(crate) fn event(&self) -> &Event {
        &self.schema().events[self.model().event]
    }

    /// Whether it has the same event, rules and registered functions.
    pub(crate) fn means_the_same(&self, other: &Self) -> bool {
        let meaning =
            |it: &Self| (it.event().header.name.text.clone(), it.model().normal_form(it.schema()));
        let calls = |one: &Self, other: &Self| {
            one.functions
                .iter()
                .flatten()
                .all(|f| other.functions.iter().flatten().any(|g| Arc::ptr_eq(f, g)))
        };
        meaning(self) == meaning(other) && calls(self, other)
    }

    pub(crate) fn set_param(
        &mut self,
        name: &str,
        value: Value<'_>,
        has_begun: bool,
    ) -> Result<(), Error> {
        let params = &self.model().params;
        let names = params.values().iter().map(|param| &param.name.text[..]);
        let id = params
            .find(|param| param.name.text == name)
            .ok_or_else(|| Error::unknown("parameter", name, names))?;
        let (ty, schema) = (params[id].ty, self.schema());
        let misfit =
            || Error(format!("the parameter `{name}: {}` cannot hold {value}", ty.name(schema)));
        let value = value.fitted(ty, schema).ok_or_else(misfit)?;
        let old = self.params[id.index()].get();
        if self.model().is_fixed(id) && value != old {
            if value.integer() < 0 {
                return Err(Error(format!("the limit `{name}` cannot be negative, as {value} is")));
            } else if has_begun {
                return Err(Error(format!(
                    "the limit `{name}` has been fixed at {old} since the pattern's first event"
                )));
            }
        }
        self.params[id.index()] = Kept::new(value);
        self.fix_window();
        Ok(())
    }
}
