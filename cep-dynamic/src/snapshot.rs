//! The snapshot of a set: those of its patterns by name, and where each lane is in the stream.

use std::collections::BTreeMap;

use cep_runtime::__private::Setup;
use cep_runtime::__private::set::{
    AnyRule, EventCounts, RestoreSet, SaveSet, SavedEvent, SavedRules, Stream, check_stream,
};
use cep_runtime::__private::{Scalar, Subject, Table as Rows, open, seal};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use smallvec::SmallVec;

use crate::declaration::{Declaration, Field};
use crate::layout::variants_of;
use crate::set::{Lanes, Member, lane_of, stream_of};
use crate::{EventType, PatternSet, Record, Value};

#[derive(Serialize, Deserialize)]
struct Image<T> {
    advanced_to: i128,
    finished: bool,
    patterns: BTreeMap<String, ByteBuf>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    tables: BTreeMap<String, Rows>,
    /// A pattern that is in none is on an `emit`, or has its stream in its own snapshot.
    #[serde(default)]
    lanes: Vec<SavedLane>,
    /// How far the `cep` command has read its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<T>,
}

#[derive(Serialize, Deserialize)]
struct SavedLane {
    /// Those on its event, each with the counts of the records that it has been given.
    patterns: BTreeMap<String, EventCounts>,
    stream: Stream<Row>,
}

/// A record: the name of its variant, and the values of its fields in order. A list is its length
/// and then its elements.
pub(crate) type Row = (Option<String>, Vec<Scalar>);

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
        let each = self
            .lanes
            .members()
            .map(|it| Ok((it.name.clone(), it.rule.matcher.__snapshot_as(row)?.into())));
        let patterns = each.collect::<Result<_, Error>>()?;
        let lanes = self.lanes.all.iter().map(|lane| {
            let roots = lane.__pattern().members().iter().filter(|it| it.source.is_none());
            let counts =
                |it: &Member| (it.name.clone(), it.counts.zip(lane.__counts(), u64::wrapping_add));
            let stream = stream_of(lane).map(|record| Ok::<_, Error>(row(&record)))?;
            Ok(SavedLane { patterns: roots.map(counts).collect(), stream })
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
                inputs,
            },
        )
    }

    /// Replaces the state of every pattern, which has to be loaded first. One that is not in the
    /// snapshot starts anew, as if it had just been added.
    ///
    /// # Errors
    ///
    /// If the bytes are not a sound snapshot of a set, or one of its patterns is not in this set, has
    /// changed, or holds more than the limits allow.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.__restore_with::<IgnoredAny>(snapshot).map(drop)
    }

    #[doc(hidden)]
    pub fn __restore_with<T: DeserializeOwned>(
        &mut self,
        snapshot: &[u8],
    ) -> Result<Option<T>, Error> {
        let Image { advanced_to, finished, patterns, mut tables, lanes, inputs } =
            open(Subject::Set, snapshot)?;
        let misfit = self
            .loader
            .tables
            .iter()
            .find(|it| tables.get(&it.name).is_some_and(|rows| !it.can_hold(rows)));
        if let Some(table) = misfit {
            return Err(Error::Unsuitable(format!(
                "the snapshot has the table `{}` with other types",
                table.name
            )));
        }
        if let Some(name) = patterns.keys().find(|name| self.lanes.place(name).is_none()) {
            return Err(Error::Unsuitable(format!(
                "the snapshot holds the pattern `{name}`, which is not loaded"
            )));
        }
        let advanced_to = Timestamp::from_nanos(advanced_to);
        self.lanes = self.restored_lanes(&patterns, &lanes, (advanced_to, finished))?;
        (self.advanced_to, self.is_finished) = (advanced_to, finished);
        for table in &mut self.loader.tables {
            if let Some(rows) = tables.remove(&table.name) {
                table.rows = rows;
                table.share(&mut self.lanes);
            }
        }
        Ok(inputs)
    }

    fn restored_lanes(
        &self,
        patterns: &BTreeMap<String, ByteBuf>,
        saved: &[SavedLane],
        (advanced_to, finished): (Timestamp, bool),
    ) -> Result<Lanes, Error> {
        let mut members = Vec::from_iter(self.lanes.members());
        members.sort_by_key(|member| (member.pattern().depth(), member.turn));
        let (mut lanes, setup) = (Lanes::default(), self.settings.__setup());
        // For each saved lane, a pattern of each lane that has been made of it.
        let mut leaders = vec![Vec::<String>::new(); saved.len()];
        for mut member in members.into_iter().map(Member::anew) {
            let (types, snapshot) = (types_of(&member.event), patterns.get(&member.name));
            member.rule.set_up(setup);
            match snapshot
                .map(|bytes| member.rule.matcher.__restore_from(bytes, |row| record(&types, &row)))
            {
                Some(Err(Error::OtherPattern)) => return Err(changed(&member.name)),
                outcome => outcome.transpose()?,
            };
            if let Some(source) = member.source.as_ref().and_then(|it| lanes.place(it)) {
                lanes.add_to(source.lane, vec![member]);
                continue;
            }
            let own = saved
                .iter()
                .position(|it| snapshot.is_some() && it.patterns.contains_key(&member.name));
            let stream = match own {
                Some(own) => {
                    let SavedLane { patterns, stream } = &saved[own];
                    let mut made =
                        leaders[own].iter().filter_map(|it| lanes.place(it)).map(|it| it.lane);
                    if let Some(lane) = made.find(|&lane| lanes.suits(lane, &member)) {
                        member.counts = patterns[&member.name]
                            .zip(lanes.all[lane].__counts(), u64::wrapping_sub);
                        lanes.add_to(lane, vec![member]);
                        continue;
                    }
                    member.counts = patterns[&member.name].zip(stream.counts, u64::wrapping_sub);
                    leaders[own].push(member.name.clone());
                    Some(stream.clone().map(|row| record(&types, &row))?)
                }
                None => snapshot.map(|_| member.rule.take_stream()),
            };
            let mut lane = lane_of(vec![member], &self.settings);
            match stream {
                Some(stream) => {
                    check_stream(lane.__pattern(), &stream, setup)?;
                    lane.__resume(stream);
                }
                None => {
                    lane.advance_to(advanced_to, |_| {});
                    finished.then(|| lane.finish(|_| {}));
                }
            }
            lanes.add(lane);
        }
        Ok(lanes)
    }
}

/// What the whole set is called among the rules of its matcher's snapshot.
const WHOLE: &str = "";

#[doc(hidden)]
impl SaveSet for PatternSet {
    fn save_rules(&self) -> Result<SavedRules, Error> {
        let mut saved = SavedRules::default();
        saved.insert(WHOLE, self.snapshot()?);
        Ok(saved)
    }

    fn save_event(&self, record: &Record) -> Result<SavedEvent, Error> {
        SavedEvent::new(record.event_type().name(), &row(record))
    }

    fn save_first(&self) -> Result<Option<SavedEvent>, Error> {
        self.first.iter().flatten().next().map(|record| self.save_event(record)).transpose()
    }
}

#[doc(hidden)]
impl RestoreSet for PatternSet {
    fn restored(&self, saved: &mut SavedRules, setup: Setup) -> Result<Self, Error> {
        let generated = || {
            Error::Unsuitable(
                "the snapshot is of a `ruleset`, not of patterns that are loaded".into(),
            )
        };
        let mut set = self.anew().following(setup);
        set.restore(&saved.take(WHOLE).ok_or_else(generated)?)?;
        Ok(set)
    }

    fn load_event(&self, saved: &SavedEvent) -> Result<Record, Error> {
        let event = self.loader.events.iter().find(|it| it.name() == saved.name());
        record(&types_of(event.ok_or_else(|| saved.unknown())?), &saved.open()?)
    }
}

cep_runtime::__storable_set!(PatternSet);

fn types_of(event: &Declaration) -> Vec<EventType> {
    variants_of(event.event()).map(|it| EventType::new(event, it)).collect()
}

fn changed(name: &str) -> Error {
    Error::Unsuitable(format!(
        "the snapshot is of another pattern: `{name}` or its event has changed"
    ))
}

pub(crate) fn row(record: &Record) -> Row {
    let mut cells = Vec::new();
    let mut add = |value: Value<'_>| {
        cells.push(Scalar::new(value.saved()).expect("a record's variants have names"))
    };
    for (_, value) in record.fields() {
        match value {
            Value::List(list) => {
                [Value::Int(list.len() as i128)].into_iter().chain(list.iter()).for_each(&mut add)
            }
            _ => add(value),
        }
    }
    (record.event_type().variant().map(str::to_owned), cells)
}

pub(crate) fn record(types: &[EventType], (variant, cells): &Row) -> Result<Record, Error> {
    let ty = types.iter().find(|ty| ty.variant() == variant.as_deref()).ok_or(Error::Damaged)?;
    let mut cells = cells.iter();
    let read = |field: &Field| {
        let ty = field.column.domain.ty;
        let len = match ty.is_list.then(|| cells.next()) {
            None => 1,
            Some(Some(&Scalar::Int(len))) => len,
            Some(_) => return None,
        };
        (0..len)
            .map(|_| Value::loaded(cells.next()?.borrowed(), ty.scalar))
            .collect::<Option<SmallVec<[_; 1]>>>()
    };
    let fields =
        ty.declared_fields().iter().map(read).collect::<Option<Vec<_>>>().ok_or(Error::Damaged)?;
    let values = fields.iter().zip(ty.declared_fields()).map(|(values, field)| {
        match field.column.domain.ty.is_list {
            true => values[..].into(),
            false => values[0],
        }
    });
    ty.record(values).map_err(|_| Error::Damaged)
}
