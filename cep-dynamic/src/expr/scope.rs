use cep_dsl::internal::model::End;
use cep_runtime::__private::prelude::{Totals, Vacant};

use super::history::History;
use super::recollection::Recollection;
use crate::memory::Memory;
use crate::params::Params;
use crate::record::{Contents, Record};
use crate::value::Value;

static NO_MEMORY: Memory = Memory::VACANT;

/// What an expression can read. Its result may borrow for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a, 'r> {
    pub(super) event: &'a Contents,
    pub(super) params: &'a Params,
    pub(super) memory: &'r Memory,
    history: Option<&'r dyn History<'a>>,
    recent: Option<&'r dyn Recollection<'a>>,
    element: Option<&'r Element<'a, 'r>>,
    /// The least and the most of the shared loop's aggregates.
    totals: Option<&'r [Totals<'r>; 2]>,
}

/// What the innermost variable of `any` or `all` stands for.
pub(super) struct Element<'a, 'r> {
    value: Value<'a>,
    depth: usize,
    outer: Option<&'r Self>,
}

impl<'a, 'r> Scope<'a, 'r> {
    /// For an expression that reads no run.
    #[inline(always)]
    pub(crate) fn of_event(params: &'a Params, record: &'a Record) -> Self {
        Self {
            event: record.contents(),
            params,
            memory: &NO_MEMORY,
            history: None,
            recent: None,
            element: None,
            totals: None,
        }
    }

    /// Adds a run's events.
    #[inline(always)]
    pub(crate) fn with_past(self, past: &'r impl History<'a>) -> Self {
        Self { history: Some(past), ..self }
    }

    /// Adds the windows and the routes of the key.
    #[inline(always)]
    pub(crate) fn with_recent(self, recent: &'r impl Recollection<'a>) -> Self {
        Self { recent: Some(recent), ..self }
    }

    #[inline]
    pub(super) fn with_element(
        &self,
        depth: usize,
        value: Value<'a>,
        test: impl FnOnce(&Scope<'a, '_>) -> bool,
    ) -> bool {
        test(&Scope { element: Some(&Element { value, depth, outer: self.element }), ..*self })
    }

    pub(super) fn element(&self, depth: usize) -> Value<'a> {
        let mut bound = std::iter::successors(self.element, |element| element.outer);
        bound
            .find(|element| element.depth == depth)
            .expect("a variable is bound around its use")
            .value
    }

    #[inline(always)]
    pub(super) fn recent(&self) -> &'r dyn Recollection<'a> {
        self.recent.expect("an expression that reads a key is given one")
    }

    /// Adds a run's totals.
    #[inline(always)]
    pub(crate) fn with_memory(self, memory: &'r Memory) -> Self {
        Self { memory, ..self }
    }

    #[inline(always)]
    pub(crate) fn with_totals(self, totals: &'r [Totals<'r>; 2]) -> Self {
        Self { totals: Some(totals), ..self }
    }

    #[inline(always)]
    pub(super) fn totals(&self, end: End) -> &Totals<'r> {
        &self.totals.expect("`having` is given the totals")[usize::from(end == End::Most)]
    }

    /// The same, with another event in hand.
    #[inline(always)]
    pub(super) fn at(&self, event: &'a Contents) -> Self {
        Self { event, ..*self }
    }

    #[inline(always)]
    pub(super) fn history(&self) -> &'r dyn History<'a> {
        self.history.expect("an expression that reads a run is given one")
    }
}
