//! The events that wait for the watermark. Those that come in order join a queue, so only the
//! stragglers pay for a heap.

mod heap;

use core::cmp::Ordering;

use crate::engine::Engine;
use crate::state::{EventId, Sequence};
use crate::storage::{Slot, Storage, Vacant};
use crate::{Pattern, Timestamp};

use heap::Heap;

/// Events are kept in the engine's pool. They leave by time, then by `ties by`, then by arrival.
pub(crate) struct Reorder<S: Storage> {
    /// The first and the last, which no event in the heap follows. They are linked as free slots are.
    queue: Option<(EventId, EventId)>,
    stragglers: Heap<S>,
    len: u32,
}

impl<S: Storage> Reorder<S> {
    pub(crate) const EMPTY: Self = Self { queue: None, stragglers: Heap::EMPTY, len: 0 };

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.stragglers.reserve(len);
    }

    /// The caller has checked the limits.
    #[inline]
    pub(crate) fn push<P: Pattern>(
        &mut self,
        engine: &mut Engine<P, S>,
        event: P::Event,
        time: Timestamp,
    ) {
        let id = engine.history.events.claim().0;
        engine.history.fill(id, event, 0, Sequence::VACANT, time);
        self.len += 1;
        match &mut self.queue {
            Some((_, last)) if precedes(engine, (time, id), *last) => {
                self.stragglers.push(time, id, ties(engine))
            }
            Some((_, last)) => {
                engine.history.events[core::mem::replace(last, id)].set_next_free(Some(id))
            }
            None => self.queue = Some((id, id)),
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        (self.queue, self.len) = (None, 0);
        self.stragglers.clear();
    }

    /// The events as they will leave.
    #[cfg(feature = "serde")]
    pub(crate) fn in_order<P: Pattern>(
        &self,
        engine: &Engine<P, S>,
    ) -> alloc::vec::Vec<(Timestamp, EventId)> {
        let queue = core::iter::successors(self.queue.map(|(first, _)| first), |&id| {
            engine.history.events[id].next_free()
        });
        let mut all = alloc::vec::Vec::from_iter(
            queue.chain(self.stragglers.by_arrival()).map(|id| (engine.time_of(id), id)),
        );
        all.sort_by(|one, other| one.0.cmp(&other.0).then_with(|| ties(engine)(one.1, other.1)));
        all
    }

    /// Removes the earliest event if `is_ready` accepts its time.
    #[inline]
    pub(crate) fn pop_if<P: Pattern>(
        &mut self,
        engine: &mut Engine<P, S>,
        is_ready: impl Fn(Timestamp) -> bool,
    ) -> Option<(P::Event, Timestamp)> {
        let (first, last) = self.queue?;
        // Of two equal events, the one in the queue came first.
        let straggler = self.stragglers.first().filter(|&it| precedes(engine, it, first));
        let (time, id) = straggler.unwrap_or_else(|| (engine.time_of(first), first));
        if !is_ready(time) {
            return None;
        }
        if straggler.is_some() {
            self.stragglers.pop(ties(engine));
        } else {
            self.queue = engine.history.events[first].next_free().map(|next| (next, last));
        }
        self.len -= 1;
        Some((engine.history.remove(id), time))
    }
}

#[inline]
fn precedes<P: Pattern, S: Storage>(
    engine: &Engine<P, S>,
    (time, id): (Timestamp, EventId),
    other: EventId,
) -> bool {
    time.cmp(&engine.time_of(other)).then_with(|| ties(engine)(id, other)).is_lt()
}

#[inline]
fn ties<P: Pattern, S: Storage>(engine: &Engine<P, S>) -> impl Fn(EventId, EventId) -> Ordering {
    let (pattern, events) = (&engine.pattern, &engine.history.events);
    |one, other| match pattern.settings().has_ties {
        true => pattern.tie_order(events[one].event(), events[other].event()),
        false => Ordering::Equal,
    }
}
