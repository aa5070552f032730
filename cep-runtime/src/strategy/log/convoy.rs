//! What an event does to the convoy.
//!
//! Its runs have the same last event, so only their counts tell them apart: the short ones wait for
//! the repeat alone, and the ripe ones for what follows the loop too. The repeat is the same wait for
//! both, so when it closes for the short runs it closes for all.

use super::bundles::Origin;
use super::complete::Ending;
use super::offer::Progress;
use super::state::{Bundle, Convoy, Matched};
use super::tree::Shape;
use super::{Log, the_loop};
use crate::output::Sink;
use crate::pattern::{Count, Pattern};
use crate::run::{Bits, EventId, Position};
use crate::storage::{Limit, Storage, Switch, Vacant};
use crate::strategy::contract::Turn;
use crate::strategy::core::Core;
use crate::strategy::react::Reaction;
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Repeats,
    Waits,
    Leaves,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn offer_to_convoy(
        &mut self,
        core: &mut Core<P, S>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (key, bounds) = (progress.key, the_loop(core));
        let Some(convoy) = &self.key(key).convoy else { return };
        let (whole, blank) =
            (Bundle::in_loop(convoy.first, convoy.last, convoy.end), P::Memory::VACANT);
        let ripe = convoy.ripe.filter(|_| Some(bounds.least) != bounds.most);
        let short = core.pattern.loop_position(Count::Short);
        let offer = turn.offer(core, &blank, self.path(core, &whole, bounds.stage, None));
        let fate_of = |reaction: &Reaction<P::Bits>| match reaction {
            it if it.takes.has(short.open.clone()) && !it.forbidden => Fate::Repeats,
            it if it.position.open.has(short.open.clone()) => Fate::Waits,
            _ => Fate::Leaves,
        };
        let mut fate = Fate::Leaves;
        if bounds.least > 1 && ripe != Some(whole.last) {
            fate = fate_of(&Reaction::new(&core.pattern, short.clone(), &offer));
        }
        let mut leaving = None;
        if let Some(ripe) = ripe {
            let before = Position { place: bounds.stage, ..convoy.position.clone() };
            let mut reaction = Reaction::new(&core.pattern, before, &offer);
            match fate_of(&reaction) {
                Fate::Leaves => leaving = Some(ripe),
                of_ripe => fate = of_ripe,
            }
            reaction.takes.remove(short.open.clone());
            let bundle = Bundle { last: ripe, ..whole };
            self.advance_ripe(core, bundle, reaction, turn, progress, sink);
        }
        progress.repeats = fate == Fate::Repeats;
        if let Some(last) = if fate == Fate::Leaves { Some(whole.last) } else { leaving } {
            self.leave_convoy(core, key, last);
        }
    }

    /// Carries out all that an event does to the ripe runs but the repeat.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance_ripe(
        &mut self,
        core: &mut Core<P, S>,
        bundle: Bundle,
        reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (key, position) = (progress.key, reaction.position.clone());
        if reaction.completes {
            let matched = self.complete(core, &Ending::in_convoy(core, bundle), turn.time, sink);
            self.convoy(key).matched = matched;
        }
        if P::Bundles::ON && reaction.takes != Bits::NONE {
            let origin =
                Origin { bundle, place: position.place, memory: Vacant::VACANT, vacated: None };
            self.branch(core, origin, reaction, turn, progress, sink);
        }
        if position.open.has(core.pattern.loop_position(Count::Short).open) {
            self.convoy(key).position = position;
        } else if P::Bundles::ON && position.is_live() {
            if self.find_room(core, key, Limit::Runs, turn.time, sink) {
                let id = self.stay_behind(core, key, bundle, position);
                self.runs.queue(id, &mut progress.moved);
            } else {
                self.lose(
                    core,
                    &Ending::in_convoy(core, bundle),
                    (Limit::Runs, false),
                    turn.time,
                    sink,
                );
            }
        }
    }

    /// Stores the ripe runs as a bundle that no longer waits for the repeat. It takes over the convoy's
    /// timers, which count from the same event. It has yet to join a cohort.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn stay_behind(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        bundle: Bundle,
        position: Position<P::Bits>,
    ) -> RunId {
        let convoy = self.convoy(key);
        let matched = core::mem::replace(&mut convoy.matched, Matched::No);
        let id = match convoy.timer.take().filter(|_| core.timers() > 0) {
            Some(id) => id,
            None => self.claim_run(key),
        };
        self.fill_bundle(id, bundle, position, Vacant::VACANT, matched);
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn convoy(&mut self, key: KeyId) -> &mut Convoy<P::Bits, P::Params> {
        self.key_mut(key).convoy.as_mut().expect("the key has a convoy")
    }

    /// Ends the convoy's runs up to that of the member `last`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leave_convoy(&mut self, core: &mut Core<P, S>, key: KeyId, last: EventId) {
        let (rank, next) = (self.starts[last].rank, self.starts[last].next_member);
        if next.is_none() && the_loop(core).is_alone && self.key(key).held == 0 {
            return self.drop_all(core, key);
        }
        let starts = &self.starts;
        let convoy = self.runs.keys.entries[key].own.convoy.as_mut().expect("the key has a convoy");
        let first = convoy.first;
        self.live_runs -= rank - starts[first].rank + 1;
        convoy.ripe.take_if(|ripe| starts[*ripe].rank <= rank);
        match next {
            Some(next) => self.pass_lead(core, key, next),
            None => self.disband(core, key),
        }
        self.trim(core, first);
    }

    /// Makes a later member the convoy's first, while the entries before it are still in the log.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pass_lead(&mut self, core: &Core<P, S>, key: KeyId, heir: EventId) {
        let convoy = self.convoy(key);
        let former = core::mem::replace(&mut convoy.first, heir);
        if the_loop(core).has_having && convoy.has_envelope && convoy.only_rises {
            self.narrow_envelope(core, key, self.starts[former].entry, self.starts[heir].entry);
        }
    }

    /// Removes a convoy that has no run left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn disband(&mut self, core: &Core<P, S>, key: KeyId) {
        let timer = self.key_mut(key).convoy.take().and_then(|convoy| convoy.timer);
        if let Some(id) = timer.filter(|_| core.timers() > 0) {
            self.runs.stop_timers(id);
            self.runs.slots.free(id);
            *self.load_of(key) -= 1;
        }
    }

    /// Appends the event, which is stored now, and admits the starts that enter with it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn grow_convoy(
        &mut self,
        core: &mut Core<P, S>,
        progress: &mut Progress,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (key, end, bounds) = (progress.key, progress.slot, the_loop(core));
        let old = self.key(key).convoy.as_ref().map(|it| (it.first, it.last, it.end));
        core.history.share_event(end);
        self.append(core, end, old.map(|it| it.2), None);
        *self.load_of(key) += 1;
        let (mut first, mut last) = (old.map(|it| it.0), old.map(|it| it.1));
        for _ in 0..progress.entrants {
            let entrant = self.next_entrant(key).expect("an entering start is pending");
            self.admit(core, entrant, end, last);
            (first, last) = (first.or(Some(entrant)), Some(entrant));
        }
        self.live_runs += u64::from(progress.entrants);
        let (first, last) = first.zip(last).expect("a run has taken the event");

        let convoy =
            self.key_mut(key).convoy.get_or_insert_with(|| Convoy::new(first, bounds.stage));
        (convoy.last, convoy.end) = (last, end);
        self.regroup(core, first, old.is_none(), progress, time, sink);
    }

    /// Sorts the runs of a convoy that has grown by their new counts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn regroup(
        &mut self,
        core: &mut Core<P, S>,
        first: EventId,
        is_new: bool,
        progress: &mut Progress,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (key, end, bounds) = (progress.key, progress.slot, the_loop(core));
        if bounds.has_having {
            self.widen_envelope(core, key, is_new);
        }
        if core.timers() > 0 {
            self.restart_timers(core, key, time);
        }
        if let Some(full) = bounds.most.and_then(|most| self.last_with(most, Some(first), end)) {
            self.leave_full(core, Bundle::in_loop(first, full, end), progress, time, sink);
        }
        if Some(bounds.least) != bounds.most {
            self.ripen(core, key, time, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn append(
        &mut self,
        core: &Core<P, S>,
        id: EventId,
        previous: Option<EventId>,
        first_member: Option<EventId>,
    ) {
        self.entries.append(core, id, previous);
        if the_loop(core).has_having {
            self.tree.shapes.set(id, Shape::new(first_member));
        }
    }

    /// The last of the members from `first` on that have `count` events up to `end`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn last_with(&self, count: u32, first: Option<EventId>, end: EventId) -> Option<EventId> {
        let (mut next, mut found) = (first, None);
        while let Some(id) =
            next.filter(|&id| self.entries.count(self.starts[id].entry, end) >= count)
        {
            (found, next) = (Some(id), self.starts[id].next_member);
        }
        found
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn restart_timers(&mut self, core: &mut Core<P, S>, key: KeyId, time: Timestamp) {
        let Convoy { end, timer, .. } = *self.convoy(key);
        if let Some(id) = timer {
            self.runs.slots[id].own.bundle.end = Some(end);
            self.runs.restart_timers(id);
        } else {
            let id = self.claim_timer(key);
            self.runs.start_timers(id);
        }
        core.expect_timers(time);
    }

    /// Gives the convoy a slot by which timers can find it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn claim_timer(&mut self, key: KeyId) -> RunId {
        let id = self.claim_run(key);
        let convoy = self.convoy(key);
        convoy.timer = Some(id);
        self.runs.slots[id].own.bundle = Bundle::in_loop(convoy.first, convoy.last, convoy.end);
        id
    }

    /// The runs that have reached the loop's greatest count go on without the convoy.
    #[inline(never)]
    fn leave_full(
        &mut self,
        core: &mut Core<P, S>,
        bundle: Bundle,
        progress: &mut Progress,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (key, ending) = (progress.key, Ending::in_convoy(core, bundle));
        let mut position = core.pattern.loop_position(Count::Full);
        let matched = match core.pattern.complete(&mut position) {
            true => self.complete(core, &ending, time, sink),
            false => Matched::No,
        };
        if P::Bundles::ON && position.is_live() {
            if self.find_room(core, key, Limit::Runs, time, sink) {
                let id = self.claim_run(key);
                self.fill_bundle(id, bundle, position, Vacant::VACANT, matched);
                self.enqueue(core, id, progress, time);
            } else {
                self.lose(core, &ending, (Limit::Runs, false), time, sink);
            }
        }
        self.leave_convoy(core, key, bundle.last);
    }

    /// Opens the waits after the loop for all runs that have its least count.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ripen(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let Some(Convoy { first, last, ripe, end, .. }) = self.key(key).convoy else { return };
        let ripe = match the_loop(core).least {
            1 => Some(last),
            least => {
                let short = ripe.map_or(Some(first), |ripe| self.starts[ripe].next_member);
                self.last_with(least, short, end).or(ripe)
            }
        };
        let Some(ripe) = ripe else { return };
        let mut position = core.pattern.loop_position(Count::Enough);
        let ending = Ending::in_convoy(core, Bundle::in_loop(first, ripe, end));
        let matched = match core.pattern.complete(&mut position) {
            true => self.complete(core, &ending, time, sink),
            false => Matched::No,
        };
        let convoy = self.convoy(key);
        (convoy.ripe, convoy.position, convoy.matched) = (Some(ripe), position, matched);
    }
}
