use cep_dsl::internal::model::{Expr, NodeId};
use cep_runtime::__private::prelude::{Offer, Past, sure};

use crate::expr::Scope;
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
}

impl<'a> Inspector<'a> {
    /// It sees what a condition does.
    pub(super) fn of_offer(pattern: &'a Interpreter, offer: &Offer<'a, Interpreter>) -> Self {
        Self { pattern, event: offer.event, memory: offer.memory, past: offer.past }
    }

    /// It sees what `having` does.
    pub(super) fn of_ending(
        pattern: &'a Interpreter,
        memory: &'a Memory,
        past: Past<'a, Interpreter>,
    ) -> Self {
        Self { pattern, event: sure(past.previous()), memory, past }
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

    /// The same for each event that a stage has taken, the latest first.
    pub(super) fn show_each(&self, stage: NodeId, each: &Expr) -> impl Iterator<Item = String> {
        let events = self.past.taken_by(self.pattern.compiler().stage(stage));
        events.map(move |event| Self { event, ..*self }.show(each))
    }

    fn inspect<T>(&self, expr: &Expr, read: impl FnOnce(Value<'_>) -> T) -> T {
        let formula = self.pattern.compiler().formula(expr);
        let Inspector { pattern, event, memory, past } = *self;
        let scope = Scope::of_event(&pattern.params, event).with_memory(memory).with_past(&past);
        read(formula.run(&scope))
    }
}
