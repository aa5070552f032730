//! Saving and loading runs that each have their own steps.

use alloc::vec;
use alloc::vec::Vec;

use super::{General, Record};
use crate::image::{Error, Run, SavedRuns};
use crate::pattern::Pattern;
use crate::run::{EventId, Sequence};
use crate::storage::{Limit, Storage, Switch, Vacant};
use crate::strategy::contract::Strategy;
use crate::strategy::core::Core;
use crate::strategy::lookup::look_up;
use crate::strategy::saving::{Reader, Writer};
use crate::table::RunId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> General<P, S> {
    pub(super) fn save_runs(&self, core: &Core<P, S>) -> SavedRuns<EventId> {
        let (mut writer, slots) = (Writer::new(self, core), &self.runs.slots);
        let (mut completions, mut retired) = (vec![None; slots.slots().len()], Vec::new());
        if core.skips() {
            let held = P::Skips::get(&self.held);
            for it in held.in_order().map(|id| &held.slots[id]) {
                completions[it.what.run.index()] = Some((
                    (it.time.as_nanos(), it.completed.number()),
                    writer.params(it.what.kept.as_ref()),
                ));
                retired.extend(Some(it.what.run).filter(|&id| !slots[id].position.is_live()));
            }
        }
        for id in self.by_start.iter(|id| slots[id].own.by_start).chain(retired) {
            let (position, run) = (&slots[id].position, &slots[id].own);
            let last = writer.chain(position.place, run.chain, |_| None);
            let (matched, (held, kept)) = (run.matched, completions[id.index()].unzip());
            let pins = if run.held && core.pins() {
                core.save_pins(id, |id| writer.event(id))
            } else {
                Vec::new()
            };
            writer.saved.runs.push(Run {
                matched,
                held,
                kept: kept.flatten(),
                pins,
                ..writer.run(last, position, Some(id))
            });
        }
        writer.finish(self)
    }

    pub(super) fn load_runs(
        &mut self,
        core: &mut Core<P, S>,
        mut saved: SavedRuns<()>,
    ) -> Result<(), Error> {
        (self.by_start, self.retired) = (Vacant::VACANT, 0);
        if P::Skips::ON {
            P::Skips::get_mut(&mut self.held).clear();
        }
        if P::Visits::ON {
            P::Visits::get_mut(&mut self.read_deadlines).clear();
        }
        let kept = core.load_kept(&saved)?;
        saved.spread(core.limits)?;
        if saved.runs.len() > core.limits.runs as usize {
            return Err(Error::TooLarge(Limit::Runs));
        }
        let mut reader = Reader::new();
        for &step in &saved.steps {
            let grown = reader.grow(core, step)?;
            reader.keep(core, grown)?;
        }
        let loaded = saved
            .runs
            .iter()
            .map(|run| Ok((self.load_run(core, &mut reader, run, saved.has_lost_runs)?, run)));
        let mut loaded = loaded.collect::<Result<Vec<_>, Error>>()?;
        reader.finish(core);

        loaded.sort_by_key(|(_, run)| run.turn);
        let live = loaded.iter().filter(|(_, run)| !run.waits.is_empty());
        for &(id, _) in &loaded {
            self.runs.keys.entries[self.runs.slots[id].key].cohorts = None;
        }
        live.clone().for_each(|&(id, _)| self.runs.join_cohort(id, self.runs.slots[id].key));
        core.restart_timers(self, live.map(|&(id, run)| (id, run.timer)).collect());
        if core.read_timers() > 0 {
            Vec::from_iter(self.runs.by_latest())
                .into_iter()
                .for_each(|id| self.start_read_timers(core, id));
        }

        loaded.sort_by_key(|(_, run)| run.held);
        for (id, run) in loaded {
            let Some((time, completed)) = run.held else { continue };
            if core.pins() {
                core.load_pins(id, self.latest_event(id), &run.pins)?;
            }
            core.sequence = Sequence::new(completed);
            self.file_match(
                core,
                id,
                run.kept.map(|it| kept[it as usize].clone()),
                Timestamp::from_nanos(time),
            );
        }
        Ok(())
    }

    /// A held match has a live run of its key before it, unless it `may_be_alone`.
    fn load_run(
        &mut self,
        core: &mut Core<P, S>,
        reader: &mut Reader<P>,
        saved: &Run,
        may_be_alone: bool,
    ) -> Result<RunId, Error> {
        let grown = reader.grow(core, saved.last)?;
        let (position, chain) =
            (grown.resting(&core.pattern, saved)?, grown.chain.ok_or(Error::Damaged)?);
        let is_live = position.is_live();
        let key = match is_live || may_be_alone {
            true => core.key_for(self, chain.latest)?,
            false => look_up(self, core, core.visit_of(chain.latest)).1.ok_or(Error::Damaged)?,
        };
        core.history.share_event(chain.latest);
        self.runs.keys.entries[key].load += 1 + reader.share(core, chain.earlier);
        let (id, run) = self.runs.slots.claim();
        (run.position, run.key) = (position, key);
        let (memory, first, matched) = (grown.memory, grown.first, saved.matched);
        run.own = Record { memory, first, chain, matched, ..Record::VACANT };
        if is_live {
            self.enlist(core, id, key, None);
        } else {
            self.retired += 1;
        }
        // A key is found through one of its runs. The real cohorts are made when all are there.
        self.runs.found_cohorts(id, key);
        Ok(id)
    }
}
