//! What aggregates and `ties by` need beside Rust's operators.

use core::cmp::Ordering;

/// Unwraps a value that the checker has shown to be there.
#[inline]
pub fn sure<T>(value: Option<T>) -> T {
    value.expect("the checker has shown that this value is present")
}

#[inline]
pub fn mean(sum: f64, count: i64) -> Option<f64> {
    (count != 0).then(|| sum / count as f64)
}

#[inline]
pub fn is_nan<T: PartialEq>(value: &T) -> bool {
    !value.eq(value)
}

/// Whether `value` adds to the different values among `others`. NaN is passed over.
#[inline]
pub fn is_new_value<T: PartialEq>(value: T, mut others: impl Iterator<Item = T>) -> bool {
    !is_nan(&value) && others.all(|other| other != value)
}

/// The number of different values.
pub fn distinct<T: PartialEq>(mut values: impl Iterator<Item = T> + Clone) -> i64 {
    let mut count = 0;
    while let Some(value) = values.next() {
        count += i64::from(is_new_value(value, values.clone()));
    }
    count
}

/// Whether `value` replaces `least` as a minimum. NaN is passed over.
#[inline]
pub fn is_new_min<T: PartialOrd>(value: T, least: T) -> bool {
    value < least || is_nan(&least)
}

/// Whether `value` replaces `greatest` as a maximum. NaN is passed over.
#[inline]
pub fn is_new_max<T: PartialOrd>(value: T, greatest: T) -> bool {
    value > greatest || is_nan(&greatest)
}

/// The order of `ties by`: an absent value comes first, and NaN last.
#[inline]
pub fn tie_order<T: PartialOrd>(left: T, right: T) -> Ordering {
    left.partial_cmp(&right).unwrap_or_else(|| is_nan(&left).cmp(&is_nan(&right)))
}
