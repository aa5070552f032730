//! The waits of a place under `choose preferred`, in the order in which a backtracking search would try them.

use std::collections::BTreeSet;

use super::counters::{CountTest, Entry};
use super::waits::{Found, Gathered, Walk};
use crate::model::{NodeId, Progress};
use crate::vocabulary::{GroupKind, Link};

/// The next thing for the search to try. `Entry` is the outermost node that the run has entered since its
/// last event.
enum Goal {
    /// A node, or passing over it if it is optional.
    Node(NodeId, Option<Entry>),
    /// One repeat of it.
    Body(NodeId, Entry),
    /// What follows a repeat of a node.
    AfterRepeat(NodeId),
    AfterNode(NodeId, Option<Entry>),
}

impl Walk<'_> {
    pub(super) fn in_order_of_preference(&mut self, place: Option<NodeId>) {
        let first =
            place.map(Goal::AfterRepeat).or(self.outline.first().map(|id| Goal::Node(id, None)));
        let mut gathered = Gathered::default();
        gathered.progress = place.map(Progress::at);
        let (mut pending, mut left) =
            (Vec::from_iter(first.map(|it| (it, gathered))), BTreeSet::new());
        while let Some((goal, gathered)) = pending.pop() {
            // Many ways through optional stages lead to one point, and the first is preferred.
            if let Goal::AfterNode(id, entry) = goal
                && !left.insert((id, entry.map(|it| (it.node, it.is_repeat))))
            {
                continue;
            }
            pending.extend(self.pursue(goal, gathered).into_iter().rev());
        }
        self.drop_repetitions();
    }

    /// Gives the goals that it leads to, the preferred one first.
    fn pursue(&mut self, goal: Goal, gathered: Gathered) -> Vec<(Goal, Gathered)> {
        let outline = self.outline;
        let by_greed = |id: NodeId, mut goals: Vec<_>| {
            if outline.nodes[id].reluctant {
                goals.reverse();
            }
            goals
        };
        match goal {
            Goal::Node(id, entry) => {
                let body = Goal::Body(id, entry.unwrap_or(Entry { node: id, is_repeat: false }));
                let past = outline.nodes[id]
                    .optional
                    .then(|| (Goal::AfterNode(id, entry), gathered.clone()));
                by_greed(id, [(body, gathered)].into_iter().chain(past).collect())
            }
            Goal::Body(id, entry) => {
                let Some(group) = outline.nodes[id].group() else {
                    self.open(id, Link::Next.into(), entry, &gathered);
                    return Vec::new();
                };
                let firsts = outline.members(id).take(if group.kind == GroupKind::Sequence {
                    1
                } else {
                    usize::MAX
                });
                firsts.map(|it| (Goal::Node(it, Some(entry)), gathered.clone())).collect()
            }
            Goal::AfterRepeat(id) => {
                let Some(repeat) = outline.nodes[id].repeat else {
                    return vec![(Goal::AfterNode(id, None), gathered)];
                };
                let (mut again, mut done) = (gathered.clone(), gathered);
                again.tests.extend(
                    repeat.counter.zip(repeat.most).map(|(at, most)| CountTest::Below(at, most)),
                );
                let counter = repeat.counter.filter(|_| repeat.least.greatest() > 1);
                done.tests.extend(counter.map(|at| CountTest::AtLeast(at, repeat.least)));
                let body = Goal::Body(id, Entry { node: id, is_repeat: true });
                by_greed(id, vec![(body, again), (Goal::AfterNode(id, None), done)])
            }
            Goal::AfterNode(id, entry) => self.after(id, entry, gathered),
        }
    }

    fn after(
        &mut self,
        id: NodeId,
        entry: Option<Entry>,
        mut gathered: Gathered,
    ) -> Vec<(Goal, Gathered)> {
        let outline = self.outline;
        if let Some(next) = outline.following(id) {
            return vec![(Goal::Node(next, entry), gathered)];
        }
        let Some(group) = outline.nodes[id].parent else {
            if gathered.progress.is_some() {
                self.end(gathered);
            }
            return Vec::new();
        };
        if let Some(entry) = entry {
            // The group was passed without an event, so it is one that does not repeat.
            return vec![(
                Goal::AfterNode(group, Some(entry).filter(|it| it.node != group)),
                gathered,
            )];
        }
        let mut goals = Vec::new();
        if outline.nodes[group].is_all_of() {
            for member in outline.members(group).filter(|&member| member != id) {
                let mut towards = gathered.clone();
                towards.tests.extend(outline.nodes[member].flag.map(CountTest::Lacks));
                towards.progress =
                    towards.progress.map(|it| Progress { lacking: Some(member), ..it });
                goals.push((Goal::Node(member, None), towards));
            }
            let flags = outline.flags(group).into_iter();
            gathered.tests.extend(flags.map(|(counter, all)| CountTest::HasAll(counter, all)));
            gathered.progress =
                gathered.progress.map(|it| Progress { finished: Some(group), ..it });
        }
        goals.push((Goal::AfterRepeat(group), gathered));
        goals
    }

    /// Drops a wait that would only make the same run as one that is preferred, as in `( begin a+; )+`.
    fn drop_repetitions(&mut self) {
        let outline = self.outline;
        let repeats = |earlier: &Found, later: &Found| {
            (earlier.wait.target, &earlier.wait.updates) == (later.wait.target, &later.wait.updates)
                && earlier.gathered.tests.iter().all(|test| later.gathered.tests.contains(test))
                && earlier.wait.target.is_none_or(|stage| !outline.nodes[stage].has_until)
        };
        for later in std::mem::take(&mut self.found) {
            if !self.found.iter().any(|earlier| repeats(earlier, &later)) {
                self.found.push(later);
            }
        }
    }
}
