//! Which waits a run opens under "`choose preferred`", in the order of a backtracking search.

use super::waits::{Level, Wait};
use crate::patterns::tree::{Body, Node, Order};

/// The waits of the empty run.
pub fn at_the_start(nodes: &[Node], times: u32) -> Vec<Wait<'_>> {
    let mut search = Search { waits: Vec::new(), times };
    search.follow(&Wait::at(Vec::new()), nodes, 0);
    search.waits.into_iter().filter(|wait| wait.stage().is_some()).collect()
}

/// The waits of the run that this wait makes by taking an event.
pub fn after<'a>(taker: &Wait<'a>, times: u32) -> Vec<Wait<'a>> {
    let mut search = Search { waits: Vec::new(), times };
    search.repeat_done(Wait::at(taker.path.clone()));
    search.waits
}

/// It ends, as the checker makes sure that each repeat of a group takes an event.
struct Search<'a> {
    waits: Vec<Wait<'a>>,
    times: u32,
}

impl<'a> Search<'a> {
    /// Tries the nodes from `index` on.
    fn follow(&mut self, wait: &Wait<'a>, nodes: &'a [Node], index: usize) {
        if index < nodes.len() {
            self.choose(wait.inside(Order::Sequence, nodes, index, &[]));
        } else if wait.path.is_empty() {
            self.open(wait.clone());
        } else {
            self.repeat_done(wait.clone());
        }
    }

    fn repeat_done(&mut self, mut wait: Wait<'a>) {
        wait.path.last_mut().unwrap().repeats += 1;
        self.choose(wait);
    }

    /// Tries a further repeat of the node at the end of the path, and what follows it.
    fn choose(&mut self, wait: Wait<'a>) {
        let level = wait.path.last().unwrap();
        let (node, repeats) = (level.node(), level.repeats);
        let (least, most) = node.bounds(self.times);
        let may_leave = repeats >= least || (repeats == 0 && node.optional);
        if may_leave && node.reluctant {
            self.leave(wait.clone());
        }
        if most.is_none_or(|most| repeats < most) {
            self.enter(&wait);
        }
        if may_leave && !node.reluctant {
            self.leave(wait);
        }
    }

    fn enter(&mut self, wait: &Wait<'a>) {
        match &wait.stage().unwrap().body {
            Body::Stage { .. } => self.open(wait.clone()),
            Body::Group(Order::Sequence, nodes) => self.follow(wait, nodes, 0),
            Body::Group(order, members) => self.try_members(wait, *order, members, &[]),
        }
    }

    fn leave(&mut self, mut wait: Wait<'a>) {
        let Level { order, siblings, index, mut done, .. } = wait.path.pop().unwrap();
        done.push(index);
        match order {
            Order::Sequence => self.follow(&wait, siblings, index + 1),
            Order::AllOf if done.len() < siblings.len() => {
                self.try_members(&wait, order, siblings, &done);
            }
            Order::AllOf | Order::AnyOf => self.repeat_done(wait),
        }
    }

    fn try_members(&mut self, wait: &Wait<'a>, order: Order, members: &'a [Node], done: &[usize]) {
        for member in (0..members.len()).filter(|member| !done.contains(member)) {
            self.choose(wait.inside(order, members, member, done));
        }
    }

    /// Of two waits that would make the same run, the first stands for both.
    fn open(&mut self, mut wait: Wait<'a>) {
        // An `until` tells the first event of a stage from a repeat.
        let is_repeat = |it: &Wait| {
            it.path.last().is_some_and(|own| own.repeats > 0 && own.node().until.is_some())
        };
        let outcome = |it: &Wait| (it.counts(self.times), is_repeat(it));
        if self.waits.iter().all(|earlier| outcome(earlier) != outcome(&wait)) {
            wait.turn = self.waits.len();
            self.waits.push(wait);
        }
    }
}
