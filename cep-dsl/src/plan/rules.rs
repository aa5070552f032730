//! What an event or a deadline does to a run, as tests and actions on its bits.
//!
//! A back end carries out the rules in order, and needs to know nothing of links, rivals, negation,
//! `unless`, `until` or `greedy`.

use std::collections::{BTreeMap, BTreeSet};

use super::bits::{Bits, Mark, MarkBit, WaitBit};
use super::conditions::{ConditionId, Conditions};
use super::time::TimerId;
use crate::automaton::{Automaton, Wait};
use crate::model::{Condition, Duration, NodeId, Outline, Table, Veto};
use crate::vocabulary::Link;

#[derive(Debug, Default)]
pub struct Rules {
    pub on_event: Vec<Rule>,
    /// The rules for the deadline of a wait's timer.
    pub on_deadline: Vec<Rule>,
    /// The rules for a new run, which also follow those for an event or a deadline.
    pub on_change: Vec<Rule>,
    /// The rules for the end of `within` or the input, which closes every wait.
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
    AnyOpen(Vec<WaitBit>),
    NoneOpen(Vec<WaitBit>),
    Marked(MarkBit),
    Unmarked(MarkBit),
    Holds(ConditionId),
    Fails(ConditionId),
    /// The timer's duration has passed since the run's last event.
    Elapsed(TimerId),
}

#[derive(Debug)]
pub enum Action {
    Take(WaitBit),
    Close(Vec<WaitBit>),
    Unmark(MarkBit),
    /// The run is over after this event, and its new runs do not go on.
    Forbid,
    Complete,
    If(Rule),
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
    automaton: &Automaton,
    conditions: &Conditions,
    timers: &Table<TimerId, Duration>,
    bits: &Bits,
    marked: &BTreeMap<NodeId, BTreeSet<WaitBit>>,
) -> Rules {
    let waits = bits.waits.iter().map(|(bit, &id)| (bit, &automaton.waits[id])).collect();
    let mut writer = Writer { outline, conditions, timers, bits, waits, rules: Rules::default() };
    writer.unless();
    writer.negations();
    writer.untils();
    writer.greedy_marks(marked);
    writer.takes();
    writer.rivals();
    writer.ends();
    writer.deadlines();
    writer.rules
}

struct Writer<'a> {
    outline: &'a Outline,
    conditions: &'a Conditions,
    timers: &'a Table<TimerId, Duration>,
    bits: &'a Bits,
    waits: Vec<(WaitBit, &'a Wait)>,
    rules: Rules,
}

impl Writer<'_> {
    fn holds(&self, condition: Condition) -> Test {
        Test::Holds(self.conditions.id(condition))
    }

    fn elapsed(&self, duration: Duration) -> Test {
        Test::Elapsed(self.timers.find(|&it| it == duration).expect("each duration has a timer"))
    }

    fn select(&self, wanted: impl Fn(&Wait) -> bool) -> Vec<WaitBit> {
        self.waits.iter().filter(|(_, wait)| wanted(wait)).map(|&(bit, _)| bit).collect()
    }

    /// The waits under each of the keys that they give.
    fn index<K: Ord, I: IntoIterator<Item = K>>(
        &self,
        keys: impl Fn(&Wait) -> I,
    ) -> BTreeMap<K, Vec<WaitBit>> {
        let mut index = BTreeMap::<K, Vec<WaitBit>>::new();
        for &(bit, wait) in &self.waits {
            keys(wait).into_iter().for_each(|key| index.entry(key).or_default().push(bit));
        }
        index
    }

    fn unless(&mut self) {
        let ends = |wait: &Wait| match self.outline.veto {
            Some(veto) => veto == Veto::Unless || wait.link != Link::Begin,
            None => false,
        };
        let all = self.select(ends);
        if self.outline.veto == Some(Veto::Unless) || !all.is_empty() {
            let when = [Test::AnyOpen(all.clone()), self.holds(Condition::Unless)];
            self.rules.on_event.push(rule(when, [Action::Close(all)]).because(Cause::Unless));
        }
    }

    /// `not_next` comes first, as it lets no wait take the event.
    fn negations(&mut self) {
        let (mut on_next, mut forbidding) = (Vec::new(), Vec::new());
        for (guard, guarded) in self.index(|wait| wait.guards.clone()) {
            let when = [Test::AnyOpen(guarded), self.holds(Condition::Where(guard))];
            match self.outline.nodes[guard].link {
                Link::NotNext => on_next.push(Action::If(
                    rule(when, [Action::Close(self.select(|_| true))])
                        .because(Cause::Negation(guard)),
                )),
                _ => forbidding.push(rule(when, [Action::Forbid]).because(Cause::Negation(guard))),
            }
        }
        if !on_next.is_empty() {
            on_next.push(Action::Unmark(self.bits.of_mark(Mark::Fresh)));
            self.rules.on_event.push(rule([Test::Marked(self.bits.of_mark(Mark::Fresh))], on_next));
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
            let when = [Test::AnyOpen(waits.clone()), self.holds(Condition::Until(node))];
            self.rules
                .on_event
                .push(rule(when, [Action::Close(waits)]).because(Cause::Until(node)));
        }
    }

    fn greedy_marks(&mut self, marked: &BTreeMap<NodeId, BTreeSet<WaitBit>>) {
        for (&stage, waits) in marked {
            let (mark, waits) =
                (self.bits.of_mark(Mark::Greedy(stage)), Vec::from_iter(waits.iter().copied()));
            if self.outline.nodes[stage].has_until {
                let when = [Test::Marked(mark), self.holds(Condition::Until(stage))];
                self.rules.on_event.push(rule(when, [Action::Unmark(mark)]));
            }
            let when = [
                Test::Marked(mark),
                Test::AnyOpen(waits.clone()),
                self.holds(Condition::Where(stage)),
            ];
            self.rules
                .on_event
                .push(rule(when, [Action::Close(waits)]).because(Cause::Greedy(stage)));
        }
    }

    fn takes(&mut self) {
        let ends = self.select(|wait| wait.target.is_none());
        for &(bit, wait) in &self.waits {
            let Some(stage) = wait.target else { continue };
            let mut then = vec![Action::Take(bit)];
            if wait.holds_end {
                then.push(Action::Close(ends.clone()));
            }
            if self.outline.nodes[stage].has_until && wait.repeats != Some(stage) {
                then = vec![Action::If(rule(
                    [Test::Fails(self.conditions.id(Condition::Until(stage)))],
                    then,
                ))];
            }
            if wait.link == Link::FollowedBy && wait.rivals.is_none() {
                then.push(Action::Close(vec![bit]));
            }
            self.rules.on_event.push(
                rule([Test::AnyOpen(vec![bit]), self.holds(Condition::Where(stage))], then)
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
        for &(bit, wait) in &self.waits {
            let Some((stage, choice)) = wait.target.zip(wait.rivals) else { continue };
            let when = [Test::AnyOpen(vec![bit]), self.holds(Condition::Where(stage))];
            let then = [Action::Close(rivals[&choice].clone())];
            self.rules.on_event.push(rule(when, then).because(Cause::Rival(stage)));
        }
    }

    /// The tests that a wait for the end is open and awaits no event for a `not_next`.
    fn can_end(&self, bit: WaitBit, wait: &Wait) -> Vec<Test> {
        let awaits = wait
            .is_guarded(self.outline, Link::NotNext)
            .then(|| Test::Unmarked(self.bits.of_mark(Mark::Fresh)));
        std::iter::once(Test::AnyOpen(vec![bit])).chain(awaits).collect()
    }

    fn ends(&mut self) {
        let holders = self.select(|wait| wait.holds_end);
        for &(bit, wait) in self.waits.iter().filter(|(_, wait)| wait.target.is_none()) {
            let mut when = self.can_end(bit, wait);
            self.rules.on_close.push(rule(when.clone(), [Action::Complete]));
            if let Some(duration) = wait.timer {
                let when = [&[self.elapsed(duration)], &when[..]].concat();
                self.rules.on_deadline.push(rule(when, [Action::Complete]));
            }
            if !wait.is_guarded(self.outline, Link::NotFollowedBy) {
                when.extend((!holders.is_empty()).then(|| Test::NoneOpen(holders.clone())));
                self.rules.on_change.push(rule(when, [Action::Close(vec![bit]), Action::Complete]));
            }
        }
    }

    fn deadlines(&mut self) {
        for (duration, waits) in self.index(|wait| wait.timer) {
            self.rules.on_deadline.push(rule([self.elapsed(duration)], [Action::Close(waits)]));
        }
    }
}
