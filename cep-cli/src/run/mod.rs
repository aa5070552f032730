//! `cep run`. A [`pass`] over the input has the [`printer`] write a [`report`] of each output as [`json`]
//! or in a [`table`], and the [`summary`] ends it. [`live`] moves time on for a quiet input, [`leaps`] names
//! wrong dates, and [`state`] carries the runs over to the next.

mod json;
mod leaps;
mod live;
mod pass;
mod printer;
mod report;
mod state;
mod summary;
mod table;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::args::RunArgs;
use crate::job::{Job, until_in_order};
use crate::rules::Rules;
use crate::stop::Stop;
use crate::tables::Tables;
use pass::Pass;
use state::StateFile;

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    let rules = Arc::new(Rules::load(&args.job.patterns)?);
    let mut tables = Tables::read(&rules, &args.job)?;
    let state = args.state.as_deref().map(StateFile::claim).transpose()?;
    let stop = match state {
        Some(_) => Stop::on_signals().context("cannot catch signals")?,
        None => Stop::default(),
    };
    until_in_order(|sorts| {
        let job = Job::new(&rules, &args.job, args.timeouts)?;
        Pass::new(job, args, &tables, state.as_ref(), &stop, sorts)?.run(&mut tables)
    })
}
