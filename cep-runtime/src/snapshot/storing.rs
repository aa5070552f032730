//! `snapshot` and `restore`, for a pattern or a set.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::restoring::{Anew, Restoring, RestoringStates};

use crate::image::Error;
use crate::matcher::Matcher;
use crate::pattern::Pattern;
use crate::rules::Rules;
use crate::stateful::{KeyState, StatefulMatcher, States};
use crate::storage::Storage;

/// Rules whose matcher can be saved. For generated code that takes events with `Serialize` and
/// `Deserialize`, since each is read back as a check.
pub trait Save: Rules {
    #[doc(hidden)]
    fn __save<S: Storage, C>(matcher: &Matcher<Self, S, C>) -> Result<Vec<u8>, Error>;

    #[doc(hidden)]
    fn __save_with_state<T: Serialize + DeserializeOwned, S: Storage, C>(
        matcher: &StatefulMatcher<Self, T, S, C>,
    ) -> Result<Vec<u8>, Error>;
}

/// Rules whose matcher can be restored. For generated code that takes events with `Deserialize`.
pub trait Restore: Rules {
    #[doc(hidden)]
    fn __restore<S: Storage, C>(
        matcher: &mut Matcher<Self, S, C>,
        snapshot: &[u8],
        restoring: Restoring<'_, '_, Self>,
    ) -> Result<(), Error>;

    #[doc(hidden)]
    fn __restore_with_state<T: DeserializeOwned, S: Storage, C>(
        matcher: &mut StatefulMatcher<Self, T, S, C>,
        snapshot: &[u8],
        restoring: RestoringStates<'_, '_, Self, T>,
    ) -> Result<(), Error>;
}

impl<P: Pattern<Event: Serialize + DeserializeOwned>> Save for P {
    fn __save<S: Storage, C>(matcher: &Matcher<P, S, C>) -> Result<Vec<u8>, Error> {
        matcher.snapshot_with(Vec::new())
    }

    fn __save_with_state<T: Serialize + DeserializeOwned, S: Storage, C>(
        matcher: &StatefulMatcher<P, T, S, C>,
    ) -> Result<Vec<u8>, Error> {
        matcher.matcher.snapshot_with(matcher.states.saved()?)
    }
}

impl<P: Pattern<Event: DeserializeOwned>> Restore for P {
    fn __restore<S: Storage, C>(
        matcher: &mut Matcher<P, S, C>,
        snapshot: &[u8],
        restoring: Restoring<'_, '_, P>,
    ) -> Result<(), Error> {
        check_name(&matcher.engine.core.pattern, restoring.anew)?;
        matcher.restore_pattern(snapshot, restoring)
    }

    fn __restore_with_state<T: DeserializeOwned, S: Storage, C>(
        matcher: &mut StatefulMatcher<P, T, S, C>,
        snapshot: &[u8],
        RestoringStates { anew, sink }: RestoringStates<'_, '_, P, T>,
    ) -> Result<(), Error> {
        let mut states = States::new(matcher.states.lifetime);
        let (matcher, old) = (&mut matcher.matcher, &mut matcher.states);
        check_name(&matcher.engine.core.pattern, anew)?;
        matcher.restore_with_states(snapshot, (anew, &mut states), sink)?;
        *old = states;
        Ok(())
    }
}

fn check_name(pattern: &impl Pattern, anew: Anew<'_>) -> Result<(), Error> {
    anew.check([pattern.name()].into_iter())
}

impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    /// The whole state: runs, held matches, windows, mutes, buffered events, the watermark, parameters,
    /// tables and counts.
    /// It does not hold what the [`Builder`](crate::Builder) sets.
    ///
    /// # Errors
    ///
    /// If an event could not be restored as the rules see it, or a parameter holds a variant that its enum's declaration
    /// leaves out.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error>
    where
        P: Save,
    {
        P::__save(self)
    }

    /// Replaces the whole state with that of a snapshot, from any kind of storage. The matcher keeps
    /// its limits, its clock, its handling of time, and the parameters and tables that have been set.
    ///
    /// If the rules have been edited, each run is tried again, and those that no longer fit are counted
    /// as [abandoned](crate::Stats::abandoned). [`restore_with`](Self::restore_with) shows them.
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of this pattern, hold more than the limits allow, or
    /// hold a handler's state, and if a saved run could be wrong under an [edit](Error::Edited).
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error>
    where
        P: Restore,
    {
        P::__restore(self, snapshot, Restoring { anew: Anew::default(), sink: None })
    }

    /// [`restore`](Self::restore), but the rules that `anew` names start without runs, windows and mutes,
    /// however they have changed.
    ///
    /// The sink gets each run of the others that no longer fits, as
    /// [`Abandoned`](crate::Output::Abandoned), and the matches that were held behind those.
    ///
    /// # Errors
    ///
    /// As for `restore`, and if a name is not known. The sink has then got nothing.
    pub fn restore_with(
        &mut self,
        snapshot: &[u8],
        anew: &[&str],
        mut sink: impl FnMut(P::Output<'_>),
    ) -> Result<(), Error>
    where
        P: Restore,
    {
        let anew = Anew { rules: anew, only_if_refused: false };
        P::__restore(self, snapshot, Restoring { anew, sink: Some(&mut sink) })
    }
}

impl<P: Rules, T, S: Storage, C> StatefulMatcher<P, T, S, C> {
    /// [`Matcher::snapshot`], with each key's state.
    ///
    /// # Errors
    ///
    /// As for that, and if a state could not be restored.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error>
    where
        P: Save,
        T: Serialize + DeserializeOwned,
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
        P::__restore_with_state(
            self,
            snapshot,
            RestoringStates { anew: Anew::default(), sink: None },
        )
    }

    /// [`Matcher::restore_with`]. A rule that starts anew loses its keys' state too.
    ///
    /// # Errors
    ///
    /// As for that and for [`restore`](Self::restore).
    pub fn restore_with(
        &mut self,
        snapshot: &[u8],
        anew: &[&str],
        mut sink: impl FnMut(P::Output<'_>, KeyState<'_, T>),
    ) -> Result<(), Error>
    where
        P: Restore,
        T: DeserializeOwned,
    {
        let anew = Anew { rules: anew, only_if_refused: false };
        P::__restore_with_state(self, snapshot, RestoringStates { anew, sink: Some(&mut sink) })
    }
}
