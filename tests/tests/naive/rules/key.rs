//! The runs of one key: `unless`, `having`, timeouts, "Skip strategies" and `mute`.

use super::evaluate::Scope;
use super::past::Past;
use super::routes::Visit;
use super::run::Run;
use super::{Rules, Taken, in_order, newest};
use crate::outputs::{Outcome, Report};
use crate::patterns::tree::{Choose, Expr, Millis, Skip, Value};

#[derive(Default)]
pub struct Key<'a> {
    pub parts: Vec<Value>,
    pub runs: Vec<Run<'a>>,
    past: Past<'a>,
    muted_until: Option<Millis>,
    /// How many matches were muted.
    pub muted: u64,
    held: Vec<Match<'a>>,
    /// Counts its events and deadline instants.
    moment: usize,
    pub reports: Vec<Report>,
    pub stand_ins: Vec<(String, String)>,
}

struct Match<'a> {
    events: Vec<Taken<'a>>,
    moment: usize,
    time: Millis,
    /// As it was when the run completed.
    emit: Vec<Value>,
    /// Under `choose preferred`, the least of these is preferred.
    turns: Vec<usize>,
}

impl<'a> Key<'a> {
    pub fn new(parts: Vec<Value>) -> Self {
        Self { parts, ..Self::default() }
    }

    pub fn offer(&mut self, rules: Rules<'a>, visit: &Visit<'a>) {
        let scope = Scope::of_condition(rules, &self.past, &[], visit.event);
        if rules.pattern.unless.as_ref().is_some_and(|unless| scope.holds(unless)) {
            self.runs.clear();
        } else {
            if let Some(until) = &rules.pattern.until
                && visit.routes.contains(&&until.by[..])
                && scope.holds(&until.condition)
            {
                self.runs.clear();
            }
            let mut empty = Run::empty(rules);
            let runs = self.runs.iter_mut().chain([&mut empty]);
            let new = Vec::from_iter(
                runs.flat_map(|run| run.offer(rules, &self.past, visit, self.moment)),
            );
            self.runs.extend(new);
        }
        self.past.add(rules, visit);
        self.settle(rules, visit.event.at);
    }

    /// Gives the last one met.
    pub fn meet_deadlines(&mut self, rules: Rules<'a>, up_to: Millis) -> Option<Millis> {
        let mut last = None;
        while let Some(time) = self.next_deadline(rules).filter(|&time| time <= up_to) {
            for run in &mut self.runs {
                run.reach(rules, time);
                if run.waits.is_empty() && !run.completed && !rules.pattern.is_preferred() {
                    let outcome = Outcome::Timeout { has_matched: run.has_matched };
                    let scope = Scope::of_result(rules, &self.past, &run.events, time);
                    let emit = values(scope, &rules.pattern.timeout_emit);
                    self.reports.push(report(outcome, &self.parts, &run.events, time, emit));
                }
            }
            self.settle(rules, time);
            last = Some(time);
        }
        last
    }

    pub fn end_input(&mut self, rules: Rules<'a>, time: Millis) {
        self.runs.iter_mut().for_each(Run::end_input);
        self.settle(rules, time);
    }

    /// The events in all runs and held matches together.
    pub fn taken(&self) -> usize {
        let (live, held) = (self.runs.iter(), self.held.iter());
        live.map(|run| run.events.len()).chain(held.map(|found| found.events.len())).sum()
    }

    /// Whether the key has reason to keep more than its runs.
    pub fn remembers(&self, rules: Rules, has_lag: bool, now: Millis) -> bool {
        !self.held.is_empty()
            || self.muted_until.is_some_and(|end| now < end)
            || self.past.is_needed(rules, has_lag, now)
    }

    fn next_deadline(&self, rules: Rules) -> Option<Millis> {
        let earliest = |run: &Run| run.waits.iter().filter_map(|it| run.deadline(rules, it)).min();
        self.runs.iter().filter_map(earliest).min()
    }

    /// What follows each event and instant, when all runs have had their turn.
    fn settle(&mut self, rules: Rules<'a>, time: Millis) {
        let pattern = rules.pattern;
        for run in &mut self.runs {
            let scope = Scope::of_result(rules, &self.past, &run.events, time);
            if run.completed && pattern.having.as_ref().is_none_or(|having| scope.holds(having)) {
                run.has_matched = true;
                let (events, emit) = (run.events.clone(), values(scope, &pattern.emit));
                let turns = [&run.turns[..], &[run.end_turn]].concat();
                self.held.push(Match { events, moment: self.moment, time, emit, turns });
            }
            run.completed = false;
        }
        match pattern.choose {
            Some(Choose::Preferred) => self.keep_preferred(),
            Some(Choose::Newest) => newest::keep_newest(&mut self.runs),
            None => {}
        }
        self.runs.retain(|run| !run.waits.is_empty());
        self.moment += 1;

        self.held.sort_by_cached_key(|found| {
            (found.events[0].moment, found.moment, in_order(&found.events))
        });
        let mut reported = None;
        while let Some(Match { events, .. }) = self.held.first() {
            // The runs that `choose preferred` has left from a match's first event are preferred to it.
            let bound = events[0].moment + usize::from(pattern.is_preferred());
            let has_elder = self.runs.iter().any(|run| run.events[0].moment < bound);
            if has_elder && pattern.skip != Skip::None {
                break;
            }
            let Match { events, time, emit, .. } = self.held.remove(0);
            let found = report(Outcome::Match, &self.parts, &events, time, emit);
            if self.mutes(rules, time) {
                self.muted += 1;
                // Without a skip strategy, matches that complete together go out in any order.
                let rival = reported.clone().filter(|_| pattern.skip == Skip::None);
                self.stand_ins.extend(rival.map(|rival| (found.to_string(), rival)));
            } else {
                reported = Some(found.to_string());
                self.reports.push(found);
            }

            let of = |stage| events.iter().filter(move |it| it.stage == stage).map(|it| it.moment);
            let first_kept = match pattern.skip {
                Skip::None => 0,
                Skip::ToNext => events[0].moment + 1,
                Skip::PastLast => events.last().unwrap().moment + 1,
                Skip::ToFirst(stage) => of(stage).min().unwrap_or(0),
                Skip::ToLast(stage) => of(stage).max().unwrap_or(0),
            };
            self.runs.retain(|run| run.events[0].moment >= first_kept);
            self.held.retain(|other| other.events[0].moment >= first_kept);
        }
    }

    /// Keeps the preferred match of each first event, and the waits that may yet give a better one.
    fn keep_preferred(&mut self) {
        self.held.sort_by_cached_key(|found| (found.events[0].moment, found.turns.clone()));
        self.held.dedup_by_key(|found| found.events[0].moment);
        for found in &self.held {
            for run in
                self.runs.iter_mut().filter(|run| run.events[0].moment == found.events[0].moment)
            {
                run.waits.retain(|wait| run.turns.iter().chain([&wait.turn]).lt(&found.turns));
            }
        }
    }

    /// Applies `mute` to a match whose turn has come. True if it is muted.
    fn mutes(&mut self, rules: Rules, completion: Millis) -> bool {
        let Some(mute) = &rules.pattern.mute else { return false };
        let is_muted = self.muted_until.is_some_and(|end| completion < end);
        if !is_muted || mute.renewed {
            self.muted_until = self.muted_until.max(Some(completion + rules.length(&mute.length)));
        }
        is_muted
    }
}

fn values(scope: Scope, emit: &[Expr]) -> Vec<Value> {
    emit.iter().map(|expr| scope.value(expr)).collect()
}

fn report(
    outcome: Outcome,
    key: &[Value],
    events: &[Taken],
    time: Millis,
    emit: Vec<Value>,
) -> Report {
    let events = events.iter().map(|taken| (taken.stage.to_string(), taken.event.id)).collect();
    Report { outcome, key: key.to_vec(), events, time, emit }
}
