//! `cep run`

mod json;
mod printer;
mod report;
mod summary;
mod table;

use std::time::SystemTime;

use anyhow::Result;

use crate::args::RunArgs;
use crate::console;
use crate::input::Arrival;
use crate::job::Job;
use crate::pattern_file::PatternFile;
use printer::Printer;
use summary::Summary;

pub fn run(args: &RunArgs) -> Result<()> {
    let file = PatternFile::load(&args.job.patterns.source)?;
    let mut job = Job::new(&file, &args.job)?;
    let mut feed = job.feed(&args.job)?;
    let mut printer = Printer::new(&job, args, feed.progress.clone());
    let mut summary = Summary::new(&job, &args.job);

    loop {
        let arrival = feed.poll(|record, _| {
            job.set.push(record, |pattern, output| printer.print(pattern, &output))?;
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
    job.set.finish(|pattern, output| printer.print(pattern, &output));
    printer.flush()?;
    console::tell(summary.text(&job.set, feed.skipped)?);
    Ok(())
}
