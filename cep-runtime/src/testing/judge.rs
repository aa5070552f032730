//! The rules by which a test passes or fails.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::time::{TimeDelta, Timestamp};

/// A match or a timeout in words, be it one that came or one that is expected.
pub struct Outcome {
    /// `None` if any will do.
    rule: Option<String>,
    is_timeout: bool,
    fields: Vec<(String, String)>,
}

pub struct Failure {
    /// The index of the step that is at fault.
    pub step: usize,
    pub message: String,
    /// The rule whose story tells why, if it is a certain one.
    pub rule: Option<String>,
}

/// The rules under test. Each method hands over what that has caused.
pub trait Driven {
    fn advance_to(&mut self, time: Timestamp) -> Vec<Outcome>;
    fn flush(&mut self) -> Vec<Outcome>;
    fn finish(&mut self) -> Vec<Outcome>;
}

/// Each step of a test is one call.
#[derive(Default)]
pub struct Judge {
    steps: usize,
    now: Option<Timestamp>,
    /// With the step that caused each.
    unclaimed: VecDeque<(usize, Outcome)>,
}

impl Outcome {
    pub fn new<'a>(
        rule: &str,
        is_timeout: bool,
        fields: impl IntoIterator<Item = (&'a str, String)>,
    ) -> Self {
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { rule: Some(rule.into()), is_timeout, fields }
    }

    pub fn of_any_rule(is_timeout: bool) -> Self {
        Self { rule: None, is_timeout, fields: Vec::new() }
    }

    pub fn is_match(&self) -> bool {
        !self.is_timeout
    }

    fn is_of_kind(&self, wanted: &Self) -> bool {
        self.is_timeout == wanted.is_timeout && (wanted.rule.is_none() || self.rule == wanted.rule)
    }

    fn has_fields(&self, wanted: &Self) -> bool {
        wanted.fields.iter().all(|field| self.fields.contains(field))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_timeout { "timeout" } else { "match" })?;
        self.rule.iter().try_for_each(|rule| write!(f, " of `{rule}`"))?;
        let fields =
            Vec::from_iter(self.fields.iter().map(|(name, value)| format!("{name}: {value}")));
        if fields.is_empty() { Ok(()) } else { write!(f, " with {{ {} }}", fields.join(", ")) }
    }
}

impl Judge {
    /// The time of the latest event or `advance`. It starts at 0.
    pub fn now(&self) -> Timestamp {
        self.now.unwrap_or(Timestamp::from_nanos(0))
    }

    /// A step that has caused these outcomes. It has a `time` if it gave an event with one.
    pub fn step(&mut self, time: Option<Timestamp>, outcomes: Vec<Outcome>) {
        self.now = self.now.max(time);
        self.steps += 1;
        self.keep(outcomes);
    }

    fn keep(&mut self, outcomes: Vec<Outcome>) {
        self.unclaimed.extend(outcomes.into_iter().map(|it| (self.steps.saturating_sub(1), it)));
    }

    pub fn advance(&mut self, rules: &mut impl Driven, length: TimeDelta) {
        let time = self.now() + length;
        self.step(Some(time), rules.advance_to(time));
    }

    pub fn finish(&mut self, rules: &mut impl Driven) {
        self.step(None, rules.finish());
    }

    /// Timeouts need not be expected, so those with other fields are passed over.
    fn next(&self, wanted: &Outcome) -> Option<usize> {
        let is_next =
            |it: &Outcome| it.is_of_kind(wanted) && (!it.is_timeout || it.has_fields(wanted));
        self.unclaimed.iter().position(|(_, it)| is_next(it))
    }

    pub fn expect(&mut self, rules: &mut impl Driven, wanted: Outcome) -> Result<(), Failure> {
        // A test need not wait for `out_of_order` to pass.
        if self.next(&wanted).is_none() {
            self.keep(rules.flush());
        }
        self.steps += 1;
        let next = self.next(&wanted);
        if let Some(place) = next.filter(|&it| self.unclaimed[it].1.has_fields(&wanted)) {
            self.unclaimed.remove(place);
            return Ok(());
        }
        let found = self.unclaimed.iter().map(|(_, it)| it).find(|it| it.is_of_kind(&wanted));
        let found = found.map_or("there was none".into(), |it| format!("the next was a {it}"));
        let message = format!("expected a {wanted}, but {found}");
        Err(Failure { step: self.steps - 1, message, rule: wanted.rule })
    }

    pub fn end(&mut self, rules: &mut impl Driven) -> Result<(), Failure> {
        self.keep(rules.flush());
        let mut matches = self.unclaimed.iter().filter(|(_, it)| it.is_match());
        let Some((step, first)) = matches.next() else { return Ok(()) };
        let message = match matches.count() {
            0 => format!("nothing expects the {first}"),
            more => format!("nothing expects the {first}, nor {more} more"),
        };
        Err(Failure { step: *step, message, rule: first.rule.clone() })
    }
}
