//! The cells of a row of CSV.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use super::record::Span;

pub struct Splitter {
    pub delimiter: u8,
    line_end: u8,
    /// It is costly to make, and only quotes need it.
    parser: Option<Reader>,
    pub cells: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quotes {
    /// Each cell that begins with a quote is enclosed.
    Sound,
    /// Some cell has text after its closing quote. It is taken as it is written.
    Loose,
    /// The last cell's quote is not closed. That cell begins here.
    Open(usize),
}

/// A clone of csv-core's parser lacks some of its tables.
impl Clone for Splitter {
    fn clone(&self) -> Self {
        Self::new(self.delimiter, self.line_end)
    }
}

impl Splitter {
    pub fn new(delimiter: u8, line_end: u8) -> Self {
        Self { delimiter, line_end, parser: None, cells: Vec::new() }
    }

    /// `row` has no line end, and `span` is where it is.
    #[inline(always)]
    pub fn split(&mut self, row: &[u8], span: Span, copies: &mut Vec<u8>) -> Quotes {
        self.cells.clear();
        if self.split_plainly(row, span) {
            self.cells.clear();
            return self.split_quoted(row, span, copies);
        }
        Quotes::Sound
    }

    /// Adds a cell for each delimiter, whatever quotes there are. True if there are any.
    ///
    /// It looks at eight bytes at a time. Cells are too short for a call of `memchr` each to pay.
    #[inline(always)]
    pub fn split_plainly(&mut self, row: &[u8], span: Span) -> bool {
        let (mut start, mut quotes, delimiter) = (0, 0, self.delimiter);
        let mut scan = |at: usize, bytes: [u8; 8], seen: usize| {
            let word = u64::from_le_bytes(bytes);
            quotes |= places_of(b'"', word);
            let mut ends = places_of(delimiter, word) >> (8 * seen);
            while ends != 0 {
                let end = at + ends.trailing_zeros() as usize / 8;
                self.cells.push(span.part(start..end));
                (start, ends) = (end + 1, ends & (ends - 1));
            }
        };
        let (words, rest) = row.as_chunks();
        for (index, word) in words.iter().enumerate() {
            scan(8 * index, *word, 0);
        }
        if !rest.is_empty() {
            let last = row.last_chunk().copied().unwrap_or_else(|| {
                let mut padded = [0; 8];
                padded[8 - rest.len()..].copy_from_slice(rest);
                padded
            });
            scan(row.len() - rest.len(), last, 8 - rest.len());
        }
        self.cells.push(span.part(start..row.len()));
        quotes != 0
    }

    /// As in TSV, where only a quote that encloses its cell is not text.
    pub fn split_at_each_delimiter(&mut self, row: &[u8], span: Span, copies: &mut Vec<u8>) {
        let (delimiter, mut cells, mut start) = (self.delimiter, Vec::new(), 0);
        for cell in row.split(|&byte| byte == delimiter) {
            let whole = span.part(start..start + cell.len());
            let is_enclosed = self.split(cell, whole, copies) == Quotes::Sound;
            cells.push(if is_enclosed { self.cells[0] } else { whole });
            start += cell.len() + 1;
        }
        self.cells = cells;
    }

    #[inline(never)]
    fn split_quoted(&mut self, row: &[u8], span: Span, copies: &mut Vec<u8>) -> Quotes {
        let (mut start, mut out, mut quotes) = (0, copies.len(), Quotes::Sound);
        copies.resize(out + row.len() + 2, 0);
        let parser = self.parser.get_or_insert_with(|| {
            let terminator = Terminator::Any(self.line_end);
            ReaderBuilder::new().delimiter(self.delimiter).terminator(terminator).build()
        });
        parser.reset();
        loop {
            let (result, read, written) = match &row[start..] {
                [] => (ReadFieldResult::InputEmpty, 0, 0),
                rest => parser.read_field(rest, &mut copies[out..]),
            };
            let is_last = result == ReadFieldResult::InputEmpty;
            let (raw, copy) =
                (&row[start..start + read - usize::from(!is_last)], out..out + written);
            if is_last && raw.starts_with(b"\"") {
                let (result, ..) = parser.read_field(&[self.line_end], &mut copies[copy.end..]);
                if result == ReadFieldResult::InputEmpty {
                    return Quotes::Open(start);
                }
            }
            let whole = span.part(start..start + raw.len());
            self.cells.push(match raw.trim_ascii_end() {
                enclosed @ [b'"', .., b'"'] => {
                    let text = copy.start..copy.end - (raw.len() - enclosed.len());
                    let doubled = copies[text.clone()].iter().filter(|&&it| it == b'"').count();
                    if enclosed.len() == text.len() + doubled + 2 {
                        Span::in_copies(text)
                    } else {
                        quotes = Quotes::Loose;
                        whole.part(1..enclosed.len() - 1)
                    }
                }
                [b'"', ..] => {
                    quotes = Quotes::Loose;
                    whole
                }
                _ => whole,
            });
            if is_last {
                return quotes;
            }
            (start, out) = (start + read, copy.end);
        }
    }

    /// The cells of a line, as if a quote that it leaves open were text.
    pub fn texts(&mut self, line: &[u8]) -> Vec<String> {
        let (mut copies, span) = (line.to_vec(), Span::in_copies(0..line.len()));
        if let Quotes::Open(start) = self.split(line, span, &mut copies) {
            self.split_plainly(&line[start..], span.part(start..line.len()));
        }
        let text = |cell: &Span| String::from_utf8_lossy(&copies[cell.range()]).into_owned();
        self.cells.iter().map(text).collect()
    }
}

/// The high bit of each byte of `word` that is `byte`.
#[inline(always)]
fn places_of(byte: u8, word: u64) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7F; 8]);
    let difference = word ^ u64::from_le_bytes([byte; 8]);
    !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS)
}

/// Whether a line that begins within quotes closes them.
pub fn closes_quote(line: &[u8]) -> bool {
    line.split(|&byte| byte != b'"').any(|quotes| quotes.len() % 2 == 1)
}

/// The text of a cell as in `a, "b"`, where the space hides the quotes from the CSV reader. `None` if
/// they enclose a delimiter or a quote, which the reader has then got wrong.
pub fn unpadded(cell: &[u8]) -> Option<std::ops::Range<usize>> {
    let (start, text) = (cell.len() - cell.trim_ascii_start().len(), cell.trim_ascii());
    match text {
        [b'"', inner @ .., b'"'] if start > 0 && !inner.contains(&b'"') => {
            Some(start + 1..start + 1 + inner.len())
        }
        [b'"', ..] if start > 0 => None,
        _ => Some(start..start + text.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_split_at_each_delimiter() {
        let (mut random, mut splitter) = (fastrand::Rng::with_seed(4), Splitter::new(b',', b'\n'));
        for _ in 0..5_000 {
            let bytes = b",,,-+a\0\xAC\xA2\xFF\"";
            let row =
                Vec::from_iter((0..random.usize(..40)).map(|_| bytes[random.usize(..bytes.len())]));
            splitter.cells.clear();
            let has_quote = splitter.split_plainly(&row, Span::in_window(0..row.len()));
            assert_eq!(has_quote, row.contains(&b'"'));
            let cells = splitter.cells.iter().map(|cell| &row[cell.range()]);
            assert!(cells.eq(row.split(|&byte| byte == b',')), "{row:?}");
        }
    }
}
