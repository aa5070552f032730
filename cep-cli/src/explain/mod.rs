//! `cep explain`. The story of one [`key`] is put into words by [`narration`], headed by its [`lead`],
//! and written as [`plain`] text or as a [`page`] with a [`timeline`].

mod key;
mod lead;
mod narration;
mod page;
mod plain;
mod timeline;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cep_dynamic::explain::Watch;
use cep_dynamic::{Output, Value};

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
use narration::Narrator;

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
    let [rule] = &rules.running[..] else {
        let names = some_of(rules.running.iter().map(Rule::name));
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
    let mut take = |record, row: RowView<'_>| {
        let is_wanted = |parts: &[Value<'_>]| key.selects(parts);
        let number = watch.push(record, is_wanted, |output| overload.note(0, output))?;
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
    let keyless = watch.set().stats(&pattern.header.name.text)?.keyless;
    let note = |output: &Output<'_>| overload.note(0, output);
    let story = if args.job.matching.finish { watch.finish(note) } else { watch.end_log(note) };
    overload.check()?;
    if story.events.is_empty() {
        bail!(key.absence(feed.counts.rows));
    }

    let narrator = Narrator {
        story: &story,
        keyless,
        title: format!("{}{}", pattern.header.name, key.suffix()),
        origins: origins.into_iter().map(|origin| feed.describe(origin)).collect(),
    };
    match &args.html {
        None => console::print(plain::text(&narrator)?),
        Some(path) if path == Path::new("-") => console::print(page::html(&narrator)?),
        Some(path) => fs::write(path, page::html(&narrator)?)
            .with_context(|| format!("cannot write {}", path.display())),
    }
    .map(Some)
}
