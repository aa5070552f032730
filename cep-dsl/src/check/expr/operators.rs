//! Operators. Integer arithmetic is exact, and is done in `i64` wherever the ranges allow.

use super::aggregates::Each;
use super::typed::{Typed, common_type};
use super::{Typer, advice};
use crate::diagnostic::{Reported, Warning, all};
use crate::model::{Expr, ExprKind, IntRange, IntType, Scalar, Value};
use crate::span::{Span, Spanned};
use crate::syntax::ast::{self, Literal};
use crate::vocabulary::{Arithmetic, Comparison};

impl Typer<'_, '_> {
    fn mismatch(&mut self, span: Span, symbol: &str, left: &Typed, right: &Typed) -> Reported {
        let (types, help) = self.mismatch_of(left, right);
        self.error(span, format!("`{symbol}` cannot take {types}"), help)
    }

    /// The two types in words, and advice.
    pub(in crate::check) fn mismatch_of(
        &self,
        left: &Typed,
        right: &Typed,
    ) -> (String, &'static str) {
        let types = format!("{} and {}", self.describe(left), self.describe(right));
        (types, advice::for_mismatch(left.scalar(), right.scalar()))
    }

    fn both_present(
        &mut self,
        pair: (Typed, Typed),
        written: (&ast::Expr, &ast::Expr),
    ) -> Result<(Typed, Typed), Reported> {
        let (left, right) =
            (self.require_present(pair.0, written.0), self.require_present(pair.1, written.1));
        Ok((left?, right?))
    }

    pub(super) fn not(&mut self, inner: &ast::Expr) -> Result<Typed, Reported> {
        let value = self.present(inner)?;
        match value.scalar() {
            Scalar::Bool => Ok(Typed::condition(ExprKind::Not(Box::new(value.expr)))),
            Scalar::Int(_) => {
                let range = IntRange { least: !value.range.greatest, greatest: !value.range.least };
                Ok(unary(value, range, ExprKind::Not))
            }
            _ => {
                let message = format!("`!` cannot take {}", self.describe(&value));
                Err(self.error(
                    inner.span,
                    message,
                    "it binds tightly; write `!(a == b)` or `a != b`",
                ))
            }
        }
    }

    pub(super) fn negate(&mut self, inner: &ast::Expr, span: Span) -> Result<Typed, Reported> {
        if let ast::ExprKind::Literal(
            number @ (Literal::Int(..) | Literal::Float(..) | Literal::Duration(_)),
        ) = &inner.kind
        {
            return self.literal(number, true, span);
        }
        let value = self.present(inner)?;
        let range = value.range.negated();
        self.signed(value, inner.span, "-", range, ExprKind::Negate)
    }

    /// An operation on the sign of a number or a duration. `range` is that of the result.
    pub(super) fn signed(
        &mut self,
        value: Typed,
        span: Span,
        symbol: &str,
        range: IntRange,
        kind: fn(Box<Expr>) -> ExprKind,
    ) -> Result<Typed, Reported> {
        match value.scalar() {
            Scalar::Int(_) => Ok(unary(value, range, kind)),
            Scalar::Duration => Ok(as_time(unary(value, range, kind), Scalar::Duration)),
            Scalar::Float(_) => {
                let ty = value.expr.ty;
                Ok(Typed { adapts: value.adapts, ..Typed::new(kind(Box::new(value.expr)), ty) })
            }
            _ => {
                let message = format!("`{symbol}` cannot take {}", self.describe(&value));
                Err(self.error(span, message, "use a number or a duration"))
            }
        }
    }

    pub(super) fn cast(
        &mut self,
        inner: &ast::Expr,
        target: &ast::Type,
    ) -> Result<Typed, Reported> {
        let (value, ty) = (self.present(inner), self.cx.resolve_type(target));
        let (value, ty) = (value?, ty?);
        if ty.optional {
            return Err(self.error(
                target.span,
                "a cast is never to an optional type",
                "remove the `?`",
            ));
        }
        let range = match (value.scalar(), ty.scalar) {
            (Scalar::Int(_), Scalar::Int(int)) if value.range.fits(int) => value.range,
            (Scalar::Int(_) | Scalar::Float(_) | Scalar::Bool | Scalar::Char, Scalar::Int(int)) => {
                int.range()
            }
            (Scalar::Int(_) | Scalar::Float(_), Scalar::Float(_)) => value.range,
            (Scalar::Int(IntType::U8), Scalar::Char) => value.range,
            (Scalar::Int(_), Scalar::Char) if value.adapts => {
                let byte = self.fit_literal(value, Scalar::Int(IntType::U8), inner.span)?;
                return Ok(Typed::new(ExprKind::Cast(Box::new(byte.expr)), ty));
            }
            (from, to) if from == to => value.range,
            (from, to) => {
                let message = format!(
                    "{} cannot be cast to `{}`",
                    self.describe(&value),
                    ty.name(self.cx.schema)
                );
                return Err(self.error(target.span, message, advice::for_cast(from, to)));
            }
        };
        Ok(Typed { range, is_computed: false, adapts: false, ..value.cast(ty.scalar) })
    }

    pub(super) fn arithmetic(
        &mut self,
        Spanned { value: operator, span }: Spanned<Arithmetic>,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> Result<Typed, Reported> {
        use Arithmetic::*;
        use Scalar::{Bool, Duration, Float, Int, Timestamp};
        let pair = self.pair(left, right)?;
        let (left, right) = self.both_present(pair, (left, right))?;
        let adapts = left.adapts && right.adapts;
        let in_own_type = |left: Typed, right: Typed| {
            let ty = left.expr.ty;
            Typed::new(
                ExprKind::Arithmetic(operator, Box::new(left.expr), Box::new(right.expr)),
                ty,
            )
        };
        let result = match (left.scalar(), operator, right.scalar()) {
            (Int(_), _, Int(_)) => exact(operator, left, right),
            (Scalar::Own(a), Add, Scalar::Own(b)) if a == b && a.is_addable => {
                in_own_type(left, right)
            }
            (Bool, BitAnd | BitOr, Bool) => in_own_type(left, right),
            (Float(a), Add | Subtract | Multiply | Divide | Remainder, Float(b)) if a == b => {
                in_own_type(left, right)
            }
            (Timestamp, Add | Subtract, Duration) | (Duration, Add, Timestamp) => {
                as_time(exact(operator, left, right), Timestamp)
            }
            (Timestamp, Subtract, Timestamp)
            | (Duration, Add | Subtract | Remainder, Duration)
            | (Duration, Multiply | Divide, Int(_))
            | (Int(_), Multiply, Duration) => as_time(exact(operator, left, right), Duration),
            (Duration, Divide, Duration) => exact(operator, left, right),
            (one, _, other) => {
                let (types, _) = self.mismatch_of(&left, &right);
                let message = format!("`{}` cannot take {types}", operator.symbol());
                return Err(self.error(
                    span,
                    message,
                    advice::for_arithmetic(one, operator, other),
                ));
            }
        };
        Ok(Typed { adapts, ..result })
    }

    pub(super) fn compare(
        &mut self,
        Spanned { value: comparison, span }: Spanned<Comparison>,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> Result<Typed, Reported> {
        let mut pair = self.pair(left, right)?;
        let Some(scalar) = common_type(&[&pair.0, &pair.1]) else {
            return Err(self.mismatch(span, comparison.symbol(), &pair.0, &pair.1));
        };
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            self.warn_if_both_optional(&pair.0, &pair.1, span);
            self.warn_if_wildcard(&pair.0, left.span);
            self.warn_if_wildcard(&pair.1, right.span);
        } else if scalar.is_ordered() {
            pair = self.both_present(pair, (left, right))?;
        } else {
            return Err(self.unordered(
                span,
                scalar,
                "use `==`, or `in [..]` for several variants",
            ));
        }
        let optional = pair.0.expr.ty.optional || pair.1.expr.ty.optional;
        let [left, right] =
            [pair.0, pair.1].map(|side| Box::new(side.converted(scalar).lifted(optional).expr));
        Ok(Typed::condition(ExprKind::Compare(comparison, left, right)))
    }

    /// `for_enum` is the help if it is one.
    pub(super) fn unordered(&mut self, span: Span, scalar: Scalar, for_enum: &str) -> Reported {
        let message = format!("`{}` has no order", scalar.name(self.cx.schema));
        match scalar {
            Scalar::Enum(_) => self.error(span, "an enum has no order", for_enum),
            Scalar::Address => {
                self.error(span, message, r#"use `==`, or as in `x in cidr["10.0.0.0/8"]`"#)
            }
            _ => self.error(
                span,
                message,
                "if it has one in Rust, declare it as in `type Money = Decimal: Ord;`",
            ),
        }
    }

    fn warn_if_both_optional(&mut self, one: &Typed, other: &Typed, span: Span) {
        let may_be_absent = |value: &Typed| value.expr.ty.optional && !value.is_none();
        if may_be_absent(one) && may_be_absent(other) {
            let message = "both sides may be absent, and then they are equal";
            self.warn(
                Warning::OptionalComparison,
                span,
                message,
                "give one side a default with `??`",
            );
        }
    }

    /// The two sides of `in` in one type. `span` is that of the right one.
    fn alike(
        &mut self,
        written: &ast::Expr,
        sought: Typed,
        each: Typed,
        span: Span,
    ) -> Result<[Box<Expr>; 2], Reported> {
        let sought = self.adapt(written, sought, each.scalar())?;
        let scalar = common_type(&[&sought, &each])
            .ok_or_else(|| self.mismatch(span, "in", &sought, &each))?;
        self.warn_if_both_optional(&sought, &each, span);
        self.warn_if_wildcard(&sought, written.span);
        let optional = sought.expr.ty.optional || each.expr.ty.optional;
        Ok([sought, each].map(|it| Box::new(it.converted(scalar).lifted(optional).expr)))
    }

    /// The test of one element of a list after `in`.
    pub(super) fn equals(
        &mut self,
        written: &ast::Expr,
        sought: Typed,
        element: Typed,
        span: Span,
    ) -> Result<Expr, Reported> {
        let [sought, element] = self.alike(written, sought, element, span)?;
        Ok(Typed::condition(ExprKind::Compare(Comparison::Equal, element, sought)).expr)
    }

    pub(super) fn membership(
        &mut self,
        value: &ast::Expr,
        list: &[&ast::Expr],
    ) -> Result<Typed, Reported> {
        let members = all(list.iter().map(|expr| self.check(expr)));
        self.for_any(value, |typer, typed| {
            typer.listed(
                [(value, typed)].into_iter().chain(list.iter().copied().zip(members?)).collect(),
            )
        })
    }

    /// The first is sought among the others.
    fn listed(&mut self, all_sides: Vec<(&ast::Expr, Typed)>) -> Result<ExprKind, Reported> {
        let (written, typed): (Vec<_>, Vec<_>) = all_sides.into_iter().unzip();
        let list = &written[1..];
        let leading = typed.iter().filter(|it| {
            matches!(it.scalar(), Scalar::Float(_) | Scalar::Address | Scalar::Own(_))
        });
        let wanted = leading.min_by_key(|it| it.adapts).map_or(Scalar::Bool, Typed::scalar);
        let typed =
            all(written.iter().zip(typed).map(|(expr, typed)| self.adapt(expr, typed, wanted)))?;

        let model = typed.iter().find(|it| !it.is_none()).unwrap_or(&typed[0]);
        all(list.iter().zip(&typed[1..]).map(|(expr, member)| {
            self.warn_if_both_optional(&typed[0], member, expr.span);
            self.warn_if_wildcard(member, expr.span);
            common_type(&[model, member])
                .ok_or_else(|| self.mismatch(expr.span, "in", model, member))
        }))?;
        let scalar = common_type(&typed.iter().collect::<Vec<_>>()).unwrap_or(model.scalar());
        let optional = typed.iter().any(|it| it.expr.ty.optional);
        let mut exprs: Vec<_> =
            typed.into_iter().map(|it| it.converted(scalar).lifted(optional).expr).collect();
        Ok(ExprKind::In(Box::new(exprs.remove(0)), exprs))
    }

    pub(super) fn among(
        &mut self,
        value: &ast::Expr,
        field: &ast::Expr,
    ) -> Result<Typed, Reported> {
        let (sought, each) = (self.check(value), self.each("in", field));
        let (sought, Each { over, value: each }) = (sought?, each?);
        let [sought, each] = self.alike(value, sought, each, field.span)?;
        Ok(Typed::condition(ExprKind::Among(sought, over, each)))
    }

    pub(super) fn or_else(
        &mut self,
        value: &ast::Expr,
        default: &ast::Expr,
    ) -> Result<Typed, Reported> {
        let span = default.span;
        let [one, other] = [value, default].map(|side| self.enclosed(|typer| typer.check(side)));
        let (value, default) = self.adapted([value, default], (one?, other?))?;
        let scalar = common_type(&[&value, &default])
            .ok_or_else(|| self.mismatch(span, "??", &value, &default))?;
        if !value.expr.ty.optional || default.is_none() {
            return Ok(value);
        }
        if value.is_none() {
            return Ok(default);
        }
        let is_computed =
            [&value, &default].iter().all(|side| side.is_computed || side.scalar() != scalar);
        let (range, absence) = (value.range.union(default.range), default.absence.clone());
        let (value, default) = (value.converted(scalar).expr, default.converted(scalar).expr);
        let ty = default.ty;
        let kind = ExprKind::OrElse(Box::new(value), Box::new(default));
        Ok(Typed { range, is_computed, absence, ..Typed::new(kind, ty) })
    }
}

fn as_time(nanos: Typed, scalar: Scalar) -> Typed {
    Typed { is_computed: false, ..nanos.converted(scalar) }
}

fn unary(value: Typed, range: IntRange, kind: fn(Box<Expr>) -> ExprKind) -> Typed {
    let (int, adapts) = (range.union(value.range).working_type(), value.adapts);
    Typed {
        adapts,
        ..Typed::computed(kind(Box::new(value.converted(Scalar::Int(int)).expr)), int, range)
    }
}

fn exact(operator: Arithmetic, left: Typed, right: Typed) -> Typed {
    let range = result_range(operator, left.range, right.range);
    let int = range.union(left.range).union(right.range).working_type();
    let divides = matches!(operator, Arithmetic::Divide | Arithmetic::Remainder);
    let is_safe = matches!(right.expr.kind, ExprKind::Literal(Value::Int(divisor)) if divisor != 0);
    let [left, right] = [left, right].map(|side| Box::new(side.converted(Scalar::Int(int)).expr));
    let result = Typed::computed(ExprKind::Arithmetic(operator, left, right), int, range);
    if divides && !is_safe { result.or_absent("the divisor may be 0".to_owned()) } else { result }
}

fn result_range(operator: Arithmetic, left: IntRange, right: IntRange) -> IntRange {
    let towards_zero = left.union(IntRange::only(0));
    let natural = |greatest| IntRange { least: 0, greatest };
    match operator {
        Arithmetic::Add => left.combine(right, i128::saturating_add),
        Arithmetic::Subtract => left.combine(right, i128::saturating_sub),
        Arithmetic::Multiply => left.combine(right, i128::saturating_mul),
        Arithmetic::Divide if right.least < 0 => towards_zero.union(left.negated()),
        Arithmetic::Divide => towards_zero,
        Arithmetic::Remainder => {
            let bound = right.union(right.negated()).greatest;
            let below = if bound == i128::MAX { bound } else { (bound - 1).max(0) };
            IntRange {
                least: towards_zero.least.max(-below),
                greatest: towards_zero.greatest.min(below),
            }
        }
        Arithmetic::BitAnd if right.least >= 0 => natural(right.greatest),
        Arithmetic::BitAnd if left.least >= 0 => natural(left.greatest),
        Arithmetic::BitOr if left.least >= 0 && right.least >= 0 => {
            natural(i128::MAX >> (left.greatest | right.greatest).leading_zeros().saturating_sub(1))
        }
        Arithmetic::BitAnd | Arithmetic::BitOr => left.union(right).working_type().range(),
    }
}
