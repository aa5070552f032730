//! `snapshot` and `restore`, for a pattern or a set.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::image::Error;
use crate::matcher::Matcher;
use crate::pattern::Pattern;
use crate::rules::Rules;
use crate::stateful::StatefulMatcher;
use crate::storage::Storage;

/// Rules whose matcher can be saved. For generated code that takes events with `Serialize`.
pub trait Save: Rules {
    #[doc(hidden)]
    fn __save<S: Storage, C>(matcher: &Matcher<Self, S, C>) -> Result<Vec<u8>, Error>;

    #[doc(hidden)]
    fn __save_with_state<T: Serialize, S: Storage, C>(
        matcher: &StatefulMatcher<Self, T, S, C>,
    ) -> Result<Vec<u8>, Error>;
}

/// Rules whose matcher can be restored. For generated code that takes events with `Deserialize`.
pub trait Restore: Rules {
    #[doc(hidden)]
    fn __restore<S: Storage, C>(
        matcher: &mut Matcher<Self, S, C>,
        snapshot: &[u8],
    ) -> Result<(), Error>;

    #[doc(hidden)]
    fn __restore_with_state<T: DeserializeOwned, S: Storage, C>(
        matcher: &mut StatefulMatcher<Self, T, S, C>,
        snapshot: &[u8],
    ) -> Result<(), Error>;
}

impl<P: Pattern<Event: Serialize>> Save for P {
    fn __save<S: Storage, C>(matcher: &Matcher<P, S, C>) -> Result<Vec<u8>, Error> {
        matcher.__snapshot_as(|event| event)
    }

    fn __save_with_state<T: Serialize, S: Storage, C>(
        matcher: &StatefulMatcher<P, T, S, C>,
    ) -> Result<Vec<u8>, Error> {
        matcher.snapshot_of_pattern()
    }
}

impl<P: Pattern<Event: DeserializeOwned>> Restore for P {
    fn __restore<S: Storage, C>(
        matcher: &mut Matcher<P, S, C>,
        snapshot: &[u8],
    ) -> Result<(), Error> {
        matcher.__restore_from(snapshot, Ok)
    }

    fn __restore_with_state<T: DeserializeOwned, S: Storage, C>(
        matcher: &mut StatefulMatcher<P, T, S, C>,
        snapshot: &[u8],
    ) -> Result<(), Error> {
        matcher.restore_pattern(snapshot)
    }
}

impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    /// The whole state: runs, held matches, windows, mutes, buffered events, the watermark, parameters,
    /// tables and counts.
    /// It does not hold what the [`Builder`](crate::Builder) sets.
    ///
    /// # Errors
    ///
    /// If an event does not serialise, or a parameter holds a variant that its enum's declaration
    /// leaves out.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error>
    where
        P: Save,
    {
        P::__save(self)
    }

    /// Replaces the whole state with that of a snapshot, from any kind of storage. The matcher keeps
    /// its limits, its clock and its handling of time.
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of this pattern, hold more than the limits allow, have
    /// another value for a [fixed](crate::Builder::fix) parameter, or hold a handler's state.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error>
    where
        P: Restore,
    {
        P::__restore(self, snapshot)
    }
}

impl<P: Rules, T, S: Storage, C> StatefulMatcher<P, T, S, C> {
    /// [`Matcher::snapshot`], with each key's state.
    ///
    /// # Errors
    ///
    /// As for that, and if a state does not serialise.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error>
    where
        P: Save,
        T: Serialize,
    {
        P::__save_with_state(self)
    }

    /// [`Matcher::restore`], with each key's state. A value keeps the expiry that it was saved with.
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of this pattern, hold more than the limits allow, or hold
    /// a state that is not a `T`.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error>
    where
        P: Restore,
        T: DeserializeOwned,
    {
        P::__restore_with_state(self, snapshot)
    }
}
