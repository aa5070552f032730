//! Carrying out a reaction: reporting, storing, moving and ending runs.

use super::Engine;
use super::offer::Turn;
use super::react::{Child, Parent, Reaction};
use crate::machine::{Bits, Position, StageId, Switch};
use crate::output::Sink;
use crate::state::{Chain, EventId, KeyId, Moved, Path, Run, RunId};
use crate::storage::Storage;
use crate::view::Trace;
use crate::{Output, Pattern};

/// What the event has done so far.
pub(super) struct Progress {
    pub(super) key: Option<KeyId>,
    /// The slot claimed for the event.
    pub(super) slot: Option<EventId>,
    pub(super) users: u32,
    pub(super) moved: Moved,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn advance(
        &mut self,
        run: Parent<P::Bits>,
        reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let (id, position) = (run.id, reaction.position.clone());
        let stays = position == run.position;
        if reaction.completes {
            self.complete(id, turn.time, sink);
        }
        let vacates = self.vacates(id, &reaction);
        if self.branch(Some(&run), reaction, vacates, turn, progress, sink) || stays {
            return;
        }
        if position.is_live() {
            self.runs.slots[id].position = position;
            self.runs.requeue(id, &mut progress.moved);
        } else {
            self.end(id);
        }
    }

    /// Makes the new runs of a reaction. True if one of them took over the parent's slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn branch(
        &mut self,
        parent: Option<&Parent<P::Bits>>,
        mut reaction: Reaction<P::Bits>,
        vacates: bool,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) -> bool {
        while let Some(child) = self.next_child(parent, &mut reaction, turn, progress.slot) {
            if child.completes && !self.skips() {
                self.report_child(parent, child.position.place, turn, sink);
            }
            if !self.needs_slot(&child) {
                continue;
            }
            let slot = match progress.slot {
                Some(slot) => slot,
                None => *progress.slot.insert(self.history.events.claim().0),
            };
            progress.users += 1;
            let holds = child.completes && self.skips();
            let takes_over = vacates && reaction.takes == Bits::NONE && child.position.is_live();
            let id = match parent {
                Some(run) if takes_over => self.grow_in_place(run, child, slot, turn, progress),
                _ => self.store(parent, child, slot, turn, progress),
            };
            if P::Skips::ON && holds {
                self.hold_after_event(id, slot, turn.time);
            }
            if takes_over {
                return true;
            }
        }
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report_child(
        &mut self,
        parent: Option<&Parent<P::Bits>>,
        stage: StageId,
        turn: &Turn<'_, P>,
        sink: &mut impl Sink<P>,
    ) {
        self.reported.matches += 1;
        let stored = parent.map(|run| (run.position.place, self.runs.slots[run.id].chain));
        let path = Path::new(&self.history, stored).then((stage, turn.event));
        sink(Output::Match(P::view_match(Trace {
            pattern: &self.pattern,
            path,
            time: turn.time,
            matched: true,
        })));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn grow_in_place(
        &mut self,
        &Parent { id, ref position }: &Parent<P::Bits>,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        let moves = child.position != *position;
        let run = &mut self.runs.slots[id];
        run.chain = self.history.extend(run.chain, position.place, event);
        (run.position, run.memory, run.matched) = (child.position, child.memory, child.completes);
        if moves {
            self.runs.requeue(id, &mut progress.moved);
        }
        if P::Timers::ON {
            self.timers.remove(&mut self.runs, id);
            self.start_timers(id, turn.time);
        }
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(
        &mut self,
        parent: Option<&Parent<P::Bits>>,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        let is_new_key = progress.key.is_none();
        let key = match progress.key {
            Some(key) => key,
            None => *progress
                .key
                .insert(self.runs.keys.insert(turn.code, self.pattern.settings().keyed)),
        };
        let (first, chain) = match parent {
            Some(&Parent { id, position: Position { place, .. } }) => {
                let Run { first, chain, .. } = self.runs.slots[id];
                self.history.share(chain);
                (first, self.history.extend(chain, place, event))
            }
            None => (event, Chain { latest: event, earlier: None }),
        };
        let is_live = child.position.is_live();
        let (id, run) = self.runs.slots.claim();
        (run.position, run.memory, run.matched, run.held) =
            (child.position, child.memory, child.completes, false);
        (run.key, run.first, run.chain) = (key, first, chain);
        if P::Skips::ON && !is_live {
            self.retired += 1;
            return id;
        }
        if parent.is_none() {
            self.start_window(turn.time);
        }
        self.runs.enlist(id, key, parent.map(|run| run.id));
        if P::Timers::ON {
            self.start_timers(id, turn.time);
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
