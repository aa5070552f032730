//! Splitting and merging snapshots by key.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{Subject, open};
use super::saving::seal_image;
use crate::builder::initial;
use crate::codec::Encoded;
use crate::image::{Counts, Error, Image, Leap, SavedRuns};
use crate::leap::Support;
use crate::pattern::{Pattern, owned_key, routes_of};
use crate::time::Timestamp;
use crate::values::Scalar;

type Whole<P> = Image<<P as Pattern>::Event>;

fn read<P: Pattern<Event: DeserializeOwned>>(
    pattern: &P,
    snapshot: &[u8],
) -> Result<Whole<P>, Error> {
    let image: Image<Encoded> = open(Subject::Matcher(pattern.fingerprint()), snapshot)?;
    let mut image: Whole<P> = image.map_events(|event| event.decode())?;
    image.runs.check(pattern)?;
    // A first event can be taken back only by a matcher that has seen no other.
    if let Some(leap) = image.leap.as_mut().filter(|leap| leap.support == Support::First) {
        (leap.support, leap.first) = (Support::Sparse, None);
    }
    Ok(image)
}

/// Deals a snapshot's keys out to `parts` snapshots. `part_of` gives a key's part, counted from 0, and
/// has to be the function by which events are routed afterwards.
///
/// Under `by` an event has several keys, so the part may depend only on the parts that `key` gives.
///
/// Each part has the watermark and the parameters. The first has the counts so far.
///
/// # Errors
///
/// If the bytes are not a sound snapshot of `P`, or `part_of` gives `parts` or more.
///
/// # Examples
///
/// ```
/// use cep_runtime::{Matcher, cep, snapshot};
///
/// cep! {
///     #[derive(serde::Serialize, serde::Deserialize)]
///     event Ping { host: u8, at: i64 }
///     pattern Twice on Ping { key host; time at; within 1m; begin pings{2}; }
/// }
///
/// let mut matcher = Matcher::<Twice>::new();
/// (0..6).for_each(|host| matcher.push(Ping { host, at: 0 }, |_| {}));
///
/// let parts = snapshot::split::<Twice>(&matcher.snapshot()?, 3, |host| usize::from(host % 3))?;
/// matcher.restore(&parts[0])?;
/// assert_eq!(matcher.stats().live_keys, 2);
///
/// matcher.restore(&snapshot::merge::<Twice>(parts)?)?;
/// assert_eq!(matcher.stats().live_keys, 6);
/// # Ok::<(), snapshot::Error>(())
/// ```
pub fn split<P>(
    snapshot: &[u8],
    parts: usize,
    part_of: impl Fn(P::Key<'_>) -> usize,
) -> Result<Vec<Vec<u8>>, Error>
where
    P: Pattern<Event: Serialize + DeserializeOwned>,
{
    let pattern = initial::<P>();
    let Image { head, counts, runs, buffered, states, leap } = read(&pattern, snapshot)?;
    let part_of = |key: P::Key<'_>| match part_of(key) {
        part if part < parts => Ok(part),
        part => Err(Error::Unsuitable(format!(
            "a key was sent to part {part}, but there are only {parts}"
        ))),
    };
    // An event without a key changes nothing but a count, wherever it goes.
    let part_of_event = |event: &P::Event| {
        let mut each = routes_of(&pattern, event).map(|route| part_of(pattern.key(event, route)));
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
    images
        .first_mut()
        .ok_or_else(|| Error::Unsuitable("a snapshot cannot be split into no parts".into()))?
        .counts = counts;

    for (image, runs) in
        images.iter_mut().zip(runs.split(parts, |it, route| part_of(pattern.key(it, route)))?)
    {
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
        let part = part_of(P::load_key(&key).ok_or_else(|| Error::Unsuitable("the key of a handler's state cannot be made again, as that of a type of your own cannot".into()))?)?;
        images[part].states.push(state);
    }
    images.into_iter().map(|image| seal_image(&pattern, image)).collect()
}

/// Joins snapshots that have no key in common, and adds up their counts.
///
/// They need the same watermark and parameters. So let every matcher take its events up to one common
/// point of the input, and then [advance](crate::Matcher::advance_to) each to the greatest watermark.
///
/// # Errors
///
/// If one is not a sound snapshot of `P`, or they do not fit together.
pub fn merge<P>(snapshots: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Vec<u8>, Error>
where
    P: Pattern<Event: Serialize + DeserializeOwned>,
{
    let (pattern, mut owners, mut whole) = (initial::<P>(), BTreeMap::new(), None::<Whole<P>>);
    for (number, snapshot) in snapshots.into_iter().enumerate() {
        let part = read(&pattern, snapshot.as_ref())?;
        let buffered = part
            .buffered
            .iter()
            .flat_map(|(_, it)| routes_of(&pattern, it).map(move |route| (it, route)));
        let events = part.runs.routed().chain(buffered);
        for key in events
            .map(|(event, route)| owned_key(&pattern, event, Some(route)))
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
    let mut whole =
        whole.ok_or_else(|| Error::Unsuitable("there is no snapshot to merge".into()))?;

    // Stable sorts, which keep the order within each key.
    whole.runs.sort_by_start(|(time, ..)| *time);
    whole.buffered.sort_by(|one, other| {
        one.0.cmp(&other.0).then_with(|| pattern.tie_order(&one.1, &other.1))
    });
    seal_image(&pattern, whole)
}

fn append<E>(whole: &mut Image<E>, mut part: Image<E>) -> Result<(), Error> {
    let (ours, theirs) = (&mut whole.head, &part.head);
    if (ours.watermark, ours.finished) != (theirs.watermark, theirs.finished) {
        let [one, other] =
            [ours.watermark, theirs.watermark].map(|nanos| match Timestamp::from_nanos(nanos) {
                Timestamp::MIN => "that before any event".into(),
                Timestamp::MAX => "that after `finish`".into(),
                time => format!("{time}"),
            });
        return Err(Error::Unsuitable(format!(
            "the snapshots have different watermarks, {one} and {other}; advance each matcher to the greatest before its snapshot"
        )));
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
        return Err(Error::Unsuitable(
            "two snapshots have an event whose date awaits the next event; push more events, or advance each matcher to that date".into(),
        ));
    }

    for (count, more) in whole.counts.each().into_iter().zip(part.counts.each()) {
        *count = count.saturating_add(*more);
    }

    whole.runs.append(part.runs);
    whole.buffered.append(&mut part.buffered);
    whole.states.append(&mut part.states);
    Ok(())
}
