//! The snapshot of a set: those of its patterns by name, and where each lane is in the stream.

use std::collections::BTreeMap;

use cep_runtime::__private::set::{
    EventCounts, RestoreSet, SaveSet, SavedEvent, SavedRules, SetRestore, Stream, Waiting,
    check_stream,
};
use cep_runtime::__private::{Anew, Subject, Table as Rows, open, seal};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::saved_record::{self, SavedFields, SavedRecord};
use crate::set::{Lane, Lanes, Member, lane_of, stream_of};
use crate::table::Table;
use crate::{Output, PatternSet, Record};

#[derive(Serialize, Deserialize)]
pub(crate) struct Image<T> {
    pub(crate) advanced_to: i128,
    pub(crate) finished: bool,
    pub(crate) patterns: BTreeMap<String, ByteBuf>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) tables: BTreeMap<String, Rows>,
    /// A pattern that is in none is on an `emit`, or has its stream in its own snapshot.
    #[serde(default)]
    pub(crate) lanes: Vec<SavedLane>,
    /// The time of the last record that has a blank.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) blanks_until: Option<i128>,
    /// How far the `cep` command has read its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) inputs: Option<T>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLane {
    /// Those on its event, each with the counts of the records that it has been given.
    pub(crate) patterns: BTreeMap<String, EventCounts>,
    pub(crate) fields: SavedFields,
    pub(crate) stream: Stream<SavedRecord>,
}

impl PatternSet {
    /// The whole state of every pattern, and the tables. It holds neither their text nor the set's settings.
    ///
    /// # Errors
    ///
    /// None at present.
    pub fn snapshot(&self) -> Result<Vec<u8>, Error> {
        self.__snapshot_with(None::<()>)
    }

    #[doc(hidden)]
    pub fn __snapshot_with(&self, inputs: Option<impl Serialize>) -> Result<Vec<u8>, Error> {
        let each = self.lanes.members().map(|it| {
            Ok((it.name.clone(), it.rule.matcher.__snapshot_as(saved_record::save)?.into()))
        });
        let patterns = each.collect::<Result<_, Error>>()?;
        let lanes = self.lanes.all.iter().map(|lane| {
            let roots = lane.__pattern().members().iter().filter(|it| it.source.is_none());
            let counts =
                |it: &Member| (it.name.clone(), it.counts.zip(lane.__counts(), u64::wrapping_add));
            let stream =
                stream_of(lane).map(|record| Ok::<_, Error>(saved_record::save(&record)))?;
            Ok(SavedLane {
                patterns: roots.map(counts).collect(),
                fields: saved_record::fields_of(&lane.__pattern().event),
                stream,
            })
        });
        seal(
            Subject::Set,
            &Image {
                advanced_to: self.advanced_to.as_nanos(),
                finished: self.is_finished,
                patterns,
                tables: self
                    .loader
                    .tables
                    .iter()
                    .map(|it| (it.name.clone(), it.rows.clone()))
                    .collect(),
                lanes: lanes.collect::<Result<_, Error>>()?,
                blanks_until: self.lanes.members().filter_map(|it| it.rule.blanks_until()).max(),
                inputs,
            },
        )
    }

    /// Replaces the state of every pattern, which has to be loaded first. One that is not in the
    /// snapshot starts anew, as if it had just been added. Parameters and tables that have been set stay.
    ///
    /// The runs of an edited pattern are tried again, and those that no longer fit are counted as
    /// [abandoned](crate::Stats::abandoned).
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of a set, or one of its patterns is not in this set, holds
    /// more than the limits allow, or has an [edit](Error::Edited) under which a run could be wrong.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let mut restore = SetRestore::new(self.settings.__setup(), Anew::default(), false);
        self.load_image::<IgnoredAny>(open(Subject::Set, snapshot)?, &mut restore).map(drop)
    }

    /// [`restore`](Self::restore), but the patterns that `anew` names start without runs, or are given up
    /// if the set no longer has them.
    ///
    /// The sink gets each run of the others that no longer fits, as [`Abandoned`](Output::Abandoned), and
    /// what follows from the edits at once.
    ///
    /// # Errors
    ///
    /// As for `restore`, and if a name is not known. The sink has then got nothing.
    pub fn restore_with(
        &mut self,
        snapshot: &[u8],
        anew: &[&str],
        sink: impl FnMut(&str, Output<'_>),
    ) -> Result<(), Error> {
        self.__begin_restore::<IgnoredAny>(snapshot, anew)?;
        self.__end_restore(sink);
        Ok(())
    }

    /// `restore_with` in two halves, of which this is the one that can fail. Gives the saved `inputs`.
    #[doc(hidden)]
    pub fn __begin_restore<T: DeserializeOwned>(
        &mut self,
        snapshot: &[u8],
        anew: &[&str],
    ) -> Result<Option<T>, Error> {
        let anew = Anew { rules: anew, only_if_refused: false };
        let mut restore = SetRestore::new(self.settings.__setup(), anew, true);
        self.load_image(open(Subject::Set, snapshot)?, &mut restore)
    }

    /// It has to come before the next record.
    #[doc(hidden)]
    pub fn __end_restore(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        if self.lanes.members().any(|it| it.rule.has_losses()) {
            self.lanes.settle(&mut |output| sink(output.rule, output.output));
        }
    }

    fn load_image<T>(
        &mut self,
        image: Image<T>,
        restore: &mut SetRestore<'_>,
    ) -> Result<Option<T>, Error> {
        let mut tables = self.loader.tables.clone();
        for table in tables.iter_mut().filter(|it| !it.is_filled) {
            let Some(rows) = image.tables.get(&table.name) else { continue };
            if !table.can_hold(rows) {
                return Err(Error::Unsuitable(format!(
                    "the snapshot has the table `{}` with other types; fill it before the restore",
                    table.name
                )));
            }
            table.rows = rows.clone();
        }
        restore.blanks_until = image.blanks_until;
        let lanes = self.restored_lanes(&image, &tables, restore)?;
        restore.check_names(image.patterns.keys())?;
        (self.lanes, self.loader.tables) = (lanes, tables);
        (self.advanced_to, self.is_finished) =
            (Timestamp::from_nanos(image.advanced_to), image.finished);
        Ok(image.inputs)
    }

    fn restored_lanes<T>(
        &self,
        image: &Image<T>,
        tables: &[Table],
        restore: &mut SetRestore<'_>,
    ) -> Result<Lanes, Error> {
        let mut members = Vec::from_iter(self.lanes.members());
        members.sort_by_key(|member| (member.pattern().depth(), member.turn));
        let mut lanes = Lanes::default();
        // For each saved lane, a pattern of each lane that has been made of it, and what waits there.
        let mut leaders = vec![Vec::<(String, Waiting)>::new(); image.lanes.len()];
        for mut member in members.into_iter().map(Member::anew) {
            tables.iter().for_each(|it| member.pattern_mut().set_table(&it.name, &it.rows));
            let snapshot = image.patterns.get(&member.name).map(|it| &it[..]);
            let mut waiting = restore.waiting.get(member.event.name()).cloned().unwrap_or_default();
            if let Some(source) = member.source.as_ref().and_then(|it| lanes.place(it)) {
                member.restore(restore, snapshot, (&waiting, &[]))?;
                lanes.add_to(source.lane, vec![member]);
                continue;
            }
            let is_own =
                |it: &SavedLane| snapshot.is_some() && it.patterns.contains_key(&member.name);
            let Some(own) = image.lanes.iter().position(is_own) else {
                member.restore(restore, snapshot, (&waiting, &[]))?;
                let stream = snapshot.map(|_| member.rule.take_stream());
                lanes.add(self.resumed_lane(member, stream, image, restore)?);
                continue;
            };
            let SavedLane { patterns, fields, stream } = &image.lanes[own];
            let made = leaders[own].iter().filter_map(|it| Some((lanes.place(&it.0)?.lane, &it.1)));
            if let Some((lane, in_lane)) = { made }.find(|it| lanes.suits(it.0, &member)) {
                waiting.extend(in_lane);
                member.restore(restore, snapshot, (&waiting, &[]))?;
                member.counts =
                    patterns[&member.name].zip(lanes.all[lane].__counts(), u64::wrapping_sub);
                lanes.add_to(lane, vec![member]);
                continue;
            }
            member.counts = patterns[&member.name].zip(stream.counts, u64::wrapping_sub);
            let (stream, in_lane, misfit) = member.load_stream(stream.clone(), fields);
            waiting.extend(&in_lane);
            match (member.restore(restore, snapshot, (&waiting, &[]))?, misfit) {
                (true, Some(error)) => return Err(error),
                (false, Some(_)) => {}
                (_, None) => leaders[own].push((member.name.clone(), in_lane)),
            }
            lanes.add(self.resumed_lane(member, Some(stream), image, restore)?);
        }
        Ok(lanes)
    }

    /// Without a stream, it starts where the set is.
    fn resumed_lane<T>(
        &self,
        member: Member,
        stream: Option<Stream<Record>>,
        image: &Image<T>,
        restore: &SetRestore<'_>,
    ) -> Result<Lane, Error> {
        let mut lane = lane_of(vec![member], &self.settings);
        if let Some(stream) = stream {
            check_stream(lane.__pattern(), &stream, restore.setup)?;
            lane.__resume(stream);
        } else {
            lane.advance_to(Timestamp::from_nanos(image.advanced_to), |_| {});
            image.finished.then(|| lane.finish(|_| {}));
        }
        Ok(lane)
    }
}

/// What the whole set is called among the rules of its matcher's snapshot.
pub(crate) const WHOLE: &str = "";

#[doc(hidden)]
impl SaveSet for PatternSet {
    fn save_rules(&self) -> Result<SavedRules, Error> {
        let mut saved = SavedRules::default();
        saved.insert(WHOLE, self.snapshot()?);
        Ok(saved)
    }

    fn save_event(&self, record: &Record) -> Result<SavedEvent, Error> {
        let event = &record.event_type().declaration;
        SavedEvent::new(event.name(), &(saved_record::fields_of(event), saved_record::save(record)))
    }

    fn save_first(&self) -> Result<Option<SavedEvent>, Error> {
        self.first.iter().flatten().next().map(|record| self.save_event(record)).transpose()
    }
}

#[doc(hidden)]
impl RestoreSet for PatternSet {
    fn restored(
        &self,
        saved: &mut SavedRules,
        restore: &mut SetRestore<'_>,
    ) -> Result<Self, Error> {
        let generated = || {
            Error::Unsuitable(
                "the snapshot is of a `ruleset`, not of patterns that are loaded".into(),
            )
        };
        let mut set = self.anew().following(restore.setup);
        let whole = saved.take(WHOLE).ok_or_else(generated)?;
        set.load_image::<IgnoredAny>(open(Subject::Set, &whole)?, restore)?;
        Ok(set)
    }

    fn load_event(&self, saved: &SavedEvent) -> Result<(Record, Vec<String>), Error> {
        let event = self.loader.events.iter().find(|it| it.name() == saved.name());
        let ((fields, record), _): ((SavedFields, SavedRecord), _) = saved.open()?;
        saved_record::load(
            event.ok_or_else(|| saved.unknown())?,
            &record,
            &saved_record::described(&fields),
        )
    }
}

cep_runtime::__storable_set!(PatternSet);
