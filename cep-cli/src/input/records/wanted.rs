//! What is to be read from each record.

use std::fmt;
use std::ops::Range;

use regex::Regex;

use super::Format;
use crate::text::joined;

/// An index into [`Wanted::columns`].
#[derive(Clone, Copy, PartialEq)]
pub struct ColumnId(pub usize);

#[derive(Clone, PartialEq)]
pub enum Key {
    /// Of a column, a JSON path or a group.
    Name(String),
    /// Counted from 1.
    Number(usize),
}

/// Whether a text could be a column's value.
pub type Test = Box<dyn Fn(&str) -> bool + Send + Sync>;

pub struct Column {
    pub key: Key,
    /// Where it is without a header, counted from 0. `None` if only a name finds it.
    pub position: Option<usize>,
    /// The field that reads it and that field's type, as in `at: timestamp`.
    pub declaration: String,
    pub is_optional: bool,
    /// A format that has lists gives one as [`Raw::List`](super::Raw::List).
    pub takes_list: bool,
    /// No record can do without it.
    pub is_needed: bool,
    /// `None` if any text will do.
    pub test: Option<Test>,
}

#[derive(Default)]
pub struct Wanted {
    pub columns: Vec<Column>,
    /// The column that names the variant, in an input of one event.
    pub variant: Option<ColumnId>,
    /// For lines of text: the regular expressions of the events, or else of their variants.
    pub expressions: Vec<Regex>,
    /// `None` for an input of one event.
    pub mixture: Option<Mixture>,
}

/// The events that an input may hold.
#[derive(Default)]
pub struct Mixture {
    pub events: Vec<WantedEvent>,
    /// The position of the one that a record is taken for in case of doubt.
    pub presumed: Option<usize>,
    /// The columns that may name a record's event. There is at least one.
    pub tags: Vec<ColumnId>,
}

pub struct WantedEvent {
    pub name: String,
    /// All that it reads.
    pub columns: Vec<ColumnId>,
    /// Those that each of its records has.
    pub needed: Vec<ColumnId>,
    /// Its part of [`Wanted::expressions`].
    pub expressions: Range<usize>,
}

impl Wanted {
    /// Whether a record with these columns has all that some event needs.
    pub fn is_met(&self, has: impl Fn(ColumnId) -> bool) -> bool {
        match &self.mixture {
            Some(mixture) => mixture.events.iter().any(|it| it.fits(&has)),
            None => self.columns.iter().zip(0..).all(|(it, at)| !it.is_needed || has(ColumnId(at))),
        }
    }

    /// What the nearest events of a mixture lack, as in `` `Login` needs `ok` ``.
    pub fn shortfall(&self, has: impl Fn(ColumnId) -> bool) -> String {
        const MOST_EVENTS: usize = 3;
        let events = self.mixture.iter().flat_map(|it| &it.events);
        let mut each = Vec::from_iter(events.filter(|it| it.has_columns()).map(|it| {
            let lacking = it.needed.iter().filter(|&&column| !has(column));
            (&it.name, Vec::from_iter(lacking.map(|column| &self.columns[column.0].key)))
        }));
        each.retain(|(_, keys)| !keys.is_empty());
        each.sort_by_key(|(_, keys)| keys.len());
        let each = each.iter().map(|(name, keys)| format!("`{name}` needs {}", joined(keys, ", ")));
        joined(each.take(MOST_EVENTS), "; ")
    }
}

impl WantedEvent {
    /// False if it is read from lines of text.
    pub fn has_columns(&self) -> bool {
        self.expressions.is_empty()
    }

    pub fn fits(&self, has: impl Fn(ColumnId) -> bool) -> bool {
        self.has_columns()
            && self.needed.iter().all(|&column| has(column))
            && self.columns.iter().any(|&column| has(column))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub format: Option<Format>,
    pub has_no_header: bool,
    pub delimiter: Option<u8>,
    pub has_exact_names: bool,
    /// How many may read one file.
    pub threads: usize,
}

impl Column {
    pub fn optional(key: Key) -> Self {
        let position = match key {
            Key::Number(number) => Some(number - 1),
            Key::Name(_) => None,
        };
        let declaration = String::new();
        Self {
            key,
            position,
            declaration,
            is_optional: true,
            takes_list: false,
            is_needed: false,
            test: None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.key {
            Key::Name(name) => Some(name),
            Key::Number(_) => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{}`", name.escape_debug()),
            Self::Number(number) => number.fmt(f),
        }
    }
}
