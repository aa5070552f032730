//! Why a wait did or did not take an event, in words.

use cep_dsl::internal::automaton::{CountUpdate, Wait};
use cep_dsl::internal::model::{self, Condition, Expr, ExprKind, NodeId, Over};
use cep_dsl::internal::plan::Cause;
use cep_dsl::internal::vocabulary::{Link, Logic};
use cep_runtime::__private::prelude::{Past, Recent};

use super::inspector::Inspector;
use super::story::What;
use super::waits::negation_name;
use crate::machine::Interpreter;
use crate::memory::Memory;

/// What becomes of a run that has completed.
pub(super) fn completion(
    pattern: &Interpreter,
    memory: &Memory,
    past: Past<'_, Interpreter>,
    recent: Recent<'_, Interpreter>,
) -> What {
    let run = Inspector::of_ending(pattern, memory, past, recent);
    let failed = pattern.model().having.as_ref().filter(|having| !run.holds(having));
    failed
        .map_or(What::Held, |having| What::Refused(Reasons { pattern, run }.deciding_part(having)))
}

fn is_between_members(wait: &Wait) -> bool {
    wait.updates.iter().any(|update| matches!(update, CountUpdate::Raise(_)))
}

/// One event as one run sees it.
pub(super) struct Reasons<'a> {
    pub(super) pattern: &'a Interpreter,
    pub(super) run: Inspector<'a>,
}

impl<'a> Reasons<'a> {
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
        self.run.holds(self.condition(Condition::Where(stage)))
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
        let word = self.pattern.model().outline.veto.map_or("", |it| it.keyword());
        format!("the pattern's `{word}` holds: {}", self.of(Condition::Unless))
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
    pub(super) fn deciding_part(&self, expr: &'a Expr) -> String {
        let holds = self.run.holds(expr);
        match &expr.kind {
            ExprKind::Logic(logic, terms) => {
                let one_decides = holds == (*logic == Logic::Or);
                let deciding = terms.iter().filter(|term| self.run.holds(term) == holds);
                let parts = deciding
                    .take(if one_decides { 1 } else { terms.len() })
                    .map(|term| self.deciding_part(term));
                Vec::from_iter(parts).join(", and ")
            }
            ExprKind::Literal(_) if holds => "its condition holds for every event".to_owned(),
            ExprKind::OnRoute(route) => {
                let by = self.pattern.model().show_route(self.pattern.schema(), *route);
                format!("the event {} this key `{by}`", if holds { "has" } else { "does not have" })
            }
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
    fn taken_values(&self, over: Over, each: &'a Expr) -> (String, String) {
        const MOST_LISTED: usize = 8;
        let latest = self.run.show_latest(over, each, MOST_LISTED + 1).into_iter().enumerate();
        let shown = |(index, value)| if index < MOST_LISTED { value } else { "…".to_owned() };
        let mut listed = Vec::from_iter(latest.map(shown));
        listed.reverse();
        let name = format!("{}.{}", self.pattern.model().name_over(over), self.show(each));
        (name, format!("[{}]", listed.join(", ")))
    }

    /// What the test of an `any` or `all` reads that is the same for each element. A part that an
    /// element may guard is left out, as it need not have a value.
    fn gather_beside_variables(&self, test: &'a Expr, values: &mut Vec<(String, String)>) {
        use ExprKind::*;
        if !test.all_parts().any(|part| matches!(part.kind, Variable(_))) {
            return self.gather_values(test, values);
        }
        let has_guard =
            matches!(test.kind, Logic(..) | If(_) | Trying(_) | OrElse(..) | Quantified(..));
        let unguarded = test.operands().into_iter().take(if has_guard { 1 } else { usize::MAX });
        unguarded.for_each(|operand| self.gather_beside_variables(operand, values));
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
                    if self.run.holds(term) == (*logic == self::Logic::Or) {
                        break;
                    }
                }
            }
            OrElse(value, _) if self.run.is_present(value) => self.gather_values(value, values),
            If(parts) | Trying(parts) => {
                let [test, then, otherwise] = &**parts;
                self.gather_values(test, values);
                self.gather_values(if self.run.holds(test) { then } else { otherwise }, values);
            }
            Among(value, stage, each) => {
                self.gather_values(value, values);
                values.push(self.taken_values(*stage, each));
            }
            Mean(..) => {}
            Quantified(_, list, _, test) => {
                self.gather_values(list, values);
                self.gather_beside_variables(test, values);
            }
            _ => {
                expr.operands().into_iter().for_each(|operand| self.gather_values(operand, values))
            }
        }
        if is_named
            || matches!(
                expr.kind,
                Field(_)
                    | Param(_)
                    | Previous(_)
                    | Aggregate(_)
                    | Mean(..)
                    | Call(..)
                    | Windowed(_)
                    | At(..)
                    | Entry(..)
                    | Length(_)
                    | Builtin(model::Builtin::Hour | model::Builtin::Weekday, _)
            )
        {
            let entry = (self.show(expr), self.run.show(expr));
            if !values.contains(&entry) {
                values.push(entry);
            }
        }
    }
}
