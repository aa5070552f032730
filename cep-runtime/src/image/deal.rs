//! Moving the runs of some keys from one snapshot to another.

use alloc::vec::Vec;

use super::Index;
use super::error::Error;
use super::recent::Visit;
use super::runs::{SavedRuns, Starts, Step};
use crate::run::Route;

impl<E> SavedRuns<E> {
    /// Adds the runs of other keys.
    pub(crate) fn append(&mut self, other: Self) {
        let mut renumbering = Renumbering::default();
        let wholes = core::slice::from_mut(self);
        renumbering.deal(other, wholes, |_, _| Ok(0)).expect("one part holds all that is linked");
    }

    /// Deals checked runs out by the keys of their events.
    pub(crate) fn split(
        self,
        parts: usize,
        part_of: impl Fn(&E, Route) -> Result<usize, Error>,
    ) -> Result<Vec<Self>, Error> {
        let mut all = Vec::from_iter((0..parts).map(|_| Self::default()));
        Renumbering::default().deal(self, &mut all, part_of).map(|()| all)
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
        part_of: impl Fn(&E, Route) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        let destinations = from
            .routed()
            .map(|(event, route)| part_of(event, route))
            .collect::<Result<Vec<_>, _>>()?;
        for (entry, part) in from.events.into_iter().zip(destinations) {
            self.events.push((part, push(&mut parts[part].events, entry)));
        }
        for Visit { event, route, lag, origin } in from.visits {
            let (part, event) = self.events[event as usize];
            let link = |to: Option<Index>| to.map(|it| moved(&self.events, it, part)).transpose();
            parts[part].visits.push(Visit { event, route, lag: link(lag)?, origin: link(origin)? });
        }
        for mut key in from.recent {
            let part;
            (part, key.event) = self.events[key.event as usize];
            for event in key.panes.iter_mut().flat_map(|pane| &mut pane.events) {
                *event = moved(&self.events, *event, part)?;
            }
            parts[part].recent.push(key);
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
            for pin in run.pins.iter_mut().flatten() {
                pin.0 = moved(&self.events, pin.0, part)?;
            }
            run.kept = run.kept.map(|index| index + parts[part].kept.len() as Index);
            parts[part].runs.push(run);
        }
        for (event, doubt) in from.keys {
            let (part, event) = self.events[event as usize];
            parts[part].keys.push((event, doubt));
        }
        for part in parts {
            part.kept.extend_from_slice(&from.kept);
            let both = part.stray_doubt.into_iter().chain(from.stray_doubt);
            part.stray_doubt = both.max_by_key(|&(_, until)| until);
        }
        Ok(())
    }
}
