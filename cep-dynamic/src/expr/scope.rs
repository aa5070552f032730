use cep_dsl::internal::model::End;
use cep_runtime::__private::prelude::{Totals, Vacant};

use super::history::History;
use crate::memory::Memory;
use crate::params::Params;
use crate::record::Record;
use crate::row::Row;

static NO_MEMORY: Memory = Memory::VACANT;

/// What an expression can read. Its result may borrow for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a, 'r> {
    pub(super) event: &'a Row,
    pub(super) params: &'a Row,
    pub(super) memory: &'r Memory,
    history: Option<&'r dyn History<'a>>,
    /// The least and the most of the shared loop's aggregates.
    totals: Option<&'r [Totals<'r>; 2]>,
}

impl<'a, 'r> Scope<'a, 'r> {
    /// For an expression that reads no run.
    #[inline(always)]
    pub(crate) fn of_event(params: &'a Params, record: &'a Record) -> Self {
        Self {
            event: record.row(),
            params: params.row(),
            memory: &NO_MEMORY,
            history: None,
            totals: None,
        }
    }

    /// Adds a run's events.
    #[inline(always)]
    pub(crate) fn with_past(self, past: &'r impl History<'a>) -> Self {
        Self { history: Some(past), ..self }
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
    pub(super) fn at(&self, event: &'a Row) -> Self {
        Self { event, ..*self }
    }

    #[inline(always)]
    pub(super) fn history(&self) -> &'r dyn History<'a> {
        self.history.expect("an expression that reads a run is given one")
    }
}
