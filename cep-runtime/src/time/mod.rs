//! Instants and spans of time.
//!
//! Both count nanoseconds in an `i128`, so every integer time in every unit is exact, and no
//! deadline of one overflows.

mod calendar;
mod clock;
mod interop;
mod nanos;
#[cfg(feature = "serde")]
mod with_serde;

use core::fmt;
use core::ops::{Add, Neg, Sub};

pub use clock::{Clock, SystemClock};
pub use interop::{AsTimeDelta, AsTimestamp};
use nanos::Nanos;

const MICROSECOND: i128 = 1_000;
const MILLISECOND: i128 = 1_000_000;
const SECOND: i128 = 1_000_000_000;

/// An instant, counted from the Unix epoch. Arithmetic on it saturates.
///
/// It converts from `SystemTime` with `into`, and from the types of chrono and jiff with those features.
///
/// ```
/// use cep_runtime::{TimeDelta, Timestamp};
///
/// let start = Timestamp::from_secs(1_709_287_200);
/// let end = start + TimeDelta::from_millis(1_500);
/// assert_eq!(end.to_string(), "2024-03-01T10:00:01.5Z");
/// assert_eq!((end - start).as_secs(), 1);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(Nanos);

/// A span of time, which may be negative: the language's `duration`. Arithmetic on it saturates.
///
/// It converts from `Duration` with `into`, and from the types of chrono and jiff with those features.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimeDelta(Nanos);

macro_rules! units {
    ($type:ident) => {
        impl $type {
            /// The least value.
            pub const MIN: Self = Self::from_nanos(i128::MIN);
            /// The greatest value.
            pub const MAX: Self = Self::from_nanos(i128::MAX);

            units!(@unit "seconds" SECOND from_secs as_secs);
            units!(@unit "milliseconds" MILLISECOND from_millis as_millis);
            units!(@unit "microseconds" MICROSECOND from_micros as_micros);

            /// From nanoseconds.
            #[inline]
            pub const fn from_nanos(nanos: i128) -> Self {
                Self(Nanos::new(nanos))
            }

            /// In nanoseconds, exactly.
            #[inline]
            pub const fn as_nanos(self) -> i128 {
                self.0.get()
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($type), Seconds(self.0.get()))
            }
        }

        impl Add<TimeDelta> for $type {
            type Output = Self;

            #[inline]
            fn add(self, delta: TimeDelta) -> Self {
                Self::from_nanos(self.0.get().saturating_add(delta.0.get()))
            }
        }

        impl Sub<TimeDelta> for $type {
            type Output = Self;

            #[inline]
            fn sub(self, delta: TimeDelta) -> Self {
                Self::from_nanos(self.0.get().saturating_sub(delta.0.get()))
            }
        }
    };
    (@unit $name:literal $nanos:ident $from:ident $as:ident) => {
        #[doc = concat!("From ", $name, ".")]
        #[inline]
        pub const fn $from(count: i64) -> Self {
            Self::from_nanos(count as i128 * $nanos)
        }

        #[doc = concat!("In whole ", $name, ", rounded down and saturated.")]
        #[inline]
        pub fn $as(self) -> i64 {
            self.0.get().div_euclid($nanos).clamp(i64::MIN.into(), i64::MAX.into()) as i64
        }
    };
}

units!(Timestamp);
units!(TimeDelta);

impl TimeDelta {
    /// No time at all.
    pub const ZERO: Self = Self::from_nanos(0);

    /// As a `Duration`, unless it is negative or too long for one.
    pub fn to_duration(self) -> Option<core::time::Duration> {
        let secs = self.as_nanos().div_euclid(SECOND).try_into().ok()?;
        Some(core::time::Duration::new(secs, (self.as_nanos() % SECOND) as u32))
    }

    pub(crate) const fn from_duration(duration: core::time::Duration) -> Self {
        Self::from_nanos(duration.as_nanos() as i128)
    }
}

#[cfg(feature = "std")]
impl Timestamp {
    /// As a `SystemTime`, if that can hold it. The types of chrono and jiff convert from there.
    pub fn to_system_time(self) -> Option<std::time::SystemTime> {
        let (epoch, since) = (std::time::UNIX_EPOCH, TimeDelta::from_nanos(self.as_nanos()));
        match since.to_duration() {
            Some(after) => epoch.checked_add(after),
            None => epoch.checked_sub((-since).to_duration()?),
        }
    }
}

impl Sub for Timestamp {
    type Output = TimeDelta;

    #[inline]
    fn sub(self, earlier: Self) -> TimeDelta {
        TimeDelta::from_nanos(self.0.get().saturating_sub(earlier.0.get()))
    }
}

impl Neg for TimeDelta {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::from_nanos(self.0.get().saturating_neg())
    }
}

/// Writes nanoseconds as seconds, such as `-1.25s`.
pub(crate) struct Seconds(pub(crate) i128);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let whole = (self.0 / SECOND).unsigned_abs();
        write!(f, "{sign}{whole}{}s", Decimals((self.0 % SECOND).unsigned_abs() as u32))
    }
}

/// Writes the nanoseconds of a second, such as `.25`, or nothing for 0.
struct Decimals(u32);

impl fmt::Display for Decimals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut fraction, mut digits) = (self.0, 9);
        if fraction == 0 {
            return Ok(());
        }
        while fraction % 10 == 0 {
            (fraction, digits) = (fraction / 10, digits - 1);
        }
        write!(f, ".{fraction:0digits$}")
    }
}
