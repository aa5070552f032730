//! Choosing the tests by which a set finds the rules that an event concerns.

use std::collections::{BTreeMap, BTreeSet};

use super::SetRule;
use super::needs::{Finder, NOTHING, Need};
use crate::model::{Event, FieldId, Scalar};
use crate::plan::{FactId, needed_facts};

/// What the set reads of each event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    /// The number of its variant.
    Variant,
    Field(FieldId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// Both ends are included.
    Between(Probe, i128, i128),
    /// The same with the bits of two `f64`s.
    BetweenFloats(FieldId, u64, u64),
    /// A text, or the name of an enum's variant.
    Equals(FieldId, String),
    /// In any letter case, and perhaps tied to the start and to the end.
    Contains(FieldId, String, [bool; 2]),
}

#[derive(Debug)]
pub struct Interest {
    /// Its index among the rules that were given.
    pub rule: usize,
    /// An event has to pass one of these to concern the rule. `None` if any may.
    pub triggers: Option<BTreeSet<Trigger>>,
    /// Whether any event may concern it while it has a run.
    pub is_watchful: bool,
}

#[derive(Debug)]
pub struct Dispatch {
    /// Sorted.
    pub probes: Vec<Probe>,
    /// Of each rule without a source.
    pub interests: Vec<Interest>,
}

impl Trigger {
    pub fn probe(&self) -> Probe {
        match *self {
            Self::Between(probe, ..) => probe,
            Self::BetweenFloats(field, ..) | Self::Equals(field, _) | Self::Contains(field, ..) => {
                Probe::Field(field)
            }
        }
    }

    /// Takes in another range of the same number, if that is what it is given.
    pub(super) fn narrow(&mut self, other: &Self) -> bool {
        let pick = |pick: fn(f64, f64) -> f64, one, other| {
            pick(f64::from_bits(one), f64::from_bits(other)).to_bits()
        };
        match (self, other) {
            (Self::Between(probe, least, most), Self::Between(same, from, to)) if probe == same => {
                (*least, *most) = (*from.max(least), *to.min(most));
            }
            (Self::BetweenFloats(field, least, most), Self::BetweenFloats(same, from, to))
                if field == same =>
            {
                (*least, *most) = (pick(f64::max, *least, *from), pick(f64::min, *most, *to));
            }
            _ => return false,
        }
        true
    }

    /// A guess at the share of events that pass it, from its form alone.
    fn share(&self, event: &Event) -> f64 {
        match self {
            Self::Between(Probe::Variant, ..) => 1.0 / event.variants.values().len() as f64,
            Self::Between(Probe::Field(field), ..)
                if event.fields[*field].ty.scalar == Scalar::Bool =>
            {
                0.5
            }
            Self::Between(_, i128::MIN, _) | Self::Between(_, _, i128::MAX) => 0.4,
            Self::BetweenFloats(_, least, most)
                if [least, most].iter().any(|it| f64::from_bits(**it).is_infinite()) =>
            {
                0.4
            }
            Self::Between(_, least, most) if least == most => 0.001,
            Self::Between(..) | Self::BetweenFloats(..) => 0.05,
            Self::Equals(..) => 0.001,
            Self::Contains(_, text, _) => 0.3_f64.powi(text.len().min(5) as i32),
        }
    }
}

impl Need {
    fn triggers<'n>(&'n self, found: &mut BTreeSet<&'n Trigger>) {
        match self {
            Self::One(trigger) => drop(found.insert(trigger)),
            Self::All(needs) | Self::Any(needs) => needs.iter().for_each(|it| it.triggers(found)),
        }
    }

    /// Triggers of which every event that meets it passes one, with the share of events that do.
    fn choose(&self, share: &impl Fn(&Trigger) -> f64) -> Option<(Vec<&Trigger>, f64)> {
        match self {
            Self::One(trigger) => Some((vec![trigger], share(trigger))),
            Self::All(needs) => needs
                .iter()
                .filter_map(|it| it.choose(share))
                .min_by(|one, other| one.1.total_cmp(&other.1)),
            Self::Any(needs) => needs.iter().try_fold((Vec::new(), 0.0), |(mut all, sum), need| {
                let (triggers, share) = need.choose(share)?;
                all.extend(triggers);
                Some((all, sum + share))
            }),
        }
    }
}

/// What an event needs to start a run or change a window, and what to change a run.
fn needs(SetRule { schema, pattern, plan, .. }: SetRule<'_>) -> [Need; 2] {
    let finder = Finder { schema, pattern };
    let of_facts = |facts: Option<&BTreeSet<FactId>>| {
        let need = |&fact: &FactId| finder.need(&plan.conditions.facts[fact].value);
        facts.map_or(NOTHING, |facts| Need::Any(facts.iter().map(need).collect()))
    };
    let windows = pattern.windows.values();
    let mut starting = Vec::from_iter(
        windows
            .iter()
            .flat_map(|it| it.until.iter().chain([&it.condition]))
            .map(|it| finder.need(it)),
    );
    starting.push(of_facts(needed_facts(&plan.regions.values()[..1], &plan.conditions).as_ref()));
    // `lag` reads every event.
    starting.extend((plan.recall.windows.values().len() > windows.len()).then_some(NOTHING));
    [Need::Any(starting), of_facts(plan.waking_facts.as_ref())]
}

impl Dispatch {
    pub fn new(rules: &[SetRule<'_>]) -> Self {
        let roots = Vec::from_iter(rules.iter().enumerate().filter(|(_, it)| it.source.is_none()));
        // A lone rule tests the event as quickly as an index could.
        let is_alone = roots.len() == 1;
        let needs = Vec::from_iter(
            roots.iter().map(|(_, rule)| if is_alone { [NOTHING; 2] } else { needs(**rule) }),
        );
        let mut users = BTreeMap::<&Trigger, usize>::new();
        for both in &needs {
            let mut own = BTreeSet::new();
            both.iter().for_each(|need| need.triggers(&mut own));
            own.into_iter().for_each(|trigger| *users.entry(trigger).or_default() += 1);
        }
        let interest = |(&(rule, own), both): (&(usize, &SetRule<'_>), &[Need; 2])| {
            // A test that many rules have tells them apart badly, and is likely to be passed often.
            let share = |trigger: &Trigger| {
                let by_form = trigger.share(&own.schema.events[own.pattern.event]);
                by_form.max((users[trigger] - 1) as f64 / roots.len() as f64)
            };
            let [starting, waking] = both.each_ref().map(|need| need.choose(&share).map(|it| it.0));
            let is_watchful = waking.is_none();
            let triggers = starting
                .map(|it| it.into_iter().chain(waking.into_iter().flatten()).cloned().collect());
            Interest { rule, triggers, is_watchful }
        };
        let interests = Vec::from_iter(roots.iter().zip(&needs).map(interest));
        let probes =
            interests.iter().flat_map(|it| it.triggers.iter().flatten()).map(Trigger::probe);
        Self { probes: Vec::from_iter(BTreeSet::from_iter(probes)), interests }
    }

    /// The number of the probe whose value a trigger tests.
    pub fn probe_of(&self, trigger: &Trigger) -> usize {
        self.probes.binary_search(&trigger.probe()).expect("each trigger has its probe")
    }
}
