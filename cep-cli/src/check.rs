//! `cep check`

use anyhow::{Result, bail, ensure};
use cep_dsl::build::Builder;
use cep_dsl::internal::{Program, Spliced};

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
    let sources =
        builder.__sources(spellings::audit).map_err(|error| Diagnostics(error.to_string()))?;
    for warning in &sources.warnings {
        console::tell(format_args!("{warning}\n"));
    }
    ensure!(
        !args.deny_warnings || sources.warnings.is_empty(),
        "--deny-warnings allows no warning"
    );
    if args.plan { console::print(plans(&sources.files)) } else { Ok(()) }
}

fn plans(files: &[(Spliced, Program)]) -> String {
    let each = files.iter().flat_map(|(source, program)| {
        let own = program.planned().filter(|(it, _)| !source.is_imported(it.header.span));
        own.map(|(pattern, plan)| plan.describe(&program.schema, pattern))
    });
    Vec::from_iter(each).join("\n")
}
