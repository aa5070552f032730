//! Spelling out the runs that share a log, for a strategy that does not share that loop.

use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

use super::Index;
use super::error::Error;
use super::runs::{Run, SavedRuns, Starts, Step};
use crate::storage::{Limit, Limits};

impl<E> SavedRuns<E> {
    /// Gives every checked run steps of its own from its first event on. Steps and events may be left
    /// without a user.
    pub(crate) fn spread(&mut self, limits: Limits) -> Result<(), Error> {
        if self.logs.is_empty() {
            return Ok(());
        }
        let (offsets, logs) = (self.offsets(), core::mem::take(&mut self.logs));
        // For each start of each log, its steps in the loop so far.
        let mut loops = Vec::from_iter(logs.iter().map(|log| vec![Vec::new(); log.starts.len()]));
        let most_steps = self.steps.len() + limits.steps as usize;
        for run in core::mem::take(&mut self.runs) {
            let Some(Starts(number, first, last)) = run.starts else {
                self.runs.push(run);
                continue;
            };
            let log = &logs[number as usize];
            let tail = successors(Some(run.last), |step| Some(self.steps[step.0? as usize]));
            let tail = Vec::from_iter(tail);
            let end = tail[tail.len() - 1].2;
            let offset = Some(offsets[end as usize]).filter(|&it| log.events.get(it) == Some(&end));
            let starts = first as usize..=last as usize;
            let known = &mut loops[number as usize][starts.clone()];
            for (&(before, entry), known) in log.starts[starts].iter().zip(known) {
                let events = offset.and_then(|end| log.events.get(entry as usize..end));
                let events = events.ok_or(Error::Damaged)?;
                for &event in events.iter().skip(known.len()) {
                    known.push(self.add(Step(known.last().copied().or(before), log.stage, event)));
                }
                let earlier = known[..events.len()].last().copied().or(before);
                let later = tail.iter().rev().skip(1);
                let last = later.fold(Step(earlier, log.stage, end), |step, next| {
                    Step(Some(self.add(step)), next.1, next.2)
                });
                self.runs.push(Run { last, starts: None, ..run.clone() });
                if self.runs.len() > limits.runs as usize {
                    return Err(Error::TooLarge(Limit::Runs));
                } else if self.steps.len() > most_steps {
                    return Err(Error::TooLarge(Limit::Steps));
                }
            }
        }
        // The steps that began at the end of a loop fit no run any more.
        self.prune_steps();
        self.sort_by_start(|&(time, number, _)| (time, number));
        Ok(())
    }

    fn add(&mut self, step: Step) -> Index {
        self.steps.push(step);
        self.steps.len() as Index - 1
    }
}
