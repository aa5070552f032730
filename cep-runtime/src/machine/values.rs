//! The operations of the language that are not one of Rust's operators.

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
fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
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
