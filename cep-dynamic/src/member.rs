//! One pattern of a set, with its matcher.

use cep_dsl::internal::model::Time;
use cep_dsl::internal::plan::Plan;
use cep_runtime::{Builder, Clock, Matcher, Pooled, Rejection, Timestamp};

use crate::declaration::Declaration;
use crate::machine::{Buffers, Interpreter};
use crate::output::Output;
use crate::record::Record;

/// A trait object, so that the runtime is compiled once, in this crate.
pub(crate) type Sink<'s> = dyn FnMut(&str, Output<'_>) + 's;

/// The set reads its clock and moves processing time on with `advance_to`.
pub(crate) struct Stopped;

impl Clock for Stopped {
    fn now(&mut self) -> Timestamp {
        Timestamp::MIN
    }
}

pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) event: Declaration,
    pub(crate) matcher: Matcher<Interpreter, Pooled, Stopped>,
    pub(crate) is_in_processing_time: bool,
    buffers: Buffers,
}

fn relay<'a>(
    name: &'a str,
    buffers: &'a mut Buffers,
    sink: &'a mut Sink<'_>,
) -> impl FnMut(cep_runtime::Output<'_, Interpreter>) + 'a {
    move |output| {
        buffers.empty();
        sink(name, Output::new(output, buffers))
    }
}

impl Member {
    pub(crate) fn new<T>(pattern: Interpreter, event: Declaration, settings: &Builder<T>) -> Self {
        Self {
            name: pattern.model().header.name.text.clone(),
            is_in_processing_time: matches!(pattern.model().settings.time, Time::Processing),
            buffers: pattern.buffers(),
            matcher: settings.__build_for(pattern, Stopped),
            event,
        }
    }

    /// The same pattern under another plan, without the runs.
    pub(crate) fn replanned<T>(&self, plan: Plan, settings: &Builder<T>) -> Self {
        Self::new(self.matcher.__pattern().replanned(plan), self.event.clone(), settings)
    }

    /// Brings a new matcher, which has nothing to report, to where the set is.
    pub(crate) fn catch_up(&mut self, time: Timestamp, is_finished: bool) {
        self.advance_to(time, &mut |_, _| {});
        if is_finished {
            self.finish(&mut |_, _| {});
        }
    }

    pub(crate) fn push(&mut self, record: Record, clock: &mut dyn Clock, sink: &mut Sink<'_>) {
        if self.is_in_processing_time {
            self.advance_to(clock.now(), sink);
        }
        self.matcher.push(record, relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn advance_to(&mut self, time: Timestamp, sink: &mut Sink<'_>) {
        self.matcher.advance_to(time, relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn flush(&mut self, sink: &mut Sink<'_>) {
        self.matcher.flush(relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn finish(&mut self, sink: &mut Sink<'_>) {
        self.matcher.finish(relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn end_log(&mut self, sink: &mut Sink<'_>) {
        self.matcher.end_log(relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn match_last_events(&mut self, sink: &mut Sink<'_>) {
        self.matcher.__match_last_events(relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn reject_odd_leap(&mut self, sink: &mut Sink<'_>) {
        self.matcher.__reject_odd_leap(relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn advance_as_needed(&mut self, until: Timestamp, sink: &mut Sink<'_>) {
        self.matcher.__advance_as_needed(until, relay(&self.name, &mut self.buffers, sink));
    }

    pub(crate) fn shares_time_with(&self, other: &Self) -> bool {
        let time = |member: &Self| member.matcher.__pattern().model().settings.time;
        self.event == other.event && time(self) == time(other)
    }

    /// Ends the pattern. A successor on the same time goes on from its watermark, with the records
    /// that were waiting for that. Otherwise those are matched here first.
    pub(crate) fn retire(mut self, successor: Option<&mut Self>, sink: &mut Sink<'_>) {
        let successor = successor.filter(|it| it.shares_time_with(&self));
        if successor.is_none() {
            self.flush(sink);
            if let Some(suspect) = self.matcher.__pop_buffered() {
                sink(&self.name, Output::Rejected(suspect, Rejection::TooFarAhead));
            }
        }
        self.matcher.__give_up_all(relay(&self.name, &mut self.buffers, &mut |name, output| {
            match output {
                Output::Dropped(run, _) => sink(name, Output::Abandoned(run)),
                other => sink(name, other),
            }
        }));
        if let Some(successor) = successor {
            successor.advance_to(self.matcher.output_watermark(), sink);
            while let Some(record) = self.matcher.__pop_buffered() {
                successor.push(record, &mut Stopped, sink);
            }
        }
    }
}
