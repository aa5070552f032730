//! The events that wait for the watermark. Those that come in order join a queue, so only the
//! stragglers pay for a heap.

mod heap;

use core::cmp::Ordering;
use core::iter::successors;

use crate::rules::Rules;
use crate::storage::{Pool, Slot, Storage, Vacant};
use crate::time::Timestamp;

use heap::{BufferedId, Heap, OfBuffered};

struct Buffered<E> {
    event: Option<E>,
    /// In the queue, or among the free slots.
    next: Option<BufferedId>,
}

impl<E> Vacant for Buffered<E> {
    const VACANT: Self = Self { event: None, next: None };
}

impl<E> Slot for Buffered<E> {
    type Of = OfBuffered;

    #[inline]
    fn next_free(&self) -> Option<BufferedId> {
        self.next
    }

    #[inline]
    fn set_next_free(&mut self, next: Option<BufferedId>) {
        self.next = next;
    }
}

struct Events<E, S: Storage>(Pool<Buffered<E>, S::Buffered<Buffered<E>>>);

/// Events leave by time, then by `ties by`, then by arrival.
pub(crate) struct Reorder<E, S: Storage> {
    events: Events<E, S>,
    /// The first and the last, which no event in the heap follows.
    queue: Option<(BufferedId, BufferedId)>,
    stragglers: Heap<S>,
}

impl<E, S: Storage> Events<E, S> {
    #[inline]
    fn get(&self, id: BufferedId) -> &E {
        self.0[id].event.as_ref().expect("the event is buffered")
    }

    #[inline]
    fn time(&self, rules: &impl Rules<Event = E>, id: BufferedId) -> Timestamp {
        rules.__time(self.get(id)).expect("only events with a time of their own are buffered")
    }

    #[inline]
    fn ties(&self, rules: &impl Rules<Event = E>) -> impl Fn(BufferedId, BufferedId) -> Ordering {
        |one, other| match rules.__timing().has_ties {
            true => rules.__tie_order(self.get(one), self.get(other)),
            false => Ordering::Equal,
        }
    }

    #[inline]
    fn precedes(
        &self,
        rules: &impl Rules<Event = E>,
        (time, id): (Timestamp, BufferedId),
        other: BufferedId,
    ) -> bool {
        time.cmp(&self.time(rules, other)).then_with(|| self.ties(rules)(id, other)).is_lt()
    }
}

impl<E, S: Storage> Reorder<E, S> {
    pub(crate) const EMPTY: Self =
        Self { events: Events(Pool::VACANT), queue: None, stragglers: Heap::EMPTY };

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.events.0.len()
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.events.0.reserve(len);
        self.stragglers.reserve(len);
    }

    /// The caller has checked the limit.
    #[inline]
    pub(crate) fn push(&mut self, rules: &impl Rules<Event = E>, event: E, time: Timestamp) {
        let id = self.events.0.insert(Buffered { event: Some(event), next: None });
        match &mut self.queue {
            Some((_, last)) if self.events.precedes(rules, (time, id), *last) => {
                self.stragglers.push(time, id, self.events.ties(rules))
            }
            Some((_, last)) => self.events.0[core::mem::replace(last, id)].next = Some(id),
            None => self.queue = Some((id, id)),
        }
    }

    /// Removes the earliest event if `is_ready` accepts its time.
    #[inline]
    pub(crate) fn pop_if(
        &mut self,
        rules: &impl Rules<Event = E>,
        is_ready: impl Fn(Timestamp) -> bool,
    ) -> Option<(E, Timestamp)> {
        let ((first, last), events) = (self.queue?, &mut self.events);
        // Of two equal events, the one in the queue came first.
        let straggler = self.stragglers.first().filter(|&it| events.precedes(rules, it, first));
        let (time, id) = straggler.unwrap_or_else(|| (events.time(rules, first), first));
        if !is_ready(time) {
            return None;
        }
        if straggler.is_some() {
            self.stragglers.pop(events.ties(rules));
        } else {
            self.queue = events.0[first].next.map(|next| (next, last));
        }
        let event = events.0[id].event.take();
        events.0.free(id);
        Some((event?, time))
    }

    /// That of the event which leaves next.
    pub(crate) fn first_time(&self, rules: &impl Rules<Event = E>) -> Option<Timestamp> {
        let queued = self.events.time(rules, self.queue?.0);
        Some(self.stragglers.first().map_or(queued, |(time, _)| time.min(queued)))
    }

    /// Removes an event of this time. It sorts all others anew, so it is for rare use.
    #[cfg(feature = "alloc")]
    pub(crate) fn remove(&mut self, rules: &impl Rules<Event = E>, time: Timestamp) -> Option<E> {
        let all = core::iter::from_fn(|| self.pop_if(rules, |_| true));
        let mut all = alloc::vec::Vec::from_iter(all);
        let found = all.iter().position(|(_, own)| *own == time).map(|at| all.remove(at).0);
        all.into_iter().for_each(|(event, time)| self.push(rules, event, time));
        found
    }

    fn queued(&self) -> impl Iterator<Item = BufferedId> {
        successors(self.queue.map(|(first, _)| first), |&id| self.events.0[id].next)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn clear(&mut self) {
        self.queue = None;
        self.events.0.clear();
        self.stragglers.clear();
    }

    /// The events as they will leave.
    #[cfg(feature = "alloc")]
    pub(crate) fn in_order(
        &self,
        rules: &impl Rules<Event = E>,
    ) -> alloc::vec::Vec<(Timestamp, &E)> {
        let (events, ids) = (&self.events, self.queued().chain(self.stragglers.by_arrival()));
        let mut all = alloc::vec::Vec::from_iter(ids.map(|id| (events.time(rules, id), id)));
        all.sort_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| events.ties(rules)(one.1, other.1))
        });
        all.into_iter().map(|(time, id)| (time, events.get(id))).collect()
    }

    pub(crate) fn check_invariants(&self, rules: &impl Rules<Event = E>) {
        let in_heap = self.stragglers.check_invariants(self.events.ties(rules));
        assert_eq!(self.queued().count() + in_heap, self.len() as usize, "every event is listed");
        assert!(self.queued().is_sorted_by_key(|id| self.events.time(rules, id)));
    }
}
