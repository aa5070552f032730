//! Times, durations and zones as text. An error says why the text is not one.

use std::ops::Range;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use super::chronology::Chronology;
use super::number::plain_integer;
use super::spellings;
use crate::text::joined;

const SECOND: i128 = 1_000_000_000;
/// From 1990 to the year 5138. No number is in this range in two units.
const UNIX_SECONDS: Range<i128> = 631_152_000..100_000_000_000;

pub fn zone(name: &str) -> Result<TimeZone, String> {
    let upper = name.to_ascii_uppercase();
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|it| upper.strip_prefix(it)).unwrap_or(&upper);
    let parse = |text: &str| DateTimeParser::new().parse_time_zone(text).map_err(reason);
    match offset.as_bytes() {
        [] => Ok(TimeZone::UTC),
        b"LOCAL" => TimeZone::try_system().map_err(reason),
        [b'+' | b'-', _] | [b'+' | b'-', _, b':', ..] => {
            parse(&format!("{}0{}", &offset[..1], &offset[1..]))
        }
        [b'+' | b'-', ..] => parse(offset),
        // A rule for summer time shows that POSIX's form is meant, in which east is negative.
        _ if name.contains(',') => parse(name),
        _ => TimeZone::get(name).map_err(|_| {
            "give a name such as Europe/Paris, an offset such as +02:00 or UTC+2, or `local`"
                .to_owned()
        }),
    }
}

pub fn duration(text: &str) -> Result<SignedDuration, String> {
    if text == "0" {
        return Ok(SignedDuration::ZERO);
    }
    let with_days = |_| text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours());
    (text.parse().or_else(with_days))
        .map_err(|_| "write it with units, as in 90s, 1h30m or 2d, or as 01:30:00".to_owned())
}

/// The commonest times, in nanoseconds: ISO's form, on the same day as the one before.
#[inline]
pub fn on_same_day(bytes: &[u8], chronology: &Chronology) -> Option<i128> {
    let (date, midnight) = chronology.day?;
    let [b'T' | b' ', h, hh, b':', m, mm, b':', s, ss, ref rest @ ..] =
        *bytes.strip_prefix(&date)?
    else {
        return None;
    };
    let part = |tens: u8, ones: u8, limit: u8| {
        let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
        (tens < 6 && ones < 10 && tens * 10 + ones < limit).then(|| i64::from(tens * 10 + ones))
    };
    let seconds = midnight + part(h, hh, 24)? * 3600 + part(m, mm, 60)? * 60 + part(s, ss, 60)?;
    let (fraction, offset) = match rest {
        [fraction @ .., b'Z'] | [fraction @ .., b'+', b'0', b'0', b':', b'0', b'0'] => {
            (fraction, 0)
        }
        _ => (rest, chronology.fixed_offset()?.seconds()),
    };
    let nanos = match fraction {
        [] => 0,
        [b'.', digits @ ..] if digits.len() <= 9 && digits.first()?.is_ascii_digit() => {
            plain_integer(digits)? * 10_i64.pow(9 - digits.len() as u32)
        }
        _ => return None,
    };
    Some(i128::from(seconds - i64::from(offset)) * SECOND + i128::from(nanos))
}

/// A time whose meaning is plain without a format. `field` is for the advice.
pub fn plain(text: &str, field: &str, chronology: &mut Chronology) -> Result<Timestamp, String> {
    if let Some(parts) = chronology.spelling.and_then(|format| spellings::parse(format, text)) {
        return assemble(parts, text, chronology);
    }
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit()) || text.parse::<f64>().is_ok();
    if is_number {
        // These are the lengths of 20260302 and 20260302090001.
        let is_date = [8, 14].contains(&text.len())
            && !text.contains('.')
            && ["19", "20"].contains(&&text[..2]);
        if !is_date {
            return unix(text).ok_or_else(|| {
                format!("a number this size could be in any unit; write `{field}: timestamp(\"%s%.f\")` for Unix seconds, export a spreadsheet's days as dates, or declare it as an integer")
            });
        }
    } else if let Ok(pieces) = Pieces::parse(text) {
        return from_pieces(&pieces, text, chronology);
    }
    let text = match [" UTC", " GMT", "Z"].iter().find_map(|zone| text.strip_suffix(zone)) {
        Some(rest) => format!("{rest} +0000"),
        None => text.replace(" UTC ", " +0000 "),
    }
    .replace('\u{202F}', " ");
    if let Ok(pieces) = Pieces::parse(&text.replace(" +", "+").replace(" -", "-"))
        && !is_number
    {
        return from_pieces(&pieces, &text, chronology);
    }
    chronology.spelling = chronology
        .spelling
        .filter(|it| spellings::parse(it, &text).is_some())
        .or_else(|| spellings::plain(&text));
    match chronology.spelling.and_then(|format| spellings::parse(format, &text)) {
        Some(parts) => assemble(parts, &text, chronology),
        None => Err(advice(&text, field).unwrap_or_else(|| {
            "write a real date and time as in 2024-03-01T14:30:00Z, or give the field its format, \
             as in `timestamp(\"%d/%m/%Y %H:%M\")`"
                .to_owned()
        })),
    }
}

fn advice(text: &str, field: &str) -> Option<String> {
    let possible = spellings::possible(text);
    let lines = possible.iter().map(|format| format!("`{field}: timestamp({format:?})`"));
    (!possible.is_empty()).then(|| {
        format!(
            "the order of such a date's parts differs between countries; write {}",
            joined(lines, " or ")
        )
    })
}

/// Seconds, or a thousandth of that up to three times over, whichever gives a date of our era.
fn unix(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let billionths = format!("{whole}{fraction:0<9.9}").parse::<i128>().ok()?;
    let mut units =
        [1, 1_000, 1_000_000, SECOND].into_iter().map(|each_second| billionths / each_second);
    Timestamp::from_nanosecond(units.find(|nanos| UNIX_SECONDS.contains(&(nanos / SECOND)))?).ok()
}

fn from_pieces(
    pieces: &Pieces<'_>,
    text: &str,
    chronology: &mut Chronology,
) -> Result<Timestamp, String> {
    if let Some(date) =
        text.as_bytes().first_chunk::<10>().filter(|it| it[4] == b'-' && it[7] == b'-')
    {
        let midnight = pieces.date().duration_since(Date::constant(1970, 1, 1)).as_secs();
        chronology.day = Some((*date, midnight));
    }
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let offset = pieces.to_numeric_offset();
    let zone = if offset.is_some() { None } else { pieces.to_time_zone().map_err(reason)? };
    locate(civil, text, offset, zone, chronology)
}

/// A time in a `strptime` format.
pub fn formatted(
    text: &str,
    format: &str,
    field: &str,
    chronology: &mut Chronology,
) -> Result<Timestamp, String> {
    let parts = BrokenDownTime::parse(format, text).map_err(|error| {
        let mut formats = spellings::plain(text).into_iter().chain(spellings::possible(text));
        let advice =
            formats.next().map(|it| format!("\nhelp: it fits `{field}: timestamp({it:?})`"));
        format!("it does not fit the format {format:?}: {error}{}", advice.unwrap_or_default())
    })?;
    if parts.year().is_some_and(|year| (0..100).contains(&year)) {
        return Err(format!("its year has no century; the format {format:?} needs `%y` for that"));
    }
    let Some(whole) = parts.timestamp() else { return assemble(parts, text, chronology) };
    // jiff leaves out the fraction of `%s%.f`.
    let fraction = SignedDuration::from_nanos(parts.subsec_nanosecond().unwrap_or(0).into());
    whole.checked_add(if text.starts_with('-') { -fraction } else { fraction }).map_err(reason)
}

fn assemble(
    mut parts: BrokenDownTime,
    text: &str,
    chronology: &mut Chronology,
) -> Result<Timestamp, String> {
    if parts.year().is_none() && parts.iso_week_year().is_none() {
        chronology.complete(&mut parts)?;
    }
    let civil = parts.to_datetime().map_err(|error| format!("it is not a real date: {error}"))?;
    let zone = parts.iana_time_zone().map(TimeZone::get).transpose().map_err(reason)?;
    locate(civil, text, parts.offset(), zone, chronology)
}

/// `offset` and `zone` are those that the text names.
fn locate(
    mut civil: DateTime,
    text: &str,
    offset: Option<Offset>,
    zone: Option<TimeZone>,
    chronology: &mut Chronology,
) -> Result<Timestamp, String> {
    // jiff reads a leap second as the second before, which would put its events before earlier ones.
    if civil.second() == 59
        && (text.contains(":60")
            || text.split(['.', ',', 'Z', '+']).next().is_some_and(|it| it.ends_with("5960")))
    {
        civil = civil.with().subsec_nanosecond(999_999_999).build().map_err(reason)?;
    }
    match (offset, zone) {
        (Some(offset), _) => offset.to_timestamp(civil).map_err(reason),
        (None, Some(zone)) => zone.to_ambiguous_timestamp(civil).unambiguous().map_err(reason),
        (None, None) => chronology.locate(civil),
    }
}

fn reason(error: jiff::Error) -> String {
    error.to_string()
}
