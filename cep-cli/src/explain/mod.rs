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

use anyhow::{Context, Result, bail};
use cep_dynamic::explain::Watch;

use crate::args::ExplainArgs;
use crate::console;
use crate::input::Arrival;
use crate::job::Job;
use crate::overload::Overload;
use crate::pattern_file::PatternFile;
use crate::stop::Stop;
use crate::text::joined;
use key::WantedKey;
use narration::Narrator;

pub fn explain(args: &ExplainArgs) -> Result<()> {
    let file = PatternFile::load(&args.job.patterns.source)?;
    let job = Job::new(&file, &args.job, true)?;
    let &[pattern] = &job.patterns[..] else {
        let names = joined(job.patterns.iter().map(|it| format!("`{}`", it.header.name)), ", ");
        bail!("only one pattern can be explained; choose one of {names} with --pattern");
    };
    let types = key::types(job.schema, pattern);
    let mut key = WantedKey::new(pattern, &types, args)?;
    let mut feed = job.feed(&args.job, &Stop::default())?;

    let mut overload = Overload::new(&job, &args.job.matching);
    let mut watch = Watch::new(job.set, &pattern.header.name.text)?;
    let mut origins = Vec::new();
    let mut take = |record, origin| {
        let is_wanted = key.selects(&record);
        let number = watch.push(record, is_wanted, |output| overload.note(pattern, output))?;
        origins.extend(number.map(|_| origin));
        overload.check()
    };
    while feed.poll(&mut take)? == Arrival::More {}
    let story = watch.finish(|output| overload.note(pattern, output));
    overload.check()?;
    if story.events.is_empty() {
        bail!(key.absence());
    }

    let narrator = Narrator {
        story: &story,
        title: format!("{}{}", pattern.header.name, key.suffix()),
        origins: origins.into_iter().map(|origin| feed.describe(origin)).collect(),
    };
    match &args.html {
        None => console::print(plain::text(&narrator)?),
        Some(path) if path == Path::new("-") => console::print(page::html(&narrator)?),
        Some(path) => fs::write(path, page::html(&narrator)?)
            .with_context(|| format!("cannot write {}", path.display())),
    }
}
