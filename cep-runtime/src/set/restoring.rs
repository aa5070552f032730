//! Restoring a set's matcher. Every rule is loaded before any reports, so a failure changes nothing.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;

use super::saving::SetImage;
use super::{AnyRule, Rule, SavedEvent, SavedRules, Stream, Streaming};
use crate::image::Error;
use crate::matcher::Matcher;
use crate::pattern::{Pattern, Saved};
use crate::rules::{Matching, Rules, Setup};
use crate::snapshot::envelope::{Subject, open};
use crate::snapshot::restoring::{Anew, Decode, Restoring, RestoringStates, Terms, fit, mending};

use crate::stateful::{StatefulMatcher, States};
use crate::storage::{Limit, Storage};
use crate::time::Timestamp;
use crate::values::Scalar;

pub trait RestoreSet: Rules {
    /// The same rules, with the state that it takes out of `saved`.
    fn restored(&self, saved: &mut SavedRules, restore: &mut SetRestore<'_>)
    -> Result<Self, Error>;

    /// Also gives the fields that got a blank.
    fn load_event(&self, saved: &SavedEvent) -> Result<(Self::Event, Vec<String>), Error>;
}

/// What a rule has to know of the events that wait for it: for each list of fields that got a blank, the
/// first and the last time of one.
#[derive(Clone, Default)]
pub struct Waiting(BTreeMap<Vec<String>, [i128; 2]>);

impl Waiting {
    pub fn note(&mut self, time: i128, filled: Vec<String>) {
        let [first, last] = self.0.entry(filled).or_insert([time; 2]);
        (*first, *last) = (time.min(*first), time.max(*last));
    }

    pub fn extend(&mut self, other: &Self) {
        other.events().into_iter().for_each(|(time, filled)| self.note(time, filled));
    }

    fn events(&self) -> Vec<(i128, Vec<String>)> {
        self.0.iter().flat_map(|(filled, times)| times.map(|it| (it, filled.clone()))).collect()
    }

    /// The time of the last that may have a blank, which others had `until` then.
    fn last_blank(&self, until: Option<i128>) -> Option<i128> {
        let each = self.0.iter().filter_map(|(filled, &[first, last])| match filled.is_empty() {
            true => until.filter(|&until| first <= until).map(|until| until.min(last)),
            false => Some(last),
        });
        each.max()
    }
}

/// The restore of one set.
pub struct SetRestore<'a> {
    pub setup: Setup,
    pub anew: Anew<'a>,
    /// The events in the buffer of the set's matcher, by the name of their type.
    pub waiting: BTreeMap<String, Waiting>,
    /// The time of the last saved event that had a blank.
    pub blanks_until: Option<i128>,
    /// Whether runs that no longer fit are to be reported, and not only counted.
    has_sink: bool,
    has_losses: bool,
    /// The rules of the set and of the snapshot, each with whether it goes on from that.
    rules: BTreeMap<String, bool>,
}

impl<'a> SetRestore<'a> {
    pub fn new(setup: Setup, anew: Anew<'a>, has_sink: bool) -> Self {
        let (waiting, rules) = Default::default();
        Self { setup, anew, waiting, blanks_until: None, has_sink, has_losses: false, rules }
    }

    /// For generated code. `event` is the name of the type that the rule is on.
    pub fn rule<P>(
        &mut self,
        rule: &mut Rule<P>,
        event: &str,
        saved: &mut SavedRules,
    ) -> Result<(), Error>
    where
        P: Pattern<Event: DeserializeOwned>,
    {
        let pattern = rule.matcher.params_mut();
        for (name, table) in &saved.tables {
            if !pattern.is_set(name) {
                pattern.load_param(name, Saved::Table(table));
            }
        }
        let waiting = self.waiting.get(event).cloned().unwrap_or_default();
        self.blanks_until = saved.blanks_until;
        self.rule_from(rule, saved.take(P::NAME).as_deref(), (&waiting, &[]), mending()).map(drop)
    }

    /// True if the rule goes on from its snapshot. `replaced` is as in [`Terms`].
    pub fn rule_from<P: Pattern, W: DeserializeOwned>(
        &mut self,
        rule: &mut Rule<P>,
        snapshot: Option<&[u8]>,
        (waiting, replaced): (&Waiting, &[&str]),
        decode: impl Decode<W, P::Event>,
    ) -> Result<bool, Error> {
        rule.set_up(self.setup);
        let (name, mut goes_on) = (String::from(rule.name()), false);
        if let Some(snapshot) = snapshot {
            let terms = Terms { anew: self.anew, replaced, waiting: &waiting.events() };
            let fitted =
                fit(rule.pattern(), snapshot, terms, decode).map_err(|it| of_rule(it, &name))?;
            goes_on = !fitted.is_anew;
            let losses = rule.matcher.rebuild(fitted).map_err(|it| of_rule(it, &name))?;
            if self.has_sink {
                self.has_losses |= losses.is_some();
                rule.losses = losses.map(Box::new);
            } else {
                rule.matcher.engine.conclude(losses, None);
            }
        }
        // A rule without runs can simply begin after the events that it could not read.
        if let Some(last) = waiting.last_blank(self.blanks_until).filter(|_| !goes_on) {
            let after = Timestamp::from_nanos(last.saturating_add(1));
            rule.matcher.watermark = rule.matcher.watermark.max(after);
        }
        self.rules.insert(name, goes_on);
        Ok(goes_on)
    }

    /// When all rules are restored. Those that only the snapshot has are dropped only if they are named.
    pub fn check_names<'n>(
        &mut self,
        saved: impl Iterator<Item = &'n String>,
    ) -> Result<(), Error> {
        for name in saved {
            if !self.rules.contains_key(name) && !self.anew.rules.contains(&&name[..]) {
                return Err(Error::Removed { pattern: name.clone() });
            }
            self.rules.entry(name.clone()).or_default();
        }
        self.anew.check(self.rules.keys().map(String::as_str))
    }
}

fn of_rule(error: Error, name: &str) -> Error {
    match error {
        Error::OtherPattern => Error::Edited {
            pattern: name.into(),
            changes: [
                "it has changed, and the release that saved it did not record enough to say how"
                    .into(),
            ]
            .into(),
        },
        Error::Value(why) => Error::Value(format!("in `{name}`, {why}")),
        other => other,
    }
}

impl<P: Pattern> Rule<P> {
    /// Whether it has to be called, so that it reports the runs that no longer fit.
    pub fn has_losses(&self) -> bool {
        self.losses.is_some()
    }

    /// The time of its last event that has a blank.
    pub fn blanks_until(&self) -> Option<i128> {
        self.matcher.engine.core.blanks.values().copied().max()
    }
}

/// Makes sure that a matcher of these rules can resume a stream.
pub fn check_stream<R: Rules>(
    rules: &R,
    stream: &Stream<R::Event>,
    setup: Setup,
) -> Result<(), Error> {
    let Stream { watermark, suspect, buffered, counts, .. } = stream;
    let has_its_time =
        |(time, event): &(i128, _)| rules.__time(event) == Some(Timestamp::from_nanos(*time));
    let accounted = counts.late.saturating_add(counts.rejected).saturating_add(stream.pending());
    if buffered.len() > setup.limits.buffered as usize {
        Err(Error::TooLarge(Limit::Buffered))
    } else if !buffered.iter().chain(suspect).all(has_its_time) {
        Err(Error::misdated())
    } else if buffered.iter().any(|it| it.0 < *watermark)
        || accounted > counts.events
        || counts.events >= 1 << 62
    {
        Err(Error::Damaged)
    } else {
        Ok(())
    }
}

/// Changes nothing yet.
fn prepare<R: RestoreSet>(
    old: &R,
    (stream, mut saved): (Stream<SavedEvent>, SavedRules),
    restore: &mut SetRestore<'_>,
) -> Result<(R, Stream<R::Event>), Error> {
    let mut misfit = None;
    let stream = stream.filter_map(|time, saved| {
        let (event, filled) = old.load_event(&saved).map_err(|why| misfit = Some(why)).ok()?;
        let Some(time) = time else { return Some(event) };
        if old.__time(&event) != Some(Timestamp::from_nanos(time)) {
            misfit = Some(Error::misdated());
            return None;
        }
        restore.waiting.entry(saved.name().into()).or_default().note(time, filled);
        Some(event)
    });
    let rules = old.restored(&mut saved, restore)?;
    restore.check_names(saved.snapshots.keys())?;
    // Events that only a rule which is gone, or as it was, could take are given up with that.
    let gives_up = restore.anew.rules.iter().any(|name| restore.rules.get(*name) == Some(&false));
    misfit.filter(|_| !gives_up).map_or(Ok(()), Err)?;
    check_stream(&rules, &stream, restore.setup)?;
    Ok((rules, stream))
}

pub fn restore_set<R, S, C>(
    matcher: &mut Matcher<R, S, C>,
    snapshot: &[u8],
    Restoring { anew, sink }: Restoring<'_, '_, R>,
) -> Result<(), Error>
where
    R: RestoreSet<Engine<S>: Streaming<R>>,
    S: Storage,
{
    let SetImage { stream, rules, states } = open(Subject::SetMatcher, snapshot)?;
    if !states.is_empty() {
        return Err(Error::needs_state());
    }
    let mut restore = SetRestore::new(matcher.engine.setup(), anew, sink.is_some());
    let (rules, stream) = prepare(matcher.engine.rules(), (stream, rules), &mut restore)?;
    matcher.engine = Matching::new(rules, restore.setup);
    matcher.__resume(stream);
    if let Some(sink) = sink.filter(|_| restore.has_losses) {
        matcher.engine.report_losses(matcher.watermark, sink);
    }
    Ok(())
}

pub fn restore_set_with_state<R, T, S, C>(
    StatefulMatcher { matcher, states }: &mut StatefulMatcher<R, T, S, C>,
    snapshot: &[u8],
    RestoringStates { anew, sink }: RestoringStates<'_, '_, R, T>,
) -> Result<(), Error>
where
    R: RestoreSet<Engine<S>: Streaming<R>>,
    T: DeserializeOwned,
    S: Storage,
{
    let SetImage { stream, rules, states: saved } = open(Subject::SetMatcher, snapshot)?;
    let mut restore = SetRestore::new(matcher.engine.setup(), anew, sink.is_some());
    let (rules, stream) = prepare(matcher.engine.rules(), (stream, rules), &mut restore)?;
    let mut restored = States::new(states.lifetime);
    for (key, expiry, value) in saved {
        if !matches!(key.first(), Some(Scalar::Text(rule)) if restore.rules.get(rule) == Some(&false))
        {
            restored.insert(key, Timestamp::from_nanos(expiry), value.decode()?);
        }
    }
    (matcher.engine, *states) = (Matching::new(rules, restore.setup), restored);
    matcher.__resume(stream);
    if let Some(sink) = sink.filter(|_| restore.has_losses) {
        let watermark = matcher.watermark;
        matcher.engine.report_losses(watermark, &mut |output| {
            let state = states.of(&output, watermark);
            sink(output, state)
        });
    }
    Ok(())
}
