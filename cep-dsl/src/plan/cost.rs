//! What can make an event cost more as a key's state grows, and words for the pattern's author.

use super::loops::{Loops, Obstacle, walks};
use super::{AtClose, Plan, SharedLoop};
use crate::automaton::Wait;
use crate::model::{
    Condition, Count, Expr, ExprKind, Fold, NodeId, Over, Pattern, Repeat, Value, WindowId,
};
use crate::vocabulary::{Link, Skip};

/// Up to this many events, a loop's cost for each of them counts as a constant.
const SHORT: u64 = 64;

/// A cause of a cost that grows with the number of a key's runs or events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    /// Each waiting run is tried on every event that may fit this stage.
    Scan(NodeId),
    /// Each run in this loop takes its events by itself.
    Unshared(NodeId, Obstacle),
    /// A condition goes through all the events of this loop.
    Walk(NodeId),
    /// `having` is tried for each start in this shared loop.
    Verdicts(NodeId),
    /// The end of `within` completes a run for each event of this shared loop.
    Closing(NodeId),
    /// Under `choose preferred`, the failure of a run in this loop says nothing of the later ones.
    Retried(NodeId),
}

impl Growth {
    pub fn stage(self) -> NodeId {
        use Growth::*;
        let (Scan(id) | Unshared(id, _) | Walk(id) | Verdicts(id) | Closing(id) | Retried(id)) =
            self;
        id
    }

    /// The words that follow "an event costs".
    pub fn cost(self, pattern: &Pattern) -> String {
        let name = pattern.node_name(self.stage());
        match self {
            Self::Scan(_) => format!("a test of `{name}` on each run that waits there"),
            Self::Unshared(..) => format!("a step for each run in the loop `{name}`"),
            Self::Walk(_) => format!("a walk through all the events of `{name}`"),
            Self::Verdicts(_) => format!("a test of `having` for each run in the loop `{name}`"),
            Self::Closing(_) => format!("a completion for each length of the loop `{name}`"),
            Self::Retried(_) => {
                format!("a step for each run in the loop `{name}`, in a streak that has no match")
            }
        }
    }

    pub fn cure(self, pattern: &Pattern) -> String {
        let name = |id| pattern.node_name(id);
        match self {
            Self::Scan(_) => "join it by equality, as in `id == order.id`, or use `next` or a finer `key`".into(),
            Self::Unshared(_, Obstacle::InGroup) => "repeat one stage outside any group, or bound the count".into(),
            Self::Unshared(_, Obstacle::Branches) => "use `followed_by`, and no `combinations`".into(),
            Self::Unshared(_, Obstacle::ReadsStart(id)) => format!(
                "in `{}`, read only the event, `prev` and the loop's `last`; test the rest in `having`",
                name(id)
            ),
            Self::Unshared(_, Obstacle::ReadsLast) => "make it `consecutive`, and enter it by `begin` or `next`".into(),
            Self::Unshared(_, Obstacle::Overtaking(id)) => format!(
                "bound the count, or make `{}` a required stage with an exact count and a condition on the event alone",
                name(id)
            ),
            Self::Unshared(_, Obstacle::EscapedNegation) => "make a stage after the negation required".into(),
            Self::Unshared(_, Obstacle::ReadsWindow) => "read windows and `lag` in a `where`, or count with a window in place of the loop".into(),
            Self::Unshared(_, Obstacle::ReadsDuration) => "give its limits as literals or parameters, or bound the count".into(),
            Self::Unshared(_, Obstacle::ReadsSubset) => "read `run` and subsets only in `emit`, or bound the count".into(),
            Self::Unshared(_, Obstacle::Chooses) => "read no parameter, table or window, use one `by` at most, or bound the count".into(),
            Self::Walk(_) => "bound the count, or use `distinct` in `having`, with no parameter or call inside an aggregate".into(),
            Self::Verdicts(_) => "compare only sums and differences of the loop's aggregates in `having`, or give the loop an exact count".into(),
            Self::Closing(_) => "make the loop `greedy`".into(),
            Self::Retried(_) => "in and just after it, read only the event, `prev` and the loop's `last`, and use no `having`; or bound the count".into(),
        }
    }
}

/// A parameter counts with its default.
fn usual(pattern: &Pattern, count: Count) -> u64 {
    let default = |param| match pattern.params[param].default.kind {
        ExprKind::Literal(Value::Int(number)) => number as u16,
        _ => unreachable!("the default of a count is an integer"),
    };
    count.value(default).into()
}

/// Whether a stage can take many events in one run.
fn is_long(pattern: &Pattern, stage: NodeId) -> bool {
    let mut repeats =
        pattern.outline.outwards(stage).filter_map(|id| pattern.outline.nodes[id].repeat);
    repeats
        .try_fold(1u64, |most, it| most.checked_mul(usual(pattern, it.most?)))
        .is_none_or(|most| most > SHORT)
}

/// Whether the number of a stage's events can differ widely between runs.
fn varies_widely(pattern: &Pattern, stage: NodeId) -> bool {
    let mut repeats =
        pattern.outline.outwards(stage).filter_map(|id| pattern.outline.nodes[id].repeat);
    let is_wide = |it: Repeat| {
        it.most.is_none_or(|most| usual(pattern, most) - usual(pattern, it.least) > SHORT)
    };
    repeats.any(is_wide)
}

impl Plan {
    fn loops<'a>(&'a self, pattern: &'a Pattern) -> Loops<'a> {
        Loops { pattern, automaton: &self.automaton }
    }

    /// Empty if an event takes constant or logarithmic time, beside its outputs.
    pub fn growth(&self, pattern: &Pattern) -> Vec<Growth> {
        let (loops, shared) = (self.loops(pattern), self.shared_loop());
        let long = pattern.outline.takers().map(|(id, _)| id).filter(|&id| is_long(pattern, id));
        let walk = |id| {
            let mut conditions = pattern.conditions.values().chain(&pattern.having);
            conditions.any(|it| walks(it, id)).then_some(Growth::Walk(id))
        };
        if let Some(choosing) = &self.choosing {
            let is_told_apart = |id| {
                let mut places = self.places.iter().zip(&choosing.places);
                pattern.having.is_some()
                    || places
                        .any(|(place, it)| place.stage == Some(id) && it.tells_runs_apart.is_some())
            };
            let of_loop = |id| {
                let has_many_runs = pattern.outline.prefers() && !loops.is_entered_alone(id, None);
                match has_many_runs {
                    true if !choosing.may_put_off => Some(Growth::Unshared(id, Obstacle::Chooses)),
                    true if is_told_apart(id) => Some(Growth::Retried(id)),
                    _ => walk(id),
                }
            };
            return long.filter_map(of_loop).collect();
        }
        let of_loop = |id| match shared {
            Some(shared) if shared.stage == id => self.growth_of_shared(pattern, shared),
            _ if self.is_joined(Condition::Where(id))
                || loops.is_entered_alone(id, shared.map(|it| it.stage)) =>
            {
                walk(id)
            }
            _ => {
                let other = shared.map(|it| Obstacle::Overtaking(it.stage));
                loops.obstacle(id).or(other).map(|obstacle| Growth::Unshared(id, obstacle))
            }
        };
        let mut all = Vec::from_iter(long.filter_map(of_loop));
        for id in self.automaton.waits.values().iter().flat_map(|wait| self.scanned(pattern, wait))
        {
            if all.iter().all(|known| known.stage() != id) {
                all.push(Growth::Scan(id));
            }
        }
        all
    }

    /// A window whose events a condition goes through, because what it reads of them can change.
    pub fn walked_window(&self, pattern: &Pattern) -> Option<WindowId> {
        let mut parts = pattern.conditions.values().chain(&pattern.having).flat_map(Expr::parts);
        parts.find_map(|part| match part.elsewhere()? {
            (Some(Over::Window(window)), each)
                if each.can_change() && !matches!(part.kind, ExprKind::At(..)) =>
            {
                Some(window)
            }
            _ => None,
        })
    }

    /// A stage that waits for the run with some value, among the runs of unrelated ones.
    pub fn joined_wait(&self, pattern: &Pattern) -> Option<NodeId> {
        let lasts =
            |link| matches!(link, Link::FollowedBy | Link::FollowedByAny | Link::NotFollowedBy);
        let mut stages = pattern
            .outline
            .nodes
            .iter()
            .filter(|(_, node)| node.stage().is_some() && lasts(node.link));
        stages.find(|&(id, _)| self.is_joined(Condition::Where(id))).map(|(id, _)| id)
    }

    fn is_joined(&self, condition: Condition) -> bool {
        self.conditions.splits[self.conditions.id(condition)].join.is_some()
    }

    /// The stages and groups whose conditions an open wait makes its run try, event after event.
    fn scanned(&self, pattern: &Pattern, wait: &Wait) -> Vec<NodeId> {
        let outline = &pattern.outline;
        let lasts = matches!(wait.link, Link::FollowedBy | Link::FollowedByAny);
        let is_in_convoy =
            wait.repeats.is_some() && wait.repeats == self.shared_loop().map(|it| it.stage);
        let guards =
            wait.guards.iter().copied().filter(|&id| outline.nodes[id].link == Link::NotFollowedBy);
        let around = wait.target.into_iter().flat_map(|target| outline.outwards(target));
        let untils =
            around.filter(|&id| outline.nodes[id].has_until).map(|id| (id, Condition::Until(id)));
        let wheres = wait.target.into_iter().chain(guards).map(|id| (id, Condition::Where(id)));
        let is_scanned = |&(_, it): &_| pattern.conditions[&it].reads_run() && !self.is_joined(it);
        wheres
            .chain(untils)
            .filter(|it| lasts && !is_in_convoy && is_scanned(it))
            .map(|it| it.0)
            .collect()
    }

    fn growth_of_shared(&self, pattern: &Pattern, shared: &SharedLoop) -> Option<Growth> {
        let (stage, node) = (shared.stage, &pattern.outline.nodes[shared.stage]);
        let is_folded = |part: &Expr| match &part.kind {
            ExprKind::Aggregate(it) => {
                it.is_over(stage)
                    && !shared.is_measured(it)
                    && !matches!(it.fold, Fold::First | Fold::Last)
            }
            ExprKind::At(..) => false,
            _ => part.for_each_event().is_some_and(|(read, _)| read == stage),
        };
        let completes_once =
            shared.most == Some(shared.least) || (node.greedy && node.next.is_none());
        let tries_each = pattern.having.is_some()
            || (shared.at_close == AtClose::Mixed && !matches!(self.skip, Skip::None));
        if pattern.having.iter().flat_map(Expr::parts).any(is_folded) {
            Some(Growth::Walk(stage))
        } else if !shared.is_tight && !completes_once {
            Some(Growth::Verdicts(stage))
        } else {
            let leaves_many =
                varies_widely(pattern, stage) && !self.loops(pattern).leaves_no_branches(stage);
            let closes = shared.at_close != AtClose::TimeOut && pattern.settings.within.is_some();
            (leaves_many && closes && tries_each).then_some(Growth::Closing(stage))
        }
    }

    /// A loop of which every event, or every stretch, has a match of its own.
    pub fn overlapping_loop(&self, pattern: &Pattern) -> Option<NodeId> {
        let loops = self.loops(pattern);
        let is_single = |id| {
            loops.leaves_no_branches(id)
                && (loops.is_set_apart(id) || self.is_joined(Condition::Where(id)))
        };
        let mut stages = pattern.outline.takers().map(|(id, _)| id);
        stages.find(|&id| {
            matches!(self.skip, Skip::None)
                && self.choosing.is_none()
                && varies_widely(pattern, id)
                && !is_single(id)
        })
    }

    pub(super) fn strategy_name(&self, pattern: &Pattern) -> String {
        match self.shared_loop() {
            Some(shared) => {
                format!("log, shared by the runs in `{}`", pattern.node_name(shared.stage))
            }
            None if pattern.outline.prefers() => "preferred".to_owned(),
            None => "general".to_owned(),
        }
    }

    /// The words that follow "an event costs".
    pub(super) fn cost(&self, pattern: &Pattern) -> String {
        let mut costs = Vec::from_iter(self.growth(pattern).into_iter().map(|it| it.cost(pattern)));
        costs.extend(
            self.walked_window(pattern)
                .map(|it| format!("a walk through the window `{}`", pattern.windows[it].name)),
        );
        if self.automaton.multiplying_wait().is_some() && self.choosing.is_none() {
            costs.insert(0, "a new run for each run that may take it".to_owned());
        }
        let searches = self.shared_loop().is_some_and(|it| it.may_accept.is_some());
        match costs.is_empty() {
            true if self.choosing.is_some() => "a step for each run that `choose` keeps".to_owned(),
            true if searches || !matches!(self.skip, Skip::None) => {
                "O(log n) at most, amortised, beside its outputs".to_owned()
            }
            true => "O(1), amortised, beside its outputs".to_owned(),
            false => costs.join("; "),
        }
    }
}
