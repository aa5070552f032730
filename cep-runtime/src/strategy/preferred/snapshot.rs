//! Saving and loading the lists of the keys. An entry's `turn` is its rank in its list.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

use super::Preferred;
use super::cover::Cover;
use super::state::{Entry, Role, Spot};
use crate::image::{self, Error, Log, Run, SavedRuns};
use crate::pattern::Pattern;
use crate::run::{EventId, StageId, StepId};
use crate::storage::{Limit, List, Storage, Vacant};
use crate::strategy::core::Core;
use crate::strategy::lookup::look_up;
use crate::strategy::saving::{Reader, Writer};
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Preferred<P, S> {
    pub(super) fn save_runs(&self, core: &Core<P, S>) -> SavedRuns<EventId> {
        let (mut writer, slots) = (Writer::new(self, core), &self.runs.slots);
        let mut keys = Vec::from_iter(self.runs.keys.in_use());
        keys.sort_unstable_by_key(|&key| self.runs.keys.entries[key].serial);
        let all = Vec::from_iter(keys.iter().flat_map(|&key| self.in_order(key)));
        let mut turns = vec![0; slots.slots().len()];
        all.iter().zip(0..).for_each(|(id, turn)| turns[id.index()] = turn);

        let with_role = |role| all.iter().copied().filter(move |&id| self.entry(id).role == role);
        let live = self.by_start.iter(|id| self.entry(id).by_start);
        for id in live.chain(with_role(Role::Scout)).chain(with_role(Role::Held)) {
            let (position, entry) = (&slots[id].position, self.entry(id));
            let last = writer.chain(position.place, entry.chain, |_| None);
            let mut run = Run {
                turn: turns[id.index()],
                leads: entry.leads,
                ..writer.run(last, position, None)
            };
            match entry.role {
                Role::Awake => {}
                Role::Scout => run.role = Some(image::Role::Scout),
                Role::PutOff { cover: Cover::Loose, .. } => run.role = Some(image::Role::Covered),
                Role::PutOff { cover: Cover::Exact, .. } => {
                    run.role = Some(image::Role::CoveredExactly)
                }
                Role::PutOff { cover: Cover::Lost, .. } => {
                    (run.role, run.since) =
                        (Some(image::Role::PutOff), Some(entry.since.as_nanos()));
                }
                Role::Held => {
                    let last = entry.chain.latest;
                    run.held =
                        Some((core.time_of(last).as_nanos(), core.sequence_of(last).number()));
                    run.since = (entry.since != core.time_of(last)).then(|| entry.since.as_nanos());
                    (run.matched, run.kept) = (true, writer.params(entry.kept.as_ref()));
                    if core.pins() {
                        run.pins = core.save_pins(id, |id| writer.event(id));
                    }
                }
            }
            writer.saved.runs.push(run);
        }
        for key in keys {
            let steps = &core.history.steps;
            let nodes = self.in_order(key).filter_map(|id| match self.entry(id).role {
                Role::PutOff { node, .. } => Some(node),
                _ => None,
            });
            let oldest = nodes.min_by_key(|&node| core.sequence_of(steps[node].chain.latest));
            let backlog = successors(oldest, |&node| steps[node].chain.earlier);
            let events = Vec::from_iter(backlog.map(|node| writer.event(steps[node].chain.latest)));
            if !events.is_empty() {
                writer.saved.logs.push(Log { stage: StageId::START.0, events, starts: Vec::new() });
            }
        }
        writer.finish(self)
    }

    pub(super) fn load_runs(
        &mut self,
        core: &mut Core<P, S>,
        saved: SavedRuns<()>,
    ) -> Result<(), Error> {
        (self.by_start, self.pending, self.live, self.held) = (List::VACANT, List::VACANT, 0, 0);
        if saved.runs.len() > core.limits.runs as usize {
            return Err(Error::TooLarge(Limit::Runs));
        }
        let (kept, mut reader) = (core.load_kept(&saved)?, Reader::new());
        for &step in &saved.steps {
            let grown = reader.grow(core, step)?;
            reader.keep(core, grown)?;
        }
        let mut by_turn = Vec::from_iter(saved.runs.iter().enumerate());
        by_turn.sort_by_key(|(_, run)| run.turn);
        let mut ids = vec![RunId::VACANT; by_turn.len()];
        for &(index, run) in &by_turn {
            ids[index] = self.load_entry(core, &mut reader, run, &kept)?;
        }
        reader.finish(core);

        let mut nodes = BTreeMap::new();
        for log in &saved.logs {
            self.load_backlog(core, log, &mut nodes)?;
        }
        let slots = &mut self.runs.slots;
        self.by_start = List::VACANT;
        for &id in &ids {
            if slots[id].own.role == Role::Awake {
                self.by_start.insert(slots, |it| &mut it.own.by_start, id, None);
            }
        }
        for (&id, run) in ids.iter().zip(&saved.runs).filter(|it| it.1.held.is_none()) {
            let cover = match run.role {
                Some(image::Role::PutOff) => Cover::Lost,
                Some(image::Role::Covered) => Cover::Loose,
                Some(image::Role::CoveredExactly) => Cover::Exact,
                Some(image::Role::Scout) | None => continue,
            };
            let node = *nodes.get(&self.entry(id).chain.latest.index()).ok_or(Error::Damaged)?;
            core.history.share_step(Some(node));
            self.leave_role(id);
            self.runs.slots[id].own.role = Role::PutOff { node, cover };
            self.enter_role(id, None);
        }
        for node in nodes.into_values() {
            let key = self.key_of(core, core.history.steps[node].chain.latest)?;
            self.runs.keys.entries[key].load -= core.history.release_step(Some(node));
        }
        let mut pending = Vec::from_iter(self.pending.iter(|id| self.entry(id).in_role));
        pending.sort_by_key(|&id| self.entry(id).since);
        self.pending = List::VACANT;
        for id in pending {
            self.pending.insert(&mut self.runs.slots, |it| &mut it.own.in_role, id, None);
        }
        let is_sound = self.runs.keys.in_use().all(|key| self.is_sound(core, key));
        is_sound.then_some(()).ok_or(Error::Damaged)
    }

    fn key_of(&self, core: &Core<P, S>, event: EventId) -> Result<KeyId, Error> {
        look_up(self, core, core.visit_of(event)).1.ok_or(Error::Damaged)
    }

    /// A run that was put off is awake until its backlog is there.
    fn load_entry(
        &mut self,
        core: &mut Core<P, S>,
        reader: &mut Reader<P>,
        saved: &Run,
        kept: &[P::Params],
    ) -> Result<RunId, Error> {
        let grown = reader.grow(core, saved.last)?;
        let (position, chain) =
            (grown.resting(&core.pattern, saved)?, grown.chain.ok_or(Error::Damaged)?);
        let role = match (saved.held, saved.role, position.is_live() && saved.starts.is_none()) {
            (Some(_), None, false) => Role::Held,
            (None, Some(image::Role::Scout), true) => Role::Scout,
            (None, _, true) => Role::Awake,
            _ => return Err(Error::Damaged),
        };
        let key = core.key_for(self, chain.latest)?;
        core.history.share_event(chain.latest);
        self.runs.keys.entries[key].load += reader.share(core, chain.earlier);
        let kept = saved.kept.map(|it| kept[it as usize].clone());
        let since = saved.since.map_or(core.time_of(chain.latest), Timestamp::from_nanos);
        let entry = Entry {
            role,
            leads: saved.leads,
            memory: grown.memory,
            first: grown.first,
            chain,
            kept,
            since,
            ..Entry::VACANT
        };
        let id = self.add(key, position, entry, Spot::default());
        if role == Role::Held && core.pins() {
            core.load_pins(id, chain.latest, &saved.pins)?;
        }
        Ok(id)
    }

    /// `nodes` gets the node of each event, by its slot, and is a user of it.
    fn load_backlog(
        &mut self,
        core: &mut Core<P, S>,
        log: &Log,
        nodes: &mut BTreeMap<usize, StepId>,
    ) -> Result<(), Error> {
        let events = log.events.iter().map(|&it| EventId::new(it));
        let first = events.clone().next().ok_or(Error::Damaged)?;
        let key = self.key_of(core, first)?;
        let is_backlog = self.attempts(key).backlog.is_none()
            && events.clone().all(|it| core.have_same_key(first, it))
            && events
                .clone()
                .is_sorted_by(|&one, &other| core.sequence_of(one) < core.sequence_of(other));
        if !is_backlog {
            return Err(Error::Damaged);
        }
        for event in events {
            if core.history.steps.len() >= core.limits.steps {
                return Err(Error::TooLarge(Limit::Steps));
            }
            let node = self.append(core, key, event);
            core.history.share_step(Some(node));
            nodes.insert(event.index(), node);
        }
        Ok(())
    }

    /// What the other modules rely on, and a damaged snapshot may lack.
    fn is_sound(&self, core: &Core<P, S>, key: KeyId) -> bool {
        let (attempts, role) = (self.attempts(key), |id| self.entry(id).role);
        let rank = |id| (role(id) != Role::Scout).then(|| self.start_of(core, id));
        let newest = attempts.backlog.map(|node| core.history.steps[node].chain.latest);
        let newest = newest.or(attempts.awake.first.map(|id| self.entry(id).chain.latest));
        attempts.order.first == attempts.awake.first
            && attempts.backlog.is_some() == attempts.has_put_off()
            && self.in_order(key).is_sorted_by_key(rank)
            && self.awake(key).all(|id| Some(self.entry(id).chain.latest) == newest)
    }
}
