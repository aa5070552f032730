//! Storing, growing and ending the runs outside the convoy.

use super::complete::Ending;
use super::offer::Progress;
use super::state::{Bundle, Matched, Role};
use super::{Log, the_loop};
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{Bits, Chain, EventId, Position, StageId};
use crate::storage::{Limit, Storage, Switch};
use crate::strategy::contract::Turn;
use crate::strategy::core::Core;
use crate::strategy::react::{Parent, Reaction};
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

/// The runs whose waits take an event.
pub(super) struct Origin<M> {
    pub(super) bundle: Bundle,
    pub(super) place: StageId,
    pub(super) memory: M,
    /// Their slot, if the event ends them, so that their last new runs can have it.
    pub(super) vacated: Option<RunId>,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    /// A stored bundle, without the starts that are over.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bundle(&self, id: RunId) -> Bundle {
        let run = &self.runs.slots[id];
        let (floor, rank) = P::Bundles::get(&self.key(run.key).cursors).floor;
        match run.own.bundle {
            bundle if bundle.end.is_some() && run.own.first_rank < rank => {
                Bundle { first: floor, ..bundle }
            }
            bundle => bundle,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn width(&self, bundle: &Bundle) -> u64 {
        self.starts[bundle.last].rank - self.starts[bundle.first].rank + 1
    }

    /// The caller has checked the limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn claim_run(&mut self, key: KeyId) -> RunId {
        *self.load_of(key) += 1;
        let (id, run) = self.runs.slots.claim();
        run.key = key;
        id
    }

    /// Puts a bundle with an owned chain in a claimed slot, and lists it with its starts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fill_bundle(
        &mut self,
        id: RunId,
        bundle: Bundle,
        position: Position<P::Bits>,
        memory: P::Memory,
        matched: Matched<P::Params>,
    ) {
        self.live_runs += self.width(&bundle);
        let (slots, first) = (&mut self.runs.slots, &mut self.starts[bundle.first]);
        let run = &mut slots[id];
        (run.position, run.own.bundle, run.own.first_rank) = (position, bundle, first.rank);
        (run.own.memory, run.own.matched) = (memory, matched);
        first.lists_mut().opening.insert(slots, |it| &mut it.own.opening, id, None);
        first.lists_mut().opening_count += 1;
        self.starts[bundle.last].lists_mut().closing.insert(
            slots,
            |it| &mut it.own.closing,
            id,
            None,
        );
    }

    /// Lets a bundle that has just taken the event wait for the next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enqueue(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        progress: &mut Progress,
        time: Timestamp,
    ) {
        self.runs.queue(id, &mut progress.moved);
        if core.timers() > 0 {
            self.runs.start_timers(id);
            core.expect_timers(time);
        }
    }

    /// Gives its first start, which may be left without a run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_bundle(&mut self, core: &mut Core<P, S>, id: RunId) -> EventId {
        let bundle = self.bundle(id);
        self.live_runs -= self.width(&bundle);
        self.runs.leave_cohort(id);
        if core.timers() > 0 {
            self.runs.stop_timers(id);
        }
        let (slots, first) = (&mut self.runs.slots, self.starts[bundle.first].lists_mut());
        first.opening.remove(slots, |it| &mut it.own.opening, id);
        first.opening_count -= 1;
        self.starts[bundle.last].lists_mut().closing.remove(slots, |it| &mut it.own.closing, id);
        let freed = 1 + bundle.chain.map_or(0, |chain| core.history.release(chain));
        self.runs.keys.entries[slots[id].key].load -= freed;
        slots.free(id);
        bundle.first
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn advance(
        &mut self,
        core: &mut Core<P, S>,
        Parent { id, position: before }: Parent<P::Bits>,
        reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (bundle, position) = (self.bundle(id), reaction.position.clone());
        let (place, memory) = (before.place, self.runs.slots[id].own.memory.clone());
        if reaction.completes {
            let ending = Ending::stored(bundle, place, memory.clone());
            self.runs.slots[id].own.matched = self.complete(core, &ending, turn.time, sink);
        }
        let origin = Origin { bundle, place, memory, vacated: (!position.is_live()).then_some(id) };
        if self.branch(core, origin, reaction, turn, progress, sink) || position == before {
            return;
        }
        if position.is_live() {
            self.runs.slots[id].position = position;
            self.runs.requeue(id, &mut progress.moved);
        } else {
            let first = self.end_bundle(core, id);
            self.trim(core, first);
        }
    }

    /// Makes the new runs of a reaction. True if some took over the vacated slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn branch(
        &mut self,
        core: &mut Core<P, S>,
        origin: Origin<P::Memory>,
        Reaction { mut takes, forbidden, .. }: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let (key, time, Origin { bundle, place, .. }) = (progress.key, turn.time, &origin);
        while let Some(wait) = takes.pop() {
            if core.pattern.target_of(*place, wait) == Some(the_loop(core).stage) {
                if !forbidden {
                    self.enter(core, &origin, turn, progress, sink);
                }
                continue;
            }
            let offer = turn.offer(core, &origin.memory, self.path(core, bundle, *place, None));
            let (mut position, memory) = core.pattern.take(*place, wait, &offer, progress.slot);
            let in_hand = Some((position.place, turn.event, progress.slot));
            let ending = Ending { in_hand, ..Ending::stored(*bundle, *place, memory) };
            let matched = match core.pattern.complete(&mut position) {
                true => self.complete(core, &ending, time, sink),
                false => Matched::No,
            };
            if forbidden || !position.is_live() {
                continue;
            }
            let vacated = origin.vacated.filter(|_| takes == Bits::NONE);
            let needs = [(bundle.chain.is_some(), Limit::Steps), (vacated.is_none(), Limit::Runs)];
            if let Some(limit) = self.lacking(core, key, needs, time, sink) {
                self.lose(core, &ending, (limit, false), time, sink);
                continue;
            }
            let chain = self.extend(core, key, bundle.chain.map(|it| (*place, it)), progress.slot);
            let Some(id) = vacated else {
                let id = self.claim_run(key);
                let bundle = Bundle { chain: Some(chain), ..*bundle };
                self.fill_bundle(id, bundle, position, ending.memory, matched);
                self.enqueue(core, id, progress, time);
                continue;
            };
            let run = &mut self.runs.slots[id];
            (run.position, run.own.memory, run.own.matched) = (position, ending.memory, matched);
            if let Some(old) = run.own.bundle.chain.replace(chain) {
                core.history.release(old);
            }
            self.runs.requeue(id, &mut progress.moved);
            if core.timers() > 0 {
                self.runs.restart_timers(id);
                core.expect_timers(time);
            }
            return true;
        }
        false
    }

    /// An owned chain that goes on from another with the event in `slot`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn extend(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        from: Option<(StageId, Chain)>,
        slot: EventId,
    ) -> Chain {
        core.history.share_event(slot);
        let earlier = from.map(|(place, chain)| {
            *self.load_of(key) += 1;
            core.history.share(chain);
            core.history.add_step(place, chain)
        });
        Chain { latest: slot, earlier }
    }

    /// Notes that a run takes its first event in the loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(
        &mut self,
        core: &mut Core<P, S>,
        origin: &Origin<P::Memory>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (key, bundle) = (progress.key, origin.bundle);
        if self.starts[bundle.first].role != Role::Before {
            return;
        }
        if let Some(chain) = bundle.chain {
            if !self.find_room(core, key, Limit::Steps, turn.time, sink) {
                let in_hand = Some((the_loop(core).stage, turn.event, progress.slot));
                let ending = Ending {
                    in_hand,
                    ..Ending::stored(bundle, origin.place, origin.memory.clone())
                };
                return self.lose(core, &ending, (Limit::Steps, false), turn.time, sink);
            }
            *self.load_of(key) += 1;
            core.history.share(chain);
            self.starts[bundle.first].lists_mut().before =
                Some(core.history.add_step(origin.place, chain));
        }
        self.starts[bundle.first].role = Role::Entering;
        progress.entrants += 1;
    }
}
