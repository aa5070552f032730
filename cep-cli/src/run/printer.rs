//! Gathers outputs as text, and writes them when there are many or when it is told to.

use std::io::{self, IsTerminal};

use anyhow::Result;
use cep_dsl::internal::model::{Event, Pattern};
use cep_dynamic::Output;
use indicatif::ProgressBar;

use super::json;
use super::report::Report;
use super::summary::Late;
use super::table::Table;
use crate::args::{OutputFormat, RunArgs};
use crate::console;
use crate::job::Job;
use crate::overload::Overload;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Printer<'a> {
    patterns: Vec<&'a Pattern>,
    event: &'a Event,
    style: Style<'a>,
    buffer: Vec<u8>,
    progress: ProgressBar,
    late: Vec<Late>,
    overload: Overload<'a>,
    /// A sink cannot fail, so its error waits here for the next flush.
    written: Result<()>,
}

enum Style<'a> {
    Json { variant_field: &'a str },
    Table(Table),
}

impl<'a> Printer<'a> {
    pub fn new(job: &Job<'a>, args: &'a RunArgs, progress: ProgressBar) -> Self {
        let style = match (args.format, io::stdout().is_terminal()) {
            (Some(OutputFormat::Table), _) | (None, true) => {
                Style::Table(Table::new(&job.patterns))
            }
            _ => Style::Json { variant_field: &args.job.input.variant_field },
        };
        Self {
            patterns: job.patterns.clone(),
            event: &job.schema.events[job.patterns[0].event],
            style,
            buffer: Vec::new(),
            progress,
            late: Vec::new(),
            overload: Overload::new(job, &args.job.matching),
            written: Ok(()),
        }
    }

    pub fn print(&mut self, name: &str, output: &Output<'_>) {
        if self.written.is_ok() {
            self.written = self.try_print(name, output);
        }
    }

    fn try_print(&mut self, name: &str, output: &Output<'_>) -> Result<()> {
        let position = self.patterns.iter().position(|pattern| pattern.header.name.text == name);
        let pattern = position.expect("the set has only the job's patterns");
        self.overload.note(self.patterns[pattern], output);
        if self.overload.has_happened() {
            return Ok(());
        }
        let Some(report) = Report::new(self.patterns[pattern], self.event, output) else {
            return Ok(());
        };
        if let (Output::Late(_), Some(time)) = (output, report.time) {
            self.late.push(Late { pattern, time });
        }
        match &mut self.style {
            Style::Json { variant_field } => json::write(&mut self.buffer, &report, variant_field)?,
            Style::Table(table) => table.write(&mut self.buffer, &report)?,
        }
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// The late events since the last call.
    #[inline]
    pub fn drain_late(&mut self) -> impl Iterator<Item = Late> {
        std::iter::from_fn(|| self.late.pop())
    }

    /// At a limit, writes what came before it, and fails.
    #[inline]
    pub fn check_limits(&mut self) -> Result<()> {
        if self.overload.has_happened() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        if !self.buffer.is_empty() {
            match io::stdout().is_terminal() {
                true => self.progress.suspend(|| console::print(&self.buffer))?,
                false => console::print(&self.buffer)?,
            }
            self.buffer.clear();
        }
        self.overload.check()
    }
}
