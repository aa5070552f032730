//! The expressions that work alike for every kind of value.

use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::{Expr, ExprKind, Fold, FunctionId, Id, Scalar};
use cep_runtime::Cased;
use smallvec::SmallVec;

use super::code::Code;
use super::compiler::Compiler;
use crate::row::{CasedText, Domain, Kind, Text};
use crate::value::Value;

/// A kind, with the expressions that are its own.
pub(crate) trait Operations: Kind {
    /// Operators, conversions, sums and counts.
    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self>;

    /// Equal values hash alike.
    fn hash(value: Self::Of<'_>, hasher: &mut impl Hasher);
}

impl Operations for Text {
    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self> {
        let ExprKind::Convert(inner) = &expr.kind else {
            unreachable!("no other operation gives text")
        };
        Code::new(compiler.code::<CasedText>(inner), |inner, scope| inner.run(scope)?.as_plain())
    }

    #[inline(always)]
    fn hash(value: &str, hasher: &mut impl Hasher) {
        value.hash(hasher);
    }
}

impl Operations for CasedText {
    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self> {
        let ExprKind::Convert(inner) = &expr.kind else {
            unreachable!("no other operation gives text")
        };
        match compiler.code::<Text>(inner) {
            Code::Constant(text) => Code::Constant(text),
            inner => Code::new(inner, |inner, scope| inner.run(scope).map(Cased::from)),
        }
    }

    #[inline(always)]
    fn hash(value: Cased<'_>, hasher: &mut impl Hasher) {
        value.hash(hasher);
    }
}

impl Compiler<'_> {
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
                Code::new(column, |column, scope| column.read::<K>(scope.params.row()))
            }
            _ if self.measured(expr).is_some() => K::compile(self, expr),
            ExprKind::Aggregate(aggregate) => {
                self.picked(aggregate).unwrap_or_else(|| K::compile(self, expr))
            }
            ExprKind::Sure(inner) | ExprKind::Tried(inner) => {
                self.surely_picked(inner).unwrap_or_else(|| self.code(inner))
            }
            ExprKind::Present(inner) => self.code(inner),
            ExprKind::If(parts) | ExprKind::Trying(parts) => {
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
            ExprKind::Builtin(builtin, arguments) if expr.ty.scalar != Scalar::Bool => {
                self.builtin(*builtin, arguments)
            }
            ExprKind::Windowed(it) if matches!(it.fold, Fold::Min | Fold::Max) => {
                self.best_in_window(it)
            }
            ExprKind::At(pick, value) => {
                let picker = self.picker(*pick);
                Code::new(self.code::<K>(value), move |value, scope| {
                    value.run(&scope.at(picker.find(scope)?))
                })
            }
            ExprKind::Entry(table, key) => self.entry(*table, key, expr.ty.scalar),
            ExprKind::Variable(variable) => {
                let depth = variable.depth;
                Code::new(Domain::new(expr.ty, self.schema), move |domain, scope| {
                    K::from_value(scope.element(depth), domain)
                })
            }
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
            let values: SmallVec<[_; 4]> = arguments.iter().map(|it| it.borrowed(scope)).collect();
            let result = function(&values);
            let fitted = K::from_value(result, &domain);
            let fits = fitted.is_some() || (result == Value::None && domain.ty.optional);
            assert!(fits, "the function registered as `{signature}` gave {result}");
            fitted
        })
    }
}
