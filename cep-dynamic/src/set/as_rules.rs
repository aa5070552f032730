//! A set as the rules of one matcher, which is what connectors and state for each key take.
//!
//! The matcher puts the records in order under one watermark, and the lanes only follow that.

use std::cmp::Ordering;
use std::sync::OnceLock;

use cep_dsl::internal::plan::shared_key;
use cep_runtime::__private::prelude::Saved;
use cep_runtime::__private::set::{Stopped, Streaming, save_parts};
use cep_runtime::__private::{Assignment, Ending, Matching, Setup, Timing};
use cep_runtime::{
    Builder, ParamError, ParamValue, Rejection, Rules, Stats, Storage, TimeDelta, Timestamp,
};

use super::group::planned;
use super::lanes::Lane;
use super::member::{Member, Sink};
use crate::declaration::Declaration;
use crate::output::{Output, RuleOutput};
use crate::{PatternSet, Record, Value};

/// For each pattern's name, where the parts that all on its event have stand in its key.
pub(super) type SharedKeys = OnceLock<std::collections::HashMap<String, Vec<usize>>>;

impl From<&PatternSet> for Builder<PatternSet> {
    /// With the set's settings, patterns, parameters and tables, but not its runs.
    fn from(set: &PatternSet) -> Self {
        Self::clone(&set.settings).__with_rules(set.anew(), PatternSet::anew)
    }
}

impl From<PatternSet> for Builder<PatternSet> {
    fn from(set: PatternSet) -> Self {
        Self::from(&set)
    }
}

impl PatternSet {
    /// With the same patterns, parameters and tables, and no runs.
    pub(crate) fn anew(&self) -> Self {
        Self {
            loader: self.loader.clone(),
            lanes: self.lanes_anew(Member::anew),
            turns: self.turns.clone(),
            next_turn: self.next_turn,
            ..Self::with_settings(Builder::clone(&self.settings))
        }
    }

    fn lanes_on(&self, event: &Declaration) -> impl Iterator<Item = &Lane> + Clone {
        self.lanes.all.iter().filter(move |lane| lane.__pattern().event == *event)
    }

    fn has_event_time(&self) -> bool {
        self.lanes.all.iter().any(|lane| !lane.__pattern().is_in_processing_time())
    }

    pub(crate) fn shared_key_of(&self, pattern: &str) -> &[usize] {
        let of_event = |event| {
            let members =
                Vec::from_iter(self.lanes_on(event).flat_map(|lane| lane.__pattern().members()));
            let source =
                |it: &Member| members.iter().position(|own| it.source.as_ref() == Some(&own.name));
            let rules = Vec::from_iter(
                members.iter().map(|it| planned(it, it.source.as_ref().and_then(|_| source(it)))),
            );
            Vec::from_iter(members.iter().map(|it| it.name.clone()).zip(shared_key(&rules)))
        };
        &self.shared_keys.get_or_init(|| self.loader.events.iter().flat_map(of_event).collect())
            [pattern]
    }

    /// The first pattern on a record's event.
    pub(crate) fn leader_for(&self, record: &Record) -> Option<&Member> {
        let lane = self.lanes_on(&record.event_type().declaration).next()?;
        lane.__pattern().members().iter().find(|it| it.source.is_none())
    }
}

#[doc(hidden)]
impl cep_runtime::__private::set::Anew for PatternSet {
    fn anew(&self) -> Self {
        self.anew()
    }
}

impl Rules for PatternSet {
    type Event = Record;
    type Output<'a> = RuleOutput<'a>;
    type Key<'a> = &'a [Value<'a>];
    type Engine<S: Storage> = Follower;

    fn __initial() -> Self {
        Self::new()
    }

    fn __assign(&mut self, assignment: Assignment<'_>) -> Result<(), ParamError> {
        let value = match assignment.value {
            ParamValue::Bool(it) => it.into(),
            ParamValue::Char(it) => it.into(),
            ParamValue::Int(it) => Value::Int(it),
            ParamValue::Float(it) => it.into(),
            ParamValue::Text(it) => it.into(),
            ParamValue::Timestamp(it) => it.into(),
            ParamValue::Duration(it) => it.into(),
            ParamValue::Ip(it) => it.into(),
            _ => Value::None,
        };
        let meant = |member: &Member| {
            let param = assignment.param_of(&member.name)?;
            member.pattern().model().params.find(|it| it.name.text == param)?;
            // A copy shows whether the value fits, so that a failure changes no pattern.
            let trial = member.pattern().anew().set_param(param, value, !assignment.may_fix);
            Some(trial.map(|()| (member.name.clone(), param)))
        };
        let refused = |error: crate::Error| ParamError(error.to_string());
        let meant = self
            .lanes
            .members()
            .filter_map(meant)
            .collect::<Result<Vec<_>, _>>()
            .map_err(refused)?;
        if meant.is_empty() {
            return Err(assignment.unknown());
        }
        meant
            .iter()
            .try_for_each(|(rule, param)| Self::set_param(self, rule, param, value))
            .map_err(refused)
    }

    fn __timing(&self) -> Timing {
        let lags = self.lanes.all.iter().map(|lane| lane.__pattern().order.out_of_order);
        let is_processing = !self.lanes.all.is_empty() && !self.has_event_time();
        Timing { out_of_order: lags.max().unwrap_or_default(), has_ties: false, is_processing }
    }

    /// A record that has no time of its own must not move that of the others.
    fn __time(&self, record: &Record) -> Option<Timestamp> {
        let mut lanes = self.lanes_on(&record.event_type().declaration);
        let own = lanes.find_map(|lane| lane.__pattern().__time(record));
        own.or_else(|| (!self.__timing().is_processing).then_some(self.advanced_to))
    }

    /// A lane with `ties by` sorts them itself.
    fn __tie_order(&self, _: &Record, _: &Record) -> Ordering {
        Ordering::Equal
    }

    fn __save_shared_key(&self, record: &Record, save: impl FnMut(Saved<'_>)) {
        if let Some(leader) = self.leader_for(record) {
            save_parts(leader.pattern(), record, self.shared_key_of(&leader.name), save);
        }
    }
}

pub struct Follower {
    set: PatternSet,
    setup: Setup,
    rejected: u64,
}

impl Follower {
    fn refuse(&self, record: Record, why: Option<Rejection>, sink: &mut Sink<'_>) {
        let mut lanes = self.set.lanes_on(&record.event_type().declaration).peekable();
        if lanes.peek().is_none() {
            sink(RuleOutput { rule: "", output: Output::refused(record.clone(), why) });
        }
        lanes.for_each(|lane| {
            lane.__pattern().report_for_each(sink, || Output::refused(record.clone(), why))
        });
    }

    fn advance(&mut self, time: Timestamp, sink: &mut Sink<'_>) {
        let set = &mut self.set;
        let has_event_time = set.has_event_time();
        set.advanced_to = set.advanced_to.max(time);
        for lane in &mut set.lanes.all {
            let is_apart = has_event_time && lane.__pattern().is_in_processing_time();
            lane.advance_to(if is_apart { set.clock.now() } else { time }, &mut *sink);
        }
    }

    fn deal(&mut self, record: Record, sink: &mut Sink<'_>) {
        if let Some(first @ None) = &mut self.set.first {
            *first = Some(record.clone());
        }
        // If all patterns are in processing time, the matcher's clock has moved it on already.
        let clock = (!self.set.has_event_time())
            .then(|| std::mem::replace(&mut self.set.clock, Box::new(Stopped)));
        let outcome = self.set.deal(record, sink);
        clock.into_iter().for_each(|clock| self.set.clock = clock);
        if let Err(record) = outcome {
            self.rejected += 1;
            self.refuse(record, Some(Rejection::Undeclared), sink);
        }
    }
}

impl Matching<PatternSet> for Follower {
    fn new(mut set: PatternSet, setup: Setup) -> Self {
        if !set.is_following {
            set = set.following(setup);
        }
        Self { set, setup, rejected: 0 }
    }

    fn rules(&self) -> &PatternSet {
        &self.set
    }

    fn rules_mut(&mut self) -> &mut PatternSet {
        &mut self.set
    }

    fn setup(&self) -> Setup {
        self.setup
    }

    fn advance_to(&mut self, time: Timestamp, sink: &mut impl FnMut(RuleOutput<'_>)) {
        self.advance(time, sink);
    }

    fn offer(&mut self, record: Record, _: Timestamp, sink: &mut impl FnMut(RuleOutput<'_>)) {
        self.deal(record, sink);
    }

    fn due(&self) -> Timestamp {
        let has_event_time = self.set.has_event_time();
        let lanes = self
            .set
            .lanes
            .all
            .iter()
            .filter(|it| has_event_time != it.__pattern().is_in_processing_time());
        lanes.map(Lane::__due).fold(Timestamp::MAX, Ord::min)
    }

    fn report_late(&mut self, record: Record, sink: &mut impl FnMut(RuleOutput<'_>)) {
        self.refuse(record, None, sink);
    }

    fn reject(&mut self, record: Record, why: Rejection, sink: &mut impl FnMut(RuleOutput<'_>)) {
        self.rejected += 1;
        self.refuse(record, Some(why), sink);
    }

    fn end_input(&mut self, ending: Ending, _: Timestamp, sink: &mut impl FnMut(RuleOutput<'_>)) {
        let sink = |rule: &str, output: Output<'_>| sink(RuleOutput { rule, output });
        match ending {
            Ending::OfTime => self.set.finish(sink),
            Ending::OfLog => self.set.end_log(sink),
        }
    }

    fn awaits(&self, record: &Record, pause: TimeDelta) -> bool {
        self.set
            .lanes_on(&record.event_type().declaration)
            .any(|it| it.__engine().awaits(record, pause))
    }

    fn expect_first(&mut self, record: Record, _: Option<Timestamp>) -> Option<Record> {
        self.set.first = Some(None);
        Some(record)
    }

    fn trust_first(&mut self) {
        self.set.first = None;
    }

    fn take_back_first(&mut self) -> Option<Record> {
        self.set.lanes.all.iter_mut().for_each(Lane::__start_again);
        self.set.advanced_to = Timestamp::MIN;
        self.set.first.take()?
    }

    fn earliest_held(&self) -> Option<Timestamp> {
        let has_event_time = self.set.has_event_time();
        let lanes = self
            .set
            .lanes
            .all
            .iter()
            .filter(|it| has_event_time != it.__pattern().is_in_processing_time());
        lanes.filter_map(|lane| lane.__engine().earliest_held()).min()
    }

    fn count(&self, stats: &mut Stats) {
        stats.rejected += self.rejected;
        self.set.lanes.all.iter().for_each(|lane| stats.add_outputs(lane.stats()));
    }

    fn count_each(&self, whole: Stats, visit: &mut dyn FnMut(&str, Stats)) {
        for (name, place) in
            self.set.patterns().filter_map(|it| Some((it, self.set.lanes.place(it)?)))
        {
            visit(name, self.set.lanes.all[place.lane].__engine().stats_of(place.member, whole));
        }
    }

    fn reserve(&mut self) {
        self.set.lanes.all.iter_mut().for_each(Lane::reserve);
    }

    fn check_invariants(&self) {
        self.set.__check_invariants();
    }
}

impl PatternSet {
    /// The same as `anew`, with lanes that leave the watermark and wrong dates to a matcher around them.
    pub(crate) fn following(mut self, setup: Setup) -> Self {
        *self.settings = Builder::__of_rule(setup);
        Self { is_following: true, lanes: self.lanes_anew(Member::anew), ..self }
    }
}

impl Streaming<PatternSet> for Follower {
    fn rejected(&self) -> u64 {
        self.rejected
    }

    fn resume(&mut self, rejected: u64, first: Option<Option<Record>>) {
        (self.rejected, self.set.first) = (rejected, first);
    }

    fn report_losses(&mut self, _: Timestamp, sink: &mut Sink<'_>) {
        self.set.lanes.settle(sink);
    }
}
