//! The outline of a pattern as places and waits.
//!
//! [`waits`] finds the waits that a run opens at each place, as its [`counters`] allow, or
//! [`preference`] does, in their order. The checker
//! learns from them what a condition can read, and the plan numbers them and gives them rules.

mod counters;
mod preference;
mod waits;

use std::collections::BTreeSet;

pub use counters::{CountTest, CountUpdate};
pub use waits::{Place, Wait, WaitId};

use crate::model::{Condition, NodeId, Outline, Progress, Table};
use crate::vocabulary::Link;

#[derive(Debug)]
pub struct Automaton {
    pub waits: Table<WaitId, Wait>,
    /// The empty run's place, and then one for each stage that takes events.
    pub places: Vec<Place>,
}

impl Automaton {
    pub fn new(outline: &Outline) -> Self {
        let (waits, places) = waits::find(outline);
        Self { waits, places }
    }

    /// The runs for which a condition is tried. `None` is the empty run.
    pub fn runs_trying(&self, condition: Condition) -> Vec<Option<Progress>> {
        let each = self.places.iter().filter_map(|place| place.tries.get(&condition));
        each.flatten().copied().collect()
    }

    /// The waits that a stored run can have open at a place: all but an end that nothing holds back.
    pub fn lasting_waits(&self, place: &Place) -> Vec<WaitId> {
        let can_hold_end = place.waits().any(|id| self.waits[id].holds_end);
        let lasts = |wait: &Wait| wait.target.is_some() || !wait.guards.is_empty() || can_hold_end;
        let lasting: BTreeSet<_> = place.waits().filter(|&id| lasts(&self.waits[id])).collect();
        Vec::from_iter(lasting)
    }

    /// Whether a negation or `greedy` can hold back a wait for the end, so that a deadline completes a run.
    pub fn can_hold_end(&self) -> bool {
        let holds =
            |wait: &Wait| wait.holds_end || (wait.target.is_none() && !wait.guards.is_empty());
        self.waits.values().iter().any(holds)
    }

    /// A wait that makes a further live run for each event that fits, with its stage.
    pub fn multiplying_wait(&self) -> Option<(NodeId, &Wait)> {
        let goes_on = |stage| {
            let mut waits =
                self.places.iter().filter(|it| it.stage == Some(stage)).flat_map(Place::waits);
            waits.any(|id| self.waits[id].target.is_some() || !self.waits[id].guards.is_empty())
        };
        let any = self.waits.values().iter().filter(|wait| wait.link == Link::FollowedByAny);
        any.filter_map(|wait| Some((wait.target?, wait))).find(|&(stage, _)| goes_on(stage))
    }

    /// The runs that can complete.
    pub fn endings(&self) -> Vec<Progress> {
        self.places.iter().filter_map(|place| place.ending).collect()
    }

    /// The stages that can take the last event of a match.
    pub fn last_stages(&self) -> Vec<NodeId> {
        self.endings().into_iter().map(|ending| ending.place).collect()
    }

    /// The most waits of one run that can take the same event.
    pub fn fan_out(&self) -> usize {
        let takers =
            |place: &Place| place.waits().filter(|&wait| self.waits[wait].target.is_some()).count();
        self.places.iter().map(takers).max().unwrap_or(0)
    }
}
