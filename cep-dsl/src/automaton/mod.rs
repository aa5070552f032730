//! The outline of a pattern as an automaton. The matching rules for one run are all here.
//!
//! [`waits`] finds the waits that a run opens at each place, as its [`counters`] allow. [`regions`]
//! gathers the places that share waits, and numbers those as bits. [`rules`] says, as plain tests and
//! actions on the bits, what an event or a deadline does. [`facts`] splits conditions into what reads
//! only the event and the rest.

mod counters;
mod display;
mod facts;
mod regions;
mod rules;
mod waits;

use std::collections::BTreeSet;

pub use counters::{CountTest, CountUpdate};
pub use display::describe;
pub use facts::{FactId, Facts, Split};
pub use regions::Region;
pub use rules::{Action, Cause, Mark, Rule, Rules, Test};
pub use waits::{Place, Wait, WaitId};

use crate::model::{Condition, NodeId, Outline, Standpoint, Table, TimeLimit};

#[derive(Debug)]
pub struct Automaton {
    pub waits: Table<WaitId, Wait>,
    /// That of the empty run first.
    pub places: Vec<Place>,
    /// That of the empty run first.
    pub regions: Vec<Region>,
}

impl Automaton {
    pub fn new(outline: &Outline) -> Self {
        let (waits, places) = waits::find(outline);
        let regions = regions::gather(outline, &waits, &places);
        Self { waits, places, regions }
    }

    /// The runs for which a condition is tried. `None` is the empty run.
    pub fn places_trying(&self, condition: Condition) -> Vec<Option<Standpoint>> {
        let each = self.places.iter().filter_map(|place| place.tries.get(&condition));
        each.flatten().copied().collect()
    }

    pub fn region(&self, place: &Place) -> &Region {
        &self.regions[self.region_index(place)]
    }

    pub fn region_index(&self, place: &Place) -> usize {
        let holds_it = |region: &Region| region.places.contains(&place.stage);
        self.regions.iter().position(holds_it).expect("a place has a region")
    }

    /// The waits that a stored run can have open at a place: all but an end that nothing holds back.
    pub fn lasting_waits(&self, place: &Place) -> Vec<WaitId> {
        let can_hold_end = place.waits().any(|id| self.waits[id].holds_end);
        let lasts = |wait: &Wait| wait.target.is_some() || !wait.guards.is_empty() || can_hold_end;
        let lasting: BTreeSet<_> = place.waits().filter(|&id| lasts(&self.waits[id])).collect();
        Vec::from_iter(lasting)
    }

    /// The runs that can complete.
    pub fn endings(&self) -> Vec<Standpoint> {
        self.places.iter().filter_map(|place| place.ending).collect()
    }

    /// The stages that can take the last event of a match.
    pub fn last_stages(&self) -> Vec<NodeId> {
        self.endings().into_iter().map(|ending| ending.place).collect()
    }

    /// The distinct limits of single waits.
    pub fn limits(&self) -> BTreeSet<TimeLimit> {
        self.waits.values().iter().filter_map(|wait| wait.limit).collect()
    }

    /// The most waits of one run that can take the same event.
    pub fn fan_out(&self) -> usize {
        let takers =
            |place: &Place| place.waits().filter(|&wait| self.waits[wait].target.is_some()).count();
        self.places.iter().map(takers).max().unwrap_or(0)
    }
}
