//! `cep graph`. The [`drafter`] makes a [`drawing`] of an automaton, which is written as [`mermaid`] or [`dot`].

mod dot;
mod drafter;
mod drawing;
mod mermaid;

use anyhow::Result;

use crate::args::{GraphArgs, GraphFormat};
use crate::console;
use crate::pattern_file::PatternFile;
use drawing::Drawing;

pub fn graph(args: &GraphArgs) -> Result<()> {
    let file = PatternFile::load(&args.patterns.source)?;
    let patterns = file.select(&args.patterns.names)?.into_iter().enumerate();
    let drawings = patterns
        .map(|(index, it)| Drawing::new(&file.program.schema, it, &file.plan(it).automaton, index));
    let (drawings, mut text) = (Vec::from_iter(drawings), String::new());
    match args.format {
        GraphFormat::Mermaid => mermaid::write(&mut text, &drawings)?,
        GraphFormat::Dot => dot::write(&mut text, &drawings)?,
    }
    console::print(text)
}
