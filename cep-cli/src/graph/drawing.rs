//! An automaton as nodes and edges. A run *proceeds* from the place after a stage to its waits, and
//! a wait *takes* or *ignores* an event.

use std::collections::BTreeSet;

use cep_dsl::internal::automaton::{Automaton, CountTest, Place, Wait, WaitId};
use cep_dsl::internal::model::{
    Condition, Counter, Duration, Expr, Flag, Id, NodeId, Pattern, Schema,
};
use cep_dsl::internal::vocabulary::Link;

/// Labels are lists of lines of plain text. Ids are plain words that no other drawing has.
pub struct Drawing {
    pub id: String,
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub id: String,
    pub shape: Shape,
    pub label: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Place,
    Wait,
    Outcome,
}

pub struct Edge {
    pub from: String,
    pub to: String,
    pub kind: Move,
    pub label: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Move {
    Take,
    Ignore,
    Proceed,
    Forbid,
}

impl Drawing {
    /// `index` tells it from the other drawings.
    pub fn new(schema: &Schema, pattern: &Pattern, automaton: &Automaton, index: usize) -> Self {
        let mut title = pattern.header.name.text.clone();
        title.extend(
            pattern
                .settings
                .within
                .map(|within| format!(", within {}", pattern.show_duration(within))),
        );
        let drawing = Self { id: format!("p{index}"), title, nodes: Vec::new(), edges: Vec::new() };
        let mut drafter = Drafter { schema, pattern, automaton, drawing, drawn: BTreeSet::new() };
        automaton.places.iter().for_each(|place| drafter.draw_place(place));
        drafter.draw_unless();
        drafter.drawing
    }
}

struct Drafter<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    automaton: &'a Automaton,
    drawing: Drawing,
    drawn: BTreeSet<String>,
}

impl Drafter<'_> {
    /// Gives the node's id, and whether it is new.
    fn node(&mut self, name: &str, shape: Shape, label: Vec<String>) -> (String, bool) {
        let id = format!("{}_{name}", self.drawing.id);
        let is_new = self.drawn.insert(id.clone());
        if is_new {
            self.drawing.nodes.push(Node { id: id.clone(), shape, label });
        }
        (id, is_new)
    }

    fn outcome(&mut self, name: &str, label: &str) -> String {
        self.node(name, Shape::Outcome, vec![label.to_owned()]).0
    }

    /// Where a run that completes goes: to the match, or first to `having`.
    fn completion(&mut self) -> String {
        let matched = self.outcome("match", "match");
        let Some(having) = &self.pattern.having else { return matched };
        let (node, is_new) = self.node("having", Shape::Wait, vec!["having".to_owned()]);
        if is_new {
            let over = self.outcome("over", "no match");
            self.edge(&node, &matched, Move::Proceed, [self.shorten(having)]);
            self.edge(&node, &over, Move::Forbid, ["otherwise".to_owned()]);
        }
        node
    }

    /// One edge stands for that from every wait.
    fn draw_unless(&mut self) {
        if self.pattern.outline.has_unless {
            let (node, _) =
                self.node("unless", Shape::Place, vec!["every run of the key".to_owned()]);
            let over = self.outcome("over", "no match");
            self.edge(
                &node,
                &over,
                Move::Forbid,
                ["unless".to_owned(), self.show(Condition::Unless)],
            );
        }
    }

    fn place(&mut self, stage: Option<NodeId>) -> String {
        let (name, label) = match stage {
            Some(id) => (format!("s{}", id.index()), format!("took {}", self.name(id))),
            None => ("start".to_owned(), "start".to_owned()),
        };
        self.node(&name, Shape::Place, vec![label]).0
    }

    fn edge(
        &mut self,
        from: &str,
        to: &str,
        kind: Move,
        details: impl IntoIterator<Item = String>,
    ) {
        let word = match kind {
            Move::Take => "take",
            Move::Ignore => "ignore",
            Move::Proceed => "proceed",
            Move::Forbid => "forbid",
        };
        let label = std::iter::once(word.to_owned()).chain(details).collect();
        self.drawing.edges.push(Edge { from: from.to_owned(), to: to.to_owned(), kind, label });
    }

    fn draw_place(&mut self, place: &Place) {
        let (from, automaton) = (self.place(place.stage), self.automaton);
        let is_end_held = place.waits().any(|id| automaton.waits[id].holds_end);
        for opening in &place.openings {
            for &id in &opening.waits {
                let wait = &automaton.waits[id];
                let to = match wait.target.is_none() && wait.guards.is_empty() {
                    true => self.completion(),
                    false => self.draw_wait(id, wait),
                };
                let mut details =
                    Vec::from_iter(opening.tests.iter().map(|&test| self.count_test(place, test)));
                details.dedup();
                let marks = place.marked.iter().filter(|(_, marked)| marked.contains(&id));
                details
                    .extend(marks.map(|(&it, _)| format!("yielding to greedy {}", self.name(it))));
                if wait.target.is_none() && is_end_held {
                    details.push("once the greedy stage can take no more".to_owned());
                }
                self.edge(&from, &to, Move::Proceed, details);
            }
        }
    }

    fn draw_wait(&mut self, id: WaitId, wait: &Wait) -> String {
        let outline = &self.pattern.outline;
        let mut label = vec![match wait.target {
            None => "wait for the end".to_owned(),
            Some(stage) if wait.repeats == wait.target => format!("another {}", self.name(stage)),
            Some(stage) => format!("{} {}", wait.link, self.name(stage)),
        }];
        label.extend(wait.timer.map(|timer| match (timer, self.pattern.show_duration(timer)) {
            (Duration::Literal(_) | Duration::Read { .. }, length) => {
                format!("for less than {length}")
            }
            (Duration::Param(_), name) => format!("for less than the param {name}"),
        }));
        label.extend(wait.rivals.and_then(|choice| outline.nodes[choice].group()).map(|choice| {
            format!("closes when any open member of its {} fits", choice.kind.keyword())
        }));
        let around = wait.target.into_iter().flat_map(|stage| outline.outwards(stage));
        let untils = around.filter(|&node| outline.nodes[node].has_until);
        label.extend(untils.map(|node| format!("until {}", self.show(Condition::Until(node)))));
        let (node, is_new) = self.node(&format!("w{}", id.index()), Shape::Wait, label);
        if is_new {
            self.draw_moves(&node, wait);
        }
        node
    }

    fn draw_moves(&mut self, node: &str, wait: &Wait) {
        let link_of = |guard: NodeId| self.pattern.outline.nodes[guard].link;
        let has_deadline = wait.guards.iter().any(|&guard| link_of(guard) == Link::NotFollowedBy);
        let guards = wait.guards.iter().map(|&guard| {
            [format!("{} {}", link_of(guard), self.name(guard)), self.show(Condition::Where(guard))]
        });
        for details in Vec::from_iter(guards) {
            let over = self.outcome("over", "no match");
            self.edge(node, &over, Move::Forbid, details);
        }
        let ignored = match wait.target {
            Some(stage) => {
                let taken = self.place(Some(stage));
                self.edge(node, &taken, Move::Take, [self.show(Condition::Where(stage))]);
                match wait.link {
                    Link::FollowedBy => Some("other events"),
                    Link::FollowedByAny => Some("any event"),
                    _ => None,
                }
            }
            None => {
                let when = if has_deadline { "at the deadline" } else { "on the next event" };
                let matched = self.completion();
                self.edge(node, &matched, Move::Proceed, [when.to_owned()]);
                has_deadline.then_some("other events")
            }
        };
        if let Some(events) = ignored {
            self.edge(node, node, Move::Ignore, [events.to_owned()]);
        }
    }

    fn count_test(&self, place: &Place, test: CountTest) -> String {
        let outline = &self.pattern.outline;
        let around = || place.stage.into_iter().flat_map(|stage| outline.outwards(stage));
        let counted = |counter: Counter| {
            let node = around().find(|&id| outline.nodes[id].counter() == Some(counter));
            self.pattern.node_name(node.expect("a test is of a count around its place"))
        };
        let member = |wanted: &dyn Fn(Flag) -> bool| {
            let mut members = around().flat_map(|id| outline.members(id));
            let member = members.find(|&id| outline.nodes[id].flag.is_some_and(wanted));
            member.expect("a test is of an `all_of` around its place")
        };
        match test {
            CountTest::Below(counter, most) => {
                format!("if fewer than {} × {}", self.pattern.show_count(most), counted(counter))
            }
            CountTest::AtLeast(counter, least) => {
                format!("if at least {} × {}", self.pattern.show_count(least), counted(counter))
            }
            CountTest::Lacks(flag) => {
                format!("if {} is missing", self.pattern.node_name(member(&|it| it == flag)))
            }
            CountTest::HasAll(counter, _) => {
                let all_of = outline.nodes[member(&|it| it.counter == counter)].parent;
                format!(
                    "if {} is complete",
                    self.pattern.node_name(all_of.expect("a member is in a group"))
                )
            }
        }
    }

    fn name(&self, node: NodeId) -> &str {
        self.pattern.outline.name(node)
    }

    fn show(&self, condition: Condition) -> String {
        self.shorten(&self.pattern.conditions[&condition])
    }

    /// Graphviz cannot lay out a very wide label.
    fn shorten(&self, condition: &Expr) -> String {
        const MOST_CHARS: usize = 200;
        let text = self.pattern.show(self.schema, condition);
        match text.char_indices().nth(MOST_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None if text == "true" => "any event".to_owned(),
            None => text,
        }
    }
}
