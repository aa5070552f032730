//! Counts what the cases hold, so that the tests cannot go empty unnoticed.

use std::collections::BTreeMap;

use crate::compare::Checked;
use crate::outputs::{Answer, Outcome, Report};
use crate::patterns::Family;
use crate::patterns::tree::Pattern;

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

#[rustfmt::skip]
pub const MIXED_OPERATORS: [&str; 38] = [
    "window w0 ", "window w0:", "window w2", "ms until", "count(w", "sum(w", "avg(w", "min(w", "max(w",
    "first(w", "last(w", "distinct(w", " in w", "collect(w", "collect(s", ", 2)", "lag(size)",
    "lag(size, ", "mute ", "renewed", "mute pause", " by ", "key (", "lower(", " in names", "quotas[",
    "{times", "within (", "gap (", "emit on timeout", "unless", "having",
    "skip none", "to_next", "past_last", "to_first", "to_last", "out_of_order",
];

#[rustfmt::skip]
pub const SUBSET_OPERATORS: [&str; 18] = [
    "\n    until (", "until by", "count(u", "count(run.", "sum(u", "first(u", "last(run", "distinct(u", " in u",
    " in run", "collect(u", "? <", "?)", " desc", "any_of", "all_of", "greedy", "not_followed_by",
];

#[rustfmt::skip]
pub const PREFERRED_OPERATORS: [&str; 26] = [
    "any_of", "all_of", "begin (", "reluctant", "? reluctant", "having", "unless", "\n    until ", ") until",
    "within", "past_last", "to_first", "to_last", " by ", "mute ", "(w0.", "lag(", "prev(", "sum(s",
    "distinct(s", " in s", "last(u", "first(run", "bound)", "{times", " in names",
];

#[derive(Debug, Default)]
pub struct Coverage {
    pub patterns: u32,
    scripts: u32,
    calls: usize,
    scripts_with_matches: u32,
    scripts_with_timeouts: u32,
    scripts_with_muted: u32,
    scripts_with_keyless: u32,
    scripts_with_losses: u32,
    /// Time passes until no key is remembered, before the input ends.
    scripts_that_forget: u32,
    /// How many patterns with a match use each.
    operators: BTreeMap<&'static str, u32>,
}

impl Coverage {
    pub fn of(operators: &[&'static str]) -> Self {
        Self { operators: operators.iter().map(|&it| (it, 0)).collect(), ..Self::default() }
    }

    pub fn add(&mut self, pattern: &Pattern, scripts: &[Checked]) {
        let with = |wanted: fn(&Answer) -> bool| {
            scripts.iter().filter(|script| script.outputs.iter().any(wanted)).count() as u32
        };
        let with_matches = with(|answer| answer.counts.matches > 0);
        self.patterns += 1;
        self.scripts += scripts.len() as u32;
        self.calls += scripts.iter().map(|script| script.calls).sum::<usize>();
        self.scripts_with_matches += with_matches;
        self.scripts_with_timeouts += with(|answer| answer.reports.iter().any(is_timeout));
        self.scripts_with_muted += with(|answer| answer.counts.muted > 0);
        self.scripts_with_keyless += with(|answer| answer.counts.keyless > 0);
        self.scripts_with_losses += with(Answer::has_loss);
        self.scripts_that_forget += scripts.iter().filter(|it| forgets(&it.outputs)).count() as u32;
        let text = pattern.to_string();
        for (operator, patterns) in &mut self.operators {
            *patterns += u32::from(with_matches > 0 && text.contains(operator));
        }
    }

    /// Scripts are seldom cut short, many give outputs, and each operator is in this many patterns.
    pub fn assert_lively(&self, family: Family, patterns: u32) {
        let calls = match family {
            Family::Subsets | Family::Newest => 50,
            _ if family.has_long_streams() => 80,
            _ => 14,
        };
        assert!(self.calls > self.scripts as usize * calls, "{self:#?}");
        let rarity = if matches!(family, Family::Subsets | Family::Newest) { 5 } else { 3 };
        assert!(self.scripts_with_matches > self.scripts / rarity, "{self:#?}");
        let can_time_out = !family.is_preferred();
        assert!(!can_time_out || self.scripts_with_timeouts > self.scripts / 4, "{self:#?}");
        assert!(self.operators.values().all(|&count| count >= patterns), "{self:#?}");
        if family.is_mixed() {
            assert!(self.scripts_with_muted > self.scripts / 20, "{self:#?}");
            assert!(self.scripts_with_keyless > self.scripts / 20, "{self:#?}");
            assert!(self.scripts_with_losses > self.scripts / 20, "{self:#?}");
            assert!(self.scripts_that_forget > self.scripts / 5, "{self:#?}");
        }
    }
}

fn is_timeout(report: &Report) -> bool {
    matches!(report.outcome, Outcome::Timeout { .. })
}

fn forgets(outputs: &[Answer]) -> bool {
    let before_the_end = &outputs[..outputs.len() - 1];
    before_the_end.windows(2).any(|it| it[0].remembered_keys > 0 && it[1].remembered_keys == 0)
}
