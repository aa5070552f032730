//! Which waits a run opens when a stage has taken an event.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::{Condition, Counter, NodeId, Outline, Role, Table, ids};
use crate::syntax::ast::{Link, Nanos};

ids!(WaitId);

/// Equal waits are one wait, whichever places open them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    /// `None` for the end.
    pub target: Option<NodeId>,
    /// `Begin` for the empty run's waits, and of no meaning for the end.
    pub link: Link,
    /// The stage or group whose repeat it starts.
    pub repeats: Option<NodeId>,
    /// The counters of what it enters anew.
    pub resets: Vec<Counter>,
    pub guards: Vec<NodeId>,
    pub limit: Option<Nanos>,
    /// It waits for a greedy stage that has marked the run's wait for the end.
    pub holds_end: bool,
}

/// Where a run is after a stage has taken an event.
#[derive(Debug)]
pub struct Place {
    /// `None` for the empty run.
    pub stage: Option<NodeId>,
    pub openings: Vec<Opening>,
    /// For each greedy stage, the waits for stages that it marks.
    pub marked: BTreeMap<NodeId, Vec<WaitId>>,
    /// Negations that the wait for the end escapes, by passing over an optional stage.
    pub escaped: Vec<NodeId>,
    pub tries: BTreeSet<Condition>,
}

/// Waits that open if all of some tests hold.
#[derive(Debug)]
pub struct Opening {
    pub tests: Vec<CountTest>,
    pub waits: Vec<WaitId>,
}

/// A test of the repeats that a stage or group has done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CountTest {
    Below(Counter, u16),
    AtLeast(Counter, u16),
}

impl Place {
    pub fn waits(&self) -> impl Iterator<Item = WaitId> {
        self.openings.iter().flat_map(|opening| opening.waits.iter().copied())
    }
}

impl Opening {
    /// Whether no run opens both these waits and those of a later opening.
    pub fn excludes(&self, later: &Self) -> bool {
        self.tests.iter().any(|&test| match test {
            CountTest::Below(counter, most) => {
                later.tests.contains(&CountTest::AtLeast(counter, most))
            }
            CountTest::AtLeast(..) => false,
        })
    }
}

pub(super) fn find(outline: &Outline) -> (Table<WaitId, Wait>, Vec<Place>) {
    let (mut waits, mut known) = (Table::default(), HashMap::new());
    let stages = std::iter::once(None).chain(outline.takers().map(|(id, _)| Some(id)));
    let places = stages.map(|stage| {
        let mut walk = Walk { outline, found: Vec::new(), escaped: Vec::new() };
        match stage {
            Some(stage) => walk.leave(stage),
            None => drop(walk.pass(outline.first(), &mut Gathered::default())),
        }
        walk.into_place(stage, |wait| {
            *known.entry(wait).or_insert_with_key(|wait| waits.push(wait.clone()))
        })
    });
    let places = places.collect();
    (waits, places)
}

/// What a walk has picked up on its way.
#[derive(Clone, Default)]
struct Gathered {
    tests: Vec<CountTest>,
    guards: Vec<NodeId>,
    /// How many of the guards came before the last optional stage that was passed over.
    escaped_guards: usize,
    marks: Vec<NodeId>,
}

/// How a walk comes to a stage or group.
#[derive(Clone, Copy)]
struct Entry {
    node: NodeId,
    is_repeat: bool,
}

struct Found {
    wait: Wait,
    tests: Vec<CountTest>,
    marks: Vec<NodeId>,
}

struct Walk<'a> {
    outline: &'a Outline,
    found: Vec<Found>,
    escaped: Vec<NodeId>,
}

impl Walk<'_> {
    /// Opens the waits after `stage`, then those after each group that so has done a repeat.
    fn leave(&mut self, stage: NodeId) {
        let mut gathered = Gathered::default();
        for id in self.outline.outwards(stage) {
            let node = &self.outline.nodes[id];
            if let Some(repeat) = node.repeat {
                let mut again = gathered.clone();
                again.guards.extend(
                    node.next.filter(|&next| self.outline.nodes[next].link == Link::NotFollowedBy),
                );
                again.tests.extend(
                    repeat.counter.zip(repeat.most).map(|(at, most)| CountTest::Below(at, most)),
                );
                self.enter(id, repeat.link, Entry { node: id, is_repeat: true }, &again);
                let counter = repeat.counter.filter(|_| repeat.least > 1);
                gathered
                    .tests
                    .extend(counter.map(|counter| CountTest::AtLeast(counter, repeat.least)));
            }
            gathered.marks.extend(node.greedy.then_some(id));
            if !self.pass(node.next, &mut gathered) {
                return;
            }
        }

        let guards = gathered.guards.split_off(gathered.escaped_guards);
        self.escaped = gathered.guards;
        let limit = guards.iter().find_map(|&guard| self.outline.nodes[guard].limit);
        for Found { wait, .. } in &mut self.found {
            wait.holds_end = wait.target.is_some_and(|target| gathered.marks.contains(&target));
        }
        let link = Link::FollowedBy;
        let wait = Wait {
            target: None,
            link,
            repeats: None,
            resets: Vec::new(),
            guards,
            limit,
            holds_end: false,
        };
        self.found.push(Found { wait, tests: gathered.tests, marks: Vec::new() });
    }

    /// Opens waits from `first` on while the nodes are optional. True if that passes them all.
    fn pass(&mut self, first: Option<NodeId>, gathered: &mut Gathered) -> bool {
        for id in self.outline.onwards(first) {
            let node = &self.outline.nodes[id];
            if node.link.is_negation() {
                gathered.guards.push(id);
                continue;
            }
            self.enter(id, node.link, Entry { node: id, is_repeat: false }, gathered);
            if !node.optional {
                return false;
            }
            gathered.escaped_guards = gathered.guards.len();
            gathered.marks.extend(node.greedy.then_some(id));
        }
        true
    }

    /// Opens the wait for a stage, or those for a group's first stages.
    fn enter(&mut self, id: NodeId, link: Link, entry: Entry, gathered: &Gathered) {
        let Role::Group { first } = self.outline.nodes[id].role else {
            return self.open(id, link, entry, gathered);
        };
        let mut inside = gathered.clone();
        for member in self.outline.onwards(Some(first)) {
            let node = &self.outline.nodes[member];
            self.enter(member, if member == first { link } else { node.link }, entry, &inside);
            if !node.optional {
                return;
            }
            inside.marks.extend(node.greedy.then_some(member));
        }
    }

    fn open(&mut self, stage: NodeId, link: Link, entry: Entry, gathered: &Gathered) {
        let (nodes, repeats) = (&self.outline.nodes, entry.is_repeat.then_some(entry.node));
        let entered =
            self.outline.outwards(stage).take_while(|&id| id >= entry.node && Some(id) != repeats);
        let limit = if repeats == Some(stage) {
            nodes[stage].repeat.and_then(|it| it.gap)
        } else {
            nodes[stage].limit
        };
        let wait = Wait {
            target: Some(stage),
            link,
            repeats,
            resets: entered.filter_map(|id| nodes[id].counter()).collect(),
            guards: gathered.guards.clone(),
            limit,
            holds_end: false,
        };
        self.found.push(Found {
            wait,
            tests: gathered.tests.clone(),
            marks: gathered.marks.clone(),
        });
    }

    fn into_place(self, stage: Option<NodeId>, mut intern: impl FnMut(Wait) -> WaitId) -> Place {
        let (outline, escaped) = (self.outline, self.escaped);
        let mut place = Place {
            stage,
            openings: Vec::new(),
            marked: BTreeMap::new(),
            escaped,
            tries: BTreeSet::new(),
        };
        for Found { mut wait, tests, marks } in self.found {
            if stage.is_none() {
                (wait.link, wait.limit) = (Link::Begin, None);
            }
            place
                .tries
                .extend(wait.target.iter().chain(&wait.guards).map(|&node| Condition::of(node)));
            let around = wait.target.into_iter().flat_map(|target| outline.outwards(target));
            place.tries.extend(around.map(Condition::until));

            let id = intern(wait);
            for mark in marks {
                place.marked.entry(mark).or_default().push(id);
            }
            match place.openings.last_mut() {
                Some(last) if last.tests == tests => last.waits.push(id),
                _ => place.openings.push(Opening { tests, waits: vec![id] }),
            }
        }
        place.tries.extend(
            place.marked.keys().flat_map(|&mark| [Condition::of(mark), Condition::until(mark)]),
        );
        place
    }
}
