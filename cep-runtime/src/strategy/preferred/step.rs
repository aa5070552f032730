//! Offering one event to the runs of a key that are awake, the preferred one first.

use super::Preferred;
use super::state::{Entry, Role, Spot};
use crate::output::Sink;
use crate::pattern::{Loser, Offer, Pattern, Skip};
use crate::run::{Bits, Chain, EventId, InHand, Past, Path, Position};
use crate::storage::{Limit, Storage, Vacant};
use crate::strategy::contract::Strategy;
use crate::strategy::core::{Core, FirstEvent, Offered};
use crate::strategy::lookup::look_up;
use crate::table::{KeyCode, KeyId, RunId};
use crate::time::Timestamp;

/// A stored event at its key. It is the newest, unless a run is catching up.
pub(super) struct Turn<P: Pattern> {
    pub(super) key: KeyId,
    pub(super) event: EventId,
    pub(super) facts: P::Facts,
    pub(super) time: Timestamp,
}

/// The event's own key holds the most at a limit.
pub(super) type Shortage = Limit;

/// A run that is one event longer.
struct Child<P: Pattern> {
    position: Position<P::Bits>,
    memory: P::Memory,
    completes: bool,
    is_match: bool,
}

impl<P: Pattern, S: Storage> Preferred<P, S> {
    #[inline(never)]
    pub(super) fn offer_to_key(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: Option<P::Facts>,
        time: Timestamp,
        (code, mut key): (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    ) {
        let facts = facts.unwrap_or_else(|| core.facts(event.as_ref()));
        self.now = time;
        let mut doubt = None;
        while let Some(limit) = self.lack_for_event(core, key) {
            doubt = doubt.or(self.doubt_if_shed(core, key, limit));
            if !self.shed(core, limit, time, sink) {
                return core.refuse(event, limit, sink);
            }
            key = look_up(self, core, core.routed(event.as_ref())).1;
        }
        let key = key.unwrap_or_else(|| {
            let key = self.runs.keys.insert(code, core.pattern.settings().keyed, core.seed);
            self.runs.keys.entries[key].skips().doubt = doubt.or(core.doubt_of_new_key(time));
            key
        });

        core.begin_moment();
        let is_loose = event.slot().is_none();
        let event = core.history.store(event, 1, core.sequence, time);
        let turn = Turn { key, event, facts, time };
        self.extend_backlog(core, &turn);
        self.has_cover_ended = false;
        let mut may_start = core.pattern.starts(&turn.facts);
        match self.step(core, &turn, sink) {
            Ok(is_skipped) => may_start &= !is_skipped,
            Err(limit) => self.lose_entries(core, key, limit, time, sink),
        }
        if may_start && let Err(limit) = self.advance(core, None, &turn, sink) {
            self.start_afresh(core, &turn, limit, sink);
        }
        self.thin_out(core, &turn);
        self.settle_key(core, key, sink);

        if is_loose && matches!(core.first, FirstEvent::Wanted) && core.history.has_one_user(event)
        {
            let event = core.history.remove(event);
            core.set_aside(InHand::Loose(event));
        } else {
            core.history.release_event(event);
        }
    }

    /// Offers the event to the leading runs that have not seen it. True if a match makes sure that no
    /// run which starts with it will count.
    pub(super) fn step(
        &mut self,
        core: &mut Core<P, S>,
        turn: &Turn<P>,
        sink: &mut impl Sink<P>,
    ) -> Result<bool, Shortage> {
        let (mut next, mut is_skipped) = (self.attempts(turn.key).awake.first, false);
        let is_behind = |this: &Self, core: &Core<P, S>, id| {
            core.sequence_of(this.latest_event(id)) < core.sequence_of(turn.event)
        };
        while let Some(id) = next.filter(|&id| is_behind(self, core, id)) {
            if let Some(held) = self.advance(core, Some(id), turn, sink)? {
                is_skipped |= self.drop_rivals(core, id, held, turn);
            }
            next = self.entry(id).in_role.next;
            self.remove(core, id);
        }
        Ok(is_skipped)
    }

    #[inline]
    fn with_offer<T>(
        &self,
        core: &Core<P, S>,
        run: Option<RunId>,
        turn: &Turn<P>,
        read: impl FnOnce(Position<P::Bits>, &Offer<'_, P>) -> T,
    ) -> T {
        let blank = P::Memory::VACANT;
        let position =
            run.map_or_else(|| core.pattern.start(), |id| self.runs.slots[id].position.clone());
        let (memory, path) = match run {
            Some(id) => self.surroundings(core, id, &position),
            None => (&blank, Path::new(&core.history, None)),
        };
        let (event, recent) = (core.event(turn.event), core.recent_before_stored(turn.event));
        read(position, &Offer { event, facts: &turn.facts, memory, past: Past::new(path), recent })
    }

    /// Makes the new runs of a run, or of the empty run, up to the first that is a match. Gives that.
    #[inline]
    pub(super) fn advance(
        &mut self,
        core: &mut Core<P, S>,
        parent: Option<RunId>,
        turn: &Turn<P>,
        sink: &mut impl Sink<P>,
    ) -> Result<Option<RunId>, Shortage> {
        let leads = parent.is_some_and(|id| self.entry(id).leads);
        let (place, mut takes, tells) =
            self.with_offer(core, parent, turn, |mut position, offer| {
                let tells = leads && core.pattern.tells_runs_apart(position.place, offer);
                (position.place, core.pattern.offer(&mut position, offer).takes, tells)
            });
        if tells {
            self.end_loose_cover(turn.key);
        }
        let (mut held, mut rank) = (None, 0);
        while takes != Bits::NONE {
            let wait = u32::from(core.pattern.preference(place).waits[rank]);
            rank += 1;
            let rest = takes.filtered(|it| it != wait);
            if core::mem::replace(&mut takes, rest) == takes {
                continue;
            }
            if let Some(held) = held {
                self.show_untaken(core, parent, (place, wait), held, turn);
                continue;
            }
            let child = self.child(core, parent, wait, turn);
            if child.completes && parent.is_some() {
                self.uncover(turn.key);
            }
            held = self.store(core, parent, child, turn, sink)?;
        }
        Ok(held)
    }

    #[inline]
    fn child(
        &self,
        core: &Core<P, S>,
        parent: Option<RunId>,
        wait: u32,
        turn: &Turn<P>,
    ) -> Child<P> {
        let (pattern, is_scout) =
            (&core.pattern, parent.is_some_and(|id| self.entry(id).role == Role::Scout));
        self.with_offer(core, parent, turn, |from, offer| {
            let (mut position, memory) = pattern.take(from.place, wait, offer, turn.event);
            let completes = pattern.complete(&mut position);
            let past = offer.past.then((position.place, offer.event), turn.event);
            let is_match =
                completes && !is_scout && pattern.accepts(&memory, past, offer.recent.now());
            if is_match {
                pattern.keep_preferred_waits(&mut position);
            }
            Child { position, memory, completes, is_match }
        })
    }

    /// Puts a new run before its parent, and after it its match, which it gives.
    #[inline]
    fn store(
        &mut self,
        core: &mut Core<P, S>,
        parent: Option<RunId>,
        Child { position, memory, is_match, .. }: Child<P>,
        turn: &Turn<P>,
        sink: &mut impl Sink<P>,
    ) -> Result<Option<RunId>, Shortage> {
        let (key, is_live) = (turn.key, position.is_live());
        if !is_live && !is_match {
            return Ok(None);
        }
        self.make_room(
            core,
            (u32::from(is_live) + u32::from(is_match), parent.is_some().into()),
            turn,
            sink,
        )?;
        core.history.share_event(turn.event);
        let (role, first, chain) = match parent.map(|id| &self.runs.slots[id]) {
            Some(run) => {
                core.history.share(run.own.chain);
                let chain = core.history.extend(run.own.chain, run.position.place, turn.event);
                (run.own.role, run.own.first, chain)
            }
            None => (Role::Awake, turn.event, Chain { latest: turn.event, earlier: None }),
        };
        self.runs.keys.entries[key].load += u32::from(parent.is_some());
        let place = position.place;
        if is_live {
            // Any other run's `within` ends sooner.
            if self.by_start.first.is_none() && parent.is_none() {
                core.expect_within(turn.time);
            }
            let leads = parent.is_some_and(|id| self.entry(id).leads);
            let entry = Entry { role, leads, memory, first, chain, ..Entry::VACANT };
            self.add(key, position, entry, Spot::before(parent));
        }
        if !is_match {
            return Ok(None);
        } else if is_live {
            core.history.share(chain);
        }
        // A run that is catching up has a match of the past.
        let is_past = core.sequence_of(turn.event) < core.sequence;
        let in_role = self.pending.first.filter(|_| is_past);
        let since = in_role.map_or(turn.time, |id| self.entry(id).since.min(turn.time));
        let kept = core.pattern.params_for_emit();
        let entry = Entry { role: Role::Held, first, chain, kept, since, ..Entry::VACANT };
        let id =
            self.add(key, Position::at(place), entry, Spot { in_role, ..Spot::before(parent) });
        if core.pins() {
            core.pin(id, turn.event);
        }
        Ok(Some(id))
    }

    /// Drops what follows the parent of a match in its attempt.
    ///
    /// The key's first attempt is now sure to have a match that reaches at least this far. So what
    /// `skip past_last` will drop then can go at once, which gives true.
    fn drop_rivals(
        &mut self,
        core: &mut Core<P, S>,
        parent: RunId,
        held: RunId,
        turn: &Turn<P>,
    ) -> bool {
        let start = self.start_of(core, held);
        let skips_now = matches!(core.pattern.settings().skip, Some(Skip::PastLast))
            && core.pattern.observer().is_none()
            && self.in_order(turn.key).next().is_some_and(|id| {
                self.entry(id).role != Role::Scout && self.start_of(core, id) == start
            });
        let reach = if skips_now { core.sequence_of(turn.event) } else { start };
        while let Some(id) =
            self.entry(parent).in_order.next.filter(|&id| self.start_of(core, id) <= reach)
        {
            let loser =
                if self.entry(id).role == Role::Held { Loser::Match } else { Loser::BeforeItsTurn };
            self.show_loser(core, id, loser, held, turn.time);
            self.remove(core, id);
        }
        skips_now
    }
}
