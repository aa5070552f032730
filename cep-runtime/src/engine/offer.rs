//! Offering one event to the runs of its key, and to the empty run.

use super::Engine;
use crate::machine::{Bits, Offer, Position, StageId, Switch};
use crate::output::Sink;
use crate::state::{Chain, EventId, KeyCode, KeyId, Moved, Past, Path, Run, RunId};
use crate::storage::{Storage, Vacant};
use crate::view::Trace;
use crate::{Output, Pattern, Rejection, Timestamp};

// rustc packs a struct of up to 16 bytes into an integer, which hides its fields from the
// optimiser. `align(32)` keeps it from that with those below.

/// The event in hand. It is stored only afterwards, and only if a stored run has taken it.
pub(super) struct Turn<'a, P: Pattern> {
    pub(super) event: &'a P::Event,
    pub(super) facts: &'a P::Facts,
    pub(super) time: Timestamp,
    /// Whether the empty run may take it.
    pub(super) starts: bool,
    pub(super) code: KeyCode,
}

/// What the event has done so far.
struct Progress {
    key: Option<KeyId>,
    /// The slot claimed for the event.
    slot: Option<EventId>,
    users: u32,
    moved: Moved,
}

/// A stored run that is offered the event. Its position is often a constant to the compiler.
#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Parent<B> {
    pub(super) id: RunId,
    pub(super) position: Position<B>,
}

/// What an event does to one run.
#[repr(align(32))]
pub(super) struct Reaction<B> {
    pub(super) position: Position<B>,
    pub(super) completes: bool,
    /// The waits that take the event.
    pub(super) takes: B,
    forbidden: bool,
}

impl<B: Bits> Reaction<B> {
    #[inline]
    fn changes(&self, before: &Position<B>) -> bool {
        self.takes != B::NONE || self.position != *before
    }
}

/// A run that is one event longer.
#[repr(align(32))]
pub(super) struct Child<P: Pattern> {
    pub(super) position: Position<P::Bits>,
    memory: P::Memory,
    completes: bool,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        let facts = self.pattern.facts(&event);
        if let Some(observer) = self.pattern.observer() {
            self.show_offers(observer, &event, &facts, time);
        }
        let starts = self.pattern.starts(&facts);
        if !starts && !self.pattern.concerns_any(&facts) {
            return;
        }
        let code = self.key_code(&event);
        let key = self.find_key(&event, code);
        if starts || key.is_some() {
            self.offer_to_runs(
                event,
                (!P::HAS_CHEAP_FACTS).then_some(facts),
                time,
                code,
                key,
                sink,
            );
        }
    }

    /// Not inlined, so that the caller's loop stays small for the events that concern no run.
    #[inline(never)]
    fn offer_to_runs(
        &mut self,
        event: P::Event,
        facts: Option<P::Facts>,
        time: Timestamp,
        code: KeyCode,
        mut key: Option<KeyId>,
        sink: &mut impl Sink<P>,
    ) {
        let facts = match facts {
            Some(facts) if !P::HAS_CHEAP_FACTS => facts,
            _ => self.pattern.facts(&event),
        };
        let starts = self.pattern.starts(&facts);
        let turn = Turn { event: &event, facts: &facts, time, starts, code };
        if !self.is_roomy() && !self.surely_has_room() {
            if let Err(limit) = self.make_room(Turn { ..turn }, sink) {
                return self.reject(event, Rejection::NoRoom(limit), sink);
            }
            key = self.find_key(&event, code);
        }

        self.begin_moment();
        let mut progress = Progress { key, slot: None, users: 0, moved: Moved::default() };
        // A key without runs has a path of its own, from which most of the work folds away.
        let Some(key) = key else {
            self.offer_to_empty_run(&turn, &mut progress, sink);
            self.keep(event, time, &progress);
            if let Some(key) = progress.key.filter(|_| P::Skips::ON) {
                self.settle(key, sink);
            }
            return;
        };
        self.for_changed(
            key,
            &turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |engine, run, reaction| engine.advance(run, reaction, &turn, &mut progress, sink),
        );
        self.runs.seat(core::mem::take(&mut progress.moved), key);
        self.offer_to_empty_run(&turn, &mut progress, sink);
        self.keep(event, time, &progress);
        self.settle(key, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer_to_empty_run(
        &mut self,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        if turn.starts {
            let reaction = self.react(None, turn);
            self.branch(None, reaction, false, turn, progress, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, event: P::Event, time: Timestamp, progress: &Progress) {
        if let Some(slot) = progress.slot {
            self.history.fill(slot, event, progress.users, self.sequence, time);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn key_code(&self, event: &P::Event) -> KeyCode {
        match self.pattern.packed_key(event) {
            _ if !self.pattern.settings().keyed => KeyCode::NONE,
            Some(bits) => self.runs.keys.scramble(bits),
            None => self.runs.keys.hash(self.pattern.identity(event)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_key(&self, event: &P::Event, code: KeyCode) -> Option<KeyId> {
        if !self.pattern.settings().keyed {
            return self.runs.keys.only();
        }
        let is_exact = self.pattern.packed_key(event).is_some();
        let has_key = |run: RunId| {
            let stored = self.history.events[self.runs.slots[run].chain.latest].event();
            self.pattern.identity(stored) == self.pattern.identity(event)
        };
        self.runs.keys.find(code, |entry| is_exact || entry.cohorts.is_some_and(has_key))
    }

    /// Visits the runs that the event changes. The visitor may take its run out of its cohort.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn for_changed(
        &mut self,
        key: KeyId,
        turn: &Turn<'_, P>,
        mut visit: impl FnMut(&mut Self, Parent<P::Bits>, Reaction<P::Bits>),
    ) {
        let mut cohort = self.runs.keys.entries[key].cohorts;
        while let Some(leader) = cohort {
            let run = &self.runs.slots[leader];
            let (position, last) = (run.position.clone(), run.previous_peer);
            cohort = run.next_cohort;
            P::at(
                position,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |position| {
                    if !self.pattern.concerns(&position, turn.facts) {
                        return;
                    }
                    let mut span = (leader, last);
                    while let Some(reaction) = self.narrow_to_changed(&mut span, &position, turn) {
                        let (id, next) = (span.0, self.runs.slots[span.0].next_peer);
                        visit(self, Parent { id, position: position.clone() }, reaction);
                        if id == span.1 {
                            return;
                        }
                        span.0 = next;
                    }
                },
            );
        }
    }

    /// Shortens a stretch of a cohort until the event changes its first run. Each step waits for a
    /// load, so going from both ends at once takes half the time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn narrow_to_changed(
        &self,
        (first, last): &mut (RunId, RunId),
        position: &Position<P::Bits>,
        turn: &Turn<'_, P>,
    ) -> Option<Reaction<P::Bits>> {
        let mut last_changes = false;
        loop {
            let run = &self.runs.slots[*first];
            let reaction = self.react_at(
                position.clone(),
                &self.surroundings(&run.memory, Some(run.chain.latest), turn),
            );
            if reaction.changes(position) {
                return Some(reaction);
            }
            if first == last {
                return None;
            }
            *first = run.next_peer;
            if first != last && !last_changes {
                let run = &self.runs.slots[*last];
                last_changes = self
                    .react_at(
                        position.clone(),
                        &self.surroundings(&run.memory, Some(run.chain.latest), turn),
                    )
                    .changes(position);
                if !last_changes {
                    *last = run.previous_peer;
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn surroundings<'a>(
        &'a self,
        memory: &'a P::Memory,
        latest: Option<EventId>,
        turn: &Turn<'a, P>,
    ) -> Offer<'a, P> {
        Offer {
            event: turn.event,
            facts: turn.facts,
            memory,
            past: Past::new(&self.history, latest),
        }
    }

    /// Calls `read` with the position and the surroundings of a run, or of the empty run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_offer<T>(
        &self,
        run: Option<&Parent<P::Bits>>,
        turn: &Turn<'_, P>,
        read: impl FnOnce(Position<P::Bits>, &Offer<'_, P>) -> T,
    ) -> T {
        let blank = P::Memory::VACANT;
        let (position, memory, latest) = match run {
            Some(Parent { id, position }) => {
                let run = &self.runs.slots[*id];
                (position.clone(), &run.memory, Some(run.chain.latest))
            }
            None => (self.pattern.start(), &blank, None),
        };
        read(position, &self.surroundings(memory, latest, turn))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn react(
        &self,
        run: Option<&Parent<P::Bits>>,
        turn: &Turn<'_, P>,
    ) -> Reaction<P::Bits> {
        self.with_offer(
            run,
            turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |position, offer| self.react_at(position, offer),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn react_at(&self, mut position: Position<P::Bits>, offer: &Offer<'_, P>) -> Reaction<P::Bits> {
        let verdict = self.pattern.offer(&mut position, offer);
        if verdict.forbidden {
            position.close_all();
        }
        let completes = self.pattern.complete(&mut position);
        Reaction { position, completes, takes: verdict.takes, forbidden: verdict.forbidden }
    }

    /// The next new run of a reaction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_child(
        &self,
        parent: Option<&Parent<P::Bits>>,
        reaction: &mut Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        slot: Option<EventId>,
    ) -> Option<Child<P>> {
        let wait = reaction.takes.pop()?;
        let slot = slot.unwrap_or(self.history.events.next_id());
        let (mut position, memory) = self.with_offer(
            parent,
            turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |from, offer| self.pattern.take(from.place, wait, offer, slot),
        );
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
    fn branch(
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
