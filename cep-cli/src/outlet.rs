//! Where results and warnings go: out at once, or aside while the order of the input is on trial.

use std::io::{self, IsTerminal, Read, Seek, Write};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use tempfile::SpooledTempFile;

use crate::console;

pub const NO_SCRATCH: &str =
    "cannot use a temporary file; set TMPDIR to a folder with room, or give --as-stream";
/// More than this is set aside in a temporary file.
const MEMORY_BYTES: usize = 8 << 20;
const COPY_BYTES: usize = 256 << 10;

pub struct Outlet {
    bar: ProgressBar,
    held: Option<Held>,
}

struct Held {
    results: SpooledTempFile,
    warnings: SpooledTempFile,
}

impl Outlet {
    pub fn new(bar: ProgressBar, holds: bool) -> Self {
        let spool = || SpooledTempFile::new(MEMORY_BYTES);
        Self { bar, held: holds.then(|| Held { results: spool(), warnings: spool() }) }
    }

    pub fn print(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.held {
            Some(held) => held.results.write_all(bytes).context(NO_SCRATCH),
            None if io::stdout().is_terminal() => self.bar.suspend(|| console::print(bytes)),
            None => console::print(bytes),
        }
    }

    pub fn warn(&mut self, text: &str) -> Result<()> {
        let line = format!("warning: {text}");
        match &mut self.held {
            Some(held) => held.warnings.write_all((line + "\n").as_bytes()).context(NO_SCRATCH)?,
            None => self.bar.suspend(|| console::tell(line)),
        }
        Ok(())
    }

    /// Lets out what has been set aside, and all that follows.
    pub fn release(&mut self) -> Result<()> {
        let Some(Held { mut results, mut warnings }) = self.held.take() else { return Ok(()) };
        self.bar.finish_and_clear();
        results.rewind().and_then(|()| warnings.rewind()).context(NO_SCRATCH)?;
        // There is nowhere to report a failure of standard error.
        let _ = io::copy(&mut warnings, &mut io::stderr());
        let mut buffer = vec![0; COPY_BYTES];
        while let count @ 1.. = results.read(&mut buffer).context(NO_SCRATCH)? {
            console::print(&buffer[..count])?;
        }
        Ok(())
    }
}
