//! `cep check`

use anyhow::{Result, bail, ensure};
use cep_dsl::build::{Builder, Checked};
use cep_dsl::internal::Program;

use crate::args::CheckArgs;
use crate::console::{self, Diagnostics};
use crate::input::records::Format;
use crate::input::rows::spellings;

/// Goes the way of a build script, so that the two cannot disagree about a pattern.
pub fn check(args: &CheckArgs) -> Result<()> {
    if let Some(path) = args.paths.iter().find(|it| it.is_file() && Format::of_path(it).is_some()) {
        bail!("{} is a file of events; only pattern files can be checked", path.display());
    }
    let builder = args.paths.iter().fold(Builder::new(), Builder::path);
    let Checked { warnings, programs } =
        builder.__check(spellings::audit).map_err(|error| Diagnostics(error.to_string()))?;
    for warning in &warnings {
        console::tell(format_args!("{warning}\n"));
    }
    ensure!(!args.deny_warnings || warnings.is_empty(), "--deny-warnings allows no warning");
    if args.plan { console::print(plans(&programs)) } else { Ok(()) }
}

fn plans(programs: &[Program]) -> String {
    let each = programs.iter().flat_map(|program| {
        program.planned().map(|(pattern, plan)| plan.describe(&program.schema, pattern))
    });
    Vec::from_iter(each).join("\n")
}
