//! New rules for a run that goes on. All that can fail is done beside the old ones, which stay untouched.

use std::sync::Arc;

use anyhow::{Error, Result, bail};

use super::live::LiveClock;
use super::pass::Pass;
use super::printer::Printer;
use crate::args::RunArgs;
use crate::console;
use crate::input::Feed;
use crate::input::order::Order;
use crate::input::rows::Reading;
use crate::job::{Feeding, Job};
use crate::rules::{Rule, Rules};
use crate::tables::Tables;
use crate::text::counted;

pub struct Successor {
    pub job: Job,
    pub tables: Tables,
    pub reading: Reading,
    pub order: Order,
    /// The rows that have been read ahead are of no use to it.
    pub needs_pause: bool,
}

impl Pass<'_> {
    pub(super) fn reload(&mut self, tables: &mut Tables) -> Result<()> {
        match Successor::load(self.args, tables, &self.feed) {
            Ok(successor) if successor.needs_pause => {
                self.feed.pause();
                self.successor = Some(successor);
            }
            Ok(successor) => {
                self.successor = Some(successor);
                self.succeed(tables)?;
            }
            Err(error) => self.refuse(&error),
        }
        Ok(())
    }

    fn refuse(&mut self, error: &Error) {
        self.failed_reloads += 1;
        tell_refusal(error);
    }

    /// Puts the new rules in the place of the old, between two rows.
    pub(super) fn succeed(&mut self, tables: &mut Tables) -> Result<()> {
        let mut next = self.successor.take().expect("only new rules pause the feed");
        if let Err(error) = next.inherit(&self.job) {
            self.refuse(&error);
            return if next.needs_pause { self.feed.resume(None) } else { Ok(()) };
        }
        let note = next.retire(&mut self.job, &mut self.printer)?;
        self.printer.adopt(&next.job, self.args)?;
        self.summary.adopt(&next.job)?;
        next.job.set.__end_restore(|pattern, output| self.printer.print(pattern, &output));
        self.printer.flush()?;
        if next.job.is_in_processing_time() != self.job.is_in_processing_time() {
            self.clock = (!next.job.is_in_processing_time()).then(LiveClock::default);
        }
        match next.needs_pause {
            true => self.feed.resume(Some((next.reading, next.order)))?,
            false => self.feed.retype(next.reading),
        }
        (self.job, *tables, self.reloads) = (next.job, next.tables, self.reloads + 1);
        if let Some(state) = self.state {
            // The file has to fit the rules that a restart would load.
            self.save(state)?;
        }
        console::tell(note);
        Ok(())
    }
}

impl Successor {
    pub fn load(args: &RunArgs, tables: &Tables, feed: &Feed) -> Result<Self> {
        let rules = Arc::new(Rules::load(&args.job.patterns)?);
        let tables = Tables::read(&rules, &args.job, Some(tables))?;
        let job = Job::new(&rules, &args.job, args.timeouts)?;
        let (inputs, feeding) = (feed.inputs(), Feeding { follows: true, ..Feeding::default() });
        let reading = job.reading(&args.job.input, inputs)?;
        let order = job.order(&args.job.input, inputs, &feeding)?;
        let needs_pause = !feed.suits(&reading, order);
        for input in inputs.iter().filter(|_| needs_pause) {
            if input.file().is_none() {
                bail!(
                    "the new rules read other events or fields, but {} is a pipe, whose rows cannot \
                     be read again\nhelp: start the command anew",
                    input.name
                );
            }
            reading.try_on(input)?;
        }
        Ok(Self { job, tables, reading, order, needs_pause })
    }

    /// Takes up a copy of the state of the patterns that it has too.
    pub fn inherit(&mut self, old: &Job) -> Result<()> {
        let removed = Vec::from_iter(missing(&old.rules, &self.job.rules));
        self.tables.fill(&mut self.job.set)?;
        self.job.set.__begin_restore::<()>(&old.set.snapshot()?, &removed)?;
        self.tables.check(&self.job.rules, &mut self.job.set)
    }

    /// Prints the last outputs of the patterns that it does not have. Gives the note on the change.
    pub fn retire(&self, old: &mut Job, printer: &mut Printer<'_>) -> Result<String> {
        let removed = Vec::from_iter(missing(&old.rules, &self.job.rules));
        old.set.__retire(&removed, |pattern, output| printer.print(pattern, &output));
        printer.flush()?;
        Ok(note(&old.rules, &self.job.rules))
    }
}

/// The patterns of `one` that `other` does not have, each before the one that feeds it.
fn missing<'a>(one: &'a Rules, other: &'a Rules) -> impl Iterator<Item = &'a str> {
    one.running.iter().rev().map(Rule::name).filter(|name| other.position(name).is_none())
}

pub fn note(old: &Rules, new: &Rules) -> String {
    let is_changed = |rule: &&Rule| {
        old.position(rule.name()).is_some_and(|at| old.running[at].text() != rule.text())
    };
    format!(
        "note: reloaded {}: {} added, {} changed, {} removed",
        counted(new.running.len(), "pattern", "patterns"),
        missing(new, old).count(),
        new.running.iter().filter(is_changed).count(),
        missing(old, new).count()
    )
}

pub fn tell_refusal(error: &Error) {
    console::tell_error(error);
    console::tell("warning: nothing was reloaded, and the old rules go on");
}
