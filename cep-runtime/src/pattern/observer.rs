use super::{Offer, Pattern, Trace};
use crate::run::{Position, Route};
use crate::time::Timestamp;

/// Is told what the outputs do not show, so that it can explain them.
pub trait Observer<P: Pattern> {
    /// An event's turn has come at one of its keys. True asks for `offers`.
    fn arrives(&self, pattern: &P, event: &P::Event, route: Route, time: Timestamp) -> bool;

    /// An event takes part in no run on this route, since a part of its key is absent.
    fn lacks_key(&self, pattern: &P, event: &P::Event, route: Route, time: Timestamp);

    /// The event is about to be offered to a run of its key, the oldest first, or to the empty run.
    fn offers(
        &self,
        pattern: &P,
        run: Option<Trace<'_, P>>,
        position: Position<P::Bits>,
        offer: &Offer<'_, P>,
    );

    /// A timer has closed some of a run's waits.
    fn expires(&self, run: Trace<'_, P>, before: &Position<P::Bits>, after: &Position<P::Bits>);

    /// A run completes at a deadline, or at the end of input. It `is_over` unless `expires` was called.
    fn completes_in_time(&self, run: Trace<'_, P>, memory: &P::Memory, is_over: bool);

    /// The next output is a held match that goes out as given up.
    fn doubts(&self);

    /// A match would go out, but its key is muted up to a time.
    fn mutes(&self, run: Trace<'_, P>, until: Timestamp);

    /// The match that has just gone out drops a run, or a held match.
    fn skips(&self, run: Trace<'_, P>, is_match: bool);

    /// `choose` drops a run or a held match in favour of another.
    fn gives_way(&self, run: Trace<'_, P>, loser: Loser, winner: Trace<'_, P>);

    /// `within` ends a run of a pattern that has no timeouts.
    fn lapses(&self, run: Trace<'_, P>);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loser {
    Run,
    /// A run to which the event in hand was shown, but is not offered any more.
    BeforeItsTurn,
    Match,
}
