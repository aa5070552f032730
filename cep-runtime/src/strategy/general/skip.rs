//! Skip strategies: a match is held while an earlier run of its key lives, and drops its rivals
//! when it goes out.

use super::{General, KeyOf, Match, RunOf};
use crate::output::Sink;
use crate::pattern::{Looping, Moment, Pattern, Trace};
use crate::run::Sequence;
use crate::storage::{Storage, Switch};
use crate::strategy::contract::{Strategy, Table};
use crate::strategy::core::Core;

use crate::strategy::skip::{compare_from_start, resume_point};
use crate::table::{Held, HeldId, KeyId, RunId};
use crate::time::Timestamp;

type HeldOf<P> = Held<Match<<P as Looping>::Params>>;

impl<P: Pattern, S: Storage> General<P, S> {
    pub(super) fn start_of(&self, core: &Core<P, S>, id: RunId) -> Sequence {
        core.sequence_of(self.runs.slots[id].own.first)
    }

    pub(super) fn hold(&mut self, core: &mut Core<P, S>, id: RunId, time: Timestamp) {
        if core.pins() {
            core.pin(id, self.latest_event(id));
        }
        self.file_match(core, id, core.pattern.params_for_emit(), time);
    }

    pub(super) fn file_match(
        &mut self,
        core: &Core<P, S>,
        id: RunId,
        kept: Option<P::Params>,
        time: Timestamp,
    ) {
        let what = Match { run: id, start: self.start_of(core, id), kept };
        self.runs.slots[id].own.held = true;
        let key = self.runs.slots[id].key;
        let (root, held) = (self.rivals(key).held, P::Skips::get_mut(&mut self.held));
        let new = held.add(what, core.sequence, time);
        self.rivals_mut(key).held = held.merge(root, Some(new), Self::order(&self.runs, core));
    }

    /// Whether one held match goes out before another.
    pub(super) fn order(
        runs: &Table<P, S, RunOf<P>, KeyOf<P>>,
        core: &Core<P, S>,
    ) -> impl Fn(&HeldOf<P>, &HeldOf<P>) -> bool {
        let events = |held: &HeldOf<P>| {
            let run = &runs.slots[held.what.run];
            core.history.backwards(Some((run.position.place, run.own.chain)))
        };
        move |one, other| {
            let by_times =
                (one.what.start, one.completed).cmp(&(other.what.start, other.completed));
            by_times.then_with(|| compare_from_start(events(one), events(other))).is_lt()
        }
    }

    /// Reports the key's held matches, up to the first that a live run started before.
    #[inline(never)]
    pub(super) fn release_held(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        sink: &mut impl Sink<P>,
    ) {
        while let Some(root) = self.rivals(key).held {
            let Held { what: Match { run, start, .. }, time, .. } =
                P::Skips::get(&self.held).slots[root];
            if self.run_started_before(core, key, start).is_some() {
                return;
            }
            let doubt = self.runs.keys.entries[key].skips().doubt.take();
            let fate = core.count_released(doubt, self.latest_event(run), time, sink);
            let (trace, kept) = (
                self.trace(core, run, time),
                P::Skips::get(&self.held).slots[root].what.kept.as_ref(),
            );
            let recent =
                if core.pins() { trace.recent.at(Moment::Pinned(run)) } else { trace.recent };
            fate.carry_out(Trace { recent, kept, ..trace }, sink);

            let run = &self.runs.slots[run];
            let events = core.history.backwards(Some((run.position.place, run.own.chain)));
            let resume = resume_point(core.pattern.settings().skip, start, events);
            self.unhold(core, key, root);
            while let Some(rival) = self.run_started_before(core, key, resume) {
                self.show_skipped(core, rival, false, time);
                self.end(core, rival);
            }
            while let Some(rival) = self.match_started_before(key, resume) {
                self.show_skipped(
                    core,
                    P::Skips::get(&self.held).slots[rival].what.run,
                    true,
                    time,
                );
                self.unhold(core, key, rival);
            }
        }
    }

    fn run_started_before(&self, core: &Core<P, S>, key: KeyId, event: Sequence) -> Option<RunId> {
        self.rivals(key).by_start.first.filter(|&id| self.start_of(core, id) < event)
    }

    fn match_started_before(&self, key: KeyId, event: Sequence) -> Option<HeldId> {
        self.rivals(key).held.filter(|&id| P::Skips::get(&self.held).slots[id].what.start < event)
    }

    fn unhold(&mut self, core: &mut Core<P, S>, key: KeyId, root: HeldId) {
        let held = P::Skips::get_mut(&mut self.held);
        let (id, rest) =
            (held.slots[root].what.run, held.detach(root, Self::order(&self.runs, core)));
        held.slots[root].what.kept = None;
        held.free(root);
        if core.pins() {
            core.unpin(id);
        }
        self.rivals_mut(key).held = rest;
        let run = &mut self.runs.slots[id];
        run.own.held = false;
        if !run.position.is_live() {
            self.retired -= 1;
            self.free(core, id);
        }
    }
}
