//! Files that are compiled together, for the `cep` command.

use super::{Builder, Error, report};
use crate::program::Program;
use crate::sharing::{self, Parsed, Spliced};

/// Files without a mistake.
pub struct Sources {
    pub warnings: Vec<String>,
    pub files: Vec<(Spliced, Program)>,
}

impl Builder {
    /// Each program comes with the text that its spans are of. It writes nothing, so files may have the
    /// same name.
    #[doc(hidden)]
    pub fn __sources(self, audit: report::Audit) -> Result<Sources, Error> {
        let mut warnings = Vec::new();
        let sources = self.read(&mut warnings)?;
        let files: Vec<_> =
            sources.iter().map(|it| Parsed::new(&it.path, &it.canonical, &it.text)).collect();
        let imports = sharing::resolve(&files);
        let report = report::check(&imports, audit);
        if report.has_errors {
            return Err(Error(report.diagnostics.join("\n\n")));
        }
        warnings.extend(report.diagnostics);
        let files = imports.into_iter().map(|it| it.spliced).zip(report.programs).collect();
        Ok(Sources { warnings, files })
    }
}
