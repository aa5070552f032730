//! What lets the runtime treat many runs at once: values that it hashes, and totals that it works out.

use std::hash::Hasher;

use cep_dsl::internal::model::{Aggregate, End, Expr, ExprKind, FloatType, Fold, Id, Scalar};
use cep_dsl::internal::plan::SharedLoop;
use cep_runtime::__private::prelude::{Measure, Member, Reading, is_nan};

use super::code::Code;
use super::compiler::Compiler;
use super::scope::Scope;
use super::values::Operations;
use crate::row::{CasedText, KindTag, Number, Text};

/// An expression of any kind, of which only equality matters.
pub(crate) enum Compared {
    Narrow(Code<i64>),
    Wide(Code<i128>),
    Float(Code<f64>),
    Text(Code<Text>),
    Cased(Code<CasedText>),
}

impl Compared {
    /// Equal values hash alike. One that is absent or NaN is not hashed.
    #[inline]
    pub(crate) fn hash<'a>(&'a self, scope: &Scope<'a, '_>, hasher: &mut impl Hasher) -> Member {
        match self {
            Self::Narrow(code) => hash(code, scope, hasher),
            Self::Wide(code) => hash(code, scope, hasher),
            Self::Float(code) => hash(code, scope, hasher),
            Self::Text(code) => hash(code, scope, hasher),
            Self::Cased(code) => hash(code, scope, hasher),
        }
    }

    #[inline]
    pub(crate) fn is_same<'a>(&'a self, one: &Scope<'a, '_>, other: &Scope<'a, '_>) -> bool {
        self.equals(one, self, other)
    }

    #[inline]
    pub(crate) fn equals<'a>(
        &'a self,
        scope: &Scope<'a, '_>,
        other: &'a Self,
        its_scope: &Scope<'a, '_>,
    ) -> bool {
        match (self, other) {
            (Self::Narrow(ours), Self::Narrow(theirs)) => ours.run(scope) == theirs.run(its_scope),
            (Self::Wide(ours), Self::Wide(theirs)) => ours.run(scope) == theirs.run(its_scope),
            (Self::Float(ours), Self::Float(theirs)) => ours.run(scope) == theirs.run(its_scope),
            (Self::Text(ours), Self::Text(theirs)) => ours.run(scope) == theirs.run(its_scope),
            (Self::Cased(ours), Self::Cased(theirs)) => ours.run(scope) == theirs.run(its_scope),
            _ => unreachable!("the checker has given them one type"),
        }
    }

    /// The value as a number to sum or compare, or with `counts` as 1.
    #[inline]
    pub(crate) fn reading<'a>(&'a self, scope: &Scope<'a, '_>, counts: bool) -> Reading {
        let reading = match self {
            Self::Narrow(code) => code.run(scope).map(|value| Reading::Int(value.into())),
            Self::Wide(code) => code.run(scope).map(Reading::Int),
            Self::Float(code) => code.run(scope).map(Reading::Float),
            Self::Text(code) => code.run(scope).map(|_| Reading::Absent),
            Self::Cased(code) => code.run(scope).map(|_| Reading::Absent),
        };
        reading.map_or(Reading::Absent, |reading| if counts { Reading::Int(1) } else { reading })
    }
}

#[inline(always)]
fn hash<'a, K: Operations>(
    code: &'a Code<K>,
    scope: &Scope<'a, '_>,
    hasher: &mut impl Hasher,
) -> Member {
    match code.run(scope) {
        None => Member::Absent,
        Some(value) if is_nan(&value) => Member::Nan,
        Some(value) => {
            K::hash(value, hasher);
            Member::Value
        }
    }
}

/// How the runtime combines one of the loop's measures.
pub(crate) fn measure(shared: &SharedLoop, aggregate: &Aggregate) -> Measure {
    let is_float = aggregate.gives_float();
    match (aggregate.fold, shared.distinct_of(aggregate)) {
        (_, Some(distinct)) => Measure::Distinct(distinct.index()),
        (Fold::Min, _) => Measure::Min { is_float },
        (Fold::Max, _) => Measure::Max { is_float },
        (Fold::First, _) => Measure::First { is_float },
        _ => Measure::Sum { is_float },
    }
}

impl Compiler<'_> {
    pub(crate) fn compared(&self, expr: &Expr) -> Compared {
        match KindTag::of(expr.ty.scalar) {
            KindTag::Narrow => Compared::Narrow(self.code(expr)),
            KindTag::Wide => Compared::Wide(self.code(expr)),
            KindTag::Float => Compared::Float(self.code(expr)),
            KindTag::Text => Compared::Text(self.code(expr)),
            KindTag::Cased => Compared::Cased(self.code(expr)),
        }
    }

    /// The aggregate, or the bound on it, that an expression reads from the runtime's totals. A run's
    /// own totals are at `End::Most`.
    pub(super) fn measured<'e>(&self, expr: &'e Expr) -> Option<(End, &'e Aggregate)> {
        let shared = self.plan.shared_loop().filter(|_| self.has_measures)?;
        match &expr.kind {
            ExprKind::Bound(end, aggregate) => Some((*end, aggregate)),
            ExprKind::Aggregate(it) if shared.is_measured(it) => Some((End::Most, it)),
            _ => None,
        }
    }

    /// `None` for the count of the loop's events.
    fn measure_of(&self, aggregate: &Aggregate) -> Option<(usize, Measure)> {
        let shared = self.plan.shared_loop()?;
        Some((shared.measure_of(aggregate)?.index(), measure(shared, aggregate)))
    }

    pub(super) fn measured_integer<N: Number>(
        &self,
        (end, aggregate): (End, &Aggregate),
        convert: impl Fn(i128) -> N + Send + Sync + 'static,
    ) -> Code<N> {
        Code::new(self.measure_of(aggregate), move |measure, scope| {
            let totals = scope.totals(end);
            measure
                .map_or(Some(totals.count.into()), |(index, it)| totals.int(index, it))
                .map(&convert)
        })
    }

    pub(super) fn measured_float(&self, (end, aggregate): (End, &Aggregate)) -> Code<f64> {
        let (index, measure) = self.measure_of(aggregate).expect("a count is no float");
        let is_single = aggregate.value.ty.scalar == Scalar::Float(FloatType::F32);
        Code::new((), move |(), scope| {
            let value = scope.totals(end).float(index, measure)?;
            Some(if is_single { (value as f32).into() } else { value })
        })
    }
}
