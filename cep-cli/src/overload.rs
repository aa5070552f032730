//! The error with which a job stops when a pattern reaches a limit.

use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use cep_dynamic::explain::KeyReader;
use cep_dynamic::{Limit, Output, Rejection};

use crate::args::MatchingArgs;
use crate::job::Job;
use crate::limits::Limits;
use crate::rules::Rules;
use crate::text;

/// Looks at a job's outputs for the first loss.
pub struct Overload {
    /// One for each pattern.
    keys: Vec<KeyReader>,
    rules: Arc<Rules>,
    limits: Limits,
    may_drop: bool,
    error: Option<Error>,
}

impl Overload {
    pub fn new(job: &Job, args: &MatchingArgs) -> Result<Self> {
        Ok(Self {
            keys: job.key_readers()?,
            rules: job.rules.clone(),
            limits: job.limits,
            may_drop: args.drop,
            error: None,
        })
    }

    /// `pattern` is a position among the job's.
    pub fn note(&mut self, pattern: usize, output: &Output<'_>) {
        let may_be_loss = !matches!(output, Output::Match(_) | Output::Timeout(_));
        if may_be_loss && !self.may_drop && self.error.is_none() {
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

    fn error_of(&mut self, pattern: usize, output: &Output<'_>) -> Option<Error> {
        let (rule, keys) = (&self.rules.running[pattern], &mut self.keys[pattern]);
        let (name, names) = (rule.name(), rule.pattern().key_names(rule.schema()));
        let (loss, key, limit) = match output {
            Output::Dropped(run, limit) => ("a run", run.key().collect(), limit),
            Output::Rejected(record, Rejection::NoRoom(limit)) => {
                ("an event", keys.first(record), limit)
            }
            Output::Forgotten(record, limit) => ("an event", keys.first(record), limit),
            _ => return None,
        };

        let key = text::pairs(names.iter().map(String::as_str).zip(key));
        let Limits { runs, events } = self.limits;
        let end_sooner = "end runs sooner with `within` or `skip`";
        let forget_sooner = "shorten its windows, its `mute` or the `within` that bounds `lag`";
        let is_recalled = matches!(output, Output::Forgotten(..));
        let (what, most, flag, cure) = match limit {
            Limit::Runs if is_recalled => ("remembered keys", runs, "--max-runs", forget_sooner),
            Limit::Events if is_recalled => {
                ("stored events", events, "--max-events", forget_sooner)
            }
            Limit::Runs => ("runs", runs, "--max-runs", end_sooner),
            Limit::Steps => ("the steps of runs", events, "--max-events", end_sooner),
            Limit::Buffered => {
                ("events that wait", events, "--max-events", "shorten `out_of_order`")
            }
            _ => ("stored events", events, "--max-events", "shorten `within` or `out_of_order`"),
        };
        let of_key = if key.is_empty() { key } else { format!(" of {key}") };
        Some(anyhow!(
            "`{name}` has reached its limit on {what}, {most}, and would lose {loss}{of_key}\n\
             help: {cure}, raise {flag}, or give --drop to go on and miss matches"
        ))
    }
}
