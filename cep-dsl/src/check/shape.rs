//! Errors that show only in how the stages work together.

use super::Context;
use super::stages::Stages;
use crate::automaton::{Automaton, Place};
use crate::model::NodeId;
use crate::span::Span;
use crate::vocabulary::{GroupKind, Link, Modifier};

pub(super) fn check(
    stages: &Stages<'_>,
    automaton: &Automaton,
    has_within: bool,
    cx: &mut Context<'_>,
) {
    // After a guess, what looks wrong here may be the guess.
    if !stages.is_exact {
        return;
    }
    negation_timers(stages, cx);
    optional_greedy_ends(stages, automaton, cx);
    if !has_within {
        endless_absences(stages, automaton, cx);
    }
    for place in &automaton.places {
        double_waits(stages, automaton, place, cx);
    }
}

fn modifier_span(stages: &Stages<'_>, id: NodeId, wanted: Modifier) -> Span {
    let modifier = stages.elements[&id].modifiers.iter().find(|it| it.modifier == wanted);
    modifier.map_or(stages.outline.nodes[id].span, |modifier| modifier.span)
}

fn negation_timers(stages: &Stages<'_>, cx: &mut Context<'_>) {
    let outline = &stages.outline;
    let is_last = |id| {
        outline.kind_around(id) != GroupKind::AllOf
            && outline
                .onwards(outline.following(id))
                .all(|it| outline.nodes[it].link == Link::NotNext)
    };
    for (id, node) in outline.nodes.iter() {
        if node.link == Link::NotFollowedBy
            && node.timer.is_some()
            && !outline.outwards(id).all(is_last)
        {
            let span = modifier_span(stages, id, Modifier::Within);
            let help = "move it to the last `not_followed_by`, or to the stage that follows";
            cx.diagnostics.error(
                span,
                "only a `not_followed_by` that ends the pattern takes `within`",
                help,
            );
        }
    }
}

fn optional_greedy_ends(stages: &Stages<'_>, automaton: &Automaton, cx: &mut Context<'_>) {
    for id in automaton.last_stages() {
        let node = &stages.outline.nodes[id];
        if node.optional
            && node.greedy
            && node.repeat.is_some_and(|repeat| repeat.least.greatest() > 1)
        {
            cx.diagnostics.error(
                modifier_span(stages, id, Modifier::Greedy),
                "an optional `greedy` stage with a least count above 1 cannot end a pattern: it would discard a match for one that may never come",
                "remove `greedy` or `optional`, or make the least count 1",
            );
        }
    }
}

fn endless_absences(stages: &Stages<'_>, automaton: &Automaton, cx: &mut Context<'_>) {
    let nodes = &stages.outline.nodes;
    for end in
        automaton.waits.values().iter().filter(|wait| wait.target.is_none() && wait.timer.is_none())
    {
        if let Some(&guard) =
            end.guards.iter().rfind(|&&guard| nodes[guard].link == Link::NotFollowedBy)
        {
            let name = stages.outline.name(guard);
            cx.diagnostics.error(
                nodes[guard].span,
                format!(
                    "the pattern ends with the absence of `{name}`, but does not say for how long"
                ),
                format!("write `not_followed_by {name} within 10m`, or add the setting `within`"),
            );
        }
    }
}

fn double_waits(stages: &Stages<'_>, automaton: &Automaton, place: &Place, cx: &mut Context<'_>) {
    let mut seen = std::collections::BTreeMap::<NodeId, Vec<(usize, Option<NodeId>)>>::new();
    for (index, opening) in place.openings.iter().enumerate() {
        for wait in opening.waits.iter().map(|&wait| &automaton.waits[wait]) {
            let Some(target) = wait.target else { continue };
            let earlier = seen.entry(target).or_default();
            let mut doubles = earlier.iter().filter(|it| !place.openings[it.0].excludes(opening));
            if let Some(group) = doubles.find_map(|it| wait.repeats.into_iter().chain(it.1).min()) {
                let span = stages.elements[&group]
                    .count
                    .as_ref()
                    .map_or(stages.outline.nodes[group].span, |count| count.span);
                let name = stages.outline.name(target);
                cx.diagnostics.error(
                    span,
                    format!("a run could wait for `{name}` twice at once: inside this group, and to repeat the group"),
                    "remove one of the two counts, or give the group another stage that is required",
                );
            }
            earlier.push((index, wait.repeats));
        }
    }
}
