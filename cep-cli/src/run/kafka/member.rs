//! What the command does for the runner: it reads messages, writes results, and takes new rules.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use cep_connect::kafka::{NewRules, OutputId};
use cep_dynamic::{PatternSet, Record, RuleOutput};
use rdkafka::error::KafkaError;

use super::Topic;
use super::loaded::Loaded;
use super::producer::Producer;
use super::tally::Tally;
use crate::args::RunArgs;
use crate::console;
use crate::input::Counts;
use crate::input::bytes::Halt;
use crate::metrics::{Metrics, Sample, Totals};
use crate::run::reporter::Style;
use crate::run::summary::{INCOMPLETE, Summary};
use crate::run::{json, reload};
use crate::stop::Reload;

/// Signals, tables, metrics and the output are attended to this often, however many messages come.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);
const BUFFER_BYTES: usize = 64 << 10;

pub struct Member<'a> {
    pub args: &'a RunArgs,
    pub loaded: Loaded,
    pub tally: Tally,
    topic: Topic,
    producer: Producer,
    style: Style<'a>,
    /// One result for the topic, or those that wait for standard output.
    buffer: Vec<u8>,
    totals: Totals,
    metrics: Option<Metrics>,
    reload: Reload,
    /// New rules that the runner is trying.
    successor: Option<Loaded>,
    next_look: Instant,
    next_warning: Instant,
}

impl<'a> Member<'a> {
    pub fn new(
        args: &'a RunArgs,
        topic: Topic,
        loaded: Loaded,
        producer: Producer,
        reload: Reload,
    ) -> Result<Self> {
        let rules = &loaded.job.rules;
        Ok(Self {
            metrics: args.metrics.map(|address| Metrics::serve(address, rules)).transpose()?,
            style: Style::new(rules, args),
            tally: Tally::new(loaded.job.set.stats(rules.running[0].name())?),
            buffer: Vec::new(),
            totals: Totals::default(),
            successor: None,
            next_look: Instant::now(),
            next_warning: Instant::now(),
            args,
            topic,
            loaded,
            producer,
            reload,
        })
    }

    /// A tombstone has no payload. Like a blank line, it is no mistake.
    pub fn decode(
        &mut self,
        payload: &[u8],
        partition: i32,
        offset: i64,
    ) -> Result<Option<Record>> {
        let place = || format!("{}, partition {partition}, offset {offset}", self.topic.input.name);
        let warn = |text| console::tell(format_args!("warning: {}: {text}", place()));
        let read = match payload.trim_ascii().is_empty() {
            true => Ok(None),
            false => self.loaded.messages.read(payload, offset as u64, warn),
        };
        let bad = match read {
            Ok(event) => {
                self.totals.rows += u64::from(event.is_some());
                self.totals.passed_over += u64::from(event.is_none());
                return Ok(event);
            }
            Err(Halt::Bad(bad)) => bad,
            Err(_) => unreachable!("a message is whole, and in memory"),
        };
        let text = bad.describe_at(&place());
        if bad.is_fatal {
            bail!(text);
        } else if !self.args.job.input.skip_bad {
            bail!("{text}\nhelp: --skip-bad reports such messages and goes on");
        }
        console::tell(format_args!("warning: skipped {text}"));
        self.totals.skipped += 1;
        Ok(None)
    }

    pub fn output(
        &mut self,
        RuleOutput { rule, output }: &RuleOutput<'_>,
        id: OutputId,
    ) -> Result<()> {
        if let Some((_, mut report)) = self.loaded.reporter.report(rule, output) {
            report.id = Some(id.to_string());
            self.style.write(&mut self.buffer, &report)?;
            if let Some(topic) = &self.args.kafka.output_topic {
                let key = json::key(&report)?;
                self.producer.send(topic, key.as_deref(), self.buffer.trim_ascii_end())?;
                self.buffer.clear();
            }
        }
        if self.buffer.len() >= BUFFER_BYTES {
            self.print()?;
        }
        self.loaded.reporter.overload.check()
    }

    fn print(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.buffer);
        if text.is_empty() || self.args.kafka.output_topic.is_some() {
            return Ok(());
        }
        console::print(text)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.print()?;
        console::sync()?;
        self.producer.flush()
    }

    pub fn warn_of(&mut self, trouble: &KafkaError) {
        if Instant::now() >= self.next_warning {
            console::tell(format_args!("warning: {trouble}; trying again"));
            self.next_warning = Instant::now() + BETWEEN_WARNINGS;
        }
    }

    /// Does what is due between two messages. A changed table takes the way of new rules.
    pub fn attend(&mut self) -> Result<Option<NewRules<PatternSet>>> {
        if Instant::now() < self.next_look {
            return Ok(None);
        }
        self.next_look = Instant::now() + BETWEEN_LOOKS;
        self.print()?;
        self.producer.check()?;
        let Self { metrics, tally, totals, loaded: Loaded { job, tables, .. }, .. } = self;
        if let Some(metrics) = metrics {
            let rules = &job.rules;
            metrics.offer(|| {
                Ok(Sample { rules: rules.clone(), stats: tally.stats(rules), totals: *totals })
            })?;
        }
        if self.reload.take_request() {
            return Ok(self.begin_reload().inspect_err(|error| self.refuse(error)).ok());
        }
        let lines = tables.refresh(&mut job.set)?;
        lines.iter().for_each(console::tell);
        Ok((!lines.is_empty()).then(|| self.loaded.for_runner(self.args)))
    }

    fn begin_reload(&mut self) -> Result<NewRules<PatternSet>> {
        let next = Loaded::new(self.args, &self.topic, Some(&self.loaded))?;
        next.check_keys(self.args, &self.topic)?;
        let rules = next.for_runner(self.args);
        self.successor = Some(next);
        Ok(rules)
    }

    pub fn end_reload(&mut self, outcome: Result<()>) {
        match (outcome, self.successor.take()) {
            (Err(error), _) => self.refuse(&error),
            (Ok(()), None) => {}
            (Ok(()), Some(next)) => {
                console::tell(reload::note(&self.loaded.job.rules, &next.job.rules));
                self.tally.adopt(&self.loaded.job.rules, &next.job.rules);
                (self.loaded, self.totals.reloads) = (next, self.totals.reloads + 1);
            }
        }
    }

    fn refuse(&mut self, error: &anyhow::Error) {
        self.totals.failed_reloads += 1;
        reload::tell_refusal(error);
    }

    /// `outcome` is the runner's. The results before a failure go out too.
    pub fn end(mut self, outcome: Result<()>) -> Result<ExitCode> {
        outcome.and(self.flush()).map_err(|error| {
            anyhow!("{error:#}\nnote: the group goes on from its last checkpoints")
        })?;
        let (Totals { rows, skipped, passed_over, .. }, job) = (self.totals, &self.loaded.job);
        let counts = Counts { rows, skipped, passed_over, ..Counts::default() };
        let (summary, stats) = (Summary::new(job)?, self.tally.stats(&job.rules));
        console::tell(summary.text(&stats, &counts));
        Ok(if summary.is_complete(&stats, &counts) { ExitCode::SUCCESS } else { INCOMPLETE.into() })
    }
}
