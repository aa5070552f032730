//! What is known of a run where a condition or a view reads it.

use super::{NodeId, Outline};
use crate::vocabulary::GroupKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Progress {
    /// The stage that took the run's last event.
    pub place: NodeId,
    /// The outermost `all_of` around that stage which has all its members.
    pub finished: Option<NodeId>,
    /// A member that an `all_of` around that stage still lacks.
    pub lacking: Option<NodeId>,
}

impl Progress {
    pub fn at(place: NodeId) -> Self {
        Self { place, finished: None, lacking: None }
    }
}

impl Outline {
    /// Whether `stage` has taken an event in every such run.
    pub fn is_sure(&self, stage: NodeId, from: Progress) -> bool {
        let is_sure_after = |node| {
            let in_order = self.apart(stage, node).last().is_none_or(|outermost| {
                self.nodes[outermost].parent == Some(node)
                    || (self.kind_around(outermost) == GroupKind::Sequence && outermost < node)
            });
            in_order && self.bypass(stage, node).is_none()
        };
        is_sure_after(from.place) || from.finished.is_some_and(is_sure_after)
    }

    /// Whether `stage` has taken an event in some such run.
    pub fn is_possible(&self, stage: NodeId, from: Progress) -> bool {
        let Some(outermost) = self.apart(stage, from.place).last() else { return true };
        let repeats = self.outwards(outermost).skip(1).any(|id| self.nodes[id].repeat.is_some());
        repeats
            || match self.kind_around(outermost) {
                GroupKind::Sequence => stage < from.place,
                GroupKind::AnyOf => false,
                GroupKind::AllOf => from.lacking != Some(outermost),
            }
    }

    /// The optional node, or the member of an `any_of`, without which a run may have got past `node`.
    /// It is `stage` or a group around that.
    pub fn bypass(&self, stage: NodeId, node: NodeId) -> Option<NodeId> {
        self.apart(stage, node).find(|&id| self.can_be_left_out(id))
    }

    pub fn can_be_left_out(&self, id: NodeId) -> bool {
        self.nodes[id].optional || self.kind_around(id) == GroupKind::AnyOf
    }

    /// `stage` and the groups around it, as far as they do not hold `node`.
    fn apart(&self, stage: NodeId, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.outwards(stage).take_while(move |&id| !self.is_inside(node, id))
    }
}
