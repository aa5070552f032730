//! Showing that one condition implies another. Where that cannot be shown it is taken not to.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::description::Written;
use super::version::Version;

/// Each clause has to hold, by one of its tests. Without clauses it always holds.
#[derive(Default)]
pub(super) struct Condition<'a> {
    pub(super) clauses: Vec<Vec<Test<'a>>>,
}

pub(super) struct Test<'a> {
    pub(super) value: Written<'a>,
    /// The symbol with which the value is compared, and the number or parameter after it.
    pub(super) bound: Option<(&'a str, &'a str)>,
}

/// Compares conditions of two versions of a pattern.
#[derive(Clone, Copy)]
pub(super) struct Prover<'p> {
    pub(super) given: &'p Version<'p>,
    pub(super) wanted: &'p Version<'p>,
    /// Whether an input makes the same text mean something else in the two.
    pub(super) differs: &'p dyn Fn(&str) -> bool,
}

impl Condition<'_> {
    /// Whether it reads a window or `lag`, which are no longer as they were when an event came.
    pub(super) fn reads_the_past(&self) -> bool {
        let mut inputs = self.clauses.iter().flatten().flat_map(|it| &it.value.inputs);
        inputs.any(|it| *it == "lag" || it.starts_with("window "))
    }
}

impl Prover<'_> {
    pub(super) fn reversed(self) -> Self {
        Self { given: self.wanted, wanted: self.given, ..self }
    }

    pub(super) fn implies(self, given: &Condition<'_>, wanted: &Condition<'_>) -> bool {
        wanted.clauses.iter().all(|wanted| {
            let leads_there = |test| wanted.iter().any(|it| self.test_implies(test, it));
            given.clauses.iter().any(|given| given.iter().all(leads_there))
        })
    }

    /// For an `until` or `unless`, which never holds if it is not there.
    pub(super) fn stop_implies(
        self,
        given: &Option<Condition<'_>>,
        wanted: &Option<Condition<'_>>,
    ) -> bool {
        given.as_ref().is_none_or(|given| wanted.as_ref().is_some_and(|it| self.implies(given, it)))
    }

    pub(super) fn is_same(self, given: &Written<'_>, wanted: &Written<'_>) -> bool {
        given == wanted && !given.inputs.iter().any(|it| (self.differs)(it))
    }

    fn test_implies(self, given: &Test<'_>, wanted: &Test<'_>) -> bool {
        self.is_same(&given.value, &wanted.value)
            && match (given.bound, wanted.bound) {
                (Some(given), Some(wanted)) => self.bound_implies(given, wanted),
                (given, wanted) => given == wanted,
            }
    }

    fn bound_implies(self, given: (&str, &str), wanted: (&str, &str)) -> bool {
        if given == wanted && !(self.differs)(given.1) {
            return true;
        }
        let order = self.given.number(given.1).zip(self.wanted.number(wanted.1));
        matches!(
            (given.0, wanted.0, order.and_then(|(given, wanted)| given.compare(wanted))),
            (">" | ">=", ">" | ">=", Some(Ordering::Greater))
                | ("<" | "<=", "<" | "<=", Some(Ordering::Less))
                | (">", ">" | ">=", Some(Ordering::Equal))
                | ("<", "<" | "<=", Some(Ordering::Equal))
                | (">=", ">=", Some(Ordering::Equal))
                | ("<=", "<=", Some(Ordering::Equal))
        )
    }
}
