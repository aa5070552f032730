//! A handler's own state for each key.

use alloc::collections::{BTreeMap, BTreeSet};
use core::fmt;
use core::time::Duration;

use crate::leap::Support;
use crate::matcher::Matcher;
use crate::pattern::OwnedKey;
use crate::rules::{Outlined, Rules};
use crate::storage::{Pooled, Storage};
use crate::time::{Clock, SystemClock, TimeDelta, Timestamp};
use crate::values::Scalar;

/// A [`Matcher`] whose sink has a `T` of its own for each key, from [`Matcher::with_state`]. A
/// snapshot holds those too. In a set, each rule has its own value for a key.
///
/// A value expires a fixed time after it was last [set](KeyState::set), by the times of the key's
/// outputs. Its memory is freed once the [output watermark](Matcher::output_watermark) has got that
/// far. The matcher's limits do not cover these values, and each output allocates a copy of its key.
///
/// ```
/// use cep_runtime::{KeyState, Matcher, Output, cep};
/// use std::time::Duration;
///
/// cep! {
///     event Reading { sensor: u32, heat: i32, at: i64 }
///     pattern Hot on Reading { key sensor; time at in seconds; begin reading where heat > 90; }
/// }
///
/// // At most one alert an hour for each sensor.
/// let mut matcher = Matcher::<Hot>::new().with_state(Duration::from_secs(3_600));
/// let mut alerts = Vec::new();
/// for at in [0, 1_800, 3_600] {
///     matcher.push(Reading { sensor: 1, heat: 95, at }, |output, mut alerted: KeyState<'_, ()>| {
///         if let (Output::Match(hot), None) = (output, alerted.get()) {
///             alerts.push(hot.time().as_secs());
///             alerted.set(());
///         }
///     });
/// }
/// assert_eq!(alerts, [0, 3_600]);
/// ```
pub struct StatefulMatcher<P: Rules, T, S: Storage = Pooled, C = SystemClock> {
    pub(crate) matcher: Matcher<P, S, C>,
    pub(crate) states: States<T>,
}

pub(crate) struct States<T> {
    pub(crate) lifetime: TimeDelta,
    /// Each with the time at which it expires.
    pub(crate) values: BTreeMap<OwnedKey, (Timestamp, T)>,
    by_expiry: BTreeSet<(Timestamp, OwnedKey)>,
}

impl<T> States<T> {
    pub(crate) fn new(lifetime: TimeDelta) -> Self {
        Self { lifetime, values: BTreeMap::new(), by_expiry: BTreeSet::new() }
    }

    pub(crate) fn insert(&mut self, key: OwnedKey, expiry: Timestamp, value: T) {
        self.remove(&key);
        self.by_expiry.insert((expiry, key.clone()));
        self.values.insert(key, (expiry, value));
    }

    fn remove(&mut self, key: &OwnedKey) -> Option<T> {
        let (key, (expiry, value)) = self.values.remove_entry(key)?;
        self.by_expiry.remove(&(expiry, key));
        Some(value)
    }

    fn expire(&mut self, now: Timestamp) {
        while self.by_expiry.first().is_some_and(|(expiry, _)| *expiry <= now) {
            self.by_expiry.pop_first().and_then(|(_, key)| self.values.remove(&key));
        }
    }
}

/// The state of the key that an output belongs to.
///
/// A [`StatefulMatcher`] hands one to its sink with each output.
pub struct KeyState<'a, T> {
    states: &'a mut States<T>,
    key: OwnedKey,
    now: Timestamp,
}

impl<T> KeyState<'_, T> {
    /// The value, unless there is none or it has expired.
    pub fn get(&self) -> Option<&T> {
        self.states
            .values
            .get(&self.key)
            .filter(|(expiry, _)| self.now < *expiry)
            .map(|(_, value)| value)
    }

    /// The same, to change it. That does not put off its expiry.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.states
            .values
            .get_mut(&self.key)
            .filter(|(expiry, _)| self.now < *expiry)
            .map(|(_, value)| value)
    }

    /// Sets the value, and starts its time anew.
    pub fn set(&mut self, value: T) {
        self.states.insert(self.key.clone(), self.now + self.states.lifetime, value);
    }

    /// Removes the value.
    pub fn take(&mut self) -> Option<T> {
        self.get()?;
        self.states.remove(&self.key)
    }
}

impl<T> States<T> {
    /// The state of an output's key. An output without a time of its own has the `watermark`.
    pub(crate) fn of(&mut self, output: &impl Outlined, watermark: Timestamp) -> KeyState<'_, T> {
        let outline = output.outline();
        let mut key = OwnedKey::from_iter(outline.rule.map(|rule| Scalar::Text(rule.into())));
        output.save_key(&mut |part| {
            key.push(Scalar::new(part).expect("a key's enum lists every variant"))
        });
        KeyState { states: self, key, now: outline.time.unwrap_or(watermark) }
    }
}

impl<P: Rules, S: Storage, C> Matcher<P, S, C> {
    /// Gives the sink a `T` for each key, which expires `lifetime` after it is set.
    pub fn with_state<T>(self, lifetime: Duration) -> StatefulMatcher<P, T, S, C> {
        StatefulMatcher { matcher: self, states: States::new(lifetime.into()) }
    }
}

impl<P: Rules, T, S: Storage, C> StatefulMatcher<P, T, S, C> {
    /// [`Matcher::push`].
    pub fn push(&mut self, event: P::Event, sink: impl FnMut(P::Output<'_>, KeyState<'_, T>))
    where
        C: Clock,
    {
        self.call(|matcher, sink| matcher.push(event, sink), sink);
    }

    /// [`Matcher::advance_to`].
    pub fn advance_to(
        &mut self,
        time: Timestamp,
        sink: impl FnMut(P::Output<'_>, KeyState<'_, T>),
    ) {
        self.call(|matcher, sink| matcher.advance_to(time, sink), sink);
    }

    /// [`Matcher::flush`].
    pub fn flush(&mut self, sink: impl FnMut(P::Output<'_>, KeyState<'_, T>)) {
        self.call(|matcher, sink| matcher.flush(sink), sink);
    }

    /// [`Matcher::finish`]. All state expires afterwards.
    pub fn finish(&mut self, sink: impl FnMut(P::Output<'_>, KeyState<'_, T>)) {
        self.call(|matcher, sink| matcher.finish(sink), sink);
    }

    /// [`Matcher::end_log`]. All state expires afterwards.
    pub fn end_log(&mut self, sink: impl FnMut(P::Output<'_>, KeyState<'_, T>)) {
        self.call(|matcher, sink| matcher.end_log(sink), sink);
    }

    #[doc(hidden)]
    pub fn __reject_buffered(
        &mut self,
        time: Timestamp,
        sink: impl FnMut(P::Output<'_>, KeyState<'_, T>),
    ) {
        self.call(|matcher, sink| matcher.__reject_buffered(time, sink), sink);
    }

    #[doc(hidden)]
    pub fn __advance_as_needed(
        &mut self,
        until: Timestamp,
        sink: impl FnMut(P::Output<'_>, KeyState<'_, T>),
    ) {
        self.call(|matcher, sink| matcher.__advance_as_needed(until, sink), sink);
    }

    /// The matcher, for its counts and watermarks.
    pub fn matcher(&self) -> &Matcher<P, S, C> {
        &self.matcher
    }

    /// [`Matcher::params_mut`].
    pub fn params_mut(&mut self) -> &mut P {
        self.matcher.params_mut()
    }

    /// How many keys have a value in memory.
    pub fn keys_with_state(&self) -> usize {
        self.states.values.len()
    }

    fn call(
        &mut self,
        method: impl FnOnce(&mut Matcher<P, S, C>, &mut dyn FnMut(P::Output<'_>)),
        mut sink: impl FnMut(P::Output<'_>, KeyState<'_, T>),
    ) {
        let watermark = self.matcher.watermark;
        // If time goes back, the first event had a wrong date, and what it has set would never expire.
        let mut first =
            Some(self.matcher.newest).filter(|_| self.matcher.support == Support::First);
        method(&mut self.matcher, &mut |output| {
            let now = output.outline().time.unwrap_or(watermark);
            if first.take_if(|first| now < *first).is_some() {
                self.states = States::new(self.states.lifetime);
            }
            let state = self.states.of(&output, watermark);
            sink(output, state);
        });
        if first.is_some_and(|first| self.matcher.reached() < first) {
            self.states = States::new(self.states.lifetime);
        }
        self.states.expire(self.matcher.output_watermark());
    }
}

impl<P: Rules, T, S: Storage, C> fmt::Debug for StatefulMatcher<P, T, S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("StatefulMatcher");
        fields
            .field("matcher", &self.matcher)
            .field("keys_with_state", &self.keys_with_state())
            .finish()
    }
}

impl<T: fmt::Debug> fmt::Debug for KeyState<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KeyState").field(&self.get()).finish()
    }
}
