//! What a run counts: the repeats of stages and groups, and the members that an `all_of` has.

use crate::model::{Count, Counter, Flag, NodeId, Outline};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CountTest {
    Below(Counter, Count),
    AtLeast(Counter, Count),
    Lacks(Flag),
    /// The counter has all of these flags, which are all that it can have.
    HasAll(Counter, u16),
}

impl CountTest {
    pub fn excludes(self, other: Self) -> bool {
        self.rules_out(other) || other.rules_out(self)
    }

    fn rules_out(self, other: Self) -> bool {
        match (self, other) {
            (Self::Below(counter, most), _) => other == Self::AtLeast(counter, most),
            (Self::Lacks(flag), Self::HasAll(counter, _)) => flag.counter == counter,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CountUpdate {
    Set(Counter, u16),
    Increment(Counter),
    Raise(Flag),
}

/// How a wait comes to its stage.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The stage, or the outermost group around it that the wait starts.
    pub(super) node: NodeId,
    pub(super) is_repeat: bool,
}

impl Entry {
    /// What it does to the counters that `stage` takes an event.
    pub(super) fn updates(self, outline: &Outline, stage: NodeId) -> Vec<CountUpdate> {
        let mut updates = Vec::new();
        for id in outline.outwards(stage).take_while(|&id| id >= self.node) {
            let node = &outline.nodes[id];
            if id == self.node && self.is_repeat {
                updates.extend(node.counter().map(CountUpdate::Increment));
                break;
            }
            updates.extend(node.counter().map(|counter| CountUpdate::Set(counter, 1)));
            match node.flag.zip(node.parent) {
                Some((flag, _)) if id == self.node => updates.push(CountUpdate::Raise(flag)),
                Some((flag, all_of)) => {
                    updates.extend(outline.flags(all_of).into_iter().map(|(counter, _)| {
                        CountUpdate::Set(
                            counter,
                            if counter == flag.counter { flag.bit } else { 0 },
                        )
                    }));
                }
                None => {}
            }
        }
        updates
    }
}
