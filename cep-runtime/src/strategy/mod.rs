//! Matches events that are already in order, by the strategy that the pattern's plan has chosen.
//!
//! [`contract`] says what a strategy is, and [`general`] and [`log`] are the two. [`core`],
//! [`lookup`], [`react`], [`deadlines`], [`ending`], [`skip`], [`doubt`] and `saving` serve both.
//!
//! The hot path is forced into one function, so that the pattern's constants fold into it. Debug
//! builds leave that out, as it would only slow their compilation.

mod contract;
mod core;
mod deadlines;
mod doubt;
mod ending;
mod general;
mod log;
mod lookup;
mod react;
#[cfg(feature = "serde")]
mod saving;
mod skip;

#[cfg(feature = "serde")]
use crate::image::{Error, SavedRuns};
use crate::output::Sink;
use crate::pattern::Pattern;
use crate::storage::{Array, Limits, Storage, Switch, Vacant};
use crate::time::{TimeDelta, Timestamp};

#[cfg(feature = "serde")]
pub(crate) use self::core::Reported;
pub(crate) use self::core::{Core, FirstEvent};
use contract::{Census, Loss, Strategy};
pub(crate) use ending::Ending;
use general::General;
use log::Log;

/// Generated code has room for one strategy, and the interpreter for both.
pub(crate) struct Engine<P: Pattern, S: Storage> {
    pub(crate) core: Core<P, S>,
    general: <P::General as Switch>::Field<General<P, S>>,
    log: <P::Log as Switch>::Field<Log<P, S>>,
}

/// Evaluates `$body` with `$strategy` bound to the engine's, borrowed by `$get`.
macro_rules! with_strategy {
    ($engine:ident, $get:ident($($borrow:tt)*), |$strategy:ident| $body:expr) => {
        if const { P::Log::ON } && (const { !P::General::ON } || $engine.has_log()) {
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

impl<P: Pattern, S: Storage> Engine<P, S> {
    pub(crate) const fn new(core: Core<P, S>) -> Self {
        Self { core, general: Vacant::VACANT, log: Vacant::VACANT }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_log(&self) -> bool {
        self.core.pattern.shared_loop().is_some()
    }

    /// Makes room for the cursors of a pattern whose timers are known only at run time.
    pub(crate) fn add_cursors(&mut self) {
        let timers = self.core.timers();
        with_strategy!(self, get_mut(&mut), |it| it.table_mut().cursors.extend_to(timers))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(&mut self, event: P::Event, time: Timestamp, sink: &mut impl Sink<P>) {
        let pattern = &self.core.pattern;
        let facts = pattern.facts(&event);
        self.show(&event, &facts, time);
        let starts = pattern.starts(&facts);
        if !starts && !pattern.concerns_any(&facts) {
            return;
        }
        with_strategy!(self, get_mut(&mut), |strategy| {
            let key = lookup::look_up(strategy, &self.core, &event);
            if starts || key.1.is_some() {
                let facts = (!P::HAS_CHEAP_FACTS).then_some(facts);
                strategy.offer(&mut self.core, event, facts, time, key, sink);
            }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show(&self, event: &P::Event, facts: &P::Facts, time: Timestamp) {
        if let (true, Some(observer)) = (P::General::ON, self.core.pattern.observer()) {
            P::General::get(&self.general).show_offers(&self.core, observer, event, facts, time);
        }
    }

    /// With no run alive: true if the event can start none, in which case it counts as offered.
    pub(crate) fn passes_over(&self, event: &P::Event, time: Timestamp) -> bool {
        let facts = self.core.pattern.facts(event);
        let is_passed_over = !self.core.pattern.starts(&facts);
        if is_passed_over {
            self.show(event, &facts, time);
        }
        is_passed_over
    }

    /// Whether the event may concern a run of its key that is still alive after a `pause`.
    pub(crate) fn awaits(&self, event: &P::Event, pause: TimeDelta) -> bool {
        let pattern = &self.core.pattern;
        let timers = (0..self.core.timers()).map(|timer| pattern.timer(timer));
        timers.chain(pattern.settings().window).all(|limit| limit > pause)
            && pattern.concerns_any(&pattern.facts(event))
            && with_strategy!(self, get(&), |it| lookup::look_up(it, &self.core, event).1.is_some())
    }

    /// Ends the runs of the only event so far, without a report, and gives that event.
    pub(crate) fn take_back_only_event(&mut self) -> Option<P::Event> {
        let id = with_strategy!(self, get(&), |it| it.oldest().map(|(_, id)| id))?;
        let reported = self.core.reported;
        self.core.history.share_event(id);
        self.give_up_all(Timestamp::MIN, &mut |_| {});
        self.core.reported = reported;
        Some(self.core.history.remove(id))
    }

    /// Meets every deadline up to and including `time`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance_to(&mut self, time: Timestamp, sink: &mut impl Sink<P>) {
        let has_deadlines = P::Timers::ON || self.core.pattern.settings().window.is_some();
        if has_deadlines && time >= self.core.due {
            with_strategy!(self, get_mut(&mut), |it| deadlines::meet(it, &mut self.core, time, sink));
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

    /// Replaces all runs with checked ones. After an error it has to be called again.
    #[cfg(feature = "serde")]
    pub(crate) fn load(&mut self, saved: SavedRuns<P::Event>) -> Result<(), Error> {
        with_strategy!(self, get_mut(&mut), |it| saving::load(it, &mut self.core, saved))
    }

    pub(crate) fn check_invariants(&self) {
        with_strategy!(self, get(&), |strategy| strategy.check_invariants(&self.core))
    }
}
