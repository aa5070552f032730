//! Removing the steps, starts and entries that no run uses any more.

use alloc::vec;
use alloc::vec::Vec;

use super::Index;
use super::runs::{SavedRuns, Starts, Step};

impl<E> SavedRuns<E> {
    /// For each event, its index in its log.
    pub(crate) fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0; self.events.len()];
        for (offset, &event) in self.logs.iter().flat_map(|log| log.events.iter().enumerate()) {
            offsets[event as usize] = offset;
        }
        offsets
    }

    /// Keeps those of each log's `fit` starts that a run stands for, and the entries that those runs have.
    /// A run's first and last start have to be among them.
    pub(crate) fn prune_logs(&mut self, fit: &[Vec<Index>]) {
        let (roots, offsets) = (self.roots(), self.offsets());
        // For each start, one past the last start of the runs that begin with it.
        let mut reaches = Vec::from_iter(self.logs.iter().map(|log| vec![0; log.starts.len()]));
        let mut ends = vec![0; self.logs.len()];
        for run in &self.runs {
            let Some(Starts(log, first, last)) = run.starts else { continue };
            let (reach, end) =
                (&mut reaches[log as usize][first as usize], &mut ends[log as usize]);
            *reach = (last + 1).max(*reach);
            *end = offsets[run.last.root(&roots) as usize].max(*end);
        }
        let mut numbers = Vec::new();
        for (number, mut log) in core::mem::take(&mut self.logs).into_iter().enumerate() {
            let (mut reach, mut indices, mut starts) = (0, vec![0; log.starts.len()], Vec::new());
            for &start in &fit[number] {
                reach = reaches[number][start as usize].max(reach);
                indices[start as usize] = starts.len() as Index;
                starts.extend((start < reach).then(|| log.starts[start as usize]));
            }
            numbers.push((self.logs.len() as Index, indices));
            let Some(head) = starts.iter().map(|start| start.1).min() else { continue };
            log.events = log.events[head as usize..=ends[number]].into();
            log.starts = starts.into_iter().map(|(before, entry)| (before, entry - head)).collect();
            self.logs.push(log);
        }
        for Starts(log, first, last) in self.runs.iter_mut().filter_map(|run| run.starts.as_mut()) {
            let (number, indices) = &numbers[*log as usize];
            (*log, *first, *last) = (*number, indices[*first as usize], indices[*last as usize]);
        }
    }

    pub(crate) fn prune_steps(&mut self) {
        let mut is_used = vec![false; self.steps.len()];
        self.links_to_steps().for_each(|it| is_used[*it as usize] = true);
        for (index, step) in self.steps.iter().enumerate().rev() {
            step.0.into_iter().for_each(|earlier| is_used[earlier as usize] |= is_used[index]);
        }
        let mut indices = Vec::with_capacity(is_used.len());
        for (step, is_used) in core::mem::take(&mut self.steps).into_iter().zip(is_used) {
            let step = Step(step.0.map(|earlier| indices[earlier as usize]), step.1, step.2);
            indices.push(self.steps.len() as Index);
            self.steps.extend(is_used.then_some(step));
        }
        self.links_to_steps().for_each(|it| *it = indices[*it as usize]);
    }

    /// But for those of other steps.
    fn links_to_steps(&mut self) -> impl Iterator<Item = &mut Index> {
        let starts = self.logs.iter_mut().flat_map(|log| &mut log.starts).map(|start| &mut start.0);
        self.runs.iter_mut().map(|run| &mut run.last.0).chain(starts).flatten()
    }
}
