//! Records of CSV and TSV.

use super::cells::{Quotes, Splitter, closes_quote, unpadded};
use super::header::{Candidate, Columns, bare, find_header};
use super::record::Span;
use super::{ColumnId, Found, Numerals, Options, Raw, Record, Records, Wanted};
use crate::input::bytes::{BadRow, Line, Step, Window};
use crate::text::{counted, joined, quoted};

/// Bounds the work on a first row whose quotes open and close without end.
const MOST_CELLS: usize = 4096;

#[derive(Clone)]
pub struct CsvRecords<'a> {
    wanted: &'a Wanted,
    options: Options,
    splitter: Splitter,
    columns: Columns,
    /// That of the header, or else of the first good row.
    width: Option<usize>,
    is_padded: bool,
    /// The lines above the header that have yet to be counted.
    titles: u64,
    /// How many rows have been given, up to two.
    given: u8,
}

impl<'a> CsvRecords<'a> {
    pub fn open(
        window: &mut Window,
        wanted: &'a Wanted,
        options: Options,
        record: &mut Record,
    ) -> Step<Self> {
        let (mut width, mut titles, mut columns) = (None, 0, Columns::default());
        let is_numbered = wanted.columns.iter().all(|column| column.name().is_none());
        let first = if options.has_no_header || is_numbered {
            columns =
                Columns::in_order(wanted).map_err(|why| BadRow::new(window.line(), why).fatal())?;
            let last = columns.positions.iter().max().copied().flatten();
            let has_just_enough =
                |cells: &[String]| wanted.variant.is_none() && last == Some(cells.len() - 1);
            let first = Candidate::at(
                window,
                0,
                Options { has_no_header: true, ..options },
                has_just_enough,
            )?;
            first.inspect(|first| window.consume(first.start))
        } else if let Some((header, named, above)) = find_header(window, wanted, options)? {
            named.warn_of_missing(wanted, Some(header.line), record);
            window.consume(header.next);
            (width, titles, columns) = (Some(header.names.len()), above, named);
            Some(header)
        } else {
            window.next_line()?;
            window.consume(window.unread().len());
            None
        };
        let (delimiter, is_padded) = first.map_or((b',', false), |it| (it.delimiter, it.is_padded));
        let splitter = Splitter::new(delimiter, window.line_end());
        Ok(Self { wanted, options, splitter, columns, width, is_padded, titles, given: 0 })
    }

    fn is_tsv(&self) -> bool {
        self.splitter.delimiter == b'\t'
    }

    /// Splits the unread bytes up to `end`.
    #[inline]
    fn split(&mut self, window: &Window, end: usize, record: &mut Record) -> Quotes {
        record.copies.clear();
        let (_, start) = window.buffer();
        self.splitter.split(
            &window.unread()[..end],
            Span::in_window(start..start + end),
            &mut record.copies,
        )
    }

    /// Splits and consumes the row that begins with `first`.
    #[inline]
    fn take_row(&mut self, window: &mut Window, first: Line, record: &mut Record) -> Step<()> {
        let quotes = self.split(window, first.end, record);
        if quotes == Quotes::Sound && !(self.is_tsv() && self.has_other_width()) {
            window.consume_line(first);
            return Ok(());
        }
        self.take_odd_row(window, first, quotes, record)
    }

    #[inline(never)]
    fn take_odd_row(
        &mut self,
        window: &mut Window,
        first: Line,
        quotes: Quotes,
        record: &mut Record,
    ) -> Step<()> {
        let is_open = matches!(quotes, Quotes::Open(_));
        if is_open && let Some(last) = self.find_last_line(window, first, record)? {
            window.consume(last.next);
            return Ok(());
        }
        if self.is_tsv() {
            let (row, (_, start)) = (&window.unread()[..first.end], window.buffer());
            let span = Span::in_window(start..start + first.end);
            self.splitter.split_at_each_delimiter(row, span, &mut record.copies);
        } else if let Quotes::Open(start) = quotes {
            let cell = quoted(&String::from_utf8_lossy(&window.unread()[start..first.end]));
            let why = format!(
                "a quote in this row is never closed: {cell}\nhelp: close it, or remove it"
            );
            window.consume_line(first);
            return Err(BadRow::new(record.line, why).into());
        }
        window.consume_line(first);
        Ok(())
    }

    /// Splits a row of several lines. `None` if the quote that `first` leaves open is a stray one.
    fn find_last_line(
        &mut self,
        window: &mut Window,
        first: Line,
        record: &mut Record,
    ) -> Step<Option<Line>> {
        let mut may_be_stray = self.looks_like_row(&window.unread()[..first.end]);
        let mut start = first.next;
        while let Some(line) = window.line_at(start)? {
            let text = &window.unread()[start..line.end];
            // Two stray quotes can enclose a cell by the rules of CSV, but then whole rows are in it.
            if may_be_stray && !text.trim_ascii().is_empty() {
                if self.looks_like_row(text) {
                    break;
                }
                may_be_stray = false;
            }
            start = line.next;
            if closes_quote(text) {
                match self.split(window, line.end, record) {
                    Quotes::Open(_)
                        if self.splitter.cells.len() < self.width.unwrap_or(MOST_CELLS) => {}
                    Quotes::Sound if !self.has_other_width() => return Ok(Some(line)),
                    _ => break,
                }
            }
        }
        Ok(None)
    }

    /// Whether a line on its own has the cells of a row, and they fit their types.
    fn looks_like_row(&mut self, line: &[u8]) -> bool {
        let cells = self.splitter.texts(line);
        let tests =
            self.wanted.columns.iter().zip(&self.columns.positions).filter_map(|(column, at)| {
                let cell = cells.get((*at)?)?.trim_matches([' ', '"']);
                column.test.as_ref().filter(|_| !cell.is_empty()).map(|test| test(cell))
            });
        let tests = Vec::from_iter(tests);
        // A tab in a cell is so rare that their number is proof enough.
        cells.len() >= self.width.unwrap_or(0)
            && tests.iter().all(|&fits| fits)
            && (!tests.is_empty() || (self.is_tsv() && cells.len() > 1))
    }

    fn has_other_width(&self) -> bool {
        self.width.is_some_and(|width| width != self.splitter.cells.len())
    }

    /// The number of cells, without blank ones at the end.
    #[inline]
    fn filled_width(&self, window: &Window, record: &Record) -> usize {
        let is_filled = |cell: &Span| !record.bytes(window, *cell).trim_ascii_start().is_empty();
        self.splitter.cells.iter().rposition(is_filled).map_or(0, |last| last + 1)
    }

    fn texts(&self, window: &Window, record: &Record) -> Vec<String> {
        let text = |cell: &Span| String::from_utf8_lossy(record.bytes(window, *cell)).into_owned();
        self.splitter.cells.iter().map(text).collect()
    }

    #[cold]
    fn wrong_width(&self, window: &Window, record: &Record, expected: String) -> BadRow {
        let count = counted(self.splitter.cells.len(), "column", "columns");
        let cells = quoted(joined(self.texts(window, record), " | ").trim_end());
        BadRow::new(record.line, format!("the row has {count}, but {expected}: {cells}"))
    }

    #[inline(never)]
    fn remove_padding(&self, window: &Window, record: &mut Record) -> Step<()> {
        for index in 0..record.values.len() {
            let Raw::Cell(span) = record.values[index] else { continue };
            let cell = record.bytes(window, span);
            let range = unpadded(cell).ok_or_else(|| {
                let text = quoted(&String::from_utf8_lossy(cell));
                let why = format!("{text} has a space before its opening quote; remove it");
                BadRow::new(record.line, why).at(self.describe(ColumnId(index)))
            })?;
            record.values[index] = Raw::Cell(span.part(range));
        }
        Ok(())
    }
}

impl Records for CsvRecords<'_> {
    fn advance(&mut self, window: &mut Window, record: &mut Record) -> Step<Found> {
        if self.titles > 0 {
            self.titles -= 1;
            return Ok(Found::Other);
        }
        // Blank lines are passed over, and so are the rows of empty cells that spreadsheets leave.
        let filled = loop {
            let Some(first) = window.next_line()? else { return Ok(Found::End) };
            record.line = window.line();
            self.take_row(window, first, record)?;
            if let filled @ 1.. = self.filled_width(window, record) {
                break filled;
            }
        };
        let cells = &self.splitter.cells;
        match self.width {
            // A cell too many or too few has shifted the others, even if each can still be read.
            Some(width) if cells.len() < width || filled > width => {
                return Err(self
                    .wrong_width(window, record, format!("the first row has {width}"))
                    .into());
            }
            None if self.wanted.variant.is_none() => self.width = Some(cells.len()),
            _ => {}
        }
        for (value, position) in record.values.iter_mut().zip(&self.columns.positions) {
            *value =
                position.and_then(|at| cells.get(at)).map_or(Raw::Missing, |&it| Raw::Cell(it));
        }
        self.given = (self.given + 1).min(2);
        if self.is_padded {
            self.remove_padding(window, record)?;
        }
        Ok(Found::Record)
    }

    fn describe(&self, column: ColumnId) -> String {
        self.columns.describe(self.wanted, column)
    }

    fn absence(&self, window: &Window, record: &Record, column: ColumnId) -> BadRow {
        let key = &self.wanted.columns[column.0].key;
        match self.columns.positions[column.0] {
            Some(at) => self.wrong_width(window, record, format!("{key} is column {}", at + 1)),
            None => BadRow::new(record.line, format!("there is no column {key}")),
        }
    }

    fn reconsider(&mut self, window: &Window, record: &Record, mut bad: BadRow) -> Option<BadRow> {
        let texts = self.texts(window, record);
        let names = Vec::from_iter(texts.iter().map(|it| bare(it).trim_matches('"').to_owned()));
        // Files that have been joined repeat their header.
        if names == self.columns.names {
            return None;
        } else if self.given > 1 || !self.columns.names.is_empty() {
            return Some(bad);
        }
        let is_numbered = self.wanted.columns.iter().all(|column| column.name().is_none());
        let has_number = names.iter().any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        if is_numbered && !self.options.has_no_header && !has_number {
            self.columns.names = names;
            return None;
        }
        (self.width, self.given) = (None, 0);
        if !is_numbered && Columns::named(names, self.wanted, self.options).is_ok() {
            bad.why.push_str("\nhelp: this row looks like a header; leave out --no-header");
        }
        Some(bad)
    }

    fn can_skip(&self) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn Records + Send + '_>> {
        (self.given > 1).then(|| Box::new(self.clone()) as _)
    }

    fn forget_titles(&mut self) {
        self.titles = 0;
    }

    fn numerals(&self) -> Numerals {
        if self.splitter.delimiter == b';' { Numerals::MaybeEuropean } else { Numerals::Free }
    }
}
