//! What `run` and `explain` share: the chosen patterns with their [`params`], ready to be given the
//! events. [`reading`] says which events each input holds, and [`feeding`] starts to read them.

mod feeding;
mod params;
mod reading;

use std::sync::Arc;

use anyhow::{Result, bail};
use cep_dsl::internal::model::Time;
use cep_dynamic::explain::KeyReader;
use cep_dynamic::{Output, PatternSet, Stats, TimeDelta, Timestamp};
use cep_runtime::__private::DEFAULT_JUMP;

use crate::args::{JobArgs, MatchingArgs};
use crate::console::Diagnostics;
use crate::limits::Limits;
use crate::rules::{Rule, Rules};
pub use feeding::{Feeding, until_in_order};

pub struct Job {
    pub rules: Arc<Rules>,
    pub limits: Limits,
    pub set: PatternSet,
    /// The `out_of_order` of each pattern. Nothing is late for one on an `emit`.
    pub lags: Vec<TimeDelta>,
    /// How far an event can be ahead without a leap, for the pattern that allows least.
    pub jump: TimeDelta,
    /// For each pattern, whether a deadline can give an output that is printed.
    prints_at_deadlines: Vec<bool>,
    /// For each pattern, whether its time is the one by which the rows of its event are ordered.
    has_time_of_rows: Vec<bool>,
    /// Whether some pattern prints something at its deadlines.
    pub awaits_deadlines: bool,
}

impl Job {
    /// Timeouts can outnumber the events by far, so they are only counted unless it `wants_timeouts`,
    /// or a pattern has `emit on timeout`.
    pub fn new(rules: &Arc<Rules>, args: &JobArgs, wants_timeouts: bool) -> Result<Self> {
        let running = &rules.running;
        refuse_mixed_time(rules.roots())?;
        running.iter().try_for_each(refuse_calls)?;
        let limits = Limits::new(&args.matching, running);
        let shows_timeouts = |it: &Rule| wants_timeouts || it.pattern().timeout_emit.is_some();
        let mut set = empty_set(&args.matching, limits, running.iter().any(shows_timeouts));
        rules.events.values().for_each(|it| set.__declare_event(&it.file.program, it.id));
        rules.tables.values().for_each(|it| set.__declare_table(&it.file.program, it.id));
        for Rule { file, id } in running {
            set.__add_pattern(&file.program, *id)
                .map_err(|it| Diagnostics(file.source.render(it)))?;
        }
        let stated = args.matching.out_of_order.map(TimeDelta::from);
        let declared = |it: &Rule| TimeDelta::from_nanos(it.pattern().settings.out_of_order.0);
        let lag =
            |it: &Rule| if it.is_fed() { TimeDelta::MAX } else { stated.unwrap_or(declared(it)) };
        let lags = Vec::from_iter(running.iter().map(lag));
        let least_lag = lags.iter().copied().min().unwrap_or_default();
        let jump = args.matching.max_jump.map_or(DEFAULT_JUMP + least_lag, TimeDelta::from);
        let prints_at_deadlines = Vec::from_iter(
            running.iter().map(|it| shows_timeouts(it) || it.plan().automaton.can_hold_end()),
        );
        let leaders = reading::leaders(rules);
        let has_time_of_rows =
            running.iter().map(|it| it.is_fed() || time(it) == time(leaders[it.event_name()]));
        let mut job = Self {
            rules: rules.clone(),
            limits,
            set,
            lags,
            jump,
            awaits_deadlines: prints_at_deadlines.contains(&true),
            prints_at_deadlines,
            has_time_of_rows: has_time_of_rows.collect(),
        };
        params::assign(&job.rules, args, &mut job.set)?;
        Ok(job)
    }

    /// One for each pattern.
    pub fn key_readers(&self) -> Result<Vec<KeyReader>> {
        self.rules.running.iter().map(|it| Ok(KeyReader::new(&self.set, it.name())?)).collect()
    }

    /// Those of each pattern.
    pub fn stats(&self) -> Result<Vec<Stats>> {
        self.rules.running.iter().map(|it| Ok(self.set.stats(it.name())?)).collect()
    }

    pub fn is_in_processing_time(&self) -> bool {
        time(&self.rules.running[0]) == Time::Processing
    }

    /// Ends the input at its last time, which for patterns on one event may be that of another.
    pub fn end_log(&mut self, mut sink: impl FnMut(&str, Output<'_>)) -> Result<()> {
        self.set.__match_last_events(&mut sink);
        if !self.has_time_of_rows.contains(&false) {
            let stats = self.stats()?.into_iter().take(self.rules.roots().len());
            let reached = stats.map(|it| it.watermark).filter(|&it| it > Timestamp::MIN);
            // No row of its own event has to confirm the date of an event's only row.
            let least = reached.clone().min().unwrap_or(Timestamp::MIN);
            if let Some(last) = reached.filter(|&it| it > least && it - least <= self.jump).max() {
                self.set.advance_to(last, &mut sink);
            }
        }
        self.set.end_log(sink);
        Ok(())
    }

    /// Whether the pattern at this position may print something if the input's time moves on.
    pub fn waits_for_time(&self, index: usize) -> Result<bool> {
        let stats = self.set.stats(self.rules.running[index].name())?;
        Ok(self.has_time_of_rows[index]
            && (self.prints_at_deadlines[index] || stats.held_matches + stats.buffered > 0))
    }
}

fn time(rule: &Rule) -> Time {
    rule.pattern().settings.time
}

fn empty_set(
    args: &MatchingArgs,
    Limits { runs, events }: Limits,
    wants_timeouts: bool,
) -> PatternSet {
    let settings = PatternSet::settings().max_runs(runs);
    let mut settings = settings.max_events(events).max_steps(events).max_buffered(events);
    if let Some(lag) = args.out_of_order {
        settings = settings.out_of_order(lag);
    }
    if let Some(jump) = args.max_jump {
        settings = settings.max_jump(jump);
    }
    PatternSet::with_settings(if wants_timeouts { settings } else { settings.without_timeouts() })
}

/// One stream has one kind of time.
fn refuse_mixed_time(rules: &[Rule]) -> Result<()> {
    let first_in =
        |is_processing| rules.iter().find(|it| (time(it) == Time::Processing) == is_processing);
    let Some((one, other)) = first_in(true).zip(first_in(false)) else { return Ok(()) };
    bail!(
        "`{}` is in processing time and `{}` is not, so they cannot share their input; \
         choose with --pattern",
        one.name(),
        other.name()
    )
}

fn refuse_calls(rule: &Rule) -> Result<()> {
    let Some(&id) = rule.pattern().called_functions().first() else { return Ok(()) };
    let (name, function) = (&rule.pattern().header.name, &rule.schema().functions[id].header.name);
    Err(rule.file.error(
        name,
        format!("`{name}` calls the `extern fn` `{function}`, which this command cannot run"),
        "only a Rust program can supply it; put its result in a field of the event, \
         or choose another pattern with --pattern",
    ))
}
