//! Counts what the cases hold, so that the tests cannot go empty unnoticed.

use std::collections::BTreeMap;

use crate::compare::Checked;
use crate::patterns::Family;
use crate::patterns::tree::Pattern;
use crate::script::{Outcome, Report};

/// Text that shows an operator's use.
#[rustfmt::skip]
pub const OPERATORS: [&str; 36] = [
    "any_of", "all_of", "unless", "having", "begin (", " next ", "followed_by_any", "not_next",
    "not_followed_by", "consecutive", "combinations", "optional", "greedy", "until", "starts_within",
    "gap", "within pause", "gap pause", "to_next", "past_last", "to_first", "to_last", "out_of_order",
    "ties by", "distinct(", " in s", "(if ", "seconds(", "millis(", "sum((", "avg(", "prev(", "bound)",
    "(is Paid)", "cents", "halve(",
];

#[rustfmt::skip]
pub const LOOP_OPERATORS: [&str; 29] = [
    "unless", "having", " next ", "not_next", "not_followed_by", "consecutive", "greedy", "until", "gap",
    "starts_within", "skip none", "to_next", "past_last", "to_first", "to_last", "out_of_order", "prev(",
    "count(", "sum(", "min(", "max(", "distinct(", "first(", "last(", "avg(", "bound)", "||", "!(", ",}",
];

#[rustfmt::skip]
pub const JOIN_OPERATORS: [&str; 17] = [
    "unless", "having", "not_next", "not_followed_by", "followed_by_any", "skip none", "to_next",
    "past_last", "to_first", "to_last", "(size ==", "(name ==", "(rank ==", "(note ==", "(score ==",
    "+ bound)", "||",
];

#[derive(Debug, Default)]
pub struct Coverage {
    pub patterns: u32,
    scripts: u32,
    calls: usize,
    scripts_with_matches: u32,
    scripts_with_timeouts: u32,
    /// How many patterns with a match use each.
    operators: BTreeMap<&'static str, u32>,
}

impl Coverage {
    pub fn of(operators: &[&'static str]) -> Self {
        Self { operators: operators.iter().map(|&it| (it, 0)).collect(), ..Self::default() }
    }

    pub fn add(&mut self, pattern: &Pattern, scripts: &[Checked]) {
        let with = |wanted: fn(&Report) -> bool| {
            scripts.iter().filter(|script| script.reports.iter().any(wanted)).count() as u32
        };
        let with_matches = with(|it| matches!(it.outcome, Outcome::Match { .. }));
        self.patterns += 1;
        self.scripts += scripts.len() as u32;
        self.calls += scripts.iter().map(|script| script.calls).sum::<usize>();
        self.scripts_with_matches += with_matches;
        self.scripts_with_timeouts += with(|it| matches!(it.outcome, Outcome::Timeout { .. }));
        let text = pattern.to_string();
        for (operator, patterns) in &mut self.operators {
            *patterns += u32::from(with_matches > 0 && text.contains(operator));
        }
    }

    /// Scripts are seldom cut short, many give outputs, and each operator is in this many patterns.
    pub fn assert_lively(&self, family: Family, patterns: u32) {
        let calls = if family == Family::General { 14 } else { 80 };
        assert!(self.calls > self.scripts as usize * calls, "{self:#?}");
        assert!(self.scripts_with_matches > self.scripts / 3, "{self:#?}");
        assert!(self.scripts_with_timeouts > self.scripts / 4, "{self:#?}");
        assert!(self.operators.values().all(|&count| count >= patterns), "{self:#?}");
    }
}
