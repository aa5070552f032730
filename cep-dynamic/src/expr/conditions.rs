//! Expressions of type `bool`.

use std::sync::Arc;

use cep_dsl::internal::model::{Builtin, Expr, ExprKind, Id, Scalar};
use cep_dsl::internal::vocabulary::{Comparison, Logic};

use cep_runtime::__private::prelude::Route;

use super::code::{Code, Test, WordRange};
use super::compiler::Compiler;
use super::operands::{relate, relate_texts};
use super::values::Operations;
use crate::layout::VARIANT_WORD;
use crate::row::{CasedText, Kind, KindTag, Text, with_kind};

impl Compiler<'_> {
    pub(crate) fn test(&self, expr: &Expr) -> Test {
        let kind = |expr: &Expr| KindTag::of(expr.ty.scalar);
        match &expr.kind {
            ExprKind::IsVariant(variant) => {
                Test::Range(WordRange::only(VARIANT_WORD, variant.index() as i64))
            }
            ExprKind::Compare(comparison, left, right) => match kind(left) {
                KindTag::Narrow => compare_narrow(*comparison, self.code(left), self.code(right)),
                KindTag::Wide => compare::<i128>(*comparison, self.code(left), self.code(right)),
                KindTag::Float => compare::<f64>(*comparison, self.code(left), self.code(right)),
                KindTag::Cased => {
                    compare::<CasedText>(*comparison, self.code(left), self.code(right))
                }
                KindTag::Text => {
                    let is_optional = left.ty.optional;
                    let (left, right) = (self.code(left), self.code(right));
                    match comparison {
                        Comparison::Equal if !is_optional => relate_texts(left, right, <[u8]>::eq),
                        Comparison::NotEqual if !is_optional => {
                            relate_texts(left, right, <[u8]>::ne)
                        }
                        _ => compare::<Text>(*comparison, left, right),
                    }
                }
            },
            ExprKind::Not(_) | ExprKind::Logic(..) => self.compound(expr, Self::test),
            ExprKind::In(value, list) => {
                with_kind!(kind(value), K => self.listed::<K>(value, list))
            }
            ExprKind::Among(value, over, each) => {
                with_kind!(kind(value), K => self.among::<K>(value, *over, each))
            }
            ExprKind::OnRoute(route) => {
                Test::new(Route(route.index() as u8), |&route, scope| scope.recent().is_on(route))
            }
            ExprKind::Found(value, search) => self.found(value, *search),
            ExprKind::InNetworks(value, networks) => self.in_networks(value, networks),
            ExprKind::InTable(key, table) => self.in_table(key, *table),
            ExprKind::Quantified(quantifier, list, variable, test) => {
                self.quantified(*quantifier, list, variable, test)
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin_test(*builtin, arguments),
            _ => compare_narrow(Comparison::Equal, self.code(expr), Code::Constant(true.into())),
        }
    }

    /// For a condition on the event, whose costly tests another pattern may have made already.
    pub(crate) fn shared_test(&self, expr: &Expr) -> Test {
        if matches!(expr.kind, ExprKind::Not(_) | ExprKind::Logic(..)) {
            return self.compound(expr, Self::shared_test);
        }
        let Some(hash) = self.pattern.costly_test(self.schema, expr) else {
            return self.test(expr);
        };
        // Another function may have been registered under the same name for another pattern.
        let address = |part: &Expr| match part.kind {
            ExprKind::Call(id, _) => {
                self.environment.functions[id.index()].as_ref().map(|it| Arc::as_ptr(it).addr())
            }
            _ => None,
        };
        let hash =
            expr.parts().filter_map(address).fold(hash, |all, it| all.rotate_left(17) ^ it as u64);
        Test::new((hash, self.test(expr)), |(hash, test), scope| {
            scope.params.memo.recall(*hash, || test.holds(scope))
        })
    }

    /// For `!`, `&&` and `||`.
    fn compound(&self, expr: &Expr, test: fn(&Self, &Expr) -> Test) -> Test {
        let mut terms = Vec::from_iter(expr.operands().into_iter().map(|term| test(self, term)));
        match expr.kind {
            ExprKind::Logic(Logic::And, _) => {
                Test::new(terms, |all, scope| all.iter().all(|it| it.holds(scope)))
            }
            ExprKind::Logic(Logic::Or, _) => {
                Test::new(terms, |all, scope| all.iter().any(|it| it.holds(scope)))
            }
            _ => match terms.swap_remove(0) {
                Test::Range(range) => Test::Range(range.complement()),
                inner => Test::new(inner, |inner, scope| !inner.holds(scope)),
            },
        }
    }

    /// Texts as the event has them are compared as bytes, in one call.
    fn builtin_test(&self, builtin: Builtin, arguments: &[Expr]) -> Test {
        let plain = |index: usize| match &arguments.get(index)?.kind {
            ExprKind::Convert(text) if text.ty.scalar == Scalar::Text => {
                Some(self.code::<Text>(text))
            }
            _ => None,
        };
        match (builtin, plain(0).zip(plain(1))) {
            (Builtin::StartsWith, Some((text, part))) => {
                relate_texts(text, part, <[u8]>::starts_with)
            }
            (Builtin::EndsWith, Some((text, part))) => relate_texts(text, part, <[u8]>::ends_with),
            (Builtin::Contains, Some(both)) => Test::new(both, |(text, part), scope| {
                text.run(scope).zip(part.run(scope)).is_some_and(|(text, part)| text.contains(part))
            }),
            _ => compare_narrow(
                Comparison::Equal,
                self.builtin(builtin, arguments),
                Code::Constant(true.into()),
            ),
        }
    }

    fn listed<K: Operations>(&self, value: &Expr, list: &[Expr]) -> Test {
        if let Some(sorted) = Expr::sorted_literals(list) {
            return self.in_sorted::<K>(value, &sorted);
        }
        let list = Vec::from_iter(list.iter().map(|member| self.code::<K>(member)));
        Test::new((self.code::<K>(value), list), |(value, list), scope| {
            let sought = value.run(scope);
            list.iter().any(|member| member.run(scope) == sought)
        })
    }
}

fn compare_narrow(comparison: Comparison, left: Code<i64>, right: Code<i64>) -> Test {
    if let (&Code::Field(word), &Code::Constant(constant)) = (&left, &right)
        && let Some(range) = WordRange::compared(word, comparison, constant)
    {
        return Test::Range(range);
    }
    match comparison {
        Comparison::Equal => relate(left, right, |a, b| a == b),
        Comparison::NotEqual => relate(left, right, |a, b| a != b),
        Comparison::Less => relate(left, right, |a, b| a < b),
        Comparison::AtMost => relate(left, right, |a, b| a <= b),
        Comparison::Greater => relate(left, right, |a, b| a > b),
        Comparison::AtLeast => relate(left, right, |a, b| a >= b),
    }
}

fn compare<K: Kind>(comparison: Comparison, left: Code<K>, right: Code<K>) -> Test {
    macro_rules! by {
        ($operator:tt) => {
            Test::new((left, right), |(left, right), scope| left.run(scope) $operator right.run(scope))
        };
    }
    match comparison {
        Comparison::Equal => by!(==),
        Comparison::NotEqual => by!(!=),
        Comparison::Less => by!(<),
        Comparison::AtMost => by!(<=),
        Comparison::Greater => by!(>),
        Comparison::AtLeast => by!(>=),
    }
}
