//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Error, Result};

/// The reader of standard output has gone, which ends the command quietly.
#[derive(Debug)]
pub struct ClosedPipe;

/// The compiler's messages, which have their own `error:`.
#[derive(Debug)]
pub struct Diagnostics(pub String);

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// If standard output is a file, waits until what was printed is on the disk.
pub fn sync() -> Result<()> {
    #[cfg(unix)]
    {
        use rustix::fs::{FileType, fstat, fsync};

        if fstat(io::stdout()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_file()) {
            fsync(io::stdout()).context("cannot write to standard output")?;
        }
    }
    Ok(())
}

/// Writes a line to standard error. There is nowhere to report a failure to do so.
pub fn tell(message: impl fmt::Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

pub fn tell_error(error: &Error) {
    match error.is::<Diagnostics>() {
        true => tell(error),
        false => tell(format_args!("error: {error:#}")),
    }
}

impl fmt::Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ClosedPipe {}

impl std::error::Error for Diagnostics {}
