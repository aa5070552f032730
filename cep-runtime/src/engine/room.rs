//! Staying within the limits.
//!
//! Room is made before an event is offered, so an event is matched whole or not at all, and a match
//! that has completed always has its slot. Near a limit that takes a dry run.

use super::Engine;
use super::offer::Turn;
use super::react::{Parent, Reaction};
use crate::machine::Bits;
use crate::output::Sink;
use crate::state::RunId;
use crate::storage::Storage;
use crate::{Limit, Pattern, Timestamp};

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

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// Whether all pools are so far from their limits that any event fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_roomy(&self) -> bool {
        (self.runs.slots.len() | self.history.steps.len() | self.history.events.len())
            < self.roomy_below
    }

    /// Whether there is room even if every wait of every run of its key takes the next event.
    #[inline(never)]
    pub(super) fn surely_has_room(&mut self) -> bool {
        let (limits, fan_out) = (self.limits, self.pattern.settings().fan_out);
        self.roomy_below = limits.runs.min(limits.steps).min(limits.events) / (fan_out + 1);

        // Each of the other keys has a run.
        let runs = self.runs.slots.len();
        let of_one_key = runs + 1 - self.runs.keys.entries.len().max(1);
        let most_new = u64::from(of_one_key + 1) * u64::from(fan_out);
        (u64::from(runs) + most_new <= limits.runs.into())
            & (u64::from(self.history.steps.len()) + most_new <= limits.steps.into())
            & (self.history.events.len() < limits.events)
    }

    /// Gives up the runs that started first until the event fits.
    #[cold]
    pub(super) fn make_room(
        &mut self,
        turn: Turn<'_, P>,
        sink: &mut impl Sink<P>,
    ) -> Result<(), Limit> {
        let turn = &turn;
        loop {
            let key = self.find_key(turn.event, turn.code);
            let mut need = Need::default();
            if let Some(key) = key {
                self.for_changed(key, turn, |engine, run, reaction| {
                    need = need.then(engine.need_of(Some(&run), reaction, turn))
                });
            }
            if turn.starts {
                need = need.then(self.need(None, turn));
            }
            let Some(mut limit) = self.shortage(need) else { return Ok(()) };
            self.runs.by_start.first.ok_or(limit)?;

            // Going by an estimate spares a dry run for each run that is given up.
            while let Some(oldest) = self.runs.by_start.first {
                if Some(self.runs.slots[oldest].key) == key {
                    need = need.without(self.need(Some(oldest), turn));
                }
                self.give_up(oldest, limit, turn.time, sink);
                let Some(next) = self.shortage(need) else { break };
                limit = next;
            }
        }
    }

    /// Gives up the runs that started first until one more event can be stored.
    #[inline]
    pub(crate) fn make_room_for_event(
        &mut self,
        now: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Result<(), Limit> {
        while self.history.events.len() >= self.limits.events {
            let oldest = self.runs.by_start.first.ok_or(Limit::Events)?;
            self.give_up(oldest, Limit::Events, now, sink);
        }
        Ok(())
    }

    fn need(&self, run: Option<RunId>, turn: &Turn<'_, P>) -> Need {
        let run = run.map(|id| Parent { id, position: self.runs.slots[id].position.clone() });
        self.need_of(run.as_ref(), self.react(run.as_ref(), turn), turn)
    }

    #[inline(never)]
    fn need_of(
        &self,
        run: Option<&Parent<P::Bits>>,
        mut reaction: Reaction<P::Bits>,
        turn: &Turn<'_, P>,
    ) -> Need {
        let vacates = run.is_some_and(|run| self.vacates(run.id, &reaction));
        let (mut children, mut takes_over) = (0, false);
        while let Some(child) = self.next_child(run, &mut reaction, turn, None) {
            children += i64::from(self.needs_slot(&child));
            takes_over = vacates && reaction.takes == Bits::NONE && child.position.is_live();
        }
        Need {
            peak_runs: children - i64::from(takes_over),
            net_runs: children - i64::from(vacates),
            steps: if run.is_some() { children } else { 0 },
            users: children,
        }
    }

    fn shortage(&self, need: Need) -> Option<Limit> {
        let lacks = |used: u32, more: i64, limit: u32| i64::from(used) + more > i64::from(limit);
        if lacks(self.runs.slots.len(), need.peak_runs, self.limits.runs) {
            Some(Limit::Runs)
        } else if lacks(self.history.events.len(), need.users.min(1), self.limits.events) {
            Some(Limit::Events)
        } else if lacks(self.history.steps.len(), need.steps, self.limits.steps) {
            Some(Limit::Steps)
        } else {
            None
        }
    }
}
