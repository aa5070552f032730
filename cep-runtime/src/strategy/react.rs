//! Finding the runs in a key's cohorts that an event changes, and working out how.

use core::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use super::contract::{Strategy, Turn};
use super::core::Core;
use crate::pattern::{Offer, Pattern};
use crate::run::{Bits, Past, Position};
use crate::storage::{Array, Storage};
use crate::table::{KeyId, RunId};

// rustc packs a struct of up to 16 bytes into an integer, which hides its fields from the
// optimiser. `align(32)` keeps it from that with those below.

/// A stored run that is offered the event. Its position is often a constant to the compiler.
#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Parent<B> {
    pub(super) id: RunId,
    pub(super) position: Position<B>,
}

/// What an event does to one run.
#[repr(align(32))]
pub(super) struct Reaction<B> {
    pub(super) position: Position<B>,
    /// Whether the run completes. `having` has yet to be asked.
    pub(super) completes: bool,
    /// The waits that take the event.
    pub(super) takes: B,
    /// Whether a negation ends the run, so that its new runs do not go on.
    pub(super) forbidden: bool,
}

impl<B: Bits> Reaction<B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new<P: Pattern<Bits = B>>(
        pattern: &P,
        mut position: Position<B>,
        offer: &Offer<'_, P>,
    ) -> Self {
        let verdict = pattern.offer(&mut position, offer);
        if verdict.forbidden {
            position.close_all();
        }
        let completes = pattern.complete(&mut position);
        Self { position, completes, takes: verdict.takes, forbidden: verdict.forbidden }
    }
}

/// `None` if the event leaves the run as it is.
#[cfg_attr(not(debug_assertions), inline(always))]
fn change<P: Pattern, S: Storage>(
    strategy: &impl Strategy<P, S>,
    core: &Core<P, S>,
    id: RunId,
    position: &Position<P::Bits>,
    turn: &Turn<'_, P>,
) -> Option<Reaction<P::Bits>> {
    let (memory, path) = strategy.surroundings(core, id, position);
    let reaction = Reaction::new(&core.pattern, position.clone(), &turn.offer(core, memory, path));
    (reaction.takes != Bits::NONE || reaction.position != *position).then_some(reaction)
}

/// Visits the runs that the event changes. The visitor may take its run out of its cohort, and change
/// those of other keys.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn for_changed<P: Pattern, S: Storage, T: Strategy<P, S>>(
    strategy: &mut T,
    core: &mut Core<P, S>,
    key: KeyId,
    turn: &Turn<'_, P>,
    mut visit: impl FnMut(&mut T, &mut Core<P, S>, Parent<P::Bits>, Reaction<P::Bits>),
) {
    let mut cohort = strategy.table().keys.entries[key].cohorts;
    while let Some(leader) = cohort {
        let run = &strategy.table().slots[leader];
        let (position, last) = (run.position.clone(), run.previous_peer);
        cohort = run.next_cohort;
        P::at(
            position,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |position| {
                if !core.pattern.concerns(&position, turn.facts) {
                    return;
                }
                let joins = match core.pattern.joins_at(&position, turn.facts) {
                    Some(joins) if leader != last => joins,
                    _ => 0,
                };
                let mut probe = Probe::new(joins);
                if joins != 0 {
                    probe.prepare(strategy, core, key, (leader, last), &position, turn);
                }
                let mut stretch = Some((leader, last));
                loop {
                    let next = match joins {
                        0 => narrow(strategy, core, &mut stretch, &position, turn),
                        _ => probe.next_changed(strategy, core, key, &position, turn),
                    };
                    let Some((id, reaction)) = next else { return };
                    visit(strategy, core, Parent { id, position: position.clone() }, reaction);
                }
            },
        );
    }
}

/// Takes runs off a stretch of a cohort, up to the first that the event changes. Each step waits for
/// a load, so going from both ends at once takes half the time.
#[cfg_attr(not(debug_assertions), inline(always))]
fn narrow<P: Pattern, S: Storage>(
    strategy: &impl Strategy<P, S>,
    core: &Core<P, S>,
    stretch: &mut Option<(RunId, RunId)>,
    position: &Position<P::Bits>,
    turn: &Turn<'_, P>,
) -> Option<(RunId, Reaction<P::Bits>)> {
    let ((mut first, mut last), mut last_changes) = ((*stretch)?, false);
    let slots = &strategy.table().slots;
    loop {
        let next = slots[first].next_peer;
        if let Some(reaction) = change(strategy, core, first, position, turn) {
            *stretch = (first != last).then_some((next, last));
            return Some((first, reaction));
        }
        if first == last {
            return None;
        }
        first = next;
        if first != last && !last_changes {
            last_changes = change(strategy, core, last, position, turn).is_some();
            if !last_changes {
                last = slots[last].previous_peer;
            }
        }
    }
}

/// A search among a cohort for the runs that have the event's value under some joins.
struct Probe {
    joins: u8,
    /// Those that have yet to be searched.
    pending: u8,
    /// The event's side of each join.
    hashes: [u64; u8::BITS as usize],
    /// It is found ahead, since the run before it may leave the index.
    ahead: Option<(usize, RunId)>,
}

impl Probe {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(joins: u8) -> Self {
        Self { joins, pending: joins, hashes: [0; u8::BITS as usize], ahead: None }
    }

    /// Hashes the event, and the runs that the indexes lack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prepare<P: Pattern, S: Storage>(
        &mut self,
        strategy: &mut impl Strategy<P, S>,
        core: &Core<P, S>,
        key: KeyId,
        (leader, last): (RunId, RunId),
        position: &Position<P::Bits>,
        turn: &Turn<'_, P>,
    ) {
        let state = FixedState::with_seed(core.seed);
        let finish = |mut hasher: foldhash::fast::FoldHasher<'_>| {
            hasher.write_u64((key.index() as u64) << 16 | u64::from(position.place.0));
            hasher.finish()
        };
        for join in self.joins.members().map(|join| join as usize) {
            let mut hasher = state.build_hasher();
            core.pattern.hash_event_side(join, core.in_hand(turn.event), &mut hasher);
            self.hashes[join] = finish(hasher);

            let table = strategy.table_mut();
            let index = &table.indexes.slots()[join];
            if index.contains(last) {
                continue;
            }
            let mut id = last;
            while id != leader && !index.contains(table.slots[id].previous_peer) {
                id = table.slots[id].previous_peer;
            }
            table.used_indexes = table.used_indexes.max(join as u8 + 1);
            loop {
                let (memory, path) = strategy.surroundings(core, id, position);
                let mut hasher = state.build_hasher();
                core.pattern.hash_run_side(join, memory, Past::new(path), &mut hasher);
                let table = strategy.table_mut();
                table.indexes.slots_mut()[join].insert(id, finish(hasher));
                if id == last {
                    break;
                }
                id = table.slots[id].next_peer;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_changed<P: Pattern, S: Storage>(
        &mut self,
        strategy: &impl Strategy<P, S>,
        core: &Core<P, S>,
        key: KeyId,
        position: &Position<P::Bits>,
        turn: &Turn<'_, P>,
    ) -> Option<(RunId, Reaction<P::Bits>)> {
        let (table, hashes) = (strategy.table(), &self.hashes);
        let (indexes, joins) = (table.indexes.slots(), self.joins);
        let find = |join: usize, after| {
            let earlier = joins & !(u8::MAX << join);
            let is_new = |id| {
                earlier.members().all(|it| !indexes[it as usize].has_hash(id, hashes[it as usize]))
            };
            let is_it = |id| {
                table.slots[id].key == key && table.slots[id].position == *position && is_new(id)
            };
            indexes[join].find(hashes[join], after, is_it).map(|id| (join, id))
        };
        loop {
            let Some((join, id)) = self.ahead else {
                self.ahead = find(self.pending.pop()? as usize, None);
                continue;
            };
            self.ahead = find(join, Some(id));
            if let Some(reaction) = change(strategy, core, id, position, turn) {
                return Some((id, reaction));
            }
        }
    }
}
