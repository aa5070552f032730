//! What the log strategy has to know of the loop that a pattern's runs share.

use core::borrow::Borrow;
use core::hash::Hasher;

use super::measure::{Measure, Reading, Totals};
use crate::run::{Layout, Past, Position, StageId};

#[derive(Clone, Copy)]
pub struct Loop {
    pub stage: StageId,
    pub least: u32,
    pub most: Option<u32>,
    /// Whether it is the pattern's only stage, so that all runs are in the convoy.
    pub is_alone: bool,
    pub at_close: AtClose,
    pub has_having: bool,
    /// How many expressions on the loop's events stand under `distinct`.
    pub distincts: usize,
}

/// What the end of `within` does to the runs outside the convoy.
#[derive(Clone, Copy, PartialEq)]
pub enum AtClose {
    TimeOut,
    /// All complete, and of those with one start the longest match drops the others.
    LongestWins,
    /// Each has to be asked.
    Mixed,
}

/// How a run's number of events in the loop compares with the loop's bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Short,
    Enough,
    Full,
}

/// Most methods are only called if `shared_loop` gives a loop.
pub trait Looping: Layout {
    /// The parameters and tables that `having` and `emit` read. A verdict that is put off, and a held
    /// match, use those of the completion.
    type Params: Clone;

    /// `None` under the general strategy.
    #[inline(always)]
    fn shared_loop(&self) -> Option<Loop> {
        None
    }

    /// Where a run is when the loop has taken an event. A short run waits only for the repeat.
    fn loop_position(&self, _count: Count) -> Position<Self::Bits> {
        unreachable!("the pattern has no shared loop")
    }

    /// The aggregates of the loop that `having` reads.
    #[inline(always)]
    fn measures(&self) -> &[Measure] {
        &[]
    }

    /// Not to be called for a `Measure::Distinct`.
    fn reading(&self, _measure: usize, _event: &Self::Input) -> Reading {
        Reading::Absent
    }

    /// False, and no hash, for a value that `distinct` passes over.
    fn hash_value(&self, _distinct: usize, _event: &Self::Input, _: &mut impl Hasher) -> bool {
        false
    }

    fn has_same_value(&self, _distinct: usize, _: &Self::Input, _: &Self::Input) -> bool {
        false
    }

    fn kept_params(&self) -> impl Borrow<Self::Params>;

    /// What a held match keeps for its `emit`, if that reads any. It can be called under any strategy.
    #[inline(always)]
    fn params_for_emit(&self) -> Option<Self::Params> {
        None
    }

    /// Whether `having` accepts a run with these totals.
    fn judge(&self, _: &Self::Params, _: &Self::Memory, _: Past<'_, Self>, _: Totals<'_>) -> bool {
        true
    }

    /// False only if `having` refuses every run whose totals lie between the two given. It reads
    /// nothing of `Past` that depends on the run's start.
    fn may_accept(
        &self,
        _: &Self::Params,
        _: &Self::Memory,
        _: Past<'_, Self>,
        _least_and_most: [Totals<'_>; 2],
    ) -> bool {
        true
    }
}
