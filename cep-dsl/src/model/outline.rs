//! The tree of a pattern's stages and groups, without their conditions.

use super::{Id, Table, VariantId, ids};
use crate::span::Span;
use crate::syntax::ast::{Attribute, Link, Name, Nanos};

ids!(NodeId Counter);

/// Nodes are numbered in the order of the text, so a group comes before its stages.
#[derive(Debug, Default)]
pub struct Outline {
    pub nodes: Table<NodeId, Node>,
}

#[derive(Debug)]
pub struct Node {
    pub role: Role,
    /// A stage's name, or a group's opening parenthesis.
    pub span: Span,
    pub parent: Option<NodeId>,
    pub next: Option<NodeId>,
    pub link: Link,
    pub optional: bool,
    pub greedy: bool,
    pub repeat: Option<Repeat>,
    /// On the wait for its first event; of a last `not_followed_by`, on the wait for the end.
    pub limit: Option<Nanos>,
    pub has_until: bool,
}

#[derive(Debug)]
pub enum Role {
    /// Negations are stages too, though they take no event.
    Stage(Stage),
    Group {
        first: NodeId,
    },
}

#[derive(Debug)]
pub struct Stage {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub variant: Option<VariantId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    /// At least 1: a count from 0 is `optional`.
    pub least: u16,
    pub most: Option<u16>,
    pub link: Link,
    pub gap: Option<Nanos>,
    /// Where a run counts the repeats, if the number matters. Nodes side by side share one.
    pub counter: Option<Counter>,
}

impl Node {
    pub fn stage(&self) -> Option<&Stage> {
        match &self.role {
            Role::Stage(stage) => Some(stage),
            Role::Group { .. } => None,
        }
    }

    pub fn counter(&self) -> Option<Counter> {
        self.repeat?.counter
    }
}

impl Outline {
    pub fn first(&self) -> Option<NodeId> {
        self.nodes.iter().next().map(|(id, _)| id)
    }

    /// How many counters a run needs.
    pub fn counters(&self) -> usize {
        let needed =
            self.nodes.values().iter().filter_map(|node| Some(node.counter()?.index() + 1));
        needed.max().unwrap_or(0)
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
            Role::Group { first } => self.name(*first),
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

    /// The most events that a stage can take in one run, if there is a bound.
    pub fn most_events(&self, stage: NodeId) -> Option<u64> {
        let mut repeats = self.outwards(stage).filter_map(|id| self.nodes[id].repeat);
        repeats.try_fold(1u64, |most, repeat| most.checked_mul(repeat.most?.into()))
    }

    pub fn takes_many(&self, stage: NodeId) -> bool {
        self.most_events(stage) != Some(1)
    }

    /// The optional stage or group through which a run at `place` may have got there without `stage`.
    pub fn bypass(&self, stage: NodeId, place: NodeId) -> Option<NodeId> {
        let holds_place = |id: &NodeId| self.outwards(place).any(|around| around == *id);
        self.outwards(stage).filter(|&id| self.nodes[id].optional).find(|id| !holds_place(id))
    }

    /// Whether `stage` has taken an event in every run whose last event `place` took.
    pub fn is_sure(&self, stage: NodeId, place: NodeId) -> bool {
        stage <= place && self.bypass(stage, place).is_none()
    }

    /// Whether `stage` has taken an event in some run whose last event `place` took.
    pub fn is_possible(&self, stage: NodeId, place: NodeId) -> bool {
        let loops_over_both =
            |id| self.nodes[id].repeat.is_some() && self.outwards(stage).any(|other| other == id);
        stage <= place || self.outwards(place).any(loops_over_both)
    }
}
