//! Other libraries' types as `timestamp` and `duration` fields.

use super::{TimeDelta, Timestamp};

pub trait AsTimestamp {
    fn as_timestamp(&self) -> Timestamp;
}

pub trait AsTimeDelta {
    fn as_time_delta(&self) -> TimeDelta;
}

impl AsTimestamp for Timestamp {
    #[inline]
    fn as_timestamp(&self) -> Timestamp {
        *self
    }
}

impl AsTimeDelta for TimeDelta {
    #[inline]
    fn as_time_delta(&self) -> TimeDelta {
        *self
    }
}

impl<T: AsTimestamp> AsTimestamp for &T {
    fn as_timestamp(&self) -> Timestamp {
        T::as_timestamp(self)
    }
}

impl<T: AsTimeDelta> AsTimeDelta for &T {
    fn as_time_delta(&self) -> TimeDelta {
        T::as_time_delta(self)
    }
}

/// Makes a type readable as a field and convertible with `into`, given its nanoseconds.
macro_rules! readable {
    ($trait:ident::$method:ident -> $target:ident, [$($generics:tt)*] |$value:ident: $source:ty| $nanos:expr) => {
        impl<$($generics)*> $trait for $source {
            #[inline]
            fn $method(&self) -> $target {
                let $value = self;
                $target::from_nanos($nanos)
            }
        }

        impl<$($generics)*> From<$source> for $target {
            #[inline]
            fn from(value: $source) -> Self {
                value.$method()
            }
        }
    };
    (timestamp $($rest:tt)*) => { readable!(AsTimestamp::as_timestamp -> Timestamp, $($rest)*); };
    (duration $($rest:tt)*) => { readable!(AsTimeDelta::as_time_delta -> TimeDelta, $($rest)*); };
}

readable!(duration [] |span: core::time::Duration| TimeDelta::from_duration(*span).as_nanos());

#[cfg(feature = "std")]
readable!(timestamp [] |time: std::time::SystemTime| match time.duration_since(std::time::UNIX_EPOCH) {
    Ok(after) => TimeDelta::from(after).as_nanos(),
    Err(before) => -TimeDelta::from(before.duration()).as_nanos(),
});

#[cfg(feature = "chrono")]
mod with_chrono {
    use super::*;
    use crate::time::SECOND;

    readable!(timestamp [Zone: chrono::TimeZone] |time: chrono::DateTime<Zone>| {
        i128::from(time.timestamp()) * SECOND + i128::from(time.timestamp_subsec_nanos())
    });
    readable!(timestamp [] |time: chrono::NaiveDateTime| time.and_utc().as_timestamp().as_nanos());
    readable!(duration [] |span: chrono::TimeDelta| {
        i128::from(span.num_seconds()) * SECOND + i128::from(span.subsec_nanos())
    });
}

#[cfg(feature = "jiff")]
mod with_jiff {
    use super::*;

    readable!(timestamp [] |time: jiff::Timestamp| time.as_nanosecond());
    readable!(timestamp [] |time: jiff::ZonedDateTime| time.timestamp().as_nanosecond());
    readable!(duration [] |span: jiff::SignedDuration| span.as_nanos());
}
