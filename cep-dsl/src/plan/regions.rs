//! Places that share waits form a region, and a region has one set of rules.
//!
//! So each wait's code is written once even where optional stages let many places open it, and a
//! run needs only as many bits as its region has waits.

use std::collections::{BTreeMap, BTreeSet};

use super::bits::{Bits, Mark, MarkBit, WaitBit};
use super::conditions::Conditions;
use super::rules::{self, Rules};
use super::time::TimerId;
use crate::automaton::{self, Automaton, CountTest, WaitId};
use crate::model::{Duration, Id, NodeId, Outline, Table, ids};
use crate::vocabulary::Link;

ids!(RegionId);

#[derive(Debug)]
pub struct Region {
    /// The stages whose places it holds. `None` is the empty run's place.
    pub places: Vec<Option<NodeId>>,
    pub bits: Bits,
    pub rules: Rules,
}

/// A place of the automaton, with the position that a run starts from there.
#[derive(Debug)]
pub struct Place {
    /// The stage that took the run's last event, or `None` for the empty run.
    pub stage: Option<NodeId>,
    pub region: RegionId,
    pub openings: Vec<Opening>,
    /// The waits that a stored run can have open here. With none, no run rests at this place.
    pub lasting_waits: Vec<WaitBit>,
}

/// The bits that a run gets if its counters pass all the tests.
#[derive(Debug)]
pub struct Opening {
    pub tests: Vec<CountTest>,
    pub waits: Vec<WaitBit>,
    pub marks: Vec<MarkBit>,
}

pub(super) fn number(
    outline: &Outline,
    automaton: &Automaton,
    conditions: &Conditions,
    timers: &Table<TimerId, Duration>,
) -> (Vec<Place>, Table<RegionId, Region>) {
    let (mut places, mut regions) = (Vec::new(), Table::default());
    for members in gather(automaton) {
        let bits = Bits::new(
            members.iter().flat_map(|place| place.waits()),
            members.iter().flat_map(|place| marks(outline, automaton, place, place.waits())),
        );
        let marked = marked_waits(&members, &bits);
        let rules = rules::write(outline, automaton, conditions, timers, &bits, &marked);
        let stages = members.iter().map(|place| place.stage).collect();
        let region = regions.push(Region { places: stages, bits, rules });
        let bits = &regions[region].bits;
        places.extend(members.iter().map(|it| Place::new(outline, automaton, it, region, bits)));
    }
    places.sort_by_key(|place| place.stage);
    (places, regions)
}

impl Place {
    fn new(
        outline: &Outline,
        automaton: &Automaton,
        place: &automaton::Place,
        region: RegionId,
        bits: &Bits,
    ) -> Self {
        let wait_bits = |waits: &[WaitId]| waits.iter().map(|&wait| bits.of_wait(wait)).collect();
        let openings = place.openings.iter().map(|opening| {
            let marks = marks(outline, automaton, place, opening.waits.iter().copied());
            Opening {
                tests: opening.tests.clone(),
                waits: wait_bits(&opening.waits),
                marks: marks.into_iter().map(|mark| bits.of_mark(mark)).collect(),
            }
        });
        Self {
            stage: place.stage,
            region,
            openings: openings.collect(),
            lasting_waits: wait_bits(&automaton.lasting_waits(place)),
        }
    }
}

/// The places of each region.
fn gather(automaton: &Automaton) -> Vec<Vec<&automaton::Place>> {
    let Automaton { waits, places } = automaton;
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
    let mut members = BTreeMap::<usize, Vec<_>>::new();
    for (label, place) in labels.into_iter().zip(places) {
        members.entry(label).or_default().push(place);
    }
    members.into_values().collect()
}

/// The marks that a run gets when it opens these of a place's waits.
fn marks(
    outline: &Outline,
    automaton: &Automaton,
    place: &automaton::Place,
    opened: impl Iterator<Item = WaitId>,
) -> Vec<Mark> {
    let opened = BTreeSet::from_iter(opened);
    let is_fresh = opened.iter().any(|&id| automaton.waits[id].is_guarded(outline, Link::NotNext));
    let greedy =
        place.marked.iter().filter(|(_, marked)| marked.iter().any(|id| opened.contains(id)));
    let greedy = greedy.map(|(&stage, _)| Mark::Greedy(stage));
    is_fresh.then_some(Mark::Fresh).into_iter().chain(greedy).collect()
}

/// For each greedy stage, the waits that it marks at any place of the region.
fn marked_waits(places: &[&automaton::Place], bits: &Bits) -> BTreeMap<NodeId, BTreeSet<WaitBit>> {
    let mut marked = BTreeMap::<NodeId, BTreeSet<WaitBit>>::new();
    for (&stage, waits) in places.iter().flat_map(|place| &place.marked) {
        marked.entry(stage).or_default().extend(waits.iter().map(|&wait| bits.of_wait(wait)));
    }
    marked
}
