//! What an event or a deadline does to one run: "Offering an event", `until`, "Negation", `greedy` and
//! "Deadlines".

use super::evaluate::Scope;
use super::past::Past;
use super::routes::Visit;
use super::waits::{self, Counts, Wait};
use super::{Rules, Taken, preference};
use crate::patterns::tree::{Body, Limit, Link, Millis, Node, Value};

#[derive(Default)]
pub struct Run<'a> {
    pub events: Vec<Taken<'a>>,
    pub waits: Vec<Wait<'a>>,
    pub has_matched: bool,
    /// It has completed just now.
    pub completed: bool,
    pub counts: Counts,
    /// The turn of each wait that has taken one of its events.
    pub turns: Vec<usize>,
    /// The turn of the wait that has completed it.
    pub end_turn: usize,
}

impl<'a> Run<'a> {
    pub fn empty(rules: Rules<'a>) -> Self {
        let waits = match rules.pattern.is_preferred() {
            true => preference::at_the_start(&rules.pattern.nodes, rules.times),
            false => waits::at_the_start(&rules.pattern.nodes),
        };
        Self { waits, ..Self::default() }
    }

    fn taking(&self, rules: Rules, wait: &Wait<'a>, taken: Taken<'a>) -> Self {
        let after = if rules.pattern.is_preferred() { preference::after } else { waits::after };
        let mut run = Self {
            events: [&self.events[..], &[taken]].concat(),
            waits: after(wait, rules.times),
            counts: wait.counts(rules.times),
            turns: [&self.turns[..], &[wait.turn]].concat(),
            ..Self::default()
        };
        run.complete_if_free();
        run
    }

    /// Gives the new runs.
    pub fn offer(
        &mut self,
        rules: Rules<'a>,
        past: &Past<'a>,
        visit: &Visit<'a>,
        moment: usize,
    ) -> Vec<Run<'a>> {
        let event = visit.event;
        let scope = Scope::of_condition(rules, past, &self.events, event);
        let is_on_route =
            |node: &Node| node.stage().is_none() || visit.routes.contains(&&node.by[..]);
        let fits = |node: &Node| match &node.body {
            Body::Stage { variant, condition, .. } => {
                is_on_route(node)
                    && variant.is_none_or(|variant| variant == event.variant)
                    && condition.as_ref().is_none_or(|condition| scope.holds(condition))
            }
            Body::Group(..) => unreachable!("a group has no condition"),
        };
        let stops = |node: &Node| {
            is_on_route(node) && node.until.as_ref().is_some_and(|until| scope.holds(until))
        };
        let forbidden = |link| {
            self.waits.iter().flat_map(|wait| &wait.guards).any(|it| it.link == link && fits(it))
        };
        if forbidden(Link::NotNext) {
            self.waits.clear();
            return Vec::new();
        }
        let is_over = forbidden(Link::NotFollowedBy);

        self.waits.retain_mut(|wait| {
            wait.guards.retain(|guard| guard.link != Link::NotNext);
            let Some((own, groups)) = wait.path.split_last() else { return true };
            wait.marks.retain(|greedy| !stops(greedy));
            !(groups.iter().any(|group| stops(group.node()))
                || (own.repeats > 0 && stops(own.node()))
                || wait.marks.iter().any(|greedy| fits(greedy)))
        });

        let (mut new_runs, mut settled, mut takers) = (Vec::new(), Vec::new(), Vec::new());
        for wait in &self.waits {
            let Some(node) = wait.stage().filter(|node| fits(node)) else { continue };
            settled.push(wait.rivalry);
            if !stops(node) {
                let taken =
                    Taken { stage: node.stage().unwrap(), event, moment, visit: past.visits.len() };
                new_runs.push(self.taking(rules, wait, taken));
                takers.push(taken.stage);
            }
        }
        self.waits.retain(|wait| match (wait.stage(), wait.link) {
            (None, _) => !wait.marks.iter().any(|greedy| takers.contains(&greedy.stage().unwrap())),
            (_, Link::Next) => false,
            (_, Link::FollowedBy) => !settled.contains(&wait.rivalry),
            _ => true,
        });

        if is_over {
            self.waits.clear();
            new_runs.iter_mut().for_each(|run| run.waits.clear());
        }
        self.complete_if_free();
        new_runs
    }

    pub fn deadline(&self, rules: Rules, wait: &Wait) -> Option<Millis> {
        let (first, last) = (self.events[0].event.at, self.events.last().unwrap().event.at);
        let own = wait.limits().into_iter().map(|limit| last + self.length(rules, limit));
        own.chain(rules.pattern.within.iter().map(|within| first + rules.length(within))).min()
    }

    fn length(&self, rules: Rules, limit: &Limit) -> Millis {
        let Limit::Read { length, .. } = limit else { return rules.length(limit) };
        match Scope::of_run(rules, &self.events).value(length) {
            Value::Duration(length) => length.max(0),
            other => panic!("the checker let through the limit {other}"),
        }
    }

    pub fn reach(&mut self, rules: Rules, time: Millis) {
        for wait in std::mem::take(&mut self.waits) {
            if self.deadline(rules, &wait) != Some(time) {
                self.waits.push(wait);
            } else if wait.stage().is_none() && !wait.is_guarded_by(Link::NotNext) {
                self.completed = true;
            }
        }
        self.complete_if_free();
    }

    pub fn end_input(&mut self) {
        self.waits.retain(|wait| wait.stage().is_none());
        self.complete_if_free();
        self.waits.clear();
    }

    fn complete_if_free(&mut self) {
        let awaited = |greedy: &&Node| {
            self.waits.iter().filter_map(Wait::stage).any(|node| node.stage() == greedy.stage())
        };
        let is_free_end = |wait: &Wait| {
            wait.stage().is_none() && wait.guards.is_empty() && !wait.marks.iter().any(awaited)
        };
        if let Some(end) = self.waits.iter().position(is_free_end) {
            self.end_turn = self.waits.remove(end).turn;
            self.completed = true;
        }
    }
}
