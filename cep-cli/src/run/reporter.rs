//! Which outputs of a job are shown, and how each is written.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::Result;
use cep_dynamic::Output;
use cep_dynamic::explain::KeyReader;

use super::json;
use super::report::Report;
use super::table::Table;
use crate::args::{OutputFormat, RunArgs};
use crate::job::Job;
use crate::overload::Overload;
use crate::rules::Rules;

pub struct Reporter {
    rules: Arc<Rules>,
    keys: Vec<KeyReader>,
    shows_all_timeouts: bool,
    pub overload: Overload,
}

pub enum Style<'a> {
    Json { variant_field: &'a str },
    Table(Table),
}

impl Reporter {
    pub fn new(job: &Job, args: &RunArgs) -> Result<Self> {
        Ok(Self {
            rules: job.rules.clone(),
            keys: job.key_readers()?,
            shows_all_timeouts: args.timeouts,
            overload: Overload::new(job, &args.job.matching)?,
        })
    }

    /// With the position of its pattern. `None` if it is not shown.
    pub fn report<'a>(
        &'a mut self,
        name: &str,
        output: &'a Output<'a>,
    ) -> Option<(usize, Report<'a>)> {
        let pattern = self.rules.position(name).expect("the set has only the job's patterns");
        let rule = &self.rules.running[pattern];
        self.overload.note(pattern, output);
        let is_unasked = match output {
            Output::Match(_) | Output::Timeout(_) if !self.rules.are_asked[pattern] => true,
            Output::Timeout(_) => !self.shows_all_timeouts && rule.pattern().timeout_emit.is_none(),
            _ => false,
        };
        if is_unasked || self.overload.has_happened() {
            return None;
        }
        Some((pattern, Report::new(rule, &mut self.keys[pattern], output)?))
    }
}

impl<'a> Style<'a> {
    pub fn new(rules: &Rules, args: &'a RunArgs) -> Self {
        let is_for_people = io::stdout().is_terminal() && args.kafka.output_topic.is_none();
        match (args.format, is_for_people) {
            (Some(OutputFormat::Table), _) | (None, true) => {
                Self::Table(Table::new(&rules.running))
            }
            _ => Self::Json { variant_field: &args.job.input.variant_field },
        }
    }

    pub fn write(&mut self, out: &mut Vec<u8>, report: &Report<'_>) -> Result<()> {
        match self {
            Self::Json { variant_field } => json::write(out, report, variant_field)?,
            Self::Table(table) => table.write(out, report)?,
        }
        Ok(())
    }
}
