//! The tree of a pattern's stages and groups, without their conditions.

use super::{Count, Counter, Duration, Id, NodeId, Over, SubsetId, Table, VariantId};
use crate::span::Span;
use crate::vocabulary::{Attribute, Choice, GroupKind, Link, Modifier, Name};

/// Nodes are numbered in the order of the text, so a group comes before its stages.
#[derive(Debug, Default)]
pub struct Outline {
    pub nodes: Table<NodeId, Node>,
    pub veto: Option<Veto>,
    pub choice: Option<Choice>,
    /// Those that are declared, and then `run`.
    pub subsets: Table<SubsetId, Subset>,
}

/// A setting whose event ends every run of its key. Either has the condition [`Unless`](super::Condition::Unless).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Veto {
    Unless,
    /// The event may start a run.
    Until,
}

impl Veto {
    pub fn keyword(self) -> &'static str {
        if self == Self::Unless { "unless" } else { "until" }
    }
}

/// Some stages that take events, in the order of the text.
#[derive(Debug)]
pub struct Subset {
    pub name: String,
    pub stages: Vec<NodeId>,
}

#[derive(Debug)]
pub struct Node {
    pub role: Role,
    /// A stage's name, or a group's first token.
    pub span: Span,
    pub parent: Option<NodeId>,
    /// The next node of its group in the text. [`Outline::following`] gives what a run goes on to.
    pub next: Option<NodeId>,
    /// `Begin` for a member, which has none.
    pub link: Link,
    pub optional: bool,
    pub greedy: bool,
    pub reluctant: bool,
    pub repeat: Option<Repeat>,
    /// The timer of the wait for its first event. A last `not_followed_by` puts it on the wait for
    /// the end.
    pub timer: Option<Duration>,
    pub has_until: bool,
    pub flag: Option<Flag>,
}

#[derive(Debug)]
pub enum Role {
    /// Negations are stages too, though they take no event.
    Stage(Stage),
    Group(Group),
}

#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub kind: GroupKind,
    pub first: NodeId,
    /// The link between the members of an `all_of`.
    pub between: Link,
}

/// The bit of a counter that says that a member of an `all_of` has begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag {
    pub counter: Counter,
    pub bit: u16,
}

impl Flag {
    /// The flag of the member with this number, where the flags start at the counter `first`.
    pub fn new(first: Counter, number: usize) -> Self {
        let width = u16::BITS as usize;
        Self { counter: Counter::new(first.index() + number / width), bit: 1 << (number % width) }
    }
}

#[derive(Debug)]
pub struct Stage {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub variant: Option<VariantId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    /// The fewest repeats. It is never 0, since a count from 0 is `optional`.
    pub least: Count,
    pub most: Option<Count>,
    pub link: Link,
    pub gap: Option<Duration>,
    /// Where a run counts the repeats, if the number matters. Nodes side by side share one.
    pub counter: Option<Counter>,
}

impl Node {
    pub fn stage(&self) -> Option<&Stage> {
        match &self.role {
            Role::Stage(stage) => Some(stage),
            Role::Group(_) => None,
        }
    }

    pub fn group(&self) -> Option<Group> {
        match self.role {
            Role::Stage(_) => None,
            Role::Group(group) => Some(group),
        }
    }

    pub fn is_all_of(&self) -> bool {
        self.group().is_some_and(|group| group.kind == GroupKind::AllOf)
    }

    /// The modifier that its timer is written with.
    pub fn timer_modifier(&self) -> Modifier {
        if self.repeat.is_some() { Modifier::StartsWithin } else { Modifier::Within }
    }

    pub fn counter(&self) -> Option<Counter> {
        self.repeat?.counter
    }
}

impl Outline {
    pub fn first(&self) -> Option<NodeId> {
        self.nodes.iter().next().map(|(id, _)| id)
    }

    pub fn prefers(&self) -> bool {
        self.choice == Some(Choice::Preferred)
    }

    /// The stages whose events are read. A window has none.
    pub fn stages_of<'a>(&'a self, over: &'a Over) -> &'a [NodeId] {
        match over {
            Over::Stage(stage) => std::slice::from_ref(stage),
            Over::Subset(subset) => &self.subsets[*subset].stages,
            Over::Window(_) => &[],
        }
    }

    /// Whether a run can get past a node without taking an event.
    pub fn can_be_empty(&self, id: NodeId) -> bool {
        self.nodes[id].optional || self.nodes[id].link.is_negation() || self.has_empty_body(id)
    }

    /// The same for one repeat of a group.
    pub fn has_empty_body(&self, id: NodeId) -> bool {
        self.nodes[id].group().is_some_and(|group| match group.kind {
            GroupKind::AnyOf => self.members(id).any(|it| self.can_be_empty(it)),
            _ => self.members(id).all(|it| self.can_be_empty(it)),
        })
    }

    /// How many counters a run needs.
    pub fn counters(&self) -> usize {
        let own = |node: &Node| node.counter().into_iter().chain(node.flag.map(|it| it.counter));
        self.nodes.values().iter().flat_map(own).map(|it| it.index() + 1).max().unwrap_or(0)
    }

    /// The stages that take events.
    pub fn takers(&self) -> impl Iterator<Item = (NodeId, &Stage)> + Clone {
        let takers = self.nodes.iter().filter(|(_, node)| !node.link.is_negation());
        takers.filter_map(|(id, node)| Some((id, node.stage()?)))
    }

    /// A stage's name. A group goes by that of its first stage.
    pub fn name(&self, id: NodeId) -> &str {
        match &self.nodes[id].role {
            Role::Stage(stage) => &stage.name.text,
            Role::Group(group) => self.name(group.first),
        }
    }

    pub fn variant(&self, id: NodeId) -> Option<VariantId> {
        self.nodes[id].stage()?.variant
    }

    /// A node and the groups around it, the innermost first.
    pub fn outwards(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.nodes[id].parent)
    }

    /// A node and those after it in its group.
    pub fn onwards(&self, id: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(id, |&id| self.nodes[id].next)
    }

    pub fn is_inside(&self, id: NodeId, around: NodeId) -> bool {
        self.outwards(id).any(|other| other == around)
    }

    /// The kind of group that a node stands in. A pattern is a sequence.
    pub fn kind_around(&self, id: NodeId) -> GroupKind {
        let group = self.nodes[id].parent.and_then(|parent| self.nodes[parent].group());
        group.map_or(GroupKind::Sequence, |group| group.kind)
    }

    pub fn is_in_all_of(&self, id: NodeId) -> bool {
        self.outwards(id).any(|id| self.kind_around(id) == GroupKind::AllOf)
    }

    /// What comes after a node in its sequence. A member has nothing after it.
    pub fn following(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id].next.filter(|_| self.kind_around(id) == GroupKind::Sequence)
    }

    /// The nodes directly inside a group.
    pub fn members(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.onwards(self.nodes[id].group().map(|group| group.first))
    }

    /// Each counter that holds flags of an `all_of`, with all of those.
    pub fn flags(&self, id: NodeId) -> Vec<(Counter, u16)> {
        let flags = Vec::from_iter(self.members(id).filter_map(|member| self.nodes[member].flag));
        let words = flags.chunk_by(|one, other| one.counter == other.counter);
        words.map(|word| (word[0].counter, word.iter().map(|flag| flag.bit).sum())).collect()
    }

    /// The most events that a stage can take in one run, if there is a bound.
    pub fn most_events(&self, stage: NodeId) -> Option<u64> {
        let mut repeats = self.outwards(stage).filter_map(|id| self.nodes[id].repeat);
        repeats.try_fold(1u64, |most, repeat| most.checked_mul(repeat.most?.greatest().into()))
    }

    /// Whether one match can have more events than another.
    pub fn lengths_vary(&self) -> bool {
        self.nodes.iter().any(|(id, _)| self.can_be_left_out(id) || self.count_varies(id))
    }

    /// Whether the first stage, or a group that it opens, repeats a varying number of times.
    pub fn begins_with_loop(&self) -> bool {
        let first = self.takers().next();
        first.is_some_and(|(id, _)| self.outwards(id).any(|id| self.count_varies(id)))
    }

    fn count_varies(&self, id: NodeId) -> bool {
        self.nodes[id].repeat.is_some_and(|repeat| repeat.most != Some(repeat.least))
    }

    pub fn takes_many(&self, stage: NodeId) -> bool {
        self.most_events(stage) != Some(1)
    }
}
