//! What the log strategy needs to know of the loop that a key's runs share.

use super::bits::{MarkBit, WaitBit};
use super::bounds::{Bounder, is_measurable};
use super::regions::{Place, Region, RegionId};
use crate::automaton::Automaton;
use crate::model::{
    Aggregate, Count, End, Expr, ExprKind, Fold, NodeId, Over, Pattern, Table, ids,
};
use crate::vocabulary::{Link, Skip};

ids!(MeasureId DistinctId);

/// The interpreter has arrays of these sizes. Any further aggregate is folded over a run's events.
pub const MOST_MEASURES: usize = 8;
pub const MOST_DISTINCTS: usize = 4;

#[derive(Debug)]
pub struct SharedLoop {
    pub stage: NodeId,
    pub least: Count,
    pub most: Option<Count>,
    /// The wait for a repeat.
    pub repeat: WaitBit,
    /// The other waits that a run opens once it has the least count, and their marks.
    pub exits: Vec<WaitBit>,
    pub marks: Vec<MarkBit>,
    /// Whether a run can wait anywhere but in the loop.
    pub has_bundles: bool,
    pub at_close: AtClose,
    /// What stands under a `distinct` of the loop, in `having` or `emit`.
    pub distincts: Table<DistinctId, Expr>,
    /// The aggregates of the loop that the runtime works out for `having`, beside the count.
    pub measures: Table<MeasureId, Aggregate>,
    /// It fails only for bounds within which `having` refuses every run.
    pub may_accept: Option<Expr>,
    /// Whether `may_accept` has a bound for every comparison.
    pub is_tight: bool,
}

/// What the end of `within` does to the runs that wait outside the loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtClose {
    TimeOut,
    /// All that have left the loop complete, and the longest match drops the others of its start.
    LongestWins,
    Mixed,
}

fn aggregates(expr: &Expr, stage: NodeId) -> impl Iterator<Item = &Aggregate> {
    expr.parts().filter_map(move |part| match &part.kind {
        ExprKind::Aggregate(it) | ExprKind::Bound(_, it) if it.is_over(stage) => Some(it),
        _ => None,
    })
}

impl SharedLoop {
    pub(super) fn new(
        pattern: &Pattern,
        automaton: &Automaton,
        (places, regions): (&[Place], &Table<RegionId, Region>),
        stage: NodeId,
    ) -> Self {
        let (outline, place) = (&pattern.outline, places.iter().find(|it| it.stage == Some(stage)));
        let (place, bounds) = place.zip(outline.nodes[stage].repeat).expect("the stage is a loop");
        let target =
            |place: &Place, bit| automaton.waits[regions[place.region].bits.waits[bit]].target;
        let waits = place.openings.iter().flat_map(|opening| opening.waits.iter().copied());
        let (repeat, exits): (Vec<_>, _) =
            waits.partition(|&bit| target(place, bit) == Some(stage));

        let is_last = outline.following(stage).is_none();
        let may_complete = places[1..].iter().any(|place| {
            let is_outside = place.stage != Some(stage) || !is_last;
            is_outside && place.lasting_waits.iter().any(|&bit| target(place, bit).is_none())
        });
        let mut shared = Self {
            stage,
            least: bounds.least,
            most: bounds.most,
            repeat: repeat[0],
            exits,
            marks: place
                .openings
                .iter()
                .flat_map(|opening| opening.marks.iter().copied())
                .collect(),
            has_bundles: outline.nodes.values().len() > 1,
            at_close: match may_complete {
                false => AtClose::TimeOut,
                true if longest_wins(pattern, stage) => AtClose::LongestWins,
                true => AtClose::Mixed,
            },
            distincts: Table::default(),
            measures: Table::default(),
            may_accept: None,
            is_tight: true,
        };
        shared.add_distincts(pattern);
        pattern.having.iter().for_each(|having| shared.add_measures(having));
        shared
    }

    fn add_distincts(&mut self, pattern: &Pattern) {
        for it in
            pattern.having.iter().chain(pattern.emitted()).flat_map(|it| aggregates(it, self.stage))
        {
            let is_new =
                it.fold == Fold::Distinct && it.can_be_kept() && self.distinct_of(it).is_none();
            if is_new && self.distincts.values().len() < MOST_DISTINCTS {
                self.distincts.push((*it.value).clone());
            }
        }
    }

    fn add_measures(&mut self, having: &Expr) {
        for it in
            aggregates(having, self.stage).filter(|it| is_measurable(it) && !it.counts_events())
        {
            let has_values = it.fold != Fold::Distinct || self.distinct_of(it).is_some();
            if has_values
                && self.measure_of(it).is_none()
                && self.measures.values().len() < MOST_MEASURES
            {
                self.measures.push(it.clone());
            }
        }
        let is_measured = |it: &Aggregate| self.is_measured(it);
        let mut bounder = Bounder::new(self.stage, &is_measured);
        let may_accept = bounder.condition(having, End::Most);
        (self.may_accept, self.is_tight) = (Some(may_accept), bounder.is_tight);
    }

    /// Whether the runtime hands the aggregate to `having`: as a measure, or else as the count.
    pub fn is_measured(&self, aggregate: &Aggregate) -> bool {
        (aggregate.is_over(self.stage) && aggregate.counts_events())
            || self.measure_of(aggregate).is_some()
    }

    pub fn measure_of(&self, aggregate: &Aggregate) -> Option<MeasureId> {
        self.measures.find(|it| it.id == aggregate.id)
    }

    pub fn distinct_of(&self, aggregate: &Aggregate) -> Option<DistinctId> {
        let is_own = aggregate.is_over(self.stage) && aggregate.fold == Fold::Distinct;
        self.distincts.find(|it| is_own && *it == *aggregate.value)
    }
}

fn longest_wins(pattern: &Pattern, stage: NodeId) -> bool {
    let outline = &pattern.outline;
    let drops_own_start = match pattern.settings.skip {
        Skip::None => false,
        Skip::ToNext | Skip::PastLast => true,
        Skip::ToLast(target) => target == Over::Stage(stage),
        Skip::ToFirst(target) => target == Over::Stage(stage) && outline.first() != Some(stage),
    };
    let mut later = outline.onwards(outline.following(stage));
    drops_own_start
        && !outline.nodes[stage].optional
        && later.all(|id| outline.nodes[id].link == Link::NotFollowedBy)
}
