//! All that is decided about a pattern. A back end only carries it out.
//!
//! [`stages`] numbers the stages. [`regions`] gathers the places that share waits, and numbers those
//! as [`bits`]. [`rules`] says, as plain tests and actions on them, what an event or a deadline does.
//! [`conditions`] splits off what reads only the event, and [`slots`] lists what a run keeps. [`key`],
//! [`time`] and [`reads`] say how an event is read. [`display`] prints it all, starting with
//! the [`cost`].

mod bits;
mod conditions;
mod cost;
mod display;
mod key;
mod reads;
mod regions;
mod rules;
mod slots;
mod stages;
mod time;

use std::collections::BTreeSet;

pub use bits::{Bits, Mark, MarkBit, WaitBit};
pub use conditions::{ConditionId, Conditions, Fact, FactId, Split};
pub use key::KeyPart;
pub use regions::{Opening, Place, Region, RegionId};
pub use rules::{Action, Cause, Rule, Rules, Test};
pub use slots::{Slots, TotalId};
pub use stages::{StageNumber, Stages};
pub use time::{EventTime, TimerId};

use crate::automaton::{Automaton, Wait};
use crate::model::{Duration, FieldId, Id, Pattern, Schema, Table};
use crate::vocabulary::Skip;

#[derive(Debug)]
pub struct Plan {
    pub strategy: Strategy,
    /// The places and waits that the bits stand for.
    pub automaton: Automaton,
    pub stages: Stages,
    /// The empty run's place, and then one for each stage in the order of their numbers.
    pub places: Vec<Place>,
    /// The empty run's region comes first.
    pub regions: Table<RegionId, Region>,
    /// How many bits a position needs for its open waits, and again for its marks.
    pub width: usize,
    /// The most waits of one run that can take the same event.
    pub fan_out: usize,
    pub conditions: Conditions,
    /// Facts of which one has to hold for an event to change any stored run, if there are such.
    pub waking_facts: Option<BTreeSet<FactId>>,
    /// Whether all the facts of an event come to a few instructions.
    pub has_cheap_facts: bool,
    pub slots: Slots,
    /// Waits of the same duration share a timer.
    pub timers: Table<TimerId, Duration>,
    pub skip: Skip<StageNumber>,
    /// `None` if there is no key, or it does not fit in 64 bits.
    pub packed_key: Option<Vec<KeyPart>>,
    /// `None` under processing time.
    pub time: Option<EventTime>,
    /// Every variant needs these fields, also one that the declaration of the user's enum leaves out.
    pub fields_of_any_variant: BTreeSet<FieldId>,
}

/// How the runtime lays out the runs of a key. Every strategy gives the same outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Each run is stored by itself. It takes every pattern.
    General,
}

impl Plan {
    pub fn new(schema: &Schema, pattern: &Pattern) -> Self {
        let (event, settings) = (&schema.events[pattern.event], &pattern.settings);
        let automaton = Automaton::new(&pattern.outline);
        let stages = Stages::new(&pattern.outline);
        let conditions = Conditions::new(pattern);
        let timers = time::timers(&automaton);
        let (places, regions) = regions::number(&pattern.outline, &automaton, &conditions, &timers);
        Self {
            strategy: Strategy::General,
            width: regions.values().iter().map(|region| region.bits.width()).max().unwrap_or(0),
            fan_out: automaton.fan_out(),
            waking_facts: waking_facts(&regions, &conditions),
            has_cheap_facts: conditions.has_cheap_facts(event),
            slots: Slots::new(pattern),
            skip: settings.skip.map(|stage| stages.number(stage)),
            packed_key: key::pack(event, &settings.key),
            time: EventTime::new(settings.time),
            fields_of_any_variant: reads::fields_of_any_variant(pattern, &automaton),
            automaton,
            stages,
            places,
            regions,
            conditions,
            timers,
        }
    }

    /// Where a run is after `stage` has taken an event. `None` is the empty run's place.
    pub fn place(&self, stage: Option<StageNumber>) -> &Place {
        &self.places[stage.map_or(0, |stage| stage.index() + 1)]
    }

    pub fn wait(&self, region: &Region, bit: WaitBit) -> &Wait {
        &self.automaton.waits[region.bits.waits[bit]]
    }
}

fn waking_facts(
    regions: &Table<RegionId, Region>,
    conditions: &Conditions,
) -> Option<BTreeSet<FactId>> {
    let needed_fact = |rule: &Rule| {
        rule.when.iter().find_map(|test| match *test {
            Test::Holds(condition) => conditions.splits[condition].fact,
            _ => None,
        })
    };
    let of_stored_runs = &regions.values()[1..];
    of_stored_runs.iter().flat_map(|region| &region.rules.on_event).map(needed_fact).collect()
}
