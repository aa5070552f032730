//! A query as it was written.

use cep_dsl::internal::Span;
use cep_dsl::internal::vocabulary::Nanos;

use super::functions::Function;
use crate::output::expr::Operator;

pub struct Query {
    pub form: Form,
    /// That of its first word.
    pub span: Span,
    /// The comments that belong to no step.
    pub remarks: Vec<String>,
    pub keys: Vec<Node>,
    pub maxspan: Option<Nanos>,
    pub steps: Vec<Step>,
    pub until: Option<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// One step, without brackets.
    Event,
    Sequence,
    Sample,
}

pub struct Step {
    /// From its bracket to its `where`.
    pub span: Span,
    pub remarks: Vec<String>,
    pub is_missing: bool,
    /// `None` for `any`.
    pub category: Option<String>,
    pub condition: Node,
    pub keys: Vec<Node>,
    pub runs: u8,
}

pub struct Node {
    pub term: Term,
    pub span: Span,
    pub remarks: Vec<String>,
    /// The number of nodes from it down to its furthest leaf.
    pub height: usize,
}

pub enum Term {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    Field {
        path: String,
        is_optional: bool,
    },
    /// `!=` and `not in` are written with it too.
    Not(Box<Node>),
    And(Vec<Node>),
    Or(Vec<Node>),
    Compare(Operator, Box<[Node; 2]>),
    Lookup {
        lookup: Lookup,
        case: Case,
        subject: Box<Node>,
        members: Vec<Node>,
    },
    Negate(Box<Node>),
    Arithmetic(Operator, Box<[Node; 2]>),
    Call {
        function: Function,
        case: Case,
        arguments: Vec<Node>,
    },
}

/// How a value is tried against the members of a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    In,
    Wildcard,
    Regex,
    Network,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Sensitive,
    Ignored,
}

impl Case {
    /// That of an operator or a function, by its `~`.
    pub fn of(word: &str) -> Self {
        if word.ends_with(['~', ':']) { Self::Ignored } else { Self::Sensitive }
    }
}

impl Query {
    /// With that of `until` as the last.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(&self.until)
    }
}

impl Node {
    pub fn path(&self) -> Option<&str> {
        match &self.term {
            Term::Field { path, .. } => Some(path),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.term {
            Term::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.term, Term::Null)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.term, Term::Bool(_) | Term::Integer(_) | Term::Float(_) | Term::Text(_))
    }

    /// Whether it is made by a test or by logic.
    pub fn is_condition(&self) -> bool {
        match &self.term {
            Term::Not(_) | Term::And(_) | Term::Or(_) => true,
            Term::Compare(..) | Term::Lookup { .. } => true,
            Term::Call { function, .. } => function.is_test(),
            _ => false,
        }
    }
}

impl Term {
    pub fn operands(&self) -> Vec<&Node> {
        match self {
            Self::Not(one) | Self::Negate(one) => vec![one],
            Self::And(many) | Self::Or(many) | Self::Call { arguments: many, .. } => {
                many.iter().collect()
            }
            Self::Compare(_, sides) | Self::Arithmetic(_, sides) => sides.iter().collect(),
            Self::Lookup { subject, members, .. } => {
                [&**subject].into_iter().chain(members).collect()
            }
            _ => Vec::new(),
        }
    }
}
