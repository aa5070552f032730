//! The events that the runs which are put off have yet to see.
//!
//! The backlog is a list of steps that are linked forwards, where those of a chain are linked backwards.
//! So a node is freed as a step is: when no run points to it or to one before it.

use super::Preferred;
use super::cover::Cover;
use super::state::Role;
use super::step::Turn;
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::run::{Chain, EventId, StageId, StepId};
use crate::storage::Storage;
use crate::strategy::core::Core;
use crate::table::{KeyId, RunId};

impl<P: Pattern, S: Storage> Preferred<P, S> {
    #[inline]
    pub(super) fn extend_backlog(&mut self, core: &mut Core<P, S>, turn: &Turn<P>) {
        if self.attempts(turn.key).backlog.is_some() {
            self.append(core, turn.key, turn.event);
        }
    }

    /// The key is a user of its newest node.
    pub(super) fn append(&mut self, core: &mut Core<P, S>, key: KeyId, event: EventId) -> StepId {
        core.history.share_event(event);
        let node = core.history.add_step(StageId::START, Chain { latest: event, earlier: None });
        let key = &mut self.runs.keys.entries[key];
        key.load += 1;
        if let Some(before) = key.own.backlog.replace(node) {
            core.history.share_step(Some(node));
            core.history.steps[before].chain.earlier = Some(node);
            key.load -= core.history.release_step(Some(before));
        }
        node
    }

    #[inline]
    pub(super) fn drop_unused_backlog(&mut self, core: &mut Core<P, S>, key: KeyId) {
        let key = &mut self.runs.keys.entries[key];
        if !key.own.has_put_off() {
            key.load -= core.history.release_step(key.own.backlog.take());
        }
    }

    /// Without room for a backlog, the run stays awake.
    pub(super) fn put_off(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        cover: Cover,
        turn: &Turn<P>,
    ) {
        let node = match self.attempts(turn.key).backlog {
            Some(node) => node,
            None if core.history.steps.len() >= core.limits.steps => return,
            None => self.append(core, turn.key, turn.event),
        };
        core.history.share_step(Some(node));
        self.leave_role(id);
        self.runs.slots[id].own.role = Role::PutOff { node, cover };
        self.enter_role(id, None);
    }

    /// Offers the backlog to the key's first entry, which was put off at `node`, and to its new runs.
    pub(super) fn catch_up(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        node: StepId,
        sink: &mut impl Sink<P>,
    ) {
        let key = self.runs.slots[id].key;
        self.leave_role(id);
        self.runs.slots[id].own.role = Role::Awake;
        self.enter_role(id, self.attempts(key).awake.first);
        let mut seen = node;
        while let Some(next) = core.history.steps[seen].chain.earlier {
            let [before, event] = [seen, next].map(|it| core.history.steps[it].chain.latest);
            if self.awake(key).next().is_none_or(|id| self.entry(id).chain.latest != before) {
                break;
            }
            let turn =
                Turn { key, event, facts: past_facts(core, event), time: core.time_of(event) };
            if let Err(limit) = self.step(core, &turn, sink) {
                self.lose_entries(core, key, limit, turn.time, sink);
                break;
            }
            self.drop_twins(core, &turn);
            seen = next;
        }
        self.runs.keys.entries[key].load -= core.history.release_step(Some(node));
    }
}

/// A set's memo is about the newest event, so it is put aside meanwhile.
fn past_facts<P: Pattern>(core: &mut Core<P, impl Storage>, event: EventId) -> P::Facts {
    #[cfg(feature = "alloc")]
    let memo = core.pattern.memo_mut().map(core::mem::take);
    let facts = core.pattern.facts(core.event(event), core.recent_before_stored(event));
    #[cfg(feature = "alloc")]
    if let Some((place, memo)) = core.pattern.memo_mut().zip(memo) {
        *place = memo;
    }
    facts
}
