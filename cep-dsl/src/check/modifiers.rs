//! A stage's or group's count, modifiers and `until`. What cannot apply is reported and left out.

use std::mem::discriminant;

use crate::diagnostic::Diagnostics;
use crate::model::{Counter, Node, Repeat};
use crate::span::Spanned;
use crate::syntax::ast::{Count, Element, Link, Modifier, Nanos};

const ADD_COUNT: &str = "add a count such as `+` or `{2,}`, or remove this";

/// `counter` is the first that no group around the node uses.
pub fn apply(element: &Element, node: &mut Node, counter: Counter, diagnostics: &mut Diagnostics) {
    if let Some(count) = element.count {
        apply_count(count, node, counter, diagnostics);
    }
    let mut earlier = Vec::new();
    for &Spanned { value: modifier, span } in &element.modifiers {
        if earlier.iter().any(|earlier| discriminant(earlier) == discriminant(&modifier)) {
            diagnostics.error(span, format!("`{modifier}` is given twice"), "remove one");
            continue;
        }
        match objection(modifier, &earlier, node) {
            Some((message, help)) => drop(diagnostics.error(span, message, help)),
            None => apply_modifier(modifier, node),
        }
        earlier.push(modifier);
    }
    if let Some(until) = &element.until {
        node.has_until = node.repeat.is_some();
        if node.link.is_negation() {
            diagnostics.error(until.span, "a negation takes no `until`", "remove it");
        } else if !node.has_until {
            diagnostics.error(until.span, "`until` needs a count that repeats", ADD_COUNT);
        }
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
    count: Spanned<Count>,
    node: &mut Node,
    counter: Counter,
    diagnostics: &mut Diagnostics,
) {
    let Count { least, mut most } = count.value;
    if node.link.is_negation() {
        diagnostics.error(
            count.span,
            "a negation takes no count",
            "remove it: one forbidden event ends the run",
        );
        return;
    }
    if most == Some(0) && least == 0 {
        let help = "to forbid an event, use `not_next` or `not_followed_by`";
        diagnostics.error(count.span, "a count of 0 takes no event", help);
        most = None;
    } else if let Some(lower) = most.take_if(|most| *most < least) {
        let help = format!("write `{{{lower},{least}}}`");
        diagnostics.error(count.span, "the least count is above the greatest", help);
    }
    node.optional = least == 0;
    if most != Some(1) {
        let counter = (least > 1 || most.is_some()).then_some(counter);
        node.repeat =
            Some(Repeat { least: least.max(1), most, link: Link::FollowedBy, gap: None, counter });
    }
}

fn objection(
    modifier: Modifier,
    earlier: &[Modifier],
    node: &Node,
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
        Within(Nanos(0)) | StartsWithin(Nanos(0)) | Gap(Nanos(0)) => (
            "a limit of 0 lets no event in".to_owned(),
            "a limit excludes its end; `1ns` admits only equal times",
        ),
        Within(_) if node.link == Link::NotFollowedBy => return None,
        _ if node.link.is_negation() => (
            format!("a negation takes no `{modifier}`"),
            "remove it; only a last `not_followed_by` takes a modifier, and that is `within`",
        ),
        Greedy | Within(_) | StartsWithin(_) | Gap(_) if is_group => (
            format!("a group takes no `{modifier}`"),
            "put it on a stage; a group takes only `optional`, `consecutive` and `combinations`",
        ),
        Within(_) if repeats => (
            "`within` on a stage that repeats would read as a limit on the whole count".to_owned(),
            "use `starts_within` for its first event, `gap` between repeats, or the setting `within` for the whole match",
        ),
        Within(_) if node.link == Link::Begin => (
            "a `begin` stage takes no `within`".to_owned(),
            "to limit the whole match, put `within` among the settings, before the stages",
        ),
        StartsWithin(_) if !repeats => {
            ("`starts_within` needs a count that repeats".to_owned(), "write `within`")
        }
        Consecutive | Combinations | Greedy | Gap(_) if !repeats => {
            (format!("`{modifier}` needs a count that repeats"), ADD_COUNT)
        }
        _ => (format!("`{modifier}` cannot go with `{}`", rival?), "remove one"),
    })
}

fn apply_modifier(modifier: Modifier, node: &mut Node) {
    match (modifier, &mut node.repeat) {
        (Modifier::Optional, _) => node.optional = true,
        (Modifier::Greedy, _) => node.greedy = true,
        (Modifier::Within(limit) | Modifier::StartsWithin(limit), _) => node.limit = Some(limit),
        (Modifier::Consecutive, Some(repeat)) => repeat.link = Link::Next,
        (Modifier::Combinations, Some(repeat)) => repeat.link = Link::FollowedByAny,
        (Modifier::Gap(gap), Some(repeat)) => repeat.gap = Some(gap),
        (_, None) => {}
    }
}
