//! Which loop, if any, the runs of a key can share under the log strategy.

use super::exclusion::excludes;
use crate::automaton::Automaton;
use crate::model::{Condition, Expr, ExprKind, Fold, NodeId, Over, Pattern, Pick, Repeat};
use crate::vocabulary::{Link, Skip};

/// Why the runs in a loop cannot share a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    InGroup,
    /// It takes events in more than one way.
    Branches,
    /// Through this earlier stage, runs can reach the loop out of the order of their starts.
    Overtaking(NodeId),
    /// The condition of this stage depends on where the run started.
    ReadsStart(NodeId),
    /// Runs that pass over different events have different last ones, which its condition reads.
    ReadsLast,
    /// A negation after it does not guard the end.
    EscapedNegation,
    /// A verdict that is put off, or a held match, would have to see the windows as they were.
    ReadsWindow,
    /// Runs that take the same events can have different deadlines.
    ReadsDuration,
    /// A condition, `having` or `skip` names a subset, which may span the loop and other stages.
    ReadsSubset,
    /// `choose` treats each run by itself.
    Chooses,
}

/// Whether an expression can differ between runs that have the same events from the end of the loop
/// `stage` on.
pub(super) fn reads_start(expr: &Expr, stage: NodeId) -> bool {
    expr.parts().any(|part| match &part.kind {
        ExprKind::Aggregate(it) if it.is_over(stage) => it.fold != Fold::Last,
        _ => part.for_each_event().is_some_and(|(read, _)| read <= stage),
    })
}

/// Whether reading an expression goes through all the events that a stage has taken.
pub(super) fn walks(expr: &Expr, stage: NodeId) -> bool {
    let is_read = |over| over == Over::Stage(stage) || matches!(over, Over::Subset(_));
    expr.parts().any(|part| match &part.kind {
        ExprKind::Aggregate(it) => {
            is_read(it.over) && (it.fold == Fold::Distinct || !it.can_be_kept())
        }
        ExprKind::Among(_, read, _)
        | ExprKind::At(Pick::Nth { over: read, from_last: false, .. }, _) => is_read(*read),
        _ => false,
    })
}

pub(super) struct Loops<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) automaton: &'a Automaton,
}

impl Loops<'_> {
    /// The longest loop that is worth a log and can have one.
    pub(super) fn choose(&self) -> Option<NodeId> {
        let outline = &self.pattern.outline;
        let most = |id: NodeId| {
            outline.nodes[id]
                .repeat
                .map(|it| it.most.map_or(u32::MAX, |most| most.greatest().into()))
        };
        let mut loops =
            Vec::from_iter(outline.takers().map(|(id, _)| id).filter(|&id| most(id) > Some(3)));
        loops.sort_by_key(|&id| std::cmp::Reverse(most(id)));
        loops.into_iter().find(|&id| !self.keeps_one_run(id) && self.obstacle(id).is_none())
    }

    fn condition(&self, stage: NodeId) -> Option<&Expr> {
        self.pattern.conditions.get(&Condition::Where(stage))
    }

    /// The stages before one at the top level, the nearest first, without negations.
    fn before(&self, stage: NodeId) -> impl Iterator<Item = NodeId> {
        let outline = &self.pattern.outline;
        let earlier = outline.onwards(outline.first()).take_while(|&id| id < stage);
        Vec::from_iter(earlier.filter(|&id| !outline.nodes[id].link.is_negation()))
            .into_iter()
            .rev()
    }

    pub(super) fn are_exclusive(&self, one: NodeId, other: NodeId) -> bool {
        self.condition(one).zip(self.condition(other)).is_some_and(|(a, b)| excludes(a, b))
    }

    /// Whether the events of a loop are not also those of the stage before it.
    pub(super) fn is_set_apart(&self, stage: NodeId) -> bool {
        self.before(stage).next().is_some_and(|before| self.are_exclusive(before, stage))
    }

    /// Whether only a few runs, or bundles after the loop `shared`, can be in a loop at a time. An event
    /// that lets others in then ends it for those that are there.
    pub(super) fn is_entered_alone(&self, stage: NodeId, shared: Option<NodeId>) -> bool {
        let nodes = &self.pattern.outline.nodes;
        let is_strict = |id: NodeId| {
            let node = &nodes[id];
            let keeps_number = |it: Repeat| {
                it.link == Link::Next && (it.most == Some(it.least) || self.is_set_apart(id))
            };
            matches!(node.link, Link::Begin | Link::Next)
                && node.stage().is_some()
                && !node.optional
                && node.repeat.is_none_or(keeps_number)
        };
        let mut between = self.before(stage).take_while(|&id| Some(id) != shared);
        nodes[stage].parent.is_none()
            && self.is_set_apart(stage)
            && is_strict(stage)
            && between.all(is_strict)
    }

    /// Whether a run in the loop leaves no shorter ones behind.
    pub(super) fn leaves_no_branches(&self, stage: NodeId) -> bool {
        let (outline, node) = (&self.pattern.outline, &self.pattern.outline.nodes[stage]);
        let ends_it = |next: NodeId| {
            let it = &outline.nodes[next];
            it.link == Link::Next && !it.optional && self.are_exclusive(stage, next)
        };
        node.greedy
            || node.repeat.is_some_and(|it| it.most == Some(it.least))
            || outline.following(stage).is_some_and(ends_it)
    }

    /// Whether the general strategy already has one run for the loop, and reads it in constant time.
    fn keeps_one_run(&self, stage: NodeId) -> bool {
        self.is_entered_alone(stage, None)
            && self.leaves_no_branches(stage)
            && !self
                .pattern
                .having
                .iter()
                .chain(self.pattern.emitted())
                .any(|expr| walks(expr, stage))
    }

    pub(super) fn obstacle(&self, stage: NodeId) -> Option<Obstacle> {
        let (pattern, node) = (self.pattern, &self.pattern.outline.nodes[stage]);
        let (Some(repeat), Some(own), None) = (node.repeat, self.condition(stage), node.parent)
        else {
            return Some(Obstacle::InGroup);
        };
        let tells_starts =
            pattern.conditions.iter().find_map(|(condition, expr)| match *condition {
                Condition::Where(id) | Condition::Until(id)
                    if id >= stage && reads_start(expr, stage) =>
                {
                    Some(id)
                }
                _ => None,
            });
        let reads_previous = own.reads_previous();
        let place = self.automaton.places.iter().find(|place| place.stage == Some(stage));
        if pattern.outline.choice.is_some() {
            Some(Obstacle::Chooses)
        } else if pattern.conditions.values().chain(&pattern.having).any(Expr::reads_subset)
            || matches!(
                pattern.settings.skip,
                Skip::ToFirst(Over::Subset(_)) | Skip::ToLast(Over::Subset(_))
            )
        {
            Some(Obstacle::ReadsSubset)
        } else if [node.link, repeat.link].contains(&Link::FollowedByAny) {
            Some(Obstacle::Branches)
        } else if let Some(id) = tells_starts {
            Some(Obstacle::ReadsStart(id))
        } else if (repeat.link == Link::FollowedBy && own.reads_run())
            || (node.link == Link::FollowedBy && reads_previous)
        {
            Some(Obstacle::ReadsLast)
        } else if let Some(id) = self.before(stage).find(|&id| !self.keeps_order(id)) {
            Some(Obstacle::Overtaking(id))
        } else if place.is_some_and(|place| !place.escaped.is_empty()) {
            Some(Obstacle::EscapedNegation)
        } else if !pattern.read_durations.is_empty() {
            Some(Obstacle::ReadsDuration)
        } else {
            let holds_windows = !matches!(pattern.settings.skip, Skip::None)
                && pattern.emitted().any(Expr::reads_window);
            (holds_windows || pattern.having.iter().any(Expr::reads_key))
                .then_some(Obstacle::ReadsWindow)
        }
    }

    /// Whether each run gets through a stage at most once, and no later than those that came after it.
    fn keeps_order(&self, stage: NodeId) -> bool {
        let node = &self.pattern.outline.nodes[stage];
        let links = [Some(node.link), node.repeat.map(|it| it.link)];
        let waits_for_run = |it: &Expr| it.reads_run() && links.contains(&Some(Link::FollowedBy));
        !node.optional
            && node.repeat.is_none_or(|it| it.most == Some(it.least))
            && !links.contains(&Some(Link::FollowedByAny))
            && self.condition(stage).is_some_and(|it| !waits_for_run(it))
    }
}
