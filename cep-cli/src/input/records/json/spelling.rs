//! Members whose names are spelled in another way than their columns, or that never come.

use memchr::memmem;

use super::JsonRecords;
use super::members::Hit;
use crate::input::bytes::{BadRow, Window};
use crate::input::records::names::Fit;
use crate::input::records::{Column, Key, Record};

/// What the records so far have shown of a column's name.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Spelling {
    pub is_found: bool,
    pub has_exact: bool,
    /// Some object has had both it and a name like it.
    pub has_neighbour: bool,
    /// The first line in which a name like it was taken for it, as it seemed to have no other.
    pub guessed_at: Option<u64>,
}

impl JsonRecords<'_> {
    /// Whether a member with another spelling is the column. That is so if the column is needed and only
    /// case or separators differ. Otherwise it is so only in an input that never has the exact name.
    #[inline(never)]
    pub(super) fn takes_other_spelling(
        &mut self,
        window: &Window,
        record: &Record,
        index: usize,
        hit: &Hit,
    ) -> bool {
        let (column, spelling) = (&self.wanted.columns[index], &mut self.spellings[index]);
        if hit.has_rival || spelling.has_neighbour {
            return false;
        } else if hit.fit == Fit::Alike && !column.is_optional {
            return true;
        }
        if !spelling.has_exact && spelling.guessed_at.is_none() {
            let last = column.name().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
            let has_it = |bytes| memmem::find(bytes, format!("\"{last}\":").as_bytes()).is_some();
            spelling.has_exact =
                has_it(window.unread()) && !has_it(record.bytes(window, self.object));
            spelling.guessed_at = (!spelling.has_exact).then_some(record.line);
        }
        !spelling.has_exact
    }

    #[cold]
    pub(super) fn two_spellings(&self, line: u64, earlier: u64, index: usize) -> BadRow {
        let why = format!(
            "this object has {}, but at line {earlier} a member with a name like it was taken for it\n\
             help: give --exact-names if they are different members",
            self.wanted.columns[index].key
        );
        BadRow::new(line, why).fatal()
    }

    /// A `T?` that no object has is likely to be misspelt.
    pub(super) fn warn_of_missing(&mut self, record: &mut Record) {
        let mut warned = Vec::<&Key>::new();
        // In a mixture, that depends on the events that turn up.
        let is_due = self.has_records && self.wanted.mixture.is_none();
        for (Column { key, is_optional, .. }, spelling) in
            self.wanted.columns.iter().zip(&self.spellings)
        {
            if is_due && *is_optional && !spelling.is_found && !warned.contains(&key) {
                record
                    .warnings
                    .push((None, format!("no object has {key}, so it was always absent")));
                warned.push(key);
            }
        }
        self.has_records = false;
    }
}
