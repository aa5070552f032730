//! What the log strategy keeps of starts, keys, bundles and held matches.

use crate::pattern::Looping;
use crate::run::{Bits, Chain, EventId, Layout, OfEvent, Position, StageId, StepId};
use crate::storage::{Id, Links, List, Switch, Vacant};
use crate::table::{HeldId, KeyId, OfRun, RunId};

pub(super) type StartOf<P> = Start<<P as Layout>::Skips, <P as Layout>::Bundles>;
pub(super) type KeyOf<P> = Key<ConvoyOf<P>, <P as Layout>::Bundles>;
pub(super) type ConvoyOf<P> = Convoy<<P as Layout>::Bits, <P as Looping>::Params>;
pub(super) type RunOf<P> = Waiting<<P as Layout>::Memory, <P as Looping>::Params>;
pub(super) type MatchOf<P> = Match<<P as Layout>::Memory, <P as Looping>::Params>;

/// Numbers a key's members in the order in which they entered the loop.
pub(super) type Rank = u64;

/// The first event of some runs. It is named by the event's id.
pub(in crate::strategy) struct Start<Skips: Switch, Bundles: Switch> {
    pub(super) key: KeyId,
    pub(super) by_age: Links<OfEvent>,
    pub(super) in_key: Links<OfEvent>,
    pub(super) role: Role,
    /// Whether it is in the list by age.
    pub(super) is_listed: bool,
    /// Whether its run in the convoy was a match, for [`Matched::Listed`].
    pub(super) was_match: bool,
    /// Of a member: the first event that it took in the loop.
    pub(super) entry: EventId,
    pub(super) rank: Rank,
    /// The next member of the same log.
    pub(super) next_member: Option<EventId>,
    pub(super) held: Skips::Field<Heaps>,
    pub(super) bundles: Bundles::Field<BundleLists>,
}

/// Where a start stands with the loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Before,
    /// One of its runs takes the event in hand as its first in the loop.
    Entering,
    /// The oldest member of its log. No bundle reaches it from an earlier start.
    Head,
    Member,
    /// A later start has entered the loop, so this one never will.
    Passed,
}

/// The roots of a start's held matches.
#[derive(Clone, Copy)]
pub(in crate::strategy) struct Heaps {
    /// Those with events in the loop. They pass to the next member when this one is dropped.
    pub(super) looped: Option<HeldId>,
    pub(super) plain: Option<HeldId>,
}

pub(in crate::strategy) struct BundleLists {
    /// The bundles whose oldest live start this is.
    pub(super) opening: List<OfRun>,
    pub(super) opening_count: u32,
    /// The bundles whose last start this is.
    pub(super) closing: List<OfRun>,
    /// A member's last step before the loop.
    pub(super) before: Option<StepId>,
}

impl Vacant for Heaps {
    const VACANT: Self = Self { looped: None, plain: None };
}

impl Vacant for BundleLists {
    const VACANT: Self =
        Self { opening: List::VACANT, opening_count: 0, closing: List::VACANT, before: None };
}

impl<Skips: Switch, Bundles: Switch> Vacant for Start<Skips, Bundles> {
    const VACANT: Self = Self {
        key: Id::VACANT,
        by_age: Links::VACANT,
        in_key: Links::VACANT,
        role: Role::Before,
        is_listed: true,
        was_match: false,
        entry: Id::VACANT,
        rank: 0,
        next_member: None,
        held: Vacant::VACANT,
        bundles: Vacant::VACANT,
    };
}

impl<Skips: Switch, Bundles: Switch> Start<Skips, Bundles> {
    #[inline(always)]
    pub(super) fn is_member(&self) -> bool {
        matches!(self.role, Role::Head | Role::Member)
    }

    /// If so the log keeps its event stored, and the start is no user of it.
    #[inline(always)]
    pub(super) fn is_own_entry(&self, id: EventId) -> bool {
        !Bundles::ON || (self.is_member() && self.entry == id)
    }

    #[inline(always)]
    pub(super) fn lists(&self) -> &BundleLists {
        if Bundles::ON { Bundles::get(&self.bundles) } else { const { &BundleLists::VACANT } }
    }

    #[inline(always)]
    pub(super) fn lists_mut(&mut self) -> &mut BundleLists {
        Bundles::get_mut(&mut self.bundles)
    }

    #[inline(always)]
    pub(super) fn before(&self) -> Option<StepId> {
        self.lists().before
    }

    #[inline(always)]
    pub(super) fn heaps(&self) -> Heaps {
        if Skips::ON { *Skips::get(&self.held) } else { Heaps::VACANT }
    }

    #[inline(always)]
    pub(super) fn heaps_mut(&mut self) -> &mut Heaps {
        Skips::get_mut(&mut self.held)
    }

    #[inline(always)]
    pub(super) fn holds_matches(&self) -> bool {
        self.heaps().looped.is_some() || self.heaps().plain.is_some()
    }
}

pub(in crate::strategy) struct Key<C, Bundles: Switch> {
    /// The oldest first.
    pub(super) starts: List<OfEvent>,
    pub(super) convoy: Option<C>,
    pub(super) next_rank: Rank,
    /// How many held matches its starts have.
    pub(super) held: u32,
    pub(super) cursors: Bundles::Field<Cursors>,
}

pub(in crate::strategy) struct Cursors {
    /// The oldest start that may yet enter the loop.
    pub(super) pending: Option<EventId>,
    /// It stands for the first start of every bundle whose own has a lower rank, and so is over.
    pub(super) floor: (EventId, Rank),
}

impl Vacant for Cursors {
    const VACANT: Self = Self { pending: None, floor: (Id::VACANT, 0) };
}

impl<C, Bundles: Switch> Vacant for Key<C, Bundles> {
    const VACANT: Self =
        Self { starts: List::VACANT, convoy: None, next_rank: 0, held: 0, cursors: Vacant::VACANT };
}

/// A key's runs that wait for a repeat of the loop: one for each of the last members of its log.
pub(in crate::strategy) struct Convoy<B, Params> {
    pub(super) first: EventId,
    pub(super) last: EventId,
    /// The last member that has reached the loop's least count. The later ones are short.
    pub(super) ripe: Option<EventId>,
    pub(super) end: EventId,
    /// Of the ripe runs.
    pub(super) position: Position<B>,
    pub(super) matched: Matched<Params>,
    /// The slot by which timers find it.
    pub(super) timer: Option<RunId>,
    /// Whether the key's envelope bounds the totals of these runs.
    pub(super) has_envelope: bool,
    /// Whether no event has lowered a sum. Then the first run has the greatest of each.
    pub(super) only_rises: bool,
}

impl<B: Bits, Params> Convoy<B, Params> {
    /// A convoy of one short run, whose end has yet to be set.
    #[inline(always)]
    pub(super) fn new(start: EventId, stage: StageId) -> Self {
        Self {
            first: start,
            last: start,
            ripe: None,
            end: start,
            position: Position::at(stage),
            matched: Matched::No,
            timer: None,
            has_envelope: false,
            only_rises: false,
        }
    }
}

/// Runs that differ only in their start.
#[derive(Clone, Copy)]
pub(in crate::strategy) struct Bundle {
    pub(super) first: EventId,
    pub(super) last: EventId,
    /// Their last event in the loop. Without one, `first` is the only start.
    pub(super) end: Option<EventId>,
    /// What they took after the loop, or else all that the run took.
    pub(super) chain: Option<Chain>,
}

impl Bundle {
    const VACANT: Self = Self::plain(Id::VACANT);

    #[inline(always)]
    pub(super) const fn plain(start: EventId) -> Self {
        Self { first: start, last: start, end: None, chain: None }
    }

    #[inline(always)]
    pub(super) fn in_loop(first: EventId, last: EventId, end: EventId) -> Self {
        Self { first, last, end: Some(end), chain: None }
    }

    #[inline(always)]
    pub(super) fn only(self, start: EventId) -> Self {
        Self { first: start, last: start, ..self }
    }

    #[inline(always)]
    pub(super) fn latest(&self) -> EventId {
        self.chain.map(|chain| chain.latest).or(self.end).unwrap_or(self.first)
    }
}

/// Which runs of a bundle have been matches.
#[derive(Clone)]
pub(super) enum Matched<Params> {
    No,
    Yes,
    /// Those that `having` accepts with these parameters.
    If(Params),
    /// Those whose start says so, as a snapshot has it.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    Listed,
}

/// A bundle in a cohort.
pub(in crate::strategy) struct Waiting<M, Params> {
    /// Its `first` may be over; see [`Cursors::floor`].
    pub(super) bundle: Bundle,
    pub(super) first_rank: Rank,
    pub(super) memory: M,
    pub(super) matched: Matched<Params>,
    pub(super) opening: Links<OfRun>,
    pub(super) closing: Links<OfRun>,
}

impl<M: Vacant, Params> Vacant for Waiting<M, Params> {
    const VACANT: Self = Self {
        bundle: Bundle::VACANT,
        first_rank: 0,
        memory: M::VACANT,
        matched: Matched::No,
        opening: Links::VACANT,
        closing: Links::VACANT,
    };
}

/// A bundle that has completed and is held. Its starts begin with the one in whose heap it is.
pub(in crate::strategy) struct Match<M, Params> {
    pub(super) bundle: Bundle,
    pub(super) last_rank: Rank,
    pub(super) place: StageId,
    /// The rank of the start from which its matches are counted.
    pub(super) counted_from: Rank,
    /// The rank of a start that `having` is known to accept.
    pub(super) accepted: Rank,
    /// What `having` needs to judge the others. Without it, all are accepted.
    pub(super) verdict: Option<(M, Params)>,
    /// For its `emit`.
    pub(super) kept: Option<Params>,
    /// Orders the matches of one start and moment, as far as their loops differ.
    pub(super) order: u64,
}

impl<M, Params> Vacant for Match<M, Params> {
    const VACANT: Self = Self {
        bundle: Bundle::VACANT,
        last_rank: 0,
        place: StageId::START,
        counted_from: 0,
        accepted: 0,
        verdict: None,
        kept: None,
        order: 0,
    };
}
