//! Times, durations and zones as text. An error says why the text is not one.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

pub fn zone(name: &str) -> Result<TimeZone, jiff::Error> {
    match name {
        "UTC" | "utc" | "Z" => Ok(TimeZone::UTC),
        "local" => TimeZone::try_system(),
        _ => DateTimeParser::new().parse_time_zone(name),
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

/// RFC 3339 and its ISO 8601 relatives. `zone` is for a time that has none of its own.
pub fn standard(text: &str, zone: &TimeZone) -> Result<Timestamp, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return Err("a number could be in any unit; declare the field as an integer, \
                    or give its format, as in `timestamp(\"%s\")` for Unix seconds"
            .to_owned());
    }
    let mut closed_up = String::new();
    let pieces = Pieces::parse(text).or_else(|_| {
        // Databases and git put a space before the offset.
        closed_up = text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
        Pieces::parse(&closed_up)
    });
    let pieces = pieces.map_err(|_| {
        "write a real date and time as in 2024-03-01T14:30:00Z, or give the field its format, \
         as in `timestamp(\"%d/%m/%Y %H:%M\")`"
    })?;
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    match pieces.to_numeric_offset() {
        Some(offset) => offset.to_timestamp(civil).map_err(reason),
        None => in_zone(civil, pieces.to_time_zone().map_err(reason)?.as_ref().unwrap_or(zone)),
    }
}

/// A time in a `strptime` format.
pub fn formatted(text: &str, format: &str, zone: &TimeZone) -> Result<Timestamp, String> {
    let misfit = |error| format!("it does not fit the format {format:?}: {error}");
    let parts = BrokenDownTime::parse(format, text).map_err(misfit)?;
    if parts.year().is_some_and(|year| (0..100).contains(&year)) {
        return Err(format!("its year has no century; the format {format:?} needs `%y` for that"));
    }
    if let Some(whole) = parts.timestamp() {
        // jiff leaves out the fraction of `%s%.f`.
        let fraction = SignedDuration::from_nanos(parts.subsec_nanosecond().unwrap_or(0).into());
        let fraction = if text.starts_with('-') { -fraction } else { fraction };
        return whole.checked_add(fraction).map_err(reason);
    } else if parts.offset().is_some() {
        return parts.to_timestamp().map_err(misfit);
    }
    let own_zone = parts.iana_time_zone().map(TimeZone::get).transpose().map_err(reason)?;
    in_zone(parts.to_datetime().map_err(misfit)?, own_zone.as_ref().unwrap_or(zone))
}

/// A guess at a change of the clocks could reorder events by an hour, so there is none.
fn in_zone(civil: DateTime, zone: &TimeZone) -> Result<Timestamp, String> {
    let problem = match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } => {
            return offset.to_timestamp(civil).map_err(reason);
        }
        AmbiguousOffset::Gap { .. } => "skip that time",
        AmbiguousOffset::Fold { .. } => "show that time twice",
    };
    Err(format!(
        "the clocks of {} {problem}; write it with an offset, or give --timezone a fixed one",
        zone.iana_name().unwrap_or("the time zone")
    ))
}

fn reason(error: jiff::Error) -> String {
    error.to_string()
}
