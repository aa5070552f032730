//! An input whose bytes are gone once they are read. On a request to stop, it is left at the end of
//! a row, where another process can take it up.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::outbox::{Message, Outbox};
use super::source::{Input, ROW_BYTES};
use super::table::Reading;
use crate::stop::Stop;
use crate::text::quoted;

/// How long it waits before it looks for a request to stop again.
const GLANCE: Duration = Duration::from_millis(50);
/// How long it then waits for the rest of a row.
const GRACE: Duration = Duration::from_secs(1);

pub struct Pipe<'a> {
    file: File,
    name: String,
    stop: &'a Stop,
    outbox: &'a Outbox,
    /// What has been read since the last line end.
    last_line: Vec<u8>,
    /// A line end is not the end of a row within quotes, so the caller may know better.
    pub is_within_row: bool,
    deadline: Option<Instant>,
}

/// Unlike the end of the input, this does not complete the row in hand.
#[derive(Debug)]
pub struct Stopped;

impl<'a> Pipe<'a> {
    pub fn open(input: &Input, Reading { stop, outbox, .. }: Reading<'a>) -> io::Result<Self> {
        let file = match &input.path {
            Some(path) => open_unless_stopped(path, stop)?,
            None => os::unbuffered_stdin()?,
        };
        let (name, last_line) = (input.name.clone(), Vec::new());
        Ok(Self { file, name, stop, outbox, last_line, is_within_row: false, deadline: None })
    }

    fn note(&mut self, bytes: &[u8]) {
        let line_end = bytes.iter().rposition(|byte| b"\r\n".contains(byte));
        if line_end.is_some() {
            self.last_line.clear();
        }
        if self.last_line.len() < ROW_BYTES as usize {
            self.last_line.extend(&bytes[line_end.map_or(0, |end| end + 1)..]);
        }
        self.is_within_row = !self.last_line.is_empty();
    }

    fn give_up(&self) -> io::Error {
        if self.is_within_row {
            let (name, text) = (&self.name, quoted(&String::from_utf8_lossy(&self.last_line)));
            let warning = format!("{name}: left out a row whose end had not come: {text}");
            self.outbox.send(Message::Warning(warning));
        }
        io::Error::other(Stopped)
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut wanted = buffer.len();
        loop {
            if self.stop.is_requested() {
                let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + GRACE);
                if !self.is_within_row || Instant::now() > deadline {
                    return Err(self.give_up());
                }
                wanted = wanted.min(1);
            }
            if os::is_readable(&self.file)? {
                break;
            }
        }
        let count = self.file.read(&mut buffer[..wanted])?;
        if count == 0 && self.is_within_row {
            // Ctrl-C may have ended the writer in mid-row, a moment before it is noticed here.
            thread::sleep(GLANCE);
            if self.stop.is_requested() {
                return Err(self.give_up());
            }
        }
        self.note(&buffer[..count]);
        Ok(count)
    }
}

/// A named pipe does not open until it has a writer.
fn open_unless_stopped(path: &Path, stop: &Stop) -> io::Result<File> {
    let ((sender, opened), path) = (mpsc::channel(), path.to_owned());
    thread::Builder::new().spawn(move || sender.send(File::open(path)))?;
    while !stop.is_requested() {
        if let Ok(file) = opened.recv_timeout(GLANCE) {
            return file;
        }
    }
    Err(io::Error::other(Stopped))
}

impl Stopped {
    pub fn is_cause_of(error: &anyhow::Error) -> bool {
        let cause = match error.downcast_ref().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(cause)) => Some(cause),
            _ => error.downcast_ref::<io::Error>(),
        };
        cause.and_then(io::Error::get_ref).is_some_and(|cause| cause.is::<Self>())
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a signal stopped the reading")
    }
}

impl std::error::Error for Stopped {}

#[cfg(unix)]
mod os {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::Errno;

    pub fn unbuffered_stdin() -> io::Result<File> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    pub fn is_readable(file: &File) -> io::Result<bool> {
        let timeout = Timespec::try_from(super::GLANCE).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&timeout)) {
            Err(Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}

/// No signal is caught there, so no input is read as a [`Pipe`].
#[cfg(not(unix))]
mod os {
    use std::fs::File;
    use std::io;

    pub fn unbuffered_stdin() -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_readable(_: &File) -> io::Result<bool> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
