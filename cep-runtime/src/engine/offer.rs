//! Offering one event to the runs of its key, and to the empty run.

use super::Engine;
use crate::machine::{Bits, Offer, Position, StageId, Switch};
use crate::output::Sink;
use crate::state::{Chain, EventId, KeyCode, KeyId, Past, Path, Run, RunId};
use crate::storage::{Storage, Vacant};
use crate::view::Trace;
use crate::{Output, Pattern, Rejection, Timestamp};

/// The event in hand. It is stored only afterwards, and only if a stored run has taken it.
pub(super) struct Turn<'a, P: Pattern> {
    pub(super) event: &'a P::Event,
    pub(super) facts: &'a P::Facts,
    pub(super) time: Timestamp,
    /// Whether the empty run may take it.
    pub(super) starts: bool,
    /// `None` for a pattern without `key`.
    pub(super) code: Option<KeyCode>,
}

/// What the event has done so far.
struct Progress {
    key: Option<KeyId>,
    /// The slot claimed for the event.
    slot: Option<EventId>,
    users: u32,
    /// The first and last of the runs that have yet to join a cohort. They wait so that the event
    /// does not meet them again.
    moved: Option<(RunId, RunId)>,
}

/// What an event does to one run.
pub(super) struct Reaction<B> {
    pub(super) position: Position<B>,
    pub(super) completes: bool,
    /// The waits that take the event.
    pub(super) takes: B,
    forbidden: bool,
}

/// A run that is one event longer.
pub(super) struct Child<P: Pattern> {
    pub(super) position: Position<P::Bits>,
    memory: P::Memory,
    completes: bool,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        let facts = self.pattern.facts(&event);
        let starts = self.pattern.concerns(&self.pattern.start(), &facts);
        if !starts && !self.pattern.concerns_any(&facts) {
            return;
        }
        let turn = Turn { event: &event, facts: &facts, time, starts, code: self.key_code(&event) };
        let mut key = self.find_key(&turn);
        if !starts && key.is_none() {
            return;
        }
        if !self.surely_has_room() {
            if let Err(limit) = self.make_room(&turn, sink) {
                return self.reject(event, Rejection::NoRoom(limit), sink);
            }
            key = self.find_key(&turn);
        }

        self.begin_moment();
        let mut progress = Progress { key, slot: None, users: 0, moved: None };
        if let Some(key) = key {
            self.for_concerned(key, &facts, |engine, id| {
                engine.advance(id, &turn, &mut progress, sink)
            });
            self.seat_moved(key, &mut progress);
        }
        if starts {
            let reaction = self.react(None, &turn);
            self.branch(None, reaction, false, &turn, &mut progress, sink);
        }
        if let Some(slot) = progress.slot {
            self.history.fill(slot, event, progress.users, self.sequence, time);
        }
        if let Some(key) = progress.key {
            self.settle(key, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key_code(&self, event: &P::Event) -> Option<KeyCode> {
        self.pattern.settings().keyed.then(|| match self.pattern.packed_key(event) {
            Some(bits) => KeyCode(bits),
            None => self.runs.keys.hash(self.pattern.identity(event)),
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_key(&self, turn: &Turn<'_, P>) -> Option<KeyId> {
        let is_exact = self.pattern.packed_key(turn.event).is_some();
        let has_key = |run: RunId| {
            let stored = self.history.events[self.runs.slots[run].chain.latest].event();
            self.pattern.identity(stored) == self.pattern.identity(turn.event)
        };
        self.runs.keys.find(turn.code, |entry| is_exact || entry.cohorts.is_some_and(has_key))
    }

    /// Visits the runs that the event may change. The visitor may take its run out of its cohort.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn for_concerned(
        &mut self,
        key: KeyId,
        facts: &P::Facts,
        mut visit: impl FnMut(&mut Self, RunId),
    ) {
        let mut cohort = self.runs.keys.entries[key].cohorts;
        while let Some(mut id) = cohort {
            let leader = &self.runs.slots[id];
            cohort = leader.next_cohort;
            if !self.pattern.concerns(&leader.position, facts) {
                continue;
            }
            let last = leader.previous_peer;
            loop {
                let next = self.runs.slots[id].next_peer;
                visit(self, id);
                if id == last {
                    break;
                }
                id = next;
            }
        }
    }

    /// Calls `read` with the position and the surroundings of a run, or of the empty run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_offer<T>(
        &self,
        run: Option<RunId>,
        turn: &Turn<'_, P>,
        read: impl FnOnce(Position<P::Bits>, &Offer<'_, P>) -> T,
    ) -> T {
        let blank = P::Memory::VACANT;
        let (position, memory, latest) = match run.map(|id| &self.runs.slots[id]) {
            Some(run) => (run.position.clone(), &run.memory, Some(run.chain.latest)),
            None => (self.pattern.start(), &blank, None),
        };
        let past = Past::new(&self.history, latest);
        read(position, &Offer { event: turn.event, facts: turn.facts, memory, past })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn react(&self, run: Option<RunId>, turn: &Turn<'_, P>) -> Reaction<P::Bits> {
        self.with_offer(run, turn, |mut position, offer| {
            let verdict = self.pattern.offer(&mut position, offer);
            if verdict.forbidden {
                position.close_all();
            }
            let completes = self.pattern.complete(&mut position);
            Reaction { position, completes, takes: verdict.takes, forbidden: verdict.forbidden }
        })
    }

    /// The next new run of a reaction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_child(
        &self,
        parent: Option<RunId>,
        reaction: &mut Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        slot: Option<EventId>,
    ) -> Option<Child<P>> {
        let wait = reaction.takes.pop()?;
        let slot = slot.unwrap_or(self.history.events.next_id());
        let (mut position, memory) = self.with_offer(parent, turn, |from, offer| {
            self.pattern.take(from.place, wait, offer, slot)
        });
        let completes = self.pattern.complete(&mut position);
        if reaction.forbidden {
            position.close_all();
        }
        Some(Child { position, memory, completes })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn needs_slot(&self, child: &Child<P>) -> bool {
        child.position.is_live() || (child.completes && self.skips())
    }

    /// Whether the event leaves nothing in the run's slot, so that its last new run can have it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn vacates(&self, id: RunId, reaction: &Reaction<P::Bits>) -> bool {
        let holds = self.skips() && (reaction.completes || self.runs.slots[id].held);
        !reaction.position.is_live() && !holds
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance(
        &mut self,
        id: RunId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        let reaction = self.react(Some(id), turn);
        let position = reaction.position.clone();
        let stays = position == self.runs.slots[id].position;
        if stays && reaction.takes == Bits::NONE {
            return;
        }
        if reaction.completes {
            self.complete(id, turn.time, sink);
        }
        let vacates = self.vacates(id, &reaction);
        if self.branch(Some(id), reaction, vacates, turn, progress, sink) || stays {
            return;
        }
        if position.is_live() {
            self.runs.leave_cohort(id);
            self.runs.slots[id].position = position;
            self.queue_moved(id, progress);
        } else {
            self.end(id);
        }
    }

    /// Makes the new runs of a reaction. True if one of them took over the parent's slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(
        &mut self,
        parent: Option<RunId>,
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
            let slot = *progress.slot.get_or_insert_with(|| self.history.events.claim().0);
            progress.users += 1;
            let holds = child.completes && self.skips();
            let takes_over = vacates && reaction.takes == Bits::NONE && child.position.is_live();
            let id = match parent {
                Some(id) if takes_over => self.grow_in_place(id, child, slot, turn, progress),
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
        parent: Option<RunId>,
        stage: StageId,
        turn: &Turn<'_, P>,
        sink: &mut impl Sink<P>,
    ) {
        self.reported.matches += 1;
        let path = match parent {
            Some(id) => self.trace(id, turn.time).path.then((stage, turn.event)),
            None => Path::single((stage, turn.event)),
        };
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
        id: RunId,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        if child.position != self.runs.slots[id].position {
            self.runs.leave_cohort(id);
            self.queue_moved(id, progress);
        }
        let run = &mut self.runs.slots[id];
        run.chain = self.history.extend(run.chain, run.position.place, event);
        (run.position, run.memory, run.matched) = (child.position, child.memory, child.completes);
        if P::Timers::ON {
            self.timers.remove(&mut self.runs, id);
            self.start_timers(id, turn.time);
        }
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(
        &mut self,
        parent: Option<RunId>,
        child: Child<P>,
        event: EventId,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
    ) -> RunId {
        let key = *progress.key.get_or_insert_with(|| self.runs.keys.insert(turn.code));
        let (first, chain) = match parent {
            Some(parent) => {
                let Run { first, chain, position: Position { place, .. }, .. } =
                    self.runs.slots[parent];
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
        self.runs.enlist(id, key, parent);
        if P::Timers::ON {
            self.start_timers(id, turn.time);
        }
        if parent.is_some() {
            self.queue_moved(id, progress);
        } else {
            self.start_window(turn.time);
            self.runs.join_cohort(id, key);
        }
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn queue_moved(&mut self, id: RunId, progress: &mut Progress) {
        self.runs.slots[id].next_cohort = None;
        match &mut progress.moved {
            Some((_, last)) => self.runs.slots[core::mem::replace(last, id)].next_cohort = Some(id),
            None => progress.moved = Some((id, id)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seat_moved(&mut self, key: KeyId, progress: &mut Progress) {
        let mut next = progress.moved.take().map(|(first, _)| first);
        while let Some(id) = next {
            next = self.runs.slots[id].next_cohort;
            self.runs.join_cohort(id, key);
        }
    }
}
