//! The snapshot of a set: those of its patterns, by name.

use std::collections::BTreeMap;

use cep_runtime::__private::{Scalar, Subject, open, seal};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::layout::variants_of;
use crate::member::Member;
use crate::{EventType, PatternSet, Record, Value};

#[derive(Serialize, Deserialize)]
struct Image<T> {
    advanced_to: i128,
    finished: bool,
    patterns: BTreeMap<String, ByteBuf>,
    /// How far the `cep` command has read its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<T>,
}

/// A record: the name of its variant, and the values of its fields in order.
type Row = (Option<String>, Vec<Scalar>);

impl PatternSet {
    /// The whole state of every pattern. It holds neither their text nor the set's settings.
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
        let Image { advanced_to, finished, patterns, inputs } = open(Subject::Set, snapshot)?;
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
        Ok(inputs)
    }
}

fn changed(name: &str) -> Error {
    Error::Unsuitable(format!(
        "the snapshot is of another pattern: `{name}` or its event has changed"
    ))
}

fn row(record: &Record) -> Row {
    let cell = |(_, value): (_, Value<'_>)| {
        Scalar::new(value.saved()).expect("a record's variants have names")
    };
    (record.event_type().variant().map(str::to_owned), record.fields().map(cell).collect())
}

fn record(types: &[EventType], (variant, cells): &Row) -> Result<Record, Error> {
    let ty = types.iter().find(|ty| ty.variant() == variant.as_deref()).ok_or(Error::Damaged)?;
    let values = cells
        .iter()
        .zip(ty.declared_fields())
        .map(|(cell, field)| Value::loaded(cell.borrowed(), field.column.domain.ty.scalar));
    ty.record(values.collect::<Option<Vec<_>>>().ok_or(Error::Damaged)?).map_err(|_| Error::Damaged)
}
