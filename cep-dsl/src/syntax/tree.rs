//! The grammar's own tree. With the tokens and comments of its file, it loses nothing but layout.

use super::ast::File;
pub use super::grammar::Rule as Kind;
use super::{Pair, Parser, parse_and};
use crate::diagnostic::{Diagnostics, Reported};
use crate::span::Span;

/// The tokens in its span that no child has are its own.
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub children: Vec<Node>,
}

/// Fails on any mistake of syntax.
pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Result<(File, Node), Reported> {
    let parsed = parse_and(text, diagnostics, |(parser, whole)| node(parser, whole))?;
    diagnostics.status().map(|()| parsed)
}

fn node(parser: &Parser<'_>, pair: &Pair<'_>) -> Node {
    let children = pair.clone().into_inner().filter(|it| !it.as_str().is_empty());
    let children = children.map(|child| node(parser, &child)).collect();
    Node { kind: pair.as_rule(), span: parser.span(pair), children }
}
