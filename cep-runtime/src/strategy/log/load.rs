//! Rebuilding logs, starts, convoys and bundles from what [`gather`](super::gather) has found.

use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

use super::gather::Gathered;
use super::state::{Bundle, Convoy, Match, Matched, Role};
use super::{Log, the_loop};
use crate::image::{Error, Run, SavedRuns};
use crate::pattern::{AtClose, Count, Pattern};
use crate::run::{Bits, EventId, Position, Sequence};
use crate::storage::{Array, Limit, Storage, Switch, Vacant};
use crate::strategy::core::Core;
use crate::strategy::saving::Reader;
use crate::table::RunId;
use crate::time::Timestamp;

struct Loaded<'a, P: Pattern> {
    saved: &'a Run,
    bundle: Bundle,
    position: Position<P::Bits>,
    memory: P::Memory,
}

fn require(holds: bool) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Damaged)
}

fn room_for_one(used: u32, most: usize) -> Result<(), Error> {
    ((used as usize) < most).then_some(()).ok_or(Error::TooLarge(Limit::Runs))
}

/// A snapshot has a bundle in pieces where `having` has accepted only some of its runs. So bundles
/// may exceed the limit as far as the storage goes, and only the starts are held to it.
fn capacity<S: Storage>() -> usize {
    <S::Runs<()>>::CAPACITY
}

impl<P: Pattern, S: Storage> Log<P, S> {
    pub(super) fn load_runs(
        &mut self,
        core: &mut Core<P, S>,
        mut saved: SavedRuns<()>,
    ) -> Result<(), Error> {
        (self.by_age, self.start_count) = (Vacant::VACANT, 0);
        (self.live_runs, self.held_matches) = (0, 0);
        self.entries.clear();
        if P::Skips::ON {
            P::Skips::get_mut(&mut self.held).clear();
        }
        if saved.logs.iter().any(|log| log.stage != the_loop(core).stage.0) {
            saved.spread(core.limits)?;
        }
        let mut gathered = Gathered::new(core, &saved)?;
        let runs = saved.runs.iter().map(|saved| {
            let (bundle, grown) = gathered.bundle(core, saved)?;
            Ok(Loaded {
                saved,
                bundle,
                position: grown.resting(&core.pattern, saved)?,
                memory: grown.memory,
            })
        });
        let mut runs = runs.collect::<Result<Vec<Loaded<'_, P>>, Error>>()?;
        let heads = self.load_logs(core, &gathered)?;
        let starts = self.load_starts(core, &saved, &mut gathered, &heads)?;
        for Bundle { first, last, end, .. } in runs.iter().map(|run| run.bundle) {
            let Some(end) = end else { continue };
            let (first, last, links) =
                (&self.starts[first], &self.starts[last], &self.entries.links);
            require(
                [first.entry, last.entry].iter().all(|id| heads[id.index()] == heads[end.index()]),
            )?;
            require(first.rank <= last.rank && links[last.entry].ordinal <= links[end].ordinal)?;
        }

        let repeat = core.pattern.loop_position(Count::Short);
        let is_in_convoy = |it: &&Loaded<'_, P>| {
            it.position.place == repeat.place && it.position.open.has(repeat.open.clone())
        };
        let mut timers = self.load_convoys(core, runs.iter().filter(is_in_convoy).collect())?;
        if the_loop(core).at_close == AtClose::LongestWins {
            runs.sort_by_key(|run| run.bundle.end.map(|end| self.entries.links[end].ordinal));
        }
        let waiting = runs.iter().filter(|run| run.position.is_live() && !is_in_convoy(run));
        let stored =
            waiting.map(|run| Ok((self.load_bundle(core, &mut gathered.reader, run)?, run.saved)));
        let mut stored = stored.collect::<Result<Vec<_>, Error>>()?;
        stored.sort_by_key(|(_, saved)| saved.turn);
        for (id, saved) in stored {
            self.runs.join_cohort(id, self.runs.slots[id].key);
            timers.push((id, saved.timer));
        }
        core.restart_timers(self, timers);
        runs.sort_by_key(|run| run.saved.held);
        let kept = core.load_kept(&saved)?;
        runs.iter().try_for_each(|run| self.load_held(core, &mut gathered.reader, run, &kept))?;
        gathered.reader.finish(core);

        // A log may begin with members that have no run any more.
        let heads =
            Vec::from_iter(starts.into_iter().filter(|&id| self.starts[id].role == Role::Head));
        heads.into_iter().for_each(|head| self.trim(core, head));
        let is_settled = |id| self.has_runs(id) && !self.starts[id].holds_matches();
        require(
            saved.has_lost_runs
                || self
                    .runs
                    .keys
                    .in_use()
                    .all(|key| self.key(key).starts.first.is_some_and(is_settled)),
        )
    }

    /// Gives the head of each event's log.
    fn load_logs(
        &mut self,
        core: &mut Core<P, S>,
        gathered: &Gathered<P>,
    ) -> Result<Vec<Option<EventId>>, Error> {
        let (events, mut heads) = (&gathered.events, vec![None; gathered.events.len()]);
        for (_, head) in
            events.iter().zip(0..).filter(|(it, _)| it.is_entry && it.previous.is_none())
        {
            for id in successors(Some(EventId::new(head)), |id| events[id.index()].next) {
                core.history.share_event(id);
                self.append(core, id, events[id.index()].previous, None);
                heads[id.index()] = Some(EventId::new(head));
            }
        }
        require(events.iter().zip(&heads).all(|(event, head)| event.is_entry == head.is_some()))?;
        Ok(heads)
    }

    /// Gives the starts, the oldest first.
    fn load_starts(
        &mut self,
        core: &mut Core<P, S>,
        saved: &SavedRuns<()>,
        Gathered { reader, events, .. }: &mut Gathered<P>,
        heads: &[Option<EventId>],
    ) -> Result<Vec<EventId>, Error> {
        let mut starts = Vec::from_iter((0..events.len() as u32).map(EventId::new));
        starts.retain(|id| events[id.index()].start.is_some());
        starts.sort_by_key(|id| (saved.events[id.index()], events[id.index()].start));
        let mut last_members: Vec<Option<EventId>> = vec![None; events.len()];
        for &id in &starts {
            room_for_one(self.start_count, core.limits.runs as usize)?;
            let key = core.key_for(self, id)?;
            let elder = self.key(key).starts.last.filter(|_| core.skips());
            require(elder.is_none_or(|elder| core.sequence_of(elder) < core.sequence_of(id)))?;
            self.add_start(core, id, key, core.time_of(id));
            let Some((before, entry)) = events[id.index()].entered else { continue };

            let head = heads[entry.index()].ok_or(Error::Damaged)?;
            let previous = last_members[head.index()].replace(id);
            let (links, rank) = (&self.entries.links, self.key(key).next_rank);
            require(previous.map(|it| &self.starts[it]).map_or(entry == head, |previous| {
                previous.rank + 1 == rank && links[previous.entry].ordinal <= links[entry].ordinal
            }))?;
            if previous.is_none() {
                *self.load_of(key) +=
                    successors(Some(head), |id| events[id.index()].next).count() as u32;
            }
            if P::Bundles::ON {
                self.starts[id].lists_mut().before = before;
                *self.load_of(key) += reader.share(core, before);
            }
            self.starts[id].role = Role::Entering;
            self.next_entrant(key);
            self.admit(core, id, entry, previous);
        }
        require(heads.iter().flatten().all(|head| last_members[head.index()].is_some()))?;
        Ok(starts)
    }

    /// Joins the runs that wait for the repeat. Gives the slot and rank of each convoy's timers.
    fn load_convoys(
        &mut self,
        core: &Core<P, S>,
        mut parts: Vec<&Loaded<'_, P>>,
    ) -> Result<Vec<(RunId, u32)>, Error> {
        parts.sort_by_key(|part| self.starts[part.bundle.first].rank);
        let (bounds, mut timers) = (the_loop(core), Vec::new());
        for Loaded { saved, bundle, position, .. } in parts.iter().copied() {
            let (key, end) = (self.starts[bundle.first].key, bundle.latest());
            let [shortest, longest] = self.counts(bundle.first, bundle.last, end);
            let is_ripe = shortest >= bounds.least;
            let is_short =
                longest < bounds.least && *position == core.pattern.loop_position(Count::Short);
            require((is_ripe || is_short) && bounds.most.is_none_or(|most| longest < most))?;
            require(self.entries.links[end].next.is_none())?;
            match &self.key(key).convoy {
                Some(convoy) => require(
                    self.starts[convoy.last].next_member == Some(bundle.first)
                        && (!is_ripe || convoy.position == *position),
                )?,
                None => {
                    let convoy = Convoy::new(bundle.first, bounds.stage);
                    self.key_mut(key).convoy =
                        Some(Convoy { end, matched: Matched::Listed, ..convoy });
                    if core.timers() > 0 {
                        room_for_one(self.runs.slots.len(), capacity::<S>())?;
                        timers.push((self.claim_timer(key), saved.timer));
                    }
                }
            }
            let convoy = self.convoy(key);
            convoy.last = bundle.last;
            if is_ripe {
                (convoy.ripe, convoy.position) = (Some(bundle.last), position.clone());
            }
            let mut next = Some(bundle.first);
            while let Some(id) = next {
                (self.starts[id].was_match, next) =
                    (saved.matched, self.member_after(id, bundle.last));
            }
            self.live_runs += self.width(bundle);
        }
        let mut convoys = self.runs.keys.in_use().filter_map(|key| self.key(key).convoy.as_ref());
        require(convoys.all(|convoy| self.starts[convoy.last].next_member.is_none()))
            .map(|()| timers)
    }

    fn own_chain(&mut self, core: &mut Core<P, S>, reader: &mut Reader<P>, bundle: Bundle) {
        if let Some(chain) = bundle.chain {
            core.history.share_event(chain.latest);
            *self.load_of(self.starts[bundle.first].key) += reader.share(core, chain.earlier);
        }
    }

    fn load_bundle(
        &mut self,
        core: &mut Core<P, S>,
        reader: &mut Reader<P>,
        run: &Loaded<'_, P>,
    ) -> Result<RunId, Error> {
        require(P::Bundles::ON)?;
        room_for_one(self.runs.slots.len(), capacity::<S>())?;
        self.own_chain(core, reader, run.bundle);
        let id = self.claim_run(self.starts[run.bundle.first].key);
        let matched = if run.saved.matched { Matched::Yes } else { Matched::No };
        self.fill_bundle(id, run.bundle, run.position.clone(), run.memory.clone(), matched);
        Ok(id)
    }

    fn load_held(
        &mut self,
        core: &mut Core<P, S>,
        reader: &mut Reader<P>,
        run: &Loaded<'_, P>,
        kept: &[P::Params],
    ) -> Result<(), Error> {
        let Some((time, completed)) = run.saved.held else { return Ok(()) };
        room_for_one(self.held().slots.len(), capacity::<S>())?;
        self.own_chain(core, reader, run.bundle);
        let what = Match {
            bundle: run.bundle,
            place: run.position.place,
            kept: run.saved.kept.map(|it| kept[it as usize].clone()),
            ..Match::VACANT
        };
        self.file_match(core, what, Sequence::new(completed), Timestamp::from_nanos(time));
        Ok(())
    }
}
