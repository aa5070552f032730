//! Letting matches go, and ending attempts.

use super::Preferred;
use super::cover::Cover;
use super::state::Role;
use crate::output::Sink;
use crate::pattern::{Moment, Pattern, Trace};
use crate::storage::{Limit, Storage};
use crate::strategy::core::Core;
use crate::strategy::skip::resume_point;
use crate::table::{KeyId, RunId};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Preferred<P, S> {
    /// Goes on until the key's first entry waits for the next event. Removes a key that has none.
    #[inline]
    pub(super) fn settle_key(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        sink: &mut impl Sink<P>,
    ) {
        while let Some(id) = self.attempts(key).order.first {
            match self.entry(id).role {
                Role::Awake => break,
                Role::Scout if self.attempts(key).wants_scouts() => break,
                Role::Scout => {
                    self.uncover(key);
                    self.remove(core, id);
                }
                Role::PutOff { node, cover: Cover::Lost } => self.catch_up(core, id, node, sink),
                Role::PutOff { .. } => self.remove(core, id),
                Role::Held => {
                    let doubt = self.runs.keys.entries[key].skips().doubt.take();
                    self.release(core, id, doubt, sink);
                }
            }
        }
        self.drop_unused_backlog(core, key);
        self.runs.keys.rerank(key);
        if self.attempts(key).order.first.is_none() {
            self.runs.keys.remove(key, core.pattern.settings().keyed);
        }
    }

    /// Reports the key's first entry, which is a match, and drops what the skip strategy says.
    pub(super) fn release(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        doubt: Option<Limit>,
        sink: &mut impl Sink<P>,
    ) {
        let run = &self.runs.slots[id];
        let (key, last) = (run.key, run.own.chain.latest);
        let time = core.time_of(last);
        let fate = core.count_released(doubt, last, time, sink);
        let trace = self.trace(core, id, time);
        let recent = if core.pins() { trace.recent.at(Moment::Pinned(id)) } else { trace.recent };
        fate.carry_out(Trace { recent, kept: run.own.kept.as_ref(), ..trace }, sink);

        let events = core.history.backwards(Some((run.position.place, run.own.chain)));
        let resume = resume_point(core.pattern.settings().skip, self.start_of(core, id), events);
        self.remove(core, id);
        while let Some(rival) =
            self.attempts(key).order.first.filter(|&id| self.start_of(core, id) < resume)
        {
            let is_match = self.entry(rival).role == Role::Held;
            if let Some(observer) = core.pattern.observer() {
                observer.skips(self.trace(core, rival, time), is_match);
            }
            self.uncover(key);
            self.remove(core, rival);
        }
    }

    /// Ends the runs of the first attempt of a key, at its deadline or at the end of the input.
    pub(super) fn close_attempt(
        &mut self,
        core: &mut Core<P, S>,
        run: RunId,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) {
        self.now = time;
        core.slide_windows(time);
        let (key, role) = (self.runs.slots[run].key, self.entry(run).role);
        if let (true, Some(observer)) = (is_deadline, core.pattern.observer()) {
            observer.lapses(self.trace(core, run, time));
        }
        if !is_deadline {
            // No event follows, so the scouts fail as they are.
            while let Some(scout) =
                self.attempts(key).awake.first.filter(|&id| self.entry(id).role == Role::Scout)
            {
                self.remove(core, scout);
            }
        }
        if is_deadline && role == Role::Awake && self.attempts(key).wants_scouts() {
            self.retire(run);
            self.loosen_cover(key);
            self.runs.slots[run].own.role = Role::Scout;
        } else {
            // The runs that it covers have later deadlines, and may yet match.
            if is_deadline && role == Role::Awake {
                self.uncover(key);
            }
            if is_deadline || role == Role::Awake {
                self.remove(core, run);
            }
        }
        self.settle_key(core, key, sink);
    }
}
