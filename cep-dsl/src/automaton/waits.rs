//! Which waits a run opens when a stage has taken an event.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::counters::{CountTest, CountUpdate, Entry};
use crate::model::{Condition, Duration, NodeId, Outline, Progress, Table, ids};
use crate::vocabulary::{GroupKind, Link};

ids!(WaitId);

/// Equal waits are one wait, whichever places open them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    /// The stage that it waits for, or `None` for the end.
    pub target: Option<NodeId>,
    /// The link is `Begin` for the empty run's waits, and has no meaning for the end.
    pub link: Link,
    /// The stage or group whose repeat it starts.
    pub repeats: Option<NodeId>,
    /// Under `followed_by`, the waits that name one `any_of` or `all_of` here close together.
    pub rivals: Option<NodeId>,
    pub updates: Vec<CountUpdate>,
    pub guards: Vec<NodeId>,
    /// How long it stays open after the run's last event.
    pub timer: Option<Duration>,
    /// Whether it is for a greedy stage that has marked the run's wait for the end.
    pub holds_end: bool,
}

/// Where a run is after a stage has taken an event.
#[derive(Debug)]
pub struct Place {
    /// The stage that took the run's last event, or `None` for the empty run.
    pub stage: Option<NodeId>,
    /// Under `choose preferred`, these and their waits are in the order of preference.
    pub openings: Vec<Opening>,
    /// For each greedy stage, the waits for stages that it marks.
    pub marked: BTreeMap<NodeId, Vec<WaitId>>,
    /// Negations that the wait for the end escapes, by passing over an optional stage.
    pub escaped: Vec<NodeId>,
    /// The conditions that are tried here, each with the run's progress then. The empty run has none.
    pub tries: BTreeMap<Condition, BTreeSet<Option<Progress>>>,
    /// What is known of a run that completes here, if one can.
    pub ending: Option<Progress>,
}

/// Waits that open if all of some tests hold.
#[derive(Debug)]
pub struct Opening {
    pub tests: Vec<CountTest>,
    pub waits: Vec<WaitId>,
}

impl Wait {
    pub fn is_guarded(&self, outline: &Outline, by: Link) -> bool {
        self.guards.iter().any(|&guard| outline.nodes[guard].link == by)
    }
}

impl Place {
    pub fn waits(&self) -> impl Iterator<Item = WaitId> {
        self.openings.iter().flat_map(|opening| opening.waits.iter().copied())
    }
}

impl Opening {
    /// Whether no run opens both these waits and those of another opening.
    pub fn excludes(&self, later: &Self) -> bool {
        self.tests.iter().any(|test| later.tests.iter().any(|&other| test.excludes(other)))
    }
}

pub(super) fn find(outline: &Outline) -> (Table<WaitId, Wait>, Vec<Place>) {
    let (mut waits, mut known) = (Table::default(), HashMap::new());
    let stages = std::iter::once(None).chain(outline.takers().map(|(id, _)| Some(id)));
    let places = stages.map(|stage| {
        let mut walk = Walk { outline, found: Vec::new(), escaped: Vec::new() };
        match stage {
            _ if outline.prefers() => walk.in_order_of_preference(stage),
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
pub(super) struct Gathered {
    pub(super) tests: Vec<CountTest>,
    guards: Vec<NodeId>,
    /// How many of the guards came before the last optional stage that was passed over.
    escaped_guards: usize,
    marks: Vec<NodeId>,
    pub(super) progress: Option<Progress>,
}

/// A link, and the outermost `any_of` or `all_of` whose members share it.
#[derive(Clone, Copy)]
pub(super) struct Way {
    link: Link,
    choice: Option<NodeId>,
}

impl From<Link> for Way {
    fn from(link: Link) -> Self {
        Self { link, choice: None }
    }
}

pub(super) struct Found {
    pub(super) wait: Wait,
    pub(super) gathered: Gathered,
}

pub(super) struct Walk<'a> {
    pub(super) outline: &'a Outline,
    pub(super) found: Vec<Found>,
    escaped: Vec<NodeId>,
}

impl Walk<'_> {
    /// Opens the waits after `stage`, then those after each group that so has done a repeat.
    fn leave(&mut self, stage: NodeId) {
        let mut gathered = Gathered { progress: Some(Progress::at(stage)), ..Gathered::default() };
        for id in self.outline.outwards(stage) {
            self.repeat(id, &mut gathered);
            gathered.marks.extend(self.outline.nodes[id].greedy.then_some(id));
            self.other_members(id, &mut gathered);
            if !self.pass(self.outline.following(id), &mut gathered) {
                return;
            }
        }
        self.end(gathered);
    }

    fn repeat(&mut self, id: NodeId, gathered: &mut Gathered) {
        let outline = self.outline;
        let Some(repeat) = outline.nodes[id].repeat else { return };
        let mut again = gathered.clone();
        let forbids = |&next: &NodeId| outline.nodes[next].link == Link::NotFollowedBy;
        again.guards.extend(outline.following(id).filter(forbids));
        again
            .tests
            .extend(repeat.counter.zip(repeat.most).map(|(at, most)| CountTest::Below(at, most)));
        self.enter(id, repeat.link.into(), Entry { node: id, is_repeat: true }, &again);
        let counter = repeat.counter.filter(|_| repeat.least.greatest() > 1);
        gathered.tests.extend(counter.map(|counter| CountTest::AtLeast(counter, repeat.least)));
    }

    /// After a member of an `all_of`, opens the waits for those that it lacks.
    fn other_members(&mut self, done: NodeId, gathered: &mut Gathered) {
        let nodes = &self.outline.nodes;
        let Some(all_of) = nodes[done].flag.and(nodes[done].parent) else { return };
        let link = nodes[all_of].group().expect("a member is in a group").between;
        for member in self.outline.members(all_of).filter(|&member| member != done) {
            let mut towards = gathered.clone();
            towards.tests.extend(nodes[member].flag.map(CountTest::Lacks));
            towards.progress = towards.progress.map(|it| Progress { lacking: Some(member), ..it });
            let entry = Entry { node: member, is_repeat: false };
            self.enter(member, Way { link, choice: Some(all_of) }, entry, &towards);
        }
        let flags = self.outline.flags(all_of).into_iter();
        gathered.tests.extend(flags.map(|(counter, all)| CountTest::HasAll(counter, all)));
        gathered.progress = gathered.progress.map(|it| Progress { finished: Some(all_of), ..it });
    }

    pub(super) fn end(&mut self, mut gathered: Gathered) {
        let guards = gathered.guards.split_off(gathered.escaped_guards);
        self.escaped = std::mem::take(&mut gathered.guards);
        let timer = guards.iter().find_map(|&guard| self.outline.nodes[guard].timer);
        let marks = std::mem::take(&mut gathered.marks);
        for Found { wait, .. } in &mut self.found {
            wait.holds_end = wait.target.is_some_and(|target| marks.contains(&target));
        }
        let wait = Wait {
            target: None,
            link: Link::FollowedBy,
            repeats: None,
            rivals: None,
            updates: Vec::new(),
            guards,
            timer,
            holds_end: false,
        };
        self.found.push(Found { wait, gathered });
    }

    /// Opens waits from `first` on while the nodes are optional. True if that passes them all.
    fn pass(&mut self, first: Option<NodeId>, gathered: &mut Gathered) -> bool {
        for id in self.outline.onwards(first) {
            let node = &self.outline.nodes[id];
            if node.link.is_negation() {
                gathered.guards.push(id);
                continue;
            }
            self.enter(id, node.link.into(), Entry { node: id, is_repeat: false }, gathered);
            if !node.optional {
                return false;
            }
            gathered.escaped_guards = gathered.guards.len();
            gathered.marks.extend(node.greedy.then_some(id));
        }
        true
    }

    /// Opens the wait for a stage, or those for a group's first stages.
    fn enter(&mut self, id: NodeId, way: Way, entry: Entry, gathered: &Gathered) {
        let Some(group) = self.outline.nodes[id].group() else {
            return self.open(id, way, entry, gathered);
        };
        if group.kind != GroupKind::Sequence {
            let way = Way { choice: way.choice.or(Some(id)), ..way };
            return self.outline.members(id).for_each(|it| self.enter(it, way, entry, gathered));
        }
        let mut inside = gathered.clone();
        for part in self.outline.members(id) {
            let node = &self.outline.nodes[part];
            self.enter(
                part,
                if part == group.first { way } else { node.link.into() },
                entry,
                &inside,
            );
            if !node.optional {
                return;
            }
            inside.marks.extend(node.greedy.then_some(part));
        }
    }

    pub(super) fn open(&mut self, stage: NodeId, way: Way, entry: Entry, gathered: &Gathered) {
        let (node, repeats) = (&self.outline.nodes[stage], entry.is_repeat.then_some(entry.node));
        let mut wait = Wait {
            target: Some(stage),
            link: way.link,
            repeats,
            rivals: way.choice.filter(|_| way.link == Link::FollowedBy),
            updates: entry.updates(self.outline, stage),
            guards: gathered.guards.clone(),
            timer: if repeats == Some(stage) {
                node.repeat.and_then(|it| it.gap)
            } else {
                node.timer
            },
            holds_end: false,
        };
        if gathered.progress.is_none() {
            (wait.link, wait.rivals, wait.timer) = (Link::Begin, None, None);
        }
        self.found.push(Found { wait, gathered: gathered.clone() });
    }

    fn into_place(self, stage: Option<NodeId>, mut intern: impl FnMut(Wait) -> WaitId) -> Place {
        let (outline, escaped) = (self.outline, self.escaped);
        let mut place = Place {
            stage,
            openings: Vec::new(),
            marked: BTreeMap::new(),
            escaped,
            tries: BTreeMap::new(),
            ending: None,
        };
        for Found { wait, gathered: Gathered { tests, marks, progress, .. } } in self.found {
            let around = wait.target.into_iter().flat_map(|target| outline.outwards(target));
            let wheres = wait.target.iter().chain(&wait.guards).chain(&marks).copied();
            let untils =
                around.chain(marks.iter().copied()).filter(|&id| outline.nodes[id].has_until);
            for condition in wheres.map(Condition::Where).chain(untils.map(Condition::Until)) {
                place.tries.entry(condition).or_default().insert(progress);
            }
            if wait.target.is_none() {
                place.ending = progress;
            }

            let id = intern(wait);
            for mark in marks {
                place.marked.entry(mark).or_default().push(id);
            }
            match place.openings.last_mut() {
                Some(last) if last.tests == tests => last.waits.push(id),
                _ => place.openings.push(Opening { tests, waits: vec![id] }),
            }
        }
        place
    }
}
