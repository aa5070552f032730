//! The waits of a run, in words.

use cep_dsl::internal::automaton::Wait;
use cep_dsl::internal::model::{Duration, Id, NodeId};
use cep_dsl::internal::vocabulary::{Modifier, Nanos};
use cep_runtime::__private::prelude::Position;

use crate::machine::{Interpreter, Set};

/// The open waits of a position, each with its bit.
pub(super) fn open_waits<'a>(
    pattern: &'a Interpreter,
    position: &Position<Set>,
) -> Vec<(usize, &'a Wait)> {
    let region = pattern.source.region(position.place);
    let open = region.bits.waits.iter().filter(|(bit, _)| position.open.contains(bit.index()));
    open.map(|(bit, _)| (bit.index(), pattern.plan().wait(region, bit))).collect()
}

/// A wait as the pattern writes it.
pub(super) fn name_of(pattern: &Interpreter, wait: &Wait) -> String {
    let Some(stage) = wait.target.map(|stage| pattern.model().outline.name(stage)) else {
        let guards = wait.guards.iter().map(|&node| negation_name(pattern, node));
        return match Vec::from_iter(guards).join(" and ") {
            guards if guards.is_empty() => "the end".to_owned(),
            guards => format!("the end of {guards}"),
        };
    };
    if wait.repeats == wait.target {
        format!("another `{stage}`")
    } else {
        format!("`{} {stage}`", wait.link)
    }
}

pub(super) fn negation_name(pattern: &Interpreter, node: NodeId) -> String {
    let outline = &pattern.model().outline;
    format!("`{} {}`", outline.nodes[node].link, outline.name(node))
}

/// All that a run waits for. An end that only a greedy stage holds back is not worth a word.
pub(super) fn waits_in_words(pattern: &Interpreter, position: &Position<Set>) -> String {
    let waits = open_waits(pattern, position).into_iter().map(|(_, wait)| wait);
    let named = waits.filter(|wait| wait.target.is_some() || !wait.guards.is_empty());
    Vec::from_iter(named.map(|wait| name_of(pattern, wait))).join(" or ")
}

/// The timer of a single wait, as the pattern writes it.
pub(super) fn timer_of(pattern: &Interpreter, wait: &Wait) -> String {
    let word = match wait.target {
        Some(_) if wait.repeats == wait.target => Modifier::Gap,
        Some(stage) => pattern.model().outline.nodes[stage].timer_modifier(),
        None => Modifier::Within,
    };
    match wait.timer {
        Some(duration) => {
            format!("{} has passed since the run's last event", clause(pattern, word, duration))
        }
        None => "nothing holds it back any more".to_owned(),
    }
}

/// As in "`gap 5s`", and for a parameter with its value.
pub(super) fn clause(pattern: &Interpreter, word: Modifier, duration: Duration) -> String {
    let clause = format!("`{word} {}`", pattern.model().show_duration(duration));
    match duration {
        Duration::Literal(_) | Duration::Read { .. } => clause,
        Duration::Param(_) => {
            format!("{clause} ({})", Nanos(pattern.params.duration(duration).as_nanos()))
        }
    }
}
