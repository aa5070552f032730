use alloc::string::String;
use alloc::vec::Vec;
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
    /// It is of a pattern that has no name in common with this one. Or the pattern has changed, and the
    /// snapshot is of a release that did not describe it.
    OtherPattern,
    /// The pattern has changed in a way under which a saved run could be wrong.
    Edited {
        /// Its name.
        pattern: String,
        /// Each change that stands in the way, in words.
        changes: Vec<String>,
    },
    /// It holds a pattern that the set no longer has, and that was not named to be given up.
    Removed {
        /// Its name.
        pattern: String,
    },
    /// It holds more than this limit of the matcher allows.
    TooLarge(Limit),
    /// An event, a handler's state or a parameter could not be written or read. The text says why.
    Value(String),
    /// It is sound, but cannot be used in this way. The text says why.
    Unsuitable(String),
}

impl Error {
    pub(crate) fn misdated() -> Self {
        Self::Value("an event's time is not the one that it was saved with".into())
    }

    pub(crate) fn needs_state() -> Self {
        Self::Unsuitable(
            "the snapshot holds a handler's state; call `with_state` before `restore`".into(),
        )
    }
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
            Self::Edited { pattern, changes } => write!(
                f,
                "the runs of `{pattern}` cannot be carried over its edit: {}",
                changes.join("; ")
            ),
            Self::Removed { pattern } => {
                write!(f, "the snapshot holds the pattern `{pattern}`, which is not loaded")
            }
            Self::TooLarge(limit) => write!(f, "the snapshot does not fit the matcher: {limit}"),
            Self::Value(why) => write!(f, "a value does not fit the snapshot: {why}"),
            Self::Unsuitable(why) => f.write_str(why),
        }
    }
}

impl core::error::Error for Error {}
