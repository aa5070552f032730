//! The rules of a member, with all that is made of them.

use std::sync::Arc;

use anyhow::Result;
use cep_connect::kafka::NewRules;
use cep_dynamic::PatternSet;

use super::{Topic, suitability};
use crate::args::RunArgs;
use crate::input::rows::Messages;
use crate::job::Job;
use crate::rules::{Rule, Rules};
use crate::run::reporter::Reporter;
use crate::tables::Tables;

pub struct Loaded {
    /// Its set gets no event. Each partition has a copy.
    pub job: Job,
    pub tables: Tables,
    pub messages: Messages,
    pub reporter: Reporter,
    /// The patterns that reloads have removed. A checkpoint from another member may still have them.
    gone: Vec<String>,
}

impl Loaded {
    pub fn new(args: &RunArgs, topic: &Topic, earlier: Option<&Self>) -> Result<Self> {
        let rules = Arc::new(Rules::load(&args.job.patterns)?);
        suitability::refuse_lines(&rules)?;
        let tables = Tables::read(&rules, &args.job, earlier.map(|it| &it.tables))?;
        let mut job = Job::new(&rules, &args.job, args.timeouts)?;
        tables.fill(&mut job.set)?;
        tables.check(&rules, &mut job.set)?;
        let before = earlier.iter().flat_map(|it| {
            it.job.rules.running.iter().map(Rule::name).chain(it.gone.iter().map(String::as_str))
        });
        let gone =
            before.filter(|name| rules.position(name).is_none()).map(str::to_owned).collect();
        let reading = job.reading(&args.job.input, std::slice::from_ref(&topic.input))?;
        Ok(Self {
            messages: Messages::of(&reading)?,
            reporter: Reporter::new(&job, args)?,
            job,
            tables,
            gone,
        })
    }

    pub fn for_runner(&self, args: &RunArgs) -> NewRules<PatternSet> {
        NewRules { matcher: (&self.job.set).into(), anew: [&args.anew[..], &self.gone].concat() }
    }

    pub fn check_keys(&self, args: &RunArgs, topic: &Topic) -> Result<()> {
        match args.kafka.per_partition {
            true => Ok(()),
            false => suitability::refuse_split_keys(&self.job.rules, topic.partitions),
        }
    }
}
