//! What stands in for the user's own number types, which a pattern that is loaded cannot reach.

use std::fmt;

const DIGITS: u32 = 18;
const ONE: i128 = 10i128.pow(DIGITS);

/// An exact number with up to 18 digits after the point and 20 before it. A field of a `type` that has
/// `Add` holds one, and also takes an integer, or such a number as text.
///
/// ```
/// use cep_dynamic::Decimal;
///
/// assert_eq!(Decimal::parse("19.90").unwrap().to_string(), "19.9");
/// assert_eq!(Decimal::parse("2e3"), Some(Decimal::from(2000)));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(pub(crate) i128);

impl Decimal {
    /// `None` if the text is no number, or would have to be rounded.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let number = whole.chars().chain(fraction.chars()).try_fold(0i128, |number, digit| {
            number.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
        })?;
        let shift =
            i64::from(exponent.parse::<i32>().ok()?) + i64::from(DIGITS) - fraction.len() as i64;
        let scale = 10i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        let size = if shift >= 0 {
            number.checked_mul(scale)?
        } else {
            (number % scale == 0).then_some(number / scale)?
        };
        Some(Self(if digits.starts_with('-') { -size } else { size }))
    }

    pub(crate) fn of_integer(number: i128) -> Option<Self> {
        number.checked_mul(ONE).map(Self)
    }
}

impl From<i64> for Decimal {
    fn from(number: i64) -> Self {
        Self(i128::from(number) * ONE)
    }
}

/// Without zeros at the end of its fraction.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        write!(f, "{sign}{}", size / ONE as u128)?;
        let (mut fraction, mut width) = (size % ONE as u128, DIGITS as usize);
        if fraction == 0 {
            return Ok(());
        }
        while fraction % 10 == 0 {
            (fraction, width) = (fraction / 10, width - 1);
        }
        write!(f, ".{fraction:0width$}")
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_exactly_or_not_at_all() {
        let shown = |text| Decimal::parse(text).map(|it| it.to_string());
        for (text, expected) in [
            ("-0.050", "-0.05"),
            ("+7.", "7"),
            (".5", "0.5"),
            ("100e-20", "0.000000000000000001"),
            ("1.5E2", "150"),
        ] {
            assert_eq!(shown(text).as_deref(), Some(expected));
        }
        for text in ["", ".", "-", "1.2.3", "1e", "0x1", "1e21", "1e-19", "--1", "1e2147483647"] {
            assert_eq!(shown(text), None, "{text}");
        }
    }
}
