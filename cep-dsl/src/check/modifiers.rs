//! A stage's or group's count, modifiers and `until`. What cannot apply is reported and left out.

use super::nesting::Nesting;
use super::params::DeclaredParam;
use super::{Context, counts, durations};

use crate::model::{Count, Counter, Duration, Node, NodeId, Repeat, Role};
use crate::span::Spanned;
use crate::syntax::ast::{self, Element, WrittenModifier};
use crate::vocabulary::{GroupKind, Link, Modifier};

const ADD_COUNT: &str = "add a count such as `+` or `{2,}`, or remove this";

pub(super) fn apply(
    element: &Element,
    (id, node): (NodeId, &mut Node),
    around: &Nesting,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) {
    if let Some(count) = &element.count {
        apply_count(count, node, around.free, params, cx);
    }
    let mut earlier = Vec::new();
    for &WrittenModifier { modifier, ref duration, span } in &element.modifiers {
        if earlier.contains(&modifier) {
            cx.diagnostics.error(span, format!("`{modifier}` is given twice"), "remove one");
            continue;
        }
        if let Some((message, help)) = objection(modifier, &earlier, node, around) {
            cx.diagnostics.error(span, message, help);
        } else {
            let resolve = |it| match durations::is_read(it, params, cx) {
                true => Duration::Read { node: id, is_gap: modifier == Modifier::Gap },
                false => durations::resolve(it, ("limit", span), params, cx),
            };
            apply_modifier(modifier, duration.as_ref().map(resolve), node);
        }
        earlier.push(modifier);
    }
    let diagnostics = &mut *cx.diagnostics;
    let may_be_optional =
        around.kind == GroupKind::Sequence || (around.kind == GroupKind::AnyOf && around.prefers);
    if !may_be_optional && std::mem::take(&mut node.optional) {
        let help = match around.kind {
            GroupKind::AnyOf => "make the whole choice optional, as in `any_of ( .. )?`",
            _ => "each member happens once; put an optional stage before or after the `all_of`",
        };
        let message = format!("a member of `{}` cannot be optional", around.kind.keyword());
        diagnostics.error(node.span, message, help);
    }
    if let Some(until) = &element.until {
        node.has_until = node.repeat.is_some() || node.is_all_of();
        if node.link.is_negation() {
            diagnostics.error(until.span, "a negation takes no `until`", "remove it");
        } else if !node.has_until {
            diagnostics.error(until.span, "`until` needs a count that repeats", ADD_COUNT);
        }
    }
    if let (Some(by), None) = (&element.by, node.stage()) {
        diagnostics.error(by.span, "a group has no `by`", "put it on each stage inside it");
    }
    if let (Some(condition), None) = (&element.condition, node.stage()) {
        diagnostics.error(
            condition.span,
            "a group has no `where`",
            "put the condition on the stages inside it",
        );
    }
}

fn apply_count(
    count: &Spanned<ast::Count>,
    node: &mut Node,
    counter: Counter,
    params: &[DeclaredParam<'_>],
    cx: &mut Context<'_>,
) {
    let mut resolve = |bound| counts::resolve(bound, params, cx).unwrap_or(Count::of(2));
    let (least, mut most) = (resolve(&count.value.least), count.value.most.as_ref().map(resolve));
    let (diagnostics, [none, one]) = (&mut *cx.diagnostics, [0, 1].map(Count::of));
    if node.link.is_negation() {
        diagnostics.error(
            count.span,
            "a negation takes no count",
            "remove it: one forbidden event ends the run",
        );
        return;
    }
    if most == Some(none) && least == none {
        let help = "to forbid an event, use `not_next` or `not_followed_by`";
        diagnostics.error(count.span, "a count of 0 takes no event", help);
        most = None;
    } else if let Some(lower) = most.take_if(|most| most.greatest() < least.literal) {
        let (lower, least) = (lower.literal, least.literal);
        let help = format!("write `{{{lower},{least}}}`");
        diagnostics.error(count.span, "the least count is above the greatest", help);
    }
    node.optional = least == none;
    let least = least.at_least(one);
    let most = most.map(|most| most.at_least(least));
    if most != Some(one) {
        let counter = (least != one || most.is_some()).then_some(counter);
        node.repeat = Some(Repeat { least, most, link: Link::FollowedBy, gap: None, counter });
    }
}

fn objection(
    modifier: Modifier,
    earlier: &[Modifier],
    node: &Node,
    around: &Nesting,
) -> Option<(String, &'static str)> {
    use Modifier::*;
    let (repeats, is_group) = (node.repeat.is_some(), node.stage().is_none());
    let rival = earlier.iter().copied().find(|&earlier| {
        matches!(
            (earlier, modifier),
            (Consecutive | Greedy, Combinations) | (Combinations, Consecutive | Greedy)
        )
    });
    Some(match modifier {
        Within if node.link == Link::NotFollowedBy => return None,
        _ if node.link.is_negation() => (
            format!("a negation takes no `{modifier}`"),
            "remove it; only a last `not_followed_by` takes a modifier, and that is `within`",
        ),
        Reluctant if !around.prefers => (
            "`reluctant` needs the setting `choose preferred`".to_owned(),
            "add it; without it, every number of repeats is a match of its own",
        ),
        Reluctant if !repeats && !node.optional => (
            "`reluctant` needs a count that leaves a choice".to_owned(),
            "add one such as `?` or `+`, or remove this",
        ),
        Within if node.is_all_of() => (
            "an `all_of` takes no `within`".to_owned(),
            "use the setting `within`, or compare times in each member's `where`; a member's own `within` counts from the event before it",
        ),
        Greedy | Within | StartsWithin | Gap if is_group => (
            format!("a group takes no `{modifier}`"),
            "put it on a stage; a group takes only `optional`, `consecutive` and `combinations`",
        ),
        Within if repeats => (
            "`within` on a stage that repeats would read as a limit on the whole count".to_owned(),
            "use `starts_within` for its first event, `gap` between repeats, or the setting `within` for the whole match",
        ),
        Within if node.link == Link::Begin && !around.is_member_start(node) => (
            "a `begin` stage takes no `within`".to_owned(),
            "to limit the whole match, put `within` among the settings, before the stages",
        ),
        StartsWithin if !repeats => {
            ("`starts_within` needs a count that repeats".to_owned(), "write `within`")
        }
        Consecutive if !repeats && node.is_all_of() => return None,
        Consecutive | Combinations | Greedy | Gap if !repeats => {
            (format!("`{modifier}` needs a count that repeats"), ADD_COUNT)
        }
        _ => (format!("`{modifier}` cannot go with `{}`", rival?), "remove one"),
    })
}

fn apply_modifier(modifier: Modifier, duration: Option<Duration>, node: &mut Node) {
    if let (Modifier::Consecutive, Role::Group(group)) = (modifier, &mut node.role)
        && group.kind == GroupKind::AllOf
    {
        group.between = Link::Next;
    }
    match (modifier, &mut node.repeat) {
        (Modifier::Optional, _) => node.optional = true,
        (Modifier::Greedy, _) => node.greedy = true,
        (Modifier::Reluctant, _) => node.reluctant = true,
        (Modifier::Within | Modifier::StartsWithin, _) => node.timer = duration,
        (Modifier::Consecutive, Some(repeat)) => repeat.link = Link::Next,
        (Modifier::Combinations, Some(repeat)) => repeat.link = Link::FollowedByAny,
        (Modifier::Gap, Some(repeat)) => repeat.gap = duration,
        (_, None) => {}
    }
}
