//! Skip strategies. A bundle that completes is held as one, in the heap of its oldest accepted start.
//! Only the heap of a key's oldest start is ever looked at, and passes to the next member when that
//! start is dropped. So a bundle is not touched for each of its starts.

use super::complete::Ending;
use super::state::{Bundle, Match, MatchOf, Role};
use super::{Log, the_loop};
use crate::output::Sink;
use crate::pattern::{Pattern, Trace};
use crate::run::{EventId, Sequence};
use crate::storage::{Limit, Storage, Switch, Vacant};
use crate::strategy::core::Core;

use crate::strategy::skip::{compare_from_start, resume_point};
use crate::table::{Held, HeldId, HeldMatches, KeyId};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Log<P, S> {
    #[inline(always)]
    pub(super) fn held(&self) -> &HeldMatches<MatchOf<P>, S> {
        P::Skips::get(&self.held)
    }

    #[inline(always)]
    fn held_mut(&mut self) -> &mut HeldMatches<MatchOf<P>, S> {
        P::Skips::get_mut(&mut self.held)
    }

    /// `first` is a match. With `params`, `having` has yet to judge the later starts.
    #[inline(never)]
    pub(super) fn hold(
        &mut self,
        core: &mut Core<P, S>,
        ending: &Ending<'_, P>,
        first: EventId,
        params: Option<&P::Params>,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (key, mut bundle, mut place) =
            (self.starts[first].key, Bundle { first, ..ending.bundle }, ending.place);
        let needs_step = ending.in_hand.is_some() && bundle.chain.is_some();
        let lacking = self.lacking(core, key, [(needs_step, Limit::Steps)], time, sink);
        if let Some(limit) = lacking
            .or_else(|| (!self.find_room_to_hold(core, key, time, sink)).then_some(Limit::Runs))
        {
            let ending = Ending { bundle, memory: ending.memory.clone(), ..*ending };
            return self.lose(core, &ending, (limit, true), time, sink);
        }
        match ending.in_hand {
            Some((stage, _, slot)) => {
                bundle.chain =
                    Some(self.extend(core, key, bundle.chain.map(|it| (place, it)), slot));
                place = stage;
            }
            None => bundle.chain.into_iter().for_each(|chain| core.history.share(chain)),
        }
        let verdict = params.map(|params| (ending.memory.clone(), params.clone()));
        self.file_match(
            core,
            Match { bundle, place, verdict, kept: core.pattern.params_for_emit(), ..Match::VACANT },
            core.sequence,
            time,
        );
    }

    /// Holds a bundle with an owned chain, whose first start is accepted.
    pub(super) fn file_match(
        &mut self,
        core: &Core<P, S>,
        mut what: MatchOf<P>,
        completed: Sequence,
        time: Timestamp,
    ) {
        let Bundle { first, last, end, .. } = what.bundle;
        (what.accepted, what.last_rank) = (self.starts[first].rank, self.starts[last].rank);
        // A match that left the loop before the loop's next event goes before all with longer loops.
        // Any other goes after them.
        what.order = end.map_or(0, |end| {
            let next = self.entries.links[end]
                .next
                .map_or(completed, |id| core.sequence_of(id).min(completed));
            let number = core.sequence_of(end).number();
            match core.history.backwards(what.bundle.chain.map(|it| (what.place, it))).last() {
                Some((exit, _)) if exit < next => number,
                _ => u64::MAX - number,
            }
        });
        what.counted_from = what.accepted;
        self.held_matches += what.last_rank - what.counted_from + 1;
        let entry = &mut self.runs.keys.entries[self.starts[first].key];
        (entry.load, entry.own.held) = (entry.load + 1, entry.own.held + 1);
        let id = self.held_mut().add(what, completed, time);
        self.merge_into(core, first, end.is_some(), Some(id));
    }

    /// Whether one held match of a start goes out before another, if both or neither have a loop.
    pub(super) fn order(
        core: &Core<P, S>,
    ) -> impl Fn(&Held<MatchOf<P>>, &Held<MatchOf<P>>) -> bool {
        let events = |it: &MatchOf<P>| {
            core.history.backwards(it.bundle.chain.map(|chain| (it.place, chain)))
        };
        move |one, other| {
            let by_loops =
                (one.completed, one.what.order).cmp(&(other.completed, other.what.order));
            by_loops
                .then_with(|| compare_from_start(events(&one.what), events(&other.what)))
                .is_lt()
        }
    }

    #[inline(always)]
    fn root(&mut self, start: EventId, is_looped: bool) -> &mut Option<HeldId> {
        let heaps = self.starts[start].heaps_mut();
        if is_looped { &mut heaps.looped } else { &mut heaps.plain }
    }

    #[inline]
    fn merge_into(
        &mut self,
        core: &Core<P, S>,
        start: EventId,
        is_looped: bool,
        heap: Option<HeldId>,
    ) {
        let root = *self.root(start, is_looped);
        *self.root(start, is_looped) = self.held_mut().merge(root, heap, Self::order(core));
    }

    /// Takes the first match out of one of a start's heaps, and files it under `heir` or forgets it.
    #[inline]
    fn pass_on(
        &mut self,
        core: &mut Core<P, S>,
        start: EventId,
        root: HeldId,
        heir: Option<EventId>,
    ) {
        let bundle = self.held().slots[root].what.bundle;
        *self.root(start, bundle.end.is_some()) = self.held_mut().detach(root, Self::order(core));
        let what = &mut P::Skips::get_mut(&mut self.held).slots[root].what;
        let rank = heir.map_or(what.last_rank + 1, |heir| self.starts[heir].rank);
        self.held_matches -= rank - core::mem::replace(&mut what.counted_from, rank);
        if let Some(heir) = heir {
            return self.merge_into(core, heir, true, Some(root));
        }
        (what.verdict, what.kept) = (None, None);
        self.held_mut().free(root);
        let entry = &mut self.runs.keys.entries[self.starts[start].key];
        entry.own.held -= 1;
        entry.load -= 1 + bundle.chain.map_or(0, |it| core.history.release(it));
    }

    /// The match of the key's oldest start that goes out next.
    #[inline]
    fn next_match(&mut self, core: &mut Core<P, S>, start: EventId) -> Option<HeldId> {
        let rank = self.starts[start].rank;
        while let Some(root) = self.starts[start].heaps().looped {
            let what = &self.held().slots[root].what;
            let accepted = match &what.verdict {
                _ if what.last_rank < rank => None,
                Some((memory, params)) if the_loop(core).has_having && what.accepted != rank => {
                    let (ending, params) =
                        (Ending::stored(what.bundle, what.place, memory.clone()), params.clone());
                    self.first_accepted(core, &ending, start, &params)
                }
                _ => break,
            };
            if let Some(accepted) = accepted {
                self.held_mut().slots[root].what.accepted = self.starts[accepted].rank;
            }
            if accepted != Some(start) {
                self.pass_on(core, start, root, accepted);
            }
        }
        let heaps = self.starts[start].heaps();
        let Some((plain, looped)) = heaps.plain.zip(heaps.looped) else {
            return heaps.plain.or(heaps.looped);
        };
        // The two have the same events up to where one entered the loop and the other passed it by.
        let (held, stage) = (&self.held().slots[plain], the_loop(core).stage);
        let events = core.history.backwards(held.what.bundle.chain.map(|it| (held.what.place, it)));
        let exit = events.take_while(|&(_, taker)| taker > stage).last();
        let is_early =
            exit.is_some_and(|(exit, _)| exit < core.sequence_of(self.starts[start].entry));
        let goes_first = (held.completed, !is_early) < (self.held().slots[looped].completed, true);
        Some(if goes_first { plain } else { looped })
    }

    /// Reports the key's held matches, up to the first that a live run started before.
    #[inline(never)]
    pub(super) fn release_held(
        &mut self,
        core: &mut Core<P, S>,
        key: KeyId,
        sink: &mut impl Sink<P>,
    ) {
        while let Some(start) = self.key(key).starts.first {
            let Some(id) = self.next_match(core, start) else {
                if self.has_runs(start) {
                    break;
                }
                self.trim(core, start);
                continue;
            };
            let Held { what: Match { bundle, place, .. }, time, .. } = self.held().slots[id];
            let doubt = self.runs.keys.entries[key].skips().doubt.take();
            let fate = core.count_released(doubt, bundle.latest(), time, sink);
            let ending = Ending::stored(bundle, place, Vacant::VACANT);
            let kept = self.held().slots[id].what.kept.as_ref();
            fate.carry_out(Trace { kept, ..self.trace(core, &ending, start, (time, true)) }, sink);

            let (began, resume) =
                (core.sequence_of(start), self.resume_point(core, &ending, start));
            if resume <= began {
                self.pass_on(core, start, id, self.member_after(start, bundle.last));
            }
            if self.key(key).starts.last.is_some_and(|last| core.sequence_of(last) < resume) {
                return self.drop_all(core, key);
            }
            let mut head = None;
            while let Some(rival) =
                self.key(key).starts.first.filter(|&it| core.sequence_of(it) < resume)
            {
                head = self.starts[rival].next_member.or(head.filter(|&head| head != rival));
                self.drop_start(core, rival);
            }
            head.into_iter().for_each(|head| self.trim(core, head));
        }
    }

    fn resume_point(&self, core: &Core<P, S>, ending: &Ending<'_, P>, id: EventId) -> Sequence {
        let (history, start, stage) = (&core.history, &self.starts[id], the_loop(core).stage);
        let after = history.backwards(ending.bundle.chain.map(|chain| (ending.place, chain)));
        let up_to_end = ending.bundle.end.into_iter().flat_map(|end| {
            let ends = [end, start.entry].map(|id| (core.sequence_of(id), stage));
            ends.into_iter().chain(history.backwards(history.chain_of(start.before())))
        });
        resume_point(core.pattern.settings().skip, core.sequence_of(id), after.chain(up_to_end))
    }

    /// Drops all of a key's starts at once, which spares handing its lists from each to the next.
    #[inline]
    pub(super) fn drop_all(&mut self, core: &mut Core<P, S>, key: KeyId) {
        if let Some(convoy) = &self.key(key).convoy {
            self.live_runs -= self.width(&Bundle::in_loop(convoy.first, convoy.last, convoy.end));
            self.disband(core, key);
        }
        let (mut next, mut dropped, mut freed) = (self.key(key).starts.first, 0, 0);
        while let Some(id) = next {
            while let Some(bundle) = self.starts[id].lists().closing.first {
                self.end_bundle(core, bundle);
            }
            while let Some(root) = self.starts[id].heaps().looped.or(self.starts[id].heaps().plain)
            {
                self.pass_on(core, id, root, None);
            }
            let start = &self.starts[id];
            if start.role == Role::Head {
                freed += self.entries.release(core, start.entry, None);
            }
            if start.is_member() {
                freed += core.history.release_step(start.before());
            }
            (next, dropped) = (start.in_key.next, dropped + 1);
            if !start.is_own_entry(id) {
                core.history.release_event(id);
            }
            if start.is_listed {
                self.by_age.remove(&mut self.starts, |it| &mut it.by_age, id);
            }
        }
        let entry = &mut self.runs.keys.entries[key];
        entry.own.starts = Vacant::VACANT;
        if P::Bundles::ON {
            P::Bundles::get_mut(&mut entry.own.cursors).pending = None;
        }
        (entry.load, self.start_count) = (entry.load - dropped - freed, self.start_count - dropped);
    }

    /// Drops the key's oldest start, with its runs and held matches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop_start(&mut self, core: &mut Core<P, S>, start: EventId) {
        self.end_runs_of(core, start);
        if let Some((heap, next)) =
            self.starts[start].heaps().looped.zip(self.starts[start].next_member)
        {
            *self.root(start, true) = None;
            self.merge_into(core, next, true, Some(heap));
        }
        while let Some(root) =
            self.starts[start].heaps().looped.or(self.starts[start].heaps().plain)
        {
            self.pass_on(core, start, root, None);
        }
        self.remove_start(core, start);
    }
}
