//! One pattern of a set.

use std::sync::mpsc::Sender;

use cep_dsl::internal::model::{FieldId, Time};
use cep_dsl::internal::plan::Plan;
use cep_dsl::internal::vocabulary::Tie;
use cep_runtime::__private::set::{EventCounts, Rule};
use cep_runtime::TimeDelta;

use crate::declaration::Declaration;
use crate::machine::{Buffers, Interpreter};
use crate::output::{Output, RuleOutput};
use crate::record::Record;
use crate::{EventType, Value};

/// A trait object, so that the runtime is compiled once, in this crate.
pub(crate) type Sink<'s> = dyn FnMut(RuleOutput<'_>) + 's;

pub(crate) struct Member {
    pub(crate) name: String,
    /// Those that were added earlier have a lower one.
    pub(crate) turn: u64,
    pub(crate) event: Declaration,
    pub(crate) rule: Rule<Interpreter>,
    /// The pattern on whose `emit` it is.
    pub(crate) source: Option<String>,
    /// With those of its lane, these wrap round to the counts of the records that it has been given.
    pub(crate) counts: EventCounts,
    /// Gets a copy of each record that it is fed, before the sink gets the output that it is made of.
    pub(crate) tap: Option<Sender<Record>>,
    pub(super) links: Links,
    buffers: Buffers,
}

/// By the indices of members in their group.
#[derive(Default)]
pub(super) struct Links {
    pub(super) source: Option<usize>,
    pub(super) fed: Vec<Fed>,
}

pub(super) struct Fed {
    pub(super) member: usize,
    pub(super) event: EventType,
    pub(super) is_on_timeout: bool,
    pub(super) tap: Option<Sender<Record>>,
}

/// Patterns with the same one can share a watermark and a buffer.
#[derive(Clone, PartialEq)]
pub(super) struct Order {
    pub(super) time: Time,
    ties: Vec<Tie<FieldId>>,
    pub(super) out_of_order: TimeDelta,
    /// The command guesses the time of a quiet input for such a pattern. That may make a record late,
    /// which must not happen to the other patterns.
    reports_at_deadlines: bool,
}

/// The sink that a member gives its matcher.
pub(super) type Relay<'r> = dyn FnMut(cep_runtime::Output<'_, Interpreter>) + 'r;

impl Member {
    pub(crate) fn new(pattern: Interpreter, event: Declaration, turn: u64) -> Self {
        Self {
            name: pattern.model().header.name.text.clone(),
            source: pattern.feeder().map(|it| it.header.name.text.clone()),
            buffers: pattern.buffers(),
            rule: Rule::new(pattern),
            counts: EventCounts::default(),
            tap: None,
            links: Links::default(),
            event,
            turn,
        }
    }

    #[inline(always)]
    pub(crate) fn pattern(&self) -> &Interpreter {
        self.rule.pattern()
    }

    pub(crate) fn pattern_mut(&mut self) -> &mut Interpreter {
        self.rule.matcher.params_mut()
    }

    /// The same pattern, without the runs.
    pub(crate) fn anew(&self) -> Self {
        Self::new(self.pattern().anew(), self.event.clone(), self.turn)
    }

    /// The same, under another plan.
    pub(crate) fn replanned(&self, plan: Plan) -> Self {
        Self::new(self.pattern().replanned(plan), self.event.clone(), self.turn)
    }

    pub(super) fn is_on_timeout(&self) -> bool {
        self.pattern().event().emitter.is_some_and(|it| it.is_on_timeout)
    }

    pub(super) fn order(&self, reports_timeouts: bool) -> Order {
        let (model, plan) = (self.pattern().model(), self.pattern().plan());
        Order {
            time: model.settings.time,
            ties: model.settings.ties.clone(),
            out_of_order: TimeDelta::from_nanos(model.settings.out_of_order.0),
            reports_at_deadlines: reports_timeouts
                || model.timeout_emit.is_some()
                || plan.automaton.can_hold_end(),
        }
    }

    pub(crate) fn shares_time_with(&self, other: &Self) -> bool {
        let time = |member: &Self| member.pattern().model().settings.time;
        self.event == other.event && self.source == other.source && time(self) == time(other)
    }

    /// Lets `drive` call the rule. What that emits for other members goes to `emitted`.
    #[inline(always)]
    pub(super) fn drive<T>(
        &mut self,
        emitted: &mut Vec<(usize, Record)>,
        sink: &mut Sink<'_>,
        drive: impl FnOnce(&mut Rule<Interpreter>, &mut Relay<'_>) -> T,
    ) -> T {
        let Self { name, rule, links, buffers, .. } = self;
        drive(rule, &mut |output| {
            buffers.empty();
            let output = Output::new(output, buffers);
            emitted.extend(
                links.fed.iter().filter_map(|fed| Some((fed.member, fed.record(&output)?))),
            );
            sink(RuleOutput { rule: name, output })
        })
    }
}

impl Fed {
    fn record(&self, output: &Output<'_>) -> Option<Record> {
        let ((Output::Match(run), false) | (Output::Timeout(run), true)) =
            (output, self.is_on_timeout)
        else {
            return None;
        };
        let values = run.emit()?.map(|(_, value)| value).chain([Value::Timestamp(run.time())]);
        let record = self.event.record(values).expect("the event has the fields of the `emit`");
        self.tap.iter().for_each(|tap| drop(tap.send(record.clone())));
        Some(record)
    }
}
