//! Runs a pattern and records the story of one key.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use cep_dsl::internal::plan::Plan;
use cep_runtime::Timestamp;

use super::key_reader::KeyReader;
use super::recorder::Recorder;
use super::story::{EventNumber, Story};
use crate::declaration::Declaration;
use crate::{Error, Output, PatternSet, Record, Value};

pub struct Watch {
    set: PatternSet,
    event: Declaration,
    subject: Subject,
}

/// The pattern that the story is of.
struct Subject {
    name: String,
    recorder: Recorder,
    keys: KeyReader,
    /// The records that another pattern has emitted for it.
    fed: Receiver<Record>,
}

impl Watch {
    /// The set must not have been given a record yet.
    pub fn new(mut set: PatternSet, pattern: &str) -> Result<Self, Error> {
        let (old, recorder, (tap, fed)) =
            (set.member(pattern)?, Recorder::default(), mpsc::channel());
        // Only the general strategy has each run by itself, to be shown.
        let mut member =
            old.replanned(Plan::general(old.pattern().schema(), old.pattern().model()));
        member.pattern_mut().observer = Some(Arc::new(recorder.clone()));
        member.tap = Some(tap);
        let (event, place) = (member.event.clone(), set.place(pattern)?);
        set.lanes.swap(place, member);
        let keys = KeyReader::new(&set, pattern)?;
        Ok(Self { set, event, subject: Subject { name: pattern.to_owned(), recorder, keys, fed } })
    }

    /// Every record has to be pushed, since those of other keys move time on. `is_wanted` is asked
    /// about each key of each record that the pattern gets. Gives the record's number, if it is part
    /// of the story. `also` gets the outputs of all patterns and keys.
    pub fn push(
        &mut self,
        record: Record,
        mut is_wanted: impl FnMut(&[Value<'_>]) -> bool,
        also: impl FnMut(&str, &Output<'_>),
    ) -> Result<Option<EventNumber>, Error> {
        let number = match self.event == record.event_type().declaration {
            true => self.subject.admit(&record, &mut is_wanted),
            false => self.subject.recorder.journal().admit(&record, 0),
        };
        self.set.push(record, self.subject.sink(is_wanted, also))?;
        Ok(number)
    }

    /// Any call that moves time on, or changes a parameter or a table.
    pub(crate) fn call(
        &mut self,
        also: impl FnMut(&str, &Output<'_>),
        call: impl FnOnce(&mut PatternSet, &mut dyn FnMut(&str, Output<'_>)),
    ) {
        self.subject.recorder.journal().in_hand = None;
        call(&mut self.set, &mut self.subject.sink(|_| true, also));
    }

    /// The story so far, with what each live run waits for.
    pub(crate) fn break_off(&mut self) -> Story {
        let journal = &mut *self.subject.recorder.journal();
        journal.end_input();
        std::mem::take(journal).into_story()
    }

    pub fn set(&self) -> &PatternSet {
        &self.set
    }

    /// The runs of the story that have not ended.
    pub fn live_runs(&self) -> usize {
        self.subject.recorder.journal().live_runs()
    }

    /// Ends the input. The parts of [`PatternSet::finish`] are done one by one, to tell them apart.
    pub fn finish(
        &mut self,
        is_wanted: impl FnMut(&[Value<'_>]) -> bool,
        also: impl FnMut(&str, &Output<'_>),
    ) -> Story {
        let recorder = self.subject.recorder.clone();
        let mut sink = self.subject.sink(is_wanted, also);
        self.set.__match_last_events(&mut sink);
        self.set.advance_to(Timestamp::MAX, &mut sink);
        recorder.journal().end_input();
        self.set.finish(&mut sink);
        std::mem::take(&mut *recorder.journal()).into_story()
    }

    /// As [`PatternSet::end_log`].
    pub fn end_log(
        &mut self,
        is_wanted: impl FnMut(&[Value<'_>]) -> bool,
        also: impl FnMut(&str, &Output<'_>),
    ) -> Story {
        let recorder = self.subject.recorder.clone();
        let mut sink = self.subject.sink(is_wanted, also);
        self.set.__match_last_events(&mut sink);
        recorder.journal().end_input();
        self.set.end_log(&mut sink);
        std::mem::take(&mut *recorder.journal()).into_story()
    }
}

impl Subject {
    fn admit(
        &mut self,
        record: &Record,
        is_wanted: &mut impl FnMut(&[Value<'_>]) -> bool,
    ) -> Option<EventNumber> {
        let keys = self.keys.each(record);
        let routes =
            keys.fold(0, |routes, (route, key)| routes | u32::from(is_wanted(&key)) << route.0);
        self.recorder.journal().admit(record, routes)
    }

    fn sink(
        &mut self,
        mut is_wanted: impl FnMut(&[Value<'_>]) -> bool,
        mut also: impl FnMut(&str, &Output<'_>),
    ) -> impl FnMut(&str, Output<'_>) {
        move |name, output| {
            while let Ok(record) = self.fed.try_recv() {
                self.admit(&record, &mut is_wanted);
            }
            if name == self.name {
                self.recorder.output(&output);
            }
            also(name, &output);
        }
    }
}
