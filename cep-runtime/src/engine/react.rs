//! Finding the runs that an event changes, and working out how. Nothing here changes a run.

use super::Engine;
use super::offer::Turn;
use crate::Pattern;
use crate::machine::{Bits, Offer, Position, StageId};
use crate::state::{Chain, EventId, KeyId, Past, Path, RunId};
use crate::storage::{Storage, Vacant};

// rustc packs a struct of up to 16 bytes into an integer, which hides its fields from the
// optimiser. `align(32)` keeps it from that with those below.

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
    /// And `having` accepts it.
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
    pub(super) memory: P::Memory,
    /// And `having` accepts it.
    pub(super) completes: bool,
}

impl<P: Pattern, S: Storage> Engine<P, S> {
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
                &self.surroundings(&run.memory, Some((position.place, run.chain)), turn),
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
                        &self.surroundings(&run.memory, Some((position.place, run.chain)), turn),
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
        taken: Option<(StageId, Chain)>,
        turn: &Turn<'a, P>,
    ) -> Offer<'a, P> {
        Offer {
            event: turn.event,
            facts: turn.facts,
            memory,
            past: Past::new(Path::new(&self.history, taken)),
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
        let (position, memory, taken) = match run {
            Some(Parent { id, position }) => {
                let run = &self.runs.slots[*id];
                (position.clone(), &run.memory, Some((position.place, run.chain)))
            }
            None => (self.pattern.start(), &blank, None),
        };
        read(position, &self.surroundings(memory, taken, turn))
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
        let completes =
            self.pattern.complete(&mut position) && self.pattern.accepts(offer.memory, offer.past);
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
        let mut child = self.with_offer(
            parent,
            turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |from, offer| {
                let (mut position, memory) = self.pattern.take(from.place, wait, offer, slot);
                let past = offer.past.then((position.place, offer.event), slot);
                let completes =
                    self.pattern.complete(&mut position) && self.pattern.accepts(&memory, past);
                Child { position, memory, completes }
            },
        );
        if reaction.forbidden {
            child.position.close_all();
        }
        Some(child)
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
}
