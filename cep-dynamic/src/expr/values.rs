//! The expressions that work alike for every kind of value.

use cep_dsl::internal::model::{Expr, ExprKind, FunctionId, Id};
use smallvec::SmallVec;

use super::code::{Code, Formula};
use super::compiler::Compiler;
use crate::row::{Domain, Kind, KindTag, Text, with_kind};
use crate::value::Value;

/// A kind, with the expressions that are its own.
pub(crate) trait Operations: Kind {
    /// Operators, conversions, built-in functions, sums and counts.
    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self>;
}

impl Operations for Text {
    fn compile(_: &Compiler<'_>, _: &Expr) -> Code<Self> {
        unreachable!("no operation gives text")
    }
}

impl Compiler<'_> {
    pub(crate) fn formula(&self, expr: &Expr) -> Formula {
        let domain = Domain::new(expr.ty, self.schema);
        with_kind!(KindTag::of(expr.ty.scalar), K => {
            Formula::new((self.code::<K>(expr), domain), |(code, domain), scope| {
                code.run(scope).map_or(Value::None, |value| K::to_value(value, domain))
            })
        })
    }

    /// `K` has to be the kind of the expression's type.
    pub(crate) fn code<K: Operations>(&self, expr: &Expr) -> Code<K> {
        let column = |field| self.environment.layout.column(field);
        match &expr.kind {
            ExprKind::Literal(literal) => match K::from_literal(literal, expr.ty.scalar) {
                Some(value) => Code::Constant(K::own(value)),
                None => Code::new((), |(), _| None),
            },
            ExprKind::Field(field) if !expr.ty.optional => Code::Field(column(*field).word),
            ExprKind::Field(field) => {
                Code::new(column(*field).clone(), |column, scope| column.read::<K>(scope.event))
            }
            ExprKind::Previous(field) => Code::new(column(*field).clone(), |column, scope| {
                column.read::<K>(scope.history().previous()?)
            }),
            ExprKind::Param(param) => {
                let column = self.params.column(*param).clone();
                Code::new(column, |column, scope| column.read::<K>(scope.params))
            }
            _ if self.measured(expr).is_some() => K::compile(self, expr),
            ExprKind::Aggregate(aggregate) => {
                self.picked(aggregate).unwrap_or_else(|| K::compile(self, expr))
            }
            ExprKind::Sure(inner) => self.surely_picked(inner).unwrap_or_else(|| self.code(inner)),
            ExprKind::Present(inner) => self.code(inner),
            ExprKind::If(parts) => {
                let parts = (self.test(&parts[0]), self.code::<K>(&parts[1]), self.code(&parts[2]));
                Code::new(parts, |(test, then, otherwise), scope| {
                    if test.holds(scope) { then } else { otherwise }.run(scope)
                })
            }
            ExprKind::OrElse(value, default) => {
                let parts = (self.code::<K>(value), self.code::<K>(default));
                Code::new(parts, |(value, default), scope| {
                    value.run(scope).or_else(|| default.run(scope))
                })
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments),
            _ => K::compile(self, expr),
        }
    }

    fn call<K: Kind>(&self, id: FunctionId, arguments: &[Expr]) -> Code<K> {
        let function = self.environment.functions[id.index()].clone();
        let function = function.expect("it was found at loading");
        let arguments = Vec::from_iter(arguments.iter().map(|argument| self.formula(argument)));
        let domain = Domain::new(self.schema.functions[id].result, self.schema);
        let signature = self.schema.signature(id);
        Code::new(arguments, move |arguments, scope| {
            let values: SmallVec<[_; 4]> = arguments.iter().map(|it| it.run(scope)).collect();
            let result = function(&values);
            let fitted = K::from_value(result, &domain);
            let fits = fitted.is_some() || (result == Value::None && domain.ty.optional);
            assert!(fits, "the function registered as `{signature}` gave {result}");
            fitted
        })
    }
}
