//! The snapshot of a set's matcher: its stream, and the snapshot of each rule by name.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{AnyRule, Rule, Stream, Streaming};
use crate::image::Error;
use crate::matcher::Matcher;
use crate::pattern::{OwnedKey, Pattern};
use crate::rules::{Matching, Rules, Setup};
use crate::snapshot::envelope::{Subject, open, seal};
use crate::stateful::{StatefulMatcher, States};
use crate::storage::{Limit, Storage};
use crate::time::Timestamp;

#[derive(Serialize, Deserialize)]
pub(super) struct SetImage<T> {
    pub(super) stream: Stream<SavedEvent>,
    pub(super) rules: SavedRules,
    /// A key starts with the name of its rule.
    pub(super) states: Vec<(OwnedKey, i128, T)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedRules(pub(super) BTreeMap<String, ByteBuf>);

impl SavedRules {
    pub fn insert(&mut self, name: &str, snapshot: Vec<u8>) {
        self.0.insert(name.into(), snapshot.into());
    }

    pub fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        self.0.remove(name).map(ByteBuf::into_vec)
    }
}

/// With the name of its type, so that a set can gain or lose types.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedEvent(String, ByteBuf);

impl SavedEvent {
    pub fn new(name: &str, event: &impl Serialize) -> Result<Self, Error> {
        Ok(Self(name.into(), seal(Subject::Event, event)?.into()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn open<E: DeserializeOwned>(&self) -> Result<E, Error> {
        open(Subject::Event, &self.1)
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

pub trait RestoreSet: Rules {
    /// The same rules, with the state that it takes out of `saved`.
    fn restored(&self, saved: &mut SavedRules, setup: Setup) -> Result<Self, Error>;

    fn load_event(&self, saved: &SavedEvent) -> Result<Self::Event, Error>;
}

/// A rule that the snapshot lacks stays as it is.
pub fn restore_rule<P>(
    rule: &mut Rule<P>,
    saved: &mut SavedRules,
    setup: Setup,
) -> Result<(), Error>
where
    P: Pattern<Event: DeserializeOwned>,
{
    rule.set_up(setup);
    match saved.take(P::NAME).map_or(Ok(()), |snapshot| rule.matcher.restore(&snapshot)) {
        Err(Error::OtherPattern) => Err(Error::Unsuitable(format!(
            "the snapshot is of another pattern: `{}` or its event has changed",
            P::NAME
        ))),
        outcome => outcome,
    }
}

fn image<R, S, C, T>(
    matcher: &Matcher<R, S, C>,
    states: Vec<(OwnedKey, i128, T)>,
) -> Result<SetImage<T>, Error>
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
    seal(Subject::SetMatcher, &image::<_, _, _, ()>(matcher, Vec::new())?)
}

pub fn save_set_with_state<R, T, S, C>(
    matcher: &StatefulMatcher<R, T, S, C>,
) -> Result<Vec<u8>, Error>
where
    R: SaveSet<Engine<S>: Streaming<R>>,
    T: Serialize,
    S: Storage,
{
    let states = matcher
        .states
        .values
        .iter()
        .map(|(key, (expiry, value))| (key.clone(), expiry.as_nanos(), value));
    seal(Subject::SetMatcher, &image(&matcher.matcher, states.collect())?)
}

/// Makes sure that a matcher of these rules can resume a stream.
pub fn check_stream<R: Rules>(
    rules: &R,
    stream: &Stream<R::Event>,
    setup: Setup,
) -> Result<(), Error> {
    let Stream { watermark, suspect, buffered, counts, .. } = stream;
    let has_its_time =
        |(time, event): &(i128, _)| rules.__time(event) == Some(Timestamp::from_nanos(*time));
    let accounted = counts.late.saturating_add(counts.rejected).saturating_add(stream.pending());
    if buffered.len() > setup.limits.buffered as usize {
        Err(Error::TooLarge(Limit::Buffered))
    } else if !buffered.iter().chain(suspect).all(has_its_time) {
        Err(Error::Value("an event's time is not the one that it was saved with".into()))
    } else if buffered.iter().any(|it| it.0 < *watermark)
        || accounted > counts.events
        || counts.events >= 1 << 62
    {
        Err(Error::Damaged)
    } else {
        Ok(())
    }
}

fn rebuild<R, S, C>(
    matcher: &mut Matcher<R, S, C>,
    stream: Stream<SavedEvent>,
    mut saved: SavedRules,
) -> Result<(), Error>
where
    R: RestoreSet<Engine<S>: Streaming<R>>,
    S: Storage,
{
    let setup = matcher.engine.setup();
    let rules = matcher.engine.rules().restored(&mut saved, setup)?;
    if let Some(name) = saved.0.keys().next() {
        return Err(Error::Unsuitable(format!(
            "the snapshot holds the pattern `{name}`, which is not in this set"
        )));
    }
    let stream = stream.map(|event| rules.load_event(&event))?;
    check_stream(&rules, &stream, setup)?;
    matcher.engine = Matching::new(rules, setup);
    matcher.__resume(stream);
    Ok(())
}

pub fn restore_set<R, S, C>(matcher: &mut Matcher<R, S, C>, snapshot: &[u8]) -> Result<(), Error>
where
    R: RestoreSet<Engine<S>: Streaming<R>>,
    S: Storage,
{
    let SetImage::<IgnoredAny> { stream, rules, states } = open(Subject::SetMatcher, snapshot)?;
    if !states.is_empty() {
        return Err(Error::Unsuitable(
            "the snapshot holds a handler's state; call `with_state` before `restore`".into(),
        ));
    }
    rebuild(matcher, stream, rules)
}

pub fn restore_set_with_state<R, T, S, C>(
    matcher: &mut StatefulMatcher<R, T, S, C>,
    snapshot: &[u8],
) -> Result<(), Error>
where
    R: RestoreSet<Engine<S>: Streaming<R>>,
    T: DeserializeOwned,
    S: Storage,
{
    let SetImage { stream, rules, states } = open(Subject::SetMatcher, snapshot)?;
    rebuild(&mut matcher.matcher, stream, rules)?;
    matcher.states = States::new(matcher.states.lifetime);
    for (key, expiry, value) in states {
        matcher.states.insert(key, Timestamp::from_nanos(expiry), value);
    }
    Ok(())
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

            fn __save_with_state<T: $crate::__private::serde::Serialize, S: $crate::Storage, C>(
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
            ) -> ::core::result::Result<(), $crate::snapshot::Error> {
                $crate::__private::set::restore_set(matcher, snapshot)
            }

            fn __restore_with_state<
                T: $crate::__private::serde::de::DeserializeOwned,
                S: $crate::Storage,
                C,
            >(
                matcher: &mut $crate::StatefulMatcher<Self, T, S, C>,
                snapshot: &[u8],
            ) -> ::core::result::Result<(), $crate::snapshot::Error> {
                $crate::__private::set::restore_set_with_state(matcher, snapshot)
            }
        }
    };
}
