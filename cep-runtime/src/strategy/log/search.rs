//! Finding the runs of a bundle that `having` accepts, without trying each.
//!
//! Bounds on the totals of many runs can show that `having` refuses them all. So the search goes
//! down the log's trees, and passes over every tree whose bounds are refused.

use super::Log;
use super::complete::Ending;
use super::tree::{Amounts, Summary, measures};
use crate::pattern::{Amount, Measure, Pattern, Totals};
use crate::run::EventId;
use crate::storage::{Array, Storage, Vacant};
use crate::strategy::core::Core;

/// The totals over no event.
pub(super) fn blank<P: Pattern>(core: &Core<P, impl Storage>) -> Amounts<P> {
    let mut amounts = Amounts::<P>::VACANT;
    measures(core).for_each(|(index, measure)| amounts.slots_mut()[index] = measure.blank());
    amounts
}

impl<P: Pattern, S: Storage> Log<P, S> {
    /// The numbers of events that the shortest and the longest of the runs have in the loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn counts(&self, first: EventId, last: EventId, end: EventId) -> [u32; 2] {
        [
            self.entries.count(self.starts[last].entry, end),
            self.entries.count(self.starts[first].entry, end),
        ]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_accept(
        &self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        params: &P::Params,
        counts: [u32; 2],
        bounds: impl Fn((usize, Measure)) -> [Amount; 2],
    ) -> bool {
        let (mut least, mut most) = (Amounts::<P>::VACANT, Amounts::<P>::VACANT);
        for (index, measure) in measures(core) {
            let bounds = bounds((index, measure));
            if !measure.can_bound(bounds) {
                return true;
            }
            [least.slots_mut()[index], most.slots_mut()[index]] = bounds;
        }
        let totals = [
            Totals { count: counts[0].into(), amounts: least.slots() },
            Totals { count: counts[1].into(), amounts: most.slots() },
        ];
        core.pattern.may_accept(params, &ending.memory, self.past(core, ending, None), totals)
    }

    /// Whether `having` accepts the run from `start`, which has these totals.
    #[inline]
    pub(super) fn accepts(
        &self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        params: &P::Params,
        start: EventId,
        (count, amounts): (u32, &Amounts<P>),
    ) -> bool {
        let totals = Totals { count: count.into(), amounts: amounts.slots() };
        core.pattern.judge(params, &ending.memory, self.past(core, ending, Some(start)), totals)
    }

    /// The oldest of the runs, from the start `from` on, that `having` accepts.
    #[inline(never)]
    pub(super) fn first_accepted(
        &mut self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        from: EventId,
        params: &P::Params,
    ) -> Option<EventId> {
        let Some(end) = ending.bundle.end else {
            return self.accepts(core, ending, params, from, (0, &blank(core))).then_some(from);
        };
        self.tree.prepare(core, &self.entries, self.starts[from].entry, end);
        let [shortest, longest] = self.counts(from, ending.bundle.last, end);
        let search = Search { log: self, core, ending, params, from, shortest, longest };
        search.oldest(end, 1, &blank(core), longest)
    }
}

struct Search<'a, P: Pattern, S: Storage> {
    log: &'a Log<P, S>,
    core: &'a Core<P, S>,
    ending: &'a Ending<'a, P>,
    params: &'a P::Params,
    from: EventId,
    /// The counts of the runs in question.
    shortest: u32,
    longest: u32,
}

impl<P: Pattern, S: Storage> Search<'_, P, S> {
    /// Looks at the runs that entered at `id`, which have `count` events, and at those with up to
    /// `most`. `later` has the totals after `id`.
    fn oldest(&self, id: EventId, count: u32, later: &Amounts<P>, most: u32) -> Option<EventId> {
        let (Log { tree, entries, .. }, core) = (self.log, self.core);
        let (shape, mut totals) = (&tree.shapes[id], Amounts::<P>::VACANT);
        let carried = |measure: (usize, _), summary: Summary| {
            summary.carried(measure.1, later.slots()[measure.0])
        };
        let reach = count + shape.size - 1;
        if let Some(before) = shape.before.filter(|_| reach < most) {
            for it in measures(core) {
                totals.slots_mut()[it.0] = carried(it, tree.summary(it, id)).total;
            }
            if let found @ Some(_) = self.oldest(before, reach + 1, &totals, most) {
                return found;
            }
        }

        let counts = [count.max(self.shortest), reach.min(most)];
        let leaf = |it| carried(it, tree.leaf(core, entries, it, id));
        let bounds = |it| {
            if shape.size > 1 {
                carried(it, tree.summary(it, id)).bounds
            } else {
                [leaf(it).total; 2]
            }
        };
        if counts[0] > counts[1]
            || !self.log.may_accept(core, self.ending, self.params, counts, bounds)
        {
            return None;
        }
        measures(core).for_each(|it| totals.slots_mut()[it.0] = leaf(it).total);
        let previous = entries.links[id].previous.filter(|_| count < counts[1]);
        let found =
            previous.and_then(|previous| self.oldest(previous, count + 1, &totals, counts[1]));
        found.or_else(|| self.entered_at(id, count, &totals))
    }

    fn entered_at(&self, id: EventId, count: u32, totals: &Amounts<P>) -> Option<EventId> {
        let Self { log, core, ending, params, .. } = *self;
        let first =
            if count == self.longest { Some(self.from) } else { log.tree.shapes[id].first_member };
        let members = core::iter::successors(first.filter(|_| count >= self.shortest), |&start| {
            log.member_after(start, ending.bundle.last)
        });
        let mut here = members.take_while(|&start| log.starts[start].entry == id);
        here.find(|&start| log.accepts(core, ending, params, start, (count, totals)))
    }
}
