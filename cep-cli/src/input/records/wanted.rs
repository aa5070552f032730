//! What is to be read from each record.

use std::fmt;

use regex::Regex;

use super::Format;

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

pub struct Wanted {
    pub columns: Vec<Column>,
    /// The column that names the variant.
    pub variant: Option<ColumnId>,
    /// For lines of text: the event's regular expression, or else each variant's.
    pub expressions: Vec<Regex>,
    pub has_expression_for_each_variant: bool,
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
