//! What a pattern consists of.

pub type Millis = i64;

pub struct Pattern {
    pub name: String,
    /// It may lack a `??` that the manual asks for. The checker then refuses it, or else has to be right
    /// that the value is there.
    pub careless: bool,
    pub keyed: bool,
    pub out_of_order: Millis,
    pub ties_by: Option<Field>,
    pub within: Option<Limit>,
    pub skip: Skip,
    pub unless: Option<Expr>,
    pub nodes: Vec<Node>,
    pub having: Option<Expr>,
    pub emit: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    Literal(Millis),
    /// The duration parameter `pause`.
    Pause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    None,
    ToNext,
    PastLast,
    ToFirst(StageId),
    ToLast(StageId),
}

/// Stages are numbered as they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StageId(pub usize);

/// A stage, a negation or a group.
#[derive(Clone)]
pub struct Node {
    pub link: Link,
    pub body: Body,
    pub least: u32,
    pub most: Option<u32>,
    pub optional: bool,
    /// `Next` for `consecutive`, and `FollowedByAny` for `combinations`.
    pub repeat_link: Link,
    pub greedy: bool,
    /// `within` or `starts_within`.
    pub first_limit: Option<Limit>,
    pub gap: Option<Limit>,
    pub until: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Begin,
    /// That of a member, which has none.
    Member,
    Next,
    FollowedBy,
    FollowedByAny,
    NotNext,
    NotFollowedBy,
}

#[derive(Clone)]
pub enum Body {
    Stage { id: StageId, variant: Option<Variant>, condition: Option<Expr> },
    Group(Order, Vec<Node>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Sequence,
    AnyOf,
    AllOf,
}

impl Node {
    pub fn repeats(&self) -> bool {
        self.most != Some(1)
    }

    pub fn is_negation(&self) -> bool {
        matches!(self.link, Link::NotNext | Link::NotFollowedBy)
    }

    pub fn stage(&self) -> Option<StageId> {
        match self.body {
            Body::Stage { id, .. } => Some(id),
            Body::Group(..) => None,
        }
    }
}

/// The nodes with all that is inside them, as they are written.
pub fn flatten(nodes: &[Node]) -> Vec<&Node> {
    let with_inside = |node| match node {
        &Node { body: Body::Group(_, ref inside), .. } => [vec![node], flatten(inside)].concat(),
        _ => vec![node],
    };
    nodes.iter().flat_map(with_inside).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Idle,
    Paid,
    Sent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Kind,
    Colour,
    At,
    Took,
    Size,
    Rank,
    Score,
    Name,
    Note,
    /// Only in `Paid`.
    Cents,
    /// Only in `Sent`.
    To,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Absent,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Duration(Millis),
}

#[derive(Clone)]
pub enum Expr {
    Literal(Value),
    /// The integer parameter `bound`, which changes while the pattern runs.
    Bound,
    Pause,
    Field(Field),
    Prev(Field),
    Is(Variant),
    /// `colour is Red`.
    IsRed,
    StageField(StageId, Field),
    StageIs(StageId, Variant),
    Count(StageId),
    Aggregate(Aggregate, StageId, Box<Expr>),
    InStage(Box<Expr>, StageId, Field),
    InList(Box<Expr>, Vec<Expr>),
    If(Box<[Expr; 3]>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
}

#[derive(Clone)]
pub enum Aggregate {
    First,
    Last,
    Min,
    Max,
    Avg,
    Distinct,
    /// With the zero of its type.
    Sum(Value),
}

#[derive(Clone, Copy)]
pub enum Unary {
    Not,
    Len,
    Seconds,
    Millis,
    /// The `extern fn`.
    Halve,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    OrElse,
    Equal,
    Unequal,
    Less,
    AtMost,
    AtLeast,
    Greater,
    And,
    Or,
}
