use cep_dsl::internal::model::{Expr, Id, Over};
use cep_runtime::__private::prelude::{Offer, Past, Recent, sure};

use crate::expr::{Buffer, Scope};
use crate::machine::Interpreter;
use crate::memory::Memory;
use crate::record::Record;
use crate::value::Value;

/// Works out any part of a pattern's expressions for one run. It compiles the part each time.
#[derive(Clone, Copy)]
pub(super) struct Inspector<'a> {
    pattern: &'a Interpreter,
    event: &'a Record,
    memory: &'a Memory,
    past: Past<'a, Interpreter>,
    recent: Recent<'a, Interpreter>,
}

impl<'a> Inspector<'a> {
    /// It sees what a condition does.
    pub(super) fn of_offer(pattern: &'a Interpreter, offer: &Offer<'a, Interpreter>) -> Self {
        Self {
            pattern,
            event: offer.event,
            memory: offer.memory,
            past: offer.past,
            recent: offer.recent,
        }
    }

    /// It sees what `having` does.
    pub(super) fn of_ending(
        pattern: &'a Interpreter,
        memory: &'a Memory,
        past: Past<'a, Interpreter>,
        recent: Recent<'a, Interpreter>,
    ) -> Self {
        Self { pattern, event: sure(past.previous()), memory, past, recent }
    }

    pub(super) fn holds(&self, expr: &Expr) -> bool {
        self.inspect(expr, |value| value == Value::Bool(true))
    }

    pub(super) fn is_present(&self, expr: &Expr) -> bool {
        self.inspect(expr, |value| value != Value::None)
    }

    /// The value as text.
    pub(super) fn show(&self, expr: &Expr) -> String {
        self.inspect(expr, |value| value.to_string())
    }

    /// The same for the latest events of a stage or window, the latest first.
    pub(super) fn show_latest(&self, over: Over, each: &Expr, most: usize) -> Vec<String> {
        let show = |event| Self { event, ..*self }.show(each);
        match over {
            Over::Stage(_) | Over::Subset(_) => self
                .past
                .taken_by(self.pattern.compiler().stages(over))
                .take(most)
                .map(show)
                .collect(),
            Over::Window(window) => {
                self.recent.events(window.index()).rev().take(most).map(show).collect()
            }
        }
    }

    fn inspect<T>(&self, expr: &Expr, read: impl FnOnce(Value<'_>) -> T) -> T {
        let formula = self.pattern.compiler().formula(expr);
        let Inspector { pattern, event, memory, past, recent } = *self;
        let scope = Scope::of_event(&pattern.params, event).with_memory(memory).with_past(&past);
        let buffer = Buffer::default();
        read(formula.value(&scope.with_recent(&recent), || &buffer))
    }
}
