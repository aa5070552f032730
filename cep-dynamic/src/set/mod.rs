//! Patterns that run side by side over one stream.
//!
//! Each is a [`member`] of a [`group`] that shares its work, and the runtime runs each of those in one of
//! the [`lanes`]. [`changes`] adds and removes them, [`carrying`] keeps the runs of an edited one, and
//! [`as_rules`] shows the whole to a connector. The command fills it with patterns that are [`compiled`]
//! already.

mod as_rules;
mod carrying;
mod changes;
mod compiled;
mod group;
mod lanes;
mod member;

use std::cell::LazyCell;
use std::fmt;
use std::sync::Arc;

use cep_dsl::internal::plan::Plan;
use cep_runtime::{Builder, Clock, Stats, SystemClock, Timestamp};

use crate::loader::Loader;
use crate::output::RuleOutput;
use crate::{Error, EventType, Output, Record, TableMut, Value};
pub(crate) use compiled::with_root;
pub(crate) use lanes::{Lane, Lanes, Place};
#[cfg(feature = "serde")]
pub(crate) use lanes::{lane_of, stream_of};
pub(crate) use member::Member;
use member::Sink;

/// Patterns that run over one stream of [`Record`]s, and can be changed while it runs.
///
/// Each pattern sees the records of its own event, and a record visits only the patterns that it
/// concerns. A *sink* gets the name of a pattern and one of its outputs. Patterns with the same `time`
/// and `out_of_order` take their turns in the order in which they were added.
///
/// With `into()` it becomes a [`Builder`], for a connector or for state for each key.
///
/// A text may use the items of earlier texts. It may repeat their declarations. A `const` may change, for
/// the patterns that are loaded from then on, and [`replace`](Self::replace) may change an event or an enum.
pub struct PatternSet {
    pub(crate) loader: Loader,
    pub(crate) lanes: Lanes,
    /// The names of the patterns, as they were added.
    turns: Vec<String>,
    next_turn: u64,
    shared_keys: as_rules::SharedKeys,
    /// Whether it is the rules of a matcher.
    is_following: bool,
    /// That matcher's first record while it can be taken back, or `None` inside until that is offered.
    pub(crate) first: Option<Option<Record>>,
    pub(crate) settings: Box<Builder<Self>>,
    clock: Box<dyn Clock + Send>,
    /// Where a new pattern's watermark starts.
    pub(crate) advanced_to: Timestamp,
    pub(crate) is_finished: bool,
}

impl PatternSet {
    /// An empty set whose matchers have default settings.
    pub fn new() -> Self {
        Self::with_settings(Self::settings())
    }

    /// The default limits and handling of time, to be changed for [`with_settings`](Self::with_settings).
    pub fn settings() -> Builder<Self> {
        Builder::__new()
    }

    /// An empty set. The settings hold for each pattern on its own.
    ///
    /// ```
    /// # use cep_dynamic::PatternSet;
    /// let rules = PatternSet::with_settings(PatternSet::settings().max_runs(10_000));
    /// ```
    pub fn with_settings(settings: Builder<Self>) -> Self {
        let (loader, clock) = (Loader::default(), Box::new(SystemClock::default()));
        Self {
            loader,
            lanes: Lanes::default(),
            turns: Vec::new(),
            next_turn: 0,
            shared_keys: Default::default(),
            is_following: false,
            first: None,
            settings: Box::new(settings),
            clock,
            advanced_to: Timestamp::MIN,
            is_finished: false,
        }
    }

    /// Replaces the system clock, for patterns with `processing_time`.
    pub fn set_clock(&mut self, clock: impl Clock + Send + 'static) {
        self.clock = Box::new(clock);
    }

    /// Supplies an `extern fn` to the patterns that are loaded from now on. The declaration has to
    /// have the same signature, and its path is not used.
    ///
    /// The function has to be pure. If its result does not fit the signature, the call that needed
    /// it panics.
    ///
    /// ```
    /// # use cep_dynamic::{PatternSet, Value};
    /// let mut rules = PatternSet::new();
    /// rules.register("is_local(str) -> bool", |arguments| {
    ///     matches!(arguments, [Value::Text(ip)] if ip.starts_with("10.")).into()
    /// });
    /// rules.add("extern fn is_local(str) -> bool = net::is_local;")?;
    /// # Ok::<(), cep_dynamic::Error>(())
    /// ```
    pub fn register(
        &mut self,
        signature: &str,
        function: impl for<'a> Fn(&[Value<'a>]) -> Value<'a> + Send + Sync + 'static,
    ) {
        self.loader.functions.register(signature, Arc::new(function));
    }

    /// Adds the declarations and patterns of a text, and gives the compiler's warnings.
    ///
    /// # Errors
    ///
    /// If the text has a mistake, changes a declaration, calls a function that is not registered, or
    /// has a pattern whose name is in the set.
    pub fn add(&mut self, text: &str) -> Result<Vec<String>, Error> {
        self.load(text, None, &mut |_| {})
    }

    /// Like [`add`](Self::add), but a pattern takes the place of the one of its name.
    ///
    /// It keeps the runs that still fit, and the parameters that have been set, so a whole file can be
    /// loaded again. The other runs are [abandoned](Output::Abandoned).
    ///
    /// The text may declare an event or an enum in another way. The patterns on that event follow, and
    /// records need its new [type](Self::event_type).
    ///
    /// # Errors
    ///
    /// As for `add`, but for the name. Also if a run could be wrong under an edit, or the text changes
    /// an `emit` that a pattern outside it is on.
    pub fn replace(
        &mut self,
        text: &str,
        sink: impl FnMut(&str, Output<'_>),
    ) -> Result<Vec<String>, Error> {
        self.replace_anew(text, &[], sink)
    }

    /// [`replace`](Self::replace), but the patterns that `anew` names start anew, however they have changed.
    ///
    /// Their runs are [abandoned](Output::Abandoned), and their held matches go out. Each takes over its
    /// watermark and the records that wait for that, if it has the same event and `time`.
    ///
    /// # Errors
    ///
    /// As for `replace`, and if the text has no pattern of such a name.
    pub fn replace_anew(
        &mut self,
        text: &str,
        anew: &[&str],
        mut sink: impl FnMut(&str, Output<'_>),
    ) -> Result<Vec<String>, Error> {
        self.load(text, Some(anew), &mut paired(&mut sink))
    }

    /// Removes a pattern. It first matches its buffered records. Its runs are then
    /// [abandoned](Output::Abandoned), and its held matches go out.
    ///
    /// # Errors
    ///
    /// If there is no such pattern, or another is on its `emit`.
    pub fn remove(
        &mut self,
        pattern: &str,
        mut sink: impl FnMut(&str, Output<'_>),
    ) -> Result<(), Error> {
        self.unload(pattern, &mut paired(&mut sink))
    }

    /// The names of the patterns, in the order of their turns.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.turns.iter().map(String::as_str)
    }

    /// A declared event, such as `Login`, or a variant of one, such as `Order::Paid`.
    ///
    /// # Errors
    ///
    /// If there is no such event or variant, or if the event has variants and none is named.
    pub fn event_type(&self, path: &str) -> Result<EventType, Error> {
        let (name, variant) =
            path.split_once("::").map_or((path, None), |(name, variant)| (name, Some(variant)));
        let events = &self.loader.events;
        let event = events.iter().find(|event| event.name() == name);
        let event = event
            .ok_or_else(|| Error::unknown("event", name, events.iter().map(|it| it.name())))?;
        let variants = &event.event().variants;
        let names = || variants.values().iter().map(|it| &it.name.text[..]);
        match (variant, names().next()) {
            (None, None) => Ok(EventType::new(event, None)),
            (None, Some(first)) => {
                Err(Error(format!("`{name}` has variants; name one, as in `{name}::{first}`")))
            }
            (Some(variant), _) => match variants.find(|it| it.name.text == variant) {
                Some(id) => Ok(EventType::new(event, Some(id))),
                None => Err(Error::unknown("variant", variant, names())),
            },
        }
    }

    /// Gives a record to each pattern on its event, as [`Matcher::push`](cep_runtime::Matcher::push).
    ///
    /// # Errors
    ///
    /// If the record's type comes from another set, and is not declared in the same way in this one.
    #[inline]
    pub fn push(
        &mut self,
        record: Record,
        mut sink: impl FnMut(&str, Output<'_>),
    ) -> Result<(), Error> {
        self.deal(record, &mut paired(&mut sink)).map_err(|record| {
            let name = record.event_type().name();
            Error(format!("the set does not declare `{name}` as this record has it"))
        })
    }

    /// Gives back a record whose event is not declared here.
    #[inline(always)]
    fn deal(&mut self, record: Record, sink: &mut Sink<'_>) -> Result<(), Record> {
        // A record that was made for this set shares its declaration with the lanes.
        let event = &record.event_type().declaration;
        let mut takers = self.lanes.all.iter_mut().filter(|lane| lane.__pattern().event.is(event));
        let Some(last) = takers.next_back() else { return self.deal_foreign(record, sink) };
        let now = &LazyCell::new(|| self.clock.now());
        takers.for_each(|lane| push(lane, record.clone(), now, sink));
        push(last, record, now, sink);
        self.lanes.join_level();
        Ok(())
    }

    /// For a record from another set, or of an event that no pattern is on.
    fn deal_foreign(&mut self, record: Record, sink: &mut Sink<'_>) -> Result<(), Record> {
        let event = &record.event_type().declaration;
        let Some(own) = self.loader.events.iter().find(|own| *own == event) else {
            return Err(record);
        };
        let takers = self.lanes.all.iter_mut().filter(|lane| lane.__pattern().event.is(own));
        let now = &LazyCell::new(|| self.clock.now());
        takers.for_each(|lane| push(lane, record.clone(), now, sink));
        self.lanes.join_level();
        Ok(())
    }

    fn for_each_lane(
        &mut self,
        sink: &mut dyn FnMut(&str, Output<'_>),
        call: &dyn Fn(&mut Lane, &mut Sink<'_>),
    ) {
        self.lanes.all.iter_mut().for_each(|lane| call(lane, &mut paired(&mut *sink)));
    }

    /// [`Matcher::advance_to`](cep_runtime::Matcher::advance_to) for each pattern, later ones too.
    pub fn advance_to(&mut self, time: Timestamp, mut sink: impl FnMut(&str, Output<'_>)) {
        self.advanced_to = self.advanced_to.max(time);
        self.for_each_lane(&mut sink, &|lane, sink| lane.advance_to(time, sink));
    }

    /// Advances the patterns with `processing_time` to the clock's time, and no others.
    pub fn tick(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        let now = self.clock.now();
        self.for_each_lane(&mut sink, &|lane, sink| {
            if lane.__pattern().is_in_processing_time() {
                lane.advance_to(now, sink);
            }
        });
    }

    /// [`Matcher::flush`](cep_runtime::Matcher::flush) for each pattern.
    pub fn flush(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.for_each_lane(&mut sink, &|lane, sink| lane.flush(sink));
    }

    /// [`Matcher::finish`](cep_runtime::Matcher::finish) for each pattern, later ones too.
    pub fn finish(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.is_finished = true;
        self.for_each_lane(&mut sink, &|lane, sink| lane.finish(sink));
    }

    /// [`Matcher::end_log`](cep_runtime::Matcher::end_log) for each pattern, later ones too.
    pub fn end_log(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.is_finished = true;
        self.for_each_lane(&mut sink, &|lane, sink| lane.end_log(sink));
    }

    /// A pattern's counts, since it was added or replaced anew.
    ///
    /// # Errors
    ///
    /// If there is no such pattern.
    pub fn stats(&self, pattern: &str) -> Result<Stats, Error> {
        Ok(self.lanes.stats(self.place(pattern)?))
    }

    /// No match or timeout of the patterns now in the set will have a time before this.
    pub fn output_watermark(&self) -> Timestamp {
        let each = self.lanes.all.iter().map(Lane::output_watermark);
        each.min().unwrap_or(self.advanced_to)
    }

    /// Sets a pattern's `param`, for every record that is matched from now on. One that is a count
    /// or a length of time can change only until the pattern gets its first record.
    ///
    /// # Errors
    ///
    /// If there is no such pattern or parameter, the value does not fit it, or it is too late.
    pub fn set_param<'a>(
        &mut self,
        pattern: &str,
        param: &str,
        value: impl Into<Value<'a>>,
    ) -> Result<(), Error> {
        let place = self.place(pattern)?;
        let has_begun = self.lanes.stats(place).events > 0;
        self.lanes.member_mut(place).pattern_mut().set_param(param, value.into(), has_begun)
    }

    /// A `table`, to change it for every record that is matched from now on.
    ///
    /// # Errors
    ///
    /// If there is no such table.
    pub fn table_mut(&mut self, name: &str) -> Result<TableMut<'_>, Error> {
        let names = || self.loader.tables.iter().map(|table| &table.name[..]);
        let position = names()
            .position(|it| it == name)
            .ok_or_else(|| Error::unknown("table", name, names()))?;
        Ok(TableMut::new(&mut self.loader.tables[position], &mut self.lanes))
    }

    pub(crate) fn place(&self, pattern: &str) -> Result<Place, Error> {
        self.lanes.place(pattern).ok_or_else(|| Error::unknown("pattern", pattern, self.patterns()))
    }

    pub(crate) fn find(&self, pattern: &str) -> Option<&Member> {
        Some(self.lanes.member(self.lanes.place(pattern)?))
    }

    pub(crate) fn member(&self, pattern: &str) -> Result<&Member, Error> {
        Ok(self.lanes.member(self.place(pattern)?))
    }

    /// Each member's pattern anew, in lanes that have seen nothing.
    pub(crate) fn lanes_anew(&self, mut renew: impl FnMut(&Member) -> Member) -> Lanes {
        let mut members = Vec::from_iter(self.lanes.members());
        members.sort_by_key(|member| (member.pattern().depth(), member.turn));
        let mut lanes = Lanes::default();
        for member in members.into_iter().map(&mut renew) {
            match member.source.as_ref().and_then(|source| lanes.place(source)) {
                Some(source) => lanes.add_to(source.lane, vec![member]),
                None => lanes.add(lanes::lane_of(vec![member], &self.settings)),
            }
        }
        lanes
    }
}

/// For the command and the tests of this project. These may change in any release.
#[doc(hidden)]
impl PatternSet {
    pub fn __reject_odd_leaps(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.for_each_lane(&mut sink, &|lane, sink| lane.__reject_odd_leap(sink));
    }

    /// The first half of `end_log`.
    pub fn __match_last_events(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.for_each_lane(&mut sink, &|lane, sink| lane.__match_last_events(sink));
    }

    /// For the pattern at this position, as if events up to `newest` had come. Those that share its
    /// watermark follow.
    pub fn __pass_time(
        &mut self,
        pattern: usize,
        newest: Timestamp,
        mut sink: impl FnMut(&str, Output<'_>),
    ) {
        let Some(Place { lane, member }) = self.lanes.place(&self.turns[pattern]) else { return };
        let (lane, sink): (_, &mut Sink<'_>) = (&mut self.lanes.all[lane], &mut paired(&mut sink));
        lane.__advance_to_deadlines(
            newest - lane.__out_of_order(),
            |engine| engine.next_deadline_of(member),
            sink,
        );
    }

    /// Starts each pattern anew under one of the plans that can take it, counting round. Gives the
    /// most plans that a pattern has.
    pub fn __use_plan(&mut self, number: usize) -> usize {
        let mut most = 0;
        self.lanes = self.lanes_anew(|member| {
            let mut plans = Plan::alternatives(member.pattern().schema(), member.pattern().model());
            most = most.max(plans.len());
            member.replanned(plans.swap_remove(number % plans.len()))
        });
        most
    }

    pub fn __check_invariants(&self) {
        self.lanes.all.iter().for_each(Lane::__check_invariants);
    }
}

#[inline(always)]
fn paired(mut sink: impl FnMut(&str, Output<'_>)) -> impl FnMut(RuleOutput<'_>) {
    move |RuleOutput { rule, output }| sink(rule, output)
}

/// The set reads its clock once for all lanes, and moves processing time on with `advance_to`.
fn push(
    lane: &mut Lane,
    record: Record,
    now: &LazyCell<Timestamp, impl FnOnce() -> Timestamp>,
    sink: &mut Sink<'_>,
) {
    if lane.__pattern().is_in_processing_time() {
        lane.advance_to(**now, &mut *sink);
    }
    lane.push(record, sink);
}

impl Default for PatternSet {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PatternSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.patterns().filter_map(|name| Some((name, self.stats(name).ok()?))))
            .finish()
    }
}
