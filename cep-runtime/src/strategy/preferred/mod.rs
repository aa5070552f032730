//! The strategy for `choose preferred`. It finds what a backtracking search would, in one pass.
//!
//! An *attempt* is the runs with one first event. A key lists its attempts by that event, and each
//! attempt its live runs in the order of preference and then its match, if it has one. A new run takes
//! the place of the one that it continues, which keeps that order. So a match drops what follows it in
//! its attempt, and goes out when it is the first of the list.
//!
//! [`step`] offers an event to runs. [`twins`] thins them out, and puts off those that only follow an
//! earlier attempt, which is what keeps a streak linear. [`backlog`] lets those catch up if they come to
//! matter, unless their [`cover`] shows that they fail.
//! [`settle`] lets matches go and ends attempts, and [`room`] keeps to the limits.

mod backlog;
mod cover;
mod invariants;
mod observe;
mod room;
mod settle;
#[cfg(feature = "serde")]
mod snapshot;
mod state;
mod step;
mod twins;

use super::contract::{Census, Loss, Strategy, Table};
use super::core::{Core, Offered};
#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{EventId, Path, Position};
use crate::storage::{Limit, List, Storage, Vacant};
use crate::table::{KeyCode, KeyId, OfRun, RunId, Twins};
use crate::time::{TimeDelta, Timestamp};
use state::{Attempts, Entry};

pub(super) struct Preferred<P: Pattern, S: Storage> {
    runs: Table<P, S, Entry<P>, Attempts>,
    /// The live runs by their first events, which is the order of the deadlines of `within`.
    by_start: List<OfRun>,
    /// The held matches and the runs that are put off and not covered, the earliest first.
    pending: List<OfRun>,
    /// The time of the event or deadline in hand, also while a run catches up.
    now: Timestamp,
    /// Whether the newest event was one that ends a loose cover.
    has_cover_ended: bool,
    live: u32,
    held: u32,
    twins: Twins<S>,
}

impl<P: Pattern, S: Storage> Vacant for Preferred<P, S> {
    const VACANT: Self = Self {
        runs: Vacant::VACANT,
        by_start: List::VACANT,
        pending: List::VACANT,
        now: Timestamp::MIN,
        has_cover_ended: false,
        live: 0,
        held: 0,
        twins: Vacant::VACANT,
    };
}

impl<P: Pattern, S: Storage> Strategy<P, S> for Preferred<P, S> {
    type Run = Entry<P>;
    type Key = Attempts;
    type Oldest = RunId;

    #[inline(always)]
    fn table(&self) -> &Table<P, S, Self::Run, Self::Key> {
        &self.runs
    }

    #[inline(always)]
    fn table_mut(&mut self) -> &mut Table<P, S, Self::Run, Self::Key> {
        &mut self.runs
    }

    #[inline]
    fn event_of_key(&self, _: Option<RunId>, attempts: &Attempts) -> Option<EventId> {
        attempts.order.first.map(|id| self.latest_event(id))
    }

    #[inline]
    fn surroundings<'a>(
        &'a self,
        core: &'a Core<P, S>,
        id: RunId,
        position: &Position<P::Bits>,
    ) -> (&'a P::Memory, Path<'a, P>) {
        let run = &self.runs.slots[id].own;
        (&run.memory, Path::new(&core.history, Some((position.place, run.chain))))
    }

    #[inline]
    fn offer(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: Option<P::Facts>,
        time: Timestamp,
        key: (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    ) {
        self.offer_to_key(core, event, facts, time, key, sink);
    }

    #[inline]
    fn oldest(&self) -> Option<(RunId, EventId)> {
        self.by_start.first.map(|id| (id, self.runs.slots[id].own.first))
    }

    fn close(
        &mut self,
        core: &mut Core<P, S>,
        oldest: RunId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.close_attempt(core, oldest, time, is_deadline, sink);
        // Whether a run that is put off was still alive is not known, so no deadline counts.
        false
    }

    /// A deadline makes no match and no timeout here.
    fn end_undecided(&mut self, _: &mut Core<P, S>, _: &mut impl Sink<P>) {}

    #[inline]
    fn latest_event(&self, id: RunId) -> EventId {
        self.runs.slots[id].own.chain.latest
    }

    fn expire(
        &mut self,
        _: &mut Core<P, S>,
        _: RunId,
        _: TimeDelta,
        _: Timestamp,
        _: &mut impl Sink<P>,
    ) -> bool {
        unreachable!("under `choose preferred` no stage has a timer")
    }

    fn settle(&mut self, core: &mut Core<P, S>, key: KeyId, sink: &mut impl Sink<P>) {
        self.settle_key(core, key, sink);
    }

    fn give_up(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        self.give_up_key(core, self.runs.slots[id].key, loss, time, sink);
    }

    fn shed(
        &mut self,
        core: &mut Core<P, S>,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let heaviest = self.runs.keys.heaviest();
        heaviest.inspect(|&key| self.give_up_key(core, key, Loss::At(limit), time, sink)).is_some()
    }

    #[inline]
    fn census(&self) -> Census {
        Census {
            runs: self.live.into(),
            keys: self.runs.keys.entries.len(),
            held: self.held.into(),
            earliest_held: self.pending.first.map(|id| self.runs.slots[id].own.since),
        }
    }

    fn reserve(&mut self, core: &Core<P, S>) {
        self.twins.reserve(core.limits.runs);
    }

    #[cfg(feature = "serde")]
    fn save(&self, core: &Core<P, S>) -> SavedRuns<EventId> {
        self.save_runs(core)
    }

    #[cfg(feature = "serde")]
    fn load(&mut self, core: &mut Core<P, S>, saved: SavedRuns<()>) -> Result<(), Error> {
        self.load_runs(core, saved)
    }

    fn check_invariants(&self, core: &Core<P, S>) {
        self.check(core);
    }
}
