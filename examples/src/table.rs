//! A CSV file as rows with named columns.

use std::path::Path;
use std::{env, fs, process};

use csv::{ByteRecord, Position, ReaderBuilder, Trim};

use crate::error::quoted;
use crate::{Error, Row, say};

/// A CSV file, with or without a header row.
pub struct Table {
    name: String,
    bytes: Vec<u8>,
    /// The columns that the program reads, in the order of a file without a header.
    columns: &'static [&'static str],
    /// The file's own columns.
    pub(crate) layout: Vec<String>,
    has_header: bool,
}

impl Table {
    /// Reads the file that the command line names, or else `sample`.
    pub fn from_args(columns: &'static [&'static str], sample: &str) -> Result<Self, Error> {
        let arguments: Vec<_> = env::args_os().skip(1).collect();
        let usage = format!(
            "give one CSV file with the columns {}, or nothing to run on a sample",
            columns.join(",")
        );
        match &arguments[..] {
            [] => Self::new("the sample".into(), sample.into(), columns),
            [option] if option == "-h" || option == "--help" => {
                say!("Usage: {usage}");
                process::exit(0)
            }
            [path] => {
                let name = Path::new(path).display().to_string();
                let bytes = fs::read(path).map_err(|cause| Error(format!("{name}: {cause}")))?;
                Self::new(name, bytes, columns)
            }
            _ => Err(Error(usage)),
        }
    }

    fn new(name: String, bytes: Vec<u8>, columns: &'static [&'static str]) -> Result<Self, Error> {
        let layout = columns.iter().map(|&column| column.to_owned()).collect();
        let mut table = Self { name, bytes, columns, layout, has_header: false };
        let first = table.records().next().transpose()?;
        if let Some(first) = first {
            table.read_header(&first)?;
        }
        Ok(table)
    }

    /// A header that names all the columns may have them in any order, among others. One in other
    /// words must keep the order. It is told from an event by having no digit, and so no time.
    fn read_header(&mut self, record: &ByteRecord) -> Result<(), Error> {
        let names: Vec<_> = (record.iter().take(width(record)))
            .map(|cell| String::from_utf8_lossy(cell).to_lowercase())
            .collect();
        let count = |column| names.iter().filter(|&name| name == column).count();
        if self.columns.iter().all(|column| count(column) == 1) {
            (self.layout, self.has_header) = (names, true);
        } else if !record.as_slice().iter().any(u8::is_ascii_digit) {
            let is_misplaced =
                |(name, column): (&String, &&str)| name != column && self.layout.contains(name);
            if names.len() != self.columns.len() || names.iter().zip(self.columns).any(is_misplaced)
            {
                return Err(self.wrong_columns(record));
            }
            self.has_header = true;
        }
        Ok(())
    }

    /// The rows below the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, Error>> {
        self.records().skip(self.has_header.into()).map(|record| {
            let record = record?;
            if record.len() < self.layout.len() || width(&record) > self.layout.len() {
                return Err(self.wrong_columns(&record));
            }
            Ok(Row { table: self, record })
        })
    }

    fn records(&self) -> impl Iterator<Item = Result<ByteRecord, Error>> {
        let mut options = ReaderBuilder::new();
        options.has_headers(false).flexible(true).trim(Trim::All).delimiter(self.delimiter());
        (options.from_reader(&self.bytes[..]).into_byte_records())
            .map(|record| record.map_err(|cause| Error(format!("{}: {cause}", self.name))))
            .filter(|record| !record.as_ref().is_ok_and(|record| width(record) == 0))
    }

    /// Spreadsheets also write semicolons or tabs. Whichever comes first separates the cells.
    fn delimiter(&self) -> u8 {
        self.bytes.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',')
    }

    fn wrong_columns(&self, record: &ByteRecord) -> Error {
        let found = quoted(&record.iter().collect::<Vec<_>>().join(&self.delimiter()));
        let (place, expected) = (self.place(record), self.layout.join(","));
        Error(format!("{place}: expected the columns {expected} but found {found}"))
    }

    /// The file and line of a record, whose own position lies before the line ends that precede it.
    pub(crate) fn place(&self, record: &ByteRecord) -> String {
        let start = record.position().map_or(0, Position::byte) as usize;
        let is_skipped = |byte: &&u8| "\u{FEFF}\r\n".as_bytes().contains(byte);
        let gap = self.bytes[start..].iter().take_while(is_skipped).count();
        let line = 1 + self.bytes[..start + gap].iter().filter(|&&byte| byte == b'\n').count();
        format!("{}, line {line}", self.name)
    }
}

/// The number of cells, without the empty ones that spreadsheets add at the end.
fn width(record: &ByteRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count()
}
