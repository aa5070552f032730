//! Typed expressions. Every conversion is a node of its own, so a back end decides nothing.

use super::{
    AggregateId, Builtin, FieldId, FunctionId, LookupId, Networks, NodeId, Over, ParamId, Pick,
    RouteId, Scalar, SearchId, Type, VariantId, WindowAggregate, ZoneId,
};
use crate::vocabulary::{Arithmetic, Comparison, Logic};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Value),
    /// A field of the event in hand.
    Field(FieldId),
    IsVariant(VariantId),
    Param(ParamId),
    /// A field of the event that the run took last; absent for the empty run.
    Previous(FieldId),
    Aggregate(Aggregate),
    Windowed(WindowAggregate),
    /// A value of an earlier event. Without that event it is absent, or if it is a list, empty.
    At(Pick, Box<Expr>),
    /// The values that are present, as a list.
    Collect(Over, Box<Expr>),
    /// The event in hand.
    WholeEvent,
    /// Whether this route has led the event in hand to the key.
    OnRoute(RouteId),
    /// The least or the most of an aggregate among many runs. Only a plan has these.
    Bound(End, Aggregate),
    /// A sum over a count; absent if that is 0.
    Mean(Box<Expr>, Box<Expr>),
    /// A `T?` that is known to be present, as a `T`.
    Sure(Box<Expr>),
    /// The same by the user's `?`, inside the `Trying` that has tested it.
    Tried(Box<Expr>),
    /// A `T` as a `T?`.
    Present(Box<Expr>),
    /// The user's `as`.
    Cast(Box<Expr>),
    /// An `as` that the checker added, which keeps the value. It also works inside a `T?`, between
    /// times and their nanoseconds, between the two kinds of text, and from an `i64` to a type that adds.
    Convert(Box<Expr>),
    /// An integer as the nearest value of a narrower type.
    Saturate(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Abs(Box<Expr>),
    /// Both operands have the result's type. That is a `T?` if it divides by what may be 0.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// Whether the first equals the second, as read from any event of a stage or window.
    Among(Box<Expr>, Over, Box<Expr>),
    /// These three are false for an absent value.
    Found(Box<Expr>, SearchId),
    InNetworks(Box<Expr>, Networks),
    InTable(Box<Expr>, LookupId),
    /// A map's value for a key, which may be absent.
    Entry(LookupId, Box<Expr>),
    /// The time at which UTC's clock reads as the zone's does.
    InZone(Box<Expr>, ZoneId),
    /// A list is a `Field`, or one `At` an event. Only these two and `emit` read one.
    Length(Box<Expr>),
    Quantified(Quantifier, Box<Expr>, Variable, Box<Expr>),
    Variable(Variable),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    /// An `if` that `?` stands for: the test that its values are present, what reads them, and `false` or `none`.
    Trying(Box<[Expr; 3]>),
    OrElse(Box<Expr>, Box<Expr>),
    Logic(Logic, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantifier {
    Any,
    All,
}

/// It stands for each element of a list in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// `None` if a test was written on the list itself, as in `x in list`.
    pub name: Option<String>,
    /// How many other variables are bound around it.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Absent,
    Bool(bool),
    Char(char),
    /// An integer, the nanoseconds of a time, the bits of an address, or the 0 of a type that adds.
    Int(i128),
    Float(f64),
    Text(String),
    Variant(VariantId),
}

/// The knowledge that an event is of a variant.
#[derive(Clone, Copy)]
pub struct Shown {
    /// The stage whose last event it is, or `None` for the event in hand.
    pub stage: Option<NodeId>,
    pub variant: VariantId,
}

/// A value over the events that a stage, or the stages of a subset, have taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// Equal aggregates of a pattern have the same id.
    pub id: AggregateId,
    pub fold: Fold,
    /// Never a window.
    pub over: Over,
    /// What is read from each event. But for `First` and `Last`, absent values are passed over.
    pub value: Box<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Least,
    Most,
}

impl End {
    pub fn opposite(self) -> Self {
        if self == Self::Least { Self::Most } else { Self::Least }
    }
}

impl Aggregate {
    pub fn is_over(&self, stage: NodeId) -> bool {
        self.over == Over::Stage(stage)
    }

    pub fn gives_float(&self) -> bool {
        matches!(self.value.ty.scalar, Scalar::Float(_))
            && !matches!(self.fold, Fold::Count | Fold::Distinct)
    }

    /// Whether it is the number of the stage's events.
    pub fn counts_events(&self) -> bool {
        self.fold == Fold::Count && matches!(self.value.kind, ExprKind::Literal(_))
    }

    /// Whether a run can add to it event by event. A parameter or table may change meanwhile, and a function
    /// must not be called before it is needed.
    pub fn can_be_kept(&self) -> bool {
        !self.value.can_change() && !self.value.calls_out()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    First,
    Last,
    Min,
    Max,
    Sum,
    Count,
    Distinct,
}

impl Fold {
    pub fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Last => "last",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Count => "count",
            Self::Distinct => "distinct",
        }
    }
}

impl Expr {
    pub fn truth(value: bool) -> Self {
        Self { kind: ExprKind::Literal(Value::Bool(value)), ty: Scalar::Bool.plain() }
    }

    /// Joins conditions with `&&` or `||`. `None` if there are none.
    pub fn join(logic: Logic, mut terms: Vec<Self>) -> Option<Self> {
        match terms.len() {
            0 | 1 => terms.pop(),
            _ => Some(Self { kind: ExprKind::Logic(logic, terms), ty: Scalar::Bool.plain() }),
        }
    }
}
