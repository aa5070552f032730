//! Runs and held matches as a snapshot holds them.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::error::Error;
use crate::storage::Limit;

/// A time in nanoseconds.
pub(crate) type Nanos = i128;

/// An index into one of the lists of [`SavedRuns`].
pub(crate) type Index = u32;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedRuns<E> {
    /// Each with its time, and a number that orders a key's events under a skip strategy. Without one
    /// it orders first events, or is 0.
    pub(crate) events: Vec<(Nanos, u64, E)>,
    /// Each comes after the one that it continues.
    pub(crate) steps: Vec<Step>,
    /// The live ones first, in the order of their first events.
    pub(crate) runs: Vec<Run>,
    #[serde(default)]
    pub(crate) logs: Vec<Log>,
    /// An event of each key, the senior key first, and the limit that leaves its next match in doubt.
    #[serde(default)]
    pub(crate) keys: Vec<(Index, Option<Limit>)>,
    /// The limit that leaves new keys in doubt, and until when.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stray_doubt: Option<(Limit, Nanos)>,
}

/// The step that it continues, the stage, and the event that the stage took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Step(pub(crate) Option<Index>, pub(crate) u16, pub(crate) Index);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) last: Step,
    /// The stage of each open wait, or `None` for the end.
    pub(crate) waits: Vec<Option<u16>>,
    /// The greedy stage of each mark, or `None` while a `not_next` awaits its event.
    pub(crate) marks: Vec<Option<u16>>,
    pub(crate) matched: bool,
    /// Of a held match: its time, and the number of the event or instant at which it completed.
    pub(crate) held: Option<(Nanos, u64)>,
    /// Orders the runs of a key as an event meets them.
    pub(crate) turn: u32,
    /// Orders runs whose last events have the same time, as a timer meets them.
    pub(crate) timer: u32,
    /// With these it stands for a run from each start, and its steps begin with their last in the loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) starts: Option<Starts>,
}

/// A log, and the indices there of the first and the last start.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Starts(pub(crate) Index, pub(crate) Index, pub(crate) Index);

/// The events that a loop took one after the other, for all the runs that were in it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Log {
    pub(crate) stage: u16,
    pub(crate) events: Vec<Index>,
    /// For each run that entered, its last step before the loop and its first index in `events`.
    pub(crate) starts: Vec<(Option<Index>, Index)>,
}

impl<E> Default for SavedRuns<E> {
    fn default() -> Self {
        Self {
            events: vec![],
            steps: vec![],
            runs: vec![],
            logs: vec![],
            keys: vec![],
            stray_doubt: None,
        }
    }
}

impl<E> SavedRuns<E> {
    /// Makes sure that every index points to something, and that every event and step has a user.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut is_used = [self.events.len(), self.steps.len()].map(|len| vec![false; len]);
        let mut mark = |event: Index, (step, before): (Option<Index>, usize)| {
            *is_used[0].get_mut(event as usize)? = true;
            step.map_or(Some(()), |it| {
                is_used[1][..before].get_mut(it as usize).map(|it| *it = true)
            })
        };
        let lasts = self.runs.iter().map(|run| (self.steps.len(), &run.last));
        let mut steps = self.steps.iter().enumerate().chain(lasts);
        let has_steps = steps.all(|(before, step)| mark(step.2, (step.0, before)).is_some());
        let has_logs = self.logs.iter().all(|log| {
            log.events.iter().all(|&event| mark(event, (None, 0)).is_some())
                && log.starts.iter().all(|&(before, entry)| {
                    let event = log.events.get(entry as usize);
                    event.and_then(|&event| mark(event, (before, self.steps.len()))).is_some()
                })
        });
        let has_starts =
            self.runs.iter().filter_map(|run| run.starts).all(|Starts(log, first, last)| {
                first <= last
                    && self
                        .logs
                        .get(log as usize)
                        .is_some_and(|it| (last as usize) < it.starts.len())
            });
        let has_keys = self.keys.iter().all(|key| (key.0 as usize) < self.events.len());
        let is_sound = has_steps && has_logs && has_starts && has_keys;
        (is_sound && is_used.iter().flatten().all(|&used| used)).then_some(()).ok_or(Error::Damaged)
    }

    /// For each step of checked runs, the event with which its steps begin.
    pub(crate) fn roots(&self) -> Vec<Index> {
        let mut roots = Vec::with_capacity(self.steps.len());
        self.steps.iter().for_each(|step| roots.push(step.root(&roots)));
        roots
    }

    /// The first event of a run, or of the oldest of those that it stands for.
    pub(crate) fn first_event(&self, run: &Run, roots: &[Index]) -> Index {
        match run.starts {
            Some(Starts(log, first, _)) => self.logs[log as usize].first_event(first, roots),
            None => run.last.root(roots),
        }
    }

    /// Puts the live runs first, each part by `key` of the first events. The sort is stable.
    pub(crate) fn sort_by_start<K: Ord>(&mut self, key: impl Fn(&(Nanos, u64, E)) -> K) {
        let (roots, mut runs) = (self.roots(), core::mem::take(&mut self.runs));
        runs.sort_by_cached_key(|run| {
            (run.waits.is_empty(), key(&self.events[self.first_event(run, &roots) as usize]))
        });
        self.runs = runs;
    }

    pub(crate) fn map_events<F>(
        self,
        mut convert: impl FnMut(E) -> Result<F, Error>,
    ) -> Result<SavedRuns<F>, Error> {
        let Self { events, steps, runs, logs, keys, stray_doubt } = self;
        let events = events.into_iter().map(|(time, number, it)| Ok((time, number, convert(it)?)));
        Ok(SavedRuns {
            events: events.collect::<Result<_, _>>()?,
            steps,
            runs,
            logs,
            keys,
            stray_doubt,
        })
    }

    /// Adds the runs of other keys.
    pub(crate) fn append(&mut self, other: Self) {
        let mut renumbering = Renumbering::default();
        let wholes = core::slice::from_mut(self);
        renumbering.deal(other, wholes, |_| Ok(0)).expect("one part holds all that is linked");
    }

    /// Deals checked runs out by the keys of their events.
    pub(crate) fn split(
        self,
        parts: usize,
        part_of: impl Fn(&E) -> Result<usize, Error>,
    ) -> Result<Vec<Self>, Error> {
        let mut all = Vec::from_iter((0..parts).map(|_| Self::default()));
        Renumbering::default().deal(self, &mut all, part_of).map(|()| all)
    }
}

impl Step {
    fn root(self, roots: &[Index]) -> Index {
        self.0.map_or(self.2, |earlier| roots[earlier as usize])
    }
}

impl Log {
    pub(crate) fn first_event(&self, start: Index, roots: &[Index]) -> Index {
        let (before, entry) = self.starts[start as usize];
        Step(before, self.stage, self.events[entry as usize]).root(roots)
    }
}

/// Where each event, step and log has gone: its part, and its index there.
#[derive(Default)]
struct Renumbering {
    events: Vec<(usize, Index)>,
    steps: Vec<(usize, Index)>,
    logs: Vec<(usize, Index)>,
}

/// The new index of something that has to be in `part`, since it is of the same key.
fn moved(places: &[(usize, Index)], index: Index, part: usize) -> Result<Index, Error> {
    let (found, index) = places[index as usize];
    (found == part).then_some(index).ok_or(Error::Damaged)
}

fn push<T>(list: &mut Vec<T>, value: T) -> Index {
    list.push(value);
    list.len() as Index - 1
}

impl Renumbering {
    fn step(&self, Step(earlier, stage, event): Step) -> Result<(usize, Step), Error> {
        let (part, event) = self.events[event as usize];
        Ok((part, Step(earlier.map(|it| moved(&self.steps, it, part)).transpose()?, stage, event)))
    }

    fn deal<E>(
        &mut self,
        from: SavedRuns<E>,
        parts: &mut [SavedRuns<E>],
        part_of: impl Fn(&E) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        for entry in from.events {
            let part = part_of(&entry.2)?;
            self.events.push((part, push(&mut parts[part].events, entry)));
        }
        for step in from.steps {
            let (part, step) = self.step(step)?;
            self.steps.push((part, push(&mut parts[part].steps, step)));
        }
        for mut log in from.logs {
            let part = log.events.first().map_or(0, |&event| self.events[event as usize].0);
            for event in &mut log.events {
                *event = moved(&self.events, *event, part)?;
            }
            for before in log.starts.iter_mut().filter_map(|start| start.0.as_mut()) {
                *before = moved(&self.steps, *before, part)?;
            }
            self.logs.push((part, push(&mut parts[part].logs, log)));
        }
        for mut run in from.runs {
            let part;
            (part, run.last) = self.step(run.last)?;
            if let Some(Starts(log, ..)) = &mut run.starts {
                *log = moved(&self.logs, *log, part)?;
            }
            parts[part].runs.push(run);
        }
        for (event, doubt) in from.keys {
            let (part, event) = self.events[event as usize];
            parts[part].keys.push((event, doubt));
        }
        for part in parts {
            let both = part.stray_doubt.into_iter().chain(from.stray_doubt);
            part.stray_doubt = both.max_by_key(|&(_, until)| until);
        }
        Ok(())
    }
}
