//! `cep run --kafka`. The connector's runner drives a [`member`], by way of an [`adapter`], with the rules
//! that are [`loaded`] now.
//!
//! The [`settings`] are those of both clients, and the [`producer`] is the second. Rules are checked
//! for their [`suitability`] first. The [`tally`] adds up the partitions.

mod adapter;
mod loaded;
mod member;
mod producer;
mod settings;
mod suitability;
mod tally;

use std::cell::RefCell;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Error, Result, anyhow, ensure};
use cep_connect::kafka::{self, Folder, Runner};
use cep_dynamic::SnapshotError;

use crate::args::RunArgs;
use crate::input::bytes::Input;
use crate::stop::{Reload, Stop};
use adapter::Adapter;
use loaded::Loaded;
use member::Member;
use producer::Producer;

/// The one that is read.
struct Topic {
    input: Input,
    /// As of the start.
    partitions: usize,
}

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    let flags = &args.kafka;
    let (Some(brokers), Some(topic), Some(group), Some(folder)) =
        (&flags.brokers, &flags.topic, &flags.group, &flags.checkpoints)
    else {
        unreachable!("--kafka requires the others")
    };
    let reload = Reload::on_hangup().context("cannot catch signals")?;
    let mut topic = Topic { input: Input::of_topic(topic), partitions: 0 };
    ensure!(
        flags.output_topic.as_ref() != Some(&topic.input.name),
        "the results would be read as events; give --output-topic another topic"
    );
    let loaded = Loaded::new(args, &topic, None)?;
    let store = Folder::open(folder).map_err(|error| {
        anyhow!(
            "--checkpoints: {error}\nhelp: make the folder, or mount the one that the group has"
        )
    })?;
    let mut config = settings::config(flags, brokers)?;
    let producer = Producer::new(&config, flags.output_topic.is_some())?;
    topic.partitions = producer.partitions(&topic.input.name)?;
    flags.output_topic.iter().try_for_each(|it| producer.partitions(it).map(drop))?;
    loaded.check_keys(args, &topic)?;

    let (stop, is_stopping) = (Stop::on_signals(&reload), Arc::new(AtomicBool::new(false)));
    let stop = stop.and_then(|it| it.raising(&is_stopping)).context("cannot catch signals")?;
    let runner = Runner::new(config.set("group.id", group), &topic.input.name, store);
    let runner = args.anew.iter().fold(runner, |runner, rule| runner.anew(rule));
    let runner = runner.matcher((&loaded.job.set).into());
    let member = RefCell::new(Member::new(args, topic, loaded, producer, reload)?);
    let outcome = runner.run(Adapter(&member), &mut Adapter(&member), &is_stopping);
    let code = member.into_inner().end(outcome.map_err(explained))?;
    stop.signal().map_or(Ok(()), |signal| signal.end_process())?;
    Ok(code)
}

/// In the command's words.
fn explained(error: kafka::Error) -> Error {
    match error {
        kafka::Error::Handler(cause) | kafka::Error::Undecodable { cause, .. } => anyhow!(cause),
        kafka::Error::PartitionsAdded { .. } => anyhow!("{error} with --accept-added-partitions"),
        kafka::Error::Snapshot { ref cause, .. } => match remedy(cause) {
            Some(help) => anyhow!("{error}\nhelp: {help}"),
            None => anyhow!("{error}"),
        },
        _ => anyhow!("{error}"),
    }
}

fn remedy(error: &SnapshotError) -> Option<String> {
    match error {
        SnapshotError::Edited { pattern, .. } | SnapshotError::Removed { pattern } => {
            Some(format!("undo that, or start with --anew {pattern} to give up its runs"))
        }
        SnapshotError::TooLarge(_) => Some("raise --max-runs or --max-events".to_owned()),
        _ => None,
    }
}
