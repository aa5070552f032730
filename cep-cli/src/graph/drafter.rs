//! An automaton as nodes and edges. A run *proceeds* from the place after a stage to its waits, and
//! a wait *takes* or *ignores* an event.

use std::collections::{BTreeMap, BTreeSet};

use cep_dsl::internal::automaton::{Automaton, CountTest, Place, Wait, WaitId};
use cep_dsl::internal::model::{
    Condition, Counter, Duration, Expr, ExprKind, Flag, Id, NodeId, Over, Pattern, Schema, WindowId,
};
use cep_dsl::internal::vocabulary::{GroupKind, Link, Logic};

use super::drawing::{Drawing, Edge, Move, Node, Shape};
use super::folding::listing;
use crate::rules::Rule;

/// The plain members of a choice are drawn as one if there are more than this.
const MOST_DRAWN_MEMBERS: usize = 8;
const MOST_NAMED_GREEDY: usize = 3;

impl Drawing {
    /// `index` tells it from the other drawings.
    pub fn new(rule: &Rule, index: usize) -> Self {
        let (schema, pattern, automaton) = (rule.schema(), rule.pattern(), &rule.plan().automaton);
        let mut title = pattern.header.name.text.clone();
        title.extend(
            rule.feeder().map(|it| format!(", on the {} of {}", rule.event_name(), it.name())),
        );
        title.extend(
            pattern
                .settings
                .within
                .map(|within| format!(", within {}", pattern.show_duration(within))),
        );
        let drawing = Self { id: format!("p{index}"), title, nodes: Vec::new(), edges: Vec::new() };
        let (drawn, folded) = (BTreeSet::new(), folded_members(pattern));
        let mut drafter = Drafter { schema, pattern, automaton, drawing, drawn, folded };
        automaton.places.iter().for_each(|place| drafter.draw_place(place));
        drafter.draw_unless();
        pattern.windows.iter().for_each(|(id, _)| drop(drafter.window(id)));
        drafter.draw_emits();
        let families = drafter.families();
        drafter.drawing.merge(families);
        drafter.drawing.add_junctions();
        drafter.drawing
    }
}

struct Drafter<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    automaton: &'a Automaton,
    drawing: Drawing,
    drawn: BTreeSet<String>,
    /// For each stage that is drawn as one with its fellow members, their group.
    folded: BTreeMap<NodeId, NodeId>,
}

fn folded_members(pattern: &Pattern) -> BTreeMap<NodeId, NodeId> {
    let outline = &pattern.outline;
    let choices = outline
        .nodes
        .iter()
        .filter(|(_, it)| it.group().is_some_and(|it| it.kind != GroupKind::Sequence));
    let is_plain = |&id: &NodeId| {
        let node = &outline.nodes[id];
        node.stage().is_some() && node.repeat.is_none() && node.timer.is_none()
    };
    let members = choices
        .map(|(id, _)| Vec::from_iter(outline.members(id).filter(is_plain).map(|it| (it, id))));
    members.filter(|it| it.len() > MOST_DRAWN_MEMBERS).flatten().collect()
}

impl Drafter<'_> {
    /// The nodes that differ only in their folded member, with a label for them all.
    fn families(&self) -> Vec<(Vec<String>, Vec<String>)> {
        let id = |name: String| {
            Some(format!("{}_{name}", self.drawing.id)).filter(|it| self.drawn.contains(it))
        };
        let (mut places, mut waits) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (&stage, &group) in &self.folded {
            places
                .entry(group)
                .or_default()
                .extend(id(format!("s{}", stage.index())).zip(Some(self.name(stage))));
        }
        for (number, wait) in self.automaton.waits.iter() {
            let Some(group) = wait.target.and_then(|it| self.folded.get(&it)) else { continue };
            let kind = (group, wait.link.to_string(), &wait.guards, wait.repeats, wait.timer);
            waits.entry(kind).or_default().extend(id(format!("w{}", number.index())));
        }
        let places = places.into_values().map(|members| {
            let (ids, names): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            (ids, listing("took one of".to_owned(), &names))
        });
        let waits = waits.into_iter().filter(|it| !it.1.is_empty()).map(|((_, link, ..), ids)| {
            let first = self.drawing.nodes.iter().filter(|it| it.id == ids[0]);
            let heading = format!("{link} each of {} members", ids.len());
            let label = std::iter::once(heading)
                .chain(first.flat_map(|it| it.label[1..].to_vec()))
                .collect();
            (ids, label)
        });
        places.chain(waits).collect()
    }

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

    /// Where a run that completes goes: to the match, or first to `having` and `mute`.
    fn completion(&mut self) -> String {
        let matched = self.release();
        let Some(having) = &self.pattern.having else { return matched };
        let (node, is_new) = self.node("having", Shape::Wait, vec!["having".to_owned()]);
        if is_new {
            let over = self.outcome("over", "no match");
            self.edge(&node, &matched, Move::Proceed, self.lines(having));
            self.draw_reads(&node, [having]);
            self.edge(&node, &over, Move::Forbid, ["otherwise".to_owned()]);
        }
        node
    }

    fn release(&mut self) -> String {
        let matched = self.outcome("match", "match");
        let Some(mute) = self.pattern.show_mute() else { return matched };
        let (node, is_new) = self.node("mute", Shape::Wait, vec![mute]);
        if is_new {
            let muted = self.outcome("muted", "muted");
            self.edge(&node, &matched, Move::Proceed, ["if the key is not muted".to_owned()]);
            self.edge(&node, &muted, Move::Forbid, ["otherwise".to_owned()]);
        }
        node
    }

    fn window(&mut self, id: WindowId) -> String {
        let window = &self.pattern.windows[id];
        let length = self.pattern.show_duration(window.length);
        let mut label = vec![format!("window {} {length}", window.name)];
        label.extend(self.lines(&window.condition));
        label.extend(window.until.iter().map(|until| self.until(until)));
        self.node(&format!("window{}", id.index()), Shape::Window, label).0
    }

    fn draw_reads<'e>(&mut self, reader: &str, expressions: impl IntoIterator<Item = &'e Expr>) {
        let parts = expressions.into_iter().flat_map(Expr::parts);
        let windows = parts.filter_map(|part| match part.elsewhere()? {
            (Some(Over::Window(id)), _) => Some(id),
            _ => None,
        });
        for id in BTreeSet::from_iter(windows) {
            let window = self.window(id);
            self.edge(&window, reader, Move::Read, []);
        }
    }

    fn draw_emits(&mut self) {
        let (pattern, matched) = (self.pattern, self.outcome("match", "match"));
        self.draw_reads(&matched, pattern.emitted());
    }

    /// One edge stands for that from every wait.
    fn draw_unless(&mut self) {
        if let Some(veto) = self.pattern.outline.veto {
            let (node, _) =
                self.node("unless", Shape::Place, vec!["every run of the key".to_owned()]);
            let over = self.outcome("over", "no match");
            self.edge(
                &node,
                &over,
                Move::Forbid,
                [vec![veto.keyword().to_owned()], self.show(Condition::Unless)].concat(),
            );
            let pattern = self.pattern;
            self.draw_reads(&node, [&pattern.conditions[&Condition::Unless]]);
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
            Move::Read => "read",
        };
        let label = std::iter::once(word.to_owned()).chain(details).collect();
        self.drawing.edges.push(Edge { from: from.to_owned(), to: to.to_owned(), kind, label });
    }

    fn draw_place(&mut self, place: &Place) {
        let (from, automaton) = (self.place(place.stage), self.automaton);
        let is_end_held = place.waits().any(|id| automaton.waits[id].holds_end);
        let mut ranks =
            (self.pattern.outline.prefers() && place.waits().count() > 1).then_some(1..);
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
                details.extend(
                    ranks
                        .as_mut()
                        .and_then(Iterator::next)
                        .map(|rank| format!("preference {rank}")),
                );
                let marks = place.marked.iter().filter(|(_, marked)| marked.contains(&id));
                let marks = Vec::from_iter(marks.take(MOST_NAMED_GREEDY + 1));
                if marks.len() > MOST_NAMED_GREEDY {
                    details.push("yielding to the greedy stages that it passes".to_owned());
                } else {
                    details.extend(
                        marks.iter().map(|it| format!("yielding to greedy {}", self.name(*it.0))),
                    );
                }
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
        let conditions = &self.pattern.conditions;
        let untils = Vec::from_iter(untils.map(|node| &conditions[&Condition::Until(node)]));
        label.extend(untils.iter().map(|until| self.until(until)));
        let (node, is_new) = self.node(&format!("w{}", id.index()), Shape::Wait, label);
        if is_new {
            self.draw_moves(&node, wait);
            let tried = wait.target.iter().chain(&wait.guards);
            self.draw_reads(
                &node,
                tried.map(|&it| &conditions[&Condition::Where(it)]).chain(untils),
            );
        }
        node
    }

    fn draw_moves(&mut self, node: &str, wait: &Wait) {
        let link_of = |guard: NodeId| self.pattern.outline.nodes[guard].link;
        let has_deadline = wait.guards.iter().any(|&guard| link_of(guard) == Link::NotFollowedBy);
        let guards = wait.guards.iter().map(|&guard| {
            [
                vec![format!("{} {}", link_of(guard), self.name(guard))],
                self.show(Condition::Where(guard)),
            ]
            .concat()
        });
        for details in Vec::from_iter(guards) {
            let over = self.outcome("over", "no match");
            self.edge(node, &over, Move::Forbid, details);
        }
        let ignored = match wait.target {
            Some(stage) => {
                let taken = self.place(Some(stage));
                let mut lines = self.show(Condition::Where(stage));
                if self.folded.contains_key(&stage) {
                    lines = vec![format!("{}: {}", self.name(stage), lines.join(", "))];
                }
                self.edge(node, &taken, Move::Take, lines);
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
            CountTest::Lacks(flag) => match member(&|it| it == flag) {
                member if self.folded.contains_key(&member) => {
                    "if that member is missing".to_owned()
                }
                member => format!("if {} is missing", self.pattern.node_name(member)),
            },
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

    fn show(&self, condition: Condition) -> Vec<String> {
        self.lines(&self.pattern.conditions[&condition])
    }

    fn until(&self, condition: &Expr) -> String {
        format!("until {}", self.lines(condition).join(", "))
    }

    /// The compiler has made a `by` one term of the condition. It gets a line of its own.
    fn lines(&self, condition: &Expr) -> Vec<String> {
        let terms = match &condition.kind {
            ExprKind::Logic(Logic::And, terms) => &terms[..],
            _ => std::slice::from_ref(condition),
        };
        let (mut lines, mut others) = (Vec::new(), Vec::new());
        for term in terms {
            match term.kind {
                ExprKind::OnRoute(route) => lines.push(self.pattern.show_route(self.schema, route)),
                _ => others.push(term.clone()),
            }
        }
        let rest =
            if lines.is_empty() { Some(condition.clone()) } else { Expr::join(Logic::And, others) };
        lines.extend(rest.map(|it| self.shorten(&it)));
        lines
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
