//! `cep run`. A [`pass`] over the input has the [`printer`] write the [`reporter`]'s [`report`] of each output as [`json`]
//! or in a [`table`], and the [`summary`] ends it. [`live`] moves time on for a quiet input, [`leaps`] names
//! wrong dates, and [`state`] carries the runs over to the next. A [`reload`] changes the rules on the way.

mod json;
#[cfg(feature = "kafka")]
mod kafka;
mod leaps;
mod live;
mod pass;
mod printer;
mod reload;
mod report;
mod reporter;
mod state;
mod summary;
mod table;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::args::RunArgs;
use crate::job::{Job, until_in_order};
use crate::metrics::Metrics;
use crate::rules::Rules;
use crate::stop::{Reload, Stop};
use crate::tables::Tables;
use pass::{Pass, Process};
use state::StateFile;

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    if args.kafka.brokers.is_some() {
        #[cfg(feature = "kafka")]
        return kafka::run(args);
        #[cfg(not(feature = "kafka"))]
        anyhow::bail!(
            "this `cep` was built without Kafka\n\
             help: install it with `cargo install --path cep-cli --features kafka`, or `kafka-ssl` for TLS"
        );
    }
    let reload = match args.follow {
        true => Reload::on_hangup().context("cannot catch signals")?,
        false => Reload::default(),
    };
    let rules = Arc::new(Rules::load(&args.job.patterns)?);
    let tables = Tables::read(&rules, &args.job, None)?;
    let state = args.state.as_deref().map(StateFile::claim).transpose()?;
    let stop = match state {
        Some(_) => Stop::on_signals(&reload).context("cannot catch signals")?,
        None => Stop::default(),
    };
    let metrics = args.metrics.map(|address| Metrics::serve(address, &rules)).transpose()?;
    let mut process = Process { tables, metrics, reload };
    until_in_order(|sorts| {
        let job = Job::new(&rules, &args.job, args.timeouts)?;
        Pass::new(job, args, &process.tables, state.as_ref(), &stop, sorts)?.run(&mut process)
    })
}
