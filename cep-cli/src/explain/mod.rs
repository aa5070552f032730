//! `cep explain`. The story of one [`key`] is written as text, or as a [`page`] with a [`timeline`].

mod key;
mod page;
mod timeline;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cep_dynamic::explain::{Narrator, Watch};
use cep_dynamic::{Output, Stats, Value};

use crate::args::ExplainArgs;
use crate::console;
use crate::input::Arrival;
use crate::input::rows::RowView;
use crate::job::{Feeding, Job, until_in_order};
use crate::overload::Overload;
use crate::rules::{Rule, Rules};
use crate::tables::Tables;
use crate::text::some_of;
use key::WantedKey;

pub fn explain(args: &ExplainArgs) -> Result<()> {
    let rules = Arc::new(Rules::load(&args.job.patterns)?);
    let tables = Tables::read(&rules, &args.job, None)?;
    until_in_order(|sorts| attempt(&rules, &tables, args, sorts))
}

/// `None` if the rows have to be sorted first.
fn attempt(
    rules: &Arc<Rules>,
    tables: &Tables,
    args: &ExplainArgs,
    sorts: bool,
) -> Result<Option<()>> {
    let asked = Vec::from_iter(rules.asked());
    let [rule] = asked[..] else {
        let names = some_of(asked.into_iter().map(Rule::name));
        bail!("only one pattern can be explained; choose one of {names} with --pattern");
    };
    let (mut job, pattern) = (Job::new(rules, &args.job, true)?, rule.pattern());
    tables.fill(&mut job.set)?;
    tables.check(rules, &mut job.set)?;
    let parts = key::parts(rule.schema(), pattern, args)?;
    let mut key = WantedKey::new(&parts, &args.job.input.format.notation_of_arguments())?;
    let (mut feed, mut outlet) = job.feed(&args.job, Feeding { sorts, ..Feeding::default() })?;

    let mut overload = Overload::new(&job, &args.job.matching)?;
    let mut watch = Watch::new(job.set, &pattern.header.name.text)?;
    let mut origins = Vec::new();
    let note = |overload: &mut Overload, name: &str, output: &Output<'_>| {
        rules.position(name).into_iter().for_each(|pattern| overload.note(pattern, output));
    };
    let mut take = |record, row: RowView<'_>| {
        let is_wanted = |parts: &[Value<'_>]| key.selects(parts);
        let number = watch.push(record, is_wanted, |name, it| note(&mut overload, name, it))?;
        origins.extend(number.map(|_| row.origin));
        overload.check()
    };
    let outcome = loop {
        match feed.poll(&mut take) {
            Ok(Arrival::Warning(text)) => outlet.warn(&text)?,
            Ok(Arrival::Disordered) => return Ok(None),
            Ok(Arrival::End) => break Ok(()),
            Ok(Arrival::Failed(error)) | Err(error) => break Err(error),
            Ok(_) => {}
        }
    };
    outlet.release().and(outcome)?;
    let is_wanted = |parts: &[Value<'_>]| key.selects(parts);
    let also = |name: &str, output: &Output<'_>| note(&mut overload, name, output);
    let story = match args.job.matching.finish {
        true => watch.finish(is_wanted, also),
        false => watch.end_log(is_wanted, also),
    };
    let Stats { events, keyless, .. } = watch.set().stats(rule.name())?;
    overload.check()?;
    if story.events.is_empty() {
        match rule.feeder().filter(|_| events == 0).as_ref().map(Rule::name) {
            Some(feeder) => bail!("`{feeder}` has emitted nothing; --pattern {feeder} tells why"),
            None => bail!(key.absence(events)),
        }
    }

    let narrator = Narrator {
        story: &story,
        keyless,
        on_lateness: "In a file none is late, unless --as-stream is given.",
        title: format!("{}{}", pattern.header.name, key.suffix()),
        origins: match rule.feeder() {
            Some(feeder) => vec![format!("from {}", feeder.name()); story.events.len()],
            None => origins.into_iter().map(|origin| feed.describe(origin)).collect(),
        },
    };
    match &args.html {
        None => console::print(narrator.to_string()),
        Some(path) if path == Path::new("-") => console::print(page::html(&narrator)?),
        Some(path) => fs::write(path, page::html(&narrator)?)
            .with_context(|| format!("cannot write {}", path.display())),
    }
    .map(Some)
}
