//! The parts of a declaration that reach generated code as they were written.

use std::fmt;

use crate::span::{Span, Spanned};

/// A name without its `r#`, in Unicode's NFC.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn is_possible_in_rust(&self) -> bool {
        !["_", "self", "Self", "super", "crate", "$crate"].contains(&&self.text[..])
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// What every item starts with.
#[derive(Clone, Debug)]
pub struct Header {
    pub attributes: Vec<Attribute>,
    pub visibility: Option<Spanned<Reach>>,
    pub name: Name,
    /// The span of the whole item.
    pub span: Span,
}

impl Header {
    pub fn reach(&self) -> Reach {
        self.visibility.map_or(Reach::Module, |visibility| visibility.value)
    }
}

/// How far a visibility goes, roughly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Module,
    Parent,
    Path,
    Crate,
    Everywhere,
}

/// An attribute or a doc comment, which passes through to Rust as it is.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub span: Span,
    /// The names in it; `doc` alone for a doc comment.
    pub words: Vec<String>,
}

impl Attribute {
    pub fn is(&self, name: &str) -> bool {
        self.words.first().is_some_and(|word| word == name)
    }
}

/// What follows a field's `from`.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnName {
    /// Of a column, a JSON path or a group.
    Text(String),
    /// Counted from 1.
    Number(u16),
}

/// One part of the way to a field in the user's own type.
#[derive(Clone, Debug)]
pub enum Accessor {
    Field(Name),
    Index(Spanned<u16>),
    Method(Name),
    /// `?`, which goes into an `Option`.
    Through(Span),
}
