//! A macro's tokens as text for pest, with the way back from byte ranges to tokens.

use proc_macro2::{Delimiter, Group, Literal, Spacing, TokenStream, TokenTree};

use crate::generate::Origin;
use crate::span::Span;

#[derive(Default)]
pub struct Flattened {
    pub text: String,
    pub leaves: Vec<Leaf>,
}

pub struct Leaf {
    pub range: Span,
    pub span: proc_macro2::Span,
    pub kind: LeafKind,
}

pub enum LeafKind {
    Token(TokenTree),
    Open,
    Close(Delimiter),
}

impl Flattened {
    pub fn append(&mut self, tokens: TokenStream) {
        let mut open = vec![(tokens.into_iter(), None::<Group>)];
        while let Some((trees, _)) = open.last_mut() {
            match trees.next() {
                Some(TokenTree::Group(group)) => {
                    let visible = visible(&group);
                    if let Some(group) = &visible {
                        self.push(brackets(group.delimiter()).0, group.span_open(), LeafKind::Open);
                    }
                    open.push((group.stream().into_iter(), visible));
                }
                Some(token) => self.push(&spelling(&token), token.span(), LeafKind::Token(token)),
                None => {
                    if let Some((_, Some(group))) = open.pop() {
                        let delimiter = group.delimiter();
                        self.push(
                            brackets(delimiter).1,
                            group.span_close(),
                            LeafKind::Close(delimiter),
                        );
                    }
                }
            }
        }
    }

    fn push(&mut self, text: &str, span: proc_macro2::Span, kind: LeafKind) {
        let start = self.text.len();
        self.text.push_str(text);
        let range = Span::from(start..self.text.len());
        if !matches!(&kind, LeafKind::Token(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint)
        {
            self.text.push(' ');
        }
        self.leaves.push(Leaf { range, span, kind });
    }

    fn within(&self, range: Span) -> &[Leaf] {
        let rest =
            &self.leaves[self.leaves.partition_point(|leaf| leaf.range.end <= range.start)..];
        &rest[..rest.partition_point(|leaf| leaf.range.start < range.end)]
    }

    /// The spans of the first and the last token of a range.
    pub fn end_spans(&self, range: Span) -> [proc_macro2::Span; 2] {
        let leaves = self.within(range);
        [leaves.first(), leaves.last()]
            .map(|leaf| leaf.map_or_else(proc_macro2::Span::call_site, |leaf| leaf.span))
    }
}

impl Origin for Flattened {
    fn span(&self, range: Span) -> proc_macro2::Span {
        self.end_spans(range)[0]
    }

    fn tokens(&self, range: Span) -> TokenStream {
        let (mut current, mut outer) = (TokenStream::new(), Vec::new());
        for leaf in self.within(range) {
            match &leaf.kind {
                LeafKind::Token(token) => current.extend([token.clone()]),
                LeafKind::Open => outer.push(std::mem::take(&mut current)),
                LeafKind::Close(delimiter) => {
                    let inner = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                    let mut group = Group::new(*delimiter, inner);
                    group.set_span(leaf.span);
                    current.extend([TokenTree::Group(group)]);
                }
            }
        }
        current
    }

    fn text(&self) -> &str {
        &self.text
    }
}

/// rustc reports a text in single quotes itself, and then passes it on. It is read as the
/// text that was meant, so that the mistake is not reported twice.
fn spelling(token: &TokenTree) -> String {
    let written = token.to_string();
    match written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(text) if text.chars().count() > 1 && !text.contains('\\') => {
            Literal::string(text).to_string()
        }
        _ => written,
    }
}

/// An invisible group, from a `macro_rules!` fragment, is opened. Around an operator it becomes
/// parentheses, so that `$condition && x` keeps its meaning.
fn visible(group: &Group) -> Option<Group> {
    if group.delimiter() != Delimiter::None {
        return Some(group.clone());
    }
    let is_operator =
        |tree| matches!(tree, TokenTree::Punct(punct) if "|&+-*/%<>=".contains(punct.as_char()));
    let has_operator = group.stream().into_iter().skip(1).any(is_operator);
    (has_operator && matches!(syn::parse2(group.stream()), Ok(syn::Expr::Binary(_)))).then(|| {
        let mut parenthesized = Group::new(Delimiter::Parenthesis, group.stream());
        parenthesized.set_span(group.span());
        parenthesized
    })
}

fn brackets(delimiter: Delimiter) -> (&'static str, &'static str) {
    match delimiter {
        Delimiter::Brace => ("{", "}"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
    }
}
