//! `cep run`. The [`printer`] writes a [`report`] of each output as [`json`] or in a [`table`], and the
//! [`summary`] ends the run. [`state`] carries the runs over to the next.

mod json;
mod printer;
mod report;
mod state;
mod summary;
mod table;

use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};

use crate::args::RunArgs;
use crate::console;
use crate::input::Arrival;
use crate::job::Job;
use crate::pattern_file::PatternFile;
use crate::stop::{Signal, Stop};
use printer::Printer;
use state::StateFile;
use summary::Summary;

pub fn run(args: &RunArgs) -> Result<()> {
    let file = PatternFile::load(&args.job.patterns.source)?;
    let mut job = Job::new(&file, &args.job, args.timeouts)?;
    let Some(path) = &args.state else {
        console::tell(match_input(&mut job, args, &Stop::default())?.summary);
        return Ok(());
    };

    let state = StateFile::claim(path)?;
    state.restore(&mut job.set)?;
    // The saved parameters have replaced those of the command line.
    job.assign_params(&args.job)?;
    let stop = Stop::on_signals().context("cannot catch signals")?;
    // A new error, as even a closed pipe is a failure when it costs the state.
    let ending = match_input(&mut job, args, &stop)
        .and_then(|ending| console::sync().map(|()| ending))
        .map_err(|error| anyhow!("{error:#}\nnote: nothing was saved to {}", state.name))?;
    state.save(&job.set)?;
    console::tell(ending.summary);
    console::tell(match ending.is_finished {
        true => format!("saved to {}: finished", state.name),
        false => format!("saved to {}: {}", state.name, summary::kept(&job.set)?),
    });
    Ok(ending.signal.map_or(Ok(()), Signal::end_process)?)
}

struct Ending {
    summary: String,
    signal: Option<Signal>,
    is_finished: bool,
}

/// When it succeeds, every output has been written.
fn match_input(job: &mut Job<'_>, args: &RunArgs, stop: &Stop) -> Result<Ending> {
    let mut feed = job.feed(&args.job, stop)?;
    let mut printer = Printer::new(job, args, feed.progress.clone());
    let mut summary = Summary::new(job, &args.job)?;

    loop {
        let arrival = feed.poll(|record, _| {
            job.set.push(record, |pattern, output| printer.print(pattern, &output))?;
            printer.check_limits()?;
            printer.drain_late().try_for_each(|late| summary.note_late(late, &job.set))
        })?;
        if job.is_in_processing_time() {
            let now = SystemTime::now().into();
            job.set.advance_to(now, |pattern, output| printer.print(pattern, &output));
        }
        printer.flush()?;
        if arrival == Arrival::End {
            break;
        }
    }
    let signal = stop.signal();
    let is_finished = signal.is_none() && (args.finish || args.state.is_none());
    if is_finished {
        job.set.finish(|pattern, output| printer.print(pattern, &output));
        printer.flush()?;
    }
    let mut summary = summary.text(&job.set, feed.skipped)?;
    if let Some(signal) = signal {
        summary.extend(feed.places().map(|place| format!("\n{}: {place}", signal.name())));
    }
    Ok(Ending { summary, signal, is_finished })
}
