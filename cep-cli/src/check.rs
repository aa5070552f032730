//! `cep check`

use anyhow::{Context, Result, ensure};
use cep_dsl::build::Builder;

use crate::args::CheckArgs;
use crate::console::{self, Diagnostics};

/// Goes the way of a build script, so that the two cannot disagree.
pub fn check(args: &CheckArgs) -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let builder = args.paths.iter().fold(Builder::new().out_dir(scratch.path()), Builder::path);
    let warnings = builder.try_compile().map_err(|error| Diagnostics(error.to_string()))?;
    for warning in &warnings {
        console::tell(format_args!("{warning}\n"));
    }
    ensure!(!args.deny_warnings || warnings.is_empty(), "--deny-warnings allows no warning");
    Ok(())
}
