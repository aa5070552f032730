//! Compiles `.cep` files from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! cep_dsl::build::compile("patterns");
//! ```
//!
//! `cep_runtime::include_cep!("fraud")` then brings in `patterns/fraud.cep`. A file may use the
//! events and enums of the others that are compiled with it, if their types are in scope where it is
//! included.

mod files;
mod imports;
mod output;

use std::fmt;
use std::path::{Path, PathBuf};

use crate::render::render;

/// Compiles a `.cep` file, or all those in a folder and its subfolders.
///
/// On a mistake it prints the diagnostics and ends the build script with a failure. Cargo runs the
/// script again when something at `path` changes.
pub fn compile(path: impl AsRef<Path>) {
    Builder::new().path(path).compile();
}

/// Compiles several paths together, or with other settings than [`compile`].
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

    /// Like [`compile`].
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
        let files = files::read(&self.paths)?;
        let (mut reports, mut failed, mut outputs) = (Vec::new(), false, Vec::new());
        for (file, imports) in files.iter().zip(imports::resolve(&files)) {
            let (program, mut diagnostics) =
                crate::compile(&format!("{}\n{}", file.text, imports.text));
            // A mistake in what is imported is reported for the file that declares it.
            diagnostics.retain(|diagnostic| diagnostic.span.end <= file.text.len());
            diagnostics.retain(|found| imports.errors.iter().all(|error| error.span != found.span));
            failed |= program.is_none()
                || !imports.errors.is_empty()
                || (self.deny_warnings && !diagnostics.is_empty());
            let path = file.path.display().to_string();
            reports.extend(
                imports.errors.iter().chain(&diagnostics).map(|it| render(it, &path, &file.text)),
            );
            outputs.push((file, imports.text));
        }
        if failed {
            return Err(Error(reports.join("\n\n")));
        }
        let out_dir = self.out_dir.or_else(|| std::env::var_os("OUT_DIR").map(PathBuf::from));
        let out_dir =
            out_dir.ok_or_else(|| Error::new("`OUT_DIR` is not set; call this from build.rs"))?;
        output::write(&out_dir.join("cep"), &outputs)?;
        Ok(reports)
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

/// As `Display`, so that `unwrap` and `?` in `main` show the diagnostics.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
