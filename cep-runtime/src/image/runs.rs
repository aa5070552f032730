//! Runs and held matches as a snapshot holds them.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::recent::{Pin, RecentKey, Visit};
use super::{Index, Nanos, Params};
use crate::pattern::{Keyed, Presence};
use crate::run::Route;
use crate::storage::Limit;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedRuns<E> {
    /// Each with its time, and a number that orders a key's events under a skip strategy or `choose`. Otherwise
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
    /// In the order of their events. Any other event has the first route, and no `lag`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) visits: Vec<Visit>,
    /// The senior key first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) recent: Vec<RecentKey>,
    /// The parameters that held matches have kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) kept: Vec<Params>,
    /// Whether an edit has ended runs, behind which matches may have been held.
    #[serde(skip)]
    pub(crate) has_lost_runs: bool,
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
    /// Of a held match whose `emit` reads parameters. Without it, that reads the present ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) kept: Option<Index>,
    /// Of a held match whose `emit` reads windows: one for each, unless that was empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pins: Vec<Option<Pin>>,
    /// Under `choose preferred`, of a live run that is not simply waiting for the next event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<Role>,
    /// Under `choose preferred`, whether it covers others.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub(crate) leads: bool,
    /// Under `choose preferred`, the time at which it holds back the watermark of the outputs, if that is
    /// not the time of its last event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) since: Option<Nanos>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// It has yet to be offered the later events of its key, which are in a log without starts.
    PutOff,
    /// The same, but it is known to fail if all the runs before it do.
    Covered,
    /// The same, whatever the conditions come to read.
    CoveredExactly,
    /// It cannot match, and only covers others.
    Scout,
}

/// A log, and the indices there of the first and the last start.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Starts(pub(crate) Index, pub(crate) Index, pub(crate) Index);

/// The events that a loop took one after the other, for all the runs that were in it.
#[derive(Clone, Serialize, Deserialize)]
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
            visits: vec![],
            recent: vec![],
            kept: vec![],
            has_lost_runs: false,
        }
    }
}

impl<E> SavedRuns<E> {
    /// Each event with the route by which it has its key. Only for checked runs.
    pub(crate) fn routed(&self) -> impl Iterator<Item = (&E, Route)> {
        let mut visits = self.visits.iter().peekable();
        self.events.iter().zip(0..).map(move |(entry, index)| {
            match visits.next_if(|it| it.event == index) {
                Some(visit) => {
                    (&self.events[visit.origin.unwrap_or(index) as usize].2, Route(visit.route))
                }
                None => (&entry.2, Route::FIRST),
            }
        })
    }

    /// Makes sure that every index points to something, that every event and step has a user, and that
    /// every event has its key.
    pub(crate) fn check(&self, pattern: &impl Keyed<Input = E>) -> Result<(), Error> {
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
        let links = self.visits.iter().flat_map(|it| [it.lag, it.origin]).flatten();
        let has_recent = self
            .recent
            .iter()
            .flat_map(RecentKey::events)
            .chain(links)
            .all(|it| mark(it, (None, 0)).is_some());
        let is_further = |index| {
            let found = self.visits.binary_search_by_key(&index, |it| it.event);
            found.is_ok_and(|at| self.visits[at].origin.is_some())
        };
        let has_visits = self.visits.is_sorted_by(|one, other| one.event < other.event)
            && self.visits.iter().all(|it| {
                (it.event as usize) < self.events.len()
                    && it.lag.max(it.origin) < Some(it.event)
                    && !it.origin.is_some_and(is_further)
            })
            && self.routed().all(|(event, route)| match pattern.routes() {
                Some(routes) => {
                    route.0 < routes && pattern.presence(event, route) == Presence::Present
                }
                None => route == Route::FIRST,
            });
        let has_extras = self.runs.iter().all(|run| {
            run.kept.is_none_or(|it| (it as usize) < self.kept.len())
                && run.pins.iter().flatten().all(|pin| (pin.0 as usize) < self.events.len())
        });
        let has_keys = self.keys.iter().all(|key| (key.0 as usize) < self.events.len());
        let is_sound = has_steps
            && has_logs
            && has_starts
            && has_keys
            && has_recent
            && has_visits
            && has_extras;
        (is_sound && is_used.iter().flatten().all(|&used| used)).then_some(()).ok_or(Error::Damaged)
    }

    /// For each step of checked runs, the event with which its steps begin.
    pub(crate) fn roots(&self) -> Vec<Index> {
        let mut roots = Vec::with_capacity(self.steps.len());
        self.steps.iter().for_each(|step| roots.push(step.root(&roots)));
        roots
    }

    /// For each step of checked runs, how many events its stage has then taken in a row.
    pub(crate) fn repeats(&self) -> Vec<u32> {
        let mut repeats = Vec::with_capacity(self.steps.len());
        self.steps.iter().for_each(|step| repeats.push(step.repeats(&self.steps, &repeats)));
        repeats
    }

    /// Each stage with each event that it took, some more than once.
    pub(crate) fn taken(&self) -> impl Iterator<Item = (u16, Index)> {
        let steps = self.steps.iter().chain(self.runs.iter().map(|run| &run.last));
        let entries = self.logs.iter().flat_map(|log| log.events.iter().map(|&it| (log.stage, it)));
        steps.map(|step| (step.1, step.2)).chain(entries)
    }

    /// How many runs and held matches they stand for.
    pub(crate) fn count(&self) -> u64 {
        let width = |Starts(_, first, last)| u64::from(last.saturating_sub(first)) + 1;
        let runs = self.runs.iter().filter(|run| run.role != Some(Role::Scout));
        runs.map(|run| run.starts.map_or(1, width)).sum()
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
        let Self {
            events,
            steps,
            runs,
            logs,
            keys,
            stray_doubt,
            visits,
            recent,
            kept,
            has_lost_runs,
        } = self;
        let events = events.into_iter().map(|(time, number, it)| Ok((time, number, convert(it)?)));
        Ok(SavedRuns {
            events: events.collect::<Result<_, _>>()?,
            steps,
            runs,
            logs,
            keys,
            stray_doubt,
            visits,
            recent,
            kept,
            has_lost_runs,
        })
    }
}

impl Step {
    /// `repeats` is [that](SavedRuns::repeats) of the earlier steps.
    pub(crate) fn repeats(self, steps: &[Self], repeats: &[u32]) -> u32 {
        let earlier = self.0.map(|it| it as usize).filter(|&it| steps[it].1 == self.1);
        earlier.map_or(1, |it| repeats[it] + 1)
    }

    pub(crate) fn root(self, roots: &[Index]) -> Index {
        self.0.map_or(self.2, |earlier| roots[earlier as usize])
    }
}

impl Log {
    pub(crate) fn first_event(&self, start: Index, roots: &[Index]) -> Index {
        let (before, entry) = self.starts[start as usize];
        Step(before, self.stage, self.events[entry as usize]).root(roots)
    }
}
