use alloc::string::String;
use core::fmt;

use crate::storage::Limit;

/// The version of the format that this release writes.
pub(crate) const VERSION: u16 = 2;

/// Why a snapshot could not be made or used. No matcher has then been changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not begin as a snapshot does.
    NotASnapshot,
    /// Its end is missing.
    Cut,
    /// Its checksum is wrong, or it contradicts itself.
    Damaged,
    /// A later release wrote it, in this version of the format.
    NewerVersion(u16),
    /// It is of a pattern with another meaning, or whose event has other fields.
    OtherPattern,
    /// It holds more than this limit of the matcher allows.
    TooLarge(Limit),
    /// An event, a handler's state or a parameter could not be written or read. The text says why.
    Value(String),
    /// It is sound, but cannot be used in this way. The text says why.
    Unsuitable(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASnapshot => f.write_str("this is not a snapshot"),
            Self::Cut => f.write_str("the end of the snapshot is missing"),
            Self::Damaged => f.write_str("the snapshot is damaged"),
            Self::NewerVersion(version) => write!(
                f,
                "the snapshot is in version {version} of the format, and this release reads up to version {VERSION}"
            ),
            Self::OtherPattern => f.write_str(
                "the snapshot is of another pattern, or the pattern or its event has changed",
            ),
            Self::TooLarge(limit) => write!(f, "the snapshot does not fit the matcher: {limit}"),
            Self::Value(why) => write!(f, "a value does not fit the snapshot: {why}"),
            Self::Unsuitable(why) => f.write_str(why),
        }
    }
}

impl core::error::Error for Error {}
