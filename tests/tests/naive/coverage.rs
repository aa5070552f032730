//! Counts what the cases hold, so that the tests cannot go empty unnoticed.

use std::collections::BTreeMap;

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

#[derive(Debug, Default)]
pub struct Coverage {
    pub patterns: u32,
    scripts: u32,
    scripts_with_matches: u32,
    scripts_with_timeouts: u32,
    /// How many patterns with a match use each.
    operators: BTreeMap<&'static str, u32>,
}

impl Coverage {
    /// Takes the outputs of each script.
    pub fn add(&mut self, pattern: &Pattern, outputs: &[Vec<Report>]) {
        let with = |wanted: fn(&Report) -> bool| {
            outputs.iter().filter(|reports| reports.iter().any(wanted)).count() as u32
        };
        let with_matches = with(|it| matches!(it.outcome, Outcome::Match { .. }));
        self.patterns += 1;
        self.scripts += outputs.len() as u32;
        self.scripts_with_matches += with_matches;
        self.scripts_with_timeouts += with(|it| matches!(it.outcome, Outcome::Timeout { .. }));
        let text = pattern.to_string();
        for operator in OPERATORS {
            let counts = with_matches > 0 && text.contains(operator);
            *self.operators.entry(operator).or_default() += u32::from(counts);
        }
    }

    pub fn assert_lively(&self, scripts_per_pattern: u32) {
        assert!(self.scripts > self.patterns * scripts_per_pattern * 4 / 5, "{self:#?}");
        assert!(self.scripts_with_matches > self.scripts / 3, "{self:#?}");
        assert!(self.scripts_with_timeouts > self.scripts / 4, "{self:#?}");
    }

    pub fn assert_used(&self, operators: &[&str], patterns: u32) {
        assert!(operators.iter().all(|it| self.operators[it] >= patterns), "{self:#?}");
    }
}
