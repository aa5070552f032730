//! What a set hands to its sink.

use std::fmt;

use cep_runtime::__private::prelude::{Saved, Trace};
use cep_runtime::__private::{EventVisitor, Outline, Outlined};
use cep_runtime::{Limit, OutputKind, PartialRun, Rejection, Timestamp};

use crate::machine::{Buffers, Interpreter, View};
use crate::{Record, Value};

/// One result of a pattern in a [`PatternSet`](crate::PatternSet).
#[derive(Debug)]
#[non_exhaustive]
pub enum Output<'a> {
    /// A run completed.
    Match(Run<'a>),
    /// A run lost its last open waits to a deadline.
    Timeout(Run<'a>),
    /// A record came with a time below the pattern's watermark, and was not matched.
    Late(Record),
    /// A run was given up to stay within a limit.
    Dropped(Run<'a>, Limit),
    /// A record was refused, and was not matched.
    Rejected(Record, Rejection),
    /// A run was given up because its pattern was replaced or removed.
    Abandoned(Run<'a>),
    /// A record was lost to a window or to one of its keys, or the mute that it began was, to stay
    /// within a limit.
    Forgotten(&'a Record, Limit),
}

/// An output with the name of its pattern, as the matcher of a [`PatternSet`](crate::PatternSet) gives it.
#[derive(Debug)]
pub struct RuleOutput<'a> {
    /// It is empty for a record whose event no pattern is on.
    pub rule: &'a str,
    /// What the pattern reports.
    pub output: Output<'a>,
}

impl RuleOutput<'_> {
    fn subject(&self) -> (OutputKind, Result<&Run<'_>, &Record>) {
        match &self.output {
            Output::Match(run) => (OutputKind::Match, Ok(run)),
            Output::Timeout(run) => (OutputKind::Timeout, Ok(run)),
            Output::Dropped(run, _) => (OutputKind::Dropped, Ok(run)),
            Output::Abandoned(run) => (OutputKind::Abandoned, Ok(run)),
            Output::Late(record) => (OutputKind::Late, Err(record)),
            Output::Rejected(record, _) => (OutputKind::Rejected, Err(record)),
            Output::Forgotten(record, _) => (OutputKind::Forgotten, Err(record)),
        }
    }
}

#[doc(hidden)]
impl Outlined for RuleOutput<'_> {
    fn outline(&self) -> Outline<'_> {
        let (kind, subject) = self.subject();
        Outline { rule: Some(self.rule), kind, time: subject.ok().map(Run::time) }
    }

    fn save_key(&self, save: &mut dyn FnMut(Saved<'_>)) {
        self.subject().1.into_iter().for_each(|run| run.trace.save_key(save));
    }

    fn visit_events(&self, visit: &mut EventVisitor<'_>) {
        match self.subject().1 {
            Ok(run) => run.trace.visit_events(visit),
            Err(record) => visit("", None, record),
        }
    }
}

impl<'a> Output<'a> {
    /// Without a cause it is late.
    pub(crate) fn refused(record: Record, why: Option<Rejection>) -> Self {
        match why {
            Some(why) => Self::Rejected(record, why),
            None => Self::Late(record),
        }
    }

    pub(crate) fn new<'o: 'a>(
        output: cep_runtime::Output<'o, Interpreter>,
        buffers: &'a Buffers,
    ) -> Self {
        use cep_runtime::Output::*;
        let run = |trace, ending| Run { trace, ending, buffers };
        match output {
            Match(View(trace)) => Self::Match(run(trace, Ending::Match)),
            Timeout(View(trace)) => Self::Timeout(run(trace, Ending::Timeout)),
            Late(record) => Self::Late(record),
            Abandoned(View(trace)) => Self::Abandoned(run(trace, Ending::GivenUp)),
            Dropped(View(trace), limit) => Self::Dropped(run(trace, Ending::GivenUp), limit),
            Forgotten(record, limit) => Self::Forgotten(record, limit),
            Rejected(record, why) => Self::Rejected(record, why),
            _ => unreachable!("the runtime is pinned to this version"),
        }
    }
}

/// A match or a partial run. It borrows from the set for one call of the sink.
///
/// ```
/// use cep_dynamic::{Output, PatternSet, Value};
///
/// let mut rules = PatternSet::new();
/// rules.add(
///     "event Sale { shop: str, amount: i32, at: i64 }
///      pattern Pair on Sale { key shop; time at; begin sales{2}; emit { total: sum(sales.amount) }; }",
/// )?;
/// let sale = rules.event_type("Sale")?;
/// for amount in [3, 4] {
///     rules.push(sale.record(["north".into(), amount.into(), 0.into()])?, |_, output| {
///         let Output::Match(run) = output else { return };
///         assert!(run.key().eq([Value::Text("north")]));
///         assert!(run.emit().unwrap().eq([("total", Value::Int(7))]));
///     })?;
/// }
/// assert_eq!(rules.stats("Pair")?.matches, 1);
/// # Ok::<(), cep_dynamic::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub(crate) trace: Trace<'a, Interpreter>,
    ending: Ending,
    buffers: &'a Buffers,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Match,
    Timeout,
    GivenUp,
}

impl<'a> Run<'a> {
    /// Each record with the name of the stage that took it, in order.
    pub fn events(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&'a str, &'a Record)> + ExactSizeIterator + use<'a> {
        self.trace.events()
    }

    /// The names of the pattern's stages, but for negations, in the order in which they are written.
    pub fn stages(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.trace.pattern.stage_names.iter().map(String::as_str)
    }

    /// The records that the stage of this name took.
    pub fn stage<'b>(
        &self,
        name: &'b str,
    ) -> impl DoubleEndedIterator<Item = &'a Record> + use<'a, 'b> {
        self.events().filter(move |(stage, _)| *stage == name).map(|(_, record)| record)
    }

    /// The parts of the pattern's `key`, and then those of `by`.
    pub fn key(&self) -> impl ExactSizeIterator<Item = Value<'a>> + use<'a> {
        self.trace.pattern.key_values(
            self.trace.last_event(),
            self.trace.recent.route(),
            self.buffers,
        )
    }

    /// When the run completed, timed out or was given up.
    pub fn time(&self) -> Timestamp {
        self.trace.time()
    }

    /// Whether this very run has completed. A timeout may have, and was only waiting to grow longer.
    pub fn has_matched(&self) -> bool {
        View(self.trace).has_matched()
    }

    /// The names and values of `emit` for a match, or of `emit on timeout` for a timeout, if the pattern
    /// has that.
    pub fn emit(&self) -> Option<impl ExactSizeIterator<Item = (&'a str, Value<'a>)> + use<'a>> {
        Interpreter::emit(self.trace, self.ending == Ending::Match, self.buffers)
            .filter(|_| self.ending != Ending::GivenUp)
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.trace.fmt(f)
    }
}
