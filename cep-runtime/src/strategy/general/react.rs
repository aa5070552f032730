//! Working out the new runs that an event makes. Nothing here changes a run.

use super::General;
use crate::pattern::{Offer, Pattern};
use crate::run::{Bits, EventId, Past, Path, Position};
use crate::storage::{Storage, Vacant};
use crate::strategy::contract::{Strategy, Turn};
use crate::strategy::core::Core;
use crate::strategy::react::{Parent, Reaction};

/// A run that is one event longer. It is aligned for the reason that [`Reaction`] is.
#[repr(align(32))]
pub(super) struct Child<P: Pattern> {
    pub(super) position: Position<P::Bits>,
    pub(super) memory: P::Memory,
    /// Whether the run completes and `having` accepts it.
    pub(super) is_match: bool,
}

impl<P: Pattern> Child<P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn needs_slot(&self, core: &Core<P, impl Storage>) -> bool {
        self.position.is_live() || (self.is_match && core.skips())
    }
}

impl<P: Pattern, S: Storage> General<P, S> {
    /// Calls `read` with the position and the surroundings of a run, or of the empty run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_offer<T>(
        &self,
        core: &Core<P, S>,
        run: Option<&Parent<P::Bits>>,
        turn: &Turn<'_, P>,
        read: impl FnOnce(Position<P::Bits>, &Offer<'_, P>) -> T,
    ) -> T {
        let blank = P::Memory::VACANT;
        let (position, (memory, path)) = match run {
            Some(run) => (run.position.clone(), self.surroundings(core, run.id, &run.position)),
            None => (core.pattern.start(), (&blank, Path::new(&core.history, None))),
        };
        read(position, &turn.offer(core, memory, path))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn react(
        &self,
        core: &Core<P, S>,
        run: Option<&Parent<P::Bits>>,
        turn: &Turn<'_, P>,
    ) -> Reaction<P::Bits> {
        self.with_offer(
            core,
            run,
            turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |position, offer| Reaction::new(&core.pattern, position, offer),
        )
    }

    /// Whether the event makes a stored run itself a match.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn becomes_match(
        &self,
        core: &Core<P, S>,
        run: &Parent<P::Bits>,
        reaction: &Reaction<P::Bits>,
    ) -> bool {
        reaction.completes && {
            let (memory, path) = self.surroundings(core, run.id, &run.position);
            core.pattern.accepts(memory, Past::new(path), core.recent_after(path))
        }
    }

    /// The next new run of a reaction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_child(
        &self,
        core: &Core<P, S>,
        parent: Option<&Parent<P::Bits>>,
        reaction: &mut Reaction<P::Bits>,
        turn: &Turn<'_, P>,
        slot: Option<EventId>,
    ) -> Option<Child<P>> {
        let wait = reaction.takes.pop()?;
        let (slot, pattern) =
            (slot.or(turn.event.slot()).unwrap_or(core.history.events.next_id()), &core.pattern);
        let mut child = self.with_offer(
            core,
            parent,
            turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |from, offer| {
                let (mut position, memory) = pattern.take(from.place, wait, offer, slot);
                let past = offer.past.then((position.place, offer.event), slot);
                let is_match = pattern.complete(&mut position)
                    && pattern.accepts(&memory, past, offer.recent.now());
                Child { position, memory, is_match }
            },
        );
        if reaction.forbidden {
            child.position.close_all();
        }
        Some(child)
    }

    /// Whether the event leaves nothing in the run's slot, so that its last new run can have it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn vacates(
        &self,
        core: &Core<P, S>,
        run: &Parent<P::Bits>,
        reaction: &Reaction<P::Bits>,
        is_match: bool,
    ) -> bool {
        let holds = core.skips() && (is_match || self.runs.slots[run.id].own.held);
        !reaction.position.is_live() && !holds
    }
}
