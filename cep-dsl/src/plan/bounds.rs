//! Turns `having` into a test of many runs at once, given the least and the most of their aggregates.
//!
//! Each aggregate is replaced by the bound that is most in favour of the condition. Where it cannot be
//! told which that is, the comparison counts as met, so the test never refuses a run that `having`
//! accepts.

use super::loops::reads_start;
use crate::model::{Aggregate, Builtin, End, Expr, ExprKind, Fold, NodeId, Scalar, Type, Value};
use crate::vocabulary::{Arithmetic, Comparison, Logic};

/// A factor of unknown sign doubles what it multiplies, so an expression gets few of those.
const MOST_SIGN_TESTS: usize = 4;

pub(super) struct Bounder<'a> {
    stage: NodeId,
    has_bounds: &'a dyn Fn(&Aggregate) -> bool,
    sign_tests: usize,
    /// Whether every comparison could be bounded.
    pub(super) is_tight: bool,
}

fn node(kind: ExprKind, ty: Type) -> Expr {
    Expr { kind, ty }
}

fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
    node(ExprKind::Compare(comparison, left.into(), right.into()), Scalar::Bool.plain())
}

fn not(expr: Expr) -> Expr {
    node(ExprKind::Not(expr.into()), Scalar::Bool.plain())
}

/// One of two expressions, by whether `value` is at least 0.
fn by_sign(value: Expr, [positive, negative]: [Expr; 2]) -> Expr {
    let zero =
        if let Scalar::Float(_) = value.ty.scalar { Value::Float(0.0) } else { Value::Int(0) };
    let (ty, zero) = (positive.ty, node(ExprKind::Literal(zero), value.ty));
    node(ExprKind::If([compare(Comparison::AtLeast, value, zero), positive, negative].into()), ty)
}

/// Whether a literal is below 0.
fn is_negative(expr: &Expr) -> Option<bool> {
    match &expr.kind {
        ExprKind::Literal(Value::Int(value)) => Some(*value < 0),
        ExprKind::Literal(Value::Float(value)) => Some(value.is_sign_negative()),
        _ => None,
    }
}

/// Bounds can lie outside the range for which the checker chose `i64`, so this saturates.
fn widened<const N: usize>(
    ty: Type,
    operands: [Expr; N],
    kind: impl FnOnce([Box<Expr>; N]) -> ExprKind,
) -> Expr {
    if !matches!(ty.scalar, Scalar::Int(_)) || ty.scalar == Scalar::I128 {
        return node(kind(operands.map(Box::new)), ty);
    }
    let wide = Scalar::I128.plain();
    let operands = operands.map(|it| node(ExprKind::Convert(it.into()), wide).into());
    node(ExprKind::Saturate(node(kind(operands), wide).into()), ty)
}

impl<'a> Bounder<'a> {
    /// `stage` is the shared loop.
    pub(super) fn new(stage: NodeId, has_bounds: &'a dyn Fn(&Aggregate) -> bool) -> Self {
        Self { stage, has_bounds, sign_tests: 0, is_tight: true }
    }

    /// At `End::Most`, a test that holds if the condition holds for any of the runs. At `End::Least`,
    /// one that holds only if the condition holds for all.
    pub(super) fn condition(&mut self, expr: &Expr, end: End) -> Expr {
        let bounded = match &expr.kind {
            _ if !reads_start(expr, self.stage) => Some(expr.clone()),
            ExprKind::Not(inner) => Some(not(self.condition(inner, end.opposite()))),
            ExprKind::Logic(logic, terms) => {
                Expr::join(*logic, terms.iter().map(|term| self.condition(term, end)).collect())
            }
            ExprKind::Compare(comparison, left, right) => {
                self.comparison(*comparison, left, right, end)
            }
            _ => None,
        };
        self.is_tight &= bounded.is_some();
        bounded.unwrap_or(Expr::truth(end == End::Most))
    }

    fn comparison(
        &mut self,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
        end: End,
    ) -> Option<Expr> {
        use Comparison::*;
        let of_left = match comparison {
            Greater | AtLeast => end,
            Less | AtMost => end.opposite(),
            NotEqual => return self.comparison(Equal, left, right, end.opposite()).map(not),
            Equal => {
                let halves = [AtLeast, AtMost].map(|half| self.comparison(half, left, right, end));
                return Expr::join(Logic::And, halves.into_iter().collect::<Option<_>>()?);
            }
        };
        Some(compare(
            comparison,
            self.value(left, of_left)?,
            self.value(right, of_left.opposite())?,
        ))
    }

    /// A bound on a value.
    fn value(&mut self, expr: &Expr, end: End) -> Option<Expr> {
        use ExprKind::*;
        let stage = self.stage;
        let is_shared = |it: &Expr| !reads_start(it, stage);
        let kind = match &expr.kind {
            _ if is_shared(expr) => return Some(expr.clone()),
            Aggregate(aggregate) if (self.has_bounds)(aggregate) => Bound(end, aggregate.clone()),
            Sure(inner) => Sure(self.value(inner, end)?.into()),
            Present(inner) => Present(self.value(inner, end)?.into()),
            Saturate(inner) => Saturate(self.value(inner, end)?.into()),
            Convert(inner) if are_ints(inner, expr) => Saturate(self.value(inner, end)?.into()),
            Convert(inner) if !matches!(expr.ty.scalar, Scalar::Own(_)) => {
                Convert(self.value(inner, end)?.into())
            }
            Cast(inner) if cast_keeps_order(inner.ty.scalar, expr.ty.scalar) => {
                Cast(self.value(inner, end)?.into())
            }
            OrElse(inner, default) if is_shared(default) => {
                OrElse(self.value(inner, end)?.into(), default.clone())
            }
            Builtin(builtin @ (self::Builtin::Seconds | self::Builtin::Millis), arguments) => {
                Builtin(*builtin, vec![self.value(&arguments[0], end)?])
            }
            Negate(inner) => {
                return Some(widened(expr.ty, [self.value(inner, end.opposite())?], |[it]| {
                    Negate(it)
                }));
            }
            Arithmetic(operator, left, right) if !expr.ty.optional => {
                return self.arithmetic(*operator, left, right, end);
            }
            Mean(sum, count) => return self.mean(expr.ty, sum, count, end),
            _ => return None,
        };
        Some(node(kind, expr.ty))
    }

    fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: &Expr,
        right: &Expr,
        end: End,
    ) -> Option<Expr> {
        let (ty, stage) = (left.ty, self.stage);
        let mut with = |of_left: End, of_right: End| {
            let operands = [self.value(left, of_left)?, self.value(right, of_right)?];
            Some(widened(ty, operands, |[left, right]| ExprKind::Arithmetic(operator, left, right)))
        };
        let factor = match operator {
            Arithmetic::Add => return with(end, end),
            Arithmetic::Subtract => return with(end, end.opposite()),
            Arithmetic::Multiply if !reads_start(left, stage) => left,
            Arithmetic::Multiply | Arithmetic::Divide if !reads_start(right, stage) => right,
            _ => return None,
        };
        if let Some(is_negative) = is_negative(factor) {
            let end = if is_negative { end.opposite() } else { end };
            return with(end, end);
        }
        self.sign_tests += 1;
        (self.sign_tests <= MOST_SIGN_TESTS && operator == Arithmetic::Multiply).then_some(())?;
        let mut with = |end| {
            let operands = [self.value(left, end)?, self.value(right, end)?];
            Some(widened(ty, operands, |[left, right]| ExprKind::Arithmetic(operator, left, right)))
        };
        Some(by_sign(factor.clone(), [with(end)?, with(end.opposite())?]))
    }

    /// A count of events is never 0 here, and a positive sum gives most over the fewest.
    fn mean(&mut self, ty: Type, sum: &Expr, count: &Expr, end: End) -> Option<Expr> {
        matches!(&count.kind, ExprKind::Aggregate(it) if it.counts_events()).then_some(())?;
        let sum = self.value(sum, end)?;
        let mut over = |end| {
            Some(node(ExprKind::Mean(sum.clone().into(), self.value(count, end)?.into()), ty))
        };
        let means = [over(end.opposite())?, over(end)?];
        Some(by_sign(sum, means))
    }
}

fn are_ints(one: &Expr, other: &Expr) -> bool {
    matches!((one.ty.scalar, other.ty.scalar), (Scalar::Int(_), Scalar::Int(_)))
}

fn cast_keeps_order(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        (Scalar::Int(from), Scalar::Int(to)) => from.range().fits(to),
        _ => matches!(
            (from, to),
            (Scalar::Int(_) | Scalar::Float(_), Scalar::Int(_) | Scalar::Float(_))
        ),
    }
}

/// Whether the runtime can keep bounds on an aggregate of the shared loop.
pub(super) fn is_measurable(aggregate: &Aggregate) -> bool {
    let ty = aggregate.value.ty;
    let is_number = matches!(
        ty.scalar,
        Scalar::Int(_) | Scalar::Float(_) | Scalar::Timestamp | Scalar::Duration
    );
    aggregate.can_be_kept()
        && match aggregate.fold {
            Fold::Count | Fold::Distinct => true,
            Fold::Sum | Fold::Min | Fold::Max => is_number,
            Fold::First => is_number && !ty.optional,
            Fold::Last => false,
        }
}
