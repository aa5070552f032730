//! Rows of CSV.

use anyhow::{Context, Result, bail, ensure};
use cep_dynamic::Value;
use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::batch::{Origin, Row};
use super::cell::Notation;
use super::header::{Columns, choose_delimiter, names_in, unpadded};
use super::layout::{Layout, ShapeId};
use super::outbox::Message;
use super::source::{BUFFER_BYTES, Input, Source, TOO_LONG};
use super::table::{BadRow, Format, Found, Reading};
use crate::text::{counted, quoted};

pub struct CsvTable<'a> {
    reader: Reader<Source<'a>>,
    input: &'a Input,
    layout: &'a Layout,
    notation: Notation,
    variant_field: &'a str,
    columns: Columns,
    record: ByteRecord,
    /// Where `record` starts.
    line: u64,
    /// Lines end with a carriage return alone, which the reader does not count.
    has_bare_returns: bool,
    /// That of the header, or else of the first good row.
    width: Option<usize>,
    /// The file is written as `a, b, c`, so that spaces around text are not part of it.
    is_padded: bool,
}

impl<'a> CsvTable<'a> {
    pub fn open(source: Source<'a>, input: &'a Input, reading: Reading<'a>) -> Result<Self> {
        let (Reading { args, layout, .. }, first) = (reading, source.first_line());
        let delimiter =
            args.delimiter.unwrap_or_else(|| choose_delimiter(first, layout, !args.no_header));
        let has_bare_returns = first.trim_ascii_end().contains(&b'\r');
        let mut later_cells = first.split(|&byte| byte == delimiter).skip(1).peekable();
        let is_padded = later_cells.peek().is_some() && later_cells.all(|it| it.starts_with(b" "));
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            // With `CRLF` a row ends before its line feed, and its line cannot be worked out.
            .terminator(if has_bare_returns { Terminator::CRLF } else { Terminator::Any(b'\n') })
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(source);
        let mut table = Self {
            reader,
            input,
            layout,
            notation: Notation {
                zone: args.timezone.clone(),
                has_decimal_comma: args.decimal_comma,
            },
            variant_field: &args.variant_field,
            columns: Columns::in_order(layout),
            record: ByteRecord::new(),
            line: 0,
            has_bare_returns,
            width: None,
            is_padded,
        };
        if !args.no_header {
            table.read_header(reading)?;
        }
        Ok(table)
    }

    fn read_header(&mut self, reading: Reading<'_>) -> Result<()> {
        match self.next_record()? {
            Found::Row => {}
            Found::Bad(bad) => bail!(bad.describe(self.input)),
            Found::End => return Ok(()),
        }
        let place = format!("{}:{}", self.input.name, self.line);
        self.columns = Columns::named(names_in(&self.record), self.layout, self.variant_field)
            .with_context(|| place.clone())?;
        self.width = Some(self.record.len());
        for field in self.columns.missing(self.layout).filter(|field| field.ty.is_optional) {
            let name = &field.source;
            let warning = format!("{place}: there is no column `{name}`, so it is always absent");
            reading.outbox.send(Message::Warning(warning));
        }
        Ok(())
    }

    /// Passes over blank lines, and the rows of empty cells that spreadsheets leave.
    #[inline]
    fn next_record(&mut self) -> Result<Found> {
        loop {
            let start = self.reader.position().clone();
            self.reader.get_mut().start_row(start.byte());
            let lines_before = self.reader.get_ref().lines_before;
            let read = self.reader.read_byte_record(&mut self.record);
            if !read
                .with_context(|| format!("{}:{}", self.input.name, lines_before + start.line()))?
            {
                return Ok(Found::End);
            }
            let (end, source) = (self.reader.position(), self.reader.get_ref());
            let first_line = if self.has_bare_returns {
                start.record() + 1
            } else if end.line() == start.line() + 1 {
                start.line()
            } else {
                let inner = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
                end.line() - inner as u64 - u64::from(!source.is_at_end)
            };
            self.line = lines_before + first_line;
            if source.is_at_end {
                // Every line has an end, so only a quote can have hidden the last one.
                bail!("{}:{}: a quote in this row is never closed", self.input.name, self.line);
            } else if source.is_too_long(end.byte()) {
                let bad = BadRow::new(self.line, TOO_LONG);
                // The source has gone on to the next line feed, past any number of such rows.
                ensure!(!self.has_bare_returns, bad.describe(self.input));
                return Ok(Found::Bad(bad));
            } else if !self.record.as_slice().trim_ascii_start().is_empty() {
                return Ok(Found::Row);
            }
        }
    }

    /// The number of cells, without empty ones at the end.
    fn filled_width(&self) -> usize {
        let is_filled = |&position: &usize| !self.record[position].trim_ascii().is_empty();
        (0..self.record.len()).rfind(is_filled).map_or(0, |last| last + 1)
    }

    /// A cell too many or too few has shifted the others, even if each can still be read.
    #[inline]
    fn check_width(&self) -> Result<(), BadRow> {
        let cells = self.record.len();
        match self.width {
            Some(width) if cells < width || (cells > width && self.filled_width() > width) => {
                Err(self.wrong_width(format!("the first row has {width}")))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn wrong_width(&self, expected: String) -> BadRow {
        let cells = self.record.iter().map(String::from_utf8_lossy).collect::<Vec<_>>().join(" | ");
        let count = counted(self.record.len(), "column", "columns");
        BadRow::new(
            self.line,
            format!("the row has {count}, but {expected}: {}", quoted(cells.trim_end())),
        )
    }

    /// `whole` is the text of all cells if that is UTF-8, as it is quicker to check at once.
    #[inline(always)]
    fn cell<'r>(&'r self, whole: &'r str, position: usize, field: &str) -> Result<&'r str, BadRow> {
        let mut text = match self.record.range(position).and_then(|range| whole.get(range)) {
            Some(text) => text,
            None => self.cell_on_its_own(position, field)?,
        };
        if position + 1 == self.record.len() {
            text = text.strip_suffix('\r').unwrap_or(text);
        }
        if self.is_padded { self.padded_cell(text, position, field) } else { Ok(text) }
    }

    fn padded_cell<'r>(
        &self,
        text: &'r str,
        position: usize,
        field: &str,
    ) -> Result<&'r str, BadRow> {
        unpadded(text).ok_or_else(|| {
            let why = format!("{} has a space before its opening quote; remove it", quoted(text));
            self.bad_cell(position, field, why)
        })
    }

    /// Adds to the complaint about a first row that `--no-header` took for an event.
    #[cold]
    fn suspect_header(&self, mut bad: BadRow) -> BadRow {
        let fits =
            || Columns::named(names_in(&self.record), self.layout, self.variant_field).is_ok();
        if self.width.is_none() && fits() {
            bad.why.push_str("\nhelp: this row looks like a header; leave out --no-header");
        }
        bad
    }

    /// A column that is not read need not be UTF-8.
    #[cold]
    fn cell_on_its_own(&self, position: usize, field: &str) -> Result<&str, BadRow> {
        let Some(bytes) = self.record.get(position) else {
            return Err(self.wrong_width(format!("`{field}` is column {}", position + 1)));
        };
        str::from_utf8(bytes).map_err(|_| {
            let text = quoted(&String::from_utf8_lossy(bytes));
            self.bad_cell(position, field, format!("{text} is not UTF-8; save the file as UTF-8"))
        })
    }

    #[cold]
    fn bad_cell(&self, position: usize, field: &str, why: String) -> BadRow {
        BadRow { line: self.line, place: Some(self.columns.describe(position, field)), why }
    }

    #[inline]
    fn decode(&self, row: &mut Row) -> Result<(), BadRow> {
        self.check_width()?;
        let whole = str::from_utf8(self.record.as_slice()).unwrap_or_default();
        let shape = match self.columns.variant {
            Some(at) => (self.layout.shape_named(self.cell(whole, at, "variant")?))
                .map_err(|why| self.bad_cell(at, "variant", why))?,
            None => ShapeId::default(),
        };
        row.start(Origin { input: self.input.id, line: self.line }, shape);
        let fields = &self.layout.shapes[shape.0].fields;
        for (field, &position) in fields.iter().zip(&self.columns.fields[shape.0]) {
            let name = &field.source;
            match position {
                Some(at) => (field.ty.read_into(row, self.cell(whole, at, name)?, &self.notation))
                    .map_err(|why| self.bad_cell(at, name, why))?,
                None if field.ty.is_optional => row.push(Value::None),
                None => return Err(BadRow::new(self.line, format!("there is no column `{name}`"))),
            }
        }
        Ok(())
    }
}

impl Format for CsvTable<'_> {
    fn read(&mut self, row: &mut Row) -> Result<Found> {
        loop {
            match self.next_record()? {
                Found::Row => {}
                other => return Ok(other),
            }
            match self.decode(row) {
                Ok(()) => break,
                Err(_) if self.columns.are_named_by(&self.record) => {}
                Err(bad) => return Ok(Found::Bad(self.suspect_header(bad))),
            }
        }
        if self.width.is_none() && !self.layout.has_variants() {
            self.width = Some(self.record.len());
        }
        Ok(Found::Row)
    }
}
