//! Warnings that need a pattern's plan: of what costs too much, and of what a join does to `skip`.

use crate::diagnostic::{Diagnostics, Warning};
use crate::model::Pattern;
use crate::plan::{Growth, Obstacle, Plan};
use crate::vocabulary::Skip;

pub fn check(pattern: &Pattern, plan: &Plan, allowed: &[Warning], diagnostics: &mut Diagnostics) {
    let mut warn = |warning, stage, message: String, help: String| {
        if !allowed.contains(&warning) {
            diagnostics.warn(warning, pattern.outline.nodes[stage].span, message, help);
        }
    };
    if let (Skip::PastLast | Skip::ToFirst(_) | Skip::ToLast(_), Some(stage)) =
        (plan.skip, plan.joined_wait(pattern))
    {
        let message = format!(
            "`{}` picks its run by a value, but a match drops the runs of every other value too",
            pattern.node_name(stage)
        );
        let help = "make the value part of the key: give each stage a `by`, as in `begin parent by pid; followed_by child by ppid;`";
        warn(Warning::SkipAcrossJoins, stage, message, help.to_owned());
    }
    // Runs that multiply have a warning of their own.
    if plan.automaton.multiplying_wait().is_some() {
        return;
    }
    let has_own_warning =
        |it: &Growth| matches!(it, Growth::Unshared(_, Obstacle::EscapedNegation));
    if let Some(growth) = plan.growth(pattern).into_iter().find(|it| !has_own_warning(it)) {
        let message = format!(
            "on a busy key this takes quadratic time: an event costs {}",
            growth.cost(pattern)
        );
        warn(Warning::QuadraticCost, growth.stage(), message, growth.cure(pattern));
    }
    if let Some(stage) = plan.overlapping_loop(pattern) {
        let name = pattern.node_name(stage);
        let message = format!(
            "the matches overlap in `{name}`, so the output grows far faster than the input"
        );
        let help = match pattern.outline.nodes[stage].greedy {
            true => "add `skip past_last;`",
            false => "add `skip past_last;`, and make the loop `greedy` for the longest stretch",
        };
        warn(Warning::OverlappingMatches, stage, message, help.to_owned());
    }
    if let Some(window) =
        plan.walked_window(pattern).filter(|_| !allowed.contains(&Warning::QuadraticCost))
    {
        let name = &pattern.windows[window].name;
        let message = format!(
            "on a busy key this takes quadratic time: an event costs a walk through the window `{name}`"
        );
        diagnostics.warn(
            Warning::QuadraticCost,
            name.span,
            message,
            "read parameters and tables outside its functions, or in the window's own `where`",
        );
    }
}
