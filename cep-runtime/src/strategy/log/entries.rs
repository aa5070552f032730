//! The logs: lists of the events that the loop took, which grow at the end and shrink at the head.

use core::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use super::the_loop;
use crate::pattern::Pattern;
use crate::run::{Entry, EventId, Layout, Occurrence, OfEvent};
use crate::storage::{Array, Column, HashIndex, Indexed, List, Storage, Vacant};
use crate::strategy::core::Core;

type Occurrences<P> = <P as Layout>::PerDistinct<Occurrence>;
type ValueIndex<S> = HashIndex<
    OfEvent,
    <S as Storage>::Events<Indexed<OfEvent>>,
    <S as Storage>::Events<List<OfEvent>>,
>;

pub(super) struct Entries<P: Pattern, S: Storage> {
    pub(super) links: Column<OfEvent, Entry, S::Events<Entry>>,
    pub(super) occurrences: Column<OfEvent, Occurrences<P>, S::Events<Occurrences<P>>>,
    /// For each expression under `distinct`, the last entry of each log with each value.
    latest: P::PerDistinct<ValueIndex<S>>,
    /// How many logs have had occurrences.
    logs: u64,
}

impl<P: Pattern, S: Storage> Vacant for Entries<P, S> {
    const VACANT: Self = Self {
        links: Column::VACANT,
        occurrences: Column::VACANT,
        latest: Vacant::VACANT,
        logs: 0,
    };
}

impl<P: Pattern, S: Storage> Entries<P, S> {
    /// The number of entries from `first` to `last`, both included.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn count(&self, first: EventId, last: EventId) -> u32 {
        self.links[last].count_from(&self.links[first])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn occurrence(&self, id: EventId, distinct: usize) -> Occurrence {
        self.occurrences[id].slots()[distinct]
    }

    /// Puts a stored event after the last entry of a log, or in a new log. The log takes over a user.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn append(&mut self, core: &Core<P, S>, id: EventId, previous: Option<EventId>) {
        let ordinal = previous.map_or(0, |previous| {
            let entry = &mut self.links[previous];
            entry.next = Some(id);
            entry.ordinal.wrapping_add(1)
        });
        self.links.set(id, Entry { previous, next: None, ordinal });
        if the_loop(core).distincts > 0 {
            self.link_occurrences(core, id, previous);
        }
    }

    #[inline]
    fn link_occurrences(&mut self, core: &Core<P, S>, id: EventId, previous: Option<EventId>) {
        self.logs += u64::from(previous.is_none());
        let log = previous.map_or(self.logs, |previous| self.occurrence(previous, 0).log);
        let (mut all, event) = (Occurrences::<P>::VACANT, core.event(id));
        for distinct in 0..the_loop(core).distincts {
            let mut hasher = FixedState::with_seed(core.seed).build_hasher();
            let mut occurrence = Occurrence { log, ..Occurrence::VACANT };
            if core.pattern.hash_value(distinct, event, &mut hasher) {
                hasher.write_u64(log);
                let (hash, latest) = (hasher.finish(), &mut self.latest.slots_mut()[distinct]);
                occurrence.counts = true;
                occurrence.earlier = latest.find(hash, None, |other| {
                    self.occurrences[other].slots()[distinct].log == log
                        && core.pattern.has_same_value(distinct, core.event(other), event)
                });
                if let Some(earlier) = occurrence.earlier {
                    latest.remove(earlier);
                    self.occurrences[earlier].slots_mut()[distinct].later = Some(id);
                }
                latest.insert(id, hash);
            }
            all.slots_mut()[distinct] = occurrence;
        }
        self.occurrences.set(id, all);
    }

    /// Removes a log's entries from its head up to `kept`, or all. Gives how many those were.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn release(
        &mut self,
        core: &mut Core<P, S>,
        head: EventId,
        kept: Option<EventId>,
    ) -> u32 {
        let (mut next, mut released) = (Some(head), 0);
        while let Some(id) = next.filter(|_| next != kept) {
            for distinct in 0..the_loop(core).distincts {
                match self.occurrence(id, distinct).later {
                    Some(later) => self.occurrences[later].slots_mut()[distinct].earlier = None,
                    None => self.latest.slots_mut()[distinct].remove(id),
                }
            }
            (next, released) = (self.links[id].next, released + 1);
            core.history.release_event(id);
        }
        if let Some(kept) = kept {
            self.links[kept].previous = None;
        }
        released
    }

    pub(super) fn reserve(&mut self, core: &Core<P, S>) {
        self.links.reserve(core.limits.events);
        for latest in self.latest.slots_mut().iter_mut().take(the_loop(core).distincts) {
            latest.reserve(core.limits.events);
            self.occurrences.reserve(core.limits.events);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn clear(&mut self) {
        self.latest.slots_mut().iter_mut().for_each(ValueIndex::<S>::clear);
    }

    /// Gives the length of the log with this head.
    pub(super) fn check_log(&self, core: &Core<P, S>, head: EventId) -> u32 {
        let (mut previous, mut len) = (None, 0);
        for id in core::iter::successors(Some(head), |&id| self.links[id].next) {
            len += 1;
            assert!(self.links[id].previous == previous, "a log's links lead both ways");
            assert_eq!(self.count(head, id), len, "ordinals count along a log");
            for (distinct, latest) in
                self.latest.slots().iter().take(the_loop(core).distincts).enumerate()
            {
                let Occurrence { counts, later, .. } = self.occurrence(id, distinct);
                assert_eq!(
                    latest.contains(id),
                    counts && later.is_none(),
                    "last values are indexed"
                );
                assert!(
                    later.is_none_or(|later| self.occurrence(later, distinct).earlier == Some(id))
                );
            }
            previous = Some(id);
        }
        len
    }

    pub(super) fn check_invariants(&self) {
        self.latest.slots().iter().for_each(ValueIndex::<S>::check_invariants);
    }
}
