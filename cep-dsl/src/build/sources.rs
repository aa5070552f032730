//! Files that are compiled together, for the `cep` command.

use std::path::{Path, PathBuf};

use super::{Builder, Error, files, output, report};
use crate::program::Program;
use crate::sharing::Spliced;

/// Files without a mistake.
pub struct Sources {
    pub warnings: Vec<String>,
    pub files: Vec<(Spliced, Program)>,
}

/// The `.cep` files at a path, as a build would find them.
#[doc(hidden)]
pub fn __paths(root: &Path) -> Result<Vec<PathBuf>, Error> {
    files::paths(root)
}

/// The text of one, without its byte-order mark. It is `None` for the output of an earlier build.
#[doc(hidden)]
pub fn __text(path: &Path) -> Result<Option<String>, Error> {
    Ok(Some(files::read_text(path)?).filter(|text| !output::is_output(text.as_bytes())))
}

impl Builder {
    /// Each program comes with the text that its spans are of. It writes nothing, so files may have the
    /// same name.
    #[doc(hidden)]
    pub fn __sources(self, audit: report::Audit) -> Result<Sources, Error> {
        self.check_and(audit, |_, _, _| Ok(()))
    }
}
