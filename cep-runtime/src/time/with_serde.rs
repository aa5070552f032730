//! Times in serde: whole seconds, rounded down, and the nanoseconds after them. An `i128` would fail
//! in many formats and in tagged enums. Snapshots depend on this form.

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{SECOND, TimeDelta, Timestamp};

#[derive(Serialize, Deserialize)]
struct Parts {
    secs: i64,
    nanos: u32,
}

macro_rules! in_parts {
    ($($type:ident)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let secs = self.as_nanos().div_euclid(SECOND).try_into();
                let secs = secs.map_err(|_| ser::Error::custom("the time's seconds do not fit an i64"))?;
                Parts { secs, nanos: self.as_nanos().rem_euclid(SECOND) as u32 }.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let Parts { secs, nanos } = Parts::deserialize(deserializer)?;
                Ok(Self::from_nanos(i128::from(secs) * SECOND + i128::from(nanos)))
            }
        }
    )*};
}

in_parts!(Timestamp TimeDelta);
