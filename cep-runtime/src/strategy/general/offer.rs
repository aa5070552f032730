//! Offering one event to the runs of its key, and to the empty run.

use super::General;
use super::grow::Progress;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::storage::{Storage, Switch};
use crate::strategy::contract::{Strategy, Turn};
use crate::strategy::core::{Core, Offered};
use crate::strategy::lookup::look_up;
use crate::strategy::react::for_changed;
use crate::table::{KeyCode, KeyId, Moved};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> General<P, S> {
    /// Not inlined, so that the caller's loop stays small for the events that concern no run.
    #[inline(never)]
    pub(super) fn offer_to_runs(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: Option<P::Facts>,
        time: Timestamp,
        (code, mut key): (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    ) {
        let facts = match facts {
            Some(facts) if !P::HAS_CHEAP_FACTS => facts,
            _ => core.facts(event.as_ref()),
        };
        let starts = core.pattern.starts(&facts);
        let turn = Turn { event: event.as_ref(), facts: &facts, time, starts, code };
        let mut doubt = None;
        if !self.is_far_from_limits(core) && !self.surely_has_room(core, key) {
            match self.make_room(core, Turn { ..turn }, sink) {
                Ok(lost) => doubt = lost,
                Err(limit) => return core.refuse(event, limit, sink),
            }
            key = look_up(self, core, core.routed(event.as_ref())).1;
        }

        core.begin_moment();
        let mut progress = Progress { key, slot: None, users: 0, moved: Moved::default() };
        // A key without runs has a path of its own, from which most of the work folds away.
        let Some(key) = key else {
            self.offer_to_empty_run(core, &turn, &mut progress, sink);
            if progress.slot.is_none() {
                return core.set_aside(event);
            }
            progress.keep(core, event, time);
            if let Some(key) = progress.key {
                self.runs.keys.rerank(key);
                if P::Skips::ON {
                    self.runs.keys.entries[key].skips().doubt =
                        doubt.or(core.doubt_of_new_key(time));
                    self.settle(core, key, sink);
                }
            }
            return;
        };
        for_changed(
            self,
            core,
            key,
            &turn,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |this, core, run, reaction| {
                this.advance(core, run, reaction, &turn, &mut progress, sink)
            },
        );
        self.runs.rejoin(core::mem::take(&mut progress.moved), key);
        self.offer_to_empty_run(core, &turn, &mut progress, sink);
        progress.keep(core, event, time);
        if core.replaces() && progress.slot.is_some() {
            self.keep_newest(core, key, time);
        }
        self.runs.keys.rerank(key);
        self.settle(core, key, sink);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer_to_empty_run(
        &mut self,
        core: &mut Core<P, S>,
        turn: &Turn<'_, P>,
        progress: &mut Progress,
        sink: &mut impl Sink<P>,
    ) {
        if turn.starts {
            let reaction = self.react(core, None, turn);
            self.branch(core, None, (reaction, false), turn, progress, sink);
        }
    }
}
