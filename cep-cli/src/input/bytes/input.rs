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

pub struct Input {
    pub id: InputId,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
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
            let input = Self::new(InputId(index), path)?;
            let is_new = seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()));
            ensure!(is_new, "{} is given twice, but can be read only once", input.name);
            Ok(input)
        });
        each.collect()
    }

    fn new(id: InputId, path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self { id, path: None, name: "<stdin>".to_owned(), size: None });
        }
        let name = path.display().to_string();
        let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
        ensure!(!metadata.is_dir(), "{name} is a folder; name the files in it");
        let size = metadata.is_file().then_some(metadata.len());
        Ok(Self { id, path: Some(path.to_owned()), name, size })
    }

    /// The path, if it is a plain file and so can be read again.
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| self.size.is_some())
    }
}
