//! What kind of word each token is.

use std::collections::{HashMap, HashSet};

use super::scope::is_name;
use super::{Document, Project, Role, glossary};
use crate::model::Scalar;
use crate::span::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Keyword,
    Comment,
    Text,
    Number,
    Builtin(Role),
    Declared(Role),
    Used(Role),
}

impl<'a> Project<'a> {
    /// In the order of the text. Punctuation and unknown names have none.
    pub fn colours(&self, document: &'a Document) -> Vec<(Span, Colour)> {
        let (tree, mentions) = (document.tree(), self.mentions(document));
        let mentions = HashMap::<_, _>::from_iter(mentions.iter().rev().map(|it| (it.span, it)));
        let functions = HashSet::<_>::from_iter(glossary::functions().map(|it| it.0));
        let types = HashSet::<_>::from_iter(tree.type_uses.iter().map(|it| it.span));
        let tokens = tree.tokens.iter().enumerate().filter_map(|(index, &span)| {
            let (word, next) =
                (document.slice(span), tree.tokens.get(index + 1).map(|it| document.slice(*it)));
            Some((
                span,
                match mentions.get(&span) {
                    Some(mention) if mention.is_declaration => {
                        Colour::Declared(mention.symbol.role)
                    }
                    Some(mention) => Colour::Used(mention.symbol.role),
                    None if word.starts_with("//") || word.starts_with("/*") => Colour::Comment,
                    None if word.starts_with(|it: char| it.is_ascii_digit()) => Colour::Number,
                    None if word.len() > 1 && word.ends_with(['"', '\'', '#']) => Colour::Text,
                    None if !is_name(word) => return None,
                    None if types.contains(&span) && Scalar::named(word).is_some() => {
                        Colour::Builtin(Role::Type)
                    }
                    None if next == Some("(") && functions.contains(word) => {
                        Colour::Builtin(Role::Function)
                    }
                    None if glossary::is_keyword(word) => Colour::Keyword,
                    None => return None,
                },
            ))
        });
        let mut all =
            Vec::from_iter(tokens.chain(tree.comments.iter().map(|&it| (it, Colour::Comment))));
        all.sort_by_key(|it| it.0);
        all
    }
}
