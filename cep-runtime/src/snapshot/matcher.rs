//! Saving and restoring the matcher of one pattern.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::envelope::{Subject, open, seal};
use crate::image::{Counts, Error, Head, Image, Leap, SavedRuns};
use crate::leap::Support;
use crate::matcher::Matcher;
use crate::pattern::{Pattern, Saved};
use crate::run::Hold;
use crate::stateful::{StatefulMatcher, States};
use crate::stats::Stats;
use crate::storage::{Limit, Storage};
use crate::strategy::{FirstEvent, Reported};
use crate::time::{Seconds, Timestamp};
use crate::values::Scalar;

impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    #[doc(hidden)]
    pub fn __snapshot_as<'a, W: Serialize>(
        &'a self,
        convert: impl Fn(&'a P::Event) -> W,
    ) -> Result<Vec<u8>, Error> {
        seal(self.subject(), &self.image::<()>()?.map_events(|event| Ok(convert(event)))?)
    }

    #[doc(hidden)]
    pub fn __restore_from<W: DeserializeOwned>(
        &mut self,
        snapshot: &[u8],
        convert: impl FnMut(W) -> Result<P::Event, Error>,
    ) -> Result<(), Error> {
        let image: Image<W, IgnoredAny> = open(self.subject(), snapshot)?;
        if !image.states.is_empty() {
            return Err(Error::Unsuitable(
                "the snapshot holds a handler's state; call `with_state` before `restore`".into(),
            ));
        }
        self.rebuild(image.map_events(convert)?)
    }

    fn subject(&self) -> Subject {
        Subject::Matcher(self.engine.core.pattern.fingerprint())
    }

    fn params(&self) -> Result<BTreeMap<String, Scalar>, Error> {
        let mut params = Vec::new();
        self.engine.core.pattern.save_params(|name, value| {
            let unlisted = || {
                Error::Value(format!(
                    "the parameter `{name}` holds a variant that its enum does not list"
                ))
            };
            params.push(Scalar::new(value).map(|value| (name.into(), value)).ok_or_else(unlisted));
        });
        params.into_iter().collect()
    }

    fn image<T>(&self) -> Result<Image<&P::Event, T>, Error> {
        let (stats, engine) = (self.stats(), &self.engine);
        let Stats {
            processed,
            late,
            rejected,
            matches,
            timeouts,
            dropped,
            undecided,
            keyless,
            muted,
            forgotten,
            ..
        } = stats;
        let (watermark, newest) = (self.watermark.as_nanos(), self.newest.as_nanos());
        let buffered = self.buffer.in_order(&engine.core.pattern).into_iter();
        Ok(Image {
            head: Head { watermark, newest, finished: self.is_finished, params: self.params()? },
            counts: Counts {
                processed,
                late,
                rejected,
                matches,
                timeouts,
                dropped,
                undecided,
                keyless,
                muted,
                forgotten,
            },
            runs: engine.save().map_events(|id| Ok(engine.core.event(id)))?,
            buffered: buffered.map(|(time, event)| (time.as_nanos(), event)).collect(),
            states: Vec::new(),
            leap: self.leap(),
        })
    }

    fn leap(&self) -> Option<Leap<&P::Event>> {
        let first = match &self.engine.core.first {
            FirstEvent::Unstored(event) => Some(event),
            _ => None,
        };
        let suspect = self.suspect.as_ref().map(|(event, time)| (time.as_nanos(), event));
        let has_begun = self.reached() > Timestamp::MIN && self.policy.guards_leaps();
        let is_in_doubt = suspect.is_some() || (has_begun && self.support != Support::Firm);
        is_in_doubt.then_some(Leap { support: self.support, first, suspect })
    }

    fn rebuild<T>(
        &mut self,
        Image { head, mut counts, runs, buffered, leap, .. }: Image<P::Event, T>,
    ) -> Result<(), Error> {
        if buffered.len() > self.engine.core.limits.buffered as usize {
            return Err(Error::TooLarge(Limit::Buffered));
        }
        let (pattern, watermark) =
            (&self.engine.core.pattern, Timestamp::from_nanos(head.watermark));
        let Counts {
            processed,
            late,
            rejected,
            matches,
            timeouts,
            dropped,
            undecided,
            keyless,
            muted,
            forgotten,
        } = counts;
        let Leap { support, first, suspect } =
            leap.unwrap_or(Leap { support: Support::Firm, first: None, suspect: None });
        // Taking back the first event ends every run, so there must be no other.
        let stored =
            if pattern.settings().visits { runs.events.len().min(1) } else { runs.events.len() };
        let has_one_event = stored + buffered.len() + usize::from(first.is_some()) <= 1;
        if !(if support == Support::First { has_one_event } else { first.is_none() }) {
            return Err(Error::Damaged);
        }
        let has_its_time =
            |time: &i128, event| pattern.time(event).map(|own| own.as_nanos() == *time);
        let is_sound = counts.each().iter().all(|count| **count < 1 << 62)
            && buffered.iter().all(|(time, event)| {
                has_its_time(time, event) == Some(true) && *time >= head.watermark
            })
            && suspect.iter().all(|(time, event)| has_its_time(time, event) == Some(true))
            && runs.events.iter().all(|(time, _, event)| {
                has_its_time(time, event) != Some(false) && *time <= head.watermark
            });
        if !is_sound {
            return Err(Error::Value(
                "an event's time is not the one that it was saved with".into(),
            ));
        }
        let fits =
            |(name, value): (&String, &Scalar)| pattern.accepts_param(name, value.borrowed());
        let mut declared = 0;
        pattern.save_params(|_, _| declared += 1);
        if declared != head.params.len() || !head.params.iter().all(fits) {
            return Err(Error::Damaged);
        }

        self.check_fixed(&head.params)?;
        runs.check(pattern)?;
        let pending = buffered.len() as u64 + u64::from(suspect.is_some());
        self.replace_runs(runs)?;
        self.buffer.clear();
        for (time, event) in buffered {
            self.buffer.push(&self.engine.core.pattern, event, Timestamp::from_nanos(time));
        }
        for (name, value) in &head.params {
            self.engine.core.pattern.load_param(name, value.borrowed());
        }
        self.engine.core.reported =
            Reported { matches, timeouts, dropped, rejected, undecided, keyless, muted, forgotten };
        (self.events, self.late) = (processed + late + rejected + pending, late);
        (self.watermark, self.newest, self.is_finished) =
            (watermark, Timestamp::from_nanos(head.newest), head.finished);
        self.suspect = suspect.map(|(time, event)| (event, Timestamp::from_nanos(time)));
        self.engine.core.first = first.map_or(FirstEvent::Forgotten, FirstEvent::Unstored);
        self.support = support;
        if !self.policy.guards_leaps() {
            self.trust_first();
        }
        self.choose_path();
        Ok(())
    }

    /// The saved runs have lived under the saved limits, and the matcher's own cannot change.
    fn check_fixed(&self, saved: &BTreeMap<String, Scalar>) -> Result<(), Error> {
        let (pattern, mut outcome) = (&self.engine.core.pattern, Ok(()));
        pattern.save_params(|name, own| {
            if let (Saved::Int(own), Some(&Scalar::Int(saved))) = (own, saved.get(name))
                && pattern.is_fixed(name)
                && own != saved
            {
                let [own, saved] = [own, saved].map(|it| {
                    if pattern.is_count(name) {
                        format!("{it}")
                    } else {
                        format!("{}", Seconds(it))
                    }
                });
                outcome = Err(Error::Unsuitable(format!(
                    "the snapshot has the limit `{name}` fixed at {saved}, but here it is {own}"
                )));
            }
        });
        outcome
    }

    /// Works in place, as fixed storage may be too large for the stack. So after a failure it loads
    /// the old runs again.
    fn replace_runs(&mut self, runs: SavedRuns<P::Event>) -> Result<(), Error> {
        let (runs, old) =
            (runs.map_events(|event| Ok(Some(Hold::own(event))))?, self.engine.take_out()?);
        self.engine.load(runs).inspect_err(|_| {
            self.engine.load(old).expect("a matcher's own runs are sound");
        })
    }
}

impl<P: Pattern, T, S: Storage, C> StatefulMatcher<P, T, S, C> {
    pub(super) fn snapshot_of_pattern(&self) -> Result<Vec<u8>, Error>
    where
        P::Event: Serialize,
        T: Serialize,
    {
        let states = self
            .states
            .values
            .iter()
            .map(|(key, (expiry, value))| (key.clone(), expiry.as_nanos(), value));
        seal(self.matcher.subject(), &Image { states: states.collect(), ..self.matcher.image()? })
    }

    pub(super) fn restore_pattern(&mut self, snapshot: &[u8]) -> Result<(), Error>
    where
        P::Event: DeserializeOwned,
        T: DeserializeOwned,
    {
        let mut image: Image<P::Event, T> = open(self.matcher.subject(), snapshot)?;
        let states = core::mem::take(&mut image.states);
        self.matcher.rebuild(image)?;
        self.states = States::new(self.states.lifetime);
        for (key, expiry, value) in states {
            self.states.insert(key, Timestamp::from_nanos(expiry), value);
        }
        Ok(())
    }
}
