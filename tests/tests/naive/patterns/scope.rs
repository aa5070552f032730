//! Which stages an expression may read, and which of them the manual calls sure.

use super::tree::*;

#[derive(Clone, Copy)]
pub struct Readable {
    pub id: StageId,
    pub variant: Option<Variant>,
    /// It has taken an event.
    pub sure: bool,
    /// It can take more than one.
    pub several: bool,
}

/// The stages in these nodes, once the run is past them. `looped` says that a group around them repeats.
pub fn past(nodes: &[Node], looped: bool) -> Vec<Readable> {
    let mut found = Vec::new();
    for node in nodes.iter().filter(|node| !node.is_negation()) {
        let several = looped || node.repeats();
        found.extend(match &node.body {
            &Body::Stage { id, variant, .. } => {
                vec![Readable { id, variant, sure: !node.optional, several }]
            }
            Body::Group(order, inside) if node.optional || *order == Order::AnyOf => {
                unsure(past(inside, several))
            }
            Body::Group(_, inside) => past(inside, several),
        });
    }
    found
}

/// What the node at `index` can read of its group: the nodes before it or beside it, and its own repeats.
pub fn around(order: Order, nodes: &[Node], index: usize, looped: bool) -> Vec<Readable> {
    let (before, after) = (past(&nodes[..index], looped), past(&nodes[index + 1..], looped));
    let mut found = match order {
        Order::Sequence => before,
        Order::AnyOf => Vec::new(),
        Order::AllOf => unsure([before, after].concat()),
    };
    if nodes[index].repeats() {
        found.extend(unsure(past(&nodes[index..=index], looped)));
    }
    found
}

fn unsure(stages: Vec<Readable>) -> Vec<Readable> {
    stages.into_iter().map(|stage| Readable { sure: false, ..stage }).collect()
}
