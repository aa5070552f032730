//! `cep check`

use anyhow::{Result, ensure};
use cep_dsl::build::Builder;

use crate::args::CheckArgs;
use crate::console::{self, Diagnostics};

/// Goes the way of a build script, so that the two cannot disagree about a pattern.
pub fn check(args: &CheckArgs) -> Result<()> {
    let builder = args.paths.iter().fold(Builder::new(), Builder::path);
    let warnings = builder.__check().map_err(|error| Diagnostics(error.to_string()))?;
    for warning in &warnings {
        console::tell(format_args!("{warning}\n"));
    }
    ensure!(!args.deny_warnings || warnings.is_empty(), "--deny-warnings allows no warning");
    Ok(())
}
