//! `split` and `merge`, for a pattern or a set.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::parts::{self, OwnForm, Watermarks};
use crate::builder::initial;
use crate::image::Error;
use crate::pattern::Pattern;
use crate::rules::Rules;

/// Gives the part of a key, counted from 0.
pub type PartOf<'f, R> = dyn Fn(<R as Rules>::Key<'_>) -> usize + 'f;

/// Generated rules whose snapshots can be split and merged. That takes events with `Serialize` and
/// `Deserialize`.
pub trait Split: Rules {
    #[doc(hidden)]
    fn __split(
        snapshot: &[u8],
        parts: usize,
        part_of: &PartOf<'_, Self>,
    ) -> Result<Vec<Vec<u8>>, Error>;

    #[doc(hidden)]
    fn __merge(snapshots: &[&[u8]]) -> Result<Vec<u8>, Error>;
}

impl<P: Pattern<Event: Serialize + DeserializeOwned>> Split for P {
    fn __split(
        snapshot: &[u8],
        parts: usize,
        part_of: &PartOf<'_, P>,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let pattern = &initial::<P>();
        let of_event = |event: &<P as Pattern>::Event, route| part_of(pattern.key(event, route));
        parts::split((pattern, &OwnForm), snapshot, parts, of_event, |key| {
            P::load_key(key).map(part_of)
        })
    }

    fn __merge(snapshots: &[&[u8]]) -> Result<Vec<u8>, Error> {
        Ok(parts::merge((&initial::<P>(), &OwnForm), snapshots, Watermarks::Equal)?.snapshot)
    }
}

/// Deals a snapshot's keys out to `parts` snapshots. `part_of` gives a key's part, counted from 0, and
/// has to be the function by which events are routed afterwards.
///
/// Under `by` an event has several keys, so the part may depend only on the parts that `key` gives.
///
/// For a `ruleset` it gets the part of the key that all rules on one event share.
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
pub fn split<P: Split>(
    snapshot: &[u8],
    parts: usize,
    part_of: impl Fn(P::Key<'_>) -> usize,
) -> Result<Vec<Vec<u8>>, Error> {
    P::__split(snapshot, parts, &part_of)
}

/// Joins snapshots that have no key in common, and adds up their counts.
///
/// They need the same watermark and parameters. So let every matcher take its events up to one common
/// point of the input, and then [advance](crate::Matcher::advance_to) each to the greatest watermark.
///
/// # Errors
///
/// If one is not a sound snapshot of `P`, or they do not fit together.
pub fn merge<P: Split>(
    snapshots: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Vec<u8>, Error> {
    let snapshots = Vec::from_iter(snapshots);
    P::__merge(&Vec::from_iter(snapshots.iter().map(AsRef::as_ref)))
}
