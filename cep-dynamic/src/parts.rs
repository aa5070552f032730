//! Splitting and merging a set's snapshots, by the key that its patterns share.

use std::collections::BTreeMap;

use cep_dsl::internal::model::Scalar;
use cep_runtime::__private::prelude::{Keyed, Presence, Route, Saved};
use cep_runtime::__private::set::{
    Converted, Merged, PartOf, SplitSet, Stream, Watermarks, is_of, merge_each, merge_set,
    no_snapshot, split_set, unknown_rule,
};
use cep_runtime::__private::{Subject, open, seal};
use cep_runtime::snapshot::Error;
use serde::de::IgnoredAny;

use crate::declaration::Declaration;
use crate::layout::variants_of;
use crate::saved_record::{self, SavedRecord};
use crate::set::Member;
use crate::snapshot::{Image, SavedLane, WHOLE};
use crate::{EventType, PatternSet, Record, Value};

impl PatternSet {
    /// As [`snapshot::split`](cep_runtime::snapshot::split), for a snapshot of this set or of a matcher that is
    /// made from it. `part_of` gets the parts of `key` that all patterns on one event have.
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of these patterns, or `part_of` gives `parts` or more.
    pub fn split(
        &self,
        snapshot: &[u8],
        parts: usize,
        part_of: impl Fn(&[Value<'_>]) -> usize,
    ) -> Result<Vec<Vec<u8>>, Error> {
        match is_of(Subject::SetMatcher, snapshot) {
            true => split_set(self, snapshot, parts, &|key| part_of(key)),
            false => self.split_rule(WHOLE, snapshot, parts, &|key| part_of(key)),
        }
    }

    /// As [`snapshot::merge`](cep_runtime::snapshot::merge), for snapshots of this set or of matchers that are
    /// made from it.
    ///
    /// # Errors
    ///
    /// If one is not a sound snapshot of these patterns, or they do not fit together.
    pub fn merge(
        &self,
        snapshots: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Vec<u8>, Error> {
        let snapshots = Vec::from_iter(snapshots);
        let snapshots = Vec::from_iter(snapshots.iter().map(AsRef::as_ref));
        match snapshots.iter().any(|it| is_of(Subject::SetMatcher, it)) {
            true => merge_set(self, &snapshots),
            false => Ok(self.merge_rule(WHOLE, &snapshots)?.snapshot),
        }
    }

    fn saved_member(&self, name: &str) -> Result<&Member, Error> {
        self.member(name).map_err(|_| unknown_rule(name))
    }

    fn part_by(
        &self,
        member: &Member,
        (record, route): (&Record, Route),
        part_of: &PartOf<'_, Self>,
    ) -> usize {
        let buffers = member.pattern().buffers();
        let key = Vec::from_iter(member.pattern().key_values(record, route, &buffers));
        part_of(&Vec::from_iter(self.shared_key_of(&member.name).iter().map(|&place| key[place])))
    }

    fn split_lane(
        &self,
        SavedLane { patterns, fields, stream }: SavedLane,
        parts: usize,
        part_of: &PartOf<'_, Self>,
    ) -> Result<Vec<SavedLane>, Error> {
        let event = &self.saved_member(patterns.keys().next().ok_or(Error::Damaged)?)?.event;
        let (whole, described) = (stream.counts, saved_record::described(&fields));
        let streams = stream.split(parts, |saved| {
            Ok(self
                .part_of_event(&saved_record::load(event, saved, &described)?.0, part_of)
                .unwrap_or(0))
        })?;
        let lane = |(part, stream): (usize, Stream<SavedRecord>)| {
            let mut patterns = patterns.clone();
            for counts in patterns.values_mut() {
                let before = if part == 0 {
                    counts.zip(whole, u64::wrapping_sub)
                } else {
                    Default::default()
                };
                *counts = stream.counts.zip(before, u64::wrapping_add);
            }
            SavedLane { patterns, fields: fields.clone(), stream }
        };
        Ok(streams.into_iter().enumerate().map(lane).collect())
    }
}

/// Lets `work` read and write the snapshots of a pattern on this event.
fn with_form<T>(
    event: &Declaration,
    work: impl FnOnce(Converted<'_, Record, SavedRecord>) -> T,
) -> T {
    let load = |(variant, cells): SavedRecord| {
        let mut types = variants_of(event.event()).map(|it| EventType::new(event, it));
        let ty = types.find(|it| it.variant() == variant.as_deref()).ok_or(Error::Damaged)?;
        saved_record::load_unedited(&ty, &cells)
    };
    work(Converted { load: &load, save: saved_record::save })
}

fn merge_lanes(
    mut ours: Vec<SavedLane>,
    mut theirs: Vec<SavedLane>,
) -> Result<Vec<SavedLane>, Error> {
    for lanes in [&mut ours, &mut theirs] {
        lanes.sort_by_cached_key(|lane| lane.patterns.keys().next().cloned());
    }
    let are_alike =
        |(one, other): (&SavedLane, &SavedLane)| one.patterns.keys().eq(other.patterns.keys());
    if ours.len() != theirs.len() || !ours.iter().zip(&theirs).all(are_alike) {
        return Err(Error::Unsuitable(
            "in one snapshot a new pattern has not yet caught up with the others; push more records first".into(),
        ));
    }
    let merge = |(mut one, other): (SavedLane, SavedLane)| {
        for (counts, more) in one.patterns.values_mut().zip(other.patterns.into_values()) {
            *counts = counts.zip(more, u64::saturating_add);
        }
        Ok(SavedLane { stream: one.stream.merge(other.stream)?, ..one })
    };
    ours.into_iter().zip(theirs).map(merge).collect()
}

/// In the snapshot of its matcher, the whole set is one rule.
#[doc(hidden)]
impl SplitSet for PatternSet {
    fn split_rule(
        &self,
        _: &str,
        saved: &[u8],
        parts: usize,
        part_of: &PartOf<'_, Self>,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let Image::<IgnoredAny> {
            advanced_to,
            finished,
            patterns,
            tables,
            lanes,
            blanks_until,
            ..
        } = open(Subject::Set, saved)?;
        let empty = |_| Image::<()> {
            advanced_to,
            finished,
            patterns: BTreeMap::new(),
            tables: tables.clone(),
            lanes: Vec::new(),
            blanks_until,
            inputs: None,
        };
        let mut images = Vec::from_iter((0..parts).map(empty));
        for (name, snapshot) in patterns {
            let member = self.saved_member(&name)?;
            let part_of = |record: &Record, route| self.part_by(member, (record, route), part_of);
            let each = with_form(&member.event, |form| {
                form.split(member.pattern(), &snapshot, parts, part_of)
            })?;
            for (image, part) in images.iter_mut().zip(each) {
                image.patterns.insert(name.clone(), part.into());
            }
        }
        for lane in lanes {
            images
                .iter_mut()
                .zip(self.split_lane(lane, parts, part_of)?)
                .for_each(|(image, part)| image.lanes.push(part));
        }
        images.iter().map(|image| seal(Subject::Set, image)).collect()
    }

    fn merge_rule(&self, _: &str, saved: &[&[u8]]) -> Result<Merged, Error> {
        let mut images = saved
            .iter()
            .map(|it| open(Subject::Set, it))
            .collect::<Result<Vec<Image<IgnoredAny>>, _>>()?;
        let mut lanes = images.iter_mut().map(|it| std::mem::take(&mut it.lanes));
        let first = lanes.next().ok_or_else(no_snapshot)?;
        let lanes = lanes.try_fold(first, merge_lanes)?;
        // Without lanes, each pattern has its own stream.
        let watermarks = if lanes.is_empty() { Watermarks::Equal } else { Watermarks::Greatest };
        let merge = |name: &str, saved: &[&[u8]]| {
            let member = self.saved_member(name)?;
            with_form(&member.event, |form| form.merge(member.pattern(), saved, watermarks))
        };
        let patterns = merge_each(images.iter().map(|it| &it.patterns), merge, |it| {
            self.member(it).ok()?.source.as_deref()
        })?;
        let Image { finished, tables, .. } = &images[0];
        if images.iter().any(|it| it.tables != *tables) {
            return Err(Error::Unsuitable("the snapshots have different tables".into()));
        }
        let advanced_to = images.iter().map(|it| it.advanced_to).fold(i128::MIN, Ord::max);
        let blanks_until = images.iter().filter_map(|it| it.blanks_until).max();
        let whole = Image::<()> {
            advanced_to,
            finished: *finished,
            patterns,
            tables: tables.clone(),
            lanes,
            blanks_until,
            inputs: None,
        };
        Ok(Merged { snapshot: seal(Subject::Set, &whole)?, watermark: advanced_to, held: None })
    }

    fn source_named(&self, _: &str) -> Option<&str> {
        None
    }

    fn part_of_event(&self, record: &Record, part_of: &PartOf<'_, Self>) -> Option<usize> {
        let is_on_it =
            |it: &&Member| it.source.is_none() && it.event == record.event_type().declaration;
        self.lanes.members().filter(is_on_it).find_map(|member| {
            let mut routes = (0..member.pattern().routes().unwrap_or(1)).map(Route);
            let route =
                routes.find(|&it| member.pattern().presence(record, it) == Presence::Present)?;
            Some(self.part_by(member, (record, route), part_of))
        })
    }

    /// What was set for a late or rejected record has no key, and stays in the first part.
    fn part_of_state(
        &self,
        name: &str,
        parts: &[Saved<'_>],
        part_of: &PartOf<'_, Self>,
    ) -> Option<usize> {
        let Ok(member) = self.member(name) else { return Some(0) };
        let (types, places) = (member.pattern().model().key.types(), self.shared_key_of(name));
        if parts.len() != types.len() {
            return Some(0);
        }
        let value = |&place: &usize| match Value::loaded(parts[place], types[place].scalar)? {
            Value::Text(name) if matches!(types[place].scalar, Scalar::Enum(_)) => {
                Some(Value::Variant(name))
            }
            value => Some(value),
        };
        Some(part_of(&places.iter().map(value).collect::<Option<Vec<_>>>()?))
    }
}
