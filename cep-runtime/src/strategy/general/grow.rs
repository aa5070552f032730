//! Carrying out a reaction: reporting, storing, moving and ending runs.

use super::General;
use super::react::Child;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{Bits, Chain, EventId, Path, StageId};
use crate::storage::{Storage, Switch};
use crate::strategy::contract::Turn;
use crate::strategy::core::{Core, Offered};
use crate::strategy::react::{Parent, Reaction};
use crate::table::{KeyId, Moved, RunId};
use crate::time::Timestamp;

/// What the event has done so far.
pub(super) struct Progress {
    pub(super) key: Option<KeyId>,
    /// The slot claimed for the event.
    pub(super) slot: Option<EventId>,
    pub(super) users: u32,
    pub(super) moved: Moved,
}

impl Progress {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn keep<P: Pattern>(
        &self,
        core: &mut Core<P, impl Storage>,
        event: Offered<P>,
        time: Timestamp,
    ) {
        if let Some(slot) = self.slot {
            core.history.fill(slot, event, self.users, core.sequence, time);
        }
    }
}

impl<P: Pattern, S: Storage> General<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn advance(
        &mut self,
        core: &mut Core<P, S>,
        run: Parent<P::Bits>,
        reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (id, position) = (run.id, reaction.position.clone());
        let (stays, is_match) =
            (position == run.position, self.becomes_match(core, &run, &reaction));
        if is_match {
            self.complete(core, id, turn.time, sink);
        }
        let vacates = self.vacates(core, &run, &reaction, is_match);
        if self.branch(core, Some(&run), (reaction, vacates), turn, progress, sink) || stays {
            return;
        }
        if position.is_live() {
            self.runs.slots[id].position = position;
            self.runs.requeue(id, &mut progress.moved);
        } else {
            self.end(core, id);
        }
    }

    /// Makes the new runs of a reaction. True if one of them took over the slot that the parent
    /// `vacates`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn branch(
        &mut self,
        core: &mut Core<P, S>,
        parent: Option<&Parent<P::Bits>>,
        (mut reaction, vacates): (Reaction<P::Bits>, bool),
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) -> bool {
        while let Some(child) = self.next_child(core, parent, &mut reaction, turn, progress.slot) {
            if child.is_match && !core.skips() {
                self.report_child(core, parent, child.position.place, turn, sink);
            }
            if !child.needs_slot(core) {
                continue;
            }
            let slot = match progress.slot {
                Some(slot) => slot,
                None => *progress
                    .slot
                    .insert(turn.event.slot().unwrap_or_else(|| core.history.events.claim().0)),
            };
            progress.users += 1;
            let holds = child.is_match && core.skips();
            let takes_over = vacates && reaction.takes == Bits::NONE && child.position.is_live();
            let id = match parent {
                Some(run) if takes_over => {
                    self.grow_in_place(core, run, child, slot, turn, progress)
                }
                _ => self.store(core, parent, child, slot, turn, progress),
            };
            if P::Skips::ON && holds {
                // The slot is not filled yet, but the order of held matches reads this of it.
                core.history.events[slot].set_sequence(core.sequence);
                self.hold(core, id, turn.time);
            }
            if takes_over {
                return true;
            }
        }
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report_child(
        &self,
        core: &mut Core<P, S>,
        parent: Option<&Parent<P::Bits>>,
        stage: StageId,
        turn: &Turn<'_, P>,
        sink: &mut impl Sink<P>,
    ) {
        let fate = core.count_match(None, turn.time, sink);
        let stored = parent.map(|run| (run.position.place, self.runs.slots[run.id].own.chain));
        let path = Path::new(&core.history, stored).then((stage, core.in_hand(turn.event)));
        fate.carry_out(core.trace(path, turn.time, true), sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn grow_in_place(
        &mut self,
        core: &mut Core<P, S>,
        &Parent { id, ref position }: &Parent<P::Bits>,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        // The run's side of a join may have changed, so it has to leave the index.
        let moves = child.position != *position || core.pattern.join_count() > 0;
        let run = &mut self.runs.slots[id];
        run.own.chain = core.history.extend(run.own.chain, position.place, event);
        (run.position, run.own.memory, run.own.matched) =
            (child.position, child.memory, child.is_match);
        self.runs.keys.entries[run.key].load += 1;
        if moves {
            self.runs.requeue(id, &mut progress.moved);
        }
        if core.timers() > 0 {
            self.runs.restart_timers(id);
            core.expect_timers(turn.time);
            self.start_read_timers(core, id);
        }
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(
        &mut self,
        core: &mut Core<P, S>,
        parent: Option<&Parent<P::Bits>>,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        let (is_new_key, keyed) = (progress.key.is_none(), core.pattern.settings().keyed);
        let key = match progress.key {
            Some(key) => key,
            None => *progress.key.insert(self.runs.keys.insert(turn.code, keyed, core.seed)),
        };
        self.runs.keys.entries[key].load += 1 + u32::from(parent.is_some());
        let (first, chain) = match parent {
            Some(parent) => {
                let run = &self.runs.slots[parent.id].own;
                core.history.share(run.chain);
                (run.first, core.history.extend(run.chain, parent.position.place, event))
            }
            None => (event, Chain { latest: event, earlier: None }),
        };
        let is_live = child.position.is_live();
        let (id, run) = self.runs.slots.claim();
        (run.position, run.key) = (child.position, key);
        let own = &mut run.own;
        (own.memory, own.matched, own.held) = (child.memory, child.is_match, false);
        (own.first, own.chain) = (first, chain);
        if P::Skips::ON && !is_live {
            self.retired += 1;
            return id;
        }
        // Any other run's `within` ends sooner.
        if parent.is_none() && self.by_start.first.is_none() {
            core.expect_within(turn.time);
        }
        self.enlist(core, id, key, parent.map(|run| run.id));
        if core.timers() > 0 {
            self.runs.start_timers(id);
            core.expect_timers(turn.time);
            self.start_read_timers(core, id);
        }
        if parent.is_some() {
            self.runs.queue(id, &mut progress.moved);
        } else if is_new_key {
            self.runs.found_cohorts(id, key);
        } else {
            self.runs.join_cohort(id, key);
        }
        id
    }
}
