//! The snapshot of a set's matcher: its stream, and the snapshot of each rule by name.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Rule, Stream, Streaming};
use crate::codec::{Encoded, Mender};
use crate::image::Error;
use crate::matcher::Matcher;
use crate::pattern::{Pattern, Saved};
use crate::rules::{Matching, Rules};
use crate::snapshot::envelope::{Subject, seal};
use crate::snapshot::saving::SavedStates;
use crate::stateful::StatefulMatcher;
use crate::storage::Storage;
use crate::values::Table;

#[derive(Serialize, Deserialize)]
pub(super) struct SetImage {
    pub(super) stream: Stream<SavedEvent>,
    pub(super) rules: SavedRules,
    /// A key starts with the name of its rule.
    pub(super) states: SavedStates,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SavedRules {
    pub(super) snapshots: BTreeMap<String, ByteBuf>,
    /// For a rule that does not read one yet.
    pub(super) tables: BTreeMap<String, Table>,
    /// The time of the last event that has a blank.
    pub(super) blanks_until: Option<i128>,
}

impl SavedRules {
    pub fn add<P>(&mut self, rule: &Rule<P>) -> Result<(), Error>
    where
        P: Pattern<Event: Serialize + DeserializeOwned>,
    {
        self.insert(P::NAME, rule.matcher.snapshot()?);
        self.blanks_until = self.blanks_until.max(rule.blanks_until());
        rule.pattern().save_params(|name, value| {
            if let Saved::Table(table) = value {
                self.tables.insert(name.into(), table.clone());
            }
        });
        Ok(())
    }

    pub fn insert(&mut self, name: &str, snapshot: Vec<u8>) {
        self.snapshots.insert(name.into(), snapshot.into());
    }

    pub fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        self.snapshots.remove(name).map(ByteBuf::into_vec)
    }
}

/// With the name of its type, so that a set can gain or lose types.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedEvent(String, Encoded);

impl SavedEvent {
    pub fn new(name: &str, event: &(impl Serialize + DeserializeOwned)) -> Result<Self, Error> {
        Ok(Self(name.into(), Encoded::checked(event)?.0))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Also gives the fields that got a blank.
    pub fn open<E: DeserializeOwned>(&self) -> Result<(E, Vec<String>), Error> {
        let (event, filled) = Mender::default().decode(&self.1)?;
        Ok((event, filled.into_iter().map(String::from).collect()))
    }

    pub fn unknown(&self) -> Error {
        Error::Unsuitable(format!(
            "the snapshot holds an event `{}` that waits to be matched, but no rule is on that",
            self.0
        ))
    }
}

pub trait SaveSet: Rules {
    fn save_rules(&self) -> Result<SavedRules, Error>;

    fn save_event(&self, event: &Self::Event) -> Result<SavedEvent, Error>;

    /// The event that can still be taken back.
    fn save_first(&self) -> Result<Option<SavedEvent>, Error>;
}

fn image<R, S, C>(matcher: &Matcher<R, S, C>, states: SavedStates) -> Result<SetImage, Error>
where
    R: SaveSet<Engine<S>: Streaming<R>>,
    S: Storage,
{
    let rules = matcher.engine.rules();
    let mut stream = matcher.__stream().map(|event| rules.save_event(event))?;
    (stream.first, stream.counts) = (rules.save_first()?, matcher.__counts());
    Ok(SetImage { stream, rules: rules.save_rules()?, states })
}

pub fn save_set<R, S, C>(matcher: &Matcher<R, S, C>) -> Result<Vec<u8>, Error>
where
    R: SaveSet<Engine<S>: Streaming<R>>,
    S: Storage,
{
    seal(Subject::SetMatcher, &image(matcher, Vec::new())?)
}

pub fn save_set_with_state<R, T, S, C>(
    matcher: &StatefulMatcher<R, T, S, C>,
) -> Result<Vec<u8>, Error>
where
    R: SaveSet<Engine<S>: Streaming<R>>,
    T: Serialize + DeserializeOwned,
    S: Storage,
{
    seal(Subject::SetMatcher, &image(&matcher.matcher, matcher.states.saved()?)?)
}

/// Gives a set its `Save` and `Restore`. A blanket implementation would overlap that for patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __storable_set {
    ($set:ty) => {
        impl $crate::snapshot::Save for $set
        where
            for<'any> $set: $crate::__private::set::SaveSet,
        {
            fn __save<S: $crate::Storage, C>(
                matcher: &$crate::Matcher<Self, S, C>,
            ) -> ::core::result::Result<$crate::__private::Vec<u8>, $crate::snapshot::Error> {
                $crate::__private::set::save_set(matcher)
            }

            fn __save_with_state<
                T: $crate::__private::serde::Serialize
                    + $crate::__private::serde::de::DeserializeOwned,
                S: $crate::Storage,
                C,
            >(
                matcher: &$crate::StatefulMatcher<Self, T, S, C>,
            ) -> ::core::result::Result<$crate::__private::Vec<u8>, $crate::snapshot::Error> {
                $crate::__private::set::save_set_with_state(matcher)
            }
        }

        impl $crate::snapshot::Restore for $set
        where
            for<'any> $set: $crate::__private::set::RestoreSet,
        {
            fn __restore<S: $crate::Storage, C>(
                matcher: &mut $crate::Matcher<Self, S, C>,
                snapshot: &[u8],
                restoring: $crate::__private::Restoring<'_, '_, Self>,
            ) -> ::core::result::Result<(), $crate::snapshot::Error> {
                $crate::__private::set::restore_set(matcher, snapshot, restoring)
            }

            fn __restore_with_state<
                T: $crate::__private::serde::de::DeserializeOwned,
                S: $crate::Storage,
                C,
            >(
                matcher: &mut $crate::StatefulMatcher<Self, T, S, C>,
                snapshot: &[u8],
                restoring: $crate::__private::RestoringStates<'_, '_, Self, T>,
            ) -> ::core::result::Result<(), $crate::snapshot::Error> {
                $crate::__private::set::restore_set_with_state(matcher, snapshot, restoring)
            }
        }
    };
}
