//! The numbers by which the runtime and snapshots know the stages that take events.

use crate::model::{Id, NodeId, Outline, Table, ids};

ids!(StageNumber);

#[derive(Debug)]
pub struct Stages {
    /// The node of each stage. Numbers follow the order of the text.
    pub nodes: Table<StageNumber, NodeId>,
    numbers: Table<NodeId, Option<StageNumber>>,
}

impl Stages {
    pub(super) fn new(outline: &Outline) -> Self {
        let nodes: Table<StageNumber, _> = outline.takers().map(|(id, _)| id).collect();
        let number = |(id, _)| nodes.values().binary_search(&id).ok().map(StageNumber::new);
        Self { numbers: outline.nodes.iter().map(number).collect(), nodes }
    }

    /// Groups and negations have no number.
    #[inline]
    pub fn number(&self, stage: NodeId) -> StageNumber {
        self.numbers[stage].expect("the node takes events")
    }
}
