//! The events that wait for the watermark: a binary heap on either kind of storage.

use core::cmp::Ordering;

use crate::Timestamp;
use crate::state::{EventId, Sequence};
use crate::storage::{Array, Storage, Vacant};

#[derive(Clone, Copy)]
pub(crate) struct Waiting {
    pub(crate) time: Timestamp,
    arrival: Sequence,
    pub(crate) event: EventId,
}

impl Vacant for Waiting {
    const VACANT: Self =
        Self { time: Timestamp::MIN, arrival: Sequence::VACANT, event: EventId::VACANT };
}

impl Waiting {
    #[inline(always)]
    fn precedes(&self, other: &Self, ties: &impl Fn(EventId, EventId) -> Ordering) -> bool {
        if self.time != other.time {
            return self.time < other.time;
        }
        ties(self.event, other.event).then(self.arrival.cmp(&other.arrival)).is_lt()
    }
}

/// `ties` orders events of equal time. Where it does not, arrival does.
pub(crate) struct Reorder<S: Storage> {
    heap: S::Buffered<Waiting>,
    len: usize,
    arrivals: Sequence,
}

impl<S: Storage> Reorder<S> {
    pub(crate) const EMPTY: Self =
        Self { heap: Vacant::VACANT, len: 0, arrivals: Sequence::VACANT };

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn reserve(&mut self, len: u32) {
        self.heap.reserve_for(len as usize);
    }

    /// The caller has checked the limit.
    #[inline]
    pub(crate) fn push(
        &mut self,
        time: Timestamp,
        event: EventId,
        ties: impl Fn(EventId, EventId) -> Ordering,
    ) {
        self.arrivals = self.arrivals.successor();
        self.len += 1;
        if self.len > self.heap.slots().len() {
            self.heap.extend_to(self.len);
        }
        let waiting = Waiting { time, arrival: self.arrivals, event };
        sift_up(self.heap.slots_mut(), self.len - 1, waiting, &ties);
    }

    /// Removes the earliest event if `is_ready` accepts its time.
    #[inline]
    pub(crate) fn pop_if(
        &mut self,
        is_ready: impl Fn(Timestamp) -> bool,
        ties: impl Fn(EventId, EventId) -> Ordering,
    ) -> Option<Waiting> {
        let heap = &mut self.heap.slots_mut()[..self.len];
        let earliest = *heap.first().filter(|waiting| is_ready(waiting.time))?;
        self.len -= 1;
        let last = heap[self.len];

        // The last entry nearly always belongs at the bottom, so the hole goes all the way down first.
        let mut hole = 0;
        while 2 * hole + 2 < heap.len() {
            let left = 2 * hole + 1;
            let child = left + usize::from(heap[left + 1].precedes(&heap[left], &ties));
            heap[hole] = heap[child];
            hole = child;
        }
        sift_up(heap, hole, last, &ties);
        Some(earliest)
    }
}

#[inline(always)]
fn sift_up(
    heap: &mut [Waiting],
    mut hole: usize,
    entry: Waiting,
    ties: &impl Fn(EventId, EventId) -> Ordering,
) {
    while hole > 0 && entry.precedes(&heap[(hole - 1) / 2], ties) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = entry;
}
