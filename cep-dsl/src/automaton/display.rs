//! An automaton as text for people.

use std::fmt::{self, Write};

use super::{Action, CountTest, Facts, Mark, Place, Rule, Test, WaitId};
use crate::model::{Condition, Id, NodeId, Pattern, Schema};
use crate::syntax::ast::Link;

pub fn describe(schema: &Schema, pattern: &Pattern) -> String {
    let mut text = String::new();
    write_pattern(&mut text, schema, pattern).expect("writing to a string cannot fail");
    text
}

fn write_pattern(out: &mut String, schema: &Schema, pattern: &Pattern) -> fmt::Result {
    writeln!(out, "pattern {}", pattern.header.name)?;
    writeln!(out, "  {}", pattern.normal_settings(schema).join("; "))?;
    let facts = Facts::new(pattern);
    for (&condition, split) in &facts.conditions {
        let fact = split
            .fact
            .map(|fact| format!("once an event: {}", pattern.show(schema, &facts.facts[fact].1)));
        let rest =
            split.rest.as_ref().map(|rest| format!("for each run: {}", pattern.show(schema, rest)));
        let parts = join(fact.into_iter().chain(rest), "; ");
        writeln!(
            out,
            "  {} = {}",
            pattern.condition_name(condition),
            if parts.is_empty() { "true" } else { &parts }
        )?;
    }
    if let Some(having) = &pattern.having {
        writeln!(out, "  having = {}", pattern.show(schema, having))?;
    }
    for region in &pattern.automaton.regions {
        writeln!(out)?;
        for place in
            pattern.automaton.places.iter().filter(|place| region.places.contains(&place.stage))
        {
            write_place(out, pattern, place)?;
        }
        for &wait in &region.waits {
            writeln!(out, "  {}: {}", waits(&[wait]), pattern.describe_wait(wait))?;
        }
        let rules = &region.rules;
        let sections = [
            ("an event", &rules.on_event),
            ("a limit", &rules.on_limit),
            ("any change to the run", &rules.on_change),
            ("the end of the window or the input", &rules.on_close),
        ];
        for (occasion, rules) in sections {
            for rule in rules {
                writeln!(out, "  on {occasion}, {}", show_rule(pattern, rule))?;
            }
        }
    }
    Ok(())
}

fn write_place(out: &mut String, pattern: &Pattern, place: &Place) -> fmt::Result {
    let openings = place.openings.iter().map(|opening| {
        let marks =
            place.marks(&pattern.outline, &pattern.automaton.waits, opening.waits.iter().copied());
        let marks = marks.into_iter().map(|mark| format!(", mark {}", pattern.mark_name(mark)));
        let tests = opening.tests.iter().map(|test| match test {
            CountTest::Below(counter, most) => format!(" if repeats[{}] < {most}", counter.index()),
            CountTest::AtLeast(counter, least) => {
                format!(" if repeats[{}] >= {least}", counter.index())
            }
            CountTest::Lacks(flag) => {
                format!(" if repeats[{}] lacks {:#b}", flag.counter.index(), flag.bit)
            }
            CountTest::HasAll(counter, all) => {
                format!(" if repeats[{}] is {all:#b}", counter.index())
            }
        });
        format!("open {}{}{}", waits(&opening.waits), join(marks, ""), join(tests, ""))
    });
    let at = place.stage.map_or("at the start".to_owned(), |stage| {
        format!("after {}", pattern.outline.name(stage))
    });
    writeln!(out, "{at}: {}", join(openings, "; "))
}

fn show_rule(pattern: &Pattern, rule: &Rule) -> String {
    let tests = rule.when.iter().map(|test| match test {
        Test::AnyOpen(ids) => format!("{} open", waits(ids).replace('+', "|")),
        Test::NoneOpen(ids) => format!("{} closed", waits(ids)),
        Test::Marked(mark) => format!("marked {}", pattern.mark_name(*mark)),
        Test::Unmarked(mark) => format!("not marked {}", pattern.mark_name(*mark)),
        Test::Holds(condition) => pattern.condition_name(*condition),
        Test::Fails(condition) => format!("not {}", pattern.condition_name(*condition)),
        Test::Elapsed(limit) => format!("{} elapsed", pattern.show_limit(*limit)),
    });
    let actions = rule.then.iter().map(|action| match action {
        Action::Take(id) => format!("{} takes", waits(&[*id])),
        Action::Close(ids) => format!("close {}", waits(ids)),
        Action::Unmark(mark) => format!("unmark {}", pattern.mark_name(*mark)),
        Action::Forbid => "the run is over".to_owned(),
        Action::Complete => "complete".to_owned(),
        Action::If(rule) => format!("({})", show_rule(pattern, rule)),
    });
    format!("if {}: {}", join(tests, " and "), join(actions, ", "))
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

fn waits(ids: &[WaitId]) -> String {
    join(ids.iter().map(|id| format!("w{}", id.index())), "+")
}

impl Pattern {
    /// A stage's name, or a group as in `any_of(sms ..)`.
    pub fn node_name(&self, id: NodeId) -> String {
        let name = self.outline.name(id);
        match self.outline.nodes[id].group() {
            Some(group) => format!("{}({name} ..)", group.kind.keyword()),
            None => name.to_owned(),
        }
    }

    fn condition_name(&self, condition: Condition) -> String {
        match condition {
            Condition::Unless => "unless".to_owned(),
            Condition::Where(node) => format!("{}.where", self.node_name(node)),
            Condition::Until(node) => format!("{}.until", self.node_name(node)),
        }
    }

    pub fn mark_name(&self, mark: Mark) -> String {
        match mark {
            Mark::Fresh => "fresh".to_owned(),
            Mark::Greedy(stage) => format!("greedy_{}", self.outline.name(stage)),
        }
    }

    pub fn describe_wait(&self, id: WaitId) -> String {
        let wait = &self.automaton.waits[id];
        let target = match wait.target {
            None => "the end".to_owned(),
            Some(stage) if wait.link == Link::Begin => {
                format!("begin with {}", self.outline.name(stage))
            }
            Some(stage) => format!("{} {}", wait.link, self.outline.name(stage)),
        };
        let details = [
            wait.repeats.map(|node| format!("repeating {}", self.node_name(node))),
            wait.limit
                .map(|limit| format!("at most {} after the last event", self.show_limit(limit))),
            wait.holds_end.then(|| "holding back the end".to_owned()),
        ];
        let guards = wait
            .guards
            .iter()
            .map(|&id| format!("{} {}", self.outline.nodes[id].link, self.node_name(id)));
        join(std::iter::once(target).chain(details.into_iter().flatten()).chain(guards), ", ")
    }
}
