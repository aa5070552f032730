//! A heap of events on either kind of storage. With four children to a node it has few levels, each
//! of which costs a wait for memory.

use core::cmp::Ordering;
use core::hint::select_unpredictable;

use crate::storage::{Array, Id, Storage, Vacant};
use crate::time::Timestamp;

pub(super) enum OfBuffered {}
pub(super) type BufferedId = Id<OfBuffered>;

const CHILDREN: usize = 4;

#[derive(Clone, Copy)]
struct Waiting {
    time: Timestamp,
    arrival: u64,
    event: BufferedId,
}

impl Vacant for Waiting {
    const VACANT: Self = Self { time: Timestamp::MIN, arrival: 0, event: BufferedId::VACANT };
}

impl Waiting {
    #[inline(always)]
    fn precedes(&self, other: &Self, ties: &impl Fn(BufferedId, BufferedId) -> Ordering) -> bool {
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
    arrivals: u64,
}

impl<S: Storage> Heap<S> {
    pub(super) const EMPTY: Self = Self { heap: Vacant::VACANT, len: 0, arrivals: 0 };

    pub(super) fn reserve(&mut self, len: u32) {
        self.heap.reserve_for(len as usize);
    }

    /// The caller has checked the limit.
    #[inline]
    pub(super) fn push(
        &mut self,
        time: Timestamp,
        event: BufferedId,
        ties: impl Fn(BufferedId, BufferedId) -> Ordering,
    ) {
        self.arrivals += 1;
        self.len += 1;
        if self.len > self.heap.slots().len() {
            self.heap.extend_to(self.len);
        }
        let waiting = Waiting { time, arrival: self.arrivals, event };
        sift_up(self.heap.slots_mut(), self.len - 1, waiting, &ties);
    }

    #[inline]
    pub(super) fn first(&self) -> Option<(Timestamp, BufferedId)> {
        self.heap.slots()[..self.len].first().map(|it| (it.time, it.event))
    }

    #[cfg(feature = "alloc")]
    pub(super) fn by_arrival(&self) -> impl Iterator<Item = BufferedId> {
        let mut all = self.heap.slots()[..self.len].to_vec();
        all.sort_unstable_by_key(|waiting| waiting.arrival);
        all.into_iter().map(|waiting| waiting.event)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Gives the number of events.
    pub(super) fn check_invariants(
        &self,
        ties: impl Fn(BufferedId, BufferedId) -> Ordering,
    ) -> usize {
        let heap = &self.heap.slots()[..self.len];
        let is_below_parent =
            |index: usize| heap[(index - 1) / CHILDREN].precedes(&heap[index], &ties);
        assert!((1..self.len).all(is_below_parent), "the heap is in order");
        self.len
    }

    /// Removes the first event, which has to be there.
    #[inline]
    pub(super) fn pop(&mut self, ties: impl Fn(BufferedId, BufferedId) -> Ordering) {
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
    ties: &impl Fn(BufferedId, BufferedId) -> Ordering,
) -> usize {
    select_unpredictable(entries[b].precedes(&entries[a], ties), b, a)
}

#[inline(always)]
fn sift_up(
    heap: &mut [Waiting],
    mut hole: usize,
    entry: Waiting,
    ties: &impl Fn(BufferedId, BufferedId) -> Ordering,
) {
    while hole > 0 && entry.precedes(&heap[(hole - 1) / CHILDREN], ties) {
        heap[hole] = heap[(hole - 1) / CHILDREN];
        hole = (hole - 1) / CHILDREN;
    }
    heap[hole] = entry;
}
