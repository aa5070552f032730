//! What a matcher runs: one pattern, or a set of them.

mod matching;
mod outline;

use core::cmp::Ordering;

pub use matching::{Matching, Setup};
pub use outline::{EventVisitor, Kind, Outline, Outlined};

use crate::builder::initial;
use crate::output::Output;
#[cfg(feature = "alloc")]
use crate::param::{Assignment, ParamError, ParamValue};
use crate::pattern::{Pattern, Saved};
use crate::storage::{Storage, Switch};
use crate::strategy::Engine;
use crate::time::{TimeDelta, Timestamp};

/// What a [`Matcher`](crate::Matcher) runs: a [`Pattern`], a `ruleset`, or a `PatternSet` of cep-dynamic.
/// Other implementations are not supported.
#[warn(missing_docs)]
pub trait Rules: Sized + 'static {
    /// What is pushed.
    type Event: 'static;
    /// What a sink gets. For a pattern it is an [`Output`].
    type Output<'a>: Outlined;
    /// What its state can be split by: a pattern's key, or the part of it that a set's rules share.
    type Key<'a>;

    #[doc(hidden)]
    type Engine<S: Storage>: Matching<Self>;

    /// Sets a parameter by its name; see [`Matcher::set_param`](crate::Matcher::set_param).
    ///
    /// # Errors
    ///
    /// As for that.
    #[cfg(feature = "alloc")]
    fn set_param<'a>(
        &mut self,
        name: &'a str,
        value: impl Into<ParamValue<'a>>,
    ) -> Result<(), ParamError> {
        self.__assign(Assignment { name, value: value.into(), may_fix: false })
    }

    #[doc(hidden)]
    #[cfg(feature = "alloc")]
    fn __assign(&mut self, assignment: Assignment<'_>) -> Result<(), ParamError>;

    /// With its parameters at their defaults.
    #[doc(hidden)]
    fn __initial() -> Self;

    #[doc(hidden)]
    fn __timing(&self) -> Timing;

    /// `None` in processing time.
    #[doc(hidden)]
    fn __time(&self, event: &Self::Event) -> Option<Timestamp>;

    #[doc(hidden)]
    fn __tie_order(&self, one: &Self::Event, other: &Self::Event) -> Ordering;

    /// Events can be dealt out to several matchers by these parts. There are none if all have to go to
    /// one. They do not depend on parameters.
    #[doc(hidden)]
    fn __save_shared_key(&self, event: &Self::Event, save: impl FnMut(Saved<'_>));

    /// That of a lone pattern. A set has none.
    #[doc(hidden)]
    fn __fingerprint(&self) -> Option<u64> {
        None
    }
}

/// How the events of some rules are put in order.
#[derive(Clone, Copy, PartialEq)]
pub struct Timing {
    pub out_of_order: TimeDelta,
    pub has_ties: bool,
    pub is_processing: bool,
}

impl<P: Pattern> Rules for P {
    type Event = <P as Pattern>::Event;
    type Output<'a> = Output<'a, P>;
    type Key<'a> = <P as Pattern>::Key<'a>;
    type Engine<S: Storage> = Engine<P, S>;

    fn __initial() -> Self {
        initial()
    }

    #[cfg(feature = "alloc")]
    fn __assign(&mut self, assignment: Assignment<'_>) -> Result<(), ParamError> {
        assignment.apply(self)?.then_some(()).ok_or_else(|| assignment.unknown())
    }

    #[inline(always)]
    fn __timing(&self) -> Timing {
        let settings = self.settings();
        Timing {
            out_of_order: settings.out_of_order,
            has_ties: settings.has_ties,
            is_processing: P::Arrivals::ON && self.is_in_processing_time(),
        }
    }

    #[inline(always)]
    fn __time(&self, event: &Self::Event) -> Option<Timestamp> {
        self.time(event)
    }

    #[inline(always)]
    fn __tie_order(&self, one: &Self::Event, other: &Self::Event) -> Ordering {
        self.tie_order(one, other)
    }

    #[inline]
    fn __save_shared_key(&self, event: &Self::Event, save: impl FnMut(Saved<'_>)) {
        self.save_key(event, None, save);
    }

    fn __fingerprint(&self) -> Option<u64> {
        Some(self.fingerprint())
    }
}
