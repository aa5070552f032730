//! A plan as text for people.

use std::fmt::{self, Display, Formatter};

use super::{Action, ConditionId, MarkBit, Place, Plan, Region, Rule, Test, WaitBit};
use crate::automaton::{CountTest, WaitId};
use crate::model::{Condition, Id, Pattern, Schema};
use crate::vocabulary::Link;

impl Plan {
    /// `pattern` is the one that it was made for.
    pub fn describe(&self, schema: &Schema, pattern: &Pattern) -> String {
        Printer { schema, pattern, plan: self }.to_string()
    }

    pub fn describe_wait(&self, pattern: &Pattern, id: WaitId) -> String {
        let wait = &self.automaton.waits[id];
        let target = match wait.target {
            None => "the end".to_owned(),
            Some(stage) if wait.link == Link::Begin => {
                format!("begin with {}", pattern.outline.name(stage))
            }
            Some(stage) => format!("{} {}", wait.link, pattern.outline.name(stage)),
        };
        let details = [
            wait.repeats.map(|node| format!("repeating {}", pattern.node_name(node))),
            wait.timer
                .map(|it| format!("at most {} after the last event", pattern.show_duration(it))),
            wait.holds_end.then(|| "holding back the end".to_owned()),
        ];
        let guards = wait
            .guards
            .iter()
            .map(|&id| format!("{} {}", pattern.outline.nodes[id].link, pattern.node_name(id)));
        join(std::iter::once(target).chain(details.into_iter().flatten()).chain(guards), ", ")
    }
}

struct Printer<'a> {
    schema: &'a Schema,
    pattern: &'a Pattern,
    plan: &'a Plan,
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "pattern {}", self.pattern.header.name)?;
        writeln!(out, "  strategy: {}", self.plan.strategy_name(self.pattern))?;
        writeln!(out, "  an event costs: {}", self.plan.cost(self.pattern))?;
        writeln!(out)?;
        writeln!(out, "  {}", self.pattern.show_settings(self.schema).join("; "))?;
        self.write_state(out)?;
        self.write_conditions(out)?;
        for (id, region) in self.plan.regions.iter() {
            writeln!(out)?;
            for place in self.plan.places.iter().filter(|place| place.region == id) {
                self.write_place(out, place)?;
            }
            self.write_region(out, region)?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    /// How a key is found and what its runs hold, as far as the pattern has any of that.
    fn write_state(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { schema, pattern, plan } = *self;
        if let Some(parts) = &plan.packed_key {
            let bits: u32 = parts.iter().map(|part| part.bits).sum();
            writeln!(out, "  the key is packed into {bits} bits")?;
        }
        let counters = (0..plan.slots.counters).map(|index| format!("repeats[{index}]"));
        let totals = plan.slots.totals.values().iter().map(|it| pattern.show_aggregate(schema, it));
        let timers = plan.timers.values().iter().map(|&timer| pattern.show_duration(timer));
        let routes = pattern.key.routes.iter().map(|(id, _)| pattern.show_route(schema, id));
        [
            ("an event goes to its keys", join(routes, "; ")),
            ("a run keeps", join(counters.chain(totals), ", ")),
            ("timers", join(timers, ", ")),
        ]
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .try_for_each(|(title, list)| writeln!(out, "  {title}: {list}"))
    }

    fn write_conditions(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (conditions, show) = (&self.plan.conditions, |it| self.pattern.show(self.schema, it));
        for (id, split) in conditions.splits.iter() {
            let fact = split
                .fact
                .map(|it| format!("once an event: {}", show(&conditions.facts[it].value)));
            let rest = split.rest.as_ref().map(|rest| format!("for each run: {}", show(rest)));
            let sides =
                split.join.map(|it| join(conditions.joins[it].of_run.iter().map(show), ", "));
            let found = sides.map(|sides| format!("runs are found by {sides}"));
            let parts = join(fact.into_iter().chain(found).chain(rest), "; ");
            let parts = if parts.is_empty() { "true" } else { &parts };
            writeln!(out, "  {} = {parts}", self.condition(id))?;
        }
        self.pattern.having.iter().try_for_each(|it| writeln!(out, "  having = {}", show(it)))?;
        let may_accept = self.plan.shared_loop().and_then(|shared| shared.may_accept.as_ref());
        may_accept
            .into_iter()
            .try_for_each(|it| writeln!(out, "  runs are searched if {}", show(it)))
    }

    fn write_place(&self, out: &mut Formatter<'_>, place: &Place) -> fmt::Result {
        let region = &self.plan.regions[place.region];
        let openings = place.openings.iter().map(|opening| {
            let marks = opening.marks.iter().map(|&it| format!(", mark {}", self.mark(region, it)));
            let tests =
                opening.tests.iter().map(|&test| format!(" if {}", count_test(test, self.pattern)));
            format!("open {}{}", waits(region, &opening.waits), join(marks.chain(tests), ""))
        });
        let at = match place.stage {
            Some(stage) => format!("after {}", self.pattern.outline.name(stage)),
            None => "at the start".to_owned(),
        };
        writeln!(out, "{at}: {}", join(openings, "; "))
    }

    fn write_region(&self, out: &mut Formatter<'_>, region: &Region) -> fmt::Result {
        for (bit, &wait) in region.bits.waits.iter() {
            let words = self.plan.describe_wait(self.pattern, wait);
            writeln!(out, "  {}: {words}", waits(region, &[bit]))?;
        }
        let sections = [
            ("an event", &region.rules.on_event),
            ("a deadline", &region.rules.on_deadline),
            ("any change to the run", &region.rules.on_change),
            ("the end of `within` or the input", &region.rules.on_close),
        ];
        for (occasion, rules) in sections {
            for rule in rules {
                writeln!(out, "  on {occasion}, {}", self.rule(region, rule))?;
            }
        }
        Ok(())
    }

    fn rule(&self, region: &Region, rule: &Rule) -> String {
        let tests = rule.when.iter().map(|test| match test {
            Test::AnyOpen(bits) => format!("{} open", waits(region, bits).replace('+', "|")),
            Test::NoneOpen(bits) => format!("{} closed", waits(region, bits)),
            Test::Marked(mark) => format!("marked {}", self.mark(region, *mark)),
            Test::Unmarked(mark) => format!("not marked {}", self.mark(region, *mark)),
            Test::Holds(condition) => self.condition(*condition),
            Test::Fails(condition) => format!("not {}", self.condition(*condition)),
            Test::Elapsed(timer) => {
                format!("{} elapsed", self.pattern.show_duration(self.plan.timers[*timer]))
            }
        });
        let actions = rule.then.iter().map(|action| match action {
            Action::Take(bit) => format!("{} takes", waits(region, &[*bit])),
            Action::Close(bits) => format!("close {}", waits(region, bits)),
            Action::Unmark(mark) => format!("unmark {}", self.mark(region, *mark)),
            Action::Forbid => "the run is over".to_owned(),
            Action::Complete => "complete".to_owned(),
            Action::If(rule) => format!("({})", self.rule(region, rule)),
        });
        format!("if {}: {}", join(tests, " and "), join(actions, ", "))
    }

    fn condition(&self, id: ConditionId) -> String {
        match self.plan.conditions.splits[id].condition {
            Condition::Unless => "unless".to_owned(),
            Condition::Where(node) => format!("{}.where", self.pattern.node_name(node)),
            Condition::Until(node) => format!("{}.until", self.pattern.node_name(node)),
        }
    }

    fn mark(&self, region: &Region, bit: MarkBit) -> String {
        region.bits.marks[bit].name(&self.pattern.outline)
    }
}

fn count_test(test: CountTest, pattern: &Pattern) -> String {
    let (counter, demand) = match test {
        CountTest::Below(counter, most) => (counter, format!("< {}", pattern.show_count(most))),
        CountTest::AtLeast(counter, least) => {
            (counter, format!(">= {}", pattern.show_count(least)))
        }
        CountTest::Lacks(flag) => (flag.counter, format!("lacks {:#b}", flag.bit)),
        CountTest::HasAll(counter, all) => (counter, format!("is {all:#b}")),
    };
    format!("repeats[{}] {demand}", counter.index())
}

/// A wait goes by its number in the whole pattern, as in generated code and in `cep graph`.
fn waits(region: &Region, bits: &[WaitBit]) -> String {
    join(bits.iter().map(|&bit| format!("w{}", region.bits.waits[bit].index())), "+")
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}
