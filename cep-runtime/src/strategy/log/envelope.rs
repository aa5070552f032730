//! Bounds on the totals of all a convoy's runs, kept at a constant cost. They mostly tell what `having`
//! says, and spare the [`search`](super::search).

use core::borrow::Borrow;

use super::Log;
use super::complete::Ending;
use super::tree::{Amounts, Summary, measures, single};
use crate::pattern::Pattern;
use crate::run::EventId;
use crate::storage::{Array, Storage, Vacant};
use crate::strategy::core::Core;
use crate::table::KeyId;

/// The envelope is made anew this often, so that it stays within the range of the pattern's types.
const ENVELOPE_LIFE: u32 = 1 << 20;

impl<P: Pattern, S: Storage> Log<P, S> {
    /// Lets the envelope cover the entry that the convoy has just taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn widen_envelope(&mut self, core: &Core<P, S>, key: KeyId, is_new: bool) {
        let convoy = self.runs.keys.entries[key].own.convoy.as_mut().expect("the key has a convoy");
        let (entries, end) = (&self.entries, convoy.end);
        convoy.has_envelope = is_new
            || (convoy.has_envelope && !entries.links[end].ordinal.is_multiple_of(ENVELOPE_LIFE));
        convoy.only_rises |= is_new;
        for (index, measure) in measures(core) {
            let longest = || entries.count(self.starts[convoy.first].entry, end);
            let is_new_value =
                |earlier: Option<_>| earlier.is_none_or(|id| entries.count(id, end) > longest());
            let last = single(core, entries, (index, measure), end, |it| is_new_value(it.earlier));
            let envelopes = &mut self.tree.envelopes.slots_mut()[index];
            convoy.only_rises &= !measure.is_lowered_by(last.total);
            if is_new {
                envelopes.set(key, last.bounds);
            } else if convoy.has_envelope {
                envelopes[key] =
                    Summary { bounds: envelopes[key], ..last }.then(measure, last).bounds;
            }
        }
    }

    /// Takes the entries from `first` up to `kept` out of an envelope whose sums only rise.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn narrow_envelope(
        &mut self,
        core: &Core<P, S>,
        key: KeyId,
        first: EventId,
        kept: EventId,
    ) {
        let entries = &self.entries;
        let all = core::iter::successors(Some(first), |&id| entries.links[id].next);
        for id in all.take_while(|&id| id != kept) {
            for (index, measure) in measures(core) {
                let gone = single(core, entries, (index, measure), id, |it| it.later.is_none());
                let [_, most] = &mut self.tree.envelopes.slots_mut()[index][key];
                *most = measure.narrow(*most, gone.total);
            }
        }
    }

    /// Whether the envelope shows that `having` accepts the convoy's first run.
    #[inline]
    pub(super) fn envelope_accepts_first(
        &mut self,
        core: &Core<P, S>,
        ending: &Ending<'_, P>,
        params: &P::Params,
    ) -> bool {
        let (first, end) = (ending.bundle.first, ending.bundle.latest());
        let (key, mut totals) = (self.starts[first].key, Amounts::<P>::VACANT);
        if !self.is_envelope_tight(core, key) {
            return false;
        }
        for (index, _) in measures(core) {
            totals.slots_mut()[index] = self.tree.envelopes.slots()[index][key][1];
        }
        self.accepts(core, ending, params, first, (self.counts(first, first, end)[0], &totals))
    }

    /// Whether the envelope shows that `having` refuses these runs of the convoy.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn envelope_refuses(&mut self, core: &Core<P, S>, ending: &Ending<'_, P>) -> bool {
        let (bundle, params) = (&ending.bundle, core.pattern.kept_params());
        let (key, end) = (self.starts[bundle.first].key, bundle.latest());
        let counts = self.counts(bundle.first, bundle.last, end);
        let refuses = |this: &Self| {
            let bounds = |(index, _): (usize, _)| this.tree.envelopes.slots()[index][key];
            !this.may_accept(core, ending, params.borrow(), counts, bounds)
        };
        if self.convoy(key).has_envelope {
            let is_refused = refuses(self);
            if is_refused || self.is_envelope_tight(core, key) {
                return is_refused;
            }
        }
        self.tighten_envelope(core, key, bundle.first, end);
        refuses(self)
    }

    /// Whether its upper bounds are the very totals of the convoy's first run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_envelope_tight(&mut self, core: &Core<P, S>, key: KeyId) -> bool {
        self.convoy(key).only_rises && measures(core).all(|it| it.1.narrows_exactly())
    }

    #[inline(never)]
    fn tighten_envelope(&mut self, core: &Core<P, S>, key: KeyId, first: EventId, end: EventId) {
        let entry = self.starts[first].entry;
        self.tree.prepare(core, &self.entries, entry, end);
        for measure in measures(core) {
            let (mut next, mut left, mut all) = (Some(end), self.entries.count(entry, end), None);
            while let Some(id) = next.filter(|_| left > 0) {
                let (shape, summary);
                shape = &self.tree.shapes[id];
                (summary, next, left) = match shape.size <= left {
                    true => (self.tree.summary(measure, id), shape.before, left - shape.size),
                    false => {
                        let leaf = self.tree.leaf(core, &self.entries, measure, id);
                        (leaf, self.entries.links[id].previous, left - 1)
                    }
                };
                all = Some(all.map_or(summary, |later| summary.then(measure.1, later)));
            }
            let bounds = all.expect("a run has an event").bounds;
            self.tree.envelopes.slots_mut()[measure.0].set(key, bounds);
        }
        self.convoy(key).has_envelope = true;
    }
}
