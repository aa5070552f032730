//! Runs that have just taken the same event, and wait for the same.
//!
//! Within an attempt, two that no condition can tell apart have the same future, so only the preferred
//! one is kept. That keeps ambiguous patterns from doubling their runs at each event.
//!
//! A run of a later attempt may differ in what it has read, but seldom matters: the earlier one usually
//! matches and drops it, or fails for a reason that holds for both. So it is put off. But while conditions
//! do tell such runs apart, a few of them stay awake, behind which their exact twins can be put off.

use core::hash::{BuildHasher, Hash, Hasher};
use core::ptr;

use foldhash::fast::FixedState;

use super::Preferred;
use super::cover::Cover;
use super::state::{Entry, Role};
use super::step::Turn;
use crate::pattern::{Choice, Loser, Pattern, Revisited};
use crate::run::{Bits, Past, Path};
use crate::storage::Storage;
use crate::strategy::core::Core;
use crate::table::{KeyId, Run, RunId};

type RunOf<P> = Run<<P as crate::run::Layout>::Bits, Entry<P>, <P as crate::run::Layout>::Timers>;

/// With more runs awake than this, a key puts off twins that differ too, so that an event stays cheap.
const MOST_AWAKE: usize = 32;

/// Which runs count as twins.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// They have the same position and counts.
    Waits,
    /// They also have the same of all that a condition can still read.
    Future,
    /// They are also of one attempt.
    Attempt,
}

/// The addresses of the events that the conditions go back to.
fn revisited<'a, P: Pattern>(
    core: &'a Core<P, impl Storage>,
    run: &RunOf<P>,
) -> impl Iterator<Item = Option<*const P::Event>> + 'a {
    let place = run.position.place;
    let past = Past::new(Path::<P>::new(&core.history, Some((place, run.own.chain))));
    core.pattern.revisited(place).iter().flat_map(move |&Revisited { stages, from_last, most }| {
        // Two runs are compared side by side, so neither may link its steps forwards.
        let skipped = if from_last { 0 } else { past.count_of(stages).saturating_sub(most) };
        let events = past.taken_by(stages).skip(skipped).take(most);
        events.map(|event| Some(ptr::from_ref(event))).chain([None])
    })
}

impl Likeness {
    #[inline]
    fn holds<P: Pattern>(
        self,
        core: &Core<P, impl Storage>,
        one: &RunOf<P>,
        other: &RunOf<P>,
    ) -> bool {
        let (pattern, place) = (&core.pattern, one.position.place);
        let [ours, theirs] = [one, other].map(|run| &run.own.memory);
        one.position == other.position
            && (self != Self::Attempt || one.own.first == other.own.first)
            && pattern.counts(place, ours) == pattern.counts(place, theirs)
            && (self == Self::Waits
                || (pattern.live_totals(place, ours) == pattern.live_totals(place, theirs)
                    && revisited(core, one).eq(revisited(core, other))))
    }

    fn hash<P: Pattern>(self, core: &Core<P, impl Storage>, run: &RunOf<P>) -> u64 {
        let (pattern, place) = (&core.pattern, run.position.place);
        let mut hasher = FixedState::with_seed(core.seed).build_hasher();
        (place.0, pattern.counts(place, &run.own.memory)).hash(&mut hasher);
        run.position.open.members().for_each(|wait| hasher.write_u32(wait));
        if self != Self::Waits {
            (self == Self::Attempt).then_some(run.own.first).hash(&mut hasher);
            pattern.live_totals(place, &run.own.memory).hash(&mut hasher);
            revisited(core, run).for_each(|event| event.hash(&mut hasher));
        }
        hasher.finish()
    }
}

impl<P: Pattern, S: Storage> Preferred<P, S> {
    /// Calls `visit` with each run that took the event and has a twin before it, and with that twin.
    #[inline]
    fn for_twins(
        &mut self,
        core: &mut Core<P, S>,
        turn: &Turn<P>,
        likeness: Likeness,
        mut visit: impl FnMut(&mut Self, &mut Core<P, S>, RunId, RunId),
    ) {
        let awake = self.attempts(turn.key).awake;
        let mut next = awake.first.filter(|_| awake.first != awake.last);
        while let Some(id) = next.filter(|&id| self.entry(id).chain.latest == turn.event) {
            let (slots, run) = (&self.runs.slots, &self.runs.slots[id]);
            next = run.own.in_role.next;
            let is_twin = |other| likeness.holds(core, run, &slots[other]);
            if let Some(twin) = self.twins.meet(id, || likeness.hash(core, run), is_twin) {
                visit(self, core, id, twin);
            }
        }
        self.end_search(turn.key);
    }

    fn end_search(&mut self, key: KeyId) {
        let (slots, awake) = (&self.runs.slots, self.runs.keys.entries[key].own.awake);
        self.twins.clear(awake.iter(|id| slots[id].own.in_role));
    }

    #[inline]
    pub(super) fn drop_twins(&mut self, core: &mut Core<P, S>, turn: &Turn<P>) {
        self.for_twins(core, turn, Likeness::Attempt, |this, core, id, twin| {
            this.drop_twin(core, id, twin, turn)
        });
    }

    fn drop_twin(&mut self, core: &mut Core<P, S>, id: RunId, twin: RunId, turn: &Turn<P>) {
        self.show_loser(core, id, Loser::Run, twin, turn.time);
        self.runs.slots[twin].own.leads |= self.entry(id).leads;
        self.remove(core, id);
    }

    /// Only for the newest event.
    #[inline]
    pub(super) fn thin_out(&mut self, core: &mut Core<P, S>, turn: &Turn<P>) {
        let may_put_off =
            core.pattern.settings().choice == Some(Choice::Preferred { may_put_off: true });
        if !may_put_off || core.pattern.observer().is_some() {
            return self.drop_twins(core, turn);
        }
        self.for_twins(core, turn, Likeness::Future, |this, core, id, twin| {
            this.follow(core, [id, twin], Cover::Exact, turn)
        });
        if !self.has_cover_ended || self.awake(turn.key).nth(MOST_AWAKE).is_some() {
            self.for_twins(core, turn, Likeness::Waits, |this, core, id, twin| {
                this.follow(core, [id, twin], Cover::Loose, turn)
            });
        }
    }

    #[inline]
    fn follow(
        &mut self,
        core: &mut Core<P, S>,
        [id, twin]: [RunId; 2],
        mut cover: Cover,
        turn: &Turn<P>,
    ) {
        let (run, leader) = (self.entry(id), self.entry(twin));
        let is_own_attempt = leader.role != Role::Scout && leader.first == run.first;
        if run.role == Role::Scout || (is_own_attempt && cover == Cover::Exact) {
            self.drop_twin(core, id, twin, turn);
        } else if !is_own_attempt {
            if leader.role == Role::Scout {
                self.rejuvenate(core, twin, id);
                cover = Cover::Loose;
            }
            self.runs.slots[twin].own.leads = true;
            self.put_off(core, id, cover, turn);
        }
    }

    /// Gives a scout the events of a younger twin, so that it keeps none for long.
    fn rejuvenate(&mut self, core: &mut Core<P, S>, scout: RunId, twin: RunId) {
        let Entry { first, chain, ref memory, .. } = *self.entry(twin);
        let (memory, run) = (memory.clone(), &mut self.runs.slots[scout]);
        core.history.share(chain);
        let old = core::mem::replace(&mut run.own.chain, chain);
        (run.own.first, run.own.memory) = (first, memory);
        self.runs.keys.entries[run.key].load -= core.history.release(old);
    }
}
