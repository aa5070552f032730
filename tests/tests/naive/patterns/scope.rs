//! Which stages and windows an expression may read, and which of them the manual calls sure.

use super::tree::*;

#[derive(Clone, Copy)]
pub struct Readable {
    pub id: Over,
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
                vec![Readable { id: Over::Stage(id), variant, sure: !node.optional, several }]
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
fn around(order: Order, nodes: &[Node], index: usize, looped: bool) -> Vec<Readable> {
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

pub fn windows(windows: &[Window]) -> Vec<Readable> {
    let readable = |(index, window): (usize, &Window)| Readable {
        id: Over::Window(index),
        variant: window.variant,
        sure: false,
        several: true,
    };
    windows.iter().enumerate().map(readable).collect()
}

/// Calls `change` on each node, as they are written, with the stages that it can read.
pub fn change_each(nodes: &mut [Node], change: &mut impl FnMut(&mut Node, &[Readable])) {
    change_inside(Order::Sequence, nodes, &[], false, change);
}

fn change_inside(
    order: Order,
    nodes: &mut [Node],
    outer: &[Readable],
    looped: bool,
    change: &mut impl FnMut(&mut Node, &[Readable]),
) {
    for index in 0..nodes.len() {
        let stages = [outer, &around(order, nodes, index, looped)].concat();
        let node = &mut nodes[index];
        change(node, &stages);
        let looped = looped || node.repeats();
        if let Body::Group(order, inside) = &mut node.body {
            change_inside(*order, inside, &stages, looped, change);
        }
    }
}

pub fn unsure(stages: Vec<Readable>) -> Vec<Readable> {
    stages.into_iter().map(|stage| Readable { sure: false, ..stage }).collect()
}
