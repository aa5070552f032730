//! The values of an output: its key and its `emit`.

use cep_runtime::__private::prelude::{Route, Trace};

use super::interpreter::Interpreter;
use crate::expr::{Buffer, Formula, Scope};
use crate::record::Record;
use crate::value::Value;

/// Room for the values of one output that no record has as they are.
#[derive(Default)]
pub(crate) struct Buffers {
    /// Each is empty unless one of its formulas needs a buffer.
    key: Vec<Buffer>,
    emit: Vec<Buffer>,
}

impl Buffers {
    #[inline(always)]
    pub(crate) fn empty(&mut self) {
        self.key.iter_mut().chain(&mut self.emit).for_each(Buffer::empty);
    }
}

impl Interpreter {
    pub(crate) fn buffers(&self) -> Buffers {
        let for_all = |formulas: &[Formula]| {
            if formulas.iter().any(Formula::needs_buffer) { formulas.len() } else { 0 }
        };
        let of_len = |len| std::iter::repeat_with(Buffer::default).take(len).collect();
        Buffers {
            key: of_len(for_all(self.keys.values(Route::FIRST))),
            emit: of_len(for_all(&self.emit).max(for_all(&self.timeout_emit))),
        }
    }

    pub(crate) fn key_values<'a>(
        &'a self,
        record: &'a Record,
        route: Route,
        buffers: &'a Buffers,
    ) -> impl ExactSizeIterator<Item = Value<'a>> {
        let parts = self.keys.values(route).iter().enumerate();
        parts.map(move |(index, part)| {
            part.value(&Scope::of_event(&self.params, record), || &buffers.key[index])
        })
    }

    /// The names and values of `emit` for a match, or else of `emit on timeout`, if the pattern has that.
    pub(crate) fn emit<'a>(
        trace: Trace<'a, Self>,
        is_match: bool,
        buffers: &'a Buffers,
    ) -> Option<impl ExactSizeIterator<Item = (&'a str, Value<'a>)>> {
        let (pattern, model) = (trace.pattern, trace.pattern.model());
        let (emit, formulas, params) = match is_match {
            true => (&model.emit, &pattern.emit, trace.kept.unwrap_or(&pattern.params)),
            false => (&model.timeout_emit, &pattern.timeout_emit, &pattern.params),
        };
        let entries = emit.as_ref()?.entries.iter().zip(formulas).enumerate();
        Some(entries.map(move |(index, (entry, formula))| {
            let (past, recent) = (trace.past(), trace.recent);
            let scope =
                Scope::of_event(params, trace.last_event()).with_past(&past).with_recent(&recent);
            (&entry.name.text[..], formula.value(&scope, || &buffers.emit[index]))
        }))
    }
}
