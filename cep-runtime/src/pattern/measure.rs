//! Aggregates as numbers that the runtime can combine, whatever their type in the pattern.

use crate::storage::Vacant;

/// An aggregate over the events of a shared loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Sum {
        is_float: bool,
    },
    Min {
        is_float: bool,
    },
    Max {
        is_float: bool,
    },
    /// Of a value that is never absent.
    First {
        is_float: bool,
    },
    /// Of the expression with this number.
    Distinct(usize),
}

/// What one event gives a measure.
#[derive(Clone, Copy)]
pub enum Reading {
    Absent,
    /// Also a `bool`, a `char`, and the nanoseconds of a time.
    Int(i128),
    Float(f64),
}

/// A measure's value over some events. A float is a key that orders as it does. But a sum of floats
/// is two floats, the second of which holds what rounding took from the first. So the sum that comes
/// out does not depend on how the events were grouped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Amount(pub(crate) i128);

impl Vacant for Amount {
    const VACANT: Self = Self(0);
}

/// It turns the bits of a float into an integer with the same order, and back.
#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl Amount {
    #[inline(always)]
    fn of_parts(sum: f64, error: f64) -> Self {
        Self(i128::from(sum.to_bits()) << 64 | i128::from(error.to_bits()))
    }

    #[inline(always)]
    fn parts(self) -> (f64, f64) {
        (f64::from_bits((self.0 >> 64) as u64), f64::from_bits(self.0 as u64))
    }

    /// Knuth's two-sum gives the exact error of the first addition.
    #[inline(always)]
    fn add_floats(self, other: Self) -> Self {
        let ((a, a_error), (b, b_error)) = (self.parts(), other.parts());
        let sum = a + b;
        if !sum.is_finite() {
            return Self::of_parts(if sum.is_nan() { f64::NAN } else { sum }, 0.0);
        }
        let b_taken = sum - a;
        let error = (a - (sum - b_taken)) + (b - b_taken) + (a_error + b_error);
        let rounded = sum + error;
        Self::of_parts(rounded, if rounded.is_finite() { error - (rounded - sum) } else { 0.0 })
    }
}

/// A sum of floats that does not depend on how they were grouped.
#[derive(Clone, Copy)]
pub struct FloatSum(Amount);

impl FloatSum {
    pub const ZERO: Self = Self(Amount::VACANT);

    #[inline(always)]
    pub fn of(value: f64) -> Self {
        Self(Amount::of_parts(value, 0.0))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.add_floats(other.0))
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        self.0.parts().0 + 0.0
    }

    #[inline(always)]
    pub fn to_bits(self) -> i128 {
        self.0.0
    }

    #[inline(always)]
    pub fn from_bits(bits: i128) -> Self {
        Self(Amount(bits))
    }
}

impl Measure {
    /// The value over no event.
    #[inline(always)]
    pub(crate) fn blank(self) -> Amount {
        Amount(match self {
            Self::Sum { .. } | Self::Distinct(_) => 0,
            Self::Min { .. } => i128::MAX,
            Self::Max { .. } | Self::First { .. } => i128::MIN,
        })
    }

    /// NaN stands beside the blank, so that any number wins over it, and it over no value at all.
    #[inline(always)]
    fn nan(self) -> Amount {
        Amount(self.blank().0 - self.blank().0.signum())
    }

    #[inline(always)]
    fn is_float(self) -> bool {
        use Measure::*;
        match self {
            Sum { is_float } | Min { is_float } | Max { is_float } | First { is_float } => is_float,
            Distinct(_) => false,
        }
    }

    /// The value over one event.
    #[inline(always)]
    pub(crate) fn amount(self, reading: Reading) -> Amount {
        match (self, reading) {
            (_, Reading::Absent) => self.blank(),
            (Self::Sum { .. }, Reading::Int(value)) => Amount(value),
            (Self::Sum { .. }, Reading::Float(value)) => {
                Amount::of_parts(value, 0.0).add_floats(self.blank())
            }
            (_, Reading::Int(value)) => Amount(value.clamp(i128::MIN + 1, i128::MAX - 1)),
            (_, Reading::Float(value)) if value.is_nan() => self.nan(),
            (_, Reading::Float(value)) => Amount(flip(value.to_bits() as i64).into()),
        }
    }

    /// The value over some events and those after them. It never falls when `earlier` rises.
    #[inline(always)]
    pub(crate) fn combine(self, earlier: Amount, later: Amount) -> Amount {
        match self {
            Self::Sum { is_float: true } => earlier.add_floats(later),
            Self::Sum { .. } | Self::Distinct(_) => Amount(earlier.0.saturating_add(later.0)),
            Self::Min { .. } => Amount(earlier.0.min(later.0)),
            Self::Max { .. } => Amount(earlier.0.max(later.0)),
            Self::First { .. } => earlier,
        }
    }

    /// Bounds that hold for the values within either pair of bounds.
    #[inline(always)]
    pub(crate) fn widen(self, one: [Amount; 2], other: [Amount; 2]) -> [Amount; 2] {
        if self != (Self::Sum { is_float: true }) {
            return [Amount(one[0].0.min(other[0].0)), Amount(one[1].0.max(other[1].0))];
        }
        if one == other {
            return one;
        }
        if [one, other].as_flattened().iter().any(|it| it.parts().0.is_nan()) {
            return [f64::NEG_INFINITY, f64::INFINITY].map(|it| Amount::of_parts(it, 0.0));
        }
        [
            if other[0].parts() < one[0].parts() { other[0] } else { one[0] },
            if other[1].parts() > one[1].parts() { other[1] } else { one[1] },
        ]
    }

    /// Whether an event with this amount can make a sum smaller, or saturate it.
    #[inline(always)]
    pub(crate) fn is_lowered_by(self, amount: Amount) -> bool {
        match self {
            Self::Sum { is_float: true } => amount.parts().0 < 0.0,
            Self::Sum { is_float: false } => !(0..=u64::MAX.into()).contains(&amount.0),
            _ => false,
        }
    }

    /// Whether the upper bound stays the greatest total itself, as events that lower no sum leave.
    #[inline(always)]
    pub(crate) fn narrows_exactly(self) -> bool {
        matches!(self, Self::Sum { is_float: false } | Self::Distinct(_))
    }

    /// An upper bound on totals that no event lowers, once an event with the amount `gone` has left.
    #[inline(always)]
    pub(crate) fn narrow(self, most: Amount, gone: Amount) -> Amount {
        match self {
            Self::Sum { is_float: true } if most.parts().0.is_finite() => {
                // It is rounded up by more than all the additions can have lost.
                let (most, gone) = (most.parts().0, gone.parts().0);
                Amount::of_parts(most - gone + 4.0 * f64::EPSILON * most, 0.0)
            }
            _ if self.narrows_exactly() => Amount(most.0 - gone.0),
            _ => most,
        }
    }

    /// Whether the bounds tell anything. Absent values, NaN and infinities are outside the order that
    /// `having` is reasoned about in.
    #[inline(always)]
    pub(crate) fn can_bound(self, [least, most]: [Amount; 2]) -> bool {
        let is_number = |amount| match self.is_float() {
            true => self.float(amount).is_some_and(f64::is_finite),
            false => self.int(amount).is_some(),
        };
        least == most || (is_number(least) && is_number(most))
    }

    #[inline(always)]
    fn int(self, amount: Amount) -> Option<i128> {
        let is_total = matches!(self, Self::Sum { .. } | Self::Distinct(_));
        (is_total || amount != self.blank()).then_some(amount.0)
    }

    #[inline(always)]
    fn float(self, amount: Amount) -> Option<f64> {
        match self {
            Self::Sum { .. } => Some(amount.parts().0),
            _ if amount == self.blank() => None,
            _ if amount == self.nan() => Some(f64::NAN),
            _ => Some(f64::from_bits(flip(amount.0 as i64) as u64)),
        }
    }
}

/// The aggregates of a run's events in the shared loop.
#[derive(Clone, Copy)]
pub struct Totals<'a> {
    /// Of the events.
    pub count: i64,
    pub(crate) amounts: &'a [Amount],
}

impl Totals<'_> {
    /// `measure` is the one with this index.
    #[inline(always)]
    pub fn int(&self, index: usize, measure: Measure) -> Option<i128> {
        measure.int(self.amounts[index])
    }

    #[inline(always)]
    pub fn float(&self, index: usize, measure: Measure) -> Option<f64> {
        measure.float(self.amounts[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fold(measure: Measure, values: &[f64]) -> Option<f64> {
        let amounts = values.iter().map(|&value| measure.amount(Reading::Float(value)));
        measure.float(amounts.rfold(measure.blank(), |later, it| measure.combine(it, later)))
    }

    #[test]
    fn a_sum_of_floats_is_rounded_once() {
        let sum = Measure::Sum { is_float: true };
        assert_eq!(fold(sum, &[0.1; 10]), Some(1.0));
        assert_eq!(fold(sum, &[1e16, 1.0, -1e16]), Some(1.0));
        assert_eq!(fold(sum, &[1.0, f64::INFINITY]), Some(f64::INFINITY));
    }

    #[test]
    fn the_extremes_pass_over_nan_unless_there_is_nothing_else() {
        let (min, max) = (Measure::Min { is_float: true }, Measure::Max { is_float: true });
        assert_eq!(fold(min, &[f64::NAN, 2.0, -3.5]), Some(-3.5));
        assert_eq!(fold(max, &[-2.0, -3.5, f64::NAN]), Some(-2.0));
        assert!(fold(max, &[f64::NAN]).is_some_and(f64::is_nan));
        assert_eq!(fold(min, &[]), None);
    }
}
