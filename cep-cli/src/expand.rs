//! `cep expand`

use anyhow::{Context, Result, ensure};
use cep_dsl::internal::generate_from_text;

use crate::args::FileArgs;
use crate::console;
use crate::rules::RuleFile;

pub fn expand(args: &FileArgs) -> Result<()> {
    let path = args.file.display();
    ensure!(!args.file.is_dir(), "{path} is a folder; name one file, and --include those it needs");
    let file = RuleFile::after(&args.include, &args.file)?;
    let code = syn::parse2(generate_from_text(&file.program, file.source.text()))
        .context("an attribute or a path in the file is not valid Rust")?;
    console::print(prettyplease::unparse(&code))
}
