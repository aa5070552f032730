//! The general strategy, which takes any pattern but one with `choose preferred`: each run has a slot and a chain of its own.
//!
//! [`offer`] gives an event to the runs of its key, after [`room`] has made sure that the result
//! fits. [`react`] works out what it does to each, [`grow`] carries that out, and [`close`] what time does, with the [`timers`] that runs read. [`skip`] holds
//! matches back and lets them go, and [`newest`] replaces runs. `snapshot` saves and loads.

mod close;
mod grow;
mod invariants;
mod newest;
mod observe;
mod offer;
mod react;
mod room;
mod skip;
#[cfg(feature = "serde")]
mod snapshot;
mod timers;

use super::contract::{Census, Loss, Strategy, Table};
use super::core::{Core, Offered};
#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::{Output, Sink};
use crate::pattern::{Pattern, Trace};
use crate::run::{Chain, EventId, Path, Position, Sequence};
use crate::storage::{Id, Limit, Links, List, Storage, Switch, Vacant};
use crate::table::{Deadlines, HeldId, HeldMatches, KeyCode, KeyId, OfRun, RunId, Twins};
use crate::time::{TimeDelta, Timestamp};

pub(super) struct Record<M, Skips: Switch> {
    memory: M,
    first: EventId,
    chain: Chain,
    /// It has completed, and was a match.
    matched: bool,
    /// Its match is held, which keeps the slot in use even when the run is over.
    held: bool,
    by_start: Links<OfRun>,
    by_start_in_key: Skips::Field<Links<OfRun>>,
}

impl<M: Vacant, Skips: Switch> Vacant for Record<M, Skips> {
    const VACANT: Self = Self {
        memory: M::VACANT,
        first: Id::VACANT,
        chain: Chain { latest: Id::VACANT, earlier: None },
        matched: false,
        held: false,
        by_start: Links::VACANT,
        by_start_in_key: Vacant::VACANT,
    };
}

/// What a skip strategy needs to know of a key's runs.
pub(super) struct Rivals {
    /// The live ones, in the order of their first events.
    by_start: List<OfRun>,
    /// The root of the heap of held matches.
    held: Option<HeldId>,
}

impl Vacant for Rivals {
    const VACANT: Self = Self { by_start: List::VACANT, held: None };
}

/// A held match keeps its run's slot, so there is always room for one.
struct Match<Params> {
    run: RunId,
    start: Sequence,
    /// For its `emit`.
    kept: Option<Params>,
}

impl<Params> Vacant for Match<Params> {
    const VACANT: Self = Self { run: Id::VACANT, start: Sequence::VACANT, kept: None };
}

type RunOf<P> = Record<<P as crate::run::Layout>::Memory, <P as crate::run::Layout>::Skips>;
type KeyOf<P> = <<P as crate::run::Layout>::Skips as Switch>::Field<Rivals>;

pub(super) struct General<P: Pattern, S: Storage> {
    runs: Table<P, S, RunOf<P>, KeyOf<P>>,
    /// The live runs by their first events, which is the order of the deadlines of `within`.
    by_start: List<OfRun>,
    held: <P::Skips as Switch>::Field<HeldMatches<Match<P::Params>, S>>,
    read_deadlines: <P::Visits as Switch>::Field<Deadlines<S>>,
    twins: <P::Replaces as Switch>::Field<Twins<S>>,
    /// Slots that are in use only for a held match.
    retired: u32,
    /// While no pool has this many slots in use, any event fits.
    safe_below: u32,
}

impl<P: Pattern, S: Storage> Vacant for General<P, S> {
    const VACANT: Self = Self {
        runs: Vacant::VACANT,
        by_start: List::VACANT,
        held: Vacant::VACANT,
        read_deadlines: Vacant::VACANT,
        twins: Vacant::VACANT,
        retired: 0,
        safe_below: 0,
    };
}

impl<P: Pattern, S: Storage> General<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn trace<'a>(&self, core: &'a Core<P, S>, id: RunId, time: Timestamp) -> Trace<'a, P> {
        let run = &self.runs.slots[id];
        let path = Path::new(&core.history, Some((run.position.place, run.own.chain)));
        core.trace(path, time, run.own.matched)
    }

    /// A stored run is a match, which goes out, or is held.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        self.runs.slots[id].own.matched = true;
        if P::Skips::ON && core.skips() {
            self.hold(core, id, time);
        } else {
            let fate = core.count_match(Some(self.latest_event(id)), time, sink);
            fate.carry_out(self.trace(core, id, time), sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rivals(&self, key: KeyId) -> &Rivals {
        P::Skips::get(&self.runs.keys.entries[key].own)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rivals_mut(&mut self, key: KeyId) -> &mut Rivals {
        P::Skips::get_mut(&mut self.runs.keys.entries[key].own)
    }

    /// Whether each key lists its runs by their first events.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lists_rivals(core: &Core<P, S>) -> bool {
        core.skips() || (P::Skips::ON && core.pattern.observer().is_some())
    }

    /// Puts a run in the lists by first event: beside the run that it came from, or else last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enlist(&mut self, core: &Core<P, S>, id: RunId, key: KeyId, parent: Option<RunId>) {
        let slots = &mut self.runs.slots;
        self.by_start.insert(slots, |run| &mut run.own.by_start, id, parent);
        if Self::lists_rivals(core) {
            let rivals: &mut Rivals = P::Skips::get_mut(&mut self.runs.keys.entries[key].own);
            rivals.by_start.insert(
                slots,
                |it| P::Skips::get_mut(&mut it.own.by_start_in_key),
                id,
                parent,
            );
        }
    }

    /// Ends a live run. Its key has to be settled afterwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end(&mut self, core: &mut Core<P, S>, id: RunId) {
        self.runs.leave_cohort(id);
        let slots = &mut self.runs.slots;
        self.by_start.remove(slots, |run| &mut run.own.by_start, id);
        if Self::lists_rivals(core) {
            let rivals: &mut Rivals =
                P::Skips::get_mut(&mut self.runs.keys.entries[slots[id].key].own);
            rivals.by_start.remove(slots, |it| P::Skips::get_mut(&mut it.own.by_start_in_key), id);
        }
        if core.timers() > 0 {
            self.runs.stop_timers(id);
            self.stop_read_timers(core, id);
        }
        let run = &mut self.runs.slots[id];
        if P::Skips::ON && run.own.held {
            run.position.close_all();
            self.retired += 1;
        } else {
            self.free(core, id);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn free(&mut self, core: &mut Core<P, S>, id: RunId) {
        let run = &self.runs.slots[id];
        self.runs.keys.entries[run.key].load -= 1 + core.history.release(run.own.chain);
        self.runs.slots.free(id);
    }
}

impl<P: Pattern, S: Storage> Strategy<P, S> for General<P, S> {
    type Run = RunOf<P>;
    type Key = KeyOf<P>;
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
    fn event_of_key(&self, leader: Option<RunId>, _: &Self::Key) -> Option<EventId> {
        leader.map(|id| self.latest_event(id))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn surroundings<'a>(
        &'a self,
        core: &'a Core<P, S>,
        id: RunId,
        position: &Position<P::Bits>,
    ) -> (&'a P::Memory, Path<'a, P>) {
        let run = &self.runs.slots[id].own;
        (&run.memory, Path::new(&core.history, Some((position.place, run.chain))))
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
        self.offer_to_runs(core, event, facts, time, key, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn oldest(&self) -> Option<(RunId, EventId)> {
        self.by_start.first.map(|id| (id, self.runs.slots[id].own.first))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(
        &mut self,
        core: &mut Core<P, S>,
        oldest: RunId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.close_run(core, oldest, time, is_deadline, sink);
        true
    }

    fn end_undecided(&mut self, core: &mut Core<P, S>, sink: &mut impl Sink<P>) {
        self.end_undecided_runs(core, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn latest_event(&self, id: RunId) -> EventId {
        self.runs.slots[id].own.chain.latest
    }

    #[inline]
    fn next_read_deadline(&self) -> Option<(RunId, Timestamp)> {
        P::Visits::get(&self.read_deadlines).first()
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
        if P::Skips::ON && self.rivals(key).held.is_some() {
            self.release_held(core, key, sink);
        }
        if self.runs.keys.entries[key].cohorts.is_none() {
            self.runs.keys.remove(key, core.pattern.settings().keyed);
        }
    }

    fn give_up(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        core.reported.dropped += 1;
        sink(Output::Dropped(P::view_partial(self.trace(core, id, time)), loss.limit()));
        let key = self.runs.slots[id].key;
        if let doubt @ Some(_) = core.doubt_after(loss) {
            self.runs.keys.entries[key].skips().doubt = doubt;
        }
        self.end(core, id);
        self.settle(core, key, sink);
        if let Some(limit) = self.runs.keys.entries[key].stray_doubt() {
            core.keep_stray_doubt(limit, time);
        }
    }

    fn shed(
        &mut self,
        core: &mut Core<P, S>,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.victim(core)
            .inspect(|&victim| self.give_up(core, victim, Loss::At(limit), time, sink))
            .is_some()
    }

    #[inline]
    fn census(&self) -> Census {
        let held = P::Skips::ON.then(|| P::Skips::get(&self.held));
        Census {
            runs: (self.runs.slots.len() - self.retired).into(),
            keys: self.runs.keys.entries.len(),
            held: held.map_or(0, |held| held.slots.len().into()),
            earliest_held: held.and_then(HeldMatches::<Match<P::Params>, S>::earliest_time),
        }
    }

    fn reserve(&mut self, core: &Core<P, S>) {
        if core.replaces() {
            P::Replaces::get_mut(&mut self.twins).reserve(core.limits.runs);
        }
        if core.read_timers() > 0 {
            P::Visits::get_mut(&mut self.read_deadlines).reserve(core.limits.runs);
        }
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
