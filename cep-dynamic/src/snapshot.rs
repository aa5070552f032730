//! The snapshot of a set: those of its patterns, by name.

use std::collections::BTreeMap;

use cep_runtime::__private::{Anew, Field, Restoring, Subject, Table as Rows, open, seal};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::member::Member;
use crate::{PatternSet, saved_record};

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
            .map(|it| Ok((it.name.clone(), it.matcher.__snapshot_as(saved_record::save)?.into())));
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
            match patterns.get(&member.name) {
                Some(bytes) => {
                    let restoring = Restoring { anew: Anew::default(), sink: None };
                    let load = |saved: &_, fields: &[Field<'_>]| {
                        saved_record::load(&old.event, saved, fields)
                    };
                    match member.matcher.__restore_from(bytes, restoring, &[], load) {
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
