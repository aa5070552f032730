//! The rows of one input, in either format.

use std::path::Path;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;

use super::batch::Row;
use super::csv::CsvTable;
use super::json::JsonTable;
use super::layout::Layout;
use super::outbox::{Message, Outbox};
use super::pipe::Stopped;
use super::source::{Input, Source};
use crate::args::{InputArgs, InputFormat};
use crate::stop::Stop;

/// What all inputs share.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub args: &'a InputArgs,
    pub layout: &'a Layout,
    pub outbox: &'a Outbox,
    pub progress: &'a ProgressBar,
    pub stop: &'a Stop,
}

impl Reading<'_> {
    /// After a request to stop, rows go on only if they would otherwise be lost.
    #[inline]
    pub fn leaves(&self, input: &Input) -> bool {
        input.can_be_reread && self.stop.is_requested()
    }
}

/// What an attempt to read a row gave.
pub enum Found {
    Row,
    Bad(BadRow),
    End,
}

pub struct BadRow {
    pub line: u64,
    /// The column or field, if the fault is in one.
    pub place: Option<String>,
    pub why: String,
}

impl BadRow {
    pub fn new(line: u64, why: impl Into<String>) -> Self {
        Self { line, place: None, why: why.into() }
    }

    pub fn describe(&self, input: &Input) -> String {
        let place = self.place.as_ref().map_or_else(String::new, |place| format!("{place}: "));
        format!("{}:{}: {place}{}", input.name, self.line, self.why)
    }
}

pub trait Format {
    /// An error is one after which reading cannot go on.
    fn read(&mut self, row: &mut Row) -> Result<Found>;
}

pub struct Table<'a> {
    /// `None` for an input that is empty, or was stopped before its first row.
    format: Option<Box<dyn Format + 'a>>,
    input: &'a Input,
    reading: Reading<'a>,
    pub row: Row,
}

/// The format that a file's extension stands for.
pub fn format_of(path: &Path) -> Option<InputFormat> {
    match &path.extension()?.to_str()?.to_ascii_lowercase()[..] {
        "csv" | "tsv" => Some(InputFormat::Csv),
        "jsonl" | "ndjson" | "json" => Some(InputFormat::Jsonl),
        _ => None,
    }
}

impl<'a> Table<'a> {
    pub fn open(input: &'a Input, reading: Reading<'a>) -> Result<Self> {
        let format = match Self::open_format(input, reading) {
            Err(error) if Stopped::is_cause_of(&error) => None,
            format => format?,
        };
        Ok(Self { format, input, reading, row: Row::default() })
    }

    fn open_format(input: &'a Input, reading: Reading<'a>) -> Result<Option<Box<dyn Format + 'a>>> {
        if reading.stop.is_requested() {
            return Ok(None);
        }
        let source = Source::open(input, reading)?;
        let stated = reading.args.input_format.or_else(|| format_of(input.path.as_ref()?));
        Ok(match (stated, source.first_line().trim_ascii()) {
            (_, []) => None,
            (Some(InputFormat::Jsonl), _) | (None, [b'{', ..] | [b'[', b'{', ..] | b"[") => {
                Some(Box::new(JsonTable::open(source, input, reading)?))
            }
            _ => Some(Box::new(CsvTable::open(source, input, reading)?)),
        })
    }

    /// Reads the next good row into `self.row`. False at the end.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        let Some(format) = &mut self.format else { return Ok(false) };
        while !self.reading.leaves(self.input) {
            let found = match format.read(&mut self.row) {
                Err(error) if Stopped::is_cause_of(&error) => Found::End,
                found => found?,
            };
            match found {
                Found::Row => return Ok(true),
                Found::End => return Ok(false),
                Found::Bad(bad) if self.reading.args.skip_bad => {
                    self.reading.outbox.send(Message::Skipped(bad.describe(self.input)));
                }
                Found::Bad(bad) => {
                    let advice = "help: --skip-bad reports such rows and goes on";
                    return Err(anyhow!("{}\n{advice}", bad.describe(self.input)));
                }
            }
        }
        Ok(false)
    }
}
