//! `cep expand`

use anyhow::{Context, Result};
use cep_dsl::internal::generate_from_text;

use crate::args::FileArgs;
use crate::console;
use crate::pattern_file::PatternFile;

pub fn expand(args: &FileArgs) -> Result<()> {
    let file = PatternFile::load(args)?;
    let code = syn::parse2(generate_from_text(&file.program, file.text()))
        .context("an attribute or a path in the file is not valid Rust")?;
    console::print(prettyplease::unparse(&code))
}
