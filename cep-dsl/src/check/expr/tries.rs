//! `value?`, whose absence makes the nearest test around it false, or else the whole value absent.

use super::Typer;
use super::typed::Typed;
use crate::diagnostic::Reported;
use crate::model::{Expr, ExprKind, Scalar, Value};
use crate::syntax::ast;
use crate::vocabulary::{Comparison, Logic};

fn absent(scalar: Scalar) -> Expr {
    Expr { kind: ExprKind::Literal(Value::Absent), ty: scalar.optional() }
}

impl Typer<'_, '_> {
    pub(super) fn tried(&mut self, inner: &ast::Expr) -> Result<Typed, Reported> {
        let value = self.check(inner)?;
        if value.is_none() || !value.expr.ty.optional {
            return self.require_present(value, inner);
        }
        // The value stands twice, which would double at each level.
        self.size += value.expr.all_parts().count();
        let is_present = ExprKind::Compare(
            Comparison::NotEqual,
            value.expr.clone().into(),
            absent(value.scalar()).into(),
        );
        self.presences.push(Typed::condition(is_present).expr);
        Ok(value.tried())
    }

    /// The test of the `?`s since there were so many.
    fn take_presences(&mut self, known: usize) -> Option<Expr> {
        let mut tests = Vec::new();
        for test in self.presences.split_off(known) {
            tests.extend((!tests.contains(&test)).then_some(test));
        }
        Expr::join(Logic::And, tests)
    }

    /// Makes a condition false if one of the `?`s since there were so many finds no value.
    pub(super) fn false_if_absent(&mut self, known: usize, condition: Expr) -> Expr {
        match self.take_presences(known) {
            Some(test) => {
                Typed::condition(ExprKind::Trying([test, condition, Expr::truth(false)].into()))
                    .expr
            }
            None => condition,
        }
    }

    /// Types what is absent as a whole if one of its `?`s finds no value.
    pub(super) fn enclosed(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<Typed, Reported>,
    ) -> Result<Typed, Reported> {
        let known = self.presences.len();
        let value = work(self);
        let Some(test) = self.take_presences(known) else { return value };
        let value = value?.lifted(true);
        let (ty, absent) = (value.expr.ty, absent(value.scalar()));
        let expr = Expr { kind: ExprKind::Trying([test, value.expr, absent].into()), ty };
        let absence = Some("a value before `?` may be".to_owned());
        Ok(Typed { expr, absence, adapts: false, ..value })
    }
}
