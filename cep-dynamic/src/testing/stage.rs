//! The patterns of a test in a set, taken through its steps.

use cep_dsl::internal::Program;
use cep_dsl::internal::model::{Expectation, Pattern, Step, Test};
use cep_runtime::__private::prelude::Timed as _;
use cep_runtime::__private::testing::{Driven, Failure, Judge, Outcome};

use super::data;
use crate::explain::{Story, Watch};
use crate::{Error, Output, PatternSet, Record, TimeDelta, Timestamp};

pub(super) struct Stage<'a> {
    program: &'a Program,
    test: &'a Test,
    rules: Rules,
    /// The step that gave each event of the story.
    origins: Vec<usize>,
    /// It is told once the input is finished.
    story: Option<Story>,
}

enum Rules {
    Plain(Box<PatternSet>),
    Watched(Box<Watch>),
}

/// As in a `ruleset`, all patterns wait as long as the most patient.
fn lag(program: &Program, running: &[usize]) -> TimeDelta {
    let each = running.iter().map(|&it| program.patterns[it].settings.out_of_order.0);
    TimeDelta::from_nanos(each.max().unwrap_or(0))
}

pub(super) fn empty_set(program: &Program, running: &[usize]) -> PatternSet {
    let lag = lag(program, running).to_duration().unwrap_or_default();
    let mut set = PatternSet::with_settings(PatternSet::settings().out_of_order(lag));
    set.set_clock(|| Timestamp::from_nanos(0));
    set
}

fn outcome(program: &Program, test: &Test, rule: &str, output: &Output<'_>) -> Option<Outcome> {
    let (Output::Match(run) | Output::Timeout(run)) = output else { return None };
    test.cast.judged.iter().find(|&&it| program.patterns[it].header.name.text == rule)?;
    let fields = run.emit().into_iter().flatten().map(|(name, value)| (name, value.to_string()));
    Some(Outcome::new(rule, matches!(output, Output::Timeout(_)), fields))
}

impl<'a> Stage<'a> {
    pub(super) fn new(
        program: &'a Program,
        test: &'a Test,
        set: PatternSet,
        watched: Option<&str>,
    ) -> Result<Self, Error> {
        let rules = match watched {
            Some(pattern) => Rules::Watched(Watch::new(set, pattern)?.into()),
            None => Rules::Plain(set.into()),
        };
        Ok(Self { program, test, rules, origins: Vec::new(), story: None })
    }

    /// `records` has one for each `given`.
    pub(super) fn perform(&mut self, records: &[Record]) -> Result<Result<(), Failure>, Error> {
        let (mut judge, mut records) = (Judge::default(), records.iter());
        for (index, step) in self.test.steps.iter().enumerate() {
            match &step.value {
                Step::Give(_) | Step::GiveMade(..) => {
                    let record = records.next().expect("each `given` has its record");
                    self.give(record, index, &mut judge)?;
                }
                Step::Expect(expectation) => {
                    let wanted = self.wanted(expectation)?;
                    if let Err(failure) = judge.expect(self, wanted) {
                        return Ok(Err(failure));
                    }
                }
                Step::Advance(length) => judge.advance(self, TimeDelta::from_nanos(length.0)),
                Step::Finish => judge.finish(self),
                change => {
                    let (program, mut result) = (self.program, Ok(()));
                    judge.step(None, self.call(|set, _| result = apply(program, change, set)));
                    result?;
                }
            }
        }
        Ok(judge.end(self))
    }

    /// Why a test that has passed may show less than it seems to.
    pub(super) fn oversight(mut self) -> Option<String> {
        let set = self.set();
        let late = set.patterns().filter_map(|it| Some(set.stats(it).ok()?.late)).max();
        if let Some(late @ 1..) = late {
            return Some(format!("{late} of its events came late, and no pattern saw them"));
        }
        let minds_time =
            |step: &Step| matches!(step, Step::Expect(_) | Step::Advance(_) | Step::Finish);
        let is_match_waiting = !self.test.steps.iter().any(|it| minds_time(&it.value))
            && self.finish().iter().any(Outcome::is_match);
        is_match_waiting
            .then(|| "a match only waits for time to pass; add `advance` or `finish`".into())
    }

    /// With the step of each of its events, and the count of those without a key.
    pub(super) fn into_story(self, pattern: &str) -> Result<(Story, Vec<usize>, u64), Error> {
        let Rules::Watched(mut watch) = self.rules else {
            unreachable!("only a watch has a story")
        };
        let keyless = watch.set().stats(pattern)?.keyless;
        Ok((self.story.unwrap_or_else(|| watch.break_off()), self.origins, keyless))
    }

    fn set(&self) -> &PatternSet {
        match &self.rules {
            Rules::Plain(set) => set,
            Rules::Watched(watch) => watch.set(),
        }
    }

    fn call(
        &mut self,
        call: impl FnOnce(&mut PatternSet, &mut dyn FnMut(&str, Output<'_>)),
    ) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let mut keep = |rule: &str, output: &Output<'_>| {
            outcomes.extend(outcome(self.program, self.test, rule, output))
        };
        match &mut self.rules {
            Rules::Plain(set) => call(set, &mut |rule, output| keep(rule, &output)),
            Rules::Watched(watch) => watch.call(keep, call),
        }
        outcomes
    }

    fn give(&mut self, record: &Record, step: usize, judge: &mut Judge) -> Result<(), Error> {
        let (program, test, mut outcomes) = (self.program, self.test, Vec::new());
        let mut keep =
            |rule: &str, output: &Output<'_>| outcomes.extend(outcome(program, test, rule, output));
        match &mut self.rules {
            Rules::Plain(set) => set.push(record.clone(), |rule, output| keep(rule, &output))?,
            Rules::Watched(watch) => {
                self.origins.extend(watch.push(record.clone(), |_| true, keep)?.map(|_| step))
            }
        }
        let running = test.cast.running.iter().map(|&it| &program.patterns[it]);
        let is_on_it = |it: &&Pattern| {
            program.schema.events[it.event].header.name.text == record.event_type().name()
        };
        let time = running
            .clone()
            .find(is_on_it)
            .and_then(|it| self.set().find(&it.header.name.text)?.pattern().time(record));
        let mut roots = running.filter(|it| program.schema.events[it.event].emitter.is_none());
        // In a `ruleset`, an event of any type moves time on for all rules.
        if let Some(time) = time.filter(|_| !roots.all(|it| is_on_it(&it))) {
            outcomes.extend(self.advance_to(time - lag(program, &test.cast.running)));
        }
        judge.step(time, outcomes);
        Ok(())
    }

    fn wanted(
        &self,
        Expectation { is_timeout, pattern, values }: &Expectation,
    ) -> Result<Outcome, Error> {
        let Some(pattern) = pattern.map(|it| &self.program.patterns[it]) else {
            return Ok(Outcome::of_any_rule(*is_timeout));
        };
        let fields = values.iter().map(|(index, datum)| {
            let entry =
                &pattern.emit_for(*is_timeout).expect("it has these fields").entries[*index];
            Ok((&entry.name.text[..], data::shown(&self.program.schema, datum, entry.value.ty)?))
        });
        Ok(Outcome::new(
            &pattern.header.name.text,
            *is_timeout,
            fields.collect::<Result<Vec<_>, Error>>()?,
        ))
    }
}

impl Driven for Stage<'_> {
    fn advance_to(&mut self, time: Timestamp) -> Vec<Outcome> {
        self.call(|set, sink| set.advance_to(time, sink))
    }

    fn flush(&mut self) -> Vec<Outcome> {
        self.call(|set, sink| set.flush(sink))
    }

    fn finish(&mut self) -> Vec<Outcome> {
        let Rules::Watched(watch) = &mut self.rules else {
            return self.call(|set, sink| set.finish(sink));
        };
        let mut outcomes = Vec::new();
        let keep = |rule: &str, output: &Output<'_>| {
            outcomes.extend(outcome(self.program, self.test, rule, output))
        };
        self.story = Some(watch.finish(|_| true, keep));
        outcomes
    }
}

/// Carries out a `set`.
fn apply(program: &Program, step: &Step, set: &mut PatternSet) -> Result<(), Error> {
    let schema = &program.schema;
    match step {
        Step::SetParam(values) => values.iter().try_for_each(|(index, param, datum)| {
            let (pattern, param) =
                (&program.patterns[*index], &program.patterns[*index].params[*param]);
            set.set_param(
                &pattern.header.name.text,
                &param.name.text,
                data::value(schema, datum, param.ty.scalar)?,
            )
        }),
        Step::SetTable { table, is_whole, rows } => {
            let lookup = &schema.lookups[*table];
            let mut table = set.table_mut(&lookup.header.name.text)?;
            if *is_whole {
                table.clear();
            }
            rows.iter().try_for_each(|(key, value)| {
                let key = data::value(schema, key, lookup.key)?;
                match value.as_ref().zip(lookup.value) {
                    Some((value, scalar)) => table.set(key, data::value(schema, value, scalar)?),
                    None => table.insert(key),
                }
                .map(drop)
            })
        }
        _ => unreachable!("it is a `set`"),
    }
}
