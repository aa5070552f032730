//! The commonest operators have a closure for each form of their operands. It then reads a field, a
//! total or a constant with no branch and no call.

use super::closure::Closure;
use super::code::{Code, Maybe, Test};
use super::scope::Scope;
use crate::memory::NumberSlot;
use crate::row::Text;

trait Operand: Send + Sync + 'static {
    fn get<'a>(&'a self, scope: &Scope<'a, '_>) -> Option<i64>;
}

/// By its word.
struct Field(usize);

impl Operand for Field {
    #[inline(always)]
    fn get(&self, scope: &Scope<'_, '_>) -> Option<i64> {
        Some(scope.event.read::<i64>(self.0))
    }
}

impl Operand for NumberSlot {
    #[inline(always)]
    fn get(&self, scope: &Scope<'_, '_>) -> Option<i64> {
        Some(scope.memory.number::<i64>(*self))
    }
}

impl Operand for i64 {
    #[inline(always)]
    fn get(&self, _: &Scope<'_, '_>) -> Option<i64> {
        Some(*self)
    }
}

impl Operand for Closure<Maybe<i64>> {
    #[inline(always)]
    fn get<'a>(&'a self, scope: &Scope<'a, '_>) -> Option<i64> {
        self.run(scope)
    }
}

/// Works out `$body` with `$code`, a `Code<i64>`, bound anew as an [`Operand`].
macro_rules! with_operand {
    ($code:ident => $body:expr) => {
        match $code {
            Code::Constant($code) => $body,
            Code::Field(word) => {
                let $code = Field(word);
                $body
            }
            Code::Total($code) => $body,
            Code::Computed($code) => $body,
        }
    };
}

/// Combines two values, if there are both.
pub(super) fn combine(
    left: Code<i64>,
    right: Code<i64>,
    operator: impl Fn(i64, i64) -> Option<i64> + Send + Sync + 'static,
) -> Code<i64> {
    with_operand!(left => with_operand!(right => {
        Code::new((left, right), move |(left, right), scope| {
            operator(left.get(scope)?, right.get(scope)?)
        })
    }))
}

pub(super) fn relate(
    left: Code<i64>,
    right: Code<i64>,
    holds: impl Fn(Option<i64>, Option<i64>) -> bool + Send + Sync + 'static,
) -> Test {
    with_operand!(left => with_operand!(right => {
        Test::new((left, right), move |(left, right), scope| {
            holds(left.get(scope), right.get(scope))
        })
    }))
}

/// It is false if a text is absent.
pub(super) fn relate_texts(
    left: Code<Text>,
    right: Code<Text>,
    holds: impl Fn(&[u8], &[u8]) -> bool + Send + Sync + 'static,
) -> Test {
    match (left, right) {
        (Code::Field(word), Code::Constant(text)) => {
            Test::new(text, move |text, scope| holds(scope.event.text_bytes(word), text.as_bytes()))
        }
        both => Test::new(both, move |(left, right), scope| {
            let both = left.run(scope).zip(right.run(scope));
            both.is_some_and(|(left, right)| holds(left.as_bytes(), right.as_bytes()))
        }),
    }
}
