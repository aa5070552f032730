//! A time for each rule, of which the earliest is known at once.

use alloc::vec;
use alloc::vec::Vec;

use core::hint::select_unpredictable;

use crate::time::Timestamp;

/// A tournament tree. Unlike a heap it gives the rules that are due in the order of their turns, which
/// does not depend on how the times came about.
pub(super) struct Agenda {
    /// Node n is the least of the nodes 2n and 2n + 1. The second half are the rules' own.
    nodes: Vec<Timestamp>,
    earliest: Timestamp,
}

impl Agenda {
    pub(super) fn new(rules: usize) -> Self {
        Self {
            nodes: vec![Timestamp::MAX; 2 * rules.next_power_of_two()],
            earliest: Timestamp::MAX,
        }
    }

    #[inline]
    pub(super) fn earliest(&self) -> Timestamp {
        self.earliest
    }

    #[inline]
    pub(super) fn set(&mut self, rule: usize, time: Timestamp) {
        let node = self.nodes.len() / 2 + rule;
        if self.nodes[node] != time {
            self.change(node, time);
        }
    }

    fn change(&mut self, mut node: usize, mut time: Timestamp) {
        // A mask spares the checks of bounds, and `select_unpredictable` a branch that goes either way.
        let (mask, nodes) = (self.nodes.len() - 1, self.nodes.as_mut_slice());
        while node > 1 {
            nodes[node & mask] = time;
            let other = nodes[(node ^ 1) & mask];
            (time, node) = (select_unpredictable(other < time, other, time), node / 2);
        }
        (nodes[1], self.earliest) = (time, time);
    }

    /// The first rule from `from` on whose time is at most `time`.
    #[inline]
    pub(super) fn next_due(&self, from: usize, time: Timestamp) -> Option<usize> {
        let leaves = self.nodes.len() / 2;
        if self.earliest > time || from >= leaves {
            return None;
        }
        // Each step goes to the largest subtree that starts where the one before has ended.
        let mut node = leaves + from;
        loop {
            node >>= node.trailing_zeros();
            if self.nodes[node] <= time {
                break;
            }
            node += 1;
            if node.is_power_of_two() {
                return None;
            }
        }
        while node < leaves {
            node = 2 * node + usize::from(self.nodes[2 * node] > time);
        }
        Some(node - leaves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_scan_finds() {
        for rules in 1..20 {
            let (mut agenda, mut times) = (Agenda::new(rules), vec![Timestamp::MAX; rules]);
            for step in 0..200 {
                let (rule, time) = (step * 7 % rules, Timestamp::from_secs(step as i64 * 13 % 31));
                agenda.set(rule, time);
                times[rule] = time;
                assert_eq!(Some(&agenda.earliest()), times.iter().min());
                let now = Timestamp::from_secs(step as i64 % 17);
                for from in 0..=rules {
                    assert_eq!(
                        agenda.next_due(from, now),
                        (from..rules).find(|&it| times[it] <= now)
                    );
                }
            }
        }
    }
}
