//! Timestamps and durations, of this crate and of others.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cep_runtime::{TimeDelta, Timestamp, cep};

use crate::matches;

struct Clocks {
    system: SystemTime,
    fixed: chrono::DateTime<chrono::FixedOffset>,
    naive: chrono::NaiveDateTime,
    jiff: jiff::Timestamp,
    maybe: Option<SystemTime>,
    std_span: Duration,
    chrono_span: chrono::TimeDelta,
    jiff_span: Option<jiff::SignedDuration>,
}

cep! {
    event Clocked = Clocks {
        system: timestamp,
        fixed: timestamp,
        naive: timestamp,
        jiff: timestamp,
        maybe: timestamp?,
        utc: timestamp = fixed.to_utc(),
        std_span: duration,
        chrono_span: duration,
        jiff_span: duration?,
    }

    pattern Agree on Clocked {
        time system;
        begin only where fixed == jiff;
        emit { system, fixed, naive, jiff, maybe, utc, std_span, chrono_span, jiff_span };
    }
}

#[test]
fn other_libraries_times_are_read_to_the_nanosecond() {
    for nanos in [1_700_000_000_123_456_789i64, 0, -1, -1_500_000_001] {
        let size = Duration::from_nanos(nanos.unsigned_abs());
        let system = if nanos < 0 { UNIX_EPOCH - size } else { UNIX_EPOCH + size };
        let utc = chrono::DateTime::from_timestamp_nanos(nanos);
        let clocks = Clocks {
            system,
            fixed: utc.with_timezone(&chrono::FixedOffset::east_opt(3_600).unwrap()),
            naive: utc.naive_utc(),
            jiff: jiff::Timestamp::from_nanosecond(nanos.into()).unwrap(),
            maybe: Some(system),
            std_span: size,
            chrono_span: chrono::TimeDelta::nanoseconds(nanos),
            jiff_span: Some(jiff::SignedDuration::from_nanos(nanos)),
        };
        let found =
            matches::<Agree, _>([clocks], |found| (found.time(), found.emit().into_owned()));
        let (at, span) = (Timestamp::from_nanos(nanos.into()), TimeDelta::from_nanos(nanos.into()));
        let expected = AgreeEmitOwned {
            system: at,
            fixed: at,
            naive: at,
            jiff: at,
            maybe: Some(at),
            utc: at,
            std_span: span.max(-span),
            chrono_span: span,
            jiff_span: Some(span),
        };
        assert_eq!(found, [(at, expected)]);
    }
}

cep! {
    event Job { start: timestamp, end: timestamp, pause: duration, parts: i64 }

    pattern Sums on Job {
        processing_time;
        begin job;
        emit {
            took: end - start,
            later: start + pause,
            mirrored: 1s + start,
            earlier: start - pause,
            net: end - start - pause,
            back: -pause,
            size: abs(start - end),
            scaled: 2 * pause * parts,
            half: pause / 2,
            each: pause / parts,
            millis: pause / 1ms,
            rest: pause % 1s,
            ratio: (end - start) / pause,
            is_slow: end - start > 1m && end >= start + 1m,
        };
    }

    pattern Units on Job {
        processing_time;
        begin job;
        emit {
            ns: 1ns,
            us: 1us,
            ms: 1ms,
            s: 1s,
            m: 1m,
            h: 1h,
            d: 1d,
            part: 1.5s,
            mixed: 1h30m,
            minus: -2s,
        };
    }
}

fn job(start: Timestamp, end: Timestamp, pause: TimeDelta, parts: i64) -> SumsEmitOwned {
    let job = Job { start, end, pause, parts };
    matches::<Sums, _>([job], |found| found.emit().into_owned()).remove(0)
}

#[test]
fn times_and_durations_add_up() {
    let (at, span) = (Timestamp::from_millis, TimeDelta::from_millis);
    let expected = SumsEmitOwned {
        took: span(90_000),
        later: at(12_500),
        mirrored: at(11_000),
        earlier: at(7_500),
        net: span(87_500),
        back: span(-2_500),
        size: span(90_000),
        scaled: span(25_000),
        half: span(1_250),
        each: Some(span(500)),
        millis: 2_500,
        rest: span(500),
        ratio: Some(36),
        is_slow: true,
    };
    assert_eq!(job(at(10_000), at(100_000), span(2_500), 5), expected);
}

#[test]
fn arithmetic_on_times_saturates() {
    let ends = job(Timestamp::MIN, Timestamp::MAX, TimeDelta::MIN, -1);
    let most = TimeDelta::MAX;
    assert_eq!([ends.took, ends.back, ends.size, ends.scaled], [most; 4]);
    assert_eq!((ends.later, ends.each, ends.millis), (Timestamp::MIN, Some(most), i64::MIN));

    let zeros = job(Timestamp::MAX, Timestamp::MAX, TimeDelta::ZERO, 0);
    assert_eq!((zeros.mirrored, zeros.each, zeros.ratio), (Timestamp::MAX, None, None));
}

#[test]
fn every_unit_has_its_length() {
    let job = Job { start: Timestamp::MIN, end: Timestamp::MIN, pause: TimeDelta::ZERO, parts: 0 };
    let it = matches::<Units, _>([job], |found| found.emit().into_owned()).remove(0);
    assert_eq!([it.ns, it.us, it.ms].map(TimeDelta::as_nanos), [1, 1_000, 1_000_000]);
    assert_eq!([it.s, it.m, it.h, it.d].map(TimeDelta::as_secs), [1, 60, 3_600, 86_400]);
    assert_eq!([it.part, it.mixed, it.minus].map(TimeDelta::as_millis), [1_500, 5_400_000, -2_000]);
}
