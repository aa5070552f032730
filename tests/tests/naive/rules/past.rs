//! What a key has seen, whatever its runs do: "Windows".

use std::collections::BTreeMap;

use super::Rules;
use super::evaluate::Scope;
use super::routes::Visit;
use crate::patterns::tree::{Expr, Millis};
use crate::script::Event;

#[derive(Default)]
pub struct Past<'a> {
    pub visits: Vec<&'a Event>,
    /// For each window, the events that entered it since it was last emptied, however old.
    entered: BTreeMap<usize, Vec<&'a Event>>,
}

impl<'a> Past<'a> {
    pub const NONE: Self = Self { visits: Vec::new(), entered: BTreeMap::new() };

    pub fn add(&mut self, rules: Rules<'a>, visit: &Visit<'a>) {
        let event = visit.event;
        let holds = |condition: &Expr| Scope::of_event(rules, event).holds(condition);
        self.visits.push(event);
        for (index, window) in rules.pattern.windows.iter().enumerate() {
            if !visit.routes.contains(&&window.by[..]) {
                continue;
            }
            let entered = self.entered.entry(index).or_default();
            if window.until.as_ref().is_some_and(holds) {
                entered.clear();
            } else if window.variant.is_none_or(|variant| variant == event.variant)
                && window.condition.as_ref().is_none_or(holds)
            {
                entered.push(event);
            }
        }
    }

    pub fn window(&self, rules: Rules, index: usize, now: Millis) -> Vec<&'a Event> {
        let length = rules.length(&rules.pattern.windows[index].length);
        let entered = self.entered.get(&index).into_iter().flatten();
        entered.filter(|event| now < event.at + length).copied().collect()
    }

    /// The event `offset` visits before that at place `visit`, whose time is `time`.
    pub fn lag(
        &self,
        rules: Rules,
        visit: usize,
        time: Millis,
        offset: usize,
    ) -> Option<&'a Event> {
        let event = self.visits[visit.checked_sub(offset)?];
        let within = rules.pattern.within.as_ref();
        within.is_none_or(|within| time < event.at + rules.length(within)).then_some(event)
    }

    /// Whether an event at `now` could find anything in a window, or by `lag` if the pattern has that.
    pub fn is_needed(&self, rules: Rules, has_lag: bool, now: Millis) -> bool {
        (has_lag && self.lag(rules, self.visits.len(), now, 1).is_some())
            || (0..rules.pattern.windows.len()).any(|it| !self.window(rules, it, now).is_empty())
    }
}
