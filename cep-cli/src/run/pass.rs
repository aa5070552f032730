//! One pass of the patterns over the input.

use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Error, Result, anyhow};
use cep_dynamic::{Output, Stats, Timestamp};

use super::leaps::Leaps;
use super::live::LiveClock;
use super::printer::{Loss, Printer};
use super::reload::Successor;
use super::state::StateFile;
use super::summary::{self, INCOMPLETE, Summary};
use crate::args::RunArgs;
use crate::console;
use crate::input::rows::Origin;
use crate::input::{Arrival, Counts, Feed};
use crate::job::{Feeding, Job};
use crate::metrics::{Metrics, Sample, Totals};
use crate::stop::{Reload, Stop};
use crate::tables::Tables;

const BETWEEN_LOOKS: Duration = Duration::from_millis(40);
const SAVING_INTERVAL: Duration = Duration::from_secs(2);
/// A large state is saved less often, so that saving takes at most this share of the time.
const TIME_FOR_EACH_SAVE: u32 = 10;

/// What outlasts a pass.
pub struct Process {
    pub tables: Tables,
    pub metrics: Option<Metrics>,
    pub reload: Reload,
}

pub struct Pass<'a> {
    pub(super) job: Job,
    pub(super) args: &'a RunArgs,
    pub(super) state: Option<&'a StateFile>,
    stop: &'a Stop,
    pub(super) feed: Feed,
    pub(super) printer: Printer<'a>,
    pub(super) summary: Summary,
    leaps: Leaps,
    /// `None` if the input cannot be live, or is in processing time.
    pub(super) clock: Option<LiveClock>,
    next_save: Instant,
    /// Moving time on looks at each pattern, so a busy input does not get that after each row.
    next_look: Instant,
    /// The number of records and the patterns' counts, as of the last save.
    saved: Option<(u64, Vec<Stats>)>,
    /// New rules that wait for the feed to pause.
    pub(super) successor: Option<Successor>,
    pub(super) reloads: u64,
    pub(super) failed_reloads: u64,
}

impl<'a> Pass<'a> {
    pub fn new(
        mut job: Job,
        args: &'a RunArgs,
        tables: &Tables,
        state: Option<&'a StateFile>,
        stop: &'a Stop,
        sorts: bool,
    ) -> Result<Self> {
        // Saved runs that are tried again have to see the tables of now.
        tables.fill(&mut job.set)?;
        let (marks, warnings) =
            state.map(|it| it.restore(&mut job, &args.anew)).transpose()?.unzip();
        tables.check(&job.rules, &mut job.set)?;
        let may_grow = state.is_some() && !args.job.matching.finish;
        let feeding = Feeding { sorts, marks, may_grow, follows: args.follow, stop: stop.clone() };
        let (feed, mut outlet) = job.feed(&args.job, feeding)?;
        warnings.iter().flatten().try_for_each(|warning| outlet.warn(warning))?;
        let reached = job.set.stats(job.rules.running[0].name())?.watermark;
        let is_first = job.set.output_watermark() == Timestamp::MIN;
        let (mut printer, summary) = (Printer::new(&job, args, outlet)?, Summary::new(&job)?);
        job.set.__end_restore(|pattern, output| printer.print(pattern, &output));
        Ok(Self {
            printer,
            summary,
            leaps: Leaps::new(job.jump, if is_first { Timestamp::MIN } else { reached }),
            clock: (feed.is_live() && !job.is_in_processing_time()).then(LiveClock::default),
            next_save: Instant::now() + SAVING_INTERVAL,
            saved: None,
            successor: None,
            reloads: 0,
            failed_reloads: 0,
            next_look: Instant::now(),
            job,
            args,
            state,
            stop,
            feed,
        })
    }

    /// `None` if the rows have to be sorted first.
    pub fn run(mut self, process: &mut Process) -> Result<Option<ExitCode>> {
        let failure = match self.match_input(process) {
            Ok(Arrival::Disordered) => return Ok(None),
            Ok(Arrival::Failed(error)) => Some(error),
            Ok(_) => None,
            Err(error) => return Err(self.unsaved(error)),
        };
        let signal = self.stop.signal();
        let is_whole = failure.is_none() && signal.is_none();
        self.end(is_whole).map_err(|error| self.unsaved(error))?;
        if let Some(error) = failure {
            return Err(self.save_before_failing(error));
        }
        if let Some(state) = self.state {
            self.save(state).map_err(|error| self.unsaved(error))?;
        }
        console::tell(self.summary.text(&self.job.stats()?, &self.feed.counts));
        if let Some(signal) = signal {
            self.feed
                .places()
                .iter()
                .for_each(|place| console::tell(format_args!("{}: {place}", signal.name())));
        }
        if let Some(state) = self.state {
            let is_finished = is_whole && self.args.job.matching.finish;
            let kept =
                if is_finished { "finished".to_owned() } else { summary::kept(&self.job.stats()?) };
            console::tell(format_args!("saved to {}: {kept}", state.name));
        }
        signal.map_or(Ok(()), |signal| signal.end_process())?;
        let is_complete = self.summary.is_complete(&self.job.stats()?, &self.feed.counts);
        Ok(Some(if is_complete { ExitCode::SUCCESS } else { INCOMPLETE.into() }))
    }

    /// Gives what has ended the input.
    fn match_input(&mut self, process: &mut Process) -> Result<Arrival> {
        loop {
            let Self { job, feed, printer, summary, leaps, clock, .. } = self;
            clock.iter_mut().for_each(LiveClock::look_at_clock);
            let mut wrong_dates = Vec::new();
            let arrival = feed.poll(|record, row| {
                leaps.note(row);
                clock.iter_mut().for_each(|clock| clock.note(row.time));
                job.set.push(record, |pattern, output| printer.print(pattern, &output))?;
                printer.check_limits()?;
                while let Some(loss) = printer.take_loss() {
                    match loss {
                        Loss::Late { pattern, time } => {
                            summary.note_late(pattern, time, &job.set)?
                        }
                        Loss::WrongDate(time) => wrong_dates.push((time, leaps.origin_of(time))),
                    }
                }
                Ok(())
            })?;
            self.name_wrong_dates(wrong_dates)?;
            match (arrival, &mut self.clock) {
                (Arrival::Warning(text), _) => self.printer.outlet.warn(&text)?,
                (Arrival::Resumed(mark), Some(clock)) => {
                    mark.time.into_iter().for_each(|time| clock.note(Timestamp::from_secs(time)));
                }
                (Arrival::Quiet(written), Some(clock)) => {
                    let advice = clock.pause(written.into()).filter(|_| self.job.awaits_deadlines);
                    advice.map_or(Ok(()), |text| self.printer.outlet.warn(&text))?;
                }
                (Arrival::Paused, _) => self.succeed(&mut process.tables)?,
                (last @ (Arrival::Disordered | Arrival::Failed(_) | Arrival::End), _) => {
                    return Ok(last);
                }
                _ => {}
            }
            if self.successor.is_none() && process.reload.take_request() {
                self.reload(&mut process.tables)?;
            }
            if let Some(metrics) = &mut process.metrics {
                metrics.offer(|| self.sample())?;
            }
            if self.feed.is_live() {
                process.tables.refresh(&mut self.job.set)?.iter().for_each(console::tell);
            }
            self.pass_time()?;
            self.printer.flush()?;
            if let Some(state) =
                self.state.filter(|_| self.feed.is_live() && Instant::now() >= self.next_save)
            {
                self.save_if_changed(state)?;
            }
        }
    }

    fn sample(&self) -> Result<Sample> {
        let Counts { rows, skipped, passed_over, .. } = self.feed.counts;
        let Self { reloads, failed_reloads, .. } = *self;
        let totals = Totals { rows, skipped, passed_over, reloads, failed_reloads };
        Ok(Sample { rules: self.job.rules.clone(), stats: self.job.stats()?, totals })
    }

    fn name_wrong_dates(&mut self, mut rows: Vec<(Timestamp, Option<Origin>)>) -> Result<()> {
        // Each pattern rejects the row.
        rows.dedup_by_key(|(time, origin)| (*time, origin.map(|it| (it.input.0, it.line))));
        rows.into_iter().try_for_each(|(time, origin)| {
            self.summary.note_wrong_date();
            let place = origin
                .map_or_else(|| "a row of an earlier run".to_owned(), |it| self.feed.describe(it));
            let text = format!(
                "{place}: its time, {time}, is far ahead of the rows around it, so it is rejected"
            );
            self.printer.outlet.warn(&text)
        })
    }

    fn pass_time(&mut self) -> Result<()> {
        let Self { job, printer, clock, next_look, .. } = self;
        if Instant::now() < *next_look {
            return Ok(());
        }
        if job.is_in_processing_time() {
            job.set.advance_to(SystemTime::now().into(), |pattern, output| {
                printer.print(pattern, &output)
            });
            *next_look = Instant::now() + BETWEEN_LOOKS;
        }
        let Some(time) = clock.as_ref().and_then(LiveClock::time) else { return Ok(()) };
        *next_look = Instant::now() + BETWEEN_LOOKS;
        // A guess at the time can make an event late, so none is made where no output waits for it.
        for index in 0..job.rules.running.len() {
            if job.waits_for_time(index)? {
                job.set.__pass_time(index, time, |pattern, output| printer.print(pattern, &output));
            }
        }
        Ok(())
    }

    /// When it succeeds, every output has been written.
    fn end(&mut self, is_whole: bool) -> Result<()> {
        let Self { job, printer, feed, .. } = self;
        let (finishes, leap) = (self.args.job.matching.finish, self.leaps.unconfirmed());
        let mut sink = |pattern: &str, output: Output<'_>| printer.print(pattern, &output);
        if is_whole && finishes {
            job.set.flush(&mut sink);
            job.set.__reject_odd_leaps(&mut sink);
            job.set.finish(sink);
        } else if is_whole && self.state.is_none() {
            job.end_log(sink)?;
        } else if leap.is_some_and(|(_, origin)| feed.has_passed(origin)) {
            // Sorting has put it last, but the rows after it in its file did not follow it.
            job.set.__reject_odd_leaps(sink);
        }
        let mut wrong_dates = Vec::new();
        while let Some(loss) = printer.take_loss() {
            if let Loss::WrongDate(time) = loss {
                wrong_dates.push((time, self.leaps.origin_of(time)));
            }
        }
        if let Some((time, origin)) =
            leap.filter(|_| wrong_dates.is_empty() && self.state.is_some() && !finishes)
        {
            let place = feed.describe(origin);
            printer.outlet.warn(&format!("{place}: its time, {time}, is far ahead of the rows before it, so it waits for the next"))?;
        }
        self.name_wrong_dates(wrong_dates)?;
        self.printer.flush()?;
        self.printer.outlet.release()
    }

    fn save_if_changed(&mut self, state: &StateFile) -> Result<()> {
        let (start, progress) =
            (Instant::now(), Some((self.feed.counts.records(), summary::work(self.job.stats()?))));
        if self.saved != progress && self.save(state)? {
            self.saved = progress;
        }
        self.next_save = Instant::now() + SAVING_INTERVAL.max(start.elapsed() * TIME_FOR_EACH_SAVE);
        Ok(())
    }

    /// False while a sorted file is partly taken, as a later run could not go on from there.
    pub(super) fn save(&self, state: &StateFile) -> Result<bool> {
        let Some(marks) = self.feed.marks() else { return Ok(false) };
        console::sync()?;
        state.save(&self.job.set, marks).map(|()| true)
    }

    /// The results before a fault in the input are out, so the state has to be past their rows.
    fn save_before_failing(&mut self, error: Error) -> Error {
        let Some(state) = self.state else { return error };
        match if self.feed.counts.rows > 0 { self.save(state) } else { Ok(false) } {
            Ok(false) => self.unsaved(error),
            Ok(true) => anyhow!(
                "{error:#}\nnote: saved to {}: {}",
                state.name,
                self.feed.places().join("; ")
            ),
            Err(cause) => self.unsaved(anyhow!("{error:#}\nerror: {cause:#}")),
        }
    }

    /// A new error, as even a closed pipe is a failure when it costs the state.
    fn unsaved(&mut self, error: Error) -> Error {
        let error = self.printer.outlet.release().err().unwrap_or(error);
        match (self.state, &self.saved) {
            (None, _) => error,
            (Some(state), None) => anyhow!("{error:#}\nnote: nothing was saved to {}", state.name),
            (Some(state), Some(_)) => {
                anyhow!("{error:#}\nnote: {} is as it was last saved", state.name)
            }
        }
    }
}
