//! What the command line names.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::console;

/// An index into the inputs of the command line.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct InputId(pub u32);

#[derive(Clone)]
pub struct Input {
    pub id: InputId,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    /// The event that it is said to hold.
    pub event: Option<String>,
    /// `None` for a pipe or the like, whose bytes are gone once they are read.
    pub size: Option<u64>,
}

impl Input {
    /// With no path, standard input.
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        if paths.is_empty() {
            if io::stdin().is_terminal() {
                console::tell("Reading events from the terminal. Ctrl-D ends them.");
            }
            return Ok(vec![Self::new(InputId(0), Path::new("-"))?]);
        }
        let mut seen = BTreeSet::new();
        let each = paths.iter().zip(0..).map(|(path, index)| {
            let (event, path) = labelled(path);
            let input = Self { event, ..Self::new(InputId(index), path)? };
            let is_new = seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
            ensure!(is_new, "{} is given twice, but can be read only once", input.name);
            Ok(input)
        });
        each.collect()
    }

    /// As far as its name tells which events it holds. It has no bytes of its own.
    #[cfg(feature = "kafka")]
    pub fn of_topic(given: &str) -> Self {
        let (event, name) = given.split_once('=').map_or((None, given), |it| (Some(it.0), it.1));
        let (event, path) = (event.map(str::to_owned), Some(name.replace('.', "-").into()));
        Self { id: InputId(0), path, name: name.to_owned(), event, size: None }
    }

    fn new(id: InputId, path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self {
                id,
                path: None,
                name: "<stdin>".to_owned(),
                event: None,
                size: None,
            });
        }
        let name = path.display().to_string();
        let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
        ensure!(!metadata.is_dir(), "{name} is a folder; name the files in it");
        let size = metadata.is_file().then_some(metadata.len());
        Ok(Self { id, path: Some(path.to_owned()), name, event: None, size })
    }

    /// The path, if it is a plain file and so can be read again.
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.size.is_some())
    }
}

/// Splits `Login=logins.csv`, unless a file has that whole name.
fn labelled(given: &Path) -> (Option<String>, &Path) {
    let is_name = |text: &str| {
        !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    match given.to_str().and_then(|text| text.split_once('=')) {
        Some((event, path)) if is_name(event) && !path.is_empty() && !given.exists() => {
            (Some(event.to_owned()), Path::new(path))
        }
        _ => (None, given),
    }
}
