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
