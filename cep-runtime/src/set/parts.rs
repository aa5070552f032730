//! Splitting and merging the snapshots of a set's matcher, by the key that its rules share.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::saving::{SavedRules, SetImage};
use super::{EventCounts, RestoreSet, Stream};
use crate::builder::initial;
use crate::image::Error;
use crate::leap::Support;
use crate::pattern::{Pattern, Saved, routes_of};
use crate::snapshot::envelope::{Subject, open, seal};
use crate::snapshot::parts::{
    self, Merged, OwnForm, Watermarks, checked_part, different_watermarks, lost_key, no_parts,
    no_snapshot, two_suspects,
};
use crate::snapshot::splitting::PartOf;
use crate::values::Scalar;

/// Rules are known by the names that they have in a snapshot.
pub trait SplitSet: RestoreSet {
    fn split_rule(
        &self,
        name: &str,
        saved: &[u8],
        parts: usize,
        part_of: &PartOf<'_, Self>,
    ) -> Result<Vec<Vec<u8>>, Error>;

    fn merge_rule(&self, name: &str, saved: &[&[u8]]) -> Result<Merged, Error>;

    fn source_named(&self, name: &str) -> Option<&str>;

    /// `None` if no rule has a key for it.
    fn part_of_event(&self, event: &Self::Event, part_of: &PartOf<'_, Self>) -> Option<usize>;

    /// `None` if the key cannot be made again.
    fn part_of_state(
        &self,
        name: &str,
        parts: &[Saved<'_>],
        part_of: &PartOf<'_, Self>,
    ) -> Option<usize>;
}

pub fn unknown_rule(name: &str) -> Error {
    Error::Unsuitable(format!("the snapshot holds the pattern `{name}`, which is not in this set"))
}

/// Some key that a pattern has for an event. All have the same parts of `key`.
pub fn any_key<'a, P: Pattern>(pattern: &P, event: &'a P::Event) -> Option<P::Key<'a>> {
    routes_of(pattern, event).next().map(|route| pattern.key(event, route))
}

pub fn merge_rule<P: Pattern<Event: Serialize + DeserializeOwned>>(
    saved: &[&[u8]],
) -> Result<Merged, Error> {
    parts::merge((&initial::<P>(), &OwnForm), saved, Watermarks::Greatest)
}

impl<E> Stream<E> {
    /// The first part has the counts, but for the events that wait in the others.
    pub fn split(
        mut self,
        parts: usize,
        part_of: impl Fn(&E) -> Result<usize, Error>,
    ) -> Result<Vec<Self>, Error> {
        self.trust_first();
        let (buffered, suspect) = (core::mem::take(&mut self.buffered), self.suspect.take());
        let mut counts = self.counts;
        let empty = |_| Self {
            first: None,
            suspect: None,
            buffered: Vec::new(),
            counts: EventCounts::default(),
            ..self
        };
        let mut all = Vec::from_iter((0..parts).map(empty));
        for entry in buffered {
            all[checked_part(part_of(&entry.1)?, parts)?].buffered.push(entry);
        }
        if let Some(entry) = suspect {
            let part = checked_part(part_of(&entry.1)?, parts)?;
            all[part].suspect = Some(entry);
        }
        let (first, others) = all.split_first_mut().ok_or_else(no_parts)?;
        for other in others {
            other.counts.events = other.pending();
            counts.events = counts.events.checked_sub(other.pending()).ok_or(Error::Damaged)?;
        }
        first.counts = counts;
        Ok(all)
    }

    pub fn merge(mut self, mut other: Self) -> Result<Self, Error> {
        if (self.watermark, self.finished) != (other.watermark, other.finished) {
            return Err(different_watermarks([self.watermark, other.watermark]));
        } else if self.suspect.is_some() && other.suspect.is_some() {
            return Err(two_suspects());
        }
        self.trust_first();
        other.trust_first();
        self.buffered.append(&mut other.buffered);
        // It is stable, and a restore sorts events of one time by their `ties by`.
        self.buffered.sort_by_key(|(time, _)| *time);
        Ok(Self {
            newest: self.newest.max(other.newest),
            support: if other.support == Support::Firm { Support::Firm } else { self.support },
            suspect: self.suspect.or(other.suspect),
            counts: self.counts.zip(other.counts, u64::saturating_add),
            ..self
        })
    }
}

/// Merges each rule's snapshots. Every part has to have every rule.
pub fn merge_each<'s, 'r>(
    parts: impl Iterator<Item = &'s BTreeMap<String, serde_bytes::ByteBuf>> + Clone,
    merge: impl Fn(&str, &[&[u8]]) -> Result<Merged, Error>,
    source_of: impl Fn(&str) -> Option<&'r str>,
) -> Result<BTreeMap<String, serde_bytes::ByteBuf>, Error> {
    let first = parts.clone().next().ok_or_else(no_snapshot)?;
    if parts.clone().any(|part| !part.keys().eq(first.keys())) {
        return Err(Error::Unsuitable("the snapshots have different rules".into()));
    }
    let of_rule = |name: &String| {
        Ok((name.clone(), merge(name, &Vec::from_iter(parts.clone().map(|it| &it[name][..])))?))
    };
    let merged = first.keys().map(of_rule).collect::<Result<BTreeMap<_, _>, Error>>()?;
    // A rule has one time. What one part still holds for it may lie before what another has given it.
    for (name, rule) in &merged {
        let mut sources = core::iter::successors(source_of(name), |it| source_of(it));
        let holds = |it: &&str| {
            merged.get(*it).and_then(|it| it.held).is_some_and(|it| it < rule.watermark)
        };
        if let Some(source) = sources.find(holds) {
            return Err(Error::Unsuitable(format!(
                "in one snapshot `{source}` holds a match back, and in another `{name}` has gone past its time; push more events, and merge when it has gone out"
            )));
        }
    }
    Ok(merged.into_iter().map(|(name, rule)| (name, rule.snapshot.into())).collect())
}

pub fn split_set<R: SplitSet>(
    rules: &R,
    snapshot: &[u8],
    parts: usize,
    part_of: &PartOf<'_, R>,
) -> Result<Vec<Vec<u8>>, Error> {
    let SetImage { stream, rules: saved, states } = open(Subject::SetMatcher, snapshot)?;
    let streams = stream.split(parts, |it| {
        Ok(rules.part_of_event(&rules.load_event(it)?.0, part_of).unwrap_or(0))
    })?;
    let empty = |stream| SetImage {
        stream,
        rules: SavedRules { snapshots: BTreeMap::new(), tables: saved.tables.clone(), ..saved },
        states: Vec::new(),
    };
    let mut images = Vec::from_iter(streams.into_iter().map(empty));
    for (name, snapshot) in &saved.snapshots {
        for (image, part) in
            images.iter_mut().zip(rules.split_rule(name, snapshot, parts, part_of)?)
        {
            image.rules.insert(name, part);
        }
    }
    for state in states {
        let part = match &state.0[..] {
            [Scalar::Text(name), key @ ..] => rules
                .part_of_state(name, &Vec::from_iter(key.iter().map(Scalar::borrowed)), part_of)
                .ok_or_else(lost_key)?,
            _ => 0,
        };
        images[checked_part(part, parts)?].states.push(state);
    }
    images.iter().map(|image| seal(Subject::SetMatcher, image)).collect()
}

pub fn merge_set<R: SplitSet>(rules: &R, snapshots: &[&[u8]]) -> Result<Vec<u8>, Error> {
    let images = snapshots
        .iter()
        .map(|it| open(Subject::SetMatcher, it))
        .collect::<Result<Vec<SetImage>, _>>()?;
    let (first, others) = images.split_first().ok_or_else(no_snapshot)?;
    let stream =
        others.iter().try_fold(first.stream.clone(), |all, it| all.merge(it.stream.clone()))?;
    let snapshots = merge_each(
        images.iter().map(|it| &it.rules.snapshots),
        |name, saved| rules.merge_rule(name, saved),
        |name| rules.source_named(name),
    )?;
    let blanks_until = images.iter().filter_map(|it| it.rules.blanks_until).max();
    let rules = SavedRules { snapshots, tables: first.rules.tables.clone(), blanks_until };
    let states = images.into_iter().flat_map(|it| it.states).collect();
    seal(Subject::SetMatcher, &SetImage { stream, rules, states })
}
