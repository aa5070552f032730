//! What a pattern consists of.

pub type Millis = i64;

pub struct Pattern {
    pub name: String,
    /// It may lack a `??` that the manual asks for. The checker then refuses it, or else has to be right
    /// that the value is there.
    pub careless: bool,
    /// Whether the field `key` is in the key.
    pub keyed: bool,
    /// The key's other parts.
    pub key_parts: Vec<Expr>,
    pub out_of_order: Millis,
    pub ties_by: Vec<Tie>,
    pub within: Option<Limit>,
    pub skip: Skip,
    pub choose: Option<Choose>,
    pub mute: Option<Mute>,
    pub windows: Vec<Window>,
    pub unless: Option<Expr>,
    pub until: Option<Until>,
    pub subsets: Vec<Vec<StageId>>,
    pub nodes: Vec<Node>,
    pub having: Option<Expr>,
    pub emit: Vec<Expr>,
    pub timeout_emit: Vec<Expr>,
}

pub struct Tie {
    pub field: Field,
    pub descending: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Choose {
    Preferred,
    Newest,
}

/// The setting.
pub struct Until {
    pub by: Vec<Expr>,
    pub condition: Expr,
}

pub struct Mute {
    pub length: Limit,
    pub renewed: bool,
}

pub struct Window {
    pub variant: Option<Variant>,
    pub length: Limit,
    pub by: Vec<Expr>,
    pub condition: Option<Expr>,
    pub until: Option<Expr>,
}

#[derive(Clone, PartialEq)]
pub enum Limit {
    Literal(Millis),
    /// The duration parameter `pause`.
    Pause,
    /// Each run works it out.
    Read {
        length: Expr,
        can_be_zero: bool,
    },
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

/// What `count`, `sum` and the like go over.
#[derive(Clone, Copy, PartialEq)]
pub enum Over {
    Stage(StageId),
    /// By its place among the pattern's windows.
    Window(usize),
    /// By its place among the pattern's subsets.
    Subset(usize),
    Run,
}

/// The bounds of a count.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    Least,
    Most,
    Both,
}

/// A stage, a negation or a group.
#[derive(Clone)]
pub struct Node {
    pub link: Link,
    pub body: Body,
    pub least: u32,
    pub most: Option<u32>,
    /// Where the parameter `times` stands in place of `least` or `most`.
    pub times_for: Option<Bounds>,
    pub optional: bool,
    /// `Next` for `consecutive`, and `FollowedByAny` for `combinations`.
    pub repeat_link: Link,
    pub greedy: bool,
    pub reluctant: bool,
    /// `within` or `starts_within`.
    pub first_limit: Option<Limit>,
    pub gap: Option<Limit>,
    pub by: Vec<Expr>,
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

impl Pattern {
    pub fn limits(&self) -> Vec<&Limit> {
        let of_nodes = flatten(&self.nodes).into_iter().flat_map(|it| [&it.first_limit, &it.gap]);
        let lengths = self.windows.iter().map(|window| &window.length);
        let lengths = lengths.chain(self.mute.iter().map(|mute| &mute.length));
        of_nodes.flatten().chain(&self.within).chain(lengths).collect()
    }

    /// Whether a limit names `pause`. Only then is it declared.
    pub fn has_pause(&self) -> bool {
        self.limits().contains(&&Limit::Pause)
    }

    /// Whether a count names `times`. Only then is it declared.
    pub fn has_times(&self) -> bool {
        flatten(&self.nodes).iter().any(|node| node.times_for.is_some())
    }

    pub fn is_preferred(&self) -> bool {
        self.choose == Some(Choose::Preferred)
    }

    pub fn has_by(&self) -> bool {
        flatten(&self.nodes).iter().any(|node| !node.by.is_empty())
    }
}

impl Node {
    pub fn repeats(&self) -> bool {
        self.most != Some(1)
    }

    /// Its least and greatest count, where the parameter has the value `times`.
    pub fn bounds(&self, times: u32) -> (u32, Option<u32>) {
        let (least, most) = match self.times_for {
            None => (self.least, self.most),
            Some(Bounds::Least) => (times, self.most),
            Some(Bounds::Most) => (self.least, Some(times)),
            Some(Bounds::Both) => (times, Some(times)),
        };
        (least, most.map(|most| most.max(least)))
    }

    pub fn takes_until(&self) -> bool {
        self.repeats() || matches!(self.body, Body::Group(Order::AllOf, _))
    }

    /// Whether one repeat of it can do without any event.
    pub fn has_empty_body(&self) -> bool {
        let can_be_empty = |node: &Node| node.optional || node.has_empty_body();
        match &self.body {
            Body::Stage { .. } => false,
            Body::Group(Order::AnyOf, members) => members.iter().any(can_be_empty),
            Body::Group(_, inside) => inside.iter().all(can_be_empty),
        }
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
    List(Vec<Value>),
}

#[derive(Clone, PartialEq)]
pub enum Expr {
    Literal(Value),
    /// The integer parameter `bound`, which changes while the pattern runs.
    Bound,
    Pause,
    Field(Field),
    Prev(Field),
    Lag(Field, usize),
    Is(Variant),
    /// `colour is Red`.
    IsRed,
    FieldOf(Over, Field),
    VariantOf(Over, Variant),
    Count(Over),
    Aggregate(Aggregate, Over, Box<Expr>),
    Among(Box<Expr>, Over, Field),
    /// `x in names`, of the set of texts.
    InNames(Box<Expr>),
    /// `quotas[x]`, of the map of integers.
    Quota(Box<Expr>),
    InList(Box<Expr>, Vec<Expr>),
    /// `x?`.
    Try(Box<Expr>),
    If(Box<[Expr; 3]>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
}

#[derive(Clone, PartialEq)]
pub enum Aggregate {
    First,
    Last,
    /// `first` with an offset.
    AfterFirst(usize),
    /// `last` with an offset.
    BeforeLast(usize),
    Collect,
    /// `count` of a value.
    Present,
    Min,
    Max,
    Avg,
    Distinct,
    /// With the zero of its type.
    Sum(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    Not,
    Len,
    Lower,
    Seconds,
    Millis,
    /// The `extern fn`.
    Halve,
}

#[derive(Clone, Copy, PartialEq)]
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
