//! Which waits a run opens: "Runs and waits", "Groups" and "`any_of` and `all_of`".

use std::collections::BTreeSet;

use crate::patterns::tree::{Body, Limit, Link, Node, Order};

/// One level of the way from the pattern down to a stage.
#[derive(Clone)]
pub struct Level<'a> {
    pub order: Order,
    pub siblings: &'a [Node],
    pub index: usize,
    /// How many repeats of the node are done.
    pub repeats: u32,
    /// In an `all_of`: the members that are done in this repeat.
    pub done: Vec<usize>,
}

impl<'a> Level<'a> {
    pub fn node(&self) -> &'a Node {
        &self.siblings[self.index]
    }
}

/// For each level: which node it is, its repeat, and the members that have begun.
pub type Counts = Vec<(usize, u32, BTreeSet<usize>)>;

#[derive(Clone)]
pub struct Wait<'a> {
    /// The groups around the stage, and then the stage. It is empty in a wait for the end.
    pub path: Vec<Level<'a>>,
    pub link: Link,
    /// Rivals have the same number.
    pub rivalry: usize,
    /// Under `choose preferred`: its place in the order of its run's waits.
    pub turn: usize,
    pub guards: Vec<&'a Node>,
    /// How many of the first guards have an optional stage after them that was passed over.
    stale_guards: usize,
    pub marks: Vec<&'a Node>,
}

impl<'a> Wait<'a> {
    /// None for the end.
    pub fn stage(&self) -> Option<&'a Node> {
        self.path.last().map(Level::node)
    }

    pub fn is_guarded_by(&self, link: Link) -> bool {
        self.guards.iter().any(|guard| guard.link == link)
    }

    /// The stage and the counts of a run that this wait makes.
    pub fn counts(&self, times: u32) -> Counts {
        let of = |level: &Level| {
            let (least, most) = level.node().bounds(times);
            let members = level.done.iter().copied().chain([level.index]).collect();
            (level.index, (level.repeats + 1).min(most.unwrap_or(least)), members)
        };
        self.path.iter().map(of).collect()
    }

    /// Its limits that count from the run's last event.
    pub fn limits(&self) -> Vec<&'a Limit> {
        match self.path.last() {
            Some(level) if level.repeats == 0 => Vec::from_iter(&level.node().first_limit),
            Some(level) => Vec::from_iter(&level.node().gap),
            None => self.guards.iter().flat_map(|guard| &guard.first_limit).collect(),
        }
    }

    pub fn at(path: Vec<Level<'a>>) -> Self {
        let (guards, marks) = (Vec::new(), Vec::new());
        Self { path, link: Link::Next, rivalry: 0, turn: 0, guards, stale_guards: 0, marks }
    }

    pub fn inside(&self, order: Order, siblings: &'a [Node], index: usize, done: &[usize]) -> Self {
        let mut wait = self.clone();
        wait.path.push(Level { order, siblings, index, repeats: 0, done: done.to_vec() });
        wait
    }
}

/// The waits of the empty run.
pub fn at_the_start(nodes: &[Node]) -> Vec<Wait<'_>> {
    let mut opened = Opened::default();
    opened.follow(Wait::at(Vec::new()), nodes, 0);
    opened.waits.into_iter().filter(|wait| wait.stage().is_some()).collect()
}

/// The waits of the run that this wait makes by taking an event.
pub fn after<'a>(taker: &Wait<'a>, times: u32) -> Vec<Wait<'a>> {
    let mut opened = Opened { times, ..Opened::default() };
    opened.repeat_done(Wait::at(taker.path.clone()));
    let stages =
        BTreeSet::from_iter(opened.waits.iter().map(|it| it.stage().and_then(Node::stage)));
    assert_eq!(stages.len(), opened.waits.len(), "the checker let through two waits for one stage");
    opened.waits
}

/// Its methods walk through the pattern with a wait in the making, which gathers guards and marks.
#[derive(Default)]
struct Opened<'a> {
    waits: Vec<Wait<'a>>,
    rivalries: usize,
    /// The value of the parameter.
    times: u32,
}

impl<'a> Opened<'a> {
    /// Rules 1 and 2, for the stage or group at the end of the path.
    fn repeat_done(&mut self, mut wait: Wait<'a>) {
        let level = wait.path.last_mut().unwrap();
        level.repeats += 1;
        let Level { order, siblings, index, repeats, mut done } = level.clone();
        let node = &siblings[index];
        let (least, most) = node.bounds(self.times);

        if most.is_none_or(|most| repeats < most) {
            let mut again = self.under(node.repeat_link, &wait);
            again
                .guards
                .extend(siblings.get(index + 1).filter(|it| it.link == Link::NotFollowedBy));
            self.enter(again);
        }
        if repeats < least {
            return;
        }
        wait.path.pop();
        wait.marks.extend(node.greedy.then_some(node));
        done.push(index);
        match order {
            Order::Sequence => self.follow(wait, siblings, index + 1),
            Order::AllOf if done.len() < siblings.len() => {
                let consecutive = wait.stage().unwrap().repeat_link == Link::Next;
                let wait =
                    self.under(if consecutive { Link::Next } else { Link::FollowedBy }, &wait);
                for member in (0..siblings.len()).filter(|member| !done.contains(member)) {
                    self.enter(wait.inside(order, siblings, member, &done));
                }
            }
            Order::AllOf | Order::AnyOf => self.repeat_done(wait),
        }
    }

    /// Rule 2, from the node at `from` on.
    fn follow(&mut self, mut wait: Wait<'a>, nodes: &'a [Node], from: usize) {
        for (index, node) in nodes.iter().enumerate().skip(from) {
            if node.is_negation() {
                wait.guards.push(node);
                continue;
            }
            let first = wait.inside(Order::Sequence, nodes, index, &[]);
            let first =
                if node.link == Link::Begin { first } else { self.under(node.link, &first) };
            self.enter(first);
            if !node.optional {
                return;
            }
            wait.marks.extend(node.greedy.then_some(node));
            wait.stale_guards = wait.guards.len();
        }
        if wait.path.is_empty() {
            wait.guards.drain(..wait.stale_guards);
            self.waits.push(wait);
        } else {
            self.repeat_done(wait);
        }
    }

    /// Opens the wait for the stage or group at the end of the path.
    fn enter(&mut self, wait: Wait<'a>) {
        match &wait.stage().unwrap().body {
            Body::Stage { .. } => self.waits.push(wait),
            Body::Group(Order::Sequence, nodes) => self.follow(wait, nodes, 0),
            Body::Group(order, members) => {
                for member in 0..members.len() {
                    self.enter(wait.inside(*order, members, member, &[]));
                }
            }
        }
    }

    /// The same wait under a link of its own.
    fn under(&mut self, link: Link, wait: &Wait<'a>) -> Wait<'a> {
        self.rivalries += 1;
        Wait { link, rivalry: self.rivalries, ..wait.clone() }
    }
}
