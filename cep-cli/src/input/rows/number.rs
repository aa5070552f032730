//! Numbers as people write them. An error says why the text is not one.

use std::borrow::Cow;
use std::num::IntErrorKind;
use std::str::FromStr;

use cep_dsl::internal::model::IntRange;
use cep_dynamic::Decimal;

use crate::input::records::Numerals;

/// What stands before the fraction of a number.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DecimalMark {
    /// A point is read as one, but `1,234` could be either.
    #[default]
    Unstated,
    /// Likewise, and so could `1,000` where a whole number is wanted.
    Doubtful,
    Point,
    Comma,
}

impl DecimalMark {
    /// What holds in a format, if this is what the flags say.
    pub fn under(self, numerals: Numerals) -> Self {
        match (numerals, self) {
            (Numerals::Standard, _) => Self::Point,
            (Numerals::MaybeEuropean, Self::Unstated) => Self::Doubtful,
            (_, stated) => stated,
        }
    }
}

const TWO_READINGS: &str = "its comma could separate thousands or a fraction; \
                            give --decimal-point for the first, or --decimal-comma for the second";
const SEPARATORS: [char; 7] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’', '_'];

/// The commonest integers, without a look at their encoding.
#[inline(always)]
pub fn plain_integer(bytes: &[u8]) -> Option<i64> {
    let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
    if digits.is_empty() || digits.len() > 18 {
        return None;
    }
    let (mut value, rest) = match digits.split_first_chunk() {
        Some((first, rest)) => (eight_digits(*first)?, rest),
        None => (0, digits),
    };
    for digit in rest.iter().map(|byte| byte.wrapping_sub(b'0')) {
        (digit < 10).then_some(())?;
        value = value * 10 + i64::from(digit);
    }
    Some(if digits.len() < bytes.len() { -value } else { value })
}

/// Joins neighbours into pairs, fours and then all eight, each in one multiplication.
#[inline(always)]
fn eight_digits(bytes: [u8; 8]) -> Option<i64> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let ones = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    ((ones | ones.wrapping_add(EACH * 6)) & (EACH * 0xF0) == 0).then_some(())?;
    let pairs = (ones * 10 + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours as u32 * 10_000 + (fours >> 32) as u32).into())
}

/// The digits of `1,234,567`, or of India's `12,34,567`.
fn ungrouped(text: &str, separator: char) -> Option<String> {
    let digits = text.trim_start_matches(['-', '+']);
    let separator = digits
        .chars()
        .find(|c| !c.is_ascii_digit())
        .filter(|c| *c == separator || SEPARATORS.contains(c))?;
    let [first, middle @ .., last] = &Vec::from_iter(digits.split(separator))[..] else {
        return None;
    };
    let is_sound = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (middle.iter().all(|it| it.len() == 3)
            || (first.len() < 3 && middle.iter().all(|it| it.len() == 2)))
        && digits.chars().all(|c| c.is_ascii_digit() || c == separator);
    is_sound.then(|| text.replace(separator, ""))
}

/// The whole part without separators, and the fraction.
fn parts(text: &str, mark: DecimalMark) -> (Cow<'_, str>, Option<&str>) {
    let (point, separator) = if mark == DecimalMark::Comma { (',', '.') } else { ('.', ',') };
    let (whole, fraction) =
        text.split_once(point).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
    let whole =
        whole.strip_prefix('−').map_or(Cow::Borrowed(whole), |rest| format!("-{rest}").into());
    (ungrouped(&whole, separator).map_or(whole, Cow::Owned), fraction)
}

pub fn integer(text: &str, range: IntRange, mark: DecimalMark) -> Result<i128, String> {
    let is_unstated = matches!(mark, DecimalMark::Unstated | DecimalMark::Doubtful);
    let is_round = |separator: char| {
        text.matches(separator).count() == 1 && text.ends_with(&format!("{separator}000"))
    };
    if mark == DecimalMark::Doubtful && is_round(',') {
        return Err(TWO_READINGS.to_owned());
    }
    let (whole, fraction) = parts(text, mark);
    let digits = match fraction {
        // Data frames write `12.0`. With three zeros it could be twelve thousand.
        Some(zeros) if zeros.bytes().all(|it| it == b'0') && !(is_unstated && is_round('.')) => {
            whole
        }
        Some(_) if is_unstated && ungrouped(text, '.').is_some() => {
            return Err(
                "it is not a whole number; give --decimal-comma if points separate thousands"
                    .to_owned(),
            );
        }
        Some(_) => text.into(),
        None => whole,
    };
    match digits.parse::<i128>() {
        Ok(value) if (range.least..=range.greatest).contains(&value) => Ok(value),
        Err(error) if *error.kind() == IntErrorKind::InvalidDigit => {
            Err("it is not a whole number in plain digits".to_owned())
        }
        _ => Err(format!("it is not between {} and {}", range.least, range.greatest)),
    }
}

/// A number with commas that can only separate thousands settles the `mark`.
pub fn float<F: FromStr + Into<f64> + Copy>(
    text: &str,
    mark: &mut DecimalMark,
) -> Result<F, &'static str> {
    let plain = text.parse::<F>().ok().filter(|_| *mark != DecimalMark::Comma);
    match plain.map_or_else(|| with_separators(text, mark), Ok)? {
        value if value.into().is_infinite() && text.ends_with(|c: char| c.is_ascii_digit()) => {
            Err("it is too large")
        }
        value => Ok(value),
    }
}

/// As [`float`], but nothing is rounded.
pub fn decimal(text: &str, mark: &mut DecimalMark) -> Result<Decimal, &'static str> {
    struct Exact(Decimal);
    impl FromStr for Exact {
        type Err = ();

        fn from_str(text: &str) -> Result<Self, ()> {
            Decimal::parse(text).map(Self).ok_or(())
        }
    }
    let plain = text.parse().ok().filter(|_| *mark != DecimalMark::Comma);
    match plain.map_or_else(|| with_separators(text, mark), Ok) {
        Ok(Exact(number)) => Ok(number),
        Err(_) if float::<f64>(text, mark).is_ok_and(f64::is_finite) => {
            Err("it has more than 20 digits before the point, or 18 after it")
        }
        Err(why) => Err(why),
    }
}

fn with_separators<F: FromStr>(text: &str, mark: &mut DecimalMark) -> Result<F, &'static str> {
    let (whole, fraction) = parts(text, *mark);
    if *mark == DecimalMark::Comma && whole.contains('.') {
        return Err("it has a point, but --decimal-comma is given");
    }
    let Ok(value) = fraction.map_or_else(|| whole.parse(), |it| format!("{whole}.{it}").parse())
    else {
        let has_comma = *mark != DecimalMark::Comma
            && text.contains(',')
            && with_separators::<f64>(text, &mut DecimalMark::Comma).is_ok();
        return Err(if has_comma {
            "it has a decimal comma; give --decimal-comma"
        } else {
            "it is not a plain number"
        });
    };
    match (*mark, text.matches(',').count(), fraction) {
        (DecimalMark::Point | DecimalMark::Comma, ..) | (_, 0, _) => {}
        (_, 1, None) => return Err(TWO_READINGS),
        _ => *mark = DecimalMark::Point,
    }
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_integer_is_what_parse_gives() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let mut bytes =
                Vec::from_iter((0..random.usize(..=18)).map(|_| random.u8(b'0'..=b'9')));
            if !bytes.is_empty() && random.bool() {
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
            }
            let text = str::from_utf8(&bytes).ok().filter(|it| !it.starts_with('+'));
            assert_eq!(plain_integer(&bytes), text.and_then(|it| it.parse().ok()), "{bytes:?}");
        }
    }
}
