//! Places that share waits form a region, and a region has one set of rules.
//!
//! So each wait's code is written once even where optional stages let many places open it, and a
//! run needs only as many bits as its region has waits.

use std::collections::{BTreeMap, BTreeSet};

use super::{Mark, Place, Rules, Wait, WaitId, rules};
use crate::model::{Id, NodeId, Outline, Table};

#[derive(Debug)]
pub struct Region {
    /// `None` is the empty run's place.
    pub places: Vec<Option<NodeId>>,
    /// In the order of their bits.
    pub waits: Vec<WaitId>,
    /// In the order of their bits.
    pub marks: Vec<Mark>,
    pub rules: Rules,
}

pub(super) fn gather(
    outline: &Outline,
    waits: &Table<WaitId, Wait>,
    places: &[Place],
) -> Vec<Region> {
    // Each place is labelled with the first place of its region.
    let mut labels: Vec<usize> = (0..places.len()).collect();
    let mut openers = vec![None; waits.values().len()];
    for (index, place) in places.iter().enumerate() {
        for wait in place.waits() {
            let (ours, theirs) =
                (labels[index], labels[*openers[wait.index()].get_or_insert(index)]);
            if ours != theirs {
                labels
                    .iter_mut()
                    .filter(|label| **label == ours.max(theirs))
                    .for_each(|it| *it = ours.min(theirs));
            }
        }
    }
    let mut members = BTreeMap::<usize, Vec<&Place>>::new();
    for (label, place) in labels.into_iter().zip(places) {
        members.entry(label).or_default().push(place);
    }
    members.values().map(|places| region(outline, waits, places)).collect()
}

fn region(outline: &Outline, all_waits: &Table<WaitId, Wait>, places: &[&Place]) -> Region {
    let waits =
        Vec::from_iter(places.iter().flat_map(|place| place.waits()).collect::<BTreeSet<_>>());
    let mut marked = BTreeMap::<NodeId, BTreeSet<WaitId>>::new();
    for (&stage, waits) in places.iter().flat_map(|place| &place.marked) {
        marked.entry(stage).or_default().extend(waits);
    }
    let marks = places.iter().flat_map(|place| place.marks(outline, all_waits, place.waits()));
    Region {
        places: places.iter().map(|place| place.stage).collect(),
        marks: Vec::from_iter(marks.collect::<BTreeSet<_>>()),
        rules: rules::write(outline, all_waits, &waits, &marked),
        waits,
    }
}
