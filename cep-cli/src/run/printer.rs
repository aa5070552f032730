//! Gathers outputs as text, and writes them when there are many or when it is told to.

use anyhow::Result;

use cep_dynamic::{Output, Rejection, Timestamp};

use super::reporter::{Reporter, Style};
use crate::args::RunArgs;
use crate::job::Job;
use crate::outlet::Outlet;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Printer<'a> {
    reporter: Reporter,
    style: Style<'a>,
    buffer: Vec<u8>,
    pub outlet: Outlet,
    losses: Vec<Loss>,
    /// A sink cannot fail, so its error waits here for the next flush.
    written: Result<()>,
}

/// An event that was not matched.
pub enum Loss {
    /// `pattern` is a position among the job's.
    Late {
        pattern: usize,
        time: Timestamp,
    },
    WrongDate(Timestamp),
}

impl<'a> Printer<'a> {
    pub fn new(job: &Job, args: &'a RunArgs, outlet: Outlet) -> Result<Self> {
        Ok(Self {
            reporter: Reporter::new(job, args)?,
            style: Style::new(&job.rules, args),
            buffer: Vec::new(),
            outlet,
            losses: Vec::new(),

            written: Ok(()),
        })
    }

    /// Goes on with the patterns of another job.
    pub fn adopt(&mut self, job: &Job, args: &RunArgs) -> Result<()> {
        self.reporter = Reporter::new(job, args)?;
        self.losses.clear();
        Ok(())
    }

    pub fn print(&mut self, name: &str, output: &Output<'_>) {
        if self.written.is_ok() {
            self.written = self.try_print(name, output);
        }
    }

    fn try_print(&mut self, name: &str, output: &Output<'_>) -> Result<()> {
        let Some((pattern, report)) = self.reporter.report(name, output) else { return Ok(()) };
        match (output, report.time) {
            (Output::Late(_), Some(time)) => self.losses.push(Loss::Late { pattern, time }),
            (Output::Rejected(_, Rejection::TooFarAhead), Some(time)) => {
                self.losses.push(Loss::WrongDate(time))
            }
            _ => {}
        }
        self.style.write(&mut self.buffer, &report)?;
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    #[inline]
    pub fn take_loss(&mut self) -> Option<Loss> {
        self.losses.pop()
    }

    /// At a limit, writes what came before it, and fails.
    #[inline]
    pub fn check_limits(&mut self) -> Result<()> {
        if self.reporter.overload.has_happened() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        if !self.buffer.is_empty() {
            self.outlet.print(&self.buffer)?;
            self.buffer.clear();
        }
        self.reporter.overload.check()
    }
}
