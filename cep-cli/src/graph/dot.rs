//! Drawings for Graphviz.

use std::fmt::{self, Write};

use super::drawing::{Drawing, Edge, Move, Node, Shape};
use crate::text::joined;

pub fn write(out: &mut String, drawings: &[Drawing]) -> fmt::Result {
    writeln!(out, "digraph patterns {{")?;
    for Drawing { id, title, nodes, edges } in drawings {
        writeln!(out, "  subgraph cluster_{id} {{\n    label=\"{}\";", escaped(title))?;
        for Node { id, shape, label } in nodes {
            let shape = match shape {
                Shape::Junction => "diamond",
                Shape::Place => "ellipse",
                Shape::Wait => "box",
                Shape::Outcome => "doublecircle",
                Shape::Window => "cylinder",
            };
            writeln!(out, "    {id} [shape={shape}, label=\"{}\"];", lines(label))?;
        }
        for Edge { from, to, kind, label } in edges {
            let style = match kind {
                Move::Take => "bold",
                Move::Ignore => "dotted",
                Move::Read => "dashed",
                Move::Proceed | Move::Forbid => "solid",
            };
            writeln!(out, "    {from} -> {to} [style={style}, label=\"{}\"];", lines(label))?;
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

fn lines(label: &[String]) -> String {
    joined(label.iter().map(|line| escaped(line)), "\\n")
}

/// Graphviz reads HTML's entities in every label, so an `&` that could start one is escaped too.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    if text.contains(';') { text.replace('&', "&amp;") } else { text }
}
