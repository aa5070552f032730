//! The syntax tree: what was written and where, with nothing resolved.

use std::collections::BTreeSet;
use std::fmt;

pub use super::operators::{Arithmetic, Comparison, Level, Logic};
use crate::diagnostic::Reported;
use crate::span::{Span, Spanned};

#[derive(Debug, Default)]
pub struct File {
    pub events: Vec<Event>,
    pub enums: Vec<Enum>,
    pub functions: Vec<Function>,
    pub patterns: Vec<Pattern>,
    /// Each mention of an event, an enum or another type.
    #[cfg_attr(not(feature = "build"), allow(dead_code))]
    pub type_uses: Vec<Name>,
    pub damage: Damage,
}

/// The words of what could not be parsed. One of them may be the declaration of a name that now
/// seems unknown, which is then no second mistake.
#[derive(Clone, Debug, Default)]
pub struct Damage {
    pub words: BTreeSet<String>,
    pub reported: Option<Reported>,
}

impl Damage {
    /// Takes in a name, if it could not be declared.
    pub fn note(&mut self, name: &Name, outcome: Result<(), Reported>) {
        if let Err(reported) = outcome {
            self.words.insert(name.text.clone());
            self.reported = Some(reported);
        }
    }

    pub fn explains(&self, name: &str) -> Option<Reported> {
        self.reported.filter(|_| self.words.contains(name))
    }
}

/// Without `r#`, and in NFC.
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
    /// Of the whole item.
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

#[derive(Debug)]
pub struct Event {
    pub header: Header,
    /// The path of the user's own type.
    pub path: Option<Span>,
    pub fields: Vec<Field>,
    pub variants: Vec<Variant>,
    pub damage: Damage,
}

impl Event {
    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.variants.iter().flat_map(|variant| &variant.fields))
    }
}

#[derive(Debug)]
pub struct Variant {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    /// The parentheses of a tuple variant that wraps a struct.
    pub wrapped: Option<Span>,
    pub has_braces: bool,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub ty: Type,
    /// After `from`.
    pub column: Option<String>,
    /// After `=`.
    pub access: Option<Spanned<Vec<Step>>>,
}

/// One step of the way to a field in the user's own type.
#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    Index(Spanned<u16>),
    Method(Name),
}

#[derive(Debug)]
pub struct Type {
    pub name: Name,
    pub format: Option<Spanned<String>>,
    pub optional: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Enum {
    pub header: Header,
    pub path: Option<Span>,
    pub variants: Vec<(Vec<Attribute>, Name)>,
}

#[derive(Debug)]
pub struct Function {
    pub header: Header,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub path: Span,
}

#[derive(Debug)]
pub struct Pattern {
    pub header: Header,
    pub event: Name,
    pub body: Vec<Clause>,
    pub damage: Damage,
}

#[derive(Debug)]
pub struct Clause {
    pub attributes: Vec<Attribute>,
    /// Its first word.
    pub keyword: Name,
    pub kind: ClauseKind,
}

#[derive(Debug)]
pub enum ClauseKind {
    Setting(Setting),
    Element(Box<Element>),
    Emit(Emit),
    /// It did not parse, and may have been a stage.
    Damaged(Reported),
}

#[derive(Debug)]
pub enum Setting {
    Key(Vec<Name>),
    Time { field: Name, unit: Option<Name> },
    ProcessingTime,
    Ties(Name),
    OutOfOrder(Spanned<Nanos>),
    Within(Spanned<Limit>),
    Skip(Skip<Name>),
    Unless(Expr),
    Having(Expr),
    Param { name: Name, ty: Type, default: Box<Expr> },
    Let { name: Name, value: Expr },
    Allow(Vec<Name>),
}

#[derive(Clone, Copy, Debug)]
pub enum Skip<Target> {
    None,
    ToNext,
    PastLast,
    ToFirst(Target),
    ToLast(Target),
}

/// A stage or a group.
#[derive(Debug)]
pub struct Element {
    /// `Begin` for a member of an `any_of` or `all_of`, which has none.
    pub link: Link,
    pub kind: ElementKind,
    pub count: Option<Spanned<Count>>,
    pub modifiers: Vec<WrittenModifier>,
    /// Each with the span of its keyword.
    pub condition: Option<Spanned<Expr>>,
    pub until: Option<Spanned<Expr>>,
}

#[derive(Debug)]
pub enum ElementKind {
    Stage { name: Name, variant: Option<Name> },
    Group { kind: GroupKind, opening: Span, body: Vec<Clause> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupKind {
    Sequence,
    AnyOf,
    AllOf,
}

impl GroupKind {
    /// What stands before its parentheses.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Sequence => "",
            Self::AnyOf => "any_of",
            Self::AllOf => "all_of",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Begin,
    Next,
    FollowedBy,
    FollowedByAny,
    NotNext,
    NotFollowedBy,
}

impl Link {
    pub fn is_negation(self) -> bool {
        matches!(self, Self::NotNext | Self::NotFollowedBy)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Begin => "begin",
            Self::Next => "next",
            Self::FollowedBy => "followed_by",
            Self::FollowedByAny => "followed_by_any",
            Self::NotNext => "not_next",
            Self::NotFollowedBy => "not_followed_by",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub least: u16,
    pub most: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Modifier {
    Optional,
    Consecutive,
    Combinations,
    Greedy,
    Within,
    StartsWithin,
    Gap,
}

#[derive(Debug)]
pub struct WrittenModifier {
    pub modifier: Modifier,
    pub limit: Option<Limit>,
    pub span: Span,
}

/// What follows `within`, `starts_within` or `gap`.
#[derive(Debug)]
pub enum Limit {
    Literal(Nanos),
    Named(Name),
}

impl fmt::Display for Modifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Optional => "optional",
            Self::Consecutive => "consecutive",
            Self::Combinations => "combinations",
            Self::Greedy => "greedy",
            Self::Within => "within",
            Self::StartsWithin => "starts_within",
            Self::Gap => "gap",
        })
    }
}

#[derive(Debug)]
pub struct Emit {
    pub name: Option<Name>,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub value: Expr,
}

/// A duration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nanos(pub i128);

impl Nanos {
    /// The units of a duration, the longest first.
    pub const UNITS: [(&str, i128); 7] = [
        ("d", 86_400_000_000_000),
        ("h", 3_600_000_000_000),
        ("m", 60_000_000_000),
        ("s", 1_000_000_000),
        ("ms", 1_000_000),
        ("us", 1_000),
        ("ns", 1),
    ];
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, nanos) =
            Self::UNITS.into_iter().find(|(_, nanos)| self.0 % nanos == 0).unwrap_or(("ns", 1));
        write!(f, "{}{}", self.0 / nanos, if self.0 == 0 { "s" } else { unit })
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Name),
    /// `stage.field`
    Member(Name, Name),
    /// `Enum::Variant`
    Variant(Name, Name),
    Call(Name, Vec<Expr>),
    Parenthesized(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Cast(Box<Expr>, Type),
    Arithmetic(Spanned<Arithmetic>, Box<Expr>, Box<Expr>),
    Compare(Spanned<Comparison>, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// `value in stage.field`
    Among(Box<Expr>, Box<Expr>),
    /// `value is Variant`, or without a value for the event in hand.
    Is(Option<Box<Expr>>, Name),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    /// `value ?? default`
    OrElse(Box<Expr>, Box<Expr>),
    Logic(Logic, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Literal {
    None,
    Bool(bool),
    Char(char),
    Text(String),
    /// With its type suffix, if it has one.
    Int(i128, Option<&'static str>),
    Float(f64, Option<&'static str>),
    Duration(Nanos),
}
