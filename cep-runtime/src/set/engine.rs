//! Taking each event and each deadline to the rules that it concerns.

use alloc::vec;
use alloc::vec::Vec;

use super::agenda::Agenda;
use super::index::{Index, Turns};
use super::{Call, Dealing, Memo, RuleSet, SetSink, Status, Streaming};
use crate::output::Rejection;
use crate::rules::{Matching, Setup};
use crate::stats::Stats;
use crate::strategy::Ending;
use crate::time::{TimeDelta, Timestamp};

pub struct SetEngine<R> {
    rules: R,
    setup: Setup,
    indexes: Vec<Index>,
    schedule: Schedule,
    memo: Memo,
    scratch: Vec<u32>,
    /// Whether the rules have changed since all the above was worked out.
    is_stale: bool,
    /// Whether the next event is the stream's first.
    wants_first: bool,
    /// The events that no rule was offered.
    rejected: u64,
}

/// A *root* is a rule on the set's own events. Its times also stand for the rules that it feeds.
struct Schedule {
    due: Agenda,
    held: Agenda,
    roles: Vec<Role>,
    /// The watchful rules that have got their first run or lost their last.
    changed: Vec<u32>,
}

#[derive(Clone, Default)]
struct Role {
    /// The rules on its `emit`s.
    fed: Vec<usize>,
    /// For a watchful rule: its type of event, and whether it has a run.
    watch: Option<(usize, bool)>,
}

impl Schedule {
    fn new(rules: usize) -> Self {
        let roles = vec![Role::default(); rules];
        Self { due: Agenda::new(rules), held: Agenda::new(rules), roles, changed: Vec::new() }
    }

    /// Follows each turn of a root.
    #[inline(always)]
    fn note<R: RuleSet>(
        &mut self,
        rules: &mut R,
        root: usize,
        (mut status, call): (Status, Call),
        sink: &mut SetSink<'_, R>,
    ) {
        let role = &mut self.roles[root];
        if let Some((_, had_runs)) = &mut role.watch
            && core::mem::replace(had_runs, status.has_runs) != status.has_runs
        {
            self.changed.push(root as u32);
        }
        if !role.fed.is_empty() {
            status = self.feed(rules, root, (status, call), sink);
        }
        self.due.set(root, status.due);
        self.held.set(root, status.held);
    }

    #[inline(never)]
    fn follow_offer<R: RuleSet>(
        &mut self,
        rules: &mut R,
        root: usize,
        time: Timestamp,
        sink: &mut SetSink<'_, R>,
    ) {
        let status = rules.any_rule(root).status();
        self.note(rules, root, (status, Call::AdvanceTo(time)), sink);
    }

    /// Lets the rules on a rule's `emit`s follow it as far as its outputs are complete.
    fn feed<R: RuleSet>(
        &self,
        rules: &mut R,
        rule: usize,
        (own, call): (Status, Call),
        sink: &mut SetSink<'_, R>,
    ) -> Status {
        let call = match call {
            Call::AdvanceTo(time) => Call::AdvanceTo(time.min(own.held)),
            end => end,
        };
        self.roles[rule].fed.iter().fold(own, |all, &fed| {
            let status = rules.call(fed, call, sink);
            joined(all, own, self.feed(rules, fed, (status, call), sink))
        })
    }

    fn status(&self, rules: &impl RuleSet, rule: usize) -> Status {
        let own = rules.any_rule(rule).status();
        self.roles[rule].fed.iter().fold(own, |all, &fed| joined(all, own, self.status(rules, fed)))
    }
}

/// What is due after a match that the source holds has to wait for the source's next turn.
fn joined(all: Status, source: Status, fed: Status) -> Status {
    let due = if fed.due <= source.held { all.due.min(fed.due) } else { all.due };
    Status { due, held: all.held.min(fed.held), ..all }
}

impl<R: RuleSet> SetEngine<R> {
    /// To add, remove or replace rules. The work that follows from it is put off until it is needed.
    pub fn change_rules(&mut self) -> &mut R {
        self.is_stale = true;
        &mut self.rules
    }

    #[inline(always)]
    fn refresh(&mut self) {
        if self.is_stale {
            self.rebuild();
        }
    }

    #[cold]
    fn rebuild(&mut self) {
        let rules = &mut self.rules;
        self.indexes = rules.indexes();
        let count = rules.rule_count();
        let mut schedule = Schedule::new(count);
        for rule in 0..count {
            rules.any_rule_mut(rule).set_up(self.setup);
        }
        for fed in 0..count {
            let (Some(source), is_on_timeout) = (rules.source_of(fed), rules.is_on_timeout(fed))
            else {
                continue;
            };
            rules.any_rule_mut(source).feed_another(is_on_timeout);
            schedule.roles[source].fed.push(fed);
        }
        for (ty, index) in self.indexes.iter().enumerate() {
            for &rule in &index.watchful {
                let has_runs = rules.any_rule(rule as usize).status().has_runs;
                schedule.roles[rule as usize].watch = Some((ty, has_runs));
                schedule.changed.push(rule);
            }
        }
        for root in (0..count).filter(|&rule| rules.source_of(rule).is_none()) {
            let status = schedule.status(rules, root);
            schedule.due.set(root, status.due);
            schedule.held.set(root, status.held);
        }
        self.indexes.iter_mut().for_each(|it| it.attentive.reserve(it.watchful.len()));
        self.scratch.reserve(2 * count);
        (self.schedule, self.memo, self.is_stale) =
            (schedule, Memo::new(rules.costly_tests()), false);
        self.update_attention();
    }

    fn update_attention(&mut self) {
        for rule in self.schedule.changed.drain(..) {
            let Some((ty, has_runs)) = self.schedule.roles[rule as usize].watch else { continue };
            let attentive = &mut self.indexes[ty].attentive;
            match (attentive.binary_search(&rule), has_runs) {
                (Err(place), true) => attentive.insert(place, rule),
                (Ok(place), false) => drop(attentive.remove(place)),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn call_root(&mut self, root: usize, call: Call, sink: &mut SetSink<'_, R>) {
        let status = self.rules.call(root, call, sink);
        self.schedule.note(&mut self.rules, root, (status, call), sink);
    }

    #[inline(never)]
    fn meet_deadlines(&mut self, time: Timestamp, sink: &mut SetSink<'_, R>) {
        // At the very end of time, even a rule that waits for nothing would seem to be due.
        let (mut from, until) = (0, time.min(Timestamp::MAX - TimeDelta::from_nanos(1)));
        while let Some(root) = self.schedule.due.next_due(from, until) {
            self.call_root(root, Call::AdvanceTo(time), sink);
            from = root + 1;
        }
        if !self.schedule.changed.is_empty() {
            self.update_attention();
        }
    }

    #[inline]
    fn deal(&mut self, event: R::Event, time: Timestamp, sink: &mut SetSink<'_, R>) {
        let Self { rules, schedule, memo, .. } = self;
        let ty = rules.type_of(&event);
        let (index, mut turns) = (&self.indexes[ty], Turns::new(&mut self.scratch));
        rules.probe(&event, |probe, value| index.look_up(probe, value, &mut turns));
        turns.add(&index.attentive);
        match turns.in_order() {
            [] if !self.wants_first => return,
            &[only] if !self.wants_first => {
                rules.hand(event, Dealing::Alone);
                if !rules.offer(only as usize, time, None, sink) {
                    return;
                }
                schedule.follow_offer(rules, only as usize, time, sink);
            }
            several => {
                let is_first = core::mem::take(&mut self.wants_first);
                rules.hand(event, if is_first { Dealing::First } else { Dealing::Shared });
                memo.next_event();
                for &rule in several {
                    if rules.offer(rule as usize, time, Some(memo), sink) {
                        schedule.follow_offer(rules, rule as usize, time, sink);
                    }
                }
                rules.end_deal(ty);
            }
        }
        if !self.schedule.changed.is_empty() {
            self.update_attention();
        }
    }

    /// Lets every rule take in its inbox, after something outside the engine has filled it.
    pub fn settle(&mut self, now: Timestamp, sink: &mut SetSink<'_, R>) {
        self.call_each_root(Call::AdvanceTo(now), sink);
    }

    fn call_each_root(&mut self, call: Call, sink: &mut SetSink<'_, R>) {
        self.refresh();
        for rule in 0..self.rules.rule_count() {
            if self.rules.source_of(rule).is_none() {
                self.call_root(rule, call, sink);
            }
        }
        self.update_attention();
    }

    fn each_rule(&self) -> impl Iterator<Item = &dyn super::AnyRule> {
        (0..self.rules.rule_count()).map(|rule| self.rules.any_rule(rule))
    }

    /// No deadline of this rule, or of one that feeds it, is earlier than this.
    pub fn next_deadline_of(&self, rule: usize) -> Timestamp {
        let chain = core::iter::successors(Some(rule), |&rule| self.rules.source_of(rule));
        chain.map(|rule| self.rules.any_rule(rule).next_deadline()).fold(Timestamp::MAX, Ord::min)
    }

    /// `whole` has the counts of the events that this rule has been in the set for.
    pub fn stats_of(&self, rule: usize, whole: Stats) -> Stats {
        let own = self.rules.any_rule(rule).stats();
        if self.rules.source_of(rule).is_some() {
            return own;
        }
        let Stats { events, buffered, late, watermark, .. } = whole;
        let rejected = whole.rejected + own.rejected;
        let processed = events.saturating_sub(buffered + late + rejected);
        Stats { events, processed, buffered, late, rejected, watermark, ..own }
    }
}

impl<R: RuleSet> Matching<R> for SetEngine<R> {
    fn new(rules: R, setup: Setup) -> Self {
        let mut engine = Self {
            rules,
            setup,
            indexes: Vec::new(),
            schedule: Schedule::new(0),
            memo: Memo::EMPTY,
            scratch: Vec::new(),
            is_stale: true,
            wants_first: false,
            rejected: 0,
        };
        engine.rebuild();
        engine
    }

    #[inline(always)]
    fn rules(&self) -> &R {
        &self.rules
    }

    fn rules_mut(&mut self) -> &mut R {
        &mut self.rules
    }

    fn setup(&self) -> Setup {
        self.setup
    }

    #[inline]
    fn advance_to(&mut self, time: Timestamp, sink: &mut impl FnMut(R::Output<'_>)) {
        self.refresh();
        if time >= self.schedule.due.earliest() {
            self.meet_deadlines(time, sink);
        }
    }

    #[inline]
    fn offer(&mut self, event: R::Event, time: Timestamp, sink: &mut impl FnMut(R::Output<'_>)) {
        self.deal(event, time, sink);
    }

    fn due(&self) -> Timestamp {
        if self.is_stale {
            return self.each_rule().map(|rule| rule.status().due).fold(Timestamp::MAX, Ord::min);
        }
        self.schedule.due.earliest()
    }

    fn report_late(&mut self, event: R::Event, sink: &mut impl FnMut(R::Output<'_>)) {
        self.rules.refuse(event, None, sink);
    }

    fn reject(&mut self, event: R::Event, why: Rejection, sink: &mut impl FnMut(R::Output<'_>)) {
        self.rejected += 1;
        self.rules.refuse(event, Some(why), sink);
    }

    fn end_input(&mut self, ending: Ending, now: Timestamp, sink: &mut impl FnMut(R::Output<'_>)) {
        self.call_each_root(Call::End(ending, now), sink);
    }

    fn awaits(&self, event: &R::Event, pause: TimeDelta) -> bool {
        self.rules.awaits(event, pause)
    }

    fn expect_first(&mut self, event: R::Event, _: Option<Timestamp>) -> Option<R::Event> {
        self.wants_first = true;
        Some(event)
    }

    fn trust_first(&mut self) {
        self.wants_first = false;
        self.rules.take_first();
    }

    fn take_back_first(&mut self) -> Option<R::Event> {
        (0..self.rules.rule_count()).for_each(|rule| self.rules.any_rule_mut(rule).clear());
        self.wants_first = false;
        self.rebuild();
        self.rules.take_first()
    }

    #[inline]
    fn earliest_held(&self) -> Option<Timestamp> {
        let held = match self.is_stale {
            true => self.each_rule().map(|rule| rule.status().held).fold(Timestamp::MAX, Ord::min),
            false => self.schedule.held.earliest(),
        };
        (held < Timestamp::MAX).then_some(held)
    }

    fn count(&self, stats: &mut Stats) {
        stats.rejected += self.rejected;
        self.each_rule().for_each(|rule| stats.add_outputs(rule.stats()));
    }

    fn count_each(&self, whole: Stats, visit: &mut dyn FnMut(&str, Stats)) {
        self.each_rule()
            .enumerate()
            .for_each(|(rule, it)| visit(it.name(), self.stats_of(rule, whole)));
    }

    fn reserve(&mut self) {
        self.refresh();
        (0..self.rules.rule_count()).for_each(|rule| self.rules.any_rule_mut(rule).reserve());
    }

    fn check_invariants(&self) {
        self.each_rule().for_each(|rule| rule.check_invariants());
        let roots = (0..self.rules.rule_count()).filter(|&it| self.rules.source_of(it).is_none());
        for root in roots.filter(|_| !self.is_stale) {
            let due = self.schedule.status(&self.rules, root).due;
            assert_eq!(self.schedule.due.next_due(root, due), Some(root), "the agenda is not late");
        }
    }
}

impl<R: RuleSet> Streaming<R> for SetEngine<R> {
    fn rejected(&self) -> u64 {
        self.rejected
    }

    fn resume(&mut self, rejected: u64, first: Option<Option<R::Event>>) {
        (self.rejected, self.wants_first) = (rejected, matches!(first, Some(None)));
        if let Some(event) = first.flatten() {
            let ty = self.rules.type_of(&event);
            self.rules.hand(event, Dealing::First);
            self.rules.end_deal(ty);
        }
    }

    fn report_losses(&mut self, now: Timestamp, sink: &mut SetSink<'_, R>) {
        self.settle(now, sink);
    }
}
