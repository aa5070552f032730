//! SQL's values and truth values, as expressions that follow its rules for NULL.

use crate::output::expr::{Expr, Operator};

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Integer,
    /// It is stored as an `f64`, and computed exactly as an integer of its least unit.
    Decimal {
        scale: u32,
    },
    Real,
    Double,
    Boolean,
    Text,
    Timestamp,
    Interval,
    /// That of what is always NULL.
    Null,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "an integer",
            Self::Decimal { .. } => "a decimal",
            Self::Real => "a REAL",
            Self::Double => "a DOUBLE",
            Self::Boolean => "a boolean",
            Self::Text => "a text",
            Self::Timestamp => "a timestamp",
            Self::Interval => "an interval",
            Self::Null => "NULL",
        }
    }

    /// `None` unless it is an exact number.
    pub fn scale(self) -> Option<u32> {
        match self {
            Self::Integer => Some(0),
            Self::Decimal { scale } => Some(scale),
            _ => None,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Real | Self::Double)
    }

    pub fn is_number(self) -> bool {
        self.is_float() || self.scale().is_some()
    }

    /// The type in which two values meet.
    pub fn common(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Null, ty) | (ty, Self::Null) => Some(ty),
            _ if self == other => Some(self),
            _ if !self.is_number() || !other.is_number() => None,
            (Self::Double, _) | (_, Self::Double) => Some(Self::Double),
            (Self::Real, _) | (_, Self::Real) => Some(Self::Real),
            _ => Some(Self::Decimal { scale: self.scale().max(other.scale())? }),
        }
    }
}

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    /// It has a `?` on each part that may be absent.
    pub present: Expr,
    /// Those parts. The value is NULL if one of them is absent.
    pub optional_parts: Vec<Expr>,
    /// Whether a decimal is written as an integer of its least unit, and not as an `f64`.
    is_in_units: bool,
    /// Of an exact number that is written out, its digits.
    pub digits: Option<i128>,
}

impl Value {
    pub fn new(ty: Type, expr: Expr) -> Self {
        Self { ty, present: expr, optional_parts: Vec::new(), is_in_units: false, digits: None }
    }

    pub fn null() -> Self {
        Self::new(Type::Null, Expr::none())
    }

    pub fn exact(digits: i128, scale: u32) -> Self {
        let ty = if scale == 0 { Type::Integer } else { Type::Decimal { scale } };
        Self { digits: Some(digits), is_in_units: true, ..Self::new(ty, Expr::integer(digits)) }
    }

    pub fn is_null(&self) -> bool {
        self.ty == Type::Null
    }

    pub fn is_nullable(&self) -> bool {
        self.is_null() || !self.optional_parts.is_empty()
    }

    /// A value of the same type and notation, which the language has as a `T?` if it `may_be_absent`.
    pub fn like(&self, expr: Expr, may_be_absent: bool) -> Self {
        Self { is_in_units: self.is_in_units, ..Self::new(self.ty, expr) }.or_absent(may_be_absent)
    }

    pub fn or_absent(self, may_be_absent: bool) -> Self {
        if may_be_absent { self.tried() } else { self }
    }

    /// For an expression that the language has as a `T?`.
    pub fn tried(mut self) -> Self {
        self.optional_parts.push(self.present.clone());
        Self { present: self.present.present(), ..self }
    }

    /// What an operation makes of some values. It is NULL if one of them is.
    pub fn computed<const N: usize>(
        ty: Type,
        operands: [Self; N],
        operation: impl FnOnce([Expr; N]) -> Expr,
    ) -> Self {
        if operands.iter().any(Self::is_null) {
            return Self::null();
        }
        let mut optional_parts = Vec::new();
        for part in operands.iter().flat_map(|it| &it.optional_parts) {
            optional_parts.extend((!optional_parts.contains(part)).then(|| part.clone()));
        }
        Self {
            optional_parts,
            is_in_units: true,
            ..Self::new(ty, operation(operands.map(|it| it.present)))
        }
    }

    /// What an operation that keeps the type and the notation makes of it.
    pub fn mapped(self, operation: impl FnOnce(Expr) -> Expr) -> Self {
        if self.is_null() {
            self
        } else {
            Self { present: operation(self.present), digits: None, ..self }
        }
    }

    pub fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// The result of the first test that holds, or else the last result. The results are alike.
    pub fn chosen(tests: Vec<Expr>, mut results: Vec<Self>) -> Self {
        let mut chosen = results.pop().unwrap_or_else(Self::null);
        for (test, result) in tests.into_iter().zip(results).rev() {
            let model = if result.is_null() { &chosen } else { &result };
            chosen = match test.as_truth() {
                Some(true) => result,
                _ if test.as_truth().is_some() || model.is_null() => chosen,
                _ => model.like(
                    test.choose(result.whole(), chosen.whole()),
                    result.is_nullable() || chosen.is_nullable(),
                ),
            };
        }
        chosen
    }

    /// It, or else another that is alike.
    pub fn or(self, other: Self) -> Self {
        match (self.is_null(), self.is_nullable() && !other.is_null()) {
            (true, _) => other,
            (_, true) => self
                .like(self.whole().binary(Operator::Default, other.whole()), other.is_nullable()),
            _ => self,
        }
    }

    /// For a place where the language makes the whole value absent, such as a side of `??`.
    pub fn whole(&self) -> Expr {
        match self.optional_parts.last() {
            Some(part) if part.clone().present() == self.present => part.clone(),
            _ => self.present.clone(),
        }
    }

    pub fn is_absent(&self) -> Expr {
        let tests =
            self.optional_parts.iter().map(|it| it.clone().binary(Operator::Equal, Expr::none()));
        Expr::any(tests.chain([Expr::truth(self.is_null())]))
    }

    pub fn is_present(&self) -> Expr {
        let tests = self
            .optional_parts
            .iter()
            .map(|it| it.clone().binary(Operator::NotEqual, Expr::none()));
        Expr::all(tests.chain([Expr::truth(!self.is_null())]))
    }

    /// An exact number as an integer of the unit of a scale, which is no coarser than its own.
    pub fn in_units(self, scale: u32) -> Self {
        let Some(own) = self.ty.scale() else { return self };
        let (ty, factor) = (
            if scale == own { self.ty } else { Type::Decimal { scale } },
            10i128.saturating_pow(scale - own),
        );
        if let Some(digits) = self.digits {
            return Self { ty, ..Self::exact(digits.saturating_mul(factor), scale) };
        }
        let is_float = own > 0 && !self.is_in_units;
        Self::computed(ty, [self], |[mut value]| {
            if is_float {
                let units = value.binary(Operator::Multiply, Expr::integer(10i128.pow(own)));
                value = Expr::call("round", [units]).cast("i64");
            }
            if factor > 1 { value.binary(Operator::Multiply, Expr::integer(factor)) } else { value }
        })
    }

    /// A number as the nearest float. Its type stays if it is a decimal and `ty` is.
    fn into_float(self, ty: Type) -> Self {
        let float = if ty == Type::Real { "f32" } else { "f64" };
        let value = match (self.ty.scale(), self.digits) {
            (Some(0), Some(_)) => Self { ty, ..self },
            (Some(scale), Some(digits)) => {
                Self::new(ty, Expr::float(format!("{digits}e-{scale}").parse().unwrap_or_default()))
            }
            (Some(scale @ 1..), _) if self.is_in_units => Self::computed(ty, [self], |[it]| {
                let value =
                    it.cast("f64").binary(Operator::Divide, Expr::float(10f64.powi(scale as i32)));
                if ty == Type::Real { value.cast(float) } else { value }
            }),
            (Some(1..), _) if ty != Type::Real => Self { ty, ..self },
            _ if self.ty == ty => self,
            _ => Self::computed(ty, [self], |[it]| it.cast(float)),
        };
        Self { is_in_units: false, digits: None, ..value }
    }

    pub fn converted(self, ty: Type) -> Self {
        match (ty, self.digits) {
            // An integer alone would not be a float in every place.
            (Type::Real | Type::Double, Some(digits)) if self.ty == Type::Integer => {
                Self::new(ty, Expr::float(digits as f64))
            }
            (Type::Real | Type::Double, _) => self.into_float(ty),
            _ => ty.scale().map_or(self.clone(), |scale| self.in_units(scale)),
        }
    }

    /// As it is shown, with a decimal as a float.
    pub fn for_output(self) -> Self {
        match self.ty {
            ty @ Type::Decimal { scale: 1.. } => self.into_float(ty),
            _ => self,
        }
    }

    /// Values in their common type. Decimals stay floats if all are, since those keep their order.
    pub fn alike(values: Vec<Self>) -> Option<Vec<Self>> {
        let ty = values.iter().try_fold(Type::Null, |ty, it| ty.common(it.ty))?;
        let is_float = |it: &Self| matches!(it.ty, Type::Decimal { scale: 1.. }) && !it.is_in_units;
        let is_short = |it: &Self| it.digits.is_some_and(|digits| digits.abs() < 10i128.pow(15));
        let stay_floats = ty.scale().is_some()
            && values.iter().any(is_float)
            && values.iter().all(|it| is_float(it) || is_short(it) || it.is_null());
        let convert = |it: Self| match stay_floats {
            _ if it.is_null() => it,
            true => it.into_float(ty),
            false => it.converted(ty),
        };
        Some(values.into_iter().map(convert).collect())
    }
}

/// The comparison that holds where this one fails, for values that are present and in order.
fn opposite(comparison: Operator) -> Option<Operator> {
    use Operator::*;
    let pairs = [[Equal, NotEqual], [Less, GreaterOrEqual], [Greater, LessOrEqual]];
    pairs
        .into_iter()
        .find(|pair| pair.contains(&comparison))?
        .into_iter()
        .find(|&it| it != comparison)
}

/// A condition, which is unknown where neither of these holds.
#[derive(Clone)]
pub struct Truth {
    pub holds: Expr,
    pub fails: Expr,
    pub may_be_unknown: bool,
}

impl Truth {
    pub fn known(holds: Expr, fails: Expr) -> Self {
        Self { holds, fails, may_be_unknown: false }
    }

    /// Of a test that is false for an absent value, and unknown in SQL.
    pub fn of_test(tested: &Value, holds: Expr) -> Self {
        let holds = if tested.is_null() { Expr::truth(false) } else { holds };
        Self {
            fails: Expr::all([tested.is_present(), holds.clone().not()]),
            holds,
            may_be_unknown: tested.is_nullable(),
        }
    }

    pub fn of_value(value: &Value) -> Self {
        match value.is_null() {
            true => Self::of_test(value, Expr::truth(false)),
            false => Self {
                holds: value.present.clone(),
                fails: value.present.clone().not(),
                may_be_unknown: value.is_nullable(),
            },
        }
    }

    pub fn into_value(self) -> Value {
        if !self.may_be_unknown {
            return Value::new(Type::Boolean, self.holds);
        }
        let otherwise = self.fails.choose(Expr::truth(false), Expr::none());
        Value::new(Type::Boolean, self.holds.choose(Expr::truth(true), otherwise)).tried()
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { holds: self.fails, fails: self.holds, ..self } } else { self }
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        let (mut holds, mut fails, mut may_be_unknown) = (Vec::new(), Vec::new(), false);
        for term in terms {
            holds.push(term.holds);
            fails.push(term.fails);
            may_be_unknown |= term.may_be_unknown;
        }
        Self { holds: Expr::all(holds), fails: Expr::any(fails), may_be_unknown }
    }

    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::all(terms.into_iter().map(|it| it.negated_if(true))).negated_if(true)
    }

    /// The values are of one type.
    pub fn of_comparison(left: &Value, operator: Operator, right: &Value) -> Self {
        let both = Value::computed(Type::Boolean, [left.clone(), right.clone()], |[a, b]| {
            a.binary(operator, b)
        });
        let compare = |operator| match (operator, left.is_nullable() && right.is_nullable()) {
            (Operator::Equal, false) => left.whole().binary(operator, right.whole()),
            _ => left.present.clone().binary(operator, right.present.clone()),
        };
        let truth = Self::of_test(&both, compare(operator));
        // NaN fails every comparison but `!=`.
        let has_opposite =
            !left.ty.is_float() || matches!(operator, Operator::Equal | Operator::NotEqual);
        match opposite(operator).filter(|_| has_opposite && !both.is_null()) {
            Some(opposite) => Self { fails: compare(opposite), ..truth },
            None => truth,
        }
    }
}
