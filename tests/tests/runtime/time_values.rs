use std::time::Duration;

use cep_runtime::{TimeDelta, Timestamp};

#[test]
fn a_timestamp_displays_as_jiff_does() {
    const YEAR_0_TO_9999: std::ops::Range<i64> = -62_167_219_200..253_402_000_000;
    let mut rng = fastrand::Rng::with_seed(0);
    // Each day around the end of February 2000 and 2100, and then any.
    let days = (11_010..11_020).chain(47_535..47_545).map(|day| day * 86_400);
    for secs in Vec::from_iter(days.chain((0..20_000).map(|_| rng.i64(YEAR_0_TO_9999)))) {
        let nanos = i128::from(secs) * 1_000_000_000 + [0, 5, 250_000_000][rng.usize(..3)];
        let expected = jiff::Timestamp::from_nanosecond(nanos).unwrap();
        assert_eq!(Timestamp::from_nanos(nanos).to_string(), expected.to_string());
    }
}

#[test]
fn a_year_outside_the_usual_range_has_a_sign() {
    assert_eq!(Timestamp::from_secs(253_402_300_800).to_string(), "+010000-01-01T00:00:00Z");
    assert_eq!(Timestamp::from_secs(-62_167_219_201).to_string(), "-000001-12-31T23:59:59Z");
    assert!(
        Timestamp::MIN.to_string().starts_with('-') && Timestamp::MAX.to_string().starts_with('+')
    );
}

#[test]
fn times_convert_to_those_of_std_where_they_fit() {
    for time in [-1_500, 0, 1_500].map(Timestamp::from_millis) {
        assert_eq!(time.to_system_time().map(Timestamp::from), Some(time));
    }
    assert_eq!([Timestamp::MIN, Timestamp::MAX].map(Timestamp::to_system_time), [None; 2]);
    assert_eq!(TimeDelta::from_millis(1_500).to_duration(), Some(Duration::from_millis(1_500)));
    assert_eq!(TimeDelta::from_nanos(-1).to_duration(), None);
}
