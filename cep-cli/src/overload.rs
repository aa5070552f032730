//! The error with which a job stops when a pattern reaches a limit.

use anyhow::{Error, anyhow};
use cep_dsl::internal::model::{Event, Pattern};
use cep_dynamic::{Limit, Output, Rejection, Value};

use crate::args::MatchingArgs;
use crate::job::Job;
use crate::limits::Limits;
use crate::text;

/// Looks at a job's outputs for the first loss.
pub struct Overload<'a> {
    event: &'a Event,
    limits: Limits,
    may_drop: bool,
    error: Option<Error>,
}

impl<'a> Overload<'a> {
    pub fn new(job: &Job<'a>, args: &MatchingArgs) -> Self {
        let event = &job.schema.events[job.patterns[0].event];
        Self { event, limits: job.limits, may_drop: args.drop, error: None }
    }

    pub fn note(&mut self, pattern: &Pattern, output: &Output<'_>) {
        if !self.may_drop && self.error.is_none() {
            self.error = self.error_of(pattern, output);
        }
    }

    /// From then on, outputs may be wrong.
    #[inline]
    pub fn has_happened(&self) -> bool {
        self.error.is_some()
    }

    pub fn check(&mut self) -> Result<(), Error> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn error_of(&self, pattern: &Pattern, output: &Output<'_>) -> Option<Error> {
        let names = pattern.settings.key.iter().map(|&field| &self.event.fields[field].name[..]);
        let (loss, key, limit) = match output {
            Output::Dropped(run, limit) => ("a run", text::pairs(names.zip(run.key())), limit),
            Output::Rejected(record, Rejection::NoRoom(limit)) => {
                let key = names.map(|name| (name, record.get(name).unwrap_or(Value::None)));
                ("an event", text::pairs(key), limit)
            }
            _ => return None,
        };
        let Limits { runs, events } = self.limits;
        let end_sooner = "end runs sooner with `within` or `skip`";
        let (what, most, flag, cure) = match limit {
            Limit::Runs => ("runs", runs, "--max-runs", end_sooner),
            Limit::Steps => ("the steps of runs", events, "--max-events", end_sooner),
            Limit::Buffered => {
                ("events that wait", events, "--max-events", "shorten `out_of_order`")
            }
            _ => ("stored events", events, "--max-events", "shorten `within` or `out_of_order`"),
        };
        let of_key = if key.is_empty() { key } else { format!(" of {key}") };
        Some(anyhow!(
            "`{}` has reached its limit on {what}, {most}, and would lose {loss}{of_key}\n\
             help: {cure}, raise {flag}, or give --drop to go on and miss matches",
            pattern.header.name
        ))
    }
}
