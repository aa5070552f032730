//! Many patterns behind one matcher.
//!
//! The matcher puts the events in order once. The [`engine`] then asks the [`index`] which rules an
//! event concerns, and a [`dealer`] gives those one copy of it. They share the results of costly tests in
//! a [`memo`]. The [`agenda`] knows whose deadline is next, so an idle [`rule`] costs nothing. Generated
//! code and the interpreter each say, as a [`RuleSet`], how to reach a rule by its number.

mod agenda;
mod dealer;
mod engine;
mod index;
mod memo;
mod ordered;
#[cfg(feature = "serde")]
mod parts;
mod ranges;
#[cfg(feature = "serde")]
mod restoring;
mod rule;
#[cfg(feature = "serde")]
mod saving;
mod stream;
#[warn(missing_docs)]
mod table;
mod texts;

pub use alloc::boxed::Box;
pub use alloc::vec::Vec;

pub use crate::fixed::Anew;
pub use crate::rules::{Setup, Timing};
pub use dealer::{Copies, Dealing, Shared, Shares};
pub use engine::SetEngine;
pub use index::{Index, Interest, Trigger};
pub use memo::Memo;
pub use ordered::{Ordered, Parts, SetOutput, assign_each, save_parts};
#[cfg(feature = "serde")]
pub use restoring::{
    RestoreSet, SetRestore, Waiting, check_stream, restore_set, restore_set_with_state,
};
pub use rule::{AnyRule, Call, Rule, Status, Stopped};
#[cfg(feature = "serde")]
pub use saving::{SaveSet, SavedEvent, SavedRules, save_set, save_set_with_state};
pub use stream::{EventCounts, Stream, Streaming};
pub use table::SharedTable;
#[cfg(feature = "serde")]
pub use {
    crate::snapshot::envelope::is_of,
    crate::snapshot::parts::{Converted, Merged, Watermarks, no_snapshot},
    crate::snapshot::splitting::PartOf,
    parts::{SplitSet, any_key, merge_each, merge_rule, merge_set, split_set, unknown_rule},
};

use crate::output::Rejection;
use crate::pattern::Saved;
use crate::rules::Rules;
use crate::time::{TimeDelta, Timestamp};

/// A trait object, so that a set is compiled once however many sinks it is given.
pub type SetSink<'s, R> = dyn FnMut(<R as Rules>::Output<'_>) + 's;

/// Rules are numbered in the order of their turns, and types of event from 0.
pub trait RuleSet: Rules {
    fn rule_count(&self) -> usize;

    fn any_rule(&self, rule: usize) -> &dyn AnyRule;

    fn any_rule_mut(&mut self, rule: usize) -> &mut dyn AnyRule;

    /// The rule on whose `emit` it is.
    fn source_of(&self, rule: usize) -> Option<usize>;

    /// Whether that is an `emit on timeout`.
    fn is_on_timeout(&self, rule: usize) -> bool;

    /// One for each type of event.
    fn indexes(&mut self) -> Vec<Index>;

    /// How many different tests the rules can leave in a memo, at most.
    fn costly_tests(&self) -> usize;

    fn type_of(&self, event: &Self::Event) -> usize;

    /// Gives each value that the index of the event's type asks for, with the number of that probe.
    fn probe(&self, event: &Self::Event, visit: impl FnMut(usize, Saved<'_>));

    /// Gives the event to the dealer of its type.
    fn hand(&mut self, event: Self::Event, dealing: Dealing);

    /// Offers the event in hand to a rule. False only if its status is as before, and it feeds no other.
    fn offer(
        &mut self,
        rule: usize,
        time: Timestamp,
        memo: Option<&mut Memo>,
        sink: &mut SetSink<'_, Self>,
    ) -> bool;

    /// Follows the offers of an event that was not dealt [alone](Dealing::Alone).
    fn end_deal(&mut self, ty: usize);

    /// The event that was dealt as the [first](Dealing::First). No rule may hold it any more, unless the
    /// result is not wanted.
    fn take_first(&mut self) -> Option<Self::Event>;

    /// What a rule emits meanwhile goes to the inboxes of the rules on that.
    fn call(&mut self, rule: usize, call: Call, sink: &mut SetSink<'_, Self>) -> Status;

    /// Reports an event that is rejected, or without a cause late.
    fn refuse(&self, event: Self::Event, why: Option<Rejection>, sink: &mut SetSink<'_, Self>);

    /// Whether the event may concern a run that is still alive after a `pause`.
    fn awaits(&self, event: &Self::Event, pause: TimeDelta) -> bool;
}
