//! Splitting and merging the snapshots of one pattern by key.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{Subject, open, seal};
use super::saving::seal_image;
use crate::codec::Encoded;
use crate::image::{Counts, Error, Image, Leap, SavedRuns};
use crate::leap::Support;
use crate::pattern::{Pattern, Saved, owned_key, routes_of};
use crate::run::Route;
use crate::time::Timestamp;
use crate::values::Scalar;

type Whole<P> = Image<<P as Pattern>::Event>;

/// How a pattern's events stand in its snapshots.
pub(crate) trait Form<P: Pattern> {
    fn open(&self, pattern: &P, snapshot: &[u8]) -> Result<Whole<P>, Error>;

    fn seal(&self, pattern: &P, image: Whole<P>) -> Result<Vec<u8>, Error>;
}

/// By their own serde traits.
pub(crate) struct OwnForm;

impl<P: Pattern<Event: Serialize + DeserializeOwned>> Form<P> for OwnForm {
    fn open(&self, pattern: &P, snapshot: &[u8]) -> Result<Whole<P>, Error> {
        let image: Image<Encoded> = open(Subject::Matcher(pattern.fingerprint()), snapshot)?;
        image.map_events(|event| event.decode())
    }

    fn seal(&self, pattern: &P, image: Whole<P>) -> Result<Vec<u8>, Error> {
        seal_image(pattern, image)
    }
}

/// As a `W`, for events that are declared at run time.
pub struct Converted<'a, E, W> {
    pub load: &'a dyn Fn(W) -> Result<E, Error>,
    pub save: fn(&E) -> W,
}

impl<P: Pattern, W: Serialize + DeserializeOwned> Form<P> for Converted<'_, P::Event, W> {
    fn open(&self, pattern: &P, snapshot: &[u8]) -> Result<Whole<P>, Error> {
        open::<Image<W>>(Subject::Matcher(pattern.fingerprint()), snapshot)?.map_events(self.load)
    }

    fn seal(&self, pattern: &P, image: Whole<P>) -> Result<Vec<u8>, Error> {
        seal(Subject::Matcher(pattern.fingerprint()), &image.map_events(|it| Ok((self.save)(&it)))?)
    }
}

impl<E, W: Serialize + DeserializeOwned> Converted<'_, E, W> {
    /// For a rule of a set, whose snapshot has no handler's state.
    pub fn split<P: Pattern<Event = E>>(
        &self,
        pattern: &P,
        snapshot: &[u8],
        parts: usize,
        part_of: impl Fn(&E, Route) -> usize,
    ) -> Result<Vec<Vec<u8>>, Error> {
        split((pattern, self), snapshot, parts, part_of, |_| None)
    }

    pub fn merge<P: Pattern<Event = E>>(
        &self,
        pattern: &P,
        snapshots: &[&[u8]],
        watermarks: Watermarks,
    ) -> Result<Merged, Error> {
        merge((pattern, self), snapshots, watermarks)
    }
}

/// What a merge asks of the watermarks.
#[derive(Clone, Copy, PartialEq)]
pub enum Watermarks {
    Equal,
    /// The greatest counts. A set moves that of a rule on only when it has something for it to do.
    Greatest,
}

pub struct Merged {
    pub snapshot: Vec<u8>,
    pub watermark: i128,
    /// When its earliest held match completed.
    pub held: Option<i128>,
}

pub fn checked_part(part: usize, parts: usize) -> Result<usize, Error> {
    if part < parts {
        return Ok(part);
    }
    Err(Error::Unsuitable(format!("a key was sent to part {part}, but there are only {parts}")))
}

pub fn no_parts() -> Error {
    Error::Unsuitable("a snapshot cannot be split into no parts".into())
}

pub fn no_snapshot() -> Error {
    Error::Unsuitable("there is no snapshot to merge".into())
}

pub(crate) fn lost_key() -> Error {
    Error::Unsuitable(
        "the key of a handler's state cannot be made again, as that of a type of your own cannot"
            .into(),
    )
}

pub(crate) fn two_suspects() -> Error {
    Error::Unsuitable("two snapshots have an event whose date awaits the next event; push more events, or advance each matcher to that date".into())
}

pub(crate) fn different_watermarks(watermarks: [i128; 2]) -> Error {
    let [one, other] = watermarks.map(|nanos| match Timestamp::from_nanos(nanos) {
        Timestamp::MIN => "that before any event".into(),
        Timestamp::MAX => "that after `finish`".into(),
        time => format!("{time}"),
    });
    Error::Unsuitable(format!(
        "the snapshots have different watermarks, {one} and {other}; advance each matcher to the greatest before its snapshot"
    ))
}

fn read<P: Pattern>(
    (pattern, form): (&P, &impl Form<P>),
    snapshot: &[u8],
) -> Result<Whole<P>, Error> {
    let mut image = form.open(pattern, snapshot)?;
    image.runs.check(pattern)?;
    // A first event can be taken back only by a matcher that has seen no other.
    if let Some(leap) = image.leap.as_mut().filter(|leap| leap.support == Support::First) {
        (leap.support, leap.first) = (Support::Sparse, None);
    }
    Ok(image)
}

pub(crate) fn split<P: Pattern>(
    (pattern, form): (&P, &impl Form<P>),
    snapshot: &[u8],
    parts: usize,
    part_of: impl Fn(&P::Event, Route) -> usize,
    part_of_state: impl Fn(&[Saved<'_>]) -> Option<usize>,
) -> Result<Vec<Vec<u8>>, Error> {
    let Image { head, counts, runs, buffered, states, leap } = read((pattern, form), snapshot)?;
    let part_of = |event: &P::Event, route| checked_part(part_of(event, route), parts);
    // An event without a key changes nothing but a count, wherever it goes.
    let part_of_event = |event: &P::Event| {
        let mut each = routes_of(pattern, event).map(|route| part_of(event, route));
        let first = each.next().unwrap_or(Ok(0))?;
        each.all(|part| part == Ok(first)).then_some(first).ok_or_else(|| {
            Error::Unsuitable(
                "an event has keys in two parts; split only by what `key` gives, and not by `by`"
                    .into(),
            )
        })
    };
    let empty = |_| Whole::<P> {
        head: head.clone(),
        counts: Counts::default(),
        runs: SavedRuns::default(),
        buffered: Vec::new(),
        states: Vec::new(),
        leap: None,
    };
    let mut images = Vec::from_iter((0..parts).map(empty));
    images.first_mut().ok_or_else(no_parts)?.counts = counts;

    for (image, runs) in images.iter_mut().zip(runs.split(parts, part_of)?) {
        image.runs = runs;
    }
    for entry in buffered {
        images[part_of_event(&entry.1)?].buffered.push(entry);
    }
    if let Some(leap) = leap {
        let suspect = leap.suspect.as_ref().map(|(_, event)| part_of_event(event));
        let part = suspect.transpose()?.unwrap_or(0);
        images[part].leap = Some(leap);
    }
    for state in states {
        let key = Vec::from_iter(state.0.iter().map(Scalar::borrowed));
        let part = checked_part(part_of_state(&key).ok_or_else(lost_key)?, parts)?;
        images[part].states.push(state);
    }
    images.into_iter().map(|image| form.seal(pattern, image)).collect()
}

pub(crate) fn merge<P: Pattern>(
    (pattern, form): (&P, &impl Form<P>),
    snapshots: impl IntoIterator<Item = impl AsRef<[u8]>>,
    watermarks: Watermarks,
) -> Result<Merged, Error> {
    let (mut owners, mut whole) = (BTreeMap::new(), None::<Whole<P>>);
    for (number, snapshot) in snapshots.into_iter().enumerate() {
        let mut part = read((pattern, form), snapshot.as_ref())?;
        if let (Some(Image { head, .. }), Watermarks::Greatest) = (&mut whole, watermarks) {
            head.watermark = head.watermark.max(part.head.watermark);
            part.head.watermark = head.watermark;
        }
        let buffered = part
            .buffered
            .iter()
            .flat_map(|(_, it)| routes_of(pattern, it).map(move |route| (it, route)));
        let events = part.runs.routed().chain(buffered);
        for key in events
            .map(|(event, route)| owned_key(pattern, event, Some(route)))
            .chain(part.states.iter().map(|it| it.0.clone()))
        {
            let owner = *owners.entry(key).or_insert(number);
            if owner != number {
                return Err(Error::Unsuitable(format!(
                    "the snapshots {owner} and {number} have a key in common"
                )));
            }
        }
        match &mut whole {
            Some(whole) => append(whole, part)?,
            None => whole = Some(part),
        }
    }
    let mut whole = whole.ok_or_else(no_snapshot)?;

    // Stable sorts, which keep the order within each key.
    whole.runs.sort_by_start(|(time, ..)| *time);
    whole.buffered.sort_by(|one, other| {
        one.0.cmp(&other.0).then_with(|| pattern.tie_order(&one.1, &other.1))
    });
    let (watermark, held) =
        (whole.head.watermark, whole.runs.runs.iter().filter_map(|run| Some(run.held?.0)).min());
    Ok(Merged { snapshot: form.seal(pattern, whole)?, watermark, held })
}

fn append<E>(whole: &mut Image<E>, mut part: Image<E>) -> Result<(), Error> {
    let (ours, theirs) = (&mut whole.head, &part.head);
    if (ours.watermark, ours.finished) != (theirs.watermark, theirs.finished) {
        return Err(different_watermarks([ours.watermark, theirs.watermark]));
    }
    if ours.params != theirs.params {
        return Err(Error::Unsuitable("the snapshots have different parameters".into()));
    }
    ours.newest = ours.newest.max(theirs.newest);
    for (field, &until) in &theirs.blanks {
        let known = ours.blanks.entry(field.clone()).or_insert(until);
        *known = until.max(*known);
    }
    let has_suspect = |leap: &Option<Leap<E>>| leap.as_ref().is_some_and(|it| it.suspect.is_some());
    if !has_suspect(&whole.leap) {
        whole.leap = part.leap.or(whole.leap.take());
    } else if has_suspect(&part.leap) {
        return Err(two_suspects());
    }

    for (count, more) in whole.counts.each().into_iter().zip(part.counts.each()) {
        *count = count.saturating_add(*more);
    }

    whole.runs.append(part.runs);
    whole.buffered.append(&mut part.buffered);
    whole.states.append(&mut part.states);
    Ok(())
}
