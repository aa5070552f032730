//! What a name stands for.

use super::Document;
use crate::span::Span;
use crate::vocabulary::{Attribute, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Event,
    Emit,
    Enum,
    Type,
    /// Of an event or an enum.
    Variant,
    /// Of an event or an `emit`.
    Field,
    Pattern,
    RuleSet,
    Test,
    Constant,
    Table,
    Function,
    /// Or a subset, which is read as one.
    Stage,
    Window,
    Param,
    Let,
    /// The name before `=>`.
    Variable,
}

/// A declaration. The fields of one name in an event's variants are one symbol.
#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub document: &'a Document,
    pub name: &'a str,
    /// Of its name.
    pub span: Span,
    pub role: Role,
    pub(super) attributes: &'a [Attribute],
    /// The text that shows what it is.
    pub(super) heading: Span,
    /// The expression that gives it its type, if none is written.
    pub(super) value: Option<Span>,
    /// Whether it names something in the user's Rust, which a rename would not change.
    pub(super) is_rusts: bool,
}

impl<'a> Symbol<'a> {
    pub(super) fn new(
        document: &'a Document,
        name: &'a Name,
        role: Role,
        attributes: &'a [Attribute],
    ) -> Self {
        let Name { text, span } = name;
        Self {
            document,
            name: text,
            span: *span,
            role,
            attributes,
            heading: *span,
            value: None,
            is_rusts: false,
        }
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.document, other.document)
            && (self.span, self.role) == (other.span, other.role)
    }
}

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub span: Span,
    pub symbol: Symbol<'a>,
    pub is_declaration: bool,
    pub(super) spelling: Spelling,
}

/// How a mention changes if its symbol gets another name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Plain,
    /// The value of a lone `f` in an `emit`, which becomes `f: new`.
    LoneValue,
    /// The name of one, which becomes `new: f`.
    LoneName,
    /// A pattern's name inside that of its `emit`, as in `BurstEmit`.
    Prefix,
    /// A field of the user's type, which needs `= old` at this offset.
    Accessed(usize),
    /// A field that a group of a regular expression fills, which needs `from "old"` at this offset.
    Captured(usize),
}

pub struct Edit {
    pub span: Span,
    pub text: String,
}
