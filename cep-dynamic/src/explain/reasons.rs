//! Why a wait did or did not take an event, in words.

use cep_dsl::internal::automaton::{CountUpdate, Wait};
use cep_dsl::internal::model::{Condition, Duration, Expr, ExprKind, NodeId};
use cep_dsl::internal::plan::Cause;
use cep_dsl::internal::vocabulary::{Link, Logic, Modifier, Nanos};
use cep_runtime::__private::prelude::{Past, Position};

use super::reaction::open_waits;
use super::story::What;
use crate::machine::{Interpreter, Memory, Scope, Set};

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

fn negation_name(pattern: &Interpreter, node: NodeId) -> String {
    let outline = &pattern.model().outline;
    format!("`{} {}`", outline.nodes[node].link, outline.name(node))
}

/// All that a run waits for. An end that only a greedy stage holds back is not worth a word.
pub(super) fn waits_in_words(pattern: &Interpreter, position: &Position<Set>) -> String {
    let waits = open_waits(pattern, position).into_iter().map(|(_, wait)| wait);
    let telling = waits.filter(|wait| wait.target.is_some() || !wait.guards.is_empty());
    Vec::from_iter(telling.map(|wait| name_of(pattern, wait))).join(" or ")
}

/// The limit of a single wait, as the pattern writes it.
pub(super) fn limit_of(pattern: &Interpreter, wait: &Wait) -> String {
    let word = match wait.target {
        Some(_) if wait.repeats == wait.target => Modifier::Gap,
        Some(stage) => pattern.model().outline.nodes[stage].timer_modifier(),
        None => Modifier::Within,
    };
    match wait.timer {
        Some(limit) => {
            format!("{} has passed since the run's last event", clause(pattern, word, limit))
        }
        None => "nothing holds it back any more".to_owned(),
    }
}

/// As in "`gap 5s`", and for a parameter with its value.
pub(super) fn clause(pattern: &Interpreter, word: Modifier, limit: Duration) -> String {
    let clause = format!("`{word} {}`", pattern.model().show_duration(limit));
    match limit {
        Duration::Literal(_) => clause,
        Duration::Param(_) => format!("{clause} ({})", Nanos(pattern.duration(limit).as_nanos())),
    }
}

/// What becomes of a run that has completed.
pub(super) fn completion<'a>(
    pattern: &'a Interpreter,
    memory: &Memory,
    past: &Past<'a, Interpreter>,
) -> What {
    let scope = Scope::of_ending(pattern, memory, past);
    let failed = pattern.model().having.as_ref().filter(|having| !scope.holds(having));
    failed.map_or(What::Held, |having| {
        What::Refused(Reasons { pattern, scope }.deciding_part(having))
    })
}

fn is_between_members(wait: &Wait) -> bool {
    wait.updates.iter().any(|update| matches!(update, CountUpdate::Raise(_)))
}

/// One event as one run sees it.
pub(super) struct Reasons<'a, 'r> {
    pub(super) pattern: &'a Interpreter,
    pub(super) scope: Scope<'a, 'r>,
}

impl<'a> Reasons<'a, '_> {
    /// `closer` is the cause of the rule that closed the wait, if one did.
    pub(super) fn not_taken(&self, wait: &Wait, closer: Option<Cause>) -> String {
        let name = |stage| self.pattern.model().outline.name(stage);
        match (closer, wait.target) {
            (Some(Cause::Unless), _) => self.unless(),
            (Some(Cause::Until(node)), _) => self.until(node),
            (Some(Cause::Rival(rival)), Some(stage)) if !self.fits(stage) => {
                format!(
                    "{}, and the event fits its rival `{}`",
                    self.of(Condition::Where(stage)),
                    name(rival)
                )
            }
            (Some(Cause::Greedy(stage)), _) => {
                format!(
                    "the event fits the greedy stage `{}`: {}",
                    name(stage),
                    self.of(Condition::Where(stage))
                )
            }
            (Some(Cause::Fits(stage)), None) => {
                format!("the greedy stage `{}` takes the event", name(stage))
            }
            (_, None) => self.not_forbidden(wait),
            (_, Some(stage)) if self.fits(stage) => self.until(stage),
            (Some(Cause::Next), Some(stage)) if wait.link == Link::Next => {
                let word = if wait.repeats.is_some() || is_between_members(wait) {
                    "consecutive"
                } else {
                    "next"
                };
                format!(
                    "{}, and `{word}` allows no event between",
                    self.of(Condition::Where(stage))
                )
            }
            (_, Some(stage)) => self.of(Condition::Where(stage)),
        }
    }

    fn fits(&self, stage: NodeId) -> bool {
        self.scope.holds(self.condition(Condition::Where(stage)))
    }

    /// Why a rule with this cause ends the whole run, if it does.
    pub(super) fn veto(&self, cause: Cause) -> Option<String> {
        match cause {
            Cause::Unless => Some(self.unless()),
            Cause::Negation(node) => {
                let name = negation_name(self.pattern, node);
                Some(format!("{name} forbids the event: {}", self.of(Condition::Where(node))))
            }
            _ => None,
        }
    }

    fn unless(&self) -> String {
        format!("the pattern's `unless` holds: {}", self.of(Condition::Unless))
    }

    /// A `not_next` is left out, since it is tried on one event only.
    fn not_forbidden(&self, wait: &Wait) -> String {
        let nodes = &self.pattern.model().outline.nodes;
        let guards = wait.guards.iter().filter(|&&node| nodes[node].link == Link::NotFollowedBy);
        match Vec::from_iter(guards.map(|&node| self.of(Condition::Where(node)))).join(", and ") {
            parts if parts.is_empty() => "the event is not forbidden".to_owned(),
            parts => format!("the event is not forbidden, as {parts}"),
        }
    }

    fn until(&self, node: NodeId) -> String {
        format!(
            "the `until` of `{}` holds: {}",
            self.pattern.model().outline.name(node),
            self.of(Condition::Until(node))
        )
    }

    fn condition(&self, condition: Condition) -> &'a Expr {
        &self.pattern.model().conditions[&condition]
    }

    fn of(&self, condition: Condition) -> String {
        self.deciding_part(self.condition(condition))
    }

    /// Goes down to the terms that decide a condition, as `&&` and `||` would.
    fn deciding_part(&self, expr: &'a Expr) -> String {
        let holds = self.scope.holds(expr);
        match &expr.kind {
            ExprKind::Logic(logic, terms) => {
                let one_decides = holds == (*logic == Logic::Or);
                let deciding = terms.iter().filter(|term| self.scope.holds(term) == holds);
                let parts = deciding
                    .take(if one_decides { 1 } else { terms.len() })
                    .map(|term| self.deciding_part(term));
                Vec::from_iter(parts).join(", and ")
            }
            ExprKind::Literal(_) if holds => "its condition holds for every event".to_owned(),
            ExprKind::IsVariant(variant) => {
                let name = &self.pattern.event().variants[*variant].name;
                format!("the event is {}`{name}`", if holds { "" } else { "not " })
            }
            _ => {
                let (text, mut values) = (self.show(expr), Vec::new());
                self.gather_values(expr, &mut values);
                values.retain(|(name, _)| *name != text);
                let values =
                    Vec::from_iter(values.iter().map(|(name, value)| format!("{name} = {value}")));
                let values = if values.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", values.join(", "))
                };
                format!("`{text}` is {holds}{values}")
            }
        }
    }

    fn show(&self, expr: &Expr) -> String {
        self.pattern.model().show(self.pattern.schema(), expr)
    }

    /// The latest values that `x in stage.field` looks at, with their name.
    fn taken_values(&self, stage: NodeId, each: &'a Expr) -> (String, String) {
        const MOST_LISTED: usize = 8;
        let latest = self.scope.values(stage, each).take(MOST_LISTED + 1).enumerate();
        let shown = |(index, value): (_, crate::Value<'_>)| {
            if index < MOST_LISTED { value.to_string() } else { "…".to_owned() }
        };
        let mut listed = Vec::from_iter(latest.map(shown));
        listed.reverse();
        let name = format!("{}.{}", self.pattern.model().outline.name(stage), self.show(each));
        (name, format!("[{}]", listed.join(", ")))
    }

    /// What an expression reads, without the parts that its evaluation skips.
    fn gather_values(&self, expr: &'a Expr, values: &mut Vec<(String, String)>) {
        use ExprKind::*;
        let is_named = self.pattern.model().name_of(expr, None).is_some();
        match &expr.kind {
            _ if is_named => {}
            Logic(logic, terms) => {
                for term in terms {
                    self.gather_values(term, values);
                    if self.scope.holds(term) == (*logic == self::Logic::Or) {
                        break;
                    }
                }
            }
            OrElse(value, _) if self.scope.value(value) != crate::Value::None => {
                self.gather_values(value, values)
            }
            If(parts) => {
                self.gather_values(&parts[0], values);
                self.gather_values(self.scope.branch(parts), values);
            }
            Among(value, stage, each) => {
                self.gather_values(value, values);
                values.push(self.taken_values(*stage, each));
            }
            Mean(..) => {}
            _ => {
                expr.operands().into_iter().for_each(|operand| self.gather_values(operand, values))
            }
        }
        if is_named
            || matches!(
                expr.kind,
                Field(_) | Param(_) | Previous(_) | Aggregate(_) | Mean(..) | Call(..)
            )
        {
            let entry = (self.show(expr), self.scope.value(expr).to_string());
            if !values.contains(&entry) {
                values.push(entry);
            }
        }
    }
}
