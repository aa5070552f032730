//! A timestamp as text. The crate has no calendar library, since it runs without `std`.

use core::fmt;

use super::{SECOND, Timestamp};

/// RFC 3339 in UTC, with as many decimals as it takes. A year outside 0 to 9999 has a sign.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, nanos) =
            (self.as_nanos().div_euclid(SECOND), self.as_nanos().rem_euclid(SECOND));
        let (year, month, day) = date(seconds.div_euclid(86_400));
        let second = seconds.rem_euclid(86_400) as u32;
        if (0..10_000).contains(&year) { write!(f, "{year:04}") } else { write!(f, "{year:+07}") }?;
        write!(
            f,
            "-{month:02}-{day:02}T{:02}:{:02}:{:02}",
            second / 3_600,
            second / 60 % 60,
            second % 60
        )?;
        write!(f, "{}Z", super::Decimals(nanos as u32))
    }
}

/// Years are counted from March, which puts a leap day last in every cycle.
fn date(days_since_1970: i128) -> (i128, u32, u32) {
    const FOUR_CENTURIES: i128 = 146_097;
    const MARCH_OF_YEAR_0: i128 = -719_468;
    let days = days_since_1970 - MARCH_OF_YEAR_0;
    let (mut year, mut day) =
        (days.div_euclid(FOUR_CENTURIES) * 400, days.rem_euclid(FOUR_CENTURIES) as u32);
    for (years, length, most) in [(100, 36_524, 3), (4, 1_461, 24), (1, 365, 3)] {
        let passed = (day / length).min(most);
        (year, day) = (year + i128::from(passed * years), day - passed * length);
    }
    let mut month = 3;
    for length in [31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31] {
        let Some(rest) = day.checked_sub(length) else { break };
        (month, day) = (month + 1, rest);
    }
    if month > 12 { (year + 1, month - 12, day + 1) } else { (year, month, day + 1) }
}
