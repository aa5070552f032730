//! Where a stage or group stands among the groups around it, and which counters are left for it.

use crate::diagnostic::{Diagnostics, Reported};
use crate::limits;
use crate::model::{Counter, Flag, Id, Node, NodeId};
use crate::vocabulary::{GroupKind, Link};

#[derive(Clone, Copy)]
pub struct Nesting {
    pub parent: Option<NodeId>,
    /// The kind of the group around the node. A pattern is a sequence.
    pub kind: GroupKind,
    /// The first counter that no group around uses.
    pub free: Counter,
    /// In an `all_of`, the counter at which its flags start.
    flags: Option<Counter>,
    /// Whether the node is in a member, with only `begin`s in between.
    starts_member: bool,
    depth: usize,
    /// Whether the pattern has `choose preferred`.
    pub prefers: bool,
}

impl Nesting {
    pub fn top(prefers: bool) -> Self {
        Self {
            parent: None,
            kind: GroupKind::Sequence,
            free: Counter::new(0),
            flags: None,
            starts_member: false,
            depth: 0,
            prefers,
        }
    }

    /// The flag of the member with this number, in an `all_of`.
    pub fn flag(&self, number: usize) -> Option<Flag> {
        self.flags.map(|first| Flag::new(first, number))
    }

    /// Whether a node here is a member of an `any_of` or `all_of`, or begins one.
    pub fn is_member_start(&self, node: &Node) -> bool {
        self.kind != GroupKind::Sequence || (self.starts_member && node.link == Link::Begin)
    }

    /// The nesting inside a node that stands here and has so many members. It refuses a node that
    /// is past a limit.
    pub fn inside(
        &self,
        (id, node): (NodeId, &Node),
        members: usize,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, Reported> {
        let kind = node.group().map_or(GroupKind::Sequence, |group| group.kind);
        let after = |counter: Counter| Counter::new(counter.index() + 1);
        let free = node.counter().map_or(self.free, after);
        let flags = (kind == GroupKind::AllOf).then_some(free);
        let free =
            flags.map_or(free, |first| after(Flag::new(first, members.saturating_sub(1)).counter));
        let depth = self.depth + usize::from(node.group().is_some());

        let (excess, limit, help) = if depth > limits::GROUP_DEPTH {
            ("groups are nested deeper", limits::GROUP_DEPTH, "remove groups that have no count")
        } else if flags.is_some() && members > limits::ALL_OF_MEMBERS {
            let help = "use one stage with a count, and `distinct` in `having`";
            ("this `all_of` has more members", limits::ALL_OF_MEMBERS, help)
        } else if free.index() > limits::COUNTERS {
            let help = "an `all_of` counts once for each 16 members; nest fewer";
            ("counts and `all_of`s are nested deeper", limits::COUNTERS, help)
        } else {
            return Ok(Self {
                parent: Some(id),
                kind,
                free,
                flags,
                starts_member: self.is_member_start(node),
                depth,
                prefers: self.prefers,
            });
        };
        Err(diagnostics.error(node.span, format!("{excess} than the limit of {limit}"), help))
    }
}
