//! The file of `--state`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cep_dynamic::{PatternSet, SnapshotError, Timestamp};
use fs4::TryLockError;

use crate::input::bytes::Marks;
use crate::job::Job;

pub struct StateFile {
    /// As the user gave it.
    pub name: String,
    /// With links followed, so that saving does not replace a link.
    path: PathBuf,
    /// On a file beside it, since the state's own is replaced.
    _lock: File,
}

impl StateFile {
    /// Takes the file for this process, and makes sure that it can be written.
    pub fn claim(given: &Path) -> Result<Self> {
        let name = given.display().to_string();
        let unwritable = || format!("cannot write the state to {name}");
        let path = match fs::canonicalize(given) {
            Ok(path) => {
                ensure!(path.is_file(), "{}: it is not a plain file", unwritable());
                File::options().append(true).open(&path).with_context(unwritable)?;
                path
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                ensure!(!given.is_symlink(), "{}: it is a link to nothing", unwritable());
                ensure!(!name.ends_with(std::path::is_separator), "{}: name a file", unwritable());
                std::path::absolute(given).with_context(unwritable)?
            }
            Err(error) => return Err(error).with_context(unwritable),
        };
        let lock = lock(&path).with_context(unwritable)?;
        let state = Self { name: name.clone(), path, _lock: lock };
        // This also removes the draft of a run that was killed.
        state.draft().and_then(|_| fs::remove_file(state.draft_path())).with_context(unwritable)?;
        Ok(state)
    }

    /// Does nothing if there is no file yet. Gives how far files were read, and any warnings.
    /// The set has yet to [end](PatternSet::__end_restore) the restore.
    pub fn restore(&self, job: &mut Job, anew: &[String]) -> Result<(Marks, Vec<String>)> {
        let (name, Job { set, rules, .. }) = (&self.name, job);
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Default::default()),
            read => read.with_context(|| format!("cannot read {name}"))?,
        };
        let anew = Vec::from_iter(anew.iter().map(String::as_str));
        let refusal =
            |why: &str, help: &str| anyhow!("cannot resume from {name}: {why}\nhelp: {help}");
        if bytes.is_empty() {
            self.replace(&bytes)?;
            return Err(refusal("it is empty", "remove it to start anew"));
        }
        let marks = set
            .__begin_restore(&bytes, &anew)
            .map_err(|error| refusal(&error.to_string(), &remedy(&error)))?;

        let each = set.patterns().map(|pattern| Ok((pattern, set.stats(pattern)?)));
        let each = each.collect::<Result<Vec<_>>>()?;
        if each.iter().any(|(_, stats)| stats.watermark == Timestamp::MAX) {
            let why = "--finish has ended its input, so every event would be late";
            return Err(refusal(why, "remove it to start anew"));
        }
        // Only a trial shows whether the file can be replaced.
        self.replace(&bytes)?;
        let has_events = each.iter().any(|(_, stats)| stats.events > 0);
        // One on an `emit` may just have had nothing to see.
        let is_root =
            |pattern| rules.position(pattern).is_some_and(|at| !rules.running[at].is_fed());
        let new = each
            .iter()
            .filter(|(pattern, stats)| has_events && stats.events == 0 && is_root(pattern));
        let warnings = new.map(|(pattern, _)| {
            format!("`{pattern}` starts anew, as it has seen none of the events in {name}")
        });
        let named =
            anew.iter().map(|pattern| format!("--anew gives up the runs of `{pattern}` in {name}"));
        Ok((marks.unwrap_or_default(), warnings.chain(named).collect()))
    }

    pub fn save(&self, set: &PatternSet, marks: Marks) -> Result<()> {
        self.replace(&set.__snapshot_with(Some(marks))?)
    }

    /// Whatever happens meanwhile, the file holds either the old bytes or the new.
    fn replace(&self, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut draft = self.draft()?;
            draft.write_all(bytes)?;
            if let Ok(old) = fs::metadata(&self.path) {
                draft.set_permissions(old.permissions())?;
            }
            draft.sync_all()?;
            fs::rename(self.draft_path(), &self.path)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(self.draft_path());
            let help = match error.kind() {
                ErrorKind::ResourceBusy => {
                    "\nhelp: a file that is mounted by itself cannot be replaced; mount its folder"
                }
                _ => "",
            };
            anyhow!("cannot write the state to {}: {error}{help}", self.name)
        })?;
        // The state is in place by now, and not every system can sync a folder.
        let _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// The lock keeps others from it, so it can have one name, which the next run knows.
    fn draft_path(&self) -> PathBuf {
        beside(&self.path, ".cep-draft")
    }

    /// It is made anew, so that it is no link and only its owner can read it.
    fn draft(&self) -> io::Result<File> {
        let _ = fs::remove_file(self.draft_path());
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(self.draft_path())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

fn beside(state: &Path, suffix: &str) -> PathBuf {
    let mut path = state.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The file stays: were it removed, two processes could each lock one of that name.
fn lock(state: &Path) -> Result<File> {
    let file = File::options().append(true).read(true).create(true).open(beside(state, ".lock"))?;
    match fs4::FileExt::try_lock(&file) {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("another `cep run` is using it"),
        Err(TryLockError::Error(error)) => Err(error).context("cannot lock it"),
    }
}

fn remedy(error: &SnapshotError) -> String {
    let remedy = match error {
        SnapshotError::Edited { pattern, .. } => {
            return format!(
                "undo that, or add --anew {pattern} to start it anew and keep the others"
            );
        }
        SnapshotError::Removed { pattern } => {
            return format!("run it too, or add --anew {pattern} to give up its runs");
        }
        SnapshotError::Value(_) => "undo the edit, or name the patterns on that event with --anew",
        SnapshotError::NotASnapshot => "--state takes a file that it has written, or a new name",
        SnapshotError::NewerVersion(_) => "use the release of `cep` that wrote it",
        SnapshotError::TooLarge(_) => "raise --max-runs or --max-events",
        SnapshotError::Unsuitable(_) => "mend the command, or use another --state",
        _ => "put back a sound copy, or remove it to start anew",
    };
    remedy.into()
}
