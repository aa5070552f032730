//! A heap of events on either kind of storage. With four children to a node it has few levels, each
//! of which costs a wait for memory.

use core::cmp::Ordering;
use core::hint::select_unpredictable;

use crate::Timestamp;
use crate::state::{EventId, Sequence};
use crate::storage::{Array, Storage, Vacant};

const CHILDREN: usize = 4;

#[derive(Clone, Copy)]
struct Waiting {
    time: Timestamp,
    arrival: Sequence,
    event: EventId,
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
pub(super) struct Heap<S: Storage> {
    heap: S::Buffered<Waiting>,
    len: usize,
    arrivals: Sequence,
}

impl<S: Storage> Heap<S> {
    pub(super) const EMPTY: Self =
        Self { heap: Vacant::VACANT, len: 0, arrivals: Sequence::VACANT };

    pub(super) fn reserve(&mut self, len: u32) {
        self.heap.reserve_for(len as usize);
    }

    /// The caller has checked the limit.
    #[inline]
    pub(super) fn push(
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

    #[inline]
    pub(super) fn first(&self) -> Option<(Timestamp, EventId)> {
        self.heap.slots()[..self.len].first().map(|it| (it.time, it.event))
    }

    #[cfg(feature = "serde")]
    pub(super) fn by_arrival(&self) -> impl Iterator<Item = EventId> {
        let mut all = self.heap.slots()[..self.len].to_vec();
        all.sort_unstable_by_key(|waiting| waiting.arrival);
        all.into_iter().map(|waiting| waiting.event)
    }

    #[cfg(feature = "serde")]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Removes the first event, which has to be there.
    #[inline]
    pub(super) fn pop(&mut self, ties: impl Fn(EventId, EventId) -> Ordering) {
        let heap = &mut self.heap.slots_mut()[..self.len];
        self.len -= 1;
        let last = heap[self.len];

        // The last entry nearly always belongs at the bottom, so the hole goes all the way down first.
        let mut hole = 0;
        loop {
            let first = CHILDREN * hole + 1;
            let children = heap.get(first..).unwrap_or_default();
            let child = match children.len() {
                0 => break,
                CHILDREN.. => {
                    let pair = [earlier(children, [0, 1], &ties), earlier(children, [2, 3], &ties)];
                    earlier(children, pair, &ties)
                }
                few => (1..few).fold(0, |best, next| earlier(children, [best, next], &ties)),
            };
            heap[hole] = heap[first + child];
            hole = first + child;
        }
        sift_up(heap, hole, last, &ties);
    }
}

/// The index of whichever of two entries leaves first.
#[inline(always)]
fn earlier(
    entries: &[Waiting],
    [a, b]: [usize; 2],
    ties: &impl Fn(EventId, EventId) -> Ordering,
) -> usize {
    select_unpredictable(entries[b].precedes(&entries[a], ties), b, a)
}

#[inline(always)]
fn sift_up(
    heap: &mut [Waiting],
    mut hole: usize,
    entry: Waiting,
    ties: &impl Fn(EventId, EventId) -> Ordering,
) {
    while hole > 0 && entry.precedes(&heap[(hole - 1) / CHILDREN], ties) {
        heap[hole] = heap[(hole - 1) / CHILDREN];
        hole = (hole - 1) / CHILDREN;
    }
    heap[hole] = entry;
}
