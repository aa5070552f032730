//! All that is decided about a pattern. A back end only carries it out.
//!
//! [`stages`] numbers the stages. [`regions`] gathers the places that share waits, and numbers those
//! as [`bits`]. [`rules`] says, as plain tests and actions on them, what an event or a deadline does.
//! [`conditions`] splits off what reads only the event, and [`slots`] lists what a run keeps. [`key`],
//! [`time`] and [`reads`] say how an event is read. [`recall`] lays out the windows, and [`kept`] says
//! what a held match keeps. [`display`] prints it all, starting with
//! the [`cost`].
//!
//! [`joins`] finds the conditions whose runs can be looked up. [`loops`], with [`exclusion`], chooses a
//! loop for the runs to share, [`log`] describes it, and [`bounds`] prepares its `having`.
//! [`choosing`] says which runs are alike under `choose`. [`set`] plans for many patterns together.

mod bits;
mod bounds;
mod choosing;
mod conditions;
mod cost;
mod display;
mod exclusion;
mod joins;
mod kept;
mod key;
mod log;
mod loops;
mod reads;
mod recall;
mod regions;
mod rules;
mod set;
mod slots;
mod stages;
mod time;

use std::collections::BTreeSet;

pub use bits::{Bits, Mark, MarkBit, WaitBit};
pub use choosing::{Choosing, Outlook, Revisited};
pub use conditions::{ConditionId, Conditions, Fact, FactId, Split};
pub use cost::Growth;
pub use joins::{Join, JoinId, MOST_JOINS};
pub use kept::Kept;
pub use key::KeyPart;
pub use log::{AtClose, DistinctId, MOST_DISTINCTS, MOST_MEASURES, MeasureId, SharedLoop};
pub use loops::Obstacle;
pub use recall::{KeptWindow, Recall, TallyId, ValueSetId};
pub use regions::{Opening, Place, Region, RegionId};
pub use rules::{Action, Cause, Rule, Rules, Test};
pub use set::{Dispatch, Interest, Probe, SetRule, Trigger, shared_key};
pub use slots::{Slots, TotalId};
pub use stages::{StageNumber, Stages};
pub use time::{EventTime, TimerId};

use loops::Loops;

use crate::automaton::{Automaton, Wait};
use crate::model::{Duration, FieldId, Id, NodeId, Over, Pattern, Schema, Table};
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
    /// Whether one match can have more events than another.
    pub lengths_vary: bool,
    pub begins_with_loop: bool,
    pub conditions: Conditions,
    /// Facts of which one has to hold for an event to change any stored run, if there are such.
    pub waking_facts: Option<BTreeSet<FactId>>,
    /// Whether all the facts of an event come to a few instructions.
    pub has_cheap_facts: bool,
    pub slots: Slots,
    /// With `choose`.
    pub choosing: Option<Choosing>,
    pub recall: Recall,
    pub kept: Kept,
    /// Whether the runtime stores an event before it offers it.
    pub visits: bool,
    /// Whether it first tries the cheap conditions that tell if an event changes anything.
    pub sifts: bool,
    /// Waits of the same duration share a timer. Those that a run reads come last.
    pub timers: Table<TimerId, Duration>,
    pub skip: Skip<Over>,
    /// `None` if there is no key, or it does not fit in 64 bits.
    pub packed_key: Option<Vec<KeyPart>>,
    /// `None` under processing time.
    pub time: Option<EventTime>,
    /// Every variant needs these fields, also one that the declaration of the user's enum leaves out.
    pub fields_of_any_variant: BTreeSet<FieldId>,
}

/// How the runtime lays out the runs of a key. Every strategy gives the same outputs.
#[derive(Debug)]
pub enum Strategy {
    /// Each run is stored by itself. It takes every pattern, and under `choose preferred` is the runtime's
    /// strategy of that name.
    General,
    /// The runs in one loop share a log of its events.
    Log(Box<SharedLoop>),
}

impl Plan {
    /// With the strategy that suits the pattern best.
    pub fn new(schema: &Schema, pattern: &Pattern) -> Self {
        Self::sharing(schema, pattern, |loops| loops.choose())
    }

    /// With the general strategy, which can show each run to an observer.
    pub fn general(schema: &Schema, pattern: &Pattern) -> Self {
        Self::sharing(schema, pattern, |_| None)
    }

    /// One for each strategy and loop that can take the pattern, whether or not it is worth it.
    pub fn alternatives(schema: &Schema, pattern: &Pattern) -> Vec<Self> {
        let general = Self::general(schema, pattern);
        let loops = Loops { pattern, automaton: &general.automaton };
        let shareable =
            general.stages.nodes.values().iter().filter(|&&id| loops.obstacle(id).is_none());
        let mut all =
            Vec::from_iter(shareable.map(|&id| Self::sharing(schema, pattern, |_| Some(id))));
        all.push(general);
        all
    }

    fn sharing(
        schema: &Schema,
        pattern: &Pattern,
        choose: impl FnOnce(Loops<'_>) -> Option<NodeId>,
    ) -> Self {
        let (event, settings) = (&schema.events[pattern.event], &pattern.settings);
        let automaton = Automaton::new(&pattern.outline);
        let stages = Stages::new(&pattern.outline);
        let conditions = Conditions::new(pattern);
        let timers = time::timers(&automaton);
        let (places, regions) = regions::number(&pattern.outline, &automaton, &conditions, &timers);
        let shared = choose(Loops { pattern, automaton: &automaton });
        let log =
            shared.map(|stage| SharedLoop::new(pattern, &automaton, (&places, &regions), stage));
        let recall = Recall::new(pattern);
        let slots = Slots::new(pattern, shared);
        Self {
            strategy: log.map_or(Strategy::General, |shared| Strategy::Log(shared.into())),
            lengths_vary: pattern.outline.lengths_vary(),
            begins_with_loop: pattern.outline.begins_with_loop(),
            width: regions.values().iter().map(|region| region.bits.width()).max().unwrap_or(0),
            fan_out: automaton.fan_out(),
            waking_facts: needed_facts(&regions.values()[1..], &conditions),
            has_cheap_facts: conditions.has_cheap_facts(event),
            sifts: conditions.can_sift(pattern, event),
            choosing: pattern
                .outline
                .choice
                .map(|_| Choosing::new(pattern, &automaton, (&places, &regions), &slots)),
            slots,
            visits: !recall.windows.values().is_empty()
                || !pattern.key.routes.values().is_empty()
                || settings.mute.is_some()
                || !pattern.read_durations.is_empty(),
            recall,
            kept: Kept::new(pattern, shared.is_some()),
            skip: settings.skip,
            packed_key: key::pack(&pattern.key.types()),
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

    /// Whether the runs in a stage's loop take the same events, as they have to for a shared log.
    pub fn has_alike_runs(&self, pattern: &Pattern, stage: NodeId) -> bool {
        let obstacle = Loops { pattern, automaton: &self.automaton }.obstacle(stage);
        matches!(obstacle, None | Some(Obstacle::ReadsWindow))
    }

    pub fn shared_loop(&self) -> Option<&SharedLoop> {
        match &self.strategy {
            Strategy::General => None,
            Strategy::Log(shared) => Some(shared),
        }
    }

    pub fn waits_with_timer(&self, region: &Region, duration: Duration) -> Vec<WaitBit> {
        let bits = region.bits.waits.iter().map(|(bit, _)| bit);
        bits.filter(|&bit| self.wait(region, bit).timer == Some(duration)).collect()
    }

    pub fn read_timers(&self) -> usize {
        self.timers.values().iter().filter(|it| matches!(it, Duration::Read { .. })).count()
    }

    /// The join that finds all the runs to which a rule can apply.
    pub fn join_for(&self, rule: &Rule) -> Option<JoinId> {
        rule.when.iter().find_map(|test| match *test {
            Test::Holds(condition) => self.conditions.splits[condition].join,
            _ => None,
        })
    }

    /// Where a run is after `stage` has taken an event. `None` is the empty run's place.
    pub fn place(&self, stage: Option<StageNumber>) -> &Place {
        &self.places[stage.map_or(0, |stage| stage.index() + 1)]
    }

    pub fn wait(&self, region: &Region, bit: WaitBit) -> &Wait {
        &self.automaton.waits[region.bits.waits[bit]]
    }
}

/// Facts of which one has to hold for an event to change a run in these regions, if there are such.
fn needed_facts(regions: &[Region], conditions: &Conditions) -> Option<BTreeSet<FactId>> {
    let needed_fact = |rule: &Rule| {
        rule.when.iter().find_map(|test| match *test {
            Test::Holds(condition) => conditions.splits[condition].fact,
            _ => None,
        })
    };
    regions.iter().flat_map(|region| &region.rules.on_event).map(needed_fact).collect()
}
