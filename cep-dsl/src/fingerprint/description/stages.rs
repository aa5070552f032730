//! Stages, groups and negations, and what the runtime has to know to change their counts.

use super::Describer;
use crate::automaton::Wait;
use crate::fingerprint::words;
use crate::model::{Condition, NodeId, Outline, Role};
use crate::vocabulary::Link;

/// The negations that a run meets when it leaves a node, up to a stage that it cannot pass over.
fn negations_after(outline: &Outline, node: NodeId) -> Vec<NodeId> {
    let later = outline.outwards(node).flat_map(|id| outline.onwards(outline.following(id)));
    let is_negation = |id: &NodeId| outline.nodes[*id].link.is_negation();
    later
        .take_while(|id| is_negation(id) || outline.nodes[*id].optional)
        .filter(is_negation)
        .collect()
}

impl Describer<'_> {
    pub(super) fn stages(&mut self) {
        let Self { pattern, schema, .. } = *self;
        let outline = &pattern.outline;
        for (id, node) in outline.nodes.iter() {
            let depth = (outline.outwards(id).count() - 1).to_string();
            let variant = outline.variant(id).map(|it| &schema.events[pattern.event].variants[it]);
            let variant = variant.map(|it| format!(": {}", it.name.text)).unwrap_or_default();
            let (keyword, body) = match &node.role {
                _ if node.link.is_negation() => ("negation", String::new()),
                Role::Stage(stage) => ("stage", format!(" {}{variant}", stage.name.text)),
                Role::Group(group) => {
                    let strict = if group.between == Link::Next { " consecutive" } else { "" };
                    ("group", format!(" {}(..){strict}", words::group(group.kind)))
                }
            };
            let greedy = if node.greedy { " greedy" } else { "" };
            let shape = format!("{}{body}{greedy}", words::link(node.link));
            let line = [keyword, outline.name(id), &depth, &shape];
            self.line(line.into_iter().chain(self.traits(id)));
            if let Some(repeat) = node.repeat {
                let most = repeat.most.map(|it| pattern.normal_count(it)).unwrap_or_default();
                let least = pattern.normal_count(repeat.least);
                self.line(["repeat", &least, &most, words::link(repeat.link)]);
            }
            for (keyword, timer) in
                [("timer", node.timer), ("gap", node.repeat.and_then(|it| it.gap))]
            {
                let Some(timer) = timer else { continue };
                let (length, read) = (self.length(timer), pattern.read_durations.get(&timer));
                let inputs = read.map(|it| self.inputs(&it.value)).unwrap_or_default();
                self.line([keyword, &length].into_iter().chain(inputs.iter().map(String::as_str)));
            }
            self.condition("where", pattern.conditions.get(&Condition::Where(id)));
            self.condition("until", pattern.conditions.get(&Condition::Until(id)));
        }
    }

    /// `docs/formats.md` says what each word means.
    fn traits(&self, id: NodeId) -> Vec<&'static str> {
        let (outline, automaton) = (&self.pattern.outline, &self.plan.automaton);
        let node = &outline.nodes[id];
        if node.link.is_negation() {
            return Vec::new();
        }
        let negations = negations_after(outline, id);
        let watches_repeat = |&it: &NodeId| {
            outline.following(id) == Some(it) && outline.nodes[it].link == Link::NotFollowedBy
        };
        let is_unwatched = !negations.iter().all(watches_repeat);

        let place = automaton.places.iter().filter(|it| it.stage == Some(id));
        let waits = place.flat_map(|it| it.waits()).map(|it| &automaton.waits[it]);
        let (repeats, exits): (Vec<&Wait>, Vec<&Wait>) =
            waits.partition(|it| it.repeats == Some(id));
        let are_strict = |waits: &[&Wait]| waits.iter().all(|it| it.link == Link::Next);
        let are_patient = |waits: &[&Wait]| {
            let around =
                waits.iter().filter_map(|it| it.target).flat_map(|it| outline.outwards(it));
            around.into_iter().all(|it| !outline.nodes[it].has_until)
                && waits.iter().all(|it| it.link != Link::Next)
        };
        let counts_alone = node.stage().is_some()
            && !repeats.is_empty()
            && outline.outwards(id).skip(1).all(|it| outline.nodes[it].repeat.is_none());
        let traits = [
            ("optional", node.optional),
            ("greedy", node.greedy),
            ("guarded", !negations.is_empty()),
            ("unwatched", is_unwatched),
            ("alike", self.plan.has_alike_runs(self.pattern, id)),
            ("may_repeat", counts_alone && (are_patient(&repeats) || are_strict(&exits))),
            (
                "may_leave",
                counts_alone && (are_strict(&repeats) || (are_patient(&exits) && !is_unwatched)),
            ),
        ];
        traits.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }
}
