//! Finding the logs and starts in a snapshot, whether it lists them or has a chain for each run.

use alloc::vec;
use alloc::vec::Vec;

use super::state::Bundle;
use super::the_loop;
use crate::image::{Error, Index, Run, SavedRuns, Starts, Step};
use crate::pattern::{Count, Pattern};
use crate::run::{EventId, StepId};
use crate::storage::{Storage, Vacant};
use crate::strategy::core::Core;
use crate::strategy::saving::{Grown, Reader};

/// What a snapshot says of one of its events.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub(super) is_entry: bool,
    pub(super) previous: Option<EventId>,
    pub(super) next: Option<EventId>,
    /// If it is a start, the order in which that came up.
    pub(super) start: Option<usize>,
    /// Of a member: its last step before the loop, and its entry.
    pub(super) entered: Option<(Option<StepId>, EventId)>,
}

/// A run's first step in the loop, and its last event there.
type Stretch = (Step, EventId);

pub(super) struct Gathered<P: Pattern> {
    pub(super) reader: Reader<P>,
    pub(super) events: Vec<Known>,
    /// For each step, its run's stretch of the loop.
    stretches: Vec<Option<Stretch>>,
    /// For each log, the first event of each start.
    members: Vec<Vec<EventId>>,
    starts: usize,
}

impl<P: Pattern> Gathered<P> {
    pub(super) fn new<S: Storage>(
        core: &mut Core<P, S>,
        saved: &SavedRuns<()>,
    ) -> Result<Self, Error> {
        let (reader, events) = (Reader::new(), vec![Known::default(); saved.events.len()]);
        let mut all =
            Self { reader, events, stretches: Vec::new(), members: Vec::new(), starts: 0 };
        for &step in &saved.steps {
            let (grown, stretch) = all.grow(core, step)?;
            all.reader.keep(core, grown)?;
            all.stretches.push(stretch);
        }
        for log in &saved.logs {
            let mut previous = None;
            for &event in &log.events {
                all.link(core, previous, event)?;
                previous = Some(EventId::new(event));
            }
            let entries = log
                .starts
                .iter()
                .map(|&(before, at)| Step(before, log.stage, log.events[at as usize]));
            let members = entries.map(|step| all.enter(core, step)).collect::<Result<_, _>>()?;
            all.members.push(members);
        }
        Ok(all)
    }

    fn stretch_before(&self, step: Step) -> Option<Stretch> {
        self.stretches[step.0? as usize]
    }

    fn grow<S: Storage>(
        &mut self,
        core: &Core<P, S>,
        step: Step,
    ) -> Result<(Grown<P>, Option<Stretch>), Error> {
        let (before, latest) = (self.stretch_before(step), EventId::new(step.2));
        if step.1 != the_loop(core).stage.0 {
            return Ok((self.reader.grow(core, step)?, before));
        } else if before.is_some() {
            self.reader.wait_for(core, step)?;
        }
        self.link(core, before.map(|(_, end)| end), step.2)?;
        let (position, memory) = (core.pattern.loop_position(Count::Enough), Vacant::VACANT);
        let grown = Grown { position, memory, chain: None, latest, first: latest, step: None };
        Ok((grown, Some((before.map_or(step, |(entry, _)| entry), latest))))
    }

    /// Notes an entry, and the one that it follows.
    fn link<S: Storage>(
        &mut self,
        core: &Core<P, S>,
        previous: Option<EventId>,
        event: Index,
    ) -> Result<(), Error> {
        let id = EventId::new(event);
        self.events[id.index()].is_entry = true;
        let agrees = previous.is_none_or(|previous| {
            *self.events[previous.index()].next.get_or_insert(id) == id
                && *self.events[id.index()].previous.get_or_insert(previous) == previous
                && core.have_same_key(previous, id)
        });
        agrees.then_some(()).ok_or(Error::Damaged)
    }

    fn add_start(&mut self, id: EventId) {
        self.events[id.index()].start.get_or_insert(self.starts);
        self.starts += 1;
    }

    /// Notes a run's first step in the loop. Gives its start.
    fn enter<S: Storage>(&mut self, core: &Core<P, S>, step: Step) -> Result<EventId, Error> {
        self.reader.wait_for(core, step)?;
        let (entry, parent) =
            (EventId::new(step.2), step.0.map(|it| &self.reader.grown[it as usize]));
        let (start, before) = parent.map_or((entry, None), |parent| (parent.first, parent.step));
        self.add_start(start);
        let known = self.events[start.index()].entered.get_or_insert((before, entry));
        (known.1 == entry && self.stretch_before(step).is_none())
            .then_some(start)
            .ok_or(Error::Damaged)
    }

    /// A saved run as a bundle, whose chain nothing owns yet.
    pub(super) fn bundle<S: Storage>(
        &mut self,
        core: &Core<P, S>,
        run: &Run,
    ) -> Result<(Bundle, Grown<P>), Error> {
        let (grown, stretch) = self.grow(core, run.last)?;
        let (first, last) = match (run.starts, stretch) {
            (Some(Starts(log, first, last)), Some(_)) => {
                let members = &self.members[log as usize];
                (members[first as usize], members[last as usize])
            }
            (None, Some((entry, _))) => self.enter(core, entry).map(|start| (start, start))?,
            (None, None) => {
                self.add_start(grown.first);
                (grown.first, grown.first)
            }
            (Some(_), None) => return Err(Error::Damaged),
        };
        Ok((Bundle { first, last, end: stretch.map(|(_, end)| end), chain: grown.chain }, grown))
    }
}
