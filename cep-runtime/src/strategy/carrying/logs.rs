//! Trying the runs that share a log, without spelling each one out.
//!
//! Each entry is tried once as a repeat, and each start once as it enters the loop. All else that tells
//! the runs of a bundle apart goes one way along its starts: a later one has fewer events, and is younger.

use alloc::vec::Vec;
use core::ops::Range;

use super::paths::{self, Paths};
use super::waits::Waits;
use crate::image::{Error, Index, Log, Run, SavedRuns, Starts, Step};
use crate::pattern::{Count, Pattern};
use crate::run::EventId;
use crate::storage::Storage;

pub(super) struct Tried<'a> {
    log: &'a Log,
    /// The starts whose runs still get into the loop, in order.
    pub(super) fit: Vec<Index>,
    /// The first event of each of those.
    firsts: Vec<EventId>,
    /// For each entry, the earliest from which the loop still takes all up to it.
    unbroken_from: Vec<usize>,
}

impl<'a> Tried<'a> {
    pub(super) fn new<P: Pattern, S: Storage>(paths: &Paths<'_, P, S>, log: &'a Log) -> Self {
        let enters = |&(before, entry): &(Option<Index>, Index)| {
            let (run, event) = (paths.before(before)?, log.events[entry as usize]);
            paths
                .takes(run, log.stage, event)
                .then(|| run.map_or(EventId::new(event), |it| it.first))
        };
        let starts = (0..).zip(&log.starts);
        let (fit, firsts) = starts.filter_map(|(index, it)| Some((index, enters(it)?))).unzip();
        let mut unbroken_from = Vec::from([0]);
        for (pair, entry) in log.events.windows(2).zip(1..) {
            let repeats =
                paths.takes(Some(&paths.in_loop(pair[0], Count::Short)), log.stage, pair[1]);
            unbroken_from.push(if repeats { unbroken_from[entry - 1] } else { entry });
        }
        Self { log, fit, firsts, unbroken_from }
    }

    /// Where the fit starts from `first` to `last` are in [`fit`](Self::fit).
    pub(super) fn range(&self, Starts(_, first, last): Starts) -> Range<usize> {
        self.fit.partition_point(|&it| it < first)..self.fit.partition_point(|&it| it <= last)
    }

    /// The parts of a bundle that still fit. `end` is the index of its last entry, and `repeats` its
    /// [count](counts).
    pub(super) fn carry<P: Pattern, S: Storage>(
        &self,
        waits: &Waits<'_, P, S>,
        run: &Run,
        mut tried: paths::Tried<P>,
        (starts, end, repeats): (Starts, usize, u32),
    ) -> Vec<Run> {
        let (paths, edit) = (waits.paths, &waits.paths.edit.stages[usize::from(self.log.stage)]);
        let entry = |at: usize| self.log.starts[self.fit[at] as usize].1 as usize;
        let count = |at| (end + 1).saturating_sub(entry(at)) as u32;
        let last_time = paths.core.time_of(tried.chain.latest);
        let class = |at: usize| {
            let bounds = [edit.old.least, edit.old.most, edit.new.least, edit.new.most];
            let times = [last_time, waits.now].map(|it| paths.is_within(self.firsts[at], it));
            (entry(at) >= self.unbroken_from[end], bounds.map(|it| count(at).cmp(&it)), times)
        };
        let (mut left, mut parts) = (self.range(starts), Vec::new());
        while let Some(first) = left.next() {
            let mut beyond = left.end;
            while left.start < beyond {
                let middle = left.start.midpoint(beyond);
                if class(middle) == class(first) {
                    left.start = middle + 1
                } else {
                    beyond = middle
                }
            }
            let standing = match count(first) {
                count if !class(first).0 || count > edit.new.most => continue,
                count if count < edit.new.least => Count::Short,
                count if count < edit.new.most => Count::Enough,
                _ => Count::Full,
            };
            if run.last.0.is_none() {
                tried = paths.in_loop(run.last.2, standing);
            } else if standing == Count::Short {
                continue;
            }

            let count = if run.last.0.is_none() { count(first) } else { repeats };
            let Some(part) = waits.carry(run, &tried, self.firsts[first], count) else { continue };
            // A bundle stays whole if it can, so that it needs no more room than it did.
            let fares_alike = |(range, earlier): &&mut (Range<usize>, Run)| {
                range.end == first
                    && (&earlier.waits, &earlier.marks, earlier.held)
                        == (&part.waits, &part.marks, part.held)
                    && earlier.matched == part.matched
            };
            match parts.last_mut().filter(fares_alike) {
                Some((range, _)) => range.end = left.start,
                None => parts.push((first..left.start, part)),
            }
        }
        let of =
            |range: Range<usize>| Starts(starts.0, self.fit[range.start], self.fit[range.end - 1]);
        parts.into_iter().map(|(range, part)| Run { starts: Some(of(range)), ..part }).collect()
    }
}

/// For each run, how many events its last stage has taken in a row. Of a bundle that ends in its loop,
/// that is for the oldest start.
pub(super) fn counts(
    saved: &SavedRuns<()>,
    roots: &[Index],
    offsets: &[usize],
) -> Result<Vec<u32>, Error> {
    let of_steps = saved.repeats();
    let count = |run: &Run| {
        let Some(Starts(log, first, last)) = run.starts else {
            return Some(run.last.repeats(&saved.steps, &of_steps));
        };
        let (log, root) = (&saved.logs[log as usize], run.last.root(roots));
        let end = Some(offsets[root as usize]).filter(|&it| log.events.get(it) == Some(&root))?;
        let [oldest, youngest] = [first, last].map(|it| log.starts[it as usize].1 as usize);
        (oldest <= youngest && youngest <= end).then(|| match run.last {
            Step(None, ..) => (end + 1 - oldest) as u32,
            step => step.repeats(&saved.steps, &of_steps),
        })
    };
    let is_sorted = saved.logs.iter().all(|log| log.starts.is_sorted_by_key(|start| start.1));
    saved.runs.iter().map(count).collect::<Option<_>>().filter(|_| is_sorted).ok_or(Error::Damaged)
}
