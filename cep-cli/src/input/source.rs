//! The bytes of one input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::batch::InputId;
use super::outbox::Outbox;
use super::pipe::Pipe;
use super::table::Reading;

/// The longest line, or CSV row of several lines.
pub const ROW_BYTES: u64 = 1 << 20;
pub const TOO_LONG: &str = "the line is longer than the limit of 1 MiB";
pub const BUFFER_BYTES: usize = 64 << 10;

pub struct Input {
    pub id: InputId,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    /// It is a plain file, so what is read from it and not used is not lost.
    pub can_be_reread: bool,
}

impl Input {
    pub fn new(id: InputId, path: &Path) -> Self {
        let (path, name) = match path.to_str() {
            Some("-") => (None, "<stdin>".to_owned()),
            _ => (Some(path.to_owned()), path.display().to_string()),
        };
        Self { id, can_be_reread: path.as_deref().is_some_and(Path::is_file), path, name }
    }

    /// `None` for a pipe or the like.
    pub fn size(&self) -> Result<Option<u64>> {
        let Some(path) = &self.path else { return Ok(None) };
        let metadata = path.metadata().with_context(|| self.unreadable())?;
        ensure!(!metadata.is_dir(), "{} is a folder; name the files in it", self.name);
        Ok(metadata.is_file().then_some(metadata.len()))
    }

    pub fn unreadable(&self) -> String {
        format!("cannot read {}", self.name)
    }
}

enum Supply<'a> {
    Plain(Box<dyn Read>),
    Stoppable(Pipe<'a>),
}

/// Hands over the rows so far before each read, since that may block.
struct Watched<'a> {
    supply: Supply<'a>,
    outbox: &'a Outbox,
    progress: &'a ProgressBar,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.outbox.flush();
        let read = match &mut self.supply {
            Supply::Plain(bytes) => bytes.read(buffer),
            Supply::Stoppable(pipe) => pipe.read(buffer),
        };
        read.inspect(|&count| self.progress.inc(count as u64))
    }
}

/// With a line end added, so that every line has one.
type Bytes<'a> = BufReader<Chain<Watched<'a>, &'static [u8]>>;

/// An input from its first line that is not blank. It keeps a row from growing without bound.
pub struct Source<'a> {
    bytes: Chain<Cursor<Vec<u8>>, Bytes<'a>>,
    /// The lines that were passed over before the first.
    pub lines_before: u64,
    pub is_at_end: bool,
    /// The row in hand was too long, and the rest of its line was left out.
    is_cut: bool,
    delivered: u64,
    /// How much had been delivered with the last byte that is not a line end.
    content_end: u64,
    row_start: u64,
}

impl<'a> Source<'a> {
    pub fn open(input: &Input, reading: Reading<'a>) -> Result<Self> {
        let Reading { outbox, progress, stop, .. } = reading;
        // The rows of earlier inputs must not wait for a named pipe to open.
        outbox.flush();
        let supply = match &input.path {
            _ if stop.is_possible() && !input.can_be_reread => {
                Pipe::open(input, reading).map(Supply::Stoppable)
            }
            Some(path) => File::open(path).map(|file| Supply::Plain(Box::new(file))),
            None => Ok(Supply::Plain(Box::new(io::stdin()))),
        };
        let supply = supply.with_context(|| input.unreadable())?;
        let mut bytes = BufReader::new(Watched { supply, outbox, progress }.chain(&b"\n"[..]));
        let (mut first, mut lines_before) = (Vec::new(), 0);
        loop {
            let read = bytes.by_ref().take(ROW_BYTES).read_until(b'\n', &mut first);
            let count = read.with_context(|| input.unreadable())?;
            if first.starts_with("\u{FEFF}".as_bytes()) {
                first.drain(.."\u{FEFF}".len());
            }
            // Spreadsheets name the delimiter as `sep=;`, but it is found without that.
            let is_passed_over =
                matches!(first.trim_ascii(), [] | b"sep=" | [b's', b'e', b'p', b'=', _]);
            if count == 0 || !is_passed_over {
                break;
            }
            first.clear();
            lines_before += 1;
        }
        if first.contains(&0) {
            bail!(
                "{} is not UTF-8 text; save it as CSV or JSON Lines in UTF-8, or unpack it if it is compressed",
                input.name
            );
        }
        let bytes = Cursor::new(first).chain(bytes);
        Ok(Self {
            bytes,
            lines_before,
            is_at_end: false,
            is_cut: false,
            delivered: 0,
            content_end: 0,
            row_start: 0,
        })
    }

    /// Empty if the input is blank.
    pub fn first_line(&self) -> &[u8] {
        self.bytes.get_ref().0.get_ref()
    }

    /// Notes that a row starts after this many bytes.
    #[inline]
    pub fn start_row(&mut self, position: u64) {
        (self.row_start, self.is_cut) = (position, false);
    }

    /// Whether the row that ends after this many bytes is past the limit, without its line end.
    #[inline]
    pub fn is_too_long(&self, position: u64) -> bool {
        self.is_cut || position - self.row_start > ROW_BYTES + "\r\n".len() as u64
    }
}

/// A buffered reader reads only when it has used up all that it got, so that all since the start of
/// the row belongs to the row.
impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (watched, _) = self.bytes.get_mut().1.get_mut().get_mut();
        if let Supply::Stoppable(pipe) = &mut watched.supply {
            pipe.is_within_row = self.content_end > self.row_start;
        }
        let count = if !self.is_too_long(self.delivered) {
            self.bytes.read(buffer)?
        } else if self.is_cut {
            return Err(io::Error::other(
                "a quoted cell is longer than the limit of 1 MiB; is its closing quote missing?",
            ));
        } else {
            self.is_cut = true;
            self.bytes.skip_until(b'\n')?;
            b"\n".as_slice().read(buffer)?
        };
        if let Some(last) = buffer[..count].iter().rposition(|byte| !b"\r\n".contains(byte)) {
            self.content_end = self.delivered + last as u64 + 1;
        }
        self.delivered += count as u64;
        self.is_at_end = count == 0;
        Ok(count)
    }
}
