//! The contract between a compiled pattern and the runtime.
//!
//! A pattern decides what happens to one run. The runtime decides which runs see what, and when.

mod bits;
mod fields;
mod observer;
pub mod prelude;
mod saved;
mod switch;
#[warn(missing_docs)]
mod text;
mod values;

use core::cmp::Ordering;
use core::hash::Hash;

pub use bits::{Bits, Wide};
pub use observer::Observer;
pub use saved::{Loadable, Saved, Variants};
pub use switch::{Off, On, Switch};
pub use text::Text;

use crate::state::{EventId, Past, RunId};
use crate::storage::{Array, Vacant};
use crate::view::Trace;
use crate::{PartialRun, RunView, TimeDelta, Timestamp};

/// A compiled pattern. [`cep!`](crate::cep) implements it; other implementations are not supported.
#[warn(missing_docs)]
pub trait Pattern: Sized + 'static {
    /// The events that it matches.
    type Event: 'static;
    /// Its key: a scalar, a `&str`, a tuple of those, or `()` if it has none.
    type Key<'a>;
    /// The view of a match.
    type Match<'a>: RunView<'a, Self>;
    /// The view of a run that timed out or was given up.
    type Partial<'a>: PartialRun<'a, Self>;

    /// Holds a set of waits or of marks.
    #[doc(hidden)]
    type Bits: Bits;
    /// A run's counters and aggregates.
    #[doc(hidden)]
    type Memory: Clone + Vacant;
    /// The parts of conditions that read only the event, worked out once for all runs.
    #[doc(hidden)]
    type Facts;
    /// On with a skip strategy.
    #[doc(hidden)]
    type Skips: Switch;
    /// On with any of `Settings::limits`.
    #[doc(hidden)]
    type Timers: Switch;
    /// On if times are stored with the events, as they have to be where `time` can give `None`.
    #[doc(hidden)]
    type Arrivals: Switch;
    /// At least one element for each of `Settings::limits`.
    #[doc(hidden)]
    type Cursors: Array<Option<RunId>>;

    /// Whether working the facts out again costs less than handing them on.
    #[doc(hidden)]
    const HAS_CHEAP_FACTS: bool = false;

    /// The pattern with its parameters at their defaults, unless it is loaded at run time.
    #[doc(hidden)]
    const INITIAL: Option<Self>;

    #[doc(hidden)]
    fn settings(&self) -> Settings;

    /// One of the limits of single waits.
    #[doc(hidden)]
    fn limit(&self, _index: usize) -> TimeDelta {
        unreachable!("the pattern has no limit")
    }

    #[doc(hidden)]
    fn stage_name(&self, stage: StageId) -> &str;

    #[doc(hidden)]
    fn key<'a>(&self, event: &'a Self::Event) -> Self::Key<'a>;

    /// The key in the form in which it is hashed and compared.
    #[doc(hidden)]
    fn identity<'a>(&'a self, event: &'a Self::Event) -> impl Hash + Eq;

    /// The key's bits, if keys of this type fit in 64.
    #[doc(hidden)]
    fn packed_key(&self, event: &Self::Event) -> Option<u64>;

    /// `None` in processing time.
    #[doc(hidden)]
    fn time(&self, event: &Self::Event) -> Option<Timestamp>;

    #[doc(hidden)]
    fn tie_order(&self, _: &Self::Event, _: &Self::Event) -> Ordering {
        Ordering::Equal
    }

    #[doc(hidden)]
    fn facts(&self, event: &Self::Event) -> Self::Facts;

    /// Where the empty run is.
    #[doc(hidden)]
    fn start(&self) -> Position<Self::Bits>;

    /// Calls `visit` with the position of a stored run. A small pattern has a call for each place,
    /// with all that is known there as constants, so that the runtime's code is specialised for it.
    #[doc(hidden)]
    #[inline(always)]
    fn at(position: Position<Self::Bits>, visit: impl FnOnce(Position<Self::Bits>)) {
        visit(position);
    }

    /// False only if the event can change no stored run, wherever it is.
    #[doc(hidden)]
    fn concerns_any(&self, facts: &Self::Facts) -> bool;

    /// False only if the event can change no run at this position.
    #[doc(hidden)]
    fn concerns(&self, run: &Position<Self::Bits>, facts: &Self::Facts) -> bool;

    /// False only if the empty run cannot take the event.
    #[doc(hidden)]
    #[inline(always)]
    fn starts(&self, facts: &Self::Facts) -> bool {
        self.concerns(&self.start(), facts)
    }

    /// Closes the waits that the event closes, and says which of them take it.
    #[doc(hidden)]
    fn offer(&self, run: &mut Position<Self::Bits>, offer: &Offer<'_, Self>)
    -> Verdict<Self::Bits>;

    /// Makes the new run of a wait that took the event. `id` is where the event is to be stored.
    #[doc(hidden)]
    fn take(
        &self,
        place: StageId,
        wait: u32,
        offer: &Offer<'_, Self>,
        id: EventId,
    ) -> (Position<Self::Bits>, Self::Memory);

    /// Closes a wait for the end that nothing holds back. True if the run so completes.
    #[doc(hidden)]
    fn complete(&self, run: &mut Position<Self::Bits>) -> bool;

    /// Closes the waits whose own limit is at most `elapsed`. True if the run so completes.
    #[doc(hidden)]
    fn expire(&self, _run: &mut Position<Self::Bits>, _elapsed: TimeDelta) -> bool {
        false
    }

    /// Whether the run completes when all its waits close, with its window or the input.
    #[doc(hidden)]
    fn completes_at_close(&self, run: &Position<Self::Bits>) -> bool;

    /// Whether a run that has completed is a match: the pattern's `having`.
    #[doc(hidden)]
    #[inline(always)]
    fn accepts(&self, _memory: &Self::Memory, _past: Past<'_, Self>) -> bool {
        true
    }

    /// A hash of the pattern's meaning.
    #[doc(hidden)]
    fn fingerprint(&self) -> u64;

    /// The stage that a wait is for, or `None` for the end.
    #[doc(hidden)]
    fn target_of(&self, place: StageId, wait: u32) -> Option<StageId>;

    /// The greedy stage that a mark is of, or `None` for that of `not_next`.
    #[doc(hidden)]
    fn owner_of(&self, _place: StageId, _mark: u32) -> Option<StageId> {
        None
    }

    #[doc(hidden)]
    fn save_key<'a>(&self, event: &'a Self::Event, save: impl FnMut(Saved<'a>));

    #[doc(hidden)]
    fn load_key<'a>(parts: &[Saved<'a>]) -> Option<Self::Key<'a>>;

    #[doc(hidden)]
    fn save_params(&self, _save: impl FnMut(&str, Saved<'_>)) {}

    /// `None`, and no change, if there is no such parameter or the value is of another type.
    #[doc(hidden)]
    fn load_param(&mut self, _name: &str, _value: Saved<'_>) -> Option<()> {
        None
    }

    /// Whether a parameter cannot change once the matcher is made.
    #[doc(hidden)]
    fn is_fixed(&self, _name: &str) -> bool {
        false
    }

    /// Whether `load_param` would succeed.
    #[doc(hidden)]
    fn accepts_param(&self, name: &str, value: Saved<'_>) -> bool {
        Self::INITIAL.is_some_and(|mut trial| trial.load_param(name, value).is_some())
    }

    #[doc(hidden)]
    #[inline(always)]
    fn observer(&self) -> Option<&dyn Observer<Self>> {
        None
    }

    #[doc(hidden)]
    fn view_match(trace: Trace<'_, Self>) -> Self::Match<'_>;

    #[doc(hidden)]
    fn view_partial(trace: Trace<'_, Self>) -> Self::Partial<'_>;
}

/// Stages are numbered in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StageId(pub u16);

impl StageId {
    /// The place of the empty run.
    pub const START: Self = Self(u16::MAX);
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub keyed: bool,
    pub window: Option<TimeDelta>,
    /// How many limits of single waits there are.
    pub limits: usize,
    pub out_of_order: TimeDelta,
    pub has_ties: bool,
    pub skip: Option<Skip>,
    /// The most waits of one run that can take the same event.
    pub fan_out: u32,
}

#[derive(Clone, Copy)]
pub enum Skip {
    ToNext,
    PastLast,
    ToFirst(StageId),
    ToLast(StageId),
}

/// Where a run stands. Runs at equal positions are concerned by the same events.
#[derive(Clone, Copy, PartialEq)]
pub struct Position<B> {
    /// The stage that took its last event.
    pub place: StageId,
    pub open: B,
    pub marks: B,
}

impl<B: Bits> Position<B> {
    /// A position with no open wait.
    #[inline]
    pub const fn at(place: StageId) -> Self {
        Self { place, open: B::NONE, marks: B::NONE }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.open != B::NONE
    }

    #[inline]
    pub(crate) fn close_all(&mut self) {
        self.open = B::NONE;
    }
}

/// What a condition can read.
pub struct Offer<'a, P: Pattern> {
    pub event: &'a P::Event,
    pub facts: &'a P::Facts,
    pub memory: &'a P::Memory,
    pub past: Past<'a, P>,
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
