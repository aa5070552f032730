//! The log strategy: the runs in a loop share one log of its events, so an event costs the same
//! however many runs take it.
//!
//! It takes a pattern with a loop whose conditions, and those of the later stages, cannot tell when a
//! run started, and which runs enter in the order of their starts. Then all runs in the loop take the
//! same events, and differ only in where they entered. They are the key's *convoy*. Runs that leave it
//! together stay together, as a *bundle*: a range of starts, an end in the log, and one chain of later
//! events. Each is offered an event once, through the pattern's own transitions, so the outputs are
//! those of the general strategy. A run before the loop is a bundle of one start with no end.
//!
//! [`state`] has the types. [`offer`] takes an event to the [`convoy`] and the [`bundles`], within the
//! [`room`] that there is, unless the turn is [`steady`]. [`close`] carries out deadlines. [`starts`]
//! and [`entries`] keep what runs share. [`complete`] finds the matches among runs that complete, with
//! the [`envelope`], the [`tree`] and the [`search`] for `having`, and [`skip`] lets held ones go.
//! `save`, `gather` and `load` are for snapshots.

mod bundles;
mod close;
mod complete;
mod convoy;
mod entries;
mod envelope;
#[cfg(feature = "serde")]
mod gather;
mod invariants;
#[cfg(feature = "serde")]
mod load;
mod offer;
mod room;
#[cfg(feature = "serde")]
mod save;
mod search;
mod skip;
mod starts;
mod state;
mod steady;
mod tree;

use super::contract::{Census, Loss, Strategy, Table};
use super::core::{Core, Offered};
#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::Sink;
use crate::pattern::{Loop, Pattern};
use crate::run::{EventId, OfEvent, Path, Position, Span, StageId};
use crate::storage::{Column, Limit, List, Storage, Switch, Vacant};
use crate::table::{HeldMatches, KeyCode, KeyId, RunId};
use crate::time::{TimeDelta, Timestamp};
use entries::Entries;
use state::{Bundle, KeyOf, MatchOf, RunOf, StartOf};
use tree::Tree;

pub(super) struct Log<P: Pattern, S: Storage> {
    /// The bundles. With timers, each convoy has a slot too, which is in no cohort.
    runs: Table<P, S, RunOf<P>, KeyOf<P>>,
    starts: Column<OfEvent, StartOf<P>, S::Events<StartOf<P>>>,
    /// The starts whose `within` has not ended, the oldest first.
    by_age: List<OfEvent>,
    start_count: u32,
    entries: Entries<P, S>,
    tree: Tree<P, S>,
    held: <P::Skips as Switch>::Field<HeldMatches<MatchOf<P>, S>>,
    /// Each start of each bundle and convoy is one.
    live_runs: u64,
    /// Each start of each held bundle is one, even if `having` has yet to refuse it.
    held_matches: u64,
    /// Whether any bundle has ever had a verdict of `having` put off.
    has_put_off_verdicts: bool,
}

impl<P: Pattern, S: Storage> Vacant for Log<P, S> {
    const VACANT: Self = Self {
        runs: Vacant::VACANT,
        starts: Column::VACANT,
        by_age: List::VACANT,
        start_count: 0,
        entries: Entries::VACANT,
        tree: Tree::VACANT,
        held: Vacant::VACANT,
        live_runs: 0,
        held_matches: 0,
        has_put_off_verdicts: false,
    };
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn the_loop<P: Pattern>(core: &Core<P, impl Storage>) -> Loop {
    core.pattern.shared_loop().expect("the log strategy has a loop")
}

impl<P: Pattern, S: Storage> Log<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&self, key: KeyId) -> &KeyOf<P> {
        &self.runs.keys.entries[key].own
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key_mut(&mut self, key: KeyId) -> &mut KeyOf<P> {
        &mut self.runs.keys.entries[key].own
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load_of(&mut self, key: KeyId) -> &mut u32 {
        &mut self.runs.keys.entries[key].load
    }

    /// The events of the bundle's run from `start`. Without one, it has only what the conditions after
    /// the loop can read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn path<'a>(
        &'a self,
        core: &'a Core<P, S>,
        bundle: &Bundle,
        place: StageId,
        start: Option<&StartOf<P>>,
    ) -> Path<'a, P> {
        let span = bundle.end.map(|last| Span {
            entries: self.entries.links.slots(),
            occurrences: self.entries.occurrences.slots(),
            stage: the_loop(core).stage,
            before: start.and_then(StartOf::<P>::before),
            first: start.map_or(last, |start| start.entry),
            last,
        });
        Path::new(&core.history, bundle.chain.map(|chain| (place, chain))).after(span)
    }
}

impl<P: Pattern, S: Storage> Strategy<P, S> for Log<P, S> {
    type Run = RunOf<P>;
    type Key = KeyOf<P>;
    type Oldest = EventId;

    #[inline(always)]
    fn table(&self) -> &Table<P, S, Self::Run, Self::Key> {
        &self.runs
    }

    #[inline(always)]
    fn table_mut(&mut self) -> &mut Table<P, S, Self::Run, Self::Key> {
        &mut self.runs
    }

    #[inline]
    fn event_of_key(&self, _: Option<RunId>, key: &Self::Key) -> Option<EventId> {
        key.starts.last
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn surroundings<'a>(
        &'a self,
        core: &'a Core<P, S>,
        id: RunId,
        position: &Position<P::Bits>,
    ) -> (&'a P::Memory, Path<'a, P>) {
        let run = &self.runs.slots[id].own;
        (&run.memory, self.path(core, &run.bundle, position.place, None))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn oldest(&self) -> Option<(EventId, EventId)> {
        self.by_age.first.map(|start| (start, start))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.close_start(core, start, time, is_deadline, sink)
    }

    fn end_undecided(&mut self, core: &mut Core<P, S>, _: &mut impl Sink<P>) {
        self.end_undecided_runs(core);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn latest_event(&self, id: RunId) -> EventId {
        self.runs.slots[id].own.bundle.latest()
    }

    #[inline]
    fn expire(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.expire_waits(core, id, elapsed, instant, sink)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn settle(&mut self, core: &mut Core<P, S>, key: KeyId, sink: &mut impl Sink<P>) {
        if P::Skips::ON && self.key(key).held > 0 {
            self.release_held(core, key, sink);
        }
        let entry = &mut self.runs.keys.entries[key];
        // Making room can settle a key that is still listed for the end of the instant.
        if entry.own.starts.first.is_none()
            && !(core.skips() && entry.skips().next_unsettled.is_some())
        {
            self.runs.keys.remove(key, core.pattern.settings().keyed);
        }
    }

    fn give_up(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        self.give_up_start(core, start, loss, time, sink);
    }

    fn shed(
        &mut self,
        core: &mut Core<P, S>,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.evict(core, None, limit, time, sink).is_some()
    }

    #[inline]
    fn census(&self) -> Census {
        let held = P::Skips::ON.then(|| P::Skips::get(&self.held));
        Census {
            runs: self.live_runs,
            keys: self.runs.keys.entries.len(),
            held: self.held_matches,
            earliest_held: held.and_then(HeldMatches::<MatchOf<P>, S>::earliest_time),
        }
    }

    fn reserve(&mut self, core: &Core<P, S>) {
        self.starts.reserve(core.limits.events);
        self.entries.reserve(core);
        self.tree.reserve(core);
        if core.skips() {
            P::Skips::get_mut(&mut self.held).slots.reserve(core.limits.runs);
        }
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
