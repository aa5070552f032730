//! Text to syntax tree. Nothing outside this folder sees pest.
//!
//! [`tokens`] first splits the text, and [`repair`] closes what is left open. The grammar then skips each
//! item, field or clause that it cannot parse, and [`mistakes`] words an error for it.
//! [`items`], [`pattern`], [`steps`], [`expression`] and [`literals`] turn the rest into the [`ast`].
//! The formatter takes the same parse as a `tree` that has every token and comment.

pub mod ast;
mod expression;
mod items;
pub mod keywords;
mod literals;
mod mistakes;
mod passed_on;
mod pattern;
mod repair;
mod steps;
mod tokens;
#[cfg(feature = "build")]
pub mod tree;

use pest::Parser as _;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostics, Reported};
use crate::span::Span;
use crate::vocabulary::Name;
pub use expression::too_deep;
use grammar::{Grammar, Rule};
pub use keywords::LINKS;
use mistakes::Part;
use tokens::Tokens;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Fails only if there is nothing to check. Otherwise the tree holds all that did parse.
pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Result<ast::File, Reported> {
    parse_and(text, diagnostics, |_| ()).map(|(file, ())| file)
}

/// `also` gets the pair of the whole file.
fn parse_and<T>(
    written: &str,
    diagnostics: &mut Diagnostics,
    also: impl FnOnce((&Parser<'_>, &Pair<'_>)) -> T,
) -> Result<(ast::File, T), Reported> {
    diagnostics.end_at(written.len());
    let (text, tokens) = tokens::scan(written, diagnostics)?;
    let (text, type_uses, value_uses) = (&text[..], Vec::new(), Vec::new());
    let mut parser = Parser { text, tokens, type_uses, value_uses, diagnostics };
    let whole = match Grammar::parse(Rule::file, text) {
        Ok(mut pairs) => pairs.next().expect("the rule has matched"),
        Err(error) => return Err(parser.report(&error, (0..text.len()).into(), Part::Item, false)),
    };
    let (extra, mut file) = (also((&parser, &whole)), parser.file(whole.into_inner()));
    file.tokens = parser.tokens.spans;
    file.comments = parser.tokens.comments;
    file.end_at(written.len());
    Ok((file, extra))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Tokens,
    type_uses: Vec<Name>,
    value_uses: Vec<Name>,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    /// A pair's span, without the layout that pest takes in before an absent last part.
    fn span(&self, pair: &Pair<'_>) -> Span {
        let (start, end) = (pair.as_span().start(), pair.as_span().end());
        let last = self.tokens.last_before(end).filter(|token| token.end > start);
        Span { start, end: last.map_or(end, |token| token.end.clamp(start, end)) }
    }

    fn name(&self, pair: &Pair<'_>) -> Name {
        Name { text: plain_name(pair.as_str()), span: self.span(pair) }
    }

    fn type_use(&mut self, name: Name) -> Name {
        self.type_uses.push(name.clone());
        name
    }

    fn value_use(&mut self, name: Name) -> Name {
        self.value_uses.push(name.clone());
        name
    }

    fn names(&self, pair: &Pair<'_>) -> Vec<Name> {
        children(pair, Rule::name).map(|name| self.name(&name)).collect()
    }

    /// The first name directly inside a pair that is sure to have one.
    fn name_in(&self, pair: &Pair<'_>) -> Name {
        self.name(&required(pair, Rule::name))
    }
}

/// A name as rustc compares it.
fn plain_name(word: &str) -> String {
    let word = word.strip_prefix("r#").unwrap_or(word);
    if word.is_ascii() { word.to_owned() } else { word.nfc().collect() }
}

fn children<'a>(pair: &Pair<'a>, rule: Rule) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    children(pair, rule).next()
}

fn required<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    child(pair, rule).expect("the grammar requires this part")
}

fn first<'a>(pair: &Pair<'a>) -> Pair<'a> {
    pair.clone().into_inner().next().expect("the grammar requires a part")
}
