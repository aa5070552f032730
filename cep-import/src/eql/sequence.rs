//! The stages of a `sequence`, with its missing events.
//!
//! Elasticsearch looks for a missing event strictly between the events around it. At an end of the
//! sequence, it looks as far as `maxspan` reaches from the other end.

use cep_dsl::internal::Diagnostic;
use cep_dsl::internal::vocabulary::Nanos;

use super::clauses::{Clause, Clauses};
use super::syntax::Query;
use crate::output::draft::{Draft, Part};
use crate::output::expr::{Expr, Operator};
use crate::output::literals;
use crate::output::names::Names;

pub fn write(
    query: &Query,
    Clauses { mut steps, until, .. }: Clauses<'_>,
    time: &str,
    names: &mut Names,
    draft: &mut Draft,
) -> Result<(), Diagnostic> {
    let first = check(query)?;
    let span = query.maxspan.map(|Nanos(span)| literals::duration(Nanos(span + 1)));
    if let Some(span) = &span {
        let why = "// `maxspan` includes its end, and `within` does not.";
        draft.settings.push(Part::new(format!("{why}\nwithin {span};"), query.span));
    }
    let events = events(query);
    if events > 1 {
        draft.settings.push(Part::new("choose newest;", query.span));
    }
    let ends_with_absence = steps.last().is_some_and(|last| last.step.is_missing);
    // `until` ends a sequence only between its events.
    if let Some(until) = until.filter(|_| events > 1) {
        if ends_with_absence {
            return Err(Diagnostic::error(
                until.origin(),
                "`until` beside a missing event at the end has no form in a pattern",
                "write it as a missing event between the other steps",
            ));
        }
        let word = if until.by.is_empty() { "" } else { " where" };
        let text = format!("until{}{word} {};", until.route(), until.condition);
        draft.paragraphs.push(vec![until.part(&text)]);
    }

    let windows = Vec::from_iter(steps.drain(..first));
    for window in &windows {
        let text =
            format!("window {} {}{}", window.name, span.as_deref().unwrap_or(""), window.tail());
        draft.paragraphs.push(vec![window.part(&text)]);
    }
    let came_before = came_before(&windows, &steps[0], time);
    spare_next_steps(&mut steps, names, draft);
    if ends_with_absence && !windows.is_empty() {
        // With missing events at both ends, only two that lie within one `maxspan` rule a match out.
        for last in steps.iter_mut().rev().take_while(|it| it.step.is_missing) {
            last.condition = Expr::all([last.condition.clone(), came_before.clone()]);
        }
    }
    super::add_stages(draft, (0..steps.len()).map(|at| stage(&steps, at)).collect());
    if !ends_with_absence && !windows.is_empty() {
        let why = "// No missing event came before the sequence, within `maxspan` of its end.";
        let text = format!("{why}\nhaving {};", came_before.not());
        draft.paragraphs.push(vec![Part::new(text, query.span)]);
    }
    Ok(())
}

/// The number of events in a match.
fn events(query: &Query) -> usize {
    query.steps.iter().filter(|it| !it.is_missing).map(|it| usize::from(it.runs)).sum()
}

/// Gives the position of the first step that takes an event.
fn check(query: &Query) -> Result<usize, Diagnostic> {
    let refuse = |span, message, help| Err(Diagnostic::error(span, message, help));
    let missing = query.steps.iter().find(|step| step.is_missing);
    if let Some(until) = query.until.as_ref().filter(|it| it.is_missing || it.runs > 1) {
        return refuse(until.span, "`until` takes one event that is there", "remove `!` or `runs`");
    }
    match (query.steps.iter().position(|step| !step.is_missing), missing) {
        (None, _) => {
            refuse(query.span, "all events of the sequence are missing", "add one without `!`")
        }
        (_, Some(step)) if query.maxspan.is_none() => refuse(
            step.span,
            "a missing event needs `maxspan`",
            "write as in `sequence with maxspan=1m`",
        ),
        (_, None) if events(query) < 2 => refuse(
            query.span,
            "a sequence needs two events",
            "for one, write the query without `[ ]`",
        ),
        (Some(first), _) => Ok(first),
    }
}

/// Whether a window has an event from before the start of the run.
fn came_before(windows: &[Clause<'_>], first: &Clause<'_>, time: &str) -> Expr {
    let times = |clause: &Clause<'_>| Expr::atom(format!("{}.{time}", clause.name));
    let start =
        if first.step.runs > 1 { Expr::call("first", [times(first)]) } else { times(first) };
    let oldest = windows.iter().map(|window| Expr::call("first", [times(window)]).present());
    Expr::any(oldest.map(|oldest| oldest.binary(Operator::Less, start.clone())))
}

/// The event that a step takes does not come before that step, though it may fit a missing event
/// there. A negation lets such an event through only if it completes the match.
fn spare_next_steps(steps: &mut [Clause<'_>], names: &mut Names, draft: &mut Draft) {
    for at in 1..steps.len() {
        let completes = at + 1 == steps.len() && steps[at].step.runs == 1;
        if steps[at].step.is_missing || !steps[at - 1].step.is_missing || completes {
            continue;
        }
        let (before, [next, ..]) = steps.split_at_mut(at) else { continue };
        if next.condition.as_truth().is_none() {
            let name = names.value(&format!("is {}", next.name), "test");
            let text = format!("let {name} = {};", next.condition);
            draft.paragraphs.push(vec![Part::new(text, next.origin())]);
            next.condition = Expr::atom(name);
        }
        for missing in before.iter_mut().rev().take_while(|it| it.step.is_missing) {
            let pairs = missing.by.iter().zip(&next.by).filter(|(own, other)| own != other);
            let same_key =
                pairs.map(|(own, other)| own.clone().binary(Operator::Equal, other.clone()));
            let is_taken = Expr::all([next.condition.clone()].into_iter().chain(same_key));
            missing.condition = Expr::all([missing.condition.clone(), is_taken.not()]);
        }
    }
}

fn stage(steps: &[Clause<'_>], at: usize) -> Part {
    let (clause, link) = (&steps[at], if at == 0 { "begin" } else { "followed_by" });
    let (name, runs, tail) = (&clause.name, clause.step.runs, clause.tail());
    clause.part(&match steps.get(at + 1) {
        _ if clause.step.is_missing => format!("not_followed_by {name}{tail}"),
        _ if runs == 1 => format!("{link} {name}{tail}"),
        // The group keeps the negation from guarding the repeats too.
        Some(next) if next.step.is_missing => format!("{link} (begin {name}{{{runs}}}{tail});"),
        _ => format!("{link} {name}{{{runs}}}{tail}"),
    })
}
