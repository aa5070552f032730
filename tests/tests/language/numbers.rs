//! The functions on floats and on the calendar.

use cep_runtime::{Timestamp, cep};

use crate::matches;

cep! {
    event Point { x: f64, at: timestamp }

    pattern Floats on Point {
        time at;
        begin point;
        emit {
            root: sqrt(x),
            power: pow(x, 2),
            log: ln(x),
            one: pow(sin(x), 2) + pow(cos(x), 2),
            quarter: asin(1),
            angle: atan2(x, 0),
            round: round(-x),
            floor: floor(x),
            ceil: ceil(x),
        };
    }
    pattern Clock on Point {
        time at;
        begin point;
        emit {
            hour: hour(at),
            day: weekday(at),
            local_hour: hour(at, "America/New_York"),
            local_day: weekday(at, "America/New_York"),
        };
    }
}

#[test]
fn floats_have_their_functions() {
    let point = Point { x: 2.5, at: Timestamp::from_secs(0) };
    let it = matches::<Floats, _>([point], |found| found.emit().into_owned()).remove(0);
    assert_eq!(
        [it.root, it.power, it.round, it.floor, it.ceil],
        [2.5f64.sqrt(), 6.25, -3.0, 2.0, 3.0]
    );
    let quarter = std::f64::consts::FRAC_PI_2;
    let errors = [it.log - 2.5f64.ln(), it.one - 1.0, it.quarter - quarter, it.angle - quarter];
    assert!(errors.iter().all(|error| error.abs() < 1e-15), "{errors:?}");
}

#[test]
fn a_zone_follows_its_summer_time() {
    let read = |time: &str| {
        let at = chrono::DateTime::parse_from_rfc3339(time).unwrap().timestamp();
        let it = matches::<Clock, _>([Point { x: 0.0, at: Timestamp::from_secs(at) }], |found| {
            found.emit().into_owned()
        })
        .remove(0);
        [it.hour, it.day, it.local_hour, it.local_day]
    };
    assert_eq!(read("2024-03-10T06:59:59Z"), [6, 7, 1, 7]);
    assert_eq!(read("2024-03-10T07:00:00Z"), [7, 7, 3, 7]);
    assert_eq!(read("2024-12-30T02:00:00Z"), [2, 1, 21, 7]);
    assert_eq!(read("1969-12-31T23:00:00Z"), [23, 3, 18, 3]);
    assert_eq!(read("2950-07-01T12:00:00Z"), [12, 3, 8, 3]);
}
