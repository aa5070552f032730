//! The runs that no longer fit. They are reported only when all others have been loaded.

use alloc::vec::Vec;
use core::iter::successors;
use core::ops::RangeInclusive;

use super::logs;
use super::paths::chain_of;
use crate::image::{Index, Log, Run, SavedRuns, Starts, Step};
use crate::output::{Output, Sink};
use crate::pattern::Pattern;
use crate::run::{self, Chain, EventId, Path, StageId, StepId};
use crate::storage::Storage;
use crate::strategy::contract::Strategy;
use crate::strategy::core::Core;
use crate::time::Timestamp;

pub struct Losses {
    time: Timestamp,
    /// How many events were loaded. Each stays in the slot of its index until the losses are concluded.
    events: usize,
    pub(super) count: u64,
    runs: Vec<Loss>,
    steps: Vec<run::Step>,
    /// Each with the starts that still get into the loop.
    logs: Vec<(Log, Vec<Index>)>,
}

struct Loss {
    last: Step,
    matched: bool,
    starts: Option<Starts>,
    /// Among which of those starts the fit ones go on.
    carried: Vec<RangeInclusive<Index>>,
}

impl Losses {
    pub(super) fn new(time: Timestamp, events: usize) -> Self {
        Self { time, events, count: 0, runs: Vec::new(), steps: Vec::new(), logs: Vec::new() }
    }

    /// `parts` is what is left of a saved run.
    pub(super) fn note(&mut self, run: &Run, parts: &[Run], logs: &[logs::Tried<'_>]) {
        let roles = |it: &Run| (it.waits.is_empty(), it.held);
        let whole = parts.iter().filter(|it| roles(it) == roles(run));
        let width =
            |it: &Run| it.starts.map_or(1, |starts| logs[starts.0 as usize].range(starts).len());
        let saved = run.starts.map_or(1, |Starts(_, first, last)| (last - first) as usize + 1);
        let lost = saved - whole.clone().map(width).sum::<usize>();
        if lost > 0 {
            let carried = whole.filter_map(|it| it.starts).map(|it| it.1..=it.2).collect();
            self.runs.push(Loss {
                last: run.last,
                matched: run.matched,
                starts: run.starts,
                carried,
            });
            self.count += lost as u64;
        }
    }

    pub(super) fn keep_paths(
        &mut self,
        steps: Vec<run::Step>,
        saved: &SavedRuns<()>,
        fit: &[Vec<Index>],
    ) {
        if self.count > 0 {
            self.steps = steps;
            self.logs = saved.logs.iter().cloned().zip(fit.iter().cloned()).collect();
        }
    }

    /// Reports the losses, and lets the matches go that were held behind them. Without a sink,
    /// those count as lost too.
    pub(in crate::strategy) fn conclude<P: Pattern, S: Storage>(
        self,
        strategy: &mut impl Strategy<P, S>,
        core: &mut Core<P, S>,
        mut sink: Option<&mut dyn Sink<P>>,
    ) {
        let events = self.events;
        core.reported.abandoned += self.count;
        if let Some(sink) = &mut sink {
            self.report(core, *sink);
        }
        let matches = core.reported.matches;
        let mut keys = Vec::from_iter(strategy.table().keys.in_use());
        keys.sort_by_key(|&key| strategy.table().keys.entries[key].serial);
        for key in keys {
            strategy.settle(core, key, &mut |output| {
                if let Some(sink) = &mut sink {
                    sink(output)
                }
            });
        }
        if sink.is_none() {
            core.reported.abandoned +=
                core::mem::replace(&mut core.reported.matches, matches) - matches;
        }
        (0..events as Index).for_each(|id| core.history.release_event(EventId::new(id)));
    }

    fn report<P: Pattern, S: Storage>(self, core: &Core<P, S>, sink: &mut dyn Sink<P>) {
        let Self { time, runs, mut steps, logs, .. } = self;
        let saved_steps = steps.len();
        for Loss { last, matched, starts, carried } in runs {
            let mut report = |steps: &[run::Step], end| {
                let path = Path::new(&core.history, end).through(steps);
                sink(Output::Abandoned(P::view_partial(core.trace(path, time, matched))));
            };
            let end = Some((StageId(last.1), chain_of(last)));
            let Some(Starts(log, first, last)) = starts else {
                report(&steps, end);
                continue;
            };
            let earlier = |(_, chain): &(_, Chain)| chain.earlier.map(|it| &steps[it.index()]);
            let tail = successors(end, |it| earlier(it).map(|step| (step.stage, step.chain)));
            let tail = Vec::from_iter(tail.map(|(stage, chain)| (stage, chain.latest)));
            let ((log, fit), in_loop) = (&logs[log as usize], tail[tail.len() - 1].1);
            let goes_on = |it: &Index| {
                fit.binary_search(it).is_ok() && carried.iter().any(|of| of.contains(it))
            };
            for start in (first..=last).filter(|it| !goes_on(it)) {
                let (before, entry) = log.starts[start as usize];
                let entries = log.events[entry as usize..].iter().map(|&it| EventId::new(it));
                let entries =
                    entries.take_while(|&it| it != in_loop).map(|it| (StageId(log.stage), it));
                let (mut earlier, mut end) = (before.map(StepId::new), None);
                for (stage, latest) in entries.chain(tail.iter().rev().copied()) {
                    let chain = Chain { latest, earlier };
                    (earlier, end) =
                        (Some(StepId::new(steps.len() as Index)), Some((stage, chain)));
                    steps.push(run::Step::loose(stage, chain));
                }
                report(&steps, end);
                steps.truncate(saved_steps);
            }
        }
    }
}
