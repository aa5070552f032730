//! Gathers outputs as text, and writes them when there are many or when it is told to.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::Result;

use cep_dynamic::explain::KeyReader;
use cep_dynamic::{Output, Rejection, Timestamp};

use super::json;
use super::report::Report;
use super::table::Table;
use crate::args::{OutputFormat, RunArgs};
use crate::job::Job;
use crate::outlet::Outlet;
use crate::overload::Overload;
use crate::rules::Rules;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Printer<'a> {
    rules: Arc<Rules>,
    keys: Vec<KeyReader>,

    prints_all_timeouts: bool,
    style: Style<'a>,
    buffer: Vec<u8>,
    pub outlet: Outlet,
    losses: Vec<Loss>,
    overload: Overload,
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

enum Style<'a> {
    Json { variant_field: &'a str },
    Table(Table),
}

impl<'a> Printer<'a> {
    pub fn new(job: &Job, args: &'a RunArgs, outlet: Outlet) -> Result<Self> {
        let style = match (args.format, io::stdout().is_terminal()) {
            (Some(OutputFormat::Table), _) | (None, true) => {
                Style::Table(Table::new(&job.rules.running))
            }
            _ => Style::Json { variant_field: &args.job.input.variant_field },
        };
        Ok(Self {
            rules: job.rules.clone(),
            keys: job.key_readers()?,

            prints_all_timeouts: args.timeouts,
            style,
            buffer: Vec::new(),
            outlet,
            losses: Vec::new(),
            overload: Overload::new(job, &args.job.matching)?,
            written: Ok(()),
        })
    }

    /// Goes on with the patterns of another job.
    pub fn adopt(&mut self, job: &Job, args: &RunArgs) -> Result<()> {
        (self.rules, self.keys) = (job.rules.clone(), job.key_readers()?);
        self.overload = Overload::new(job, &args.job.matching)?;
        self.losses.clear();
        Ok(())
    }

    pub fn print(&mut self, name: &str, output: &Output<'_>) {
        if self.written.is_ok() {
            self.written = self.try_print(name, output);
        }
    }

    fn try_print(&mut self, name: &str, output: &Output<'_>) -> Result<()> {
        let pattern = self.rules.position(name).expect("the set has only the job's patterns");
        let rule = &self.rules.running[pattern];
        self.overload.note(pattern, output);
        let is_unasked = match output {
            Output::Match(_) | Output::Timeout(_) if !self.rules.are_asked[pattern] => true,
            Output::Timeout(_) => {
                !self.prints_all_timeouts && rule.pattern().timeout_emit.is_none()
            }
            _ => false,
        };
        if is_unasked || self.overload.has_happened() {
            return Ok(());
        }
        let keys = &mut self.keys[pattern];
        let Some(report) = Report::new(rule, keys, output) else {
            return Ok(());
        };
        match (output, report.time) {
            (Output::Late(_), Some(time)) => self.losses.push(Loss::Late { pattern, time }),
            (Output::Rejected(_, Rejection::TooFarAhead), Some(time)) => {
                self.losses.push(Loss::WrongDate(time))
            }
            _ => {}
        }
        match &mut self.style {
            Style::Json { variant_field } => json::write(&mut self.buffer, &report, variant_field)?,
            Style::Table(table) => table.write(&mut self.buffer, &report)?,
        }
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    #[inline]
    pub fn take_loss(&mut self) -> Option<Loss> {
        self.losses.pop()
    }

    /// At a limit, writes what came before it, and fails.
    #[inline]
    pub fn check_limits(&mut self) -> Result<()> {
        if self.overload.has_happened() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        if !self.buffer.is_empty() {
            self.outlet.print(&self.buffer)?;
            self.buffer.clear();
        }
        self.overload.check()
    }
}
