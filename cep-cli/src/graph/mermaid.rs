//! Drawings as a Mermaid flowchart.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::drawing::{Drawing, Edge, Move, Node, Shape};
use crate::text::joined;

pub fn write(out: &mut String, drawings: &[Drawing]) -> fmt::Result {
    writeln!(out, "flowchart TB")?;
    for Drawing { id, title, nodes, edges } in drawings {
        writeln!(out, "  subgraph {id} [\"{}\"]\n    direction TB", escaped(title))?;
        for Node { id, shape, label } in nodes {
            let (open, close) = match shape {
                Shape::Junction => ("{", "}"),
                Shape::Place => ("([", "])"),
                Shape::Wait => ("[", "]"),
                Shape::Outcome => ("(((", ")))"),
                Shape::Window => ("[(", ")]"),
            };
            writeln!(out, "    {id}{open}\"{}\"{close}", lines(label))?;
        }
        let looping = HashSet::<&String>::from_iter(
            edges.iter().filter(|it| it.from == it.to).map(|it| &it.from),
        );
        for Edge { from, to, kind, label } in edges {
            // With short arrows, the label of a loop covers those of its neighbours.
            let arrow = match kind {
                Move::Take => "===>",
                Move::Ignore | Move::Read => "-.->",
                Move::Proceed if looping.contains(from) => "--->",
                Move::Proceed => "-->",
                Move::Forbid => "---x",
            };
            writeln!(out, "    {from} {arrow}|\"{}\"| {to}", lines(label))?;
        }
        writeln!(out, "  end")?;
    }
    Ok(())
}

fn lines(label: &[String]) -> String {
    joined(label.iter().map(|line| escaped(line)), "<br>")
}

/// Mermaid reads a label as Markdown, HTML and more, so only what is known to be plain stays.
fn escaped(text: &str) -> String {
    let chars = Vec::from_iter(text.chars());
    let is_word = |at: Option<usize>| chars.get(at?).filter(|c| c.is_alphanumeric());
    let escape = |(at, &c): (usize, &char)| {
        let is_in_word = is_word(at.checked_sub(1)).and(is_word(Some(at + 1))).is_some();
        let is_plain = !c.is_ascii()
            || c.is_ascii_alphanumeric()
            || " =!(),/?'".contains(c)
            || ("_.".contains(c) && is_in_word);
        if is_plain { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    chars.iter().enumerate().map(escape).collect()
}
