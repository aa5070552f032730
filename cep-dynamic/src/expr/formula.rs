//! Expressions of any type, that give their results as values.

use std::cell::{Cell, OnceCell};
use std::fmt::Write;

use cep_dsl::internal::model::{Expr, ExprKind, Scalar};
use cep_runtime::__private::prelude::Saved;

use super::closure::{Closure, Outcome};
use super::code::Code;
use super::compiler::Compiler;
use super::picks::Events;
use super::scope::Scope;
use crate::row::{CasedText, Domain, Kind, KindTag, with_kind};
use crate::value::{Fields, List, Value, pack, pack_text};

pub(crate) enum Formula {
    Borrowed(Closure<AnyValue>),
    /// These two are in no row, and are spelled out in a [`Buffer`].
    Cased(Code<CasedText>),
    Collected(Events, Box<Self>),
}

pub(crate) enum AnyValue {}

impl Outcome for AnyValue {
    type Of<'a> = Value<'a>;
}

/// Room for the result of one formula, which is filled when that is first asked for.
#[derive(Default)]
pub(crate) struct Buffer {
    filled: OnceCell<String>,
    spare: Cell<String>,
}

impl Buffer {
    fn get_or_fill(&self, fill: impl FnOnce(&mut String)) -> &str {
        self.filled.get_or_init(|| {
            let mut text = self.spare.take();
            text.clear();
            fill(&mut text);
            text
        })
    }

    /// It keeps its allocation.
    pub(crate) fn empty(&mut self) {
        if let Some(text) = self.filled.take() {
            self.spare.set(text);
        }
    }
}

impl Formula {
    pub(crate) fn needs_buffer(&self) -> bool {
        !matches!(self, Self::Borrowed(_))
    }

    /// `buffer` is asked for only if the formula [needs](Self::needs_buffer) one.
    #[inline]
    pub(crate) fn value<'a>(
        &'a self,
        scope: &Scope<'a, '_>,
        buffer: impl FnOnce() -> &'a Buffer,
    ) -> Value<'a> {
        match self {
            Self::Borrowed(closure) => closure.run(scope),
            Self::Cased(code) => code.run(scope).map_or(Value::None, |text| {
                let spell =
                    |into: &mut String| write!(into, "{text}").expect("a string takes any text");
                Value::Text(text.as_plain().unwrap_or_else(|| buffer().get_or_fill(spell)))
            }),
            Self::Collected(events, each) => {
                let spell = |packed: &mut String| {
                    events.for_each(scope, &mut |event| each.pack(&scope.at(event), packed))
                };
                List::of_packed(buffer().get_or_fill(spell)).into()
            }
        }
    }

    /// For a formula that needs no buffer.
    #[inline]
    pub(super) fn borrowed<'a>(&'a self, scope: &Scope<'a, '_>) -> Value<'a> {
        self.value(scope, || unreachable!("the checker has shown that it borrows"))
    }

    /// For one that is no list.
    #[inline]
    pub(crate) fn saved<'a>(&'a self, scope: &Scope<'a, '_>) -> Saved<'a> {
        match self {
            Self::Cased(code) => code.run(scope).into(),
            _ => self.borrowed(scope).saved(),
        }
    }

    fn pack<'a>(&'a self, scope: &Scope<'a, '_>, packed: &mut String) {
        match self {
            Self::Cased(code) => {
                code.run(scope).into_iter().for_each(|text| pack_text(text, packed))
            }
            _ => match self.borrowed(scope) {
                Value::None => {}
                value => pack(value, packed),
            },
        }
    }
}

impl Compiler<'_> {
    pub(crate) fn formula(&self, expr: &Expr) -> Formula {
        let domain = || Domain::new(expr.ty, self.schema);
        Formula::Borrowed(match (&expr.kind, expr.ty.scalar) {
            (ExprKind::Collect(over, each), _) => {
                return Formula::Collected(self.events(*over), self.formula(each).into());
            }
            _ if expr.ty.is_list => Closure::<AnyValue>::new(self.list(expr), |list, scope| {
                List::of_packed(list.run(scope).unwrap_or_default()).into()
            }),
            (_, Scalar::Cased) => return Formula::Cased(self.code(expr)),
            (_, Scalar::Event(_)) => {
                Closure::<AnyValue>::new(self.whole_event(expr), |picker, scope| {
                    picker.find(scope).map_or(Value::None, |event| Value::Event(Fields(event)))
                })
            }
            (_, scalar) => with_kind!(KindTag::of(scalar), K => {
                Closure::<AnyValue>::new((self.code::<K>(expr), domain()), |(code, domain), scope| {
                    code.run(scope).map_or(Value::None, |value| K::to_value(value, domain))
                })
            }),
        })
    }
}
