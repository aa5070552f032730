//! Finding earlier events, and reading an event's lists.

use cep_dsl::internal::model::{Expr, ExprKind, Id, Over, Pick, Quantifier, Variable};
use cep_runtime::__private::prelude::{Slot, Subset};

use super::code::{Code, Test};
use super::compiler::Compiler;
use super::scope::Scope;
use super::totals::Total;
use crate::memory::EventSlot;
use crate::record::Contents;
use crate::row::Text;
use crate::value::List;

/// Those of some stages or of a window.
#[derive(Clone, Copy)]
pub(crate) enum Events {
    Stages(Subset),
    Window(usize),
}

impl Events {
    /// In order.
    pub(super) fn for_each<'a>(self, scope: &Scope<'a, '_>, visit: &mut dyn FnMut(&'a Contents)) {
        match self {
            Self::Stages(stages) => scope.history().for_each(&stages, visit),
            Self::Window(window) => {
                scope.recent().any(window, &mut |event| {
                    visit(event);
                    false
                });
            }
        }
    }

    #[inline]
    pub(super) fn any<'a>(
        self,
        scope: &Scope<'a, '_>,
        is_sought: &mut dyn FnMut(&'a Contents) -> bool,
    ) -> bool {
        match self {
            Self::Stages(stages) => scope.history().any(&stages, is_sought),
            Self::Window(window) => scope.recent().any(window, is_sought),
        }
    }
}

/// One event, which may not be there.
#[derive(Clone, Copy)]
pub(crate) enum Picker {
    InHand,
    Previous,
    Nth { events: Events, from_last: bool, number: usize },
    KeptLag(usize),
    LagOf { stages: Subset, from_last: bool, number: usize, index: usize },
    Total(EventSlot),
}

impl Picker {
    #[inline]
    pub(super) fn find<'a>(self, scope: &Scope<'a, '_>) -> Option<&'a Contents> {
        match self {
            Self::InHand => Some(scope.event),
            Self::Previous => scope.history().previous(),
            Self::Nth { events: Events::Stages(stages), from_last, number } => {
                scope.history().nth(&stages, from_last, number)
            }
            Self::Nth { events: Events::Window(window), from_last, number } => {
                scope.recent().nth(window, from_last, number)
            }
            Self::KeptLag(index) => scope.recent().kept_lag(Some(Slot::InHand), index),
            Self::LagOf { stages, from_last, number, index } => {
                scope.recent().kept_lag(scope.history().nth_slot(&stages, from_last, number), index)
            }
            Self::Total(slot) => Some(scope.history().event(scope.memory.event(slot)?)),
        }
    }
}

impl Compiler<'_> {
    pub(super) fn events(&self, over: Over) -> Events {
        match over {
            Over::Stage(_) | Over::Subset(_) => Events::Stages(self.stages(over)),
            Over::Window(window) => Events::Window(window.index()),
        }
    }

    pub(super) fn picker(&self, pick: Pick) -> Picker {
        let (over, from_last, number) = match pick {
            Pick::Previous => return Picker::Previous,
            Pick::KeptLag(offset) => return Picker::KeptLag(self.plan.recall.kept_lag(offset)),
            Pick::LagOf { over, from_last, number, offset } => {
                let (stages, index) = (self.stages(over), self.plan.recall.kept_lag(offset));
                return Picker::LagOf { stages, from_last, number: number as usize, index };
            }
            Pick::Nth { over, from_last, number } => (over, from_last, number),
            Pick::Lag(offset) => (Over::Window(self.plan.recall.lag_window()), true, offset - 1),
        };
        Picker::Nth { events: self.events(over), from_last, number: number as usize }
    }

    /// An expression that gives a whole event.
    pub(super) fn whole_event(&self, expr: &Expr) -> Picker {
        match &expr.kind {
            ExprKind::WholeEvent => Picker::InHand,
            ExprKind::Sure(inner) | ExprKind::Tried(inner) | ExprKind::Present(inner) => {
                self.whole_event(inner)
            }
            ExprKind::At(pick, _) => self.picker(*pick),
            ExprKind::Aggregate(last) => match self.total(last) {
                Some(Total::PickedEvent(slot)) => Picker::Total(slot),
                _ => self.picker(Pick::Nth { over: last.over, from_last: true, number: 0 }),
            },
            _ => unreachable!("no other expression gives an event"),
        }
    }

    /// The list of an event, packed.
    pub(super) fn list(&self, list: &Expr) -> Code<Text> {
        match &list.kind {
            ExprKind::Field(field) => Code::Field(self.environment.layout.column(*field).word),
            ExprKind::At(pick, inner) => {
                let picker = self.picker(*pick);
                Code::new(self.list(inner), move |inner, scope| {
                    picker.find(scope).map_or(Some(""), |event| inner.run(&scope.at(event)))
                })
            }
            _ => unreachable!("no other expression is the list of an event"),
        }
    }

    pub(super) fn quantified(
        &self,
        quantifier: Quantifier,
        list: &Expr,
        variable: &Variable,
        test: &Expr,
    ) -> Test {
        let (depth, sought) = (variable.depth, quantifier == Quantifier::Any);
        Test::new((self.list(list), self.test(test)), move |(list, test), scope| {
            let mut elements = List::of_packed(list.run(scope).unwrap_or_default()).iter();
            elements.any(|element| {
                scope.with_element(depth, element, |scope| test.holds(scope)) == sought
            }) == sought
        })
    }
}
