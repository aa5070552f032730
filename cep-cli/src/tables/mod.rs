//! The files of `--table`. Their [`lines`] are split into cells, which become the [`entries`] of a table.
//! A [`stamp`] tells when a file has changed.

mod entries;
mod lines;
mod stamp;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cep_dsl::internal::model::LookupId;
use cep_dsl::internal::suggest;
use cep_dynamic::PatternSet;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::args::JobArgs;
use crate::console;
use crate::rules::{Item, Rules};
use crate::text::counted;
use entries::{Entries, Form};
use stamp::Stamp;

/// A file is read again once two looks have found it changed in the same way.
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

pub struct Tables {
    files: Vec<TableFile>,
    next_look: Instant,
}

struct TableFile {
    name: String,
    path: PathBuf,
    form: Form,
    /// They are kept since a job may begin again, and a pipe can be read only once.
    entries: Arc<Entries>,
    /// As of the last attempt to read it, and as of the last look.
    tried: Stamp,
    seen: Stamp,
}

impl Tables {
    /// Prints the warnings. What has come from a pipe is taken over from the `earlier` ones.
    pub fn read(rules: &Rules, args: &JobArgs, earlier: Option<&Self>) -> Result<Self> {
        let mut files = Vec::<TableFile>::new();
        for (name, path) in &args.matching.tables {
            ensure!(files.iter().all(|it| it.name != *name), "--table {name} is given twice");
            let form = Form::new(rules, declared(rules, name)?, args.input.format.notation());
            let stamp = Stamp::of(path);
            let (entries, warnings) = match earlier.map(|it| &it.files[files.len()]) {
                Some(piped) if piped.tried == Stamp::Stream => (piped.entries.clone(), Vec::new()),
                _ => read(path, &form).with_context(|| format!("--table {name}"))?,
            };
            warnings.iter().for_each(|text| console::tell(format_args!("warning: {text}")));
            let (name, path) = (name.clone(), path.clone());
            files.push(TableFile { name, path, form, entries, tried: stamp, seen: stamp });
        }
        Ok(Self { files, next_look: Instant::now() })
    }

    /// A saved state then leaves these tables alone.
    pub fn fill(&self, set: &mut PatternSet) -> Result<()> {
        self.files.iter().try_for_each(|file| file.fill(set))
    }

    /// Makes sure that a file or a saved state has filled each table that is read.
    pub fn check(&self, rules: &Rules, set: &mut PatternSet) -> Result<()> {
        for rule in &rules.running {
            let lookups = rule.pattern().lookups().into_iter();
            for name in lookups.map(|id| &rule.schema().lookups[id].header.name.text) {
                ensure!(
                    self.files.iter().any(|it| it.name == *name)
                        || !set.table_mut(name)?.is_empty(),
                    "`{}` reads the table `{name}`, which nothing has filled\n\
                     help: give its contents with --table {name}=FILE",
                    rule.name()
                );
            }
        }
        Ok(())
    }

    /// Takes up the files that have changed and come to rest. Gives a line to print for each.
    pub fn refresh(&mut self, set: &mut PatternSet) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        if self.files.is_empty() || Instant::now() < self.next_look {
            return Ok(lines);
        }
        for file in &mut self.files {
            file.refresh(set, &mut lines)?;
        }
        self.next_look = Instant::now() + BETWEEN_LOOKS;
        Ok(lines)
    }
}

impl TableFile {
    fn fill(&self, set: &mut PatternSet) -> Result<()> {
        self.entries.fill(&self.form, &mut set.table_mut(&self.name)?)
    }

    /// A mistake in the file must not stop a live run, so the table then stays as it is.
    fn refresh(&mut self, set: &mut PatternSet, lines: &mut Vec<String>) -> Result<()> {
        let (stamp, name) = (Stamp::of(&self.path), &self.name);
        let is_at_rest = std::mem::replace(&mut self.seen, stamp) == stamp;
        if !is_at_rest || stamp == self.tried || [stamp, self.tried].contains(&Stamp::Stream) {
            return Ok(());
        }
        let outcome = read(&self.path, &self.form);
        if Stamp::of(&self.path) != stamp {
            return Ok(());
        }
        self.tried = stamp;
        match outcome {
            Ok((entries, warnings)) => {
                self.entries = entries;
                self.fill(set)?;
                let size = counted(set.table_mut(name)?.len(), "entry", "entries");
                lines.extend(warnings.iter().map(|text| format!("warning: {text}")));
                lines.push(format!(
                    "note: {} has changed, and `{name}` now has {size}",
                    self.path.display()
                ));
            }
            Err(error) => lines.push(format!("warning: `{name}` stays as it was: {error:#}")),
        }
        Ok(())
    }
}

fn declared<'a>(rules: &'a Rules, name: &str) -> Result<&'a Item<LookupId>> {
    if rules.tables.is_empty() {
        bail!("--table {name}: there are no tables; declare one, as in `table {name}: set<str>;`");
    }
    rules.tables.get(name).ok_or_else(|| {
        let known = rules.tables.keys().map(String::as_str);
        anyhow!("--table {name}: there is no such table; {}", suggest(name, "tables", known))
    })
}

/// Gives the warnings too.
fn read(path: &Path, form: &Form) -> Result<(Arc<Entries>, Vec<String>)> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true);
    File::open(path)
        .and_then(|file| decoder.build(file).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    let is_named_for_columns = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"));
    let (entries, remark) = lines::rows(&bytes, form.columns(), is_named_for_columns)
        .and_then(|rows| Entries::new(rows, form))
        .map_err(|remark| anyhow!("{name}:{remark}"))?;
    let emptiness = entries.is_empty().then(|| format!("{name} has no entries"));
    Ok((
        entries.into(),
        remark.map(|it| format!("{name}:{it}")).into_iter().chain(emptiness).collect(),
    ))
}
