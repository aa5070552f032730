//! Patterns that take the records of one event in the same order, and the patterns that those feed.

use std::cmp::Ordering;
use std::collections::HashMap;

use cep_dsl::internal::model::{Id, Time};
use cep_dsl::internal::plan::{self, Dispatch, Probe, SetRule};
use cep_runtime::__private::Assignment;
use cep_runtime::__private::prelude::{Saved, Timed};
use cep_runtime::__private::set::{
    AnyRule, Call, Copies, Dealing, Index, Interest, Memo, Rule, RuleSet, SetEngine, Status,
    Timing, Trigger,
};
use cep_runtime::{ParamError, Rejection, Rules, Storage, TimeDelta, Timestamp};

use super::member::{Fed, Links, Member, Order, Relay, Sink};
use crate::declaration::Declaration;
use crate::layout::variants_of;
use crate::machine::Interpreter;
use crate::output::{Output, RuleOutput};
use crate::row::Column;
use crate::{EventType, Record};

pub(crate) struct Group {
    /// In the order of their turns.
    pub(super) members: Vec<Member>,
    pub(crate) event: Declaration,
    pub(super) order: Order,
    /// A member without a source.
    leader: usize,
    timing: Timing,
    /// For each variant, what the index asks of it. A probe without a column is of the variant itself.
    probes: Vec<Vec<(usize, Option<Column>)>>,
    pub(super) dealer: Copies<Record>,
    emitted: Vec<(usize, Record)>,
}

impl Group {
    /// One of the members has no source, and feeds the others.
    pub(super) fn new(members: Vec<Member>, reports_timeouts: bool) -> Self {
        let root = members.iter().find(|it| it.source.is_none()).expect("one has no source");
        let (event, order) = (root.event.clone(), root.order(reports_timeouts));
        let (probes, dealer, emitted) = Default::default();
        let timing = root.pattern().__timing();
        let mut group = Self { members, event, order, leader: 0, timing, probes, dealer, emitted };
        group.link();
        group
    }

    pub(crate) fn members(&self) -> &[Member] {
        &self.members
    }

    /// The record that can still be taken back.
    pub(crate) fn first(&self) -> Option<&Record> {
        self.dealer.first()
    }

    pub(super) fn is_in_processing_time(&self) -> bool {
        self.order.time == Time::Processing
    }

    /// Follows any change of the members.
    pub(super) fn link(&mut self) {
        self.members.sort_by_key(|member| member.turn);
        self.members.iter_mut().for_each(|member| member.links = Links::default());
        let places: HashMap<_, _> =
            self.members.iter().zip(0..).map(|(it, place)| (&it.name, place)).collect();
        let sources = Vec::from_iter(
            self.members.iter().map(|it| it.source.as_ref().map(|name| places[name])),
        );
        self.leader = sources.iter().position(Option::is_none).unwrap_or(0);
        for (member, source) in sources.into_iter().enumerate() {
            let own = &mut self.members[member];
            own.links.source = source;
            if let Some(source) = source {
                let fed = Fed {
                    member,
                    event: EventType::new(&own.event, None),
                    is_on_timeout: own.is_on_timeout(),
                    tap: own.tap.clone(),
                };
                self.members[source].links.fed.push(fed);
            }
        }
    }

    /// Gives the index of the first member that is new or has moved.
    pub(super) fn add(&mut self, mut members: Vec<Member>) -> usize {
        let (known, last) = (self.members.len(), self.members.last().map(|it| it.turn));
        // Adding patterns one by one has to take linear time.
        let keeps_links =
            matches!(&members[..], [only] if only.source.is_none() && Some(only.turn) > last);
        self.members.append(&mut members);
        if keeps_links {
            return known;
        }
        self.link();
        0
    }

    pub(super) fn root_of(&self, member: usize) -> usize {
        self.members[member].links.source.map_or(member, |source| self.root_of(source))
    }

    /// Takes out a member and all that it feeds.
    pub(super) fn take_tree(&mut self, top: usize) -> Vec<Member> {
        let above = |member| {
            std::iter::successors(Some(member), |&it: &usize| self.members[it].links.source)
        };
        let mut is_below =
            Vec::from_iter((0..self.members.len()).map(|it| above(it).any(|it| it == top)))
                .into_iter();
        let tree = self.members.extract_if(.., |_| is_below.next() == Some(true)).collect();
        self.link();
        tree
    }

    #[inline(always)]
    pub(super) fn drive<T>(
        &mut self,
        member: usize,
        sink: &mut Sink<'_>,
        drive: impl FnOnce(&mut Rule<Interpreter>, &mut Relay<'_>) -> T,
    ) -> T {
        let result = self.members[member].drive(&mut self.emitted, sink, drive);
        if !self.emitted.is_empty() {
            self.emitted
                .drain(..)
                .for_each(|(fed, record)| self.members[fed].rule.inbox.push(record));
        }
        result
    }

    /// Reports something about a record for each pattern that it would have been given to.
    pub(super) fn report_for_each(
        &self,
        sink: &mut Sink<'_>,
        output: impl Fn() -> Output<'static>,
    ) {
        let roots = self.members.iter().filter(|member| member.source.is_none());
        roots.for_each(|member| sink(RuleOutput { rule: &member.name, output: output() }));
    }

    #[inline(always)]
    fn leader(&self) -> &Interpreter {
        self.members[self.leader].pattern()
    }
}

pub(super) fn planned<'a>(member: &'a Member, source: Option<usize>) -> SetRule<'a> {
    let pattern = member.pattern();
    SetRule { schema: pattern.schema(), pattern: pattern.model(), plan: pattern.plan(), source }
}

fn trigger<'a>(dispatch: &Dispatch, planned: &'a plan::Trigger) -> Trigger<'a> {
    let probe = dispatch.probe_of(planned);
    match planned {
        &plan::Trigger::Between(_, least, most) => Trigger::Between(probe, least, most),
        &plan::Trigger::BetweenFloats(_, least, most) => {
            Trigger::BetweenFloats(probe, f64::from_bits(least), f64::from_bits(most))
        }
        plan::Trigger::Equals(_, text) => Trigger::Equals(probe, text),
        plan::Trigger::Contains(_, text, ties) => Trigger::Contains(probe, text, *ties),
    }
}

impl Rules for Group {
    type Event = Record;
    type Output<'a> = RuleOutput<'a>;
    type Key<'a> = ();
    type Engine<S: Storage> = SetEngine<Self>;

    fn __assign(&mut self, assignment: Assignment<'_>) -> Result<(), ParamError> {
        Err(assignment.unknown())
    }

    fn __initial() -> Self {
        unreachable!("a group is made of its members")
    }

    #[inline(always)]
    fn __timing(&self) -> Timing {
        self.timing
    }

    #[inline(always)]
    fn __time(&self, record: &Record) -> Option<Timestamp> {
        self.leader().time(record)
    }

    #[inline]
    fn __tie_order(&self, one: &Record, other: &Record) -> Ordering {
        self.leader().tie_order(one, other)
    }

    fn __save_shared_key(&self, _: &Record, _: impl FnMut(Saved<'_>)) {}
}

impl RuleSet for Group {
    fn rule_count(&self) -> usize {
        self.members.len()
    }

    fn any_rule(&self, rule: usize) -> &dyn AnyRule {
        &self.members[rule].rule
    }

    fn any_rule_mut(&mut self, rule: usize) -> &mut dyn AnyRule {
        &mut self.members[rule].rule
    }

    fn source_of(&self, rule: usize) -> Option<usize> {
        self.members[rule].links.source
    }

    fn is_on_timeout(&self, rule: usize) -> bool {
        self.members[rule].is_on_timeout()
    }

    fn indexes(&mut self) -> Vec<Index> {
        let dispatch = Dispatch::new(&Vec::from_iter(
            self.members.iter().map(|it| planned(it, it.links.source)),
        ));
        let (declaration, event) = (&self.event, self.event.event());
        let probes_of = |variant: Option<cep_dsl::internal::model::VariantId>| {
            let (ids, fields) =
                (event.fields_of(variant), declaration.fields(variant.map_or(0, Id::index)));
            let column = |probe| match probe {
                Probe::Variant => Some(None),
                Probe::Field(id) => {
                    Some(Some(fields[ids.iter().position(|it| it.0 == id)?].column.clone()))
                }
            };
            dispatch
                .probes
                .iter()
                .enumerate()
                .filter_map(|(number, &probe)| Some((number, column(probe)?)))
                .collect()
        };
        self.probes = variants_of(event).map(probes_of).collect();

        let triggers = Vec::from_iter(dispatch.interests.iter().map(|interest| {
            // An observer is to hear of every record.
            let is_indexed = self.members[interest.rule].pattern().observer.is_none();
            let planned = interest.triggers.as_ref().filter(|_| is_indexed)?;
            Some(Vec::from_iter(planned.iter().map(|it| trigger(&dispatch, it))))
        }));
        let interests = dispatch.interests.iter().zip(&triggers).map(|(it, triggers)| Interest {
            rule: it.rule,
            triggers: triggers.as_deref(),
            is_watchful: it.is_watchful,
        });
        vec![Index::new(&Vec::from_iter(interests))]
    }

    fn costly_tests(&self) -> usize {
        self.members.iter().map(|member| member.pattern().costly_tests).sum()
    }

    #[inline(always)]
    fn type_of(&self, _: &Record) -> usize {
        0
    }

    #[inline(always)]
    fn probe(&self, record: &Record, mut visit: impl FnMut(usize, Saved<'_>)) {
        let variant = record.event_type().variant.unwrap_or(0);
        for (probe, column) in &self.probes[usize::from(variant)] {
            visit(
                *probe,
                column.as_ref().map_or(variant.into(), |it| it.value(record.row()).saved()),
            );
        }
    }

    #[inline(always)]
    fn hand(&mut self, record: Record, dealing: Dealing) {
        self.dealer.hand(record, dealing);
    }

    #[inline(always)]
    fn offer(
        &mut self,
        rule: usize,
        time: Timestamp,
        memo: Option<&mut Memo>,
        sink: &mut Sink<'_>,
    ) -> bool {
        let record = self.dealer.deal(memo.is_some());
        self.drive(rule, sink, |rule, mut relay| rule.offer(record, time, memo, &mut relay))
    }

    #[inline]
    fn end_deal(&mut self, _: usize) {
        self.dealer.end_deal();
    }

    fn take_first(&mut self) -> Option<Record> {
        self.dealer.take_first()
    }

    fn call(&mut self, rule: usize, call: Call, sink: &mut Sink<'_>) -> Status {
        match self.source_of(rule) {
            None => self.drive(rule, sink, |rule, mut relay| rule.call(call, &mut relay)),
            Some(_) => self.drive(rule, sink, |rule, mut relay| rule.call_fed(call, &mut relay)),
        }
    }

    fn refuse(&self, record: Record, why: Option<Rejection>, sink: &mut Sink<'_>) {
        self.report_for_each(sink, || Output::refused(record.clone(), why));
    }

    fn awaits(&self, record: &Record, pause: TimeDelta) -> bool {
        self.members.iter().any(|it| it.source.is_none() && it.rule.awaits(record, pause))
    }
}
