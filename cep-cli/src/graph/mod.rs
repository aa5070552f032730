//! `cep graph`. The [`drafter`] makes a [`drawing`] of an automaton, which [`folding`] keeps small. It is
//! written as [`mermaid`] or [`dot`].

mod dot;
mod drafter;
mod drawing;
mod folding;
mod mermaid;

use anyhow::Result;

use crate::args::{GraphArgs, GraphFormat};
use crate::console;
use crate::rules::Rules;
use drawing::Drawing;

pub fn graph(args: &GraphArgs) -> Result<()> {
    let rules = Rules::load(&args.patterns)?;
    let drawings = rules.asked().enumerate().map(|(index, rule)| Drawing::new(rule, index));
    let (drawings, mut text) = (Vec::from_iter(drawings), String::new());
    match args.format {
        GraphFormat::Mermaid => mermaid::write(&mut text, &drawings)?,
        GraphFormat::Dot => dot::write(&mut text, &drawings)?,
    }
    console::print(text)
}
