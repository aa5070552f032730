//! Runs a pattern and records the story of one key.

use std::sync::Arc;

use cep_dsl::internal::plan::Plan;
use cep_runtime::Timestamp;

use super::key_reader::KeyReader;
use super::recorder::Recorder;
use super::story::{EventNumber, Story};
use crate::declaration::Declaration;
use crate::{Error, Output, PatternSet, Record, Value};

pub struct Watch {
    set: PatternSet,
    pattern: String,
    event: Declaration,
    recorder: Recorder,
    keys: KeyReader,
}

impl Watch {
    /// The set must not have been given a record yet.
    pub fn new(mut set: PatternSet, pattern: &str) -> Result<Self, Error> {
        let (old, recorder) = (set.member(pattern)?, Recorder::default());
        // Only the general strategy has each run by itself, to be shown.
        let mut member =
            old.replanned(Plan::general(old.pattern().schema(), old.pattern().model()));
        member.pattern_mut().observer = Some(Arc::new(recorder.clone()));
        let (event, place) = (member.event.clone(), set.place(pattern)?);
        set.lanes.swap(place, member);
        let keys = KeyReader::new(&set, pattern)?;
        Ok(Self { set, pattern: pattern.to_owned(), event, recorder, keys })
    }

    /// Every record has to be pushed, since those of other keys move time on. `is_wanted` is asked
    /// about each key of the record. Gives the record's number, if it is part of the story.
    /// `also` gets the outputs of all keys.
    pub fn push(
        &mut self,
        record: Record,
        mut is_wanted: impl FnMut(&[Value<'_>]) -> bool,
        also: impl FnMut(&Output<'_>),
    ) -> Result<Option<EventNumber>, Error> {
        let mut routes = 0;
        if self.event == record.event_type().declaration {
            for (route, key) in self.keys.each(&record) {
                routes |= u32::from(is_wanted(&key)) << route.0;
            }
        }
        let number = self.recorder.journal().admit(&record, routes);
        self.set.push(record, sink(&self.pattern, &self.recorder, also))?;
        Ok(number)
    }

    pub fn set(&self) -> &PatternSet {
        &self.set
    }

    /// The runs of the story that have not ended.
    pub fn live_runs(&self) -> usize {
        self.recorder.journal().live_runs()
    }

    /// Ends the input. The parts of [`PatternSet::finish`] are done one by one, to tell them apart.
    pub fn finish(mut self, also: impl FnMut(&Output<'_>)) -> Story {
        let mut sink = sink(&self.pattern, &self.recorder, also);
        self.set.__match_last_events(&mut sink);
        self.set.advance_to(Timestamp::MAX, &mut sink);
        self.recorder.journal().end_input();
        self.set.finish(&mut sink);
        std::mem::take(&mut *self.recorder.journal()).into_story()
    }

    /// As [`PatternSet::end_log`].
    pub fn end_log(mut self, also: impl FnMut(&Output<'_>)) -> Story {
        let mut sink = sink(&self.pattern, &self.recorder, also);
        self.set.__match_last_events(&mut sink);
        self.recorder.journal().end_input();
        self.set.end_log(&mut sink);
        std::mem::take(&mut *self.recorder.journal()).into_story()
    }
}

fn sink<'a>(
    pattern: &'a str,
    recorder: &'a Recorder,
    mut also: impl FnMut(&Output<'_>) + 'a,
) -> impl FnMut(&str, Output<'_>) + 'a {
    move |name, output| {
        if name == pattern {
            recorder.output(&output);
            also(&output);
        }
    }
}
