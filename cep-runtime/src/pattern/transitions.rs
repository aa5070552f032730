//! What an event or a deadline does to one run.

use super::recent::Recent;
use crate::run::{Bits, EventId, Layout, Past, Position, StageId};
use crate::storage::Vacant;
use crate::time::TimeDelta;

pub trait Transitions: Layout {
    /// Whether working the facts out again costs less than handing them on.
    const HAS_CHEAP_FACTS: bool = false;

    fn facts(&self, event: &Self::Input, recent: Recent<'_, Self>) -> Self::Facts;

    /// Where the empty run is.
    fn start(&self) -> Position<Self::Bits>;

    /// Calls `visit` with the position of a stored run. A small pattern has a call for each place,
    /// with all that is known there as constants, so that the runtime's code is specialised for it.
    #[inline(always)]
    fn at(position: Position<Self::Bits>, visit: impl FnOnce(Position<Self::Bits>)) {
        visit(position);
    }

    /// False only if the event can change no stored run, wherever it is.
    fn concerns_any(&self, facts: &Self::Facts) -> bool;

    /// False only if the event can change no run at this position.
    fn concerns(&self, run: &Position<Self::Bits>, facts: &Self::Facts) -> bool;

    /// False only if the empty run cannot take the event.
    #[inline(always)]
    fn starts(&self, facts: &Self::Facts) -> bool {
        self.concerns(&self.start(), facts)
    }

    /// Closes the waits that the event closes, and says which of them take it.
    fn offer(&self, run: &mut Position<Self::Bits>, offer: &Offer<'_, Self>)
    -> Verdict<Self::Bits>;

    /// Makes the new run of a wait that took the event. `id` is where the event is to be stored.
    fn take(
        &self,
        place: StageId,
        wait: u32,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) -> (Position<Self::Bits>, Self::Memory);

    /// Closes a wait for the end that nothing holds back. True if the run so completes.
    fn complete(&self, run: &mut Position<Self::Bits>) -> bool;

    /// Closes the waits whose timer is at most `elapsed`. True if the run so completes. `read` is
    /// [`read_timer`](Self::read_timer) for this run.
    fn expire(
        &self,
        _run: &mut Position<Self::Bits>,
        _elapsed: TimeDelta,
        _read: impl Fn(usize) -> Option<TimeDelta>,
    ) -> bool {
        false
    }

    /// The duration that a run reads for a timer, if one of its open waits has that timer.
    fn read_timer(
        &self,
        _timer: usize,
        _run: &Position<Self::Bits>,
        _: &Self::Memory,
        _: Past<'_, Self>,
    ) -> Option<TimeDelta> {
        None
    }

    /// Whether the run completes when all its waits close, with its `within` or the input.
    fn completes_at_close(&self, run: &Position<Self::Bits>) -> bool;

    /// Whether `having` accepts a run that has completed under the general strategy.
    #[inline(always)]
    fn accepts(&self, _memory: &Self::Memory, _past: Past<'_, Self>, _: Recent<'_, Self>) -> bool {
        true
    }
}

/// What a condition can read.
pub struct Offer<'a, P: Layout> {
    pub event: &'a P::Input,
    pub facts: &'a P::Facts,
    pub memory: &'a P::Memory,
    pub past: Past<'a, P>,
    pub recent: Recent<'a, P>,
}

pub struct Verdict<B> {
    /// The waits that take the event.
    pub takes: B,
    /// A `not_followed_by` held: the run is over, and its new runs do not go on.
    pub forbidden: bool,
}

impl<B: Bits> Verdict<B> {
    pub const NOTHING: Self = Self { takes: B::NONE, forbidden: false };
}

/// A generated pattern's memory. Patterns of the same shape share the runtime's compiled code.
#[derive(Clone, Copy)]
pub struct Memory<const COUNTERS: usize, Totals> {
    /// For the stages and groups around the run's place, outermost first: which repeat each counted
    /// one is in, and which members an `all_of` has.
    pub repeats: [u16; COUNTERS],
    pub totals: Totals,
}

impl<const COUNTERS: usize, Totals: Vacant> Vacant for Memory<COUNTERS, Totals> {
    const VACANT: Self = Self { repeats: [0; COUNTERS], totals: Totals::VACANT };
}
