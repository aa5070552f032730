//! Finds, among the runs of one key, those that are alike.

use super::cohorts::JoinIndex;
use super::keys::RunId;
use crate::storage::{Storage, Vacant};

/// Comparing with this many runs is quicker than hashing one.
const FEW: usize = 6;

/// One run of each kind that a search has met so far. It is empty between searches.
pub(crate) struct Twins<S: Storage> {
    few: [RunId; FEW],
    len: usize,
    more: JoinIndex<S>,
}

impl<S: Storage> Vacant for Twins<S> {
    const VACANT: Self = Self { few: [RunId::VACANT; FEW], len: 0, more: Vacant::VACANT };
}

impl<S: Storage> Twins<S> {
    /// The run that stands for the kind of `id`. If there is none yet, `id` does from now on.
    #[inline]
    pub(crate) fn meet(
        &mut self,
        id: RunId,
        hash: impl FnOnce() -> u64,
        is_twin: impl Fn(RunId) -> bool,
    ) -> Option<RunId> {
        if let Some(&twin) = self.few[..self.len.min(FEW)].iter().find(|&&it| is_twin(it)) {
            return Some(twin);
        }
        if self.len < FEW {
            self.few[self.len] = id;
        } else {
            let hash = hash();
            if let twin @ Some(_) = self.more.find(hash, None, is_twin) {
                return twin;
            }
            self.more.insert(id, hash);
        }
        self.len += 1;
        None
    }

    /// Lets a run stand for the kind of its twin.
    pub(crate) fn replace(&mut self, twin: RunId, id: RunId) {
        match self.few[..self.len.min(FEW)].iter_mut().find(|it| **it == twin) {
            Some(place) => *place = id,
            None => self.more.replace(twin, id),
        }
    }

    /// Ends a search. `runs` has all that stand for a kind.
    #[inline]
    pub(crate) fn clear(&mut self, runs: impl Iterator<Item = RunId>) {
        if core::mem::take(&mut self.len) > FEW {
            runs.for_each(|id| self.more.remove(id));
        }
    }

    pub(crate) fn reserve(&mut self, runs: u32) {
        self.more.reserve(runs);
    }
}
