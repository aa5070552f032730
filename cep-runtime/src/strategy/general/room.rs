//! Staying within the limits.
//!
//! Room is made before an event is offered, so an event is matched whole or not at all, and a match
//! that has completed always has its slot. Near a limit that takes a dry run.

use super::General;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::Bits;
use crate::storage::{Limit, Storage};
use crate::strategy::contract::{Loss, Strategy, Turn};
use crate::strategy::core::Core;
use crate::strategy::lookup::look_up;
use crate::strategy::react::{Parent, Reaction, for_changed};
use crate::table::{KeyId, RunId};

/// The slots that offering an event would take into use.
#[derive(Clone, Copy, Default)]
struct Need {
    /// The most run slots at any point along the way.
    peak_runs: i64,
    /// Run slots taken, less those freed.
    net_runs: i64,
    steps: i64,
    /// The runs that would keep the event.
    users: i64,
}

impl Need {
    fn then(self, next: Self) -> Self {
        Self {
            peak_runs: self.peak_runs.max(self.net_runs + next.peak_runs),
            net_runs: self.net_runs + next.net_runs,
            steps: self.steps + next.steps,
            users: self.users + next.users,
        }
    }

    /// An estimate of the need once a run with the need `part` is gone.
    fn without(self, part: Self) -> Self {
        Self {
            peak_runs: self.peak_runs - part.net_runs,
            net_runs: self.net_runs - part.net_runs,
            steps: self.steps - part.steps,
            users: self.users - part.users,
        }
    }
}

impl<P: Pattern, S: Storage> General<P, S> {
    /// Whether all pools are so far from their limits that any event fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_far_from_limits(&self, core: &Core<P, S>) -> bool {
        (self.runs.slots.len() | core.history.steps.len() | core.history.events.len())
            < self.safe_below
    }

    /// Whether there is room even if every wait of every run of the key takes the next event.
    #[inline(never)]
    pub(super) fn surely_has_room(&mut self, core: &Core<P, S>, key: Option<KeyId>) -> bool {
        let (limits, fan_out) = (core.limits, core.pattern.settings().fan_out);
        self.safe_below = limits.runs.min(limits.steps).min(limits.events) / (fan_out + 1);

        let of_key = key.map_or(0, |key| self.runs.keys.entries[key].load);
        let most_new = u64::from(of_key.min(self.runs.slots.len()) + 1) * u64::from(fan_out);
        (u64::from(self.runs.slots.len()) + most_new <= limits.runs.into())
            & (u64::from(core.history.steps.len()) + most_new <= limits.steps.into())
            & (core.visits() || core.history.events.len() < limits.events)
    }

    /// Gives up runs until the event fits. Gives the doubt that this leaves on the event's own key.
    #[cold]
    pub(super) fn make_room(
        &mut self,
        core: &mut Core<P, S>,
        turn: Turn<'_, P>,
        sink: &mut impl Sink<P>,
    ) -> Result<Option<Limit>, Limit> {
        let (turn, mut doubt) = (&turn, None);
        loop {
            let (key, mut need) = (look_up(self, core, core.routed(turn.event)).1, Need::default());
            if let Some(key) = key {
                for_changed(self, core, key, turn, |this, core, run, reaction| {
                    need = need.then(this.need_of(core, Some(&run), reaction, turn))
                });
            }
            if turn.starts {
                need = need.then(self.need(core, None, turn));
            }
            let Some(mut limit) = self.shortage(core, need) else { return Ok(doubt) };
            self.by_start.first.ok_or(limit)?;

            // Going by an estimate spares a dry run for each run that is given up.
            while let Some(victim) = self.victim(core) {
                if Some(self.runs.slots[victim].key) == key {
                    need = need.without(self.need(core, Some(victim), turn));
                    doubt = core.doubt_after(Loss::At(limit));
                }
                self.give_up(core, victim, Loss::At(limit), turn.time, sink);
                let Some(next) = self.shortage(core, need) else { break };
                limit = next;
            }
        }
    }

    /// An old run of the key that holds the most. A cohort's leader has waited longest in it.
    pub(super) fn victim(&mut self, core: &Core<P, S>) -> Option<RunId> {
        let key = self.runs.keys.heaviest()?;
        if Self::lists_rivals(core) {
            return self.rivals(key).by_start.first;
        }
        self.runs.leaders(key).min_by_key(|&id| core.time_of(self.runs.slots[id].own.first))
    }

    fn need(&self, core: &Core<P, S>, run: Option<RunId>, turn: &Turn<'_, P>) -> Need {
        let run = run.map(|id| Parent { id, position: self.runs.slots[id].position.clone() });
        self.need_of(core, run.as_ref(), self.react(core, run.as_ref(), turn), turn)
    }

    #[inline(never)]
    fn need_of(
        &self,
        core: &Core<P, S>,
        run: Option<&Parent<P::Bits>>,
        mut reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
    ) -> Need {
        let vacates = run.is_some_and(|run| {
            self.vacates(core, run, &reaction, self.becomes_match(core, run, &reaction))
        });
        let (mut children, mut takes_over) = (0, false);
        while let Some(child) = self.next_child(core, run, &mut reaction, turn, None) {
            children += i64::from(child.needs_slot(core));
            takes_over = vacates && reaction.takes == Bits::NONE && child.position.is_live();
        }
        Need {
            peak_runs: children - i64::from(takes_over),
            net_runs: children - i64::from(vacates),
            steps: if run.is_some() { children } else { 0 },
            users: children,
        }
    }

    fn shortage(&self, core: &Core<P, S>, need: Need) -> Option<Limit> {
        let lacks = |used: u32, more: i64, limit: u32| i64::from(used) + more > i64::from(limit);
        if lacks(self.runs.slots.len(), need.peak_runs, core.limits.runs) {
            Some(Limit::Runs)
        } else if !core.visits()
            && lacks(core.history.events.len(), need.users.min(1), core.limits.events)
        {
            Some(Limit::Events)
        } else if lacks(core.history.steps.len(), need.steps, core.limits.steps) {
            Some(Limit::Steps)
        } else {
            None
        }
    }
}
