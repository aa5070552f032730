//! The deadlines that runs have read from their events, and that so come in no order: a binary heap.

use super::keys::{OfRun, RunId};
use crate::storage::{Array, Column, Storage, Vacant};
use crate::time::Timestamp;

#[derive(Clone, Copy)]
struct Deadline {
    time: Timestamp,
    /// Of equal deadlines, that of the run which took its last event first is met first.
    serial: u64,
    run: RunId,
}

impl Vacant for Deadline {
    const VACANT: Self = Self { time: Timestamp::MIN, serial: 0, run: RunId::VACANT };
}

impl Deadline {
    fn precedes(&self, other: &Self) -> bool {
        (self.time, self.serial) < (other.time, other.serial)
    }
}

/// A run has at most one here: its next.
pub(crate) struct Deadlines<S: Storage> {
    heap: S::Runs<Deadline>,
    len: usize,
    /// Each run's index in the heap.
    indices: Column<OfRun, Option<u32>, S::Runs<Option<u32>>>,
    serial: u64,
}

impl<S: Storage> Vacant for Deadlines<S> {
    const VACANT: Self = Self { heap: Vacant::VACANT, len: 0, indices: Column::VACANT, serial: 0 };
}

impl<S: Storage> Deadlines<S> {
    #[inline]
    pub(crate) fn first(&self) -> Option<(RunId, Timestamp)> {
        self.heap.slots()[..self.len].first().map(|it| (it.run, it.time))
    }

    /// For a run that has just taken an event.
    pub(crate) fn restart(&mut self, run: RunId, time: Option<Timestamp>) {
        self.remove(run);
        self.serial += 1;
        time.into_iter().for_each(|time| self.insert(Deadline { time, serial: self.serial, run }));
    }

    /// For a run that has met a deadline.
    pub(crate) fn put_off(&mut self, run: RunId, time: Option<Timestamp>) {
        if let Some((serial, time)) = self.remove(run).zip(time) {
            self.insert(Deadline { time, serial, run });
        }
    }

    fn insert(&mut self, deadline: Deadline) {
        self.len += 1;
        if self.len > self.heap.slots().len() {
            self.heap.extend_to(self.len);
        }
        self.place(self.len - 1, deadline);
    }

    /// Gives its serial, if it was there.
    pub(crate) fn remove(&mut self, run: RunId) -> Option<u64> {
        let index = (*self.indices.get(run)?)? as usize;
        self.len -= 1;
        let (serial, last) = (self.heap.slots()[index].serial, self.heap.slots()[self.len]);
        self.indices[run] = None;
        if index < self.len {
            self.place(index, last);
        }
        Some(serial)
    }

    /// Moves a hole up or down to where a deadline belongs, and fills it.
    fn place(&mut self, mut hole: usize, deadline: Deadline) {
        loop {
            let heap = &self.heap.slots()[..self.len];
            let parent =
                hole.checked_sub(1).map(|it| it / 2).filter(|&it| deadline.precedes(&heap[it]));
            let children = (2 * hole + 1..self.len).take(2);
            let child = children
                .reduce(|left, right| if heap[right].precedes(&heap[left]) { right } else { left });
            let Some(next) = parent.or(child.filter(|&it| heap[it].precedes(&deadline))) else {
                return self.put(hole, deadline);
            };
            self.put(hole, heap[next]);
            hole = next;
        }
    }

    fn put(&mut self, index: usize, deadline: Deadline) {
        self.heap.slots_mut()[index] = deadline;
        self.indices.set(deadline.run, Some(index as u32));
    }

    pub(crate) fn reserve(&mut self, runs: u32) {
        self.heap.reserve_for(runs as usize);
        self.indices.reserve(runs);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
        self.indices.clear();
    }

    pub(crate) fn check_invariants(&self) {
        let heap = &self.heap.slots()[..self.len];
        assert!(
            (1..self.len).all(|it| heap[(it - 1) / 2].precedes(&heap[it])),
            "the heap is in order"
        );
        assert!(heap.iter().zip(0..).all(|(it, index)| self.indices[it.run] == Some(index)));
    }
}
