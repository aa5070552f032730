//! Storing an event first, and then taking it to each key that it has.

use super::contract::Strategy;
use super::core::FirstEvent;
use super::general::General;
use super::log::Log;
use super::preferred::Preferred;
use super::{Engine, with_strategy};
use crate::output::Sink;
use crate::pattern::{Effect, Pattern, Presence, Recent};
use crate::run::{EventId, Hold, InHand, Route, Routes, Visit};
use crate::storage::{Limit, Storage, Switch, Vacant};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage> Engine<P, S> {
    /// False if that cannot be told without storing the event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn changes_nothing(&self, event: &P::Event) -> bool {
        let (pattern, recent) = (&self.core.pattern, Recent::none());
        let leaves_alone = |window| pattern.effect(window, event, recent) == Effect::Nothing;
        pattern.settings().sifts
            && pattern.observer().is_none()
            && (0..pattern.window_count()).all(leaves_alone)
            && {
                let facts = pattern.facts(event, recent);
                !pattern.starts(&facts) && !pattern.concerns_any(&facts)
            }
    }

    #[inline(never)]
    pub(super) fn offer_to_each_key(
        &mut self,
        event: P::Held,
        time: Timestamp,
        sink: &mut impl Sink<P>,
    ) {
        let (mut pending, mut is_keyless) = (Routes::default(), false);
        for route in (0..self.core.pattern.routes().unwrap_or(1)).map(Route) {
            match self.core.presence(event.held_event(), route, time) {
                Presence::Present => pending = pending.with(route),
                Presence::Absent => is_keyless = true,
                Presence::Foreign => {}
            }
        }
        let Some(first) = pending.first() else {
            self.core.reported.keyless += u64::from(is_keyless);
            return self.core.set_aside(InHand::Loose(event));
        };
        let lags = self.core.pattern.kept_lags().len() as u32;
        let slots = pending.len() * if lags > 0 { 2 + lags } else { 1 };
        if self.lacks_slots(slots) && !self.free_slots(slots, time, sink) {
            return self.core.refuse(InHand::Loose(event), Limit::Events, sink);
        }
        self.core.reported.keyless += u64::from(is_keyless);
        let origin = self.core.history.store(InHand::Loose(event), 1, Vacant::VACANT, time);
        self.core.history.set_visit(origin, Visit { route: first, ..Visit::VACANT });
        while let Some(route) = pending.first() {
            let routes = self.take_routes(origin, route, &mut pending);
            let further = (route != first).then(|| self.core.history.revisit(origin, route, None));
            self.visit(further.unwrap_or(origin), routes, time, sink);
            further.into_iter().for_each(|id| self.core.history.release_event(id));
        }
        if matches!(self.core.first, FirstEvent::Wanted) && self.core.history.has_one_user(origin) {
            let event = self.core.history.remove(origin);
            self.core.set_aside(InHand::Loose(event));
        } else {
            self.core.history.release_event(origin);
        }
    }

    /// Takes out of `pending` the routes that lead to the same key as `route`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_routes(&self, event: EventId, route: Route, pending: &mut Routes) -> Routes {
        let (pattern, event) = (&self.core.pattern, self.core.event(event));
        let mut taken = Routes::default().with(route);
        *pending = pending.without(route);
        for other in (route.0 + 1..pattern.routes().unwrap_or(1)).map(Route) {
            if pending.has(other)
                && pattern.identity(event, other) == pattern.identity(event, route)
            {
                (taken, *pending) = (taken.with(other), pending.without(other));
            }
        }
        taken
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit(&mut self, visit: EventId, routes: Routes, time: Timestamp, sink: &mut impl Sink<P>) {
        let offered = self.core.begin_visit(visit, routes, time, sink);
        self.offer_to_key(InHand::stored(offered), time, sink);
        self.core.end_visit(visit, offered);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lacks_slots(&self, slots: u32) -> bool {
        self.core.history.events.len() + slots > self.core.limits.events
    }

    /// Lets the key that holds the most pay, be that in runs or in windows. False if that is not enough.
    #[cold]
    fn free_slots(&mut self, slots: u32, time: Timestamp, sink: &mut impl Sink<P>) -> bool {
        while self.lacks_slots(slots) {
            let has_paid = with_strategy!(self, get_mut(&mut), |strategy| {
                let keys = &mut strategy.table_mut().keys;
                let of_runs = keys.heaviest().map_or(0, |key| keys.entries[key].load);
                self.core.shed_recent(of_runs, sink) || strategy.shed(&mut self.core, Limit::Events, time, sink)
            });
            if !has_paid {
                return false;
            }
        }
        true
    }

    /// A held match may have completed under a mute, which so has to stay until that has gone out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn let_recent_expire(&mut self, time: Timestamp) {
        self.core.slide_windows(time);
        if self.core.has_mute_ending(time) {
            self.core.end_mutes(self.census().earliest_held.map_or(time, |held| held.min(time)));
        }
    }
}
