//! The next bytes of an input, unpacked and as UTF-8. What is consumed stays in place until more is read.

use std::io::{self, Cursor, ErrorKind, Read};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use crc32fast::Hasher;
use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;
use memchr::{memchr, memchr_iter};

use super::{BadRow, Extent, GLANCE, Halt, Step};
use crate::stop::Stop;

/// The longest line, or record of several lines.
pub const ROW_BYTES: usize = 1 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// How long the rest of a row is waited for, after a request to stop.
const GRACE: Duration = Duration::from_secs(1);
/// A file that unpacks to itself must not do so for ever.
const MOST_LAYERS: u8 = 4;

pub struct Window {
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    is_at_end: bool,
    /// The decoders around the input's own bytes.
    layers: u8,
    is_prepared: bool,
    /// A line feed, or a carriage return where that stands alone.
    line_end: u8,
    /// The rest of a line that is too long has yet to be passed.
    is_discarding: bool,
    consumed: u64,
    line: u64,
    checksum: Option<Hasher>,
    /// Of a pipe, which is left at the end of a row, where another process can take it up.
    stop: Stop,
    stopping_since: Option<Instant>,
    /// What a look ahead has met. It counts once the bytes before it have been read.
    failure: Option<Halt>,
    is_all_ascii: bool,
}

/// A byte in the input, and its line.
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub offset: u64,
    pub line: u64,
}

impl Location {
    #[inline]
    pub fn after(self, bytes: u64, lines: u64) -> Self {
        Self { offset: self.offset + bytes, line: self.line + lines }
    }
}

/// Bytes that never come.
struct Withheld;

impl Read for Withheld {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }
}

/// Both count from the first unread byte.
#[derive(Clone, Copy)]
pub struct Line {
    /// Without the line end.
    pub end: usize,
    pub next: usize,
}

impl Window {
    pub fn new(reader: impl Read + 'static) -> Self {
        Self {
            reader: Box::new(reader),
            buffer: vec![0; BUFFER_BYTES],
            start: 0,
            end: 0,
            is_at_end: false,
            layers: 0,
            is_prepared: false,
            line_end: b'\n',
            is_discarding: false,
            consumed: 0,
            line: 1,
            checksum: None,
            stop: Stop::default(),
            stopping_since: None,
            failure: None,
            is_all_ascii: false,
        }
    }

    /// Some lines of another window, counted from 0. What follows them is pending for ever.
    pub fn of_part(bytes: &[u8], line_end: u8) -> Self {
        let (buffer, end, is_all_ascii) = (bytes.to_vec(), bytes.len(), bytes.is_ascii());
        Self {
            buffer,
            end,
            is_all_ascii,
            line_end,
            line: 0,
            is_prepared: true,
            ..Self::new(Withheld)
        }
    }

    /// Has these bytes in place of all before, and nothing after them.
    #[cfg(feature = "kafka")]
    pub fn load(&mut self, bytes: &[u8]) {
        bytes.clone_into(&mut self.buffer);
        (self.start, self.end, self.is_at_end) = (0, bytes.len(), true);
    }

    pub fn with_checksum(self, keeps: bool) -> Self {
        Self { checksum: keeps.then(Hasher::new), ..self }
    }

    pub fn stopping_on(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Finds out how the bytes are packed and how lines end. It has to succeed before all else.
    pub fn prepare(&mut self) -> Step<()> {
        while !self.is_prepared {
            while self.unread().len() < 4 && !self.unread().contains(&b'\n') && self.fill()? {}
            if self.layers < MOST_LAYERS && self.add_decoder()? {
                continue;
            }
            while memchr(b'\n', self.unread()).is_none() && self.grow()? {}
            let unread = self.unread();
            let is_bare = |at: &usize| unread.get(at + 1).is_some_and(|next| *next != b'\n');
            if memchr_iter(b'\r', unread).filter(is_bare).count()
                > memchr_iter(b'\n', unread).count()
            {
                self.line_end = b'\r';
            }
            if self.unread().starts_with("\u{FEFF}".as_bytes()) {
                self.consume("\u{FEFF}".len());
            }
            self.is_prepared = true;
        }
        Ok(())
    }

    fn add_decoder(&mut self) -> io::Result<bool> {
        type Bytes = Box<dyn Read>;
        let decode: fn(Bytes) -> io::Result<Bytes> = match self.unread() {
            [0x1F, 0x8B, ..] => |it| Ok(Box::new(MultiGzDecoder::new(it))),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                |it| Ok(Box::new(zstd::Decoder::new(it)?))
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => |it| Ok(Box::new(DecodeReaderBytes::new(it))),
            _ => return Ok(false),
        };
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = decode(Box::new(Cursor::new(self.unread().to_vec()).chain(rest)))?;
        (self.end, self.is_at_end, self.layers) = (0, false, self.layers + 1);
        Ok(true)
    }

    /// Whether these are the input's own bytes.
    pub fn is_plain(&self) -> bool {
        self.layers == 0
    }

    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// All that is in place, and where the unread bytes begin in that.
    #[inline]
    pub fn buffer(&self) -> (&[u8], usize) {
        (&self.buffer, self.start)
    }

    /// The number of the line in which the first unread byte is.
    #[inline]
    pub fn line(&self) -> u64 {
        self.line
    }

    /// False if that is not known.
    #[inline]
    pub fn is_all_ascii(&self) -> bool {
        self.is_all_ascii
    }

    /// That of the first unread byte.
    #[inline]
    pub fn location(&self) -> Location {
        Location { offset: self.consumed, line: self.line }
    }

    pub fn line_end(&self) -> u8 {
        self.line_end
    }

    /// What has been consumed. Without a checksum, it is empty.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.checksum.as_ref().map_or_else(Extent::default, |checksum| Extent {
            length: self.consumed,
            checksum: checksum.clone().finalize(),
        })
    }

    pub fn has_checksum(&self) -> bool {
        self.checksum.is_some()
    }

    /// Whether the last byte that was consumed is no line end.
    pub fn is_within_line(&self) -> bool {
        self.start > 0 && self.buffer[self.start - 1] != self.line_end
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_at_end && self.start == self.end
    }

    /// Reads more. False at the end of the input.
    pub fn fill(&mut self) -> Step<bool> {
        if self.is_at_end {
            return Ok(false);
        }
        self.failure.take().map_or(Ok(()), Err)?;
        // The byte before the unread ones stays, to tell whether a line has ended.
        let kept = self.start.saturating_sub(1);
        self.buffer.copy_within(kept..self.end, 0);
        (self.start, self.end) = (self.start - kept, self.end - kept);
        if self.end > self.buffer.len() / 2 {
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        let room = if self.is_stopping()? { self.end + 1 } else { self.buffer.len() };
        let count = match self.reader.read(&mut self.buffer[self.end..room]) {
            Ok(count) => count,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                return Err(Halt::Pending);
            }
            Err(error) if self.is_plain() => return Err(error.into()),
            Err(error) => {
                return Err(Halt::Failed(anyhow!(
                    "it is packed, and cut short or damaged: {error}"
                )));
            }
        };
        if count == 0 && self.stop.is_possible() && !self.unread().trim_ascii().is_empty() {
            // Ctrl-C may have ended the writer in mid-row, a moment before it is noticed here.
            thread::sleep(GLANCE);
            if self.stop.is_requested() {
                return Err(Halt::Stopped);
            }
        }
        (self.end, self.is_at_end) = (self.end + count, count == 0);
        Ok(count > 0)
    }

    /// Tries to have so many bytes unread, from the start of a line.
    pub fn look_ahead(&mut self, length: usize) -> bool {
        while self.unread().len() < length && !self.is_at_end && self.failure.is_none() {
            self.failure = self.fill().err();
        }
        self.unread().len() >= length && !self.is_discarding
    }

    /// Like [`fill`](Self::fill), but also false if the unread bytes are past the limit of a record.
    pub fn grow(&mut self) -> Step<bool> {
        if self.unread().len() > ROW_BYTES + "\r\n".len() { Ok(false) } else { self.fill() }
    }

    /// True while the row in hand is read to its end, byte by byte.
    fn is_stopping(&mut self) -> Step<bool> {
        if !self.stop.is_requested() {
            return Ok(false);
        }
        let is_overdue = self.stopping_since.get_or_insert_with(Instant::now).elapsed() > GRACE;
        if is_overdue || self.unread().trim_ascii().is_empty() {
            Err(Halt::Stopped)
        } else {
            Ok(true)
        }
    }

    pub fn consume(&mut self, count: usize) {
        self.line += memchr_iter(self.line_end, &self.unread()[..count]).count() as u64;
        self.pass(count);
    }

    #[inline]
    pub fn consume_line(&mut self, line: Line) {
        self.line += 1;
        self.pass(line.next);
    }

    #[inline]
    pub fn pass_to(&mut self, location: Location) {
        self.line = location.line;
        self.pass((location.offset - self.consumed) as usize);
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) {
        if let Some(checksum) = &mut self.checksum {
            checksum.update(&self.buffer[self.start..self.start + count]);
        }
        (self.start, self.consumed) = (self.start + count, self.consumed + count as u64);
    }

    /// Consumes up to that many bytes in all, or to the end.
    pub fn skip_to(&mut self, length: u64) -> Step<()> {
        while self.consumed < length && (self.start < self.end || self.fill()?) {
            self.consume((length - self.consumed).min(self.unread().len() as u64) as usize);
        }
        Ok(())
    }

    /// The first unread line, which is not consumed. One that is too long is a bad row.
    #[inline]
    pub fn next_line(&mut self) -> Step<Option<Line>> {
        match self.find_line(0) {
            Some(line) if line.end <= ROW_BYTES && !self.is_discarding => Ok(Some(line)),
            _ => self.next_line_slowly(),
        }
    }

    #[inline(never)]
    fn next_line_slowly(&mut self) -> Step<Option<Line>> {
        while self.is_discarding {
            let found = self.find_line(0);
            self.consume(found.map_or(self.unread().len(), |line| line.next));
            self.is_discarding = found.is_none() && self.fill()?;
        }
        match self.line_at(0)? {
            None if !self.unread().is_empty() => {
                self.is_discarding = true;
                Err(BadRow::new(self.line, "the line is longer than the limit of 1 MiB").into())
            }
            line => Ok(line),
        }
    }

    /// The line that begins at `from`. `None` at the end of the input, and past the limit of a record.
    pub fn line_at(&mut self, from: usize) -> Step<Option<Line>> {
        let mut searched = from;
        let line = loop {
            if let Some(line) = self.find_line(searched) {
                break line;
            }
            searched = self.unread().len().max(from);
            if !self.grow()? {
                break self.line_before(searched, searched);
            }
        };
        let line = Line { end: line.end.max(from), ..line };
        Ok((line.next > from && line.end <= ROW_BYTES).then_some(line))
    }

    #[inline]
    fn find_line(&self, from: usize) -> Option<Line> {
        let end = from + memchr(self.line_end, self.unread().get(from..)?)?;
        Some(self.line_before(end, end + 1))
    }

    #[inline]
    fn line_before(&self, end: usize, next: usize) -> Line {
        let has_return = end > 0 && self.unread()[end - 1] == b'\r' && self.line_end == b'\n';
        Line { end: end - usize::from(has_return), next }
    }

    /// The first unread line that is not blank, and where it begins.
    pub fn first_filled_line(&mut self) -> Step<(usize, &[u8])> {
        let mut from = 0;
        while let Some(line) = self.line_at(from)? {
            if !self.unread()[from..line.end].trim_ascii().is_empty() {
                return Ok((from, &self.unread()[from..line.end]));
            }
            from = line.next;
        }
        Ok((from, &self.unread()[from..]))
    }
}
