//! Arithmetic and conversions.
//!
//! In `i64` the checker has shown that nothing overflows, and `i128` saturates. An `f32` is computed
//! as an `f64` and then rounded, which gives the same result: an `f64` has over twice its precision.

use std::hash::{Hash, Hasher};

use cep_dsl::internal::model::{Expr, ExprKind, FloatType, Fold, Scalar};
use cep_dsl::internal::vocabulary::Arithmetic;
use cep_runtime::__private::prelude::{functions, mean};
use cep_runtime::Timestamp;

use super::code::Code;
use super::compiler::Compiler;
use super::operands::combine;
use super::values::Operations;
use crate::row::KindTag;
use crate::value::{Decimal, List};

const F32: Scalar = Scalar::Float(FloatType::F32);

impl Operations for i64 {
    #[inline(always)]
    fn hash(value: Self, hasher: &mut impl Hasher) {
        value.hash(hasher);
    }

    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self> {
        if let Some(total) = compiler.measured(expr) {
            let narrow = |value: i128| value.clamp(Self::MIN.into(), Self::MAX.into()) as Self;
            return compiler.measured_integer(total, narrow);
        }
        let code = |inner| compiler.code::<Self>(inner);
        match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (code(left), code(right));
                match operator {
                    Arithmetic::Add => combine(left, right, |a, b| Some(a + b)),
                    Arithmetic::Subtract => combine(left, right, |a, b| Some(a - b)),
                    Arithmetic::Multiply => combine(left, right, |a, b| Some(a * b)),
                    Arithmetic::Divide => left.zip(right, |a, b| a.checked_div(b)),
                    Arithmetic::Remainder => {
                        left.zip(right, |a, b| (b != 0).then(|| a.wrapping_rem(b)))
                    }
                    Arithmetic::BitAnd => combine(left, right, |a, b| Some(a & b)),
                    Arithmetic::BitOr => left.zip(right, |a, b| Some(a | b)),
                }
            }
            ExprKind::Aggregate(sum) if sum.fold == Fold::Sum => compiler.sum(sum),
            ExprKind::Aggregate(count) => compiler.count(count),
            ExprKind::Windowed(sum) if sum.fold == Fold::Sum => compiler.sum_in_window(sum),
            ExprKind::Windowed(count) => compiler.count_in_window(count),
            _ if expr.ty.scalar == Scalar::Bool => {
                Code::new(compiler.test(expr), |test, scope| Some(test.holds(scope).into()))
            }
            ExprKind::Not(inner) => code(inner).map(|value| !value),
            ExprKind::Negate(inner) => code(inner).map(|value| -value),
            ExprKind::Abs(inner) => code(inner).map(Self::abs),
            ExprKind::Length(list) => {
                compiler.list(list).map(|packed| List::of_packed(packed).len() as Self)
            }
            ExprKind::Convert(inner) if KindTag::of(inner.ty.scalar) == KindTag::Narrow => {
                code(inner)
            }
            _ => compiler.integer_conversion(expr).map(|value| value as Self),
        }
    }
}

impl Operations for i128 {
    #[inline(always)]
    fn hash(value: Self, hasher: &mut impl Hasher) {
        value.hash(hasher);
    }

    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self> {
        if let Some(total) = compiler.measured(expr) {
            return compiler.measured_integer(total, |value| value);
        }
        let code = |inner| compiler.code::<Self>(inner);
        match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (code(left), code(right));
                match operator {
                    Arithmetic::Add => left.zip(right, |a, b| Some(a.saturating_add(b))),
                    Arithmetic::Subtract => left.zip(right, |a, b| Some(a.saturating_sub(b))),
                    Arithmetic::Multiply => left.zip(right, |a, b| Some(a.saturating_mul(b))),
                    Arithmetic::Divide => {
                        left.zip(right, |a, b| (b != 0).then(|| a.saturating_div(b)))
                    }
                    Arithmetic::Remainder => {
                        left.zip(right, |a, b| (b != 0).then(|| a.wrapping_rem(b)))
                    }
                    Arithmetic::BitAnd => left.zip(right, |a, b| Some(a & b)),
                    Arithmetic::BitOr => left.zip(right, |a, b| Some(a | b)),
                }
            }
            ExprKind::Aggregate(sum) => compiler.sum(sum),
            ExprKind::Not(inner) => code(inner).map(|value| !value),
            ExprKind::Negate(inner) => code(inner).map(Self::saturating_neg),
            ExprKind::Abs(inner) => code(inner).map(Self::saturating_abs),
            ExprKind::Windowed(sum) => compiler.sum_in_window(sum),
            ExprKind::InZone(time, zone) => {
                let offsets = compiler.pattern.zones[*zone].offsets.clone();
                code(time).map(move |nanos| {
                    functions::in_zone(Timestamp::from_nanos(nanos), &offsets).as_nanos()
                })
            }
            ExprKind::Convert(inner) if matches!(expr.ty.scalar, Scalar::Own(_)) => {
                compiler.code::<i64>(inner).map(|number| Decimal::from(number).0)
            }
            _ => compiler.integer_conversion(expr),
        }
    }
}

impl Operations for f64 {
    /// Adding 0 turns -0 into the 0 that it equals.
    #[inline(always)]
    fn hash(value: Self, hasher: &mut impl Hasher) {
        (value + 0.0).to_bits().hash(hasher);
    }

    fn compile(compiler: &Compiler<'_>, expr: &Expr) -> Code<Self> {
        if let Some(total) = compiler.measured(expr) {
            return compiler.measured_float(total);
        }
        let code = |inner| compiler.code::<Self>(inner);
        let rounded = |exact: Code<Self>| match expr.ty.scalar {
            F32 => exact.map(|value| Self::from(value as f32)),
            _ => exact,
        };
        match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (code(left), code(right));
                rounded(match operator {
                    Arithmetic::Add => left.zip(right, |a, b| Some(a + b)),
                    Arithmetic::Subtract => left.zip(right, |a, b| Some(a - b)),
                    Arithmetic::Multiply => left.zip(right, |a, b| Some(a * b)),
                    Arithmetic::Divide => left.zip(right, |a, b| Some(a / b)),
                    Arithmetic::Remainder => left.zip(right, |a, b| Some(a % b)),
                    Arithmetic::BitAnd | Arithmetic::BitOr => unreachable!("a float has no bits"),
                })
            }
            ExprKind::Aggregate(sum) => compiler.sum(sum),
            ExprKind::Mean(sum, count) => {
                let parts = (compiler.float(sum), compiler.code::<i64>(count));
                Code::new(parts, |(sum, count), scope| mean(sum.run(scope)?, count.run(scope)?))
            }
            ExprKind::Negate(inner) => code(inner).map(|value| -value),
            ExprKind::Abs(inner) => code(inner).map(Self::abs),
            ExprKind::Windowed(sum) => compiler.float_sum_in_window(sum),
            ExprKind::Cast(inner) | ExprKind::Convert(inner) => match inner.ty.scalar {
                // By way of an `f64`, a large integer would be rounded twice.
                Scalar::Int(_) if expr.ty.scalar == F32 => {
                    compiler.integer(inner).map(|value| Self::from(value as f32))
                }
                _ => rounded(compiler.float(inner)),
            },
            _ => unreachable!("no other expression gives a float"),
        }
    }
}

impl Compiler<'_> {
    /// Any expression but a text, as Rust's `as i128` would give it. A time gives its nanoseconds.
    pub(crate) fn integer(&self, expr: &Expr) -> Code<i128> {
        match KindTag::of(expr.ty.scalar) {
            KindTag::Narrow => self.code::<i64>(expr).map(i128::from),
            KindTag::Wide => self.code(expr),
            KindTag::Float => self.code::<f64>(expr).map(|value| value as i128),
            KindTag::Text | KindTag::Cased => unreachable!("a text is no number"),
        }
    }

    /// Any expression but a text, as Rust's `as f64` would give it.
    pub(crate) fn float(&self, expr: &Expr) -> Code<f64> {
        match KindTag::of(expr.ty.scalar) {
            KindTag::Narrow => self.code::<i64>(expr).map(|value| value as f64),
            KindTag::Wide => self.code::<i128>(expr).map(|value| value as f64),
            KindTag::Float => self.code(expr),
            KindTag::Text | KindTag::Cased => unreachable!("a text is no number"),
        }
    }

    /// A conversion to an integer, a `char` or a time.
    fn integer_conversion(&self, expr: &Expr) -> Code<i128> {
        let (ExprKind::Cast(inner) | ExprKind::Convert(inner) | ExprKind::Saturate(inner)) =
            &expr.kind
        else {
            unreachable!("no other expression gives an integer")
        };
        let (value, is_float) = (self.integer(inner), matches!(inner.ty.scalar, Scalar::Float(_)));
        match (&expr.kind, expr.ty.scalar) {
            (ExprKind::Cast(_), Scalar::Int(int)) if !is_float => {
                let spare = i128::BITS - int.bits;
                value.map(move |value| {
                    let top = value << spare;
                    if int.signed { top >> spare } else { (top as u128 >> spare) as i128 }
                })
            }
            (ExprKind::Cast(_) | ExprKind::Saturate(_), Scalar::Int(int)) => {
                let range = int.range();
                value.map(move |value| value.clamp(range.least, range.greatest))
            }
            _ => value,
        }
    }
}
