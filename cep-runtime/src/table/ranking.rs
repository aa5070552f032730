//! Finds the key that holds the most, for when a limit is reached.
//!
//! It is a tournament tree over the keys' slots. It is built at the first need, so a matcher that
//! stays within its limits never pays for it. A score that rises is entered at once, and one that has
//! fallen only when it comes out on top.

use crate::storage::{Array, Storage, Vacant};

pub(super) struct Ranking<S: Storage> {
    /// Node n has the children 2n and 2n + 1, and the leaves come last.
    pairs: S::Runs<[u64; 2]>,
    leaves: usize,
}

impl<S: Storage> Vacant for Ranking<S> {
    const VACANT: Self = Self { pairs: Vacant::VACANT, leaves: 0 };
}

impl<S: Storage> Ranking<S> {
    #[inline]
    pub(super) fn is_built(&self) -> bool {
        self.leaves > 0
    }

    pub(super) fn forget(&mut self) {
        self.leaves = 0;
    }

    pub(super) fn reserve(&mut self, slots: u32) {
        self.pairs.reserve_for(slots as usize * 2);
    }

    fn nodes(&mut self) -> &mut [u64] {
        self.pairs.slots_mut().as_flattened_mut()
    }

    #[cold]
    pub(super) fn set(&mut self, slot: usize, score: u64) {
        if slot >= self.leaves {
            return self.forget();
        }
        let (mut node, nodes) = (self.leaves + slot, self.nodes());
        nodes[node] = score;
        while node > 1 {
            node /= 2;
            nodes[node] = nodes[2 * node].max(nodes[2 * node + 1]);
        }
    }

    /// The one of `slots` with the highest score, unless that is 0.
    pub(super) fn best(&mut self, slots: usize, score: impl Fn(usize) -> u64) -> Option<usize> {
        if !self.is_built() {
            // Spare leaves let the slots double before it has to be built again.
            self.pairs.extend_to(slots * 2);
            let leaves = self.pairs.slots().len();
            self.leaves = leaves;
            let nodes = self.nodes();
            for node in (1..leaves * 2).rev() {
                nodes[node] = match node.checked_sub(leaves) {
                    Some(slot) if slot < slots => score(slot),
                    Some(_) => 0,
                    None => nodes[2 * node].max(nodes[2 * node + 1]),
                };
            }
        }
        loop {
            let (leaves, nodes) = (self.leaves, self.nodes());
            let (mut node, top) = (1, *nodes.get(1).filter(|&&top| top > 0)?);
            while node < leaves {
                node = 2 * node + usize::from(nodes[2 * node] != top);
            }
            match score(node - leaves) {
                now if now == top => return Some(node - leaves),
                now => self.set(node - leaves, now),
            }
        }
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::storage::Pooled;

    #[test]
    fn the_best_is_found_while_scores_fall_unseen_and_slots_are_added() {
        let (mut ranking, mut scores) = (Ranking::<Pooled>::VACANT, alloc::vec![0u64]);
        for round in 1..2_000u64 {
            let mixed = round.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            scores.extend((round % 40 == 0).then_some(0));
            let (slot, score) = ((mixed >> 20) as usize % scores.len(), mixed >> 8);
            if core::mem::replace(&mut scores[slot], score) < score && ranking.is_built() {
                ranking.set(slot, score);
            }
            let best = ranking.best(scores.len(), |slot| scores[slot]);
            assert_eq!(best.map(|slot| &scores[slot]), scores.iter().max());
        }
    }
}
