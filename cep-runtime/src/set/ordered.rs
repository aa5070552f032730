//! The parts of `Rules` and of its outputs that are the same for every generated set.

use core::any::Any;
use core::cmp::Ordering;

use super::RuleSet;
use crate::param::{Assignment, ParamError};
use crate::pattern::{Pattern, Saved};
use crate::rules::{EventVisitor, Kind, Outline, Outlined, Rules, Timing};
use crate::time::Timestamp;

/// The methods of `Rules` that read events. Generated code has the readers only in an inner scope.
pub trait Ordered: Rules {
    fn timing(&self) -> Timing;

    fn time_of(&self, event: &Self::Event) -> Option<Timestamp>;

    fn order_of(&self, one: &Self::Event, other: &Self::Event) -> Ordering;

    fn save_shared_key(&self, event: &Self::Event, save: impl FnMut(Saved<'_>));
}

#[doc(hidden)]
#[macro_export]
macro_rules! __rules_of_set {
    () => {
        type Engine<S: $crate::Storage> = $crate::__private::set::SetEngine<Self>;

        #[inline(always)]
        fn __timing(&self) -> $crate::__private::Timing {
            $crate::__private::set::Ordered::timing(self)
        }

        #[inline(always)]
        fn __time(&self, event: &Self::Event) -> ::core::option::Option<$crate::Timestamp> {
            $crate::__private::set::Ordered::time_of(self, event)
        }

        #[inline]
        fn __tie_order(&self, one: &Self::Event, other: &Self::Event) -> ::core::cmp::Ordering {
            $crate::__private::set::Ordered::order_of(self, one, other)
        }

        fn __assign(
            &mut self,
            assignment: $crate::__private::Assignment<'_>,
        ) -> ::core::result::Result<(), $crate::ParamError> {
            $crate::__private::set::assign_each(self, assignment)
        }

        fn __save_shared_key(
            &self,
            event: &Self::Event,
            save: impl ::core::ops::FnMut($crate::__private::prelude::Saved<'_>),
        ) {
            $crate::__private::set::Ordered::save_shared_key(self, event, save)
        }
    };
}

/// Sets a parameter in every rule that is meant, or in none.
pub fn assign_each(rules: &mut impl RuleSet, assignment: Assignment<'_>) -> Result<(), ParamError> {
    let mut is_known = false;
    for is_trial in [true, false] {
        for rule in 0..rules.rule_count() {
            is_known |= rules.any_rule_mut(rule).assign(assignment, is_trial)?;
        }
    }
    is_known.then_some(()).ok_or_else(|| assignment.unknown())
}

/// Saves the parts of a pattern's `key` that stand at these places.
pub fn save_parts<P: Pattern>(
    pattern: &P,
    event: &P::Event,
    places: &[usize],
    mut save: impl FnMut(Saved<'_>),
) {
    let mut place = 0;
    pattern.save_key(event, None, |part| {
        if places.contains(&place) {
            save(part);
        }
        place += 1;
    });
}

pub enum Parts<'a> {
    OfRule(&'a str, &'a dyn Outlined),
    /// About an event that no rule was given.
    OfSet(Kind, &'a dyn Any),
}

pub trait SetOutput {
    fn parts(&self) -> Parts<'_>;
}

impl<O: SetOutput> Outlined for O {
    fn outline(&self) -> Outline<'_> {
        match self.parts() {
            Parts::OfRule(rule, output) => Outline { rule: Some(rule), ..output.outline() },
            Parts::OfSet(kind, _) => Outline { rule: None, kind, time: None },
        }
    }

    fn save_key(&self, save: &mut dyn FnMut(Saved<'_>)) {
        if let Parts::OfRule(_, output) = self.parts() {
            output.save_key(save);
        }
    }

    fn visit_events(&self, visit: &mut EventVisitor<'_>) {
        match self.parts() {
            Parts::OfRule(_, output) => output.visit_events(visit),
            Parts::OfSet(_, event) => visit("", None, event),
        }
    }
}
