//! The records of an input, each with the untyped values of the [`wanted`] columns.
//!
//! [`mod@format`] chooses a reader: [`csv`] with its [`header`] and [`cells`], [`zeek`], [`json`],
//! [`lines`] of text, or [`parquet`]. Each fills the same [`record`].

mod cells;
mod csv;
mod format;
mod header;
mod json;
mod lines;
pub mod names;
mod parquet;
mod record;
mod wanted;
mod zeek;

pub use format::{Format, column_names, open};
#[cfg(feature = "kafka")]
pub use json::JsonRecords;
pub use record::{Raw, Record};
pub use wanted::{Column, ColumnId, Key, Mixture, Options, Test, Wanted, WantedEvent};

use super::bytes::{BadRow, Step, Window};

#[derive(PartialEq)]
pub enum Found {
    Record,
    /// A line that is not meant to be an event.
    Other,
    End,
}

/// How a format's numbers are written.
pub enum Numerals {
    /// With a decimal point, whoever wrote them.
    Standard,
    /// As the writer likes.
    Free,
    /// Likewise, and the writer may well have meant `1,000` as one.
    MaybeEuropean,
}

pub trait Records {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found>;

    /// As in ``column 3 (`at`)``.
    fn describe(&self, column: ColumnId) -> String;

    fn why_not_followed(&self) -> Option<&'static str> {
        None
    }

    /// The complaint about a record that lacks the column.
    fn absence(&self, _: &Window, record: &Record, column: ColumnId) -> BadRow {
        BadRow::new(record.line, "it is missing").at(self.describe(column))
    }

    /// A second look at the latest record, whose values did not fit their types. `None` for a header.
    fn reconsider(&mut self, _: &Window, _: &Record, bad: BadRow) -> Option<BadRow> {
        Some(bad)
    }

    /// Whether reading can go on at any record's end, without a look at the records before.
    fn can_skip(&self) -> bool {
        false
    }

    /// A reader that can go on at the end of any later record, if this one learns nothing until then.
    fn fork(&self) -> Option<Box<dyn Records + Send + '_>> {
        None
    }

    /// Whether a fork has met something that bears on how later records are read.
    fn has_learned(&self) -> bool {
        false
    }

    /// For when reading goes on below them.
    fn forget_titles(&mut self) {}

    fn numerals(&self) -> Numerals {
        Numerals::Standard
    }
}
