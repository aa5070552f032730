//! Matches events that are already in order, by the strategy that the pattern's plan has chosen.
//!
//! [`contract`] says what a strategy is, and [`general`], [`log`] and [`preferred`] are the three. [`core`],
//! [`lookup`], [`react`], [`deadlines`], [`ending`], [`skip`], [`doubt`], [`fate`], `saving` and `carrying` serve them all. [`visiting`] takes
//! an event to each of its keys, where [`recent`] keeps the windows and the mute.
//!
//! The hot path is forced into one function, so that the pattern's constants fold into it. Debug
//! builds leave that out, as it would only slow their compilation.

#[cfg(feature = "serde")]
mod carrying;
mod contract;
mod core;
mod deadlines;
mod doubt;
mod ending;
mod fate;
mod general;
mod log;
mod lookup;
mod preferred;
mod react;
mod recent;
#[cfg(feature = "serde")]
mod saving;
mod skip;
mod visiting;

#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::Sink;
use crate::pattern::{Pattern, Presence, Recent, routes_of};
use crate::run::{Hold, InHand, Route};
use crate::storage::{Array, Limits, Storage, Switch, Vacant};
use crate::time::{TimeDelta, Timestamp};

#[cfg(feature = "serde")]
pub use self::carrying::Losses;
pub(crate) use self::core::{Core, FirstEvent};
use self::core::{Offered, OfferedRef};
use contract::{Census, Loss, Strategy};
pub use ending::Ending;
use general::General;
use log::Log;
use preferred::Preferred;

/// Generated code has room for one strategy, and the interpreter for each.
pub struct Engine<P: Pattern, S: Storage> {
    pub(crate) core: Core<P, S>,
    general: <P::General as Switch>::Field<General<P, S>>,
    log: <P::Log as Switch>::Field<Log<P, S>>,
    preferred: <P::Prefers as Switch>::Field<Preferred<P, S>>,
}

/// Evaluates `$body` with `$strategy` bound to the engine's, borrowed by `$get`.
macro_rules! with_strategy {
    ($engine:ident, $get:ident($($borrow:tt)*), |$strategy:ident| $body:expr) => {
        if const { P::Prefers::ON } && (const { !P::General::ON } || $engine.core.prefers()) {
            let $strategy = P::Prefers::$get::<Preferred<P, S>>($($borrow)* $engine.preferred);
            $body
        } else if const { P::Log::ON } && (const { !P::General::ON } || $engine.has_log()) {
            let $strategy = P::Log::$get::<Log<P, S>>($($borrow)* $engine.log);
            $body
        } else if const { P::General::ON } {
            let $strategy = P::General::$get::<General<P, S>>($($borrow)* $engine.general);
            $body
        } else {
            unreachable!("a pattern has a strategy")
        }
    };
}

use with_strategy;

impl<P: Pattern, S: Storage> Engine<P, S> {
    pub(crate) const fn new(core: Core<P, S>) -> Self {
        Self { core, general: Vacant::VACANT, log: Vacant::VACANT, preferred: Vacant::VACANT }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_log(&self) -> bool {
        self.core.pattern.shared_loop().is_some()
    }

    /// With room for the timers and windows of a pattern that is known only at run time.
    pub(crate) fn fitted(core: Core<P, S>) -> Self {
        let mut engine = Self::new(core);
        engine.core.add_windows();
        let timers = engine.core.timers();
        with_strategy!(engine, get_mut(&mut), |it| it.table_mut().cursors.extend_to(timers));
        engine
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(&mut self, event: P::Held, time: Timestamp, sink: &mut impl Sink<P>) {
        if self.core.visits() && !self.changes_nothing(event.held_event()) {
            return self.offer_to_each_key(event, time, sink);
        } else if self.core.presence(event.held_event(), Route::FIRST, time) != Presence::Present {
            self.core.reported.keyless += 1;
            return self.core.set_aside(InHand::Loose(event));
        }
        if !self.core.visits() {
            self.offer_to_key(InHand::Loose(event), time, sink);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer_to_key(&mut self, event: Offered<P>, time: Timestamp, sink: &mut impl Sink<P>) {
        let (pattern, facts) = (&self.core.pattern, self.core.facts(event.as_ref()));
        self.show(event.as_ref(), &facts, time);
        let starts = pattern.starts(&facts);
        if !starts && !pattern.concerns_any(&facts) {
            return;
        }
        with_strategy!(self, get_mut(&mut), |strategy| {
            let key = lookup::look_up(strategy, &self.core, self.core.routed(event.as_ref()));
            if starts || key.1.is_some() {
                let facts = (!P::HAS_CHEAP_FACTS).then_some(facts);
                strategy.offer(&mut self.core, event, facts, time, key, sink);
            }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show(&self, event: OfferedRef<'_, P>, facts: &P::Facts, time: Timestamp) {
        if let (true, Some(observer)) = (P::General::ON, self.core.pattern.observer()) {
            if self.core.prefers() {
                P::Prefers::get(&self.preferred)
                    .show_offers(&self.core, observer, event, facts, time);
            } else {
                P::General::get(&self.general)
                    .show_offers(&self.core, observer, event, facts, time);
            }
        }
    }

    /// With no run alive: true if the event can start none, in which case it counts as offered.
    pub(crate) fn passes_over(&self, event: &P::Event, time: Timestamp) -> bool {
        if self.core.visits()
            || self.core.pattern.presence(event, Route::FIRST) != Presence::Present
        {
            return false;
        }
        let event = InHand::Loose(event);
        let facts = self.core.facts(event);
        let is_passed_over = !self.core.pattern.starts(&facts);
        if is_passed_over {
            self.show(event, &facts, time);
        }
        is_passed_over
    }

    /// Whether the event may concern a run of its key that is still alive after a `pause`.
    pub(crate) fn awaits(&self, event: &P::Event, pause: TimeDelta) -> bool {
        let pattern = &self.core.pattern;
        let timers = (0..self.core.fixed_timers()).map(|timer| pattern.timer(timer));
        let has_runs = |route| {
            let routed = (event, route);
            with_strategy!(self, get(&), |it| lookup::look_up(it, &self.core, routed).1.is_some())
        };
        timers.chain(pattern.settings().within).all(|limit| limit > pause)
            && (self.core.visits() || pattern.concerns_any(&pattern.facts(event, Recent::none())))
            && routes_of(pattern, event).any(has_runs)
    }

    /// Ends the runs of the only event so far, without a report, and gives that event.
    pub(crate) fn take_back_only_event(&mut self) -> Option<P::Event> {
        let id = self.core.history.only_event()?;
        self.core.history.share_event(id);
        self.clear();
        self.core.history.remove(id).into_event().ok()
    }

    /// Ends all runs, windows and mutes, without a report.
    pub(crate) fn clear(&mut self) {
        let reported = self.core.reported;
        self.give_up_all(Timestamp::MIN, &mut |_| {});
        self.core.forget_all();
        self.core.reported = reported;
    }

    /// Before this, `advance_to` has nothing to do.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn next_change(&self) -> Timestamp {
        if self.core.visits() { self.core.due.min(self.core.next_expiry()) } else { self.core.due }
    }

    /// Meets every deadline up to and including `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance_to(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        let has_deadlines = P::Timers::ON || self.core.pattern.settings().within.is_some();
        if has_deadlines && time >= self.core.due {
            with_strategy!(self, get_mut(&mut), |it| deadlines::meet(it, &mut self.core, time, sink));
        }
        if self.core.visits() {
            self.let_recent_expire(time);
        }
    }

    pub(crate) fn end_input(&mut self, ending: Ending, now: Timestamp, sink: &mut impl Sink<P>) {
        with_strategy!(self, get_mut(&mut), |strategy| {
            ending::end_input(strategy, &mut self.core, ending, now, sink)
        })
    }

    /// Gives up every run, which lets the held matches go.
    pub(crate) fn give_up_all(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        with_strategy!(self, get_mut(&mut), |strategy| {
            while let Some((oldest, _)) = strategy.oldest() {
                strategy.give_up(&mut self.core, oldest, Loss::Abandoned, time, sink);
            }
        })
    }

    #[inline]
    pub(crate) fn census(&self) -> Census {
        with_strategy!(self, get(&), |strategy| strategy.census())
    }

    pub(crate) fn reserve(&mut self) {
        let Limits { runs, events, steps, .. } = self.core.limits;
        self.core.pattern.prepare();
        self.core.reserve_recent();
        self.core.history.events.reserve(events);
        self.core.history.steps.reserve(steps);
        with_strategy!(self, get_mut(&mut), |strategy| {
            let (table, pattern) = (strategy.table_mut(), &self.core.pattern);
            table.slots.reserve(runs);
            table.keys.reserve(if pattern.settings().keyed { runs } else { 1 });
            let indexes = table.indexes.slots_mut().iter_mut().take(pattern.join_count());
            indexes.for_each(|index| index.reserve(runs));
            strategy.reserve(&self.core);
        })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn save(&self) -> SavedRuns<crate::run::EventId> {
        with_strategy!(self, get(&), |strategy| strategy.save(&self.core))
    }

    /// As `save`, but it takes the events along. `load` has to follow.
    #[cfg(feature = "serde")]
    pub(crate) fn take_out(&mut self) -> Result<SavedRuns<Option<P::Held>>, Error> {
        let (saved, history) = (self.save(), &mut self.core.history);
        saved.map_events(|id| Ok((history.origin_of(id) == id).then(|| history.remove(id))))
    }

    /// Replaces all runs with checked ones. After an error it has to be called again.
    #[cfg(feature = "serde")]
    pub(crate) fn load(
        &mut self,
        saved: SavedRuns<Option<P::Held>>,
        edited: Option<(&crate::edit::Edit, Timestamp)>,
    ) -> Result<Option<Losses>, Error> {
        with_strategy!(self, get_mut(&mut), |it| saving::load(it, &mut self.core, saved, edited))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn conclude(&mut self, losses: Option<Losses>, sink: Option<&mut dyn Sink<P>>) {
        let Some(losses) = losses else { return };
        with_strategy!(self, get_mut(&mut), |it| losses.conclude(it, &mut self.core, sink))
    }

    pub(crate) fn check_invariants(&self) {
        self.core.check_recent();
        with_strategy!(self, get(&), |strategy| strategy.check_invariants(&self.core))
    }
}
