//! What a strategy is.

use super::core::{Core, Offered, OfferedRef};
#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::Sink;
use crate::pattern::{Offer, Pattern};
use crate::run::{EventId, Layout, Path, Position};
use crate::storage::{Limit, Storage, Vacant};
use crate::table::{JoinIndex, KeyCode, KeyId, RunId, Runs};
use crate::time::{TimeDelta, Timestamp};

pub(super) type Table<P, S, R, K> = Runs<
    <P as Layout>::Bits,
    R,
    K,
    <P as Layout>::Skips,
    <P as Layout>::Timers,
    <P as Layout>::PerTimer<Option<RunId>>,
    <P as Layout>::PerJoin<JoinIndex<S>>,
    S,
>;

/// The event in hand, with what is known of it.
pub(super) struct Turn<'a, P: Pattern> {
    pub(super) event: OfferedRef<'a, P>,
    pub(super) facts: &'a P::Facts,
    pub(super) time: Timestamp,
    /// Whether the empty run may take it.
    pub(super) starts: bool,
    pub(super) code: KeyCode,
}

impl<'a, P: Pattern> Turn<'a, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn offer(
        &self,
        core: &'a Core<P, impl Storage>,
        memory: &'a P::Memory,
        path: Path<'a, P>,
    ) -> Offer<'a, P> {
        let (event, recent) = (core.in_hand(self.event), core.recent_before(self.event));
        Offer { event, facts: self.facts, memory, past: crate::run::Past::new(path), recent }
    }
}

/// Why runs are given up.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    At(Limit),
    /// The pattern itself is given up.
    Abandoned,
}

impl Loss {
    pub(super) fn limit(self) -> Limit {
        match self {
            Self::At(limit) => limit,
            Self::Abandoned => Limit::Runs,
        }
    }
}

/// What a matcher holds now.
pub(crate) struct Census {
    pub(crate) runs: u64,
    pub(crate) keys: u32,
    pub(crate) held: u64,
    /// When the held match that completed first did so.
    pub(crate) earliest_held: Option<Timestamp>,
}

/// A way to lay out the runs of a pattern. Every strategy gives the same matches and timeouts, and
/// reads the snapshots of the others.
///
/// The modules beside this one build on it what is the same for all: finding a key and the runs that
/// an event changes, the order of deadlines, and when held matches are looked at.
pub(super) trait Strategy<P: Pattern, S: Storage>: Vacant {
    /// What it keeps of a run.
    type Run: Vacant;
    /// What it keeps of a key.
    type Key: Vacant;
    /// Names the runs that the end of one `within` closes.
    type Oldest: Copy;

    fn table(&self) -> &Table<P, S, Self::Run, Self::Key>;

    fn table_mut(&mut self) -> &mut Table<P, S, Self::Run, Self::Key>;

    /// Some stored event of a key, given the leader of its first cohort and the rest of its state.
    fn event_of_key(&self, leader: Option<RunId>, key: &Self::Key) -> Option<EventId>;

    /// What the conditions of a run in a cohort can read.
    fn surroundings<'a>(
        &'a self,
        core: &'a Core<P, S>,
        id: RunId,
        position: &Position<P::Bits>,
    ) -> (&'a P::Memory, Path<'a, P>);

    /// Offers an event to the runs of its key, and to the empty run.
    fn offer(
        &mut self,
        core: &mut Core<P, S>,
        event: Offered<P>,
        facts: Option<P::Facts>,
        time: Timestamp,
        key: (KeyCode, Option<KeyId>),
        sink: &mut impl Sink<P>,
    );

    /// The runs that started first, with their first event.
    fn oldest(&self) -> Option<(Self::Oldest, EventId)>;

    /// Closes all their waits. They time out if `is_deadline`. False if none was open any more.
    fn close(
        &mut self,
        core: &mut Core<P, S>,
        oldest: Self::Oldest,
        time: Timestamp,
        is_deadline: bool,
        sink: &mut impl Sink<P>,
    ) -> bool;

    /// Counts the [undecided](Core::is_undecided) runs, and sees to it that none of them completes when
    /// it is closed.
    fn end_undecided(&mut self, core: &mut Core<P, S>, sink: &mut impl Sink<P>);

    /// The event from which a run's timers count.
    fn latest_event(&self, id: RunId) -> EventId;

    /// The run whose read timer ends next, and when.
    #[inline(always)]
    fn next_read_deadline(&self) -> Option<(RunId, Timestamp)> {
        None
    }

    /// Closes the waits of a run whose timer is at most `elapsed`. True if any closed.
    fn expire(
        &mut self,
        core: &mut Core<P, S>,
        id: RunId,
        elapsed: TimeDelta,
        instant: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool;

    /// Lets go the key's matches that nothing holds any more, and the key if nothing is left of it.
    fn settle(&mut self, core: &mut Core<P, S>, key: KeyId, sink: &mut impl Sink<P>);

    /// Gives up the runs that started first, and settles their key.
    fn give_up(
        &mut self,
        core: &mut Core<P, S>,
        oldest: Self::Oldest,
        loss: Loss,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    );

    /// Lets the key that holds the most give up something. False if there is no key.
    fn shed(
        &mut self,
        core: &mut Core<P, S>,
        limit: Limit,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) -> bool;

    fn census(&self) -> Census;

    /// Allocates all that the limits allow, but for the table and the history.
    fn reserve(&mut self, core: &Core<P, S>);

    /// It follows only lists, so the result is the same on any storage and with any seed.
    #[cfg(feature = "serde")]
    fn save(&self, core: &Core<P, S>) -> SavedRuns<EventId>;

    /// Replaces all runs with checked ones, whose events are stored in the slots of their indices.
    #[cfg(feature = "serde")]
    fn load(&mut self, core: &mut Core<P, S>, saved: SavedRuns<()>) -> Result<(), Error>;

    /// Panics if the state contradicts itself. It takes time in proportion to the state.
    fn check_invariants(&self, core: &Core<P, S>);
}
