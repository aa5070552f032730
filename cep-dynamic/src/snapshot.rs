//! The snapshot of a set: those of its patterns, by name.

use std::collections::BTreeMap;

use cep_runtime::__private::{Scalar, Subject, Table as Rows, open, seal};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use smallvec::SmallVec;

use crate::declaration::Field;
use crate::layout::variants_of;
use crate::member::Member;
use crate::{EventType, PatternSet, Record, Value};

#[derive(Serialize, Deserialize)]
struct Image<T> {
    advanced_to: i128,
    finished: bool,
    patterns: BTreeMap<String, ByteBuf>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    tables: BTreeMap<String, Rows>,
    /// How far the `cep` command has read its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<T>,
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
            .members
            .iter()
            .map(|it| Ok((it.name.clone(), it.matcher.__snapshot_as(row)?.into())));
        let patterns = each.collect::<Result<_, Error>>()?;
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
        let Image { advanced_to, finished, patterns, mut tables, inputs } =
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
        if let Some(name) = patterns.keys().find(|name| self.position(name).is_err()) {
            return Err(Error::Unsuitable(format!(
                "the snapshot holds the pattern `{name}`, which is not loaded"
            )));
        }
        let advanced_to = Timestamp::from_nanos(advanced_to);
        let restored = self.members.iter().map(|old| {
            let mut member =
                Member::new(old.matcher.__pattern().anew(), old.event.clone(), &self.settings);
            let types = Vec::from_iter(
                variants_of(old.event.event()).map(|it| EventType::new(&old.event, it)),
            );
            match patterns.get(&member.name) {
                Some(bytes) => {
                    match member.matcher.__restore_from(bytes, |row| record(&types, &row)) {
                        Err(Error::OtherPattern) => return Err(changed(&member.name)),
                        outcome => outcome?,
                    }
                }
                None => member.catch_up(advanced_to, finished),
            }
            Ok(member)
        });
        self.members = restored.collect::<Result<_, Error>>()?;
        (self.advanced_to, self.is_finished) = (advanced_to, finished);
        for table in &mut self.loader.tables {
            if let Some(rows) = tables.remove(&table.name) {
                table.rows = rows;
                table.share(&mut self.members);
            }
        }
        Ok(inputs)
    }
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
