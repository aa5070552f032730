//! What every strategy works with: the pattern, the stored events, and the counts.

use super::recent::Remembered;
use crate::output::{Output, Rejection, Sink};
use crate::pattern::{Choice, Pattern, Presence, Trace};
use crate::rules::Setup;
use crate::run::{EventId, HistoryOf, Hold, InHand, Layout, Path, Route, Sequence};
use crate::storage::{Limit, Limits, Storage, Switch, Vacant};
use crate::time::Timestamp;

pub(super) type Offered<P> = InHand<<P as Layout>::Held, <P as Layout>::Visits>;
pub(super) type OfferedRef<'a, P> = InHand<&'a <P as Pattern>::Event, <P as Layout>::Visits>;

/// How many of each output there have been, and of what is only counted.
#[derive(Clone, Copy)]
pub(crate) struct Reported {
    pub(crate) matches: u64,
    pub(crate) timeouts: u64,
    pub(crate) dropped: u64,
    pub(crate) rejected: u64,
    pub(crate) undecided: u64,
    pub(crate) keyless: u64,
    pub(crate) muted: u64,
    pub(crate) forgotten: u64,
    pub(crate) abandoned: u64,
}

#[cfg(feature = "serde")]
impl crate::image::Counts {
    pub(crate) fn reported(self) -> Reported {
        let Self { matches, timeouts, dropped, rejected, undecided, .. } = self;
        let Self { keyless, muted, forgotten, abandoned, .. } = self;
        Reported {
            matches,
            timeouts,
            dropped,
            rejected,
            undecided,
            keyless,
            muted,
            forgotten,
            abandoned,
        }
    }
}

/// The stream's first event is reported if its date proves wrong, so it is kept though no run needs it.
pub(crate) enum FirstEvent<E> {
    Wanted,
    Unstored(E),
    Forgotten,
}

pub(crate) struct Core<P: Pattern, S: Storage> {
    pub(crate) pattern: P,
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    /// Otherwise they are only counted.
    pub(crate) reports_timeouts: bool,
    pub(crate) reported: Reported,
    pub(crate) history: HistoryOf<P, S>,
    pub(super) remembered: <P::Visits as Switch>::Field<Remembered<P, S>>,
    /// No deadline is earlier than this.
    pub(crate) due: Timestamp,
    /// Of the event or instant in hand. Only a skip strategy or `choose` needs it kept up.
    pub(crate) sequence: Sequence,
    /// The [doubt](super::doubt) of a key that is gone, and when it ends.
    pub(crate) stray_doubt: Option<(Limit, Timestamp)>,
    pub(crate) first: FirstEvent<P::Event>,
    /// The fields that some restored events were saved without.
    #[cfg(feature = "serde")]
    pub(crate) blanks: crate::image::BlankFields,
}

impl<P: Pattern, S: Storage> Core<P, S> {
    pub(crate) const fn new(pattern: P, Setup { limits, seed, reports_timeouts }: Setup) -> Self {
        Self {
            pattern,
            limits,
            seed,
            reports_timeouts,
            reported: Reported {
                matches: 0,
                timeouts: 0,
                dropped: 0,
                rejected: 0,
                undecided: 0,
                keyless: 0,
                muted: 0,
                forgotten: 0,
                abandoned: 0,
            },
            history: HistoryOf::<P, S>::EMPTY,
            remembered: Vacant::VACANT,
            due: Timestamp::MAX,
            sequence: Sequence::VACANT,
            stray_doubt: None,
            first: FirstEvent::Forgotten,
            #[cfg(feature = "serde")]
            blanks: crate::image::BlankFields::new(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn skips(&self) -> bool {
        P::Skips::ON && self.pattern.settings().skip.is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn prefers(&self) -> bool {
        P::Prefers::ON && matches!(self.pattern.settings().choice, Some(Choice::Preferred { .. }))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn replaces(&self) -> bool {
        P::Replaces::ON && self.pattern.settings().choice == Some(Choice::Newest)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn timers(&self) -> usize {
        if P::Timers::ON { self.pattern.settings().timers } else { 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn event(&self, id: EventId) -> &P::Event {
        self.history.event(id)
    }

    /// The timers whose duration is the same for all runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fixed_timers(&self) -> usize {
        self.timers() - self.read_timers()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read_timers(&self) -> usize {
        if P::Timers::ON && P::Visits::ON { self.pattern.settings().read_timers } else { 0 }
    }

    /// `None` without a timer, or if it is not known.
    pub(super) fn longest_timer(&self) -> Option<crate::time::TimeDelta> {
        let fixed = (0..self.fixed_timers()).map(|timer| self.pattern.timer(timer)).max();
        fixed.filter(|_| self.read_timers() == 0)
    }

    /// Whether events are stored before they are offered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn visits(&self) -> bool {
        P::Visits::ON && self.pattern.settings().visits
    }

    /// The event, and the route by which it has the key in question.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn routed<'a>(&'a self, event: OfferedRef<'a, P>) -> (&'a P::Event, Route) {
        match event {
            InHand::Loose(event) => (event, Route::FIRST),
            InHand::Stored(id) => self.visit_of(P::Visits::get_only(id)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn visit_of(&self, id: EventId) -> (&P::Event, Route) {
        (self.event(id), self.history.events[id].visit().route)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn in_hand<'a>(&'a self, event: OfferedRef<'a, P>) -> &'a P::Event {
        self.routed(event).0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn facts(&self, event: OfferedRef<'_, P>) -> P::Facts {
        self.pattern.facts(self.in_hand(event), self.recent_before(event))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[cfg(feature = "serde")]
    pub(super) fn have_same_key(&self, one: EventId, other: EventId) -> bool {
        let [one, other] = [one, other].map(|id| self.visit_of(id));
        self.pattern.identity(one.0, one.1) == self.pattern.identity(other.0, other.1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn trace<'a>(
        &'a self,
        path: Path<'a, P>,
        time: Timestamp,
        matched: bool,
    ) -> Trace<'a, P> {
        Trace {
            pattern: &self.pattern,
            path,
            time,
            matched,
            recent: self.recent_after(path),
            kept: None,
        }
    }

    /// Whether an event has a key on a route. An observer hears of an absent one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn presence(&self, event: &P::Event, route: Route, time: Timestamp) -> Presence {
        let presence = self.pattern.presence(event, route);
        if presence == Presence::Absent
            && let Some(observer) = self.pattern.observer()
        {
            observer.lacks_key(&self.pattern, event, route, time);
        }
        presence
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn time_of(&self, id: EventId) -> Timestamp {
        let stored = &self.history.events[id];
        let own = if P::Arrivals::ON { None } else { self.pattern.time(self.event(id)) };
        own.unwrap_or_else(|| stored.arrival())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn sequence_of(&self, id: EventId) -> Sequence {
        self.history.events[id].sequence()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin_moment(&mut self) {
        if P::Skips::ON {
            self.sequence = self.sequence.successor();
        }
    }

    /// Notes that the oldest run has its first event at `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expect_within(&mut self, time: Timestamp) {
        if let Some(within) = self.pattern.settings().within {
            self.due = self.due.min(time + within);
        }
    }

    /// Notes that a run has taken an event at `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expect_timers(&mut self, time: Timestamp) {
        for timer in 0..self.fixed_timers() {
            self.due = self.due.min(time + self.pattern.timer(timer));
        }
    }

    /// Is given each event that has found no run of its key and has left none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn set_aside(&mut self, event: Offered<P>) {
        if let (FirstEvent::Wanted, InHand::Loose(event)) = (&self.first, event)
            && let Ok(event) = event.into_event()
        {
            self.first = FirstEvent::Unstored(event);
        }
    }

    /// For an event that a strategy has no room for. A stored or shared one may be in use elsewhere.
    #[cold]
    pub(super) fn refuse(&mut self, event: Offered<P>, limit: Limit, sink: &mut impl Sink<P>) {
        match event {
            InHand::Loose(event) => match event.into_event() {
                Ok(event) => self.reject(event, Rejection::NoRoom(limit), sink),
                Err(shared) => {
                    self.reported.forgotten += 1;
                    sink(Output::Forgotten(shared.held_event(), limit));
                }
            },
            InHand::Stored(id) => self.report_forgotten(P::Visits::get_only(id), limit, sink),
        }
    }

    #[cold]
    pub(super) fn report_forgotten(&mut self, id: EventId, limit: Limit, sink: &mut impl Sink<P>) {
        self.reported.forgotten += 1;
        sink(Output::Forgotten(self.event(id), limit));
    }

    #[cold]
    pub(crate) fn reject(&mut self, event: P::Event, why: Rejection, sink: &mut impl Sink<P>) {
        self.reported.rejected += 1;
        sink(Output::Rejected(event, why));
    }
}
