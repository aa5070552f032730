//! Patterns that run side by side over one stream.

use std::fmt;
use std::sync::Arc;

use cep_dsl::internal::plan::Plan;
use cep_runtime::{Builder, Clock, Stats, SystemClock, Timestamp};

use crate::loader::Loader;
use crate::member::{Member, Sink};
use crate::{Error, EventType, Output, Record, TableMut, Value};

/// What diagnostics call a text that has no path.
const UNNAMED: &str = "<text>";

/// Patterns that run over one stream of [`Record`]s, and can be changed while it runs.
///
/// Each pattern has a matcher of its own, and sees the records of its own event. A *sink* gets the
/// name of a pattern and one of its outputs. The patterns take their turns in the order in which
/// they were added.
///
/// A text may use the items of earlier texts. It may repeat their declarations, but not change them.
/// Only a `const` may change, for the patterns that are loaded from then on.
pub struct PatternSet {
    pub(crate) loader: Loader,
    pub(crate) members: Vec<Member>,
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
            members: Vec::new(),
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
        self.__add_file(UNNAMED, text)
    }

    #[doc(hidden)]
    pub fn __add_file(&mut self, path: &str, text: &str) -> Result<Vec<String>, Error> {
        self.load(path, text, false, &mut |_, _| {})
    }

    /// Like [`add`](Self::add), but a pattern takes the place of the one of its name.
    ///
    /// One whose meaning is unchanged keeps its runs and parameters, so a whole file can be loaded
    /// again. Otherwise the old pattern's runs are [abandoned](Output::Abandoned) and its held matches
    /// go out. The new one takes over the watermark and the records that wait for it, if it has the
    /// same event and `time`.
    ///
    /// # Errors
    ///
    /// As for `add`, but for the name.
    pub fn replace(
        &mut self,
        text: &str,
        mut sink: impl FnMut(&str, Output<'_>),
    ) -> Result<Vec<String>, Error> {
        self.load(UNNAMED, text, true, &mut sink)
    }

    fn load(
        &mut self,
        path: &str,
        text: &str,
        replaces: bool,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<String>, Error> {
        let mut loaded = self
            .loader
            .compile(path, text, |name| !replaces && self.patterns().any(|it| it == name))?;
        self.loader.keep(&mut loaded);
        for mut pattern in loaded.patterns {
            self.loader.tables.iter().for_each(|table| pattern.set_table(&table.name, &table.rows));
            let event =
                self.loader.events.iter().find(|it| it.name() == pattern.event().header.name.text);
            let mut member = Member::new(
                pattern,
                event.expect("the loader has kept it").clone(),
                &self.settings,
            );
            member.catch_up(self.advanced_to, self.is_finished);
            for other in &self.members {
                if other.shares_time_with(&member) {
                    member.matcher.__measure_jumps_from(&other.matcher);
                }
            }
            match self.members.iter_mut().find(|old| old.name == member.name) {
                Some(old) if old.matcher.__pattern().means_the_same(member.matcher.__pattern()) => {
                }
                Some(place) => std::mem::replace(place, member).retire(Some(place), sink),
                None => self.members.push(member),
            }
        }
        Ok(loaded.warnings)
    }

    /// Removes a pattern. It first matches its buffered records. Its runs are then
    /// [abandoned](Output::Abandoned), and its held matches go out.
    ///
    /// # Errors
    ///
    /// If there is no such pattern.
    pub fn remove(
        &mut self,
        pattern: &str,
        mut sink: impl FnMut(&str, Output<'_>),
    ) -> Result<(), Error> {
        self.members.remove(self.position(pattern)?).retire(None, &mut sink);
        Ok(())
    }

    /// The names of the patterns, in the order of their turns.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.members.iter().map(|member| &member.name[..])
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
        self.deal(record, &mut sink)
    }

    #[inline(always)]
    fn deal(&mut self, record: Record, sink: &mut Sink<'_>) -> Result<(), Error> {
        // A record that was made for this set shares its declaration with the members.
        let event = &record.event_type().declaration;
        let mut takers = self.members.iter_mut().filter(|member| member.event.is(event));
        let Some(last) = takers.next_back() else { return self.deal_foreign(record, sink) };
        takers.for_each(|member| member.push(record.clone(), &mut *self.clock, sink));
        last.push(record, &mut *self.clock, sink);
        Ok(())
    }

    /// For a record from another set, or of an event that no pattern is on.
    fn deal_foreign(&mut self, record: Record, sink: &mut Sink<'_>) -> Result<(), Error> {
        let event = &record.event_type().declaration;
        let Some(own) = self.loader.events.iter().find(|own| *own == event) else {
            let name = event.name();
            return Err(Error(format!("the set does not declare `{name}` as this record has it")));
        };
        let takers = self.members.iter_mut().filter(|member| member.event.is(own));
        takers.for_each(|member| member.push(record.clone(), &mut *self.clock, sink));
        Ok(())
    }

    /// [`Matcher::advance_to`](cep_runtime::Matcher::advance_to) for each pattern, later ones too.
    pub fn advance_to(&mut self, time: Timestamp, mut sink: impl FnMut(&str, Output<'_>)) {
        self.advanced_to = self.advanced_to.max(time);
        self.members.iter_mut().for_each(|member| member.advance_to(time, &mut sink));
    }

    /// Advances the patterns with `processing_time` to the clock's time, and no others.
    pub fn tick(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        let (now, members) = (self.clock.now(), self.members.iter_mut());
        members
            .filter(|it| it.is_in_processing_time)
            .for_each(|member| member.advance_to(now, &mut sink));
    }

    /// [`Matcher::flush`](cep_runtime::Matcher::flush) for each pattern.
    pub fn flush(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.members.iter_mut().for_each(|member| member.flush(&mut sink));
    }

    /// [`Matcher::finish`](cep_runtime::Matcher::finish) for each pattern, later ones too.
    pub fn finish(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.is_finished = true;
        self.members.iter_mut().for_each(|member| member.finish(&mut sink));
    }

    /// [`Matcher::end_log`](cep_runtime::Matcher::end_log) for each pattern, later ones too.
    pub fn end_log(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.is_finished = true;
        self.members.iter_mut().for_each(|member| member.end_log(&mut sink));
    }

    /// A pattern's counts, since it was added or last changed.
    ///
    /// # Errors
    ///
    /// If there is no such pattern.
    pub fn stats(&self, pattern: &str) -> Result<Stats, Error> {
        Ok(self.members[self.position(pattern)?].matcher.stats())
    }

    /// No match or timeout of the patterns now in the set will have a time before this.
    pub fn output_watermark(&self) -> Timestamp {
        let each = self.members.iter().map(|member| member.matcher.output_watermark());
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
        let position = self.position(pattern)?;
        let matcher = &mut self.members[position].matcher;
        let has_begun = matcher.stats().events > 0;
        matcher.params_mut().set_param(param, value.into(), has_begun)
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
        Ok(TableMut::new(&mut self.loader.tables[position], &mut self.members))
    }

    pub(crate) fn position(&self, pattern: &str) -> Result<usize, Error> {
        self.patterns()
            .position(|name| name == pattern)
            .ok_or_else(|| Error::unknown("pattern", pattern, self.patterns()))
    }
}

/// For the command and the tests of this project. These may change in any release.
#[doc(hidden)]
impl PatternSet {
    pub fn __reject_odd_leaps(&mut self, mut sink: impl FnMut(&str, Output<'_>)) {
        self.members.iter_mut().for_each(|member| member.reject_odd_leap(&mut sink));
    }

    /// For the pattern at this position, as if events up to `newest` had come.
    pub fn __pass_time(
        &mut self,
        pattern: usize,
        newest: Timestamp,
        mut sink: impl FnMut(&str, Output<'_>),
    ) {
        let member = &mut self.members[pattern];
        member.advance_as_needed(newest - member.matcher.__out_of_order(), &mut sink);
    }

    /// Starts each pattern anew under one of the plans that can take it, counting round. Gives the
    /// most plans that a pattern has.
    pub fn __use_plan(&mut self, number: usize) -> usize {
        let counts = self.members.iter_mut().map(|member| {
            let pattern = member.matcher.__pattern();
            let mut plans = Plan::alternatives(pattern.schema(), pattern.model());
            let count = plans.len();
            *member = member.replanned(plans.swap_remove(number % count), &self.settings);
            count
        });
        counts.max().unwrap_or(0)
    }

    pub fn __check_invariants(&self) {
        self.members.iter().for_each(|member| member.matcher.__check_invariants());
    }
}

impl Default for PatternSet {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PatternSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.members.iter().map(|it| (&it.name, it.matcher.stats()))).finish()
    }
}
