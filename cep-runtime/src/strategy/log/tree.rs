//! The totals of any stretch of a log in logarithmic time, with no subtraction, so nothing drifts.
//!
//! Each entry is the root of a tree over itself and some entries before it. If the two trees before
//! it are equally large they are its children, and otherwise it is a leaf (Myers, "An applicative
//! random-access stack", 1983). So the trees need no random access and no rebalancing, and the head of
//! the log can leave at any time. They are built only when `having` has to search.
//!
//! For `distinct`, an entry counts if it is the last with its value. That depends on the end of the
//! stretch, so the trees are adjusted to each end that is asked for.

use core::iter::successors;

use super::entries::Entries;
use super::the_loop;
use crate::pattern::{Amount, Measure, Pattern};
use crate::run::{EventId, Layout, Occurrence, OfEvent};
use crate::storage::{Array, Column, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::OfKey;

/// An amount for each measure.
pub(super) type Amounts<P> = <P as Layout>::PerMeasure<Amount>;

pub(super) struct Shape {
    /// How many entries its tree covers, or 0 until that is built.
    pub(super) size: u32,
    /// The entry before those. It may have left the log.
    pub(super) before: Option<EventId>,
    parent: Option<EventId>,
    /// Whether earlier entries with its values have stopped counting. That holds for a log's first
    /// entries, up to the end that was last asked for.
    is_counted: bool,
    /// The oldest start that entered the loop here.
    pub(super) first_member: Option<EventId>,
}

impl Shape {
    #[inline]
    pub(super) fn new(first_member: Option<EventId>) -> Self {
        Self { first_member, ..Self::VACANT }
    }
}

impl Vacant for Shape {
    const VACANT: Self =
        Self { size: 0, before: None, parent: None, is_counted: false, first_member: None };
}

/// One measure over a stretch of entries.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub(super) total: Amount,
    /// The least and the most of the totals from any of the entries to the last.
    pub(super) bounds: [Amount; 2],
}

impl Vacant for Summary {
    const VACANT: Self = Self { total: Amount::VACANT, bounds: Vacant::VACANT };
}

impl Summary {
    #[inline(always)]
    fn of(measure: Measure, total: Amount) -> Self {
        let least = if let Measure::Distinct(_) = measure { Amount(0) } else { total };
        Self { total, bounds: [least, total] }
    }

    /// The same entries, with each total carried on over later ones.
    #[inline(always)]
    pub(super) fn carried(self, measure: Measure, later: Amount) -> Self {
        let [total, least, most] = [self.total, self.bounds[0], self.bounds[1]];
        let on = |amount| measure.combine(amount, later);
        Self { total: on(total), bounds: [on(least), on(most)] }
    }

    #[inline(always)]
    pub(super) fn then(self, measure: Measure, later: Self) -> Self {
        let Self { total, bounds } = self.carried(measure, later.total);
        Self { total, bounds: measure.widen(bounds, later.bounds) }
    }
}

type Summaries<S> = Column<OfEvent, Summary, <S as Storage>::Events<Summary>>;
type Envelopes<S> = Column<OfKey, [Amount; 2], <S as Storage>::Runs<[Amount; 2]>>;

pub(super) struct Tree<P: Pattern, S: Storage> {
    pub(super) shapes: Column<OfEvent, Shape, S::Events<Shape>>,
    summaries: P::PerMeasure<Summaries<S>>,
    /// For each key, bounds on the totals of its convoy's runs. They grow loose as runs leave.
    pub(super) envelopes: P::PerMeasure<Envelopes<S>>,
}

impl<P: Pattern, S: Storage> Vacant for Tree<P, S> {
    const VACANT: Self =
        Self { shapes: Column::VACANT, summaries: Vacant::VACANT, envelopes: Vacant::VACANT };
}

/// One entry's summary. Under `distinct`, `counts` says whether it adds a value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn single<P: Pattern, S: Storage>(
    core: &Core<P, S>,
    entries: &Entries<P, S>,
    (index, measure): (usize, Measure),
    id: EventId,
    counts: impl FnOnce(Occurrence) -> bool,
) -> Summary {
    let total = match measure {
        Measure::Distinct(distinct) => {
            let occurrence = entries.occurrence(id, distinct);
            Amount((occurrence.counts && counts(occurrence)).into())
        }
        _ => measure.amount(core.pattern.reading(index, core.event(id))),
    };
    Summary::of(measure, total)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn measures<P: Pattern>(
    core: &Core<P, impl Storage>,
) -> impl Iterator<Item = (usize, Measure)> {
    core.pattern.measures().iter().copied().enumerate()
}

impl<P: Pattern, S: Storage> Tree<P, S> {
    /// The summary of an entry alone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leaf(
        &self,
        core: &Core<P, S>,
        entries: &Entries<P, S>,
        measure: (usize, Measure),
        id: EventId,
    ) -> Summary {
        single(core, entries, measure, id, |it| {
            it.later.is_none_or(|id| !self.shapes[id].is_counted)
        })
    }

    /// The summary of an entry's whole tree.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn summary(&self, (index, measure): (usize, Measure), id: EventId) -> Summary {
        let summary = self.summaries.slots()[index][id];
        if let Measure::Distinct(_) = measure {
            Summary::of(measure, summary.total)
        } else {
            summary
        }
    }

    /// Makes the trees ready for the stretches within `first` to `end` that reach to `end`.
    #[inline]
    pub(super) fn prepare(
        &mut self,
        core: &Core<P, S>,
        entries: &Entries<P, S>,
        first: EventId,
        end: EventId,
    ) {
        let backwards = || successors(Some(end), |&id| entries.links[id].previous);
        let forwards = |from| successors(from, |&id| entries.links[id].next);
        if let Some(unbuilt) = backwards().take_while(|&id| self.shapes[id].size == 0).last() {
            let new = entries.count(unbuilt, end);
            let older = entries.count(first, end).saturating_sub(new);
            for (id, done) in forwards(Some(unbuilt)).zip(0..new) {
                self.build(core, entries, id, older + done);
            }
        }
        if !measures(core).any(|(_, measure)| matches!(measure, Measure::Distinct(_))) {
            return;
        }
        for (ids, is_counted) in [
            (&mut backwards() as &mut dyn Iterator<Item = _>, true),
            (&mut forwards(entries.links[end].next), false),
        ] {
            for id in ids {
                if core::mem::replace(&mut self.shapes[id].is_counted, is_counted) == is_counted {
                    break;
                }
                self.recount(core, entries, id, if is_counted { -1 } else { 1 });
            }
        }
    }

    /// At least `older` entries before this one are still in the log.
    #[inline]
    fn build(&mut self, core: &Core<P, S>, entries: &Entries<P, S>, id: EventId, older: u32) {
        let previous = entries.links[id].previous;
        let children = previous.and_then(|right| {
            let Shape { size, before, .. } = self.shapes[right];
            Some([before.filter(|&left| size < older && self.shapes[left].size == size)?, right])
        });
        for measure in measures(core) {
            let mut summary = self.leaf(core, entries, measure, id);
            for child in children.into_iter().flatten().rev() {
                summary = self.summary(measure, child).then(measure.1, summary);
            }
            self.summaries.slots_mut()[measure.0].set(id, summary);
        }
        let (mut size, mut before) = (1, previous);
        if let Some([left, right]) = children {
            (size, before) = (2 * self.shapes[left].size + 1, self.shapes[left].before);
            (self.shapes[left].parent, self.shapes[right].parent) = (Some(id), Some(id));
        }
        (self.shapes[id].size, self.shapes[id].before) = (size, before);
    }

    /// Changes what the entry before this one with the same value counts for.
    #[inline]
    fn recount(&mut self, core: &Core<P, S>, entries: &Entries<P, S>, id: EventId, change: i128) {
        for (index, measure) in measures(core) {
            let Measure::Distinct(distinct) = measure else { continue };
            let earlier = entries.occurrence(id, distinct).earlier;
            for node in successors(earlier, |&node| self.shapes[node].parent) {
                self.summaries.slots_mut()[index][node].total.0 += change;
            }
        }
    }

    pub(super) fn reserve(&mut self, core: &Core<P, S>) {
        if the_loop(core).has_having {
            self.shapes.reserve(core.limits.events);
        }
        for (index, _) in measures(core) {
            self.summaries.slots_mut()[index].reserve(core.limits.events);
            self.envelopes.slots_mut()[index].reserve(core.limits.runs);
        }
    }
}
