//! What an event or a deadline does to a run, as tests and actions on its bits.
//!
//! A back end carries out the rules in order, and needs to know nothing of links, rivals, negation,
//! `unless`, `until` or `greedy`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Place, Wait, WaitId};
use crate::model::{Condition, NodeId, Outline, Table, TimeLimit};
use crate::syntax::ast::Link;

#[derive(Debug, Default)]
pub struct Rules {
    pub on_event: Vec<Rule>,
    /// When the limit of a single wait is reached.
    pub on_limit: Vec<Rule>,
    /// After a run is made, and after either of the above.
    pub on_change: Vec<Rule>,
    /// When the window or the input ends, which closes every wait.
    pub on_close: Vec<Rule>,
}

#[derive(Debug)]
pub struct Rule {
    pub when: Vec<Test>,
    pub then: Vec<Action>,
    pub cause: Cause,
}

/// The part of the pattern that a rule stands for. It is only for explaining.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Unless,
    Negation(NodeId),
    Until(NodeId),
    Greedy(NodeId),
    /// The event fits this stage.
    Fits(NodeId),
    /// The event fits this stage, whose wait has rivals.
    Rival(NodeId),
    Next,
    Other,
}

#[derive(Clone, Debug)]
pub enum Test {
    AnyOpen(Vec<WaitId>),
    NoneOpen(Vec<WaitId>),
    Marked(Mark),
    Unmarked(Mark),
    Holds(Condition),
    Fails(Condition),
    /// Since the run's last event.
    Elapsed(TimeLimit),
}

#[derive(Debug)]
pub enum Action {
    Take(WaitId),
    Close(Vec<WaitId>),
    Unmark(Mark),
    /// The run is over after this event, and its new runs do not go on.
    Forbid,
    Complete,
    If(Rule),
}

/// A flag on a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// A `not_next` awaits the event after the run's last.
    Fresh,
    /// The mark of a greedy stage, which stands for all the waits of the region that it can mark.
    Greedy(NodeId),
}

impl Mark {
    pub fn owner(self) -> Option<NodeId> {
        match self {
            Self::Fresh => None,
            Self::Greedy(stage) => Some(stage),
        }
    }
}

fn is_guarded(outline: &Outline, wait: &Wait, by: Link) -> bool {
    wait.guards.iter().any(|&guard| outline.nodes[guard].link == by)
}

impl Place {
    /// The marks that a run gets when it opens these of the place's waits.
    pub fn marks(
        &self,
        outline: &Outline,
        waits: &Table<WaitId, Wait>,
        opened: impl IntoIterator<Item = WaitId>,
    ) -> Vec<Mark> {
        let opened: BTreeSet<WaitId> = opened.into_iter().collect();
        let is_fresh = opened.iter().any(|&id| is_guarded(outline, &waits[id], Link::NotNext));
        let greedy =
            self.marked.iter().filter(|(_, marked)| marked.iter().any(|id| opened.contains(id)));
        is_fresh
            .then_some(Mark::Fresh)
            .into_iter()
            .chain(greedy.map(|(&stage, _)| Mark::Greedy(stage)))
            .collect()
    }
}

fn rule(when: impl Into<Vec<Test>>, then: impl Into<Vec<Action>>) -> Rule {
    Rule { when: when.into(), then: then.into(), cause: Cause::Other }
}

impl Rule {
    fn because(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }
}

pub(super) fn write(
    outline: &Outline,
    all_waits: &Table<WaitId, Wait>,
    ids: &[WaitId],
    marked: &BTreeMap<NodeId, BTreeSet<WaitId>>,
) -> Rules {
    let waits = ids.iter().map(|&id| (id, &all_waits[id])).collect();
    let mut writer = Writer { outline, waits, rules: Rules::default() };
    writer.unless();
    writer.negations();
    writer.untils();
    writer.greedy_marks(marked);
    writer.takes();
    writer.rivals();
    writer.ends();
    writer.limits();
    writer.rules
}

struct Writer<'a> {
    outline: &'a Outline,
    waits: Vec<(WaitId, &'a Wait)>,
    rules: Rules,
}

impl Writer<'_> {
    fn select(&self, wanted: impl Fn(&Wait) -> bool) -> Vec<WaitId> {
        self.waits.iter().filter(|(_, wait)| wanted(wait)).map(|&(id, _)| id).collect()
    }

    /// The waits under each of the keys that they give.
    fn index<K: Ord, I: IntoIterator<Item = K>>(
        &self,
        keys: impl Fn(&Wait) -> I,
    ) -> BTreeMap<K, Vec<WaitId>> {
        let mut index = BTreeMap::<K, Vec<WaitId>>::new();
        for &(id, wait) in &self.waits {
            keys(wait).into_iter().for_each(|key| index.entry(key).or_default().push(id));
        }
        index
    }

    fn unless(&mut self) {
        if self.outline.has_unless {
            let all = self.select(|_| true);
            let when = [Test::AnyOpen(all.clone()), Test::Holds(Condition::Unless)];
            self.rules.on_event.push(rule(when, [Action::Close(all)]).because(Cause::Unless));
        }
    }

    /// `not_next` comes first, as it lets no wait take the event.
    fn negations(&mut self) {
        let (mut on_next, mut forbidding) = (Vec::new(), Vec::new());
        for (guard, guarded) in self.index(|wait| wait.guards.clone()) {
            let when = [Test::AnyOpen(guarded), Test::Holds(Condition::Where(guard))];
            match self.outline.nodes[guard].link {
                Link::NotNext => on_next.push(Action::If(
                    rule(when, [Action::Close(self.select(|_| true))])
                        .because(Cause::Negation(guard)),
                )),
                _ => forbidding.push(rule(when, [Action::Forbid]).because(Cause::Negation(guard))),
            }
        }
        if !on_next.is_empty() {
            on_next.push(Action::Unmark(Mark::Fresh));
            self.rules.on_event.push(rule([Test::Marked(Mark::Fresh)], on_next));
        }
        self.rules.on_event.extend(forbidding);
    }

    /// A group's `until` closes every wait for a stage inside it, and a stage's only its repeat.
    fn untils(&mut self) {
        let outline = self.outline;
        let closers = |wait: &Wait| {
            let around = wait.target.into_iter().flat_map(|target| outline.outwards(target));
            let closes = |&id: &NodeId| Some(id) != wait.target || wait.repeats == wait.target;
            around.filter(|&id| outline.nodes[id].has_until).filter(closes).collect::<Vec<_>>()
        };
        for (node, waits) in self.index(closers) {
            let when = [Test::AnyOpen(waits.clone()), Test::Holds(Condition::Until(node))];
            self.rules
                .on_event
                .push(rule(when, [Action::Close(waits)]).because(Cause::Until(node)));
        }
    }

    fn greedy_marks(&mut self, marked: &BTreeMap<NodeId, BTreeSet<WaitId>>) {
        for (&stage, waits) in marked {
            let (mark, waits) = (Mark::Greedy(stage), Vec::from_iter(waits.iter().copied()));
            if self.outline.nodes[stage].has_until {
                let when = [Test::Marked(mark), Test::Holds(Condition::Until(stage))];
                self.rules.on_event.push(rule(when, [Action::Unmark(mark)]));
            }
            let when = [
                Test::Marked(mark),
                Test::AnyOpen(waits.clone()),
                Test::Holds(Condition::Where(stage)),
            ];
            self.rules
                .on_event
                .push(rule(when, [Action::Close(waits)]).because(Cause::Greedy(stage)));
        }
    }

    fn takes(&mut self) {
        let ends = self.select(|wait| wait.target.is_none());
        for &(id, wait) in &self.waits {
            let Some(stage) = wait.target else { continue };
            let mut then = vec![Action::Take(id)];
            if wait.holds_end {
                then.push(Action::Close(ends.clone()));
            }
            if self.outline.nodes[stage].has_until && wait.repeats != Some(stage) {
                then = vec![Action::If(rule([Test::Fails(Condition::Until(stage))], then))];
            }
            if wait.link == Link::FollowedBy && wait.rivals.is_none() {
                then.push(Action::Close(vec![id]));
            }
            self.rules.on_event.push(
                rule([Test::AnyOpen(vec![id]), Test::Holds(Condition::Where(stage))], then)
                    .because(Cause::Fits(stage)),
            );
        }
        let strict = self.select(|wait| wait.link == Link::Next);
        if !strict.is_empty() {
            self.rules.on_event.push(
                rule([Test::AnyOpen(strict.clone())], [Action::Close(strict)]).because(Cause::Next),
            );
        }
    }

    /// Rivals close only when each has had its chance to take the event.
    fn rivals(&mut self) {
        let rivals = self.index(|wait| wait.rivals);
        for &(id, wait) in &self.waits {
            let Some((stage, choice)) = wait.target.zip(wait.rivals) else { continue };
            let when = [Test::AnyOpen(vec![id]), Test::Holds(Condition::Where(stage))];
            let then = [Action::Close(rivals[&choice].clone())];
            self.rules.on_event.push(rule(when, then).because(Cause::Rival(stage)));
        }
    }

    /// That a wait for the end is open and awaits no event for a `not_next`.
    fn can_end(&self, id: WaitId, wait: &Wait) -> Vec<Test> {
        let awaits =
            is_guarded(self.outline, wait, Link::NotNext).then_some(Test::Unmarked(Mark::Fresh));
        std::iter::once(Test::AnyOpen(vec![id])).chain(awaits).collect()
    }

    fn ends(&mut self) {
        let holders = self.select(|wait| wait.holds_end);
        for &(id, wait) in self.waits.iter().filter(|(_, wait)| wait.target.is_none()) {
            let mut when = self.can_end(id, wait);
            self.rules.on_close.push(rule(when.clone(), [Action::Complete]));
            if let Some(limit) = wait.limit {
                let when = [&[Test::Elapsed(limit)], &when[..]].concat();
                self.rules.on_limit.push(rule(when, [Action::Complete]));
            }
            if !is_guarded(self.outline, wait, Link::NotFollowedBy) {
                when.extend((!holders.is_empty()).then(|| Test::NoneOpen(holders.clone())));
                self.rules.on_change.push(rule(when, [Action::Close(vec![id]), Action::Complete]));
            }
        }
    }

    fn limits(&mut self) {
        for (limit, waits) in self.index(|wait| wait.limit) {
            self.rules.on_limit.push(rule([Test::Elapsed(limit)], [Action::Close(waits)]));
        }
    }
}
