//! Fitting a snapshot to the pattern that restores it: as it is, carried over an edit, or anew.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;

use super::envelope::open_matcher;
use super::fields::checksums;
use super::params::Choice;

use crate::codec::{Encoded, Mender};
use crate::edit::{Blanks, Description, Edit, Field, Version, compare};
use crate::image::{Error, Image, SavedRuns};
use crate::leap::Support;
use crate::matcher::Matcher;

use crate::output::Output;
use crate::pattern::Pattern;
use crate::rules::Rules;
use crate::set::SetSink;
use crate::stateful::{KeyState, States};
use crate::storage::Storage;
use crate::time::Timestamp;

/// The rules that are to start anew.
#[derive(Clone, Copy, Default)]
pub struct Anew<'a> {
    pub rules: &'a [&'a str],
    /// Whether one of them still goes on where it can. A setting that stays in force needs that.
    pub only_if_refused: bool,
}

/// How to restore the rules `R`.
pub struct Restoring<'a, 's, R: Rules> {
    pub anew: Anew<'a>,
    /// Without one, runs that no longer fit are only counted.
    pub sink: Option<&'a mut SetSink<'s, R>>,
}

/// The same, with a state for each key.
pub struct RestoringStates<'a, 's, R: Rules, T> {
    pub anew: Anew<'a>,
    pub sink: Option<StatefulSink<'a, 's, R, T>>,
}

type StatefulSink<'a, 's, R, T> =
    &'a mut (dyn FnMut(<R as Rules>::Output<'_>, KeyState<'_, T>) + 's);

/// What the restore of one pattern has to know of the world around it.
#[derive(Clone, Copy, Default)]
pub struct Terms<'a> {
    pub anew: Anew<'a>,
    /// The functions that are not those of the saved pattern.
    pub replaced: &'a [&'a str],
    /// The events that wait for it in its set, each as its time and the fields that got a blank.
    pub waiting: &'a [(i128, Vec<String>)],
}

/// Makes an event of its saved form, which has these fields. Also gives the fields that got a blank.
pub trait Decode<W, E>: FnMut(&W, &[Field<'_>]) -> Result<(E, Vec<String>), Error> {}

impl<W, E, F: FnMut(&W, &[Field<'_>]) -> Result<(E, Vec<String>), Error>> Decode<W, E> for F {}

/// A snapshot that is ready to be loaded.
pub(crate) struct Fitted<E> {
    pub(super) image: Image<E>,
    pub(super) params: Choice,
    pub(super) edit: Option<Edit>,
    pub(crate) is_anew: bool,
}

impl Anew<'_> {
    /// Makes sure that each is among the known ones. A setting that stays may outlast a rule.
    pub fn check<'k>(self, known: impl Iterator<Item = &'k str> + Clone) -> Result<(), Error> {
        match self.rules.iter().find(|name| known.clone().all(|it| it != **name)) {
            Some(name) if !self.only_if_refused => {
                Err(Error::Unsuitable(format!("there is no rule `{name}` to start anew")))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn mending<E: DeserializeOwned>() -> impl Decode<Encoded, E> {
    let mut mender = Mender::default();
    move |saved: &Encoded, _: &[Field<'_>]| {
        let (event, filled) = mender.decode(saved)?;
        Ok((event, filled.into_iter().map(String::from).collect()))
    }
}

impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    pub(super) fn restore_pattern(
        &mut self,
        snapshot: &[u8],
        Restoring { anew, sink }: Restoring<'_, '_, P>,
    ) -> Result<(), Error>
    where
        P::Event: DeserializeOwned,
    {
        let fitted = fit(
            &self.engine.core.pattern,
            snapshot,
            Terms { anew, ..Terms::default() },
            mending(),
        )?;
        if !fitted.image.states.is_empty() {
            return Err(Error::needs_state());
        }
        let losses = self.rebuild(fitted)?;
        self.engine.conclude(losses, { sink }.as_mut().map(|it| it as _));
        Ok(())
    }

    /// Fills `states`, which the sink gets too.
    pub(super) fn restore_with_states<T: DeserializeOwned>(
        &mut self,
        snapshot: &[u8],
        (anew, states): (Anew<'_>, &mut States<T>),
        sink: Option<StatefulSink<'_, '_, P, T>>,
    ) -> Result<(), Error>
    where
        P::Event: DeserializeOwned,
    {
        let mut fitted = fit(
            &self.engine.core.pattern,
            snapshot,
            Terms { anew, ..Terms::default() },
            mending(),
        )?;
        for (key, expiry, value) in core::mem::take(&mut fitted.image.states) {
            states.insert(key, Timestamp::from_nanos(expiry), value.decode()?);
        }
        let (losses, watermark) = (self.rebuild(fitted)?, self.watermark);
        let mut relay = sink.map(|sink| {
            move |output: Output<'_, P>| {
                let state = states.of(&output, watermark);
                sink(output, state)
            }
        });
        self.engine.conclude(losses, relay.as_mut().map(|it| it as _));
        Ok(())
    }
}

pub(crate) fn fit<P: Pattern, W: DeserializeOwned>(
    pattern: &P,
    snapshot: &[u8],
    terms @ Terms { anew, replaced, .. }: Terms<'_>,
    mut decode: impl Decode<W, P::Event>,
) -> Result<Fitted<P::Event>, Error> {
    let own = pattern.description();
    let new = Description::parse(own.as_ref()).expect("the compiler has written it");
    let is_named = anew.rules.contains(&new.name);
    let mut attempt = |is_anew| {
        let (fingerprint, image): (_, Image<W>) = open_matcher(snapshot)?;
        let is_same = fingerprint == pattern.fingerprint();
        let saved = image.head.description.clone();
        let text = saved.as_deref().or(is_same.then_some(own.as_ref()));
        let old = text.map(|it| Description::parse(it).ok_or(Error::Damaged)).transpose()?;
        let is_edited = !is_same || text != Some(own.as_ref()) || !replaced.is_empty();
        match old {
            old if is_anew => start_anew(pattern, image, (old.as_ref(), &new), &mut decode),
            Some(old) => go_on(pattern, image, (&old, &new), (is_edited, terms), &mut decode),
            None => Err(Error::OtherPattern),
        }
    };
    match attempt(is_named && !anew.only_if_refused) {
        Err(Error::OtherPattern | Error::Edited { .. } | Error::Value(_)) if is_named => {
            attempt(true)
        }
        outcome => outcome,
    }
}

fn go_on<P: Pattern, W>(
    pattern: &P,
    image: Image<W>,
    (old, new): (&Description<'_>, &Description<'_>),
    (is_edited, Terms { replaced, waiting, .. }): (bool, Terms<'_>),
    decode: &mut impl Decode<W, P::Event>,
) -> Result<Fitted<P::Event>, Error> {
    let refusal = |changes| match old.is_akin_to(new) {
        true => Error::Edited { pattern: new.name.into(), changes },
        false => Error::OtherPattern,
    };
    let mut params = Choice::new(pattern, &image.head.params, (old, new))?;
    params.edited.extend(replaced.iter().map(|name| format!("fn {name}")));
    let versions = [(old, &params.old), (new, &params.new)];
    let [before, after] = versions.map(|(description, params)| Version { description, params });
    let mut edit = compare(&before, &after, &params.edited).map_err(refusal)?;

    let (mut blanks, mut numbers) = (Blanks::new(old, new, image.head.blanks.clone()), 0..);
    let mut image = image.map_events(|saved| {
        let (event, filled) = decode(&saved, &old.fields)?;
        blanks.note(numbers.next().unwrap_or_default(), &filled);
        Ok(event)
    })?;
    blanks.note_waiting(image.events().count(), waiting);
    // To serde, a field with a new name is one that is missing and one that is not wanted.
    if blanks.is_mended() {
        let (now, mut saved) =
            (checksums(pattern, image.events().map(|it| it.1)), image.head.checksums.iter());
        let differs = |(name, sum): &(&String, &u32)| {
            now.get(*name).is_some_and(|it| it != *sum) && blanks.is_unchanged(name)
        };
        if let Some((name, _)) = saved.find(differs) {
            return Err(Error::Value(format!(
                "the saved events come back with another `{name}`; if serde knew it by another name, give that in `#[serde(alias = \"..\")]`"
            )));
        }
    }
    image.runs.check(pattern)?;
    let is_edited = is_edited || !params.edited.is_empty() || blanks.is_mended();
    if is_edited {
        blanks.check(&image, &mut edit).map_err(refusal)?;
    }
    image.head.blanks = blanks.into_fields(&image);
    Ok(Fitted { image, params, edit: is_edited.then_some(edit), is_anew: false })
}

/// Keeps the counts and the parameters. If the time is the same it keeps the watermark too, and those
/// of the buffered events that the pattern can read.
fn start_anew<P: Pattern, W>(
    pattern: &P,
    mut image: Image<W>,
    (old, new): (Option<&Description<'_>>, &Description<'_>),
    decode: &mut impl Decode<W, P::Event>,
) -> Result<Fitted<P::Event>, Error> {
    let unknown = Description::default();
    let keeps_time = old.is_none_or(|old| old.has_time_of(new));
    let old = old.unwrap_or(&unknown);
    let params = Choice::new(pattern, &image.head.params, (old, new)).unwrap_or_default();
    let (mut blanks, mut kept) = (Blanks::new(old, new, image.head.blanks.clone()), 0);
    let mut keep = |(time, saved): (i128, W)| {
        let decoded = decode(&saved, &old.fields).ok().filter(|(event, filled)| {
            keeps_time
                && pattern.time(event).is_some_and(|it| it.as_nanos() == time)
                && blanks.admit(kept, time, filled)
        });
        kept += usize::from(decoded.is_some());
        image.counts.rejected = image.counts.rejected.saturating_add(decoded.is_none().into());
        Some((time, decoded?.0))
    };
    let mut buffered = Vec::from_iter(image.buffered.into_iter().filter_map(&mut keep));
    let suspect = image.leap.take().and_then(|leap| keep(leap.suspect?));
    buffered.sort_by(|one, other| {
        one.0.cmp(&other.0).then_with(|| pattern.tie_order(&one.1, &other.1))
    });
    image.counts.abandoned = image.counts.abandoned.saturating_add(image.runs.count());
    if !keeps_time && !image.head.finished {
        (image.head.watermark, image.head.newest) =
            (Timestamp::MIN.as_nanos(), Timestamp::MIN.as_nanos());
    }
    let leap = crate::image::Leap { support: Support::Sparse, first: None, suspect };
    let (head, counts, runs) = (image.head, image.counts, SavedRuns::default());
    let mut image = Image { head, counts, runs, buffered, states: Vec::new(), leap: Some(leap) };
    image.head.blanks = blanks.into_fields(&image);
    Ok(Fitted { image, params, edit: None, is_anew: true })
}
