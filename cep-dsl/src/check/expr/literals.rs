//! Literals, which take their type from their context, and values that must fit a declared type.

use super::typed::Typed;
use super::{Typer, advice};
use crate::diagnostic::Reported;
use crate::model::{Expr, ExprKind, FloatType, IntRange, IntType, Scalar, Type, Value};
use crate::span::Span;
use crate::syntax::ast::{self, Literal};

impl Typer<'_, '_> {
    /// A minus before a number is part of it, so that `-128i8` fits.
    pub(super) fn literal(
        &mut self,
        literal: &Literal,
        negative: bool,
        span: Span,
    ) -> Result<Typed, Reported> {
        let of = |value, scalar: Scalar| Typed::new(ExprKind::Literal(value), scalar.plain());
        let sign = if negative { -1 } else { 1 };
        let float_wanted = self.wanted.filter(|wanted| matches!(wanted, Scalar::Float(_)));
        Ok(match *literal {
            Literal::None => of(Value::Absent, Scalar::Bool).or_absent("it is `none`".to_owned()),
            Literal::Bool(value) => of(Value::Bool(value), Scalar::Bool),
            Literal::Char(value) => of(Value::Char(value), Scalar::Char),
            Literal::Text(ref value) => {
                self.warn_if_path(value, span);
                of(Value::Text(value.clone()), Scalar::Text)
            }
            Literal::Duration(nanos) => Typed {
                range: IntRange::only(sign * nanos.0),
                ..of(Value::Int(sign * nanos.0), Scalar::Duration)
            },
            Literal::Int(value, None) if float_wanted.is_some() => {
                return self.literal(&Literal::Float(value as f64, None), negative, span);
            }
            Literal::Int(value, suffix) => {
                let range = IntRange::only(sign * value);
                let exact = Typed::computed(
                    ExprKind::Literal(Value::Int(sign * value)),
                    range.working_type(),
                    range,
                );
                match suffix.and_then(Scalar::named) {
                    Some(scalar) => {
                        Typed { is_computed: false, ..self.fit_literal(exact, scalar, span)? }
                    }
                    None => Typed { adapts: true, ..exact },
                }
            }
            Literal::Float(value, suffix) => {
                let scalar = suffix.and_then(Scalar::named).or(float_wanted).unwrap_or(Scalar::F64);
                if scalar == Scalar::Float(FloatType::F32) && (value as f32).is_infinite() {
                    return Err(self.error(
                        span,
                        "this does not fit in `f32`",
                        "use a smaller value, or `f64`",
                    ));
                }
                let value = if negative { -value } else { value };
                Typed { adapts: suffix.is_none(), ..of(Value::Float(value), scalar) }
            }
        })
    }

    pub(super) fn fit_literal(
        &mut self,
        literal: Typed,
        scalar: Scalar,
        span: Span,
    ) -> Result<Typed, Reported> {
        match scalar {
            Scalar::Int(int) if !literal.range.fits(int) => {
                let message = format!("this does not fit in `{}`", scalar.name(self.cx.schema));
                let IntRange { least, greatest } = int.range();
                Err(self.error(
                    span,
                    message,
                    format!("use a value from {least} to {greatest}, or a wider type"),
                ))
            }
            _ => Ok(literal.converted(scalar)),
        }
    }

    /// Types an expression of literals again if it meets a float, and a text if it meets an address. An
    /// integer becomes a type that adds.
    pub(super) fn adapt(
        &mut self,
        expr: &ast::Expr,
        typed: Typed,
        to: Scalar,
    ) -> Result<Typed, Reported> {
        match (&typed.expr.kind, typed.scalar(), to) {
            (ExprKind::Literal(Value::Text(text)), _, Scalar::Address) => {
                return self.address(text, expr.span);
            }
            (_, Scalar::Int(_), Scalar::Own(own)) if own.is_addable => {
                return Ok(Typed {
                    is_computed: false,
                    adapts: false,
                    ..typed.saturated(IntType::I64).converted(to)
                });
            }
            _ => {}
        }
        if !typed.adapts || typed.scalar() == to || !matches!(to, Scalar::Float(_)) {
            return Ok(typed);
        }
        let outer = self.wanted.replace(to);
        let typed = self.check(expr);
        self.wanted = outer;
        typed
    }

    /// Types two operands, each in the light of the other.
    pub(super) fn pair(
        &mut self,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> Result<(Typed, Typed), Reported> {
        let (one, other) = (self.check(left), self.check(right));
        self.adapted([left, right], (one?, other?))
    }

    pub(super) fn adapted(
        &mut self,
        [left, right]: [&ast::Expr; 2],
        (one, other): (Typed, Typed),
    ) -> Result<(Typed, Typed), Reported> {
        let one = self.adapt(left, one, other.scalar())?;
        let other = self.adapt(right, other, one.scalar())?;
        Ok((one, other))
    }

    /// Types the argument of a function.
    pub(super) fn fit(&mut self, expr: &ast::Expr, ty: Type) -> Result<Typed, Reported> {
        let typed = self.check(expr)?;
        let typed = self.adapt(expr, typed, ty.scalar)?;
        let wanted = ty.scalar.name(self.cx.schema);
        if typed.is_none() && !ty.optional {
            let help = format!("give a value; only a `{wanted}?` can be absent");
            return Err(self.error(expr.span, format!("expected `{wanted}`, found `none`"), help));
        }
        let typed = if ty.optional { typed } else { self.require_present(typed, expr)? };
        match (typed.scalar(), ty.scalar) {
            (Scalar::Int(_), Scalar::Int(_)) if typed.adapts => {
                self.fit_literal(typed, ty.scalar, expr.span)
            }
            (Scalar::Int(_), Scalar::Int(int)) if typed.is_computed || typed.range.fits(int) => {
                Ok(typed.saturated(int))
            }
            (found, scalar) if found == scalar || typed.is_none() => Ok(typed.converted(scalar)),
            (Scalar::Cased, Scalar::Text) => Err(self.error(
                expr.span,
                "`lower` and `upper` make no copy that could be passed to Rust",
                "pass the text itself, and change its case there",
            )),
            (found, scalar) => {
                let help = match (found, scalar) {
                    (Scalar::Int(_) | Scalar::Float(_), Scalar::Int(_) | Scalar::Float(_)) => {
                        format!("convert it with `as {wanted}`")
                    }
                    _ => advice::for_mismatch(found, scalar).to_owned(),
                };
                Err(self.error(
                    expr.span,
                    format!("expected `{wanted}`, found {}", self.describe(&typed)),
                    help,
                ))
            }
        }
    }

    /// Types the default of a parameter.
    pub(super) fn default(&mut self, expr: &ast::Expr, ty: Type) -> Result<Expr, Reported> {
        use ast::ExprKind::{Literal as Written, Name, Negate, Variant};
        let name = ty.scalar.name(self.cx.schema);
        let help = advice::for_default(ty.scalar, name);
        let expr =
            if let Name(name) = &expr.kind { self.cx.constant(name).unwrap_or(expr) } else { expr };
        let unsigned = if let Negate(inner) = &expr.kind { inner } else { expr };
        match &unsigned.kind {
            // There is no literal for a timestamp, so a number stands for milliseconds since the epoch.
            Written(Literal::Int(..)) if ty.scalar == Scalar::Timestamp => {
                let millis = self.fit(expr, Scalar::I64.plain())?.range.least;
                let kind = ExprKind::Literal(Value::Int(millis * 1_000_000));
                return Ok(Expr { kind, ty: ty.scalar.plain() });
            }
            Written(_) | Variant(..) => {}
            other => {
                let misplaced =
                    if let Name(name) = other { self.misplaced_name(name) } else { None };
                let help = format!("{help}, or use `let` to name an expression");
                let message = "the default of a `param` must be a literal";
                return Err(misplaced.unwrap_or_else(|| self.error(expr.span, message, help)));
            }
        }
        let typed = self.check(expr)?;
        let typed = self.adapt(expr, typed, ty.scalar)?;
        match (typed.scalar(), ty.scalar) {
            _ if typed.is_none() => Ok(self.fit(expr, ty)?.expr),
            (Scalar::Int(_), Scalar::Int(_)) => {
                Ok(self.fit_literal(typed, ty.scalar, expr.span)?.expr)
            }
            (found, wanted) if found == wanted => Ok(typed.expr),
            _ => {
                let message = format!("expected `{name}`, found {}", self.describe(&typed));
                Err(self.error(expr.span, message, help))
            }
        }
    }
}
