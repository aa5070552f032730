//! Reading a large file on several processors.
//!
//! The next bytes are cut at line ends into *parts*, and a fork of the reader takes each. That is a guess: a
//! part may begin within a row, or need what an earlier one teaches. So a part counts only if it and all before
//! it were read to their ends, with nothing to report and nothing learned. The rest is read in the usual way.

use std::sync::Mutex;
use std::thread;

use memchr::memrchr;

use super::batch::{Batch, Next, Origin};
use super::decoder::{Decoded, Decoder, Source};
use crate::input::bytes::{Halt, Location, Window};
use crate::input::records::{Found, Records};

const PART_BYTES: usize = 128 << 10;
/// Several, so that the start of a thread does not count, and a slow one keeps none waiting for long.
const PARTS_FOR_A_THREAD: usize = 4;
/// The longest pause, for a file in which the guess keeps failing.
const MOST_PAUSE_BYTES: u64 = 256 << 20;

pub struct Ahead {
    threads: usize,
    parts: Vec<Part>,
    /// How many of them count.
    sound: usize,
    /// The part that is being handed out, and its next record and row.
    next: (usize, usize, usize),
    /// No parts are cut before this offset.
    resumes_at: u64,
    /// How long the next failed guess puts that off.
    pause: u64,
    /// Whether several rows may be handed out at once.
    pub is_in_bulk: bool,
}

#[derive(Default)]
struct Part {
    rows: Batch,
    records: Vec<Passage>,
    is_sound: bool,
    start: Location,
    /// Its bytes and lines.
    length: Location,
}

/// A record in a part, from whose start it counts.
struct Passage {
    line: u32,
    end: u32,
    end_line: u32,
    is_row: bool,
}

impl Ahead {
    pub fn new(threads: usize) -> Self {
        let parts = Vec::from_iter((0..threads * PARTS_FOR_A_THREAD).map(|_| Part::default()));
        let resumes_at = if threads > 1 { PART_BYTES as u64 } else { u64::MAX };
        Self { threads, parts, sound: 0, next: (0, 0, 0), resumes_at, pause: 0, is_in_bulk: false }
    }

    #[inline]
    pub fn is_due(&self, window: &Window) -> bool {
        window.location().offset >= self.resumes_at
    }

    /// Consumes the next record that has been read, if there is one. `origin` is that of a row at a line.
    #[inline]
    pub fn take(
        &mut self,
        window: &mut Window,
        batch: &mut Batch,
        origin: impl FnOnce(u64, &Window) -> Origin,
    ) -> Option<Next> {
        loop {
            let (part, record, row) = self.next;
            let Part { rows, records, start, length, .. } = self.parts[..self.sound].get(part)?;
            // With a checksum, each row needs its own extent.
            if self.is_in_bulk
                && record == 0
                && rows.len() == records.len()
                && !window.has_checksum()
            {
                self.next = (part + 1, 0, 0);
                window.pass_to(start.after(length.offset, length.line));
                batch.append(rows, origin(start.line, window));
                return Some(Next::Row);
            }
            let Some(&Passage { line, end, end_line, is_row }) = records.get(record) else {
                self.next = (part + 1, 0, 0);
                continue;
            };
            self.next = (part, record + 1, row + usize::from(is_row));
            window.pass_to(start.after(end.into(), end_line.into()));
            let origin = origin(start.line + u64::from(line), window);
            if !is_row {
                return Some(Next::Other);
            }
            let mut row = rows.row(row);
            row.origin = origin;
            batch.push(row);
            return Some(Next::Row);
        }
    }

    /// Reads parts, and consumes nothing.
    #[inline(never)]
    pub fn read(&mut self, window: &mut Window, records: &dyn Records, decoder: &Decoder<'_>) {
        let (mut location, length) = (window.location(), self.parts.len() * PART_BYTES);
        let forks = self.parts.iter().map(|_| records.fork()).collect::<Option<Vec<_>>>();
        (self.sound, self.next) = (0, (0, 0, 0));
        if let Some(forks) = forks.filter(|_| decoder.can_fork() && window.look_ahead(length)) {
            let (mut rest, line_end) = (window.unread(), window.line_end());
            let jobs = Mutex::new(self.parts.iter_mut().zip(forks).map(|(part, fork)| {
                let end = memrchr(line_end, &rest[..PART_BYTES]).map_or(0, |at| at + 1);
                let bytes;
                (bytes, rest) = rest.split_at(end);
                (part, fork, bytes)
            }));
            let next_job = || jobs.lock().ok()?.next();
            let work = || {
                while let Some((part, fork, bytes)) = next_job() {
                    part.is_sound = part.read(Window::of_part(bytes, line_end), fork, decoder);
                }
            };
            thread::scope(|scope| {
                // If no thread can be started, this one does it all.
                (1..self.threads)
                    .for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
                work();
            });
            self.sound = self.parts.iter().take_while(|part| part.is_sound).count();
        }
        for part in &mut self.parts[..self.sound] {
            (part.start, location) =
                (location, location.after(part.length.offset, part.length.line));
        }
        self.pause = match self.sound == self.parts.len() {
            true => 0,
            false => (2 * self.pause).clamp(length as u64, MOST_PAUSE_BYTES),
        };
        self.resumes_at = window.location().offset + 1 + self.pause;
    }
}

impl Part {
    /// Whether it can count.
    fn read(
        &mut self,
        mut window: Window,
        mut records: Box<dyn Records + Send + '_>,
        original: &Decoder<'_>,
    ) -> bool {
        let (mut decoder, mut record) = (original.clone(), original.new_record());
        self.rows.clear();
        self.records.clear();
        loop {
            let is_row = match records.advance(&mut window, &mut record) {
                Ok(Found::Record) => {
                    let source = Source { records: &*records, window: &window, record: &record };
                    match decoder.decode(source, &mut self.rows) {
                        Ok(Decoded::Row(shape, time)) => {
                            let origin = Origin { line: record.line, ..Origin::default() };
                            self.rows.end_row(origin, shape, time);
                            true
                        }
                        Ok(Decoded::Unwanted) => false,
                        _ => return false,
                    }
                }
                Ok(Found::Other) => false,
                Err(Halt::Pending) => break,
                _ => return false,
            };
            let Location { offset, line } = window.location();
            let (line, end, end_line) = (record.line as u32, offset as u32, line as u32);
            self.records.push(Passage { line, end, end_line, is_row });
        }
        self.length = window.location();
        !self.records.is_empty()
            && window.unread().is_empty()
            && record.warnings.is_empty()
            && decoder.warnings.is_empty()
            && !records.has_learned()
            && decoder.reads_like(original)
    }
}
