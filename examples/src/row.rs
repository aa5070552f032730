//! The cells of a row as typed values.

use csv::ByteRecord;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::error::quoted;
use crate::{Error, Table};

/// One row of a [`Table`]. Each method takes one of the column names that the table was made with.
pub struct Row<'a> {
    pub(crate) table: &'a Table,
    pub(crate) record: ByteRecord,
}

impl Row<'_> {
    /// Text that is not empty.
    pub fn text(&self, column: &str) -> Result<String, Error> {
        self.read(column, "text", |cell| (!cell.is_empty()).then(|| cell.to_owned()))
    }

    /// Text, or `None` for an empty cell.
    pub fn optional_text(&self, column: &str) -> Result<Option<String>, Error> {
        self.read(column, "text", |cell| Some((!cell.is_empty()).then(|| cell.to_owned())))
    }

    /// One of `words`, in any case. Another word is an error: a pattern would pass over it in silence.
    pub fn one_of(&self, column: &str, words: &[&str]) -> Result<String, Error> {
        self.read(column, &words.join(" or "), |cell| {
            words.iter().find(|word| word.eq_ignore_ascii_case(cell)).map(|&word| word.to_owned())
        })
    }

    /// A ticker symbol, in capitals. As a key, another spelling would count as another share.
    pub fn symbol(&self, column: &str) -> Result<String, Error> {
        self.read(column, "a symbol such as ACME or BRK.B", |cell| {
            let is_symbol =
                cell.chars().all(|c| c.is_ascii_alphanumeric() || ".-_/:^=& ".contains(c))
                    && cell.ends_with(|c: char| c.is_ascii_alphanumeric());
            is_symbol.then(|| cell.to_ascii_uppercase())
        })
    }

    /// A whole number that is not negative.
    pub fn whole_number(&self, column: &str) -> Result<u64, Error> {
        self.read(column, "a whole number such as 1250", |cell| cell.parse().ok())
    }

    /// A finite number.
    pub fn number(&self, column: &str) -> Result<f64, Error> {
        self.read(column, "a number such as 12.5", |cell| {
            cell.parse().ok().filter(|number: &f64| number.is_finite())
        })
    }

    /// Seconds since 1970. The calendar ends in 9999, which catches a time in milliseconds.
    pub fn unix_seconds(&self, column: &str) -> Result<i64, Error> {
        self.read(column, "Unix time in seconds, such as 1772442000", |cell| {
            cell.parse().ok().filter(|&seconds| Timestamp::from_second(seconds).is_ok())
        })
    }

    /// An ISO 8601 time, in UTC unless it has an offset.
    pub fn iso_time(&self, column: &str) -> Result<Timestamp, Error> {
        self.read(column, "a time such as 2026-03-02 09:00:00", |cell| {
            let pieces = Pieces::parse(cell).ok()?;
            let time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(time).ok()
        })
    }

    /// A time in UTC, written as YYYYMMDDhhmm.
    pub fn compact_time(&self, column: &str) -> Result<Timestamp, Error> {
        self.read(column, "a time as YYYYMMDDhhmm", |cell| {
            // Without separators, only the length shows that a digit is missing.
            let time = DateTime::strptime("%Y%m%d%H%M", cell).ok().filter(|_| cell.len() == 12)?;
            Offset::UTC.to_timestamp(time).ok()
        })
    }

    fn read<T>(
        &self,
        column: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Error> {
        let index = self.table.layout.iter().position(|name| name == column);
        let index = index.expect("the table was made with this column");
        let cell = &self.record[index];
        let text = str::from_utf8(cell).map_err(|_| "UTF-8");
        text.and_then(|text| parse(text.trim()).ok_or(expected)).map_err(|expected| {
            let (place, number, found) = (self.table.place(&self.record), index + 1, quoted(cell));
            Error(format!(
                "{place}, column {number} ({column}): expected {expected} but found {found}"
            ))
        })
    }
}
