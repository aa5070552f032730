//! Compiles `.cep` files from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! cep_dsl::build::compile("patterns");
//! ```
//!
//! `cep_runtime::include_cep!("fraud")` then brings in `patterns/fraud.cep`. A file may use the
//! events and enums of the others that are compiled with it, if their types are in scope where it is
//! included: include both in one module, or `use` the event and the enums of its fields.
//!
//! Mistakes in a pattern are reported against the file itself. Those that only rustc can see, such
//! as a field that your own struct lacks, are reported against a copy of the same name below
//! `OUT_DIR`. The line is the same there, and so is the column from the second line on.

mod files;
mod output;
pub(crate) mod report;
mod sources;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::sharing::{self, Imports, Parsed};
use files::SourceFile;
use sources::Sources;
pub use sources::{__paths, __text};

/// Compiles a `.cep` file, or all those in a folder and its subfolders.
///
/// On a mistake it prints the diagnostics and ends the build script with a failure. Cargo runs the
/// script again when anything at `path` changes, so give it a folder that holds only patterns. A
/// relative path starts at the package's root. Hidden files and folders are passed over.
pub fn compile(path: impl AsRef<Path>) {
    Builder::new().path(path).compile();
}

/// Compiles several paths together, or with other settings than [`compile`].
///
/// ```no_run
/// cep_dsl::build::Builder::new().path("events.cep").path("rules").deny_warnings().compile();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    paths: Vec<PathBuf>,
    out_dir: Option<PathBuf>,
    deny_warnings: bool,
}

/// Why files could not be compiled. It displays as all the diagnostics.
#[derive(Clone)]
pub struct Error(String);

impl Builder {
    /// A builder with no paths yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `.cep` file or a folder.
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.paths.push(path.as_ref().to_owned());
        self
    }

    /// Makes a warning fail the build.
    pub fn deny_warnings(mut self) -> Self {
        self.deny_warnings = true;
        self
    }

    /// Writes below this folder and not `OUT_DIR`, to check files outside a build script.
    pub fn out_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.out_dir = Some(folder.as_ref().to_owned());
        self
    }

    /// Compiles all the paths, and reports to Cargo as [`compile`] does.
    pub fn compile(self) {
        for path in &self.paths {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        match self.try_compile() {
            Ok(warnings) => warnings
                .iter()
                .flat_map(|it| it.lines())
                .for_each(|line| println!("cargo::warning={line}")),
            Err(error) => {
                eprintln!("{error}");
                std::process::exit(1);
            }
        }
    }

    /// Compiles without printing anything, even for Cargo, and gives the rendered warnings.
    ///
    /// # Errors
    ///
    /// If a file has a mistake or cannot be read, or the output cannot be written.
    pub fn try_compile(self) -> Result<Vec<String>, Error> {
        let write = |sources: &[SourceFile], files: &[Parsed], imports: &[Imports]| {
            let out_dir =
                self.out_dir.clone().or_else(|| std::env::var_os("OUT_DIR").map(PathBuf::from));
            let out_dir = out_dir
                .ok_or_else(|| Error::new("`OUT_DIR` is not set; call this from build.rs"))?;
            output::write(&out_dir.join("cep"), sources, files, imports)
        };
        Ok(self.check_and(|_| Vec::new(), write)?.warnings)
    }

    fn check_and(
        &self,
        audit: report::Audit,
        write: impl FnOnce(&[SourceFile], &[Parsed], &[Imports]) -> Result<(), Error>,
    ) -> Result<Sources, Error> {
        let mut warnings = Vec::new();
        let sources = self.read(&mut warnings)?;
        let files =
            Vec::from_iter(sources.iter().map(|it| Parsed::new(&it.path, &it.canonical, &it.text)));
        let imports = sharing::resolve(&Vec::from_iter(&files), &Vec::from_iter(&files));
        let report = report::check(&imports, audit);
        if report.has_errors {
            return Err(Error(report.diagnostics.join("\n\n")));
        }
        warnings.extend(report.diagnostics);
        if self.deny_warnings && !warnings.is_empty() {
            warnings.push(Error::new("`deny_warnings` makes a warning fail the build").0);
            return Err(Error(warnings.join("\n\n")));
        }
        write(&sources, &files, &imports)?;
        let files = imports.into_iter().map(|it| it.spliced).zip(report.programs).collect();
        Ok(Sources { warnings, files })
    }

    /// Each file once, without the outputs of earlier builds that a folder may hold.
    fn read(&self, warnings: &mut Vec<String>) -> Result<Vec<SourceFile>, Error> {
        let mut sources = Vec::new();
        for path in &self.paths {
            let found = files::read(path)?;
            if found.is_empty() {
                warnings.push(format!("warning: there is no .cep file in {}", path.display()));
            }
            sources.extend(found);
        }
        let mut seen = BTreeSet::new();
        sources.retain(|file| {
            !output::is_output(file.text.as_bytes())
                && seen.insert((file.canonical.clone(), file.name.clone()))
        });
        Ok(sources)
    }
}

impl Error {
    fn new(message: impl fmt::Display) -> Self {
        Self(format!("error: {message}"))
    }

    fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("cannot {action} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Prints what `Display` does, so that `unwrap` and `?` in `main` show the diagnostics.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
