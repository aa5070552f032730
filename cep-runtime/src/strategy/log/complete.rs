//! Runs that complete together: which of them are matches, and reporting or holding those.

use core::borrow::Borrow;

use super::state::{Bundle, Matched};
use super::{Log, the_loop};
use crate::output::Sink;
use crate::pattern::{Pattern, Trace};
use crate::run::{EventId, Past, StageId};
use crate::storage::{Storage, Vacant};
use crate::strategy::core::{Core, OfferedRef};
use crate::time::Timestamp;

/// Some runs as they are at a moment.
pub(super) struct Ending<'a, P: Pattern> {
    pub(super) bundle: Bundle,
    /// The stage that took the latest event of the bundle's chain.
    pub(super) place: StageId,
    pub(super) memory: P::Memory,
    /// The event that they take after those, with its stage and its slot.
    pub(super) in_hand: Option<(StageId, OfferedRef<'a, P>, EventId)>,
    /// Whether they are the first runs of the convoy, and have taken nothing since.
    pub(super) leads_convoy: bool,
}

impl<P: Pattern> Ending<'_, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn stored(bundle: Bundle, place: StageId, memory: P::Memory) -> Self {
        Self { bundle, place, memory, in_hand: None, leads_convoy: false }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn in_convoy(core: &Core<P, impl Storage>, bundle: Bundle) -> Self {
        Self { leads_convoy: true, ..Self::stored(bundle, the_loop(core).stage, Vacant::VACANT) }
    }
}

impl<P: Pattern, S: Storage> Log<P, S> {
    /// The run from `start`, or without one what all the runs have in common.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn past<'a>(
        &'a self,
        core: &'a Core<P, S>,
        ending: &Ending<'a, P>,
        start: Option<EventId>,
    ) -> Past<'a, P> {
        let start = start.map(|start| &self.starts[start]);
        let past = Past::new(self.path(core, &ending.bundle, ending.place, start));
        ending
            .in_hand
            .map_or(past, |(stage, event, slot)| past.then((stage, core.in_hand(event)), slot))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn trace<'a>(
        &'a self,
        core: &'a Core<P, S>,
        ending: &Ending<'a, P>,
        start: EventId,
        (time, matched): (Timestamp, bool),
    ) -> Trace<'a, P> {
        let path = self.past(core, ending, Some(start)).path();
        core.trace(path, time, matched)
    }

    /// Reports or holds the matches among runs that complete, and says which those are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn complete(
        &mut self,
        core: &mut Core<P, S>,
        ending: &Ending<'_, P>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> Matched<P::Params> {
        let (first, last) = (ending.bundle.first, ending.bundle.last);
        if !the_loop(core).has_having {
            self.deliver(core, ending, first, None, time, sink);
            return Matched::Yes;
        }
        if ending.leads_convoy && self.envelope_refuses(core, ending) {
            return Matched::No;
        }
        let params = P::Params::clone(core.pattern.kept_params().borrow());
        let accepted =
            match ending.leads_convoy && self.envelope_accepts_first(core, ending, &params) {
                true => Some(first),
                false => self.first_accepted(core, ending, first, &params),
            };
        let Some(accepted) = accepted else { return Matched::No };
        self.deliver(
            core,
            ending,
            accepted,
            Some(&params).filter(|_| accepted != last),
            time,
            sink,
        );
        self.has_put_off_verdicts |= first != last;
        if first == last { Matched::Yes } else { Matched::If(params) }
    }

    /// `first` is a match. With `params`, `having` has yet to judge the later starts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deliver(
        &mut self,
        core: &mut Core<P, S>,
        ending: &Ending<'_, P>,
        first: EventId,
        params: Option<&P::Params>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        if core.skips() {
            return self.hold(core, ending, first, params, time, sink);
        }
        let mut next = Some(first);
        while let Some(start) = next {
            let fate = core.count_match(
                ending.in_hand.is_none().then(|| ending.bundle.latest()),
                time,
                sink,
            );
            fate.carry_out(self.trace(core, ending, start, (time, true)), sink);
            next = self.member_after(start, ending.bundle.last);
            if let Some((from, params)) = next.zip(params) {
                next = self.first_accepted(core, ending, from, params);
            }
        }
    }

    /// Whether the run from `start` has been a match.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn has_matched(
        &mut self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        start: EventId,
        matched: &Matched<P::Params>,
    ) -> bool {
        match matched {
            Matched::If(params) if the_loop(core).has_having => {
                let alone =
                    Ending::stored(ending.bundle.only(start), ending.place, ending.memory.clone());
                self.first_accepted(core, &alone, start, params).is_some()
            }
            known => known.is_known_of(self.starts[start].was_match),
        }
    }
}

impl<Params> Matched<Params> {
    /// Whether a run is a match without asking `having`, given what its start lists.
    #[inline(always)]
    pub(super) fn is_known_of(&self, was_match: bool) -> bool {
        matches!(self, Self::Yes) || (matches!(self, Self::Listed) && was_match)
    }
}
