//! The commonest turn by far: the convoy takes the event, perhaps a new start joins it, and nothing
//! else happens to the key. This does what [`offer`](super::offer) would, but writes each slot once.
//! The commonest deadline has its short cut here too.

use super::offer::Progress;
use super::state::{Bundle, Role, StartOf};
use super::{Log, the_loop};
use crate::output::Sink;
use crate::pattern::{Count, Pattern};
use crate::run::{Bits, EventId, Path, Position};
use crate::storage::{Links, Storage, Switch, Vacant};
use crate::strategy::contract::{Strategy, Turn};
use crate::strategy::core::{Core, Offered};
use crate::strategy::react::Reaction;
use crate::table::{KeyId, Moved};
use crate::time::Timestamp;

pub(super) struct Steady<B> {
    /// Whether the empty run takes the event, into the loop.
    enters: bool,
    /// Where the ripe runs stay, without the event.
    behind: Position<B>,
}

impl<P: Pattern, S: Storage> Log<P, S> {
    /// Removes the convoy's first start at the end of its `within`, if that leaves nothing to settle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn slide(&mut self, core: &mut Core<P, S>, key: KeyId, id: EventId) -> bool {
        let (start, state) = (&self.starts[id], &mut self.runs.keys.entries[key].own);
        let is_alone =
            start.role == Role::Head && start.lists().opening_count == 0 && state.held == 0;
        let (true, Some(next), Some(convoy)) = (is_alone, start.next_member, &mut state.convoy)
        else {
            return false;
        };
        convoy.ripe.take_if(|ripe| *ripe == id);
        self.pass_lead(core, key, next);
        self.live_runs -= 1;
        self.remove_start(core, id);
        true
    }

    /// `None` if the turn is of another kind, or near a limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn steady(
        &self,
        core: &Core<P, S>,
        key: KeyId,
        turn: &Turn<'_, P>,
    ) -> Option<Steady<P::Bits>> {
        let (pattern, bounds, convoy) =
            (&core.pattern, the_loop(core), self.key(key).convoy.as_ref()?);
        let (blank, short) = (P::Memory::VACANT, pattern.loop_position(Count::Short));
        let runs = Bundle::in_loop(convoy.first, convoy.last, convoy.end);
        let offer = turn.offer(core, &blank, self.path(core, &runs, bounds.stage, None));
        let before = match convoy.ripe.filter(|_| Some(bounds.least) != bounds.most) {
            Some(_) => Position { place: bounds.stage, ..convoy.position.clone() },
            None => short.clone(),
        };
        // If the ripe runs repeat then so do the short ones, which have the same wait and no other.
        let Reaction { position: behind, completes, takes, forbidden } =
            Reaction::new(pattern, before, &offer);
        if takes != short.open || completes || forbidden {
            return None;
        }

        let mut enters = false;
        if turn.starts {
            let offer = turn.offer(core, &blank, Path::new(&core.history, None));
            let mut takes = Reaction::new(pattern, pattern.start(), &offer).takes;
            if let Some(wait) = takes.pop() {
                enters = !P::Bundles::ON
                    || pattern.target_of(pattern.start().place, wait) == Some(bounds.stage);
                (enters && takes == Bits::NONE).then_some(())?;
            }
        }
        let is_concerned = |id| pattern.concerns(&self.runs.slots[id].position, turn.facts);
        let has_room = core.history.events.len() < core.limits.events
            && self.start_count.max(self.runs.slots.len()) < core.limits.runs;
        (has_room && !(P::Bundles::ON && self.runs.leaders(key).any(is_concerned)))
            .then_some(Steady { enters, behind })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_steadily(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        Steady { enters, behind }: Steady<P::Bits>,
        event: Offered<P>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        core.begin_moment();
        let slot = core.history.store(event, 1, core.sequence, time);
        let mut progress =
            Progress { key, slot, repeats: true, entrants: 0, moved: Moved::default() };
        if P::Bundles::ON && behind.is_live() {
            let convoy = self.convoy(key);
            let ripe =
                Bundle::in_loop(convoy.first, convoy.ripe.unwrap_or(convoy.last), convoy.end);
            let id = self.stay_behind(core, key, ripe, behind);
            self.runs.queue(id, &mut progress.moved);
        }

        let entry = &mut self.runs.keys.entries[key];
        let (state, convoy) =
            (&mut entry.own.starts, entry.own.convoy.as_mut().expect("the key has a convoy"));
        let (first, previous) = (convoy.first, core::mem::replace(&mut convoy.end, slot));
        entry.load += 1 + u32::from(enters);
        if enters {
            let after = |previous| Links { previous, next: None };
            let (elder, sibling) = (self.by_age.last.replace(slot), state.last.replace(slot));
            let (by_age, in_key, rank) = (after(elder), after(sibling), entry.own.next_rank);
            let start = StartOf::<P> {
                key,
                by_age,
                in_key,
                role: Role::Member,
                entry: slot,
                rank,
                ..Vacant::VACANT
            };
            self.starts.set(slot, start);
            // The convoy's last member is in both lists, so neither was empty.
            let last = core::mem::replace(&mut convoy.last, slot);
            let previous = &mut self.starts[last];
            previous.next_member = Some(slot);
            match sibling.filter(|_| P::Bundles::ON) {
                Some(sibling) => self.starts[sibling].in_key.next = Some(slot),
                None => previous.in_key.next = Some(slot),
            }
            self.starts[elder.unwrap_or(last)].by_age.next = Some(slot);
            (entry.own.next_rank, self.start_count, self.live_runs) =
                (rank + 1, self.start_count + 1, self.live_runs + 1);
        }
        self.append(core, slot, Some(previous), enters.then_some(slot));
        self.regroup(core, first, false, &mut progress, time, sink);
        if P::Bundles::ON {
            self.runs.rejoin(progress.moved, key);
        }
        self.runs.keys.rerank(key);
        if self.key(key).held > 0 || the_loop(core).most.is_some() {
            self.settle(core, key, sink);
        }
    }
}
