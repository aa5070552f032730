//! Writes the tokens of a text in their order, and each comment before the token that follows it.

use super::pieces::{Gap, Piece};
use crate::span::Span;
use crate::syntax::ast::File;
use crate::syntax::tree::{Kind, Node};

pub struct Writer<'a> {
    pub text: &'a str,
    tokens: &'a [Span],
    /// Those that have yet to be written.
    comments: &'a [Span],
    pub pieces: Vec<Piece<'a>>,
    pub allows_short_patterns: bool,
}

/// A child of a node, or one of its own tokens.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub span: Span,
    pub text: &'a str,
    pub node: Option<&'a Node>,
}

impl Part<'_> {
    pub fn kind(&self) -> Option<Kind> {
        self.node.map(|it| it.kind)
    }
}

impl<'a> Writer<'a> {
    pub fn new(text: &'a str, file: &'a File, allows_short_patterns: bool) -> Self {
        Self {
            text,
            tokens: &file.tokens,
            comments: &file.comments,
            pieces: Vec::new(),
            allows_short_patterns,
        }
    }

    pub fn parts(&self, node: &'a Node) -> Vec<Part<'a>> {
        let part = |span: Span, node| Part { span, text: &self.text[span.range()], node };
        let tokens = |start: usize, end: usize| {
            let rest = &self.tokens[self.tokens.partition_point(|it| it.end <= start)..];
            let cut = move |it: &Span| Span { start: it.start.max(start), end: it.end.min(end) };
            rest.iter()
                .take_while(move |it| it.start.max(start) < end)
                .map(move |it| part(cut(it), None))
        };
        let (mut parts, mut start) = (Vec::new(), node.span.start);
        for child in &node.children {
            parts.extend(tokens(start, child.span.start).chain([part(child.span, Some(child))]));
            start = child.span.end;
        }
        parts.extend(tokens(start, node.span.end));
        parts
    }

    pub fn push(&mut self, pieces: impl IntoIterator<Item = Piece<'a>>) {
        self.pieces.extend(pieces);
    }

    /// As it is, with any comments in it.
    pub fn verbatim(&mut self, span: Span) {
        let text = &self.text[span.range()];
        // A comment stays behind the punctuation that ends what it is about.
        if !matches!(text, "," | ";") {
            self.comments_before(span.start);
            self.comments =
                &self.comments[self.comments.partition_point(|it| it.start < span.end)..];
        }
        self.pieces.push(Piece::Text(text.trim_end_matches('\r')));
    }

    pub fn comments_before(&mut self, offset: usize) {
        // Punctuation that stood between two comments is written before both.
        let mut ends_line = false;
        while let Some((comment, rest)) =
            self.comments.split_first().filter(|it| it.0.start < offset)
        {
            let text = self.text[comment.range()].trim_end();
            self.comments = rest;
            match self.gap_before(comment.start) {
                Gap::None | Gap::Space if !ends_line => self.push([Piece::Remark(text)]),
                gap => {
                    let after = &self.text[comment.end..];
                    ends_line = after.trim_start_matches([' ', '\t', '\r']).starts_with('\n');
                    self.push([Piece::Gap(gap), Piece::Text(text)]);
                    self.push([Piece::Gap(if ends_line { Gap::Line } else { Gap::Space })]);
                }
            }
        }
    }

    /// Those before an operator, and one after it that ends the line: that is about the operand on the line.
    pub fn comments_around(&mut self, operator: Span) {
        self.comments_before(operator.start);
        let after = self.text[operator.end..].trim_start_matches([' ', '\t']);
        if after.starts_with("//") && self.gap_before(operator.start) < Gap::Line {
            self.comments_before(self.text.len() - after.len() + 1);
        }
    }

    /// What the author has left before an offset. A blank line after an opening bracket does not count.
    pub fn gap_before(&self, offset: usize) -> Gap {
        let before = self.text[..offset].trim_end();
        let last_token = self.tokens[..self.tokens.partition_point(|it| it.end <= offset)].last();
        let follows_opening = last_token.is_some_and(|it| it.end == before.len())
            && before.ends_with(['{', '(', '[']);
        match self.text[before.len()..offset].matches('\n').count() {
            0 if !before.is_empty() => Gap::Space,
            2.. if !follows_opening => Gap::BlankLine,
            _ => Gap::Line,
        }
    }

    /// The line that a part starts in a broken group.
    pub fn line_for(&self, part: &Part<'_>) -> Gap {
        if self.gap_before(part.span.start) == Gap::BlankLine { Gap::BlankLine } else { Gap::Line }
    }
}
