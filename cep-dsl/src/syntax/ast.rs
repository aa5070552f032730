//! The syntax tree: what was written and where, with nothing resolved.

use std::collections::BTreeSet;

use crate::diagnostic::Reported;
use crate::span::{Span, Spanned};
use crate::vocabulary::{
    Accessor, Arithmetic, Attribute, Choice, ColumnName, Comparison, GroupKind, Header, Link,
    Logic, Modifier, Name, Nanos, SearchKind, Skip, Tie,
};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub events: Vec<Event>,
    pub enums: Vec<Enum>,
    pub functions: Vec<Function>,
    pub patterns: Vec<Pattern>,
    pub own_types: Vec<OwnType>,
    pub constants: Vec<Constant>,
    pub tables: Vec<Table>,
    pub rule_sets: Vec<RuleSet>,
    pub tests: Vec<Test>,
    /// Each mention of an event, an enum or another type.
    #[cfg_attr(not(feature = "build"), allow(dead_code))]
    pub type_uses: Vec<Name>,
    /// Each name in an expression, which may be that of a constant or a table.
    #[cfg_attr(not(feature = "build"), allow(dead_code))]
    pub value_uses: Vec<Name>,
    pub damage: Damage,
    pub tokens: Vec<Span>,
    /// But for doc comments, which are tokens.
    #[cfg_attr(not(feature = "build"), allow(dead_code))]
    pub comments: Vec<Span>,
}

impl File {
    /// Cuts off the brace that a repair has added to the text.
    pub(super) fn end_at(&mut self, end: usize) {
        self.tokens.retain(|token| token.end <= end);
        let headers = (self.events.iter_mut().map(|it| &mut it.header))
            .chain(self.enums.iter_mut().map(|it| &mut it.header))
            .chain(self.patterns.iter_mut().map(|it| &mut it.header))
            .chain(self.rule_sets.iter_mut().map(|it| &mut it.header))
            .chain(self.tests.iter_mut().map(|it| &mut it.header));
        headers.for_each(|header| header.span.end = header.span.end.min(end));
    }
}

#[cfg(feature = "build")]
impl File {
    /// Adds the items of another.
    pub fn append(&mut self, other: Self) {
        self.events.extend(other.events);
        self.enums.extend(other.enums);
        self.functions.extend(other.functions);
        self.patterns.extend(other.patterns);
        self.own_types.extend(other.own_types);
        self.constants.extend(other.constants);
        self.tables.extend(other.tables);
        self.rule_sets.extend(other.rule_sets);
        self.tests.extend(other.tests);
        self.damage.words.extend(other.damage.words);
        self.damage.reported = self.damage.reported.or(other.damage.reported);
    }

    /// Those of all its items.
    pub fn headers(&self) -> impl Iterator<Item = &Header> {
        (self.declarations().chain(self.patterns.iter().map(|it| &it.header)))
            .chain(self.rule_sets.iter().map(|it| &it.header))
            .chain(self.tests.iter().map(|it| &it.header))
    }

    /// The headers of all its items but patterns, sets of them and tests.
    pub fn declarations(&self) -> impl Iterator<Item = &Header> {
        (self.events.iter().map(|it| &it.header))
            .chain(self.enums.iter().map(|it| &it.header))
            .chain(self.functions.iter().map(|it| &it.header))
            .chain(self.own_types.iter().map(|it| &it.header))
            .chain(self.constants.iter().map(|it| &it.header))
            .chain(self.tables.iter().map(|it| &it.header))
    }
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

#[derive(Clone, Debug)]
pub struct Event {
    pub header: Header,
    /// The path of the user's own type.
    pub path: Option<Span>,
    pub matching: Option<Spanned<String>>,
    pub fields: Vec<Field>,
    pub variants: Vec<Variant>,
    pub damage: Damage,
}

impl Event {
    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.variants.iter().flat_map(|variant| &variant.fields))
    }
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    /// The parentheses of a tuple variant that wraps a struct.
    pub wrapped: Option<Span>,
    /// The text after `from`.
    pub label: Option<Spanned<String>>,
    pub matching: Option<Spanned<String>>,
    pub has_braces: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub ty: Type,
    /// After `from`.
    pub columns: Vec<Spanned<ColumnName>>,
    pub matching: Option<Spanned<String>>,
    /// The way to the field, after `=`.
    pub access: Option<Spanned<Vec<Accessor>>>,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub name: Name,
    pub format: Option<Spanned<String>>,
    pub optional: bool,
    pub is_list: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub header: Header,
    pub path: Option<Span>,
    pub variants: Vec<(Vec<Attribute>, Name)>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub header: Header,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub path: Span,
}

/// `type Name = path: Bound + Bound;`
#[derive(Clone, Debug)]
pub struct OwnType {
    pub header: Header,
    pub path: Span,
    pub bounds: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub header: Header,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub header: Header,
    pub key: Type,
    /// `None` for a set.
    pub value: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub header: Header,
    pub event: Name,
    pub body: Vec<Clause>,
    pub damage: Damage,
}

impl Pattern {
    /// Its `emit`, or its `emit on timeout`.
    pub fn emit(&self, on_timeout: bool) -> Option<(&Clause, &Emit)> {
        self.body.iter().find_map(|clause| match &clause.kind {
            ClauseKind::Emit(emit) if emit.is_on_timeout == on_timeout => Some((clause, emit)),
            _ => None,
        })
    }

    pub fn name_of(&self, emit: &Emit) -> Name {
        let default =
            if emit.is_on_timeout { Name::default_timeout_emit } else { Name::default_emit };
        emit.name.clone().unwrap_or_else(|| default(&self.header.name))
    }

    /// The name of each of those, and whether it is of a timeout.
    pub fn emit_names(&self) -> impl Iterator<Item = (Name, bool)> {
        [false, true].into_iter().filter_map(|it| Some((self.name_of(self.emit(it)?.1), it)))
    }
}

#[derive(Clone, Debug)]
pub struct RuleSet {
    pub header: Header,
    pub members: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub header: Header,
    /// The pattern or `ruleset` after `for`.
    pub subject: Name,
    pub steps: Vec<Result<Spanned<Step>, Reported>>,
}

#[derive(Clone, Debug)]
pub enum Step {
    /// `name` is that of an event or of a variant.
    Given {
        name: Name,
        variant: Option<Name>,
        values: Vec<(Name, Datum)>,
        rust: Option<Span>,
    },
    Expect {
        is_timeout: bool,
        pattern: Option<Name>,
        values: Vec<(Name, Datum)>,
    },
    Advance(Nanos),
    Set {
        name: Name,
        key: Option<Datum>,
        value: Datum,
    },
    Finish,
}

/// A value in a test.
pub type Datum = Spanned<DatumKind>;

#[derive(Clone, Debug)]
pub enum DatumKind {
    Literal {
        literal: Literal,
        is_negative: bool,
    },
    /// A constant or a variant, with the name before `::`.
    Named(Option<Name>, Name),
    List(Vec<Datum>),
    /// An expression of Rust, as its tokens without layout.
    Rust(String),
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub attributes: Vec<Attribute>,
    /// The clause's first word.
    pub keyword: Name,
    pub kind: ClauseKind,
}

#[derive(Clone, Debug)]
pub enum ClauseKind {
    Setting(Setting),
    Element(Box<Element>),
    Emit(Emit),
    /// A clause that did not parse, and may have been a stage.
    Damaged(Reported),
}

#[derive(Clone, Debug)]
pub enum Setting {
    Key {
        parts: Vec<Expr>,
        keeps_absent: bool,
    },
    Time {
        field: Name,
        unit: Option<Name>,
    },
    ProcessingTime,
    Ties(Vec<Tie<Name>>),
    OutOfOrder(Spanned<Nanos>),
    Within(Spanned<Duration>),
    Skip(Skip<Name>),
    Unless(Expr),
    /// As `unless`, but the event may start a run.
    Until {
        by: Option<By>,
        condition: Expr,
    },
    Choose(Choice),
    Subset {
        name: Name,
        stages: Vec<Name>,
    },
    Having(Expr),
    Param {
        name: Name,
        ty: Type,
        default: Box<Expr>,
    },
    Let {
        name: Name,
        value: Expr,
    },
    Allow(Vec<Name>),
    Window(Box<Window>),
    Mute {
        length: Spanned<Duration>,
        is_renewed: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Window {
    pub name: Name,
    pub variant: Option<Name>,
    pub length: Spanned<Duration>,
    pub by: Option<By>,
    pub condition: Option<Expr>,
    pub until: Option<Expr>,
}

/// The parts after `by`, with the span of that word.
pub type By = Spanned<Vec<Expr>>;

/// A stage or a group.
#[derive(Clone, Debug)]
pub struct Element {
    /// `Begin` for a member of an `any_of` or `all_of`, which has none.
    pub link: Link,
    pub kind: ElementKind,
    pub count: Option<Spanned<Count>>,
    pub modifiers: Vec<WrittenModifier>,
    pub by: Option<By>,
    /// The `where`. It and the `until` have the span of their keyword.
    pub condition: Option<Spanned<Expr>>,
    pub until: Option<Spanned<Expr>>,
}

#[derive(Clone, Debug)]
pub enum ElementKind {
    Stage { name: Name, variant: Option<Name> },
    Group { kind: GroupKind, opening: Span, body: Vec<Clause> },
}

#[derive(Clone, Debug)]
pub struct Count {
    pub least: Bound,
    pub most: Option<Bound>,
}

#[derive(Clone, Debug)]
pub enum Bound {
    Literal(u16),
    Named(Name),
}

#[derive(Clone, Debug)]
pub struct WrittenModifier {
    pub modifier: Modifier,
    pub duration: Option<Duration>,
    pub span: Span,
}

/// What follows `within`, `starts_within` or `gap`.
#[derive(Clone, Debug)]
pub enum Duration {
    Literal(Nanos),
    Named(Name),
    /// Only a stage has this.
    Computed(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Emit {
    pub is_on_timeout: bool,
    pub name: Option<Name>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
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
    /// `value?`
    Tried(Box<Expr>),
    Cast(Box<Expr>, Type),
    Arithmetic(Spanned<Arithmetic>, Box<Expr>, Box<Expr>),
    Compare(Spanned<Comparison>, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// `[a, b]`
    List(Vec<Expr>),
    /// `table[key]` or `cidr[..]`
    Subscript(Name, Vec<Expr>),
    /// `element => condition`
    Lambda(Name, Box<Expr>),
    /// `value like wildcards`
    Search(SearchKind, Box<Expr>, Box<Expr>),
    /// `value in stage.field`, or in anything else that is no written list.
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
    /// An integer with its type suffix, if it has one.
    Int(i128, Option<&'static str>),
    Float(f64, Option<&'static str>),
    Duration(Nanos),
}
