//! The built-in functions on values, each under the name that it has in the compiler's table.

pub use libm::{asin, atan2, ceil, cos, floor, log as ln, pow, round, sin, sqrt};

use super::cased::{Case, Cased};
use crate::time::{TimeDelta, Timestamp};

#[inline(always)]
pub fn len(text: Cased<'_>) -> i64 {
    text.len() as i64
}

#[inline(always)]
pub fn contains(text: Cased<'_>, part: Cased<'_>) -> bool {
    text.contains(part)
}

#[inline(always)]
pub fn starts_with(text: Cased<'_>, part: Cased<'_>) -> bool {
    text.starts_with(part)
}

#[inline(always)]
pub fn ends_with(text: Cased<'_>, part: Cased<'_>) -> bool {
    text.ends_with(part)
}

#[inline(always)]
pub fn lower(text: Cased<'_>) -> Cased<'_> {
    text.in_case(Case::Lower)
}

#[inline(always)]
pub fn upper(text: Cased<'_>) -> Cased<'_> {
    text.in_case(Case::Upper)
}

#[inline(always)]
pub fn trim(text: Cased<'_>) -> Cased<'_> {
    text.trimmed()
}

/// This and the positions below count the characters before a change of case, which can add some.
#[inline]
pub fn char_count(text: Cased<'_>) -> i64 {
    text.source().chars().count() as i64
}

/// The byte at which each character starts, and the text's end.
fn boundaries(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()])
}

/// A negative position counts from the end.
pub fn substring(text: Cased<'_>, start: i64, end: i64) -> Cased<'_> {
    let source = text.source();
    let [start, end] = [start, end].map(|position| {
        let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
        match position {
            ..0 => boundaries(source).nth_back(distance).unwrap_or(0),
            0.. => boundaries(source).nth(distance).unwrap_or(source.len()),
        }
    });
    text.part(start..end.max(start))
}

pub fn index_of(text: Cased<'_>, part: Cased<'_>, start: i64) -> Option<i64> {
    let source = text.source();
    let from = boundaries(source).nth(usize::try_from(start.max(0)).ok()?)?;
    let found = text.part(from..source.len()).find(part, false)?;
    Some(char_count(text.part(0..from + found)))
}

pub fn last_index_of(text: Cased<'_>, part: Cased<'_>) -> Option<i64> {
    Some(char_count(text.part(0..text.find(part, true)?)))
}

/// Whether it has a minus, and what follows its sign.
fn signed(text: Cased<'_>) -> (bool, &str) {
    let text = text.source().trim();
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn after_hex_mark(digits: &str) -> Option<&str> {
    digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"))
}

fn magnitude(digits: &str, base: u32) -> Option<u64> {
    u64::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'))
}

pub fn parse_number(text: Cased<'_>) -> Option<f64> {
    let (is_negative, digits) = signed(text);
    let size: f64 = match after_hex_mark(digits) {
        Some(digits) => magnitude(digits, 16)? as f64,
        None if digits.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
            digits.parse().ok()?
        }
        None => return None,
    };
    size.is_finite().then_some(if is_negative { -size } else { size })
}

pub fn parse_integer(text: Cased<'_>, base: i64) -> Option<i64> {
    let base = u32::try_from(base).ok().filter(|base| (2..=36).contains(base))?;
    let (is_negative, digits) = signed(text);
    let size = magnitude(after_hex_mark(digits).filter(|_| base == 16).unwrap_or(digits), base)?;
    if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() }
}

#[inline]
pub fn seconds(duration: TimeDelta) -> f64 {
    duration.as_nanos() as f64 / 1e9
}

#[inline]
pub fn millis(duration: TimeDelta) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

const DAY: i64 = 86_400;
/// 400 years are a whole number of weeks, after which the calendar and every zone's rule repeat.
const CYCLE: i64 = 146_097 * DAY;
/// The year 2100, by which each zone follows its last rule.
const LAST_CYCLE: i64 = 4_102_444_800;

/// Seconds since the epoch, less whole cycles so that they fit.
#[inline]
fn in_calendar(time: Timestamp) -> i64 {
    match i64::try_from(time.as_nanos()) {
        Ok(nanos) => nanos.div_euclid(1_000_000_000),
        Err(_) => match time.as_nanos().div_euclid(1_000_000_000) {
            early if early < 0 => {
                (early % i128::from(CYCLE)) as i64 - CYCLE * i64::from(early <= (-CYCLE).into())
            }
            late => ((late - i128::from(LAST_CYCLE)) % i128::from(CYCLE)) as i64 + LAST_CYCLE,
        },
    }
}

#[inline]
pub fn hour(time: Timestamp) -> i64 {
    in_calendar(time).rem_euclid(DAY) / 3_600
}

/// Monday is 1. The epoch was a Thursday.
#[inline]
pub fn weekday(time: Timestamp) -> i64 {
    (in_calendar(time).div_euclid(DAY) + 3).rem_euclid(7) + 1
}

/// The time that UTC has when its clock reads as the zone's does at `time`. `offsets` has the seconds
/// that the zone is ahead, each with the second from which it holds, from the first up to the year 2500.
#[inline]
pub fn in_zone(time: Timestamp, offsets: &[(i64, i32)]) -> Timestamp {
    let second = in_calendar(time);
    let (_, offset) =
        offsets[offsets.partition_point(|&(from, _)| from <= second).saturating_sub(1)];
    time + TimeDelta::from_secs(offset.into())
}
