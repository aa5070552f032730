//! The bits of a position: one for each wait of its region, and one for each mark.

use std::collections::BTreeSet;

use crate::automaton::WaitId;
use crate::model::{Id, NodeId, Outline, Table, ids};

ids!(WaitBit MarkBit);

/// What the bits of a region stand for. Both tables are sorted.
#[derive(Debug)]
pub struct Bits {
    pub waits: Table<WaitBit, WaitId>,
    pub marks: Table<MarkBit, Mark>,
}

impl Bits {
    pub(super) fn new(
        waits: impl Iterator<Item = WaitId>,
        marks: impl Iterator<Item = Mark>,
    ) -> Self {
        Self {
            waits: BTreeSet::from_iter(waits).into_iter().collect(),
            marks: BTreeSet::from_iter(marks).into_iter().collect(),
        }
    }

    pub fn of_wait(&self, wait: WaitId) -> WaitBit {
        WaitBit::new(self.waits.values().binary_search(&wait).expect("the region has the wait"))
    }

    pub fn of_mark(&self, mark: Mark) -> MarkBit {
        MarkBit::new(self.marks.values().binary_search(&mark).expect("the region has the mark"))
    }

    pub(super) fn width(&self) -> usize {
        self.waits.values().len().max(self.marks.values().len())
    }
}

/// A flag on a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// A `not_next` awaits the event after the run's last.
    Fresh,
    /// The mark of a greedy stage, which stands for all the waits of the region that it can mark.
    Greedy(NodeId),
}

impl Mark {
    pub fn owner(self) -> Option<NodeId> {
        match self {
            Self::Fresh => None,
            Self::Greedy(stage) => Some(stage),
        }
    }

    pub fn name(self, outline: &Outline) -> String {
        match self {
            Self::Fresh => "fresh".to_owned(),
            Self::Greedy(stage) => format!("greedy_{}", outline.name(stage)),
        }
    }
}
