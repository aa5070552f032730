//! Typed expressions. Every conversion is a node of its own, so a back end decides nothing.

use super::{AggregateId, FieldId, FunctionId, NodeId, ParamId, Scalar, Type, VariantId};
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
    /// The least or the most of an aggregate among many runs. Only a plan has these.
    Bound(End, Aggregate),
    /// A sum over a count; absent if that is 0.
    Mean(Box<Expr>, Box<Expr>),
    /// A `T?` that is known to be present, as a `T`.
    Sure(Box<Expr>),
    /// A `T` as a `T?`.
    Present(Box<Expr>),
    /// The user's `as`.
    Cast(Box<Expr>),
    /// An `as` that the checker added, which keeps the value. It also works inside a `T?`, and
    /// between times and their nanoseconds.
    Convert(Box<Expr>),
    /// An integer as the nearest value of a narrower type.
    Saturate(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Both operands have the result's type. That is a `T?` if it divides by what may be 0.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// Whether the first equals the second, as read from any event that the stage has taken.
    Among(Box<Expr>, NodeId, Box<Expr>),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    OrElse(Box<Expr>, Box<Expr>),
    Logic(Logic, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Absent,
    Bool(bool),
    Char(char),
    /// An integer, or the nanoseconds of a `timestamp` or a `duration`.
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

/// A value over the events that a stage has taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// Equal aggregates of a pattern have the same id.
    pub id: AggregateId,
    pub fold: Fold,
    pub stage: NodeId,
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
    pub fn gives_float(&self) -> bool {
        matches!(self.value.ty.scalar, Scalar::Float(_))
            && !matches!(self.fold, Fold::Count | Fold::Distinct)
    }

    /// Whether it is the number of the stage's events.
    pub fn counts_events(&self) -> bool {
        self.fold == Fold::Count && matches!(self.value.kind, ExprKind::Literal(_))
    }

    /// Whether a run can add to it event by event. A parameter may change meanwhile, and a function
    /// must not be called before it is needed.
    pub fn can_be_kept(&self) -> bool {
        !self.value.parts().any(|part| matches!(part.kind, ExprKind::Param(_) | ExprKind::Call(..)))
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Abs,
    Len,
    Contains,
    StartsWith,
    EndsWith,
    Seconds,
    Millis,
}

impl Builtin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Len => "len",
            Self::Contains => "contains",
            Self::StartsWith => "starts_with",
            Self::EndsWith => "ends_with",
            Self::Seconds => "seconds",
            Self::Millis => "millis",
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

    /// The operands, but not what an aggregate reads from other events.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Field(_) | IsVariant(_) | Param(_) | Previous(_) => Vec::new(),
            Aggregate(_) | Bound(..) => Vec::new(),
            Sure(one)
            | Present(one)
            | Cast(one)
            | Convert(one)
            | Saturate(one)
            | Not(one)
            | Negate(one)
            | Among(one, ..) => {
                vec![one]
            }
            Mean(a, b) | Arithmetic(_, a, b) | Compare(_, a, b) | OrElse(a, b) => vec![a, b],
            If(parts) => parts.iter().collect(),
            In(value, list) => std::iter::once(&**value).chain(list).collect(),
            Logic(_, many) | Builtin(_, many) | Call(_, many) => many.iter().collect(),
        }
    }

    /// This expression and all inside it, in the order of the text.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operands().into_iter().rev());
            Some(next)
        })
    }

    /// What this very node reads from each event of a stage.
    pub fn for_each_event(&self) -> Option<(NodeId, &Self)> {
        match &self.kind {
            ExprKind::Aggregate(Aggregate { stage, value, .. })
            | ExprKind::Among(_, stage, value) => Some((*stage, value)),
            _ => None,
        }
    }

    /// The conditions that it joins with `&&`, or else itself.
    pub fn terms(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Logic(Logic::And, terms) => terms.iter().flat_map(Self::terms).collect(),
            _ => vec![self],
        }
    }

    /// Its parts, and those of what it reads from the events of stages.
    pub fn all_parts(&self) -> impl Iterator<Item = &Self> {
        self.parts().flat_map(|part| {
            part.for_each_event().into_iter().flat_map(|(_, each)| each.parts()).chain([part])
        })
    }

    /// The parameters that it reads, also inside aggregates.
    pub fn params(&self) -> impl Iterator<Item = ParamId> {
        self.all_parts().filter_map(|part| match part.kind {
            ExprKind::Param(id) => Some(id),
            _ => None,
        })
    }

    pub fn reads_run(&self) -> bool {
        self.parts().any(|part| {
            matches!(part.kind, ExprKind::Previous(_)) || part.for_each_event().is_some()
        })
    }

    /// What is known of variants if this condition holds. Their fields are read without a further
    /// test, so nothing may move such a read ahead of the condition.
    pub fn shows(&self) -> Vec<Shown> {
        match &self.kind {
            ExprKind::IsVariant(variant) => vec![Shown { stage: None, variant: *variant }],
            ExprKind::Aggregate(Aggregate { fold: Fold::Last, stage, value, .. }) => {
                let of_stage = |shown: Shown| Shown { stage: Some(*stage), ..shown };
                value.shows().into_iter().map(of_stage).collect()
            }
            ExprKind::Sure(inner) => inner.shows(),
            ExprKind::OrElse(inner, default) if **default == Self::truth(false) => inner.shows(),
            ExprKind::Logic(Logic::And, terms) => terms.iter().flat_map(Self::shows).collect(),
            _ => Vec::new(),
        }
    }

    pub fn calls_out(&self) -> bool {
        self.parts().any(|part| matches!(part.kind, ExprKind::Call(..)))
    }
}
