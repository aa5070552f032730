//! Writing logs, bundles and convoys. A verdict of `having` that was put off is given now, so a
//! snapshot needs no parameters of earlier times.

use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

use super::complete::Ending;
use super::search::blank;
use super::state::{Bundle, Matched, Role};
use super::tree::{measures, single};
use super::{Log, the_loop};
use crate::image::{self, Index, Run, SavedRuns, Starts, Step};
use crate::pattern::{Count, Pattern};
use crate::run::{EventId, Position};
use crate::storage::{Array, Storage, Vacant};
use crate::strategy::core::Core;
use crate::strategy::saving::Writer;
use crate::table::RunId;

struct Saver<'a, P: Pattern, S: Storage> {
    log: &'a Log<P, S>,
    core: &'a Core<P, S>,
    writer: Writer<'a, P, S>,
    /// For each member, the index of its log and its own there.
    members: Vec<(Index, Index)>,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    pub(super) fn save_runs(&self, core: &Core<P, S>) -> SavedRuns<EventId> {
        let members = vec![(0, 0); self.starts.slots().len()];
        let mut saver = Saver { log: self, core, writer: Writer::new(self, core), members };
        let by_age = || self.by_age.iter(|id| self.starts[id].by_age);
        for (start, age) in by_age().zip(1..) {
            let index = saver.writer.event(start);
            if !core.skips() {
                saver.writer.saved.events[index as usize].1 = age;
            }
        }
        by_age().filter(|&id| self.starts[id].role == Role::Head).for_each(|id| saver.save_log(id));
        by_age().for_each(|start| saver.save_live_runs(start));
        if core.skips() {
            saver.save_held(by_age());
        }
        saver.writer.finish(self)
    }

    fn members(&self, bundle: Bundle) -> impl Iterator<Item = EventId> {
        successors(Some(bundle.first), move |&start| self.member_after(start, bundle.last))
    }

    /// The verdict on each run, the oldest first. It leaves the trees as they are.
    fn verdicts(&self, core: &Core<P, S>, ending: &Ending<'_, P>, params: &P::Params) -> Vec<bool> {
        let (entries, mut totals, mut count) = (&self.entries, blank(core), 0);
        let (starts, mut next) = (Vec::from_iter(self.members(ending.bundle)), ending.bundle.end);
        let mut verdicts = Vec::from_iter(starts.into_iter().rev().map(|start| {
            let wanted =
                ending.bundle.end.map_or(0, |end| entries.count(self.starts[start].entry, end));
            while let Some(id) = next.filter(|_| count < wanted) {
                (next, count) = (entries.links[id].previous, count + 1);
                for (index, measure) in measures(core) {
                    let is_last =
                        |later: Option<_>| later.is_none_or(|it| entries.count(id, it) > count);
                    let one = single(core, entries, (index, measure), id, |it| is_last(it.later));
                    totals.slots_mut()[index] = measure.combine(one.total, totals.slots()[index]);
                }
            }
            self.accepts(core, ending, params, start, (count, &totals))
        }));
        verdicts.reverse();
        verdicts
    }

    /// The runs in stretches that have all matched, or all not.
    fn stretches(
        &self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        matched: &Matched<P::Params>,
    ) -> Vec<(Bundle, bool)> {
        let bundle = ending.bundle;
        let verdicts = match matched {
            Matched::No | Matched::Yes => return vec![(bundle, matched.is_known_of(false))],
            Matched::Listed => self.members(bundle).map(|id| self.starts[id].was_match).collect(),
            Matched::If(params) => self.verdicts(core, ending, params),
        };
        let judged = Vec::from_iter(self.members(bundle).zip(verdicts));
        let stretch = |it: &[(EventId, bool)]| {
            (Bundle { first: it[0].0, last: it[it.len() - 1].0, ..bundle }, it[0].1)
        };
        judged.chunk_by(|one, other| one.1 == other.1).map(stretch).collect()
    }
}

impl<P: Pattern, S: Storage> Saver<'_, P, S> {
    fn save_log(&mut self, head: EventId) {
        let (Log { starts, entries, .. }, writer) = (self.log, &mut self.writer);
        let (first, number) = (starts[head].entry, writer.saved.logs.len() as Index);
        let events = successors(Some(first), |&id| entries.links[id].next)
            .map(|id| writer.event(id))
            .collect();
        let members =
            successors(Some(head), |&id| starts[id].next_member).zip(0..).map(|(id, index)| {
                self.members[id.index()] = (number, index);
                (
                    writer.steps(starts[id].before(), |_| None),
                    entries.count(first, starts[id].entry) - 1,
                )
            });
        let log =
            image::Log { stage: the_loop(self.core).stage.0, events, starts: members.collect() };
        writer.saved.logs.push(log);
    }

    fn run(&mut self, bundle: Bundle, position: &Position<P::Bits>, slot: Option<RunId>) -> Run {
        let stage = the_loop(self.core).stage.0;
        let end = bundle.end.map(|end| Step(None, stage, self.writer.event(end)));
        let own = bundle
            .chain
            .map(|it| self.writer.chain(position.place, it, |writer| Some(writer.add_step(end?))));
        let ((log, first), (_, last)) =
            (self.members[bundle.first.index()], self.members[bundle.last.index()]);
        let run = self.writer.run(own.or(end).expect("a run has an event"), position, slot);
        Run { starts: end.map(|_| Starts(log, first, last)), ..run }
    }

    fn save_waiting(
        &mut self,
        ending: &Ending<'_, P>,
        position: &Position<P::Bits>,
        matched: &Matched<P::Params>,
        slot: Option<RunId>,
    ) {
        for (bundle, matched) in self.log.stretches(self.core, ending, matched) {
            let run = Run { matched, ..self.run(bundle, position, slot) };
            self.writer.saved.runs.push(run);
        }
    }

    /// Those whose oldest start this is.
    fn save_live_runs(&mut self, start: EventId) {
        let (log, core) = (self.log, self.core);
        for id in log.starts[start].lists().opening.iter(|id| log.runs.slots[id].own.opening) {
            let (position, run) = (&log.runs.slots[id].position, &log.runs.slots[id].own);
            let ending = Ending::stored(log.bundle(id), position.place, run.memory.clone());
            self.save_waiting(&ending, position, &run.matched, Some(id));
        }
        let convoy = log.key(log.starts[start].key).convoy.as_ref();
        let Some(convoy) = convoy.filter(|it| it.first == start) else { return };
        let runs = |first, last| Ending::in_convoy(core, Bundle::in_loop(first, last, convoy.end));
        if let Some(ripe) = convoy.ripe {
            self.save_waiting(&runs(start, ripe), &convoy.position, &convoy.matched, convoy.timer);
        }
        if let Some(short) =
            convoy.ripe.map_or(Some(start), |ripe| log.member_after(ripe, convoy.last))
        {
            let position = core.pattern.loop_position(Count::Short);
            self.save_waiting(&runs(short, convoy.last), &position, &Matched::No, convoy.timer);
        }
    }

    fn save_held(&mut self, starts: impl Iterator<Item = EventId>) {
        let (log, held) = (self.log, self.log.held());
        let mut firsts = vec![EventId::VACANT; held.slots.slots().len()];
        for start in starts {
            let heaps = log.starts[start].heaps();
            held.members(heaps.looped)
                .chain(held.members(heaps.plain))
                .for_each(|id| firsts[id.index()] = start);
        }
        for (first, it) in held.in_order().map(|id| (firsts[id.index()], &held.slots[id])) {
            let what = &it.what;
            // A match that was passed on may have lost all its starts.
            if what.bundle.end.is_some() && what.last_rank < log.starts[first].rank {
                continue;
            }
            let verdict =
                what.verdict.clone().map(|(memory, params)| (memory, Matched::If(params)));
            let (memory, matched) = verdict.unwrap_or((Vacant::VACANT, Matched::Yes));
            let ending = Ending::stored(Bundle { first, ..what.bundle }, what.place, memory);
            for (bundle, _) in
                log.stretches(self.core, &ending, &matched).into_iter().filter(|it| it.1)
            {
                let held = Some((it.time.as_nanos(), it.completed.number()));
                let kept = self.writer.params(what.kept.as_ref());
                let run = Run {
                    matched: true,
                    held,
                    kept,
                    ..self.run(bundle, &Position::at(what.place), None)
                };
                self.writer.saved.runs.push(run);
            }
        }
    }
}
