//! The error with which a job stops when a pattern reaches a limit.

use anyhow::{Error, Result, anyhow};
use cep_dynamic::explain::KeyReader;
use cep_dynamic::{Limit, Output, Rejection};

use crate::args::MatchingArgs;
use crate::job::Job;
use crate::limits::Limits;
use crate::text;

/// Looks at a job's outputs for the first loss.
pub struct Overload<'a> {
    patterns: Vec<Watched<'a>>,
    limits: Limits,
    may_drop: bool,
    error: Option<Error>,
}

struct Watched<'a> {
    name: &'a str,
    key_names: Vec<String>,
    keys: KeyReader,
}

impl<'a> Overload<'a> {
    pub fn new(job: &Job<'a>, args: &MatchingArgs) -> Result<Self> {
        let patterns = job.patterns.iter().zip(job.key_readers()?).map(|(it, keys)| Watched {
            name: &it.header.name.text,
            key_names: it.key_names(job.schema),
            keys,
        });
        Ok(Self {
            patterns: patterns.collect(),
            limits: job.limits,
            may_drop: args.drop,
            error: None,
        })
    }

    /// `pattern` is a position among the job's.
    pub fn note(&mut self, pattern: usize, output: &Output<'_>) {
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

    fn error_of(&mut self, pattern: usize, output: &Output<'_>) -> Option<Error> {
        let Watched { name, key_names, keys } = &mut self.patterns[pattern];
        let names = key_names.iter().map(String::as_str);
        let (loss, key, limit) = match output {
            Output::Dropped(run, limit) => ("a run", text::pairs(names.zip(run.key())), limit),
            Output::Rejected(record, Rejection::NoRoom(limit)) => {
                ("an event", text::pairs(names.zip(keys.first(record))), limit)
            }
            Output::Forgotten(record, limit) => {
                ("an event", text::pairs(names.zip(keys.first(record))), limit)
            }
            _ => return None,
        };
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
