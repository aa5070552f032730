//! A start's life: it is added, may enter the loop, loses its runs, and is removed.

use super::state::{Role, StartOf};
use super::{Log, the_loop};
use crate::pattern::Pattern;
use crate::run::EventId;
use crate::storage::{Storage, Switch, Vacant};
use crate::strategy::core::Core;
use crate::table::KeyId;
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Log<P, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add_start(
        &mut self,
        core: &mut Core<P, S>,
        id: EventId,
        key: KeyId,
        time: Timestamp,
    ) {
        self.starts.set(id, StartOf::<P> { key, ..Vacant::VACANT });
        // Any other start's `within` ends sooner.
        if self.by_age.first.is_none() {
            core.expect_within(time);
        }
        self.by_age.insert(&mut self.starts, |it| &mut it.by_age, id, None);
        let entry = &mut self.runs.keys.entries[key];
        entry.own.starts.insert(&mut self.starts, |it| &mut it.in_key, id, None);
        if P::Bundles::ON {
            P::Bundles::get_mut(&mut entry.own.cursors).pending.get_or_insert(id);
        }
        (entry.load, self.start_count) = (entry.load + 1, self.start_count + 1);
        core.history.share_event(id);
    }

    /// The oldest start that is entering the loop. Those before it have missed their chance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next_entrant(&mut self, key: KeyId) -> Option<EventId> {
        let state = &mut self.runs.keys.entries[key].own;
        if !P::Bundles::ON {
            return state.starts.last;
        }
        let pending = &mut P::Bundles::get_mut(&mut state.cursors).pending;
        loop {
            let id = (*pending)?;
            let start = &mut self.starts[id];
            *pending = start.in_key.next;
            if start.role == Role::Entering {
                return Some(id);
            }
            start.role = Role::Passed;
        }
    }

    /// Makes a start the member after `previous`, or the head of a new log.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn admit(
        &mut self,
        core: &mut Core<P, S>,
        id: EventId,
        entry: EventId,
        previous: Option<EventId>,
    ) {
        let start = &mut self.starts[id];
        let state = &mut self.runs.keys.entries[start.key].own;
        let role = if previous.is_some() { Role::Member } else { Role::Head };
        (start.role, start.entry, start.rank) = (role, entry, state.next_rank);
        state.next_rank += 1;
        if entry == id {
            core.history.release_event(id);
        }
        if let Some(previous) = previous {
            self.starts[previous].next_member = Some(id);
        }
        if the_loop(core).has_having {
            self.tree.shapes[entry].first_member.get_or_insert(id);
        }
    }

    /// The next of the starts up to `last`.
    #[inline]
    pub(super) fn member_after(&self, id: EventId, last: EventId) -> Option<EventId> {
        self.starts[id].next_member.filter(|_| id != last)
    }

    /// Whether a start that no earlier one leads to has a live run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn has_runs(&self, id: EventId) -> bool {
        let start = &self.starts[id];
        start.lists().opening_count > 0
            || self.key(start.key).convoy.as_ref().is_some_and(|convoy| convoy.first == id)
    }

    /// Ends the runs of the key's oldest start that has any, without a report. The start stays.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_runs_of(&mut self, core: &mut Core<P, S>, id: EventId) {
        let start = &mut self.starts[id];
        let (key, next) = (start.key, start.next_member);
        if core::mem::take(&mut start.is_listed) {
            self.by_age.remove(&mut self.starts, |it| &mut it.by_age, id);
        }
        if let Some(convoy) = self.key_mut(key).convoy.as_mut().filter(|it| it.first == id) {
            convoy.ripe.take_if(|ripe| *ripe == id);
            match next {
                Some(next) => self.pass_lead(core, key, next),
                None => self.disband(core, key),
            }
            self.live_runs -= 1;
        }
        if self.starts[id].lists().opening_count == 0 {
            return;
        }
        while let Some(bundle) = self.starts[id].lists().closing.first {
            self.end_bundle(core, bundle);
        }
        let lists = self.starts[id].lists_mut();
        let (opening, count) = (lists.opening, lists.opening_count);
        (lists.opening, lists.opening_count) = (Vacant::VACANT, 0);
        if let Some(next) = next.filter(|_| count > 0) {
            let heir = &mut self.starts[next];
            P::Bundles::get_mut(&mut self.runs.keys.entries[key].own.cursors).floor =
                (next, heir.rank);
            heir.lists_mut().opening.prepend(
                &mut self.runs.slots,
                |it| &mut it.own.opening,
                opening,
            );
            heir.lists_mut().opening_count += count;
            self.live_runs -= u64::from(count);
        }
    }

    /// Removes a start if nothing needs it any more, and so on with the members after it. A member
    /// behind the head stays, since only at the head can one see that no bundle covers it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn trim(&mut self, core: &mut Core<P, S>, first: EventId) {
        let mut next = Some(first);
        while let Some(id) = next {
            let start = &self.starts[id];
            let is_behind = matches!(start.role, Role::Member | Role::Entering);
            if is_behind || start.holds_matches() || self.has_runs(id) {
                return;
            }
            next = start.next_member;
            self.remove_start(core, id);
        }
    }

    /// Removes a start that has no run and no held match, and that no member precedes in its log.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn remove_start(&mut self, core: &mut Core<P, S>, id: EventId) {
        let start = &self.starts[id];
        let (key, later, is_listed) = (start.key, start.in_key.next, start.is_listed);
        let (mut freed, is_user) = (1, !start.is_own_entry(id));
        if start.is_member() {
            let (head, before, next) = (start.entry, start.before(), start.next_member);
            let kept = next.map(|next| {
                self.starts[next].role = Role::Head;
                self.starts[next].entry
            });
            freed += self.entries.release(core, head, kept) + core.history.release_step(before);
            if the_loop(core).has_having && kept == Some(head) {
                self.tree.shapes[head].first_member = next;
            }
        }
        if is_listed {
            self.by_age.remove(&mut self.starts, |it| &mut it.by_age, id);
        }
        let entry = &mut self.runs.keys.entries[key];
        entry.own.starts.remove(&mut self.starts, |it| &mut it.in_key, id);
        if P::Bundles::ON {
            let pending = &mut P::Bundles::get_mut(&mut entry.own.cursors).pending;
            *pending = if *pending == Some(id) { later } else { *pending };
        }
        (entry.load, self.start_count) = (entry.load - freed, self.start_count - 1);
        if is_user {
            core.history.release_event(id);
        }
    }
}
