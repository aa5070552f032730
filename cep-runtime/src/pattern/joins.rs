//! Conditions that hold only where a value of the event equals one of the run.

use core::hash::Hasher;

use crate::run::{Layout, Past, Position};

pub trait Joins: Layout {
    fn join_count(&self) -> usize {
        0
    }

    /// A set of joins, as bits, if the event can change a run at this position only through one of
    /// them. `None` if every run has to be tried.
    #[inline(always)]
    fn joins_at(&self, _run: &Position<Self::Bits>, _facts: &Self::Facts) -> Option<u8> {
        None
    }

    /// Only to be called for a join that `joins_at` gave.
    fn hash_event_side(&self, _join: usize, _event: &Self::Input, _hasher: &mut impl Hasher) {}

    /// Equal values hash as they do on the event's side.
    fn hash_run_side(
        &self,
        _join: usize,
        _memory: &Self::Memory,
        _past: Past<'_, Self>,
        _hasher: &mut impl Hasher,
    ) {
    }
}
