//! From a number to the rules that have a range around it.

use alloc::vec;
use alloc::vec::Vec;

use super::index::Turns;

/// A range over more pieces than this is listed in the tree, and not in each of them.
const MOST_LISTED: usize = 8;
/// Up to this many numbers between the first piece and the last, a table takes the place of a search.
const MOST_TABULATED: i128 = 1 << 14;

/// The ends of all ranges cut the numbers into pieces.
pub(super) struct Ranges {
    /// Where each piece but the first starts.
    cuts: Vec<i128>,
    /// The piece of each number from the first cut on, if those are few.
    table: Vec<u32>,
    /// For each piece, the rules whose narrow ranges cover it.
    narrow: Vec<Vec<u32>>,
    /// A segment tree over the pieces, so that nested ranges take no quadratic room. It is empty if
    /// there are no wide ones.
    wide: Vec<Vec<u32>>,
}

/// An integer that is ordered as the floats are, and is the same for both zeros.
#[inline]
pub(super) fn float_rank(value: f64) -> i128 {
    let magnitude = i128::from(value.abs().to_bits());
    if value < 0.0 { -magnitude } else { magnitude }
}

fn list(rules: &mut Vec<u32>, rule: u32) {
    if rules.last() != Some(&rule) {
        rules.push(rule);
    }
}

impl Ranges {
    /// Each range has its least and greatest number, and they come in the order of their rules.
    pub(super) fn new(ranges: &[(i128, i128, u32)]) -> Self {
        let ends = ranges.iter().flat_map(|&(least, most, _)| [Some(least), most.checked_add(1)]);
        let mut cuts = Vec::from_iter(ends.flatten().filter(|&cut| cut > i128::MIN));
        cuts.sort_unstable();
        cuts.dedup();
        let pieces = cuts.len() + 1;
        let mut all =
            Self { cuts, table: Vec::new(), narrow: vec![Vec::new(); pieces], wide: Vec::new() };
        for &(least, most, rule) in ranges.iter().filter(|range| range.0 <= range.1) {
            let (from, to) = (all.search(least), all.search(most) + 1);
            if to - from <= MOST_LISTED {
                all.narrow[from..to].iter_mut().for_each(|rules| list(rules, rule));
            } else {
                all.add_wide(pieces + from, pieces + to, rule);
            }
        }
        if let (Some(&first), Some(&last)) = (all.cuts.first(), all.cuts.last())
            && last.checked_sub(first).is_some_and(|span| span <= MOST_TABULATED)
        {
            all.table = (first..last).map(|number| all.search(number) as u32).collect();
        }
        all
    }

    fn add_wide(&mut self, mut from: usize, mut to: usize, rule: u32) {
        self.wide.resize(2 * self.narrow.len(), Vec::new());
        while from < to {
            if from % 2 == 1 {
                list(&mut self.wide[from], rule);
            }
            if to % 2 == 1 {
                list(&mut self.wide[to - 1], rule);
            }
            (from, to) = (from.div_ceil(2), to / 2);
        }
    }

    fn search(&self, number: i128) -> usize {
        self.cuts.partition_point(|&cut| cut <= number)
    }

    #[inline(always)]
    pub(super) fn look_up<'i>(&'i self, number: i128, turns: &mut Turns<'i, '_>) {
        let Some(&first) = self.cuts.first() else { return turns.add(&self.narrow[0]) };
        let offset = usize::try_from(number.wrapping_sub(first) as u128).ok();
        let listed = offset.and_then(|offset| self.table.get(offset));
        let piece = listed.map_or_else(|| self.search(number), |&piece| piece as usize);
        turns.add(&self.narrow[piece]);
        if !self.wide.is_empty() {
            let mut node = self.narrow.len() + piece;
            while node > 0 {
                turns.add(&self.wide[node]);
                node /= 2;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_scan_finds() {
        for (rules, scale) in [(1, 1), (7, 1), (60, 1), (60, 1 << 40)] {
            let range = |rule: u32| match (i128::from(rule * 37 % 101) * scale, rule % 5) {
                (at, 0) => (i128::MIN, at, rule),
                (at, 1) => (at, i128::MAX, rule),
                (at, 2) => (at, at - 1, rule),
                (at, _) => (at, at + i128::from(rule % 30) * scale, rule),
            };
            let ranges = Vec::from_iter((0..rules).map(range));
            let index = Ranges::new(&ranges);
            for number in (-2..140).map(|it| it * scale).chain([i128::MIN, i128::MAX]) {
                let mut scratch = Vec::new();
                let mut turns = Turns::new(&mut scratch);
                index.look_up(number, &mut turns);
                let around = ranges.iter().filter(|it| (it.0..=it.1).contains(&number));
                assert_eq!(turns.in_order(), Vec::from_iter(around.map(|it| it.2)));
            }
        }
    }
}
