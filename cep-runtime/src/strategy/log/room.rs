//! Staying within the limits. The key that holds the most gives up its oldest start.
//!
//! What every event needs is made sure of before it is offered. Slots for new bundles are found on
//! the way: other keys can pay for those, as they share nothing with the key in hand. If that key is
//! itself the heaviest, the new bundle is what it loses.

use super::Log;
use super::complete::Ending;
use super::state::Bundle;
use crate::output::{Output, Sink};
use crate::pattern::Pattern;
use crate::run::EventId;
use crate::storage::{Limit, Storage};
use crate::strategy::contract::{Loss, Strategy};
use crate::strategy::core::{Core, OfferedRef};
use crate::strategy::lookup::look_up;
use crate::table::KeyId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Log<P, S> {
    /// Whether a slot has to stay free for the timers of a convoy that the key may get.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reserves_timer(&self, core: &Core<P, S>, key: Option<KeyId>) -> bool {
        core.timers() > 0 && key.and_then(|key| self.key(key).convoy.as_ref()?.timer).is_none()
    }

    /// The limit that keeps an event of this key from being offered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn shortage(&self, core: &Core<P, S>, key: Option<KeyId>) -> Option<Limit> {
        let lacks_key = key.is_none() && self.runs.keys.entries.len() >= core.limits.runs;
        let lacks_timer =
            self.runs.slots.len() >= core.limits.runs && self.reserves_timer(core, key);
        if lacks_key || lacks_timer {
            Some(Limit::Runs)
        } else {
            (!core.visits() && core.history.events.len() >= core.limits.events)
                .then_some(Limit::Events)
        }
    }

    /// Gives the event's key if that is still there, and the doubt that is left on it.
    #[cold]
    pub(super) fn make_room(
        &mut self,
        core: &mut Core<P, S>,
        event: OfferedRef<'_, P>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Result<(Option<KeyId>, Option<Limit>), Limit> {
        let mut doubt = None;
        loop {
            let key = look_up(self, core, core.routed(event)).1;
            let Some(limit) = self.shortage(core, key) else { return Ok((key, doubt)) };
            if Some(self.evict(core, None, limit, time, sink).ok_or(limit)?) == key {
                doubt = core.doubt_after(Loss::At(limit));
            }
        }
    }

    /// Each start counts as a run, though it needs no slot of its own.
    #[cold]
    pub(super) fn shed_starts(
        &mut self,
        core: &mut Core<P, S>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        while self.start_count > core.limits.runs
            && self.evict(core, None, Limit::Runs, time, sink).is_some()
        {}
    }

    /// Lets the heaviest key pay, unless that is `spared`. Gives the key.
    #[cold]
    pub(super) fn evict(
        &mut self,
        core: &mut Core<P, S>,
        spared: Option<KeyId>,
        limit: Limit,
        time: Timestamp,
        sink: &mut dyn FnMut(Output<'_, P>),
    ) -> Option<KeyId> {
        spared.into_iter().for_each(|key| self.runs.keys.rerank(key));
        let key = self.runs.keys.heaviest().filter(|&key| Some(key) != spared)?;
        let (start, mut sink) = (self.key(key).starts.first?, sink);
        if self.has_runs(start) {
            self.give_up_start(core, start, Loss::At(limit), time, &mut sink);
        } else {
            self.settle(core, key, &mut sink);
        }
        Some(key)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evict_while(
        &mut self,
        core: &mut Core<P, S>,
        (key, limit): (KeyId, Limit),
        time: Timestamp,
        sink: &mut impl Sink<P>,
        is_full: impl Fn(&Self, &Core<P, S>) -> bool,
    ) -> bool {
        while is_full(self, core) {
            if self.evict(core, Some(key), limit, time, sink).is_none() {
                return false;
            }
        }
        true
    }

    /// Whether the key in hand can have one more step, or one more bundle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find_room(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        self.evict_while(core, (key, limit), time, sink, |this, core| match limit {
            Limit::Steps => core.history.steps.len() >= core.limits.steps,
            _ => {
                this.runs.slots.len() + u32::from(this.reserves_timer(core, Some(key)))
                    >= core.limits.runs
            }
        })
    }

    pub(super) fn find_room_to_hold(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool {
        let is_full = |this: &Self, core: &Core<P, S>| this.held().slots.len() >= core.limits.runs;
        self.evict_while(core, (key, Limit::Runs), time, sink, is_full)
    }

    /// The first of the limits that is needed and has no room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn lacking<const N: usize>(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        needs: [(bool, Limit); N],
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Option<Limit> {
        for (is_needed, limit) in needs {
            if is_needed && !self.find_room(core, key, limit, time, sink) {
                return Some(limit);
            }
        }
        None
    }

    /// Reports new runs that there is no room for, by the one that started first.
    #[cold]
    pub(super) fn lose(
        &mut self,
        core: &mut Core<P, S>,
        ending: &Ending<'_, P>,
        (limit, matched): (Limit, bool),
        time: Timestamp,
        sink: &mut dyn FnMut(Output<'_, P>),
    ) {
        self.report_loss(core, ending, (Loss::At(limit), matched), time, sink);
    }

    fn report_loss(
        &mut self,
        core: &mut Core<P, S>,
        ending: &Ending<'_, P>,
        (loss, matched): (Loss, bool),
        time: Timestamp,
        sink: &mut dyn FnMut(Output<'_, P>),
    ) {
        let start = ending.bundle.first;
        core.reported.dropped += 1;
        sink(Output::Dropped(
            P::view_partial(self.trace(core, ending, start, (time, matched))),
            loss.limit(),
        ));
        if let doubt @ Some(_) = core.doubt_after(loss) {
            self.runs.keys.entries[self.starts[start].key].skips().doubt = doubt;
        }
    }

    /// Gives up the runs of a key's oldest start. At a limit the newest stands for them all, since a
    /// report of each could cost more than the state did.
    pub(super) fn give_up_start(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (key, mut next) = (self.starts[start].key, self.starts[start].lists().opening.last);
        let convoy = self.key(key).convoy.as_ref().filter(|it| it.first == start);
        let mut in_convoy = convoy.map(|it| {
            let ending = Ending::in_convoy(core, Bundle::in_loop(start, start, it.end));
            (ending, it.ripe.map(|_| it.matched.clone()))
        });
        while let Some((ending, matched)) = in_convoy.take().or_else(|| {
            let run = &self.runs.slots[next?];
            next = run.own.opening.previous;
            let ending = Ending::stored(
                run.own.bundle.only(start),
                run.position.place,
                run.own.memory.clone(),
            );
            Some((ending, Some(run.own.matched.clone())))
        }) {
            let matched = matched.is_some_and(|it| self.has_matched(core, &ending, start, &it));
            self.report_loss(core, &ending, (loss, matched), time, sink);
            if matches!(loss, Loss::At(_)) || !core.reports_timeouts {
                break;
            }
        }
        self.end_runs_of(core, start);
        self.trim(core, start);
        self.settle(core, key, sink);
        if let Some(limit) = self.runs.keys.entries[key].stray_doubt() {
            core.keep_stray_doubt(limit, time);
        }
    }
}
