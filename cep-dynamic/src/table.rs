//! The contents of a set's tables.

use std::fmt;

use cep_dsl::internal::model::{Lookup, Scalar, Schema};
use cep_runtime::__private::Table as Rows;
use cep_runtime::__private::prelude::Saved;

use crate::error::Error;
use crate::row::{Domain, fit};
use crate::set::Lanes;
use crate::value::Value;

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) name: String,
    /// As in "set<ip>".
    ty: String,
    key: Domain,
    /// `None` for a set.
    value: Option<Domain>,
    pub(crate) rows: Rows,
    /// Whether the program has changed it, so that a restore leaves it alone.
    pub(crate) is_filled: bool,
}

impl Table {
    pub(crate) fn new(lookup: &Lookup, schema: &Schema) -> Self {
        let (key, domain) =
            (lookup.key.name(schema), |scalar: Scalar| Domain::new(scalar.plain(), schema));
        Self {
            name: lookup.header.name.text.clone(),
            ty: lookup.value.map_or(format!("set<{key}>"), |value| {
                format!("map<{key}, {}>", value.name(schema))
            }),
            key: domain(lookup.key),
            value: lookup.value.map(domain),
            rows: Rows::EMPTY,
            is_filled: false,
        }
    }

    /// Gives its rows to the members that read it.
    pub(crate) fn share(&self, lanes: &mut Lanes) {
        give(&self.name, &self.rows, lanes);
    }

    /// Whether saved rows are of its types.
    #[cfg(feature = "serde")]
    pub(crate) fn can_hold(&self, rows: &Rows) -> bool {
        let fits = |saved, domain: &Domain| {
            Value::loaded(saved, domain.ty.scalar).is_some_and(|it| fit(it, domain).is_some())
        };
        rows.rows().all(|(key, value)| {
            fits(key, &self.key)
                && self.value.as_ref().map_or(value == Saved::Absent, |it| fits(value, it))
        })
    }
}

fn give(name: &str, rows: &Rows, lanes: &mut Lanes) {
    lanes.members_mut().for_each(|member| member.pattern_mut().set_table(name, rows));
}

/// A `table` of a [`PatternSet`](crate::PatternSet), to change it. The patterns have the new contents
/// once this is dropped.
///
/// ```
/// use cep_dynamic::PatternSet;
///
/// let mut rules = PatternSet::new();
/// rules.add("table blocked: set<ip>; table limits: map<str, i64>;")?;
/// rules.table_mut("blocked")?.insert("203.0.113.7")?;
/// rules.table_mut("limits")?.set("ann", 500)?;
///
/// let error = rules.table_mut("blocked")?.insert(7).unwrap_err();
/// assert_eq!(error.to_string(), "the table `blocked: set<ip>` cannot hold 7");
/// # Ok::<(), cep_dynamic::Error>(())
/// ```
pub struct TableMut<'s> {
    table: &'s mut Table,
    lanes: &'s mut Lanes,
}

impl<'s> TableMut<'s> {
    /// Rows that are shared would be copied at the first change.
    pub(crate) fn new(table: &'s mut Table, lanes: &'s mut Lanes) -> Self {
        give(&table.name, &Rows::EMPTY, lanes);
        Self { table, lanes }
    }

    /// Adds a value to a set. True if it is new.
    ///
    /// # Errors
    ///
    /// If the table is a map, or the value does not fit it.
    pub fn insert<'a>(&mut self, value: impl Into<Value<'a>>) -> Result<bool, Error> {
        self.put(value.into(), None)
    }

    /// Sets the value of a key in a map. True if the key is new.
    ///
    /// # Errors
    ///
    /// If the table is a set, or the key or the value does not fit it.
    pub fn set<'a>(
        &mut self,
        key: impl Into<Value<'a>>,
        value: impl Into<Value<'a>>,
    ) -> Result<bool, Error> {
        self.put(key.into(), Some(value.into()))
    }

    fn put(&mut self, key: Value<'_>, value: Option<Value<'_>>) -> Result<bool, Error> {
        let Table { name, ty, key: keys, value: values, rows, is_filled } = &mut *self.table;
        let misfit =
            |value: Value<'_>| Error(format!("the table `{name}: {ty}` cannot hold {value}"));
        let value = match (value, &*values) {
            (None, None) => Saved::Absent,
            (Some(value), Some(values)) => fit(value, values).ok_or_else(|| misfit(value))?.saved(),
            (None, Some(_)) => return Err(Error(format!("`{name}` is a map; call `set`"))),
            (Some(_), None) => return Err(Error(format!("`{name}` is a set; call `insert`"))),
        };
        let key = fit(key, keys).ok_or_else(|| misfit(key))?;
        *is_filled = true;
        Ok(rows.insert(key.saved(), value))
    }

    /// Removes a value of a set, or a key of a map. True if it was there.
    pub fn remove<'a>(&mut self, key: impl Into<Value<'a>>) -> bool {
        self.table.is_filled = true;
        fit(key.into(), &self.table.key).is_some_and(|key| self.table.rows.remove(key.saved()))
    }

    /// Removes all entries.
    pub fn clear(&mut self) {
        (self.table.rows, self.table.is_filled) = (Rows::EMPTY, true);
    }

    /// The number of its entries.
    pub fn len(&self) -> usize {
        self.table.rows.len()
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.table.rows.is_empty()
    }
}

impl Drop for TableMut<'_> {
    fn drop(&mut self) {
        self.table.share(self.lanes);
    }
}

impl fmt::Debug for TableMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableMut")
            .field("name", &self.table.name)
            .field("len", &self.len())
            .finish()
    }
}
