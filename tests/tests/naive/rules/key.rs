//! The runs of one key: `unless`, `having`, timeouts and "Skip strategies".

use super::evaluate::Scope;
use super::run::Run;
use super::{Rules, Taken, waits};
use crate::patterns::tree::{Millis, Skip};
use crate::script::{Event, Outcome, Report};

const MOST_RUNS: usize = 100;
/// Events in all runs and held matches together.
const MOST_TAKEN: usize = 2_000;

#[derive(Default)]
pub struct Key<'a> {
    pub runs: Vec<Run<'a>>,
    held: Vec<Match<'a>>,
    /// Counts its events and deadline instants.
    moment: usize,
    pub reports: Vec<Report>,
}

struct Match<'a> {
    events: Vec<Taken<'a>>,
    moment: usize,
    time: Millis,
}

impl<'a> Key<'a> {
    pub fn offer(&mut self, rules: Rules<'a>, event: &'a Event) {
        let scope = Scope { rules, run: &[], event };
        if rules.pattern.unless.as_ref().is_some_and(|unless| scope.holds(unless)) {
            self.runs.clear();
        } else {
            let mut empty = Run::new(Vec::new(), waits::at_the_start(&rules.pattern.nodes));
            let runs = self.runs.iter_mut().chain([&mut empty]);
            let new = Vec::from_iter(runs.flat_map(|run| run.offer(rules, event, self.moment)));
            self.runs.extend(new);
        }
        self.settle(rules, event.at);
    }

    /// Gives the last one met.
    pub fn meet_deadlines(&mut self, rules: Rules<'a>, up_to: Millis) -> Option<Millis> {
        let mut last = None;
        while let Some(time) = self.next_deadline(rules).filter(|&time| time <= up_to) {
            for run in &mut self.runs {
                run.reach(rules, time);
                if run.waits.is_empty() && !run.completed {
                    let outcome = Outcome::Timeout { has_matched: run.has_matched };
                    self.reports.push(report(outcome, &run.events, time));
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

    pub fn is_crowded(&self) -> bool {
        let (live, held) = (self.runs.iter(), self.held.iter());
        let lengths = live.map(|run| run.events.len()).chain(held.map(|found| found.events.len()));
        self.runs.len() > MOST_RUNS || lengths.sum::<usize>() > MOST_TAKEN
    }

    fn next_deadline(&self, rules: Rules) -> Option<Millis> {
        let earliest = |run: &Run| run.waits.iter().filter_map(|it| run.deadline(rules, it)).min();
        self.runs.iter().filter_map(earliest).min()
    }

    /// What follows each event and instant, when all runs have had their turn.
    fn settle(&mut self, rules: Rules<'a>, time: Millis) {
        let pattern = rules.pattern;
        for run in &mut self.runs {
            let scope = completed(rules, &run.events);
            if run.completed && pattern.having.as_ref().is_none_or(|having| scope.holds(having)) {
                run.has_matched = true;
                self.held.push(Match { events: run.events.clone(), moment: self.moment, time });
            }
            run.completed = false;
        }
        self.runs.retain(|run| !run.waits.is_empty());
        self.moment += 1;

        self.held.sort_by_cached_key(|found| {
            let events = found.events.iter().map(|taken| (taken.moment, Some(taken.stage)));
            let longer_first = [(usize::MAX, None)];
            (found.events[0].moment, found.moment, Vec::from_iter(events.chain(longer_first)))
        });
        while let Some(Match { events, .. }) = self.held.first() {
            let has_elder = self.runs.iter().any(|run| run.events[0].moment < events[0].moment);
            if has_elder && pattern.skip != Skip::None {
                break;
            }
            let Match { events, time, .. } = self.held.remove(0);
            let emit = pattern.emit.iter().map(|expr| completed(rules, &events).value(expr));
            self.reports.push(report(Outcome::Match { emit: emit.collect() }, &events, time));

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
}

/// What `having` and `emit` read.
fn completed<'a>(rules: Rules<'a>, run: &'a [Taken<'a>]) -> Scope<'a> {
    Scope { rules, run, event: run.last().unwrap().event }
}

fn report(outcome: Outcome, events: &[Taken], time: Millis) -> Report {
    let events = events.iter().map(|taken| (taken.stage.to_string(), taken.event.id)).collect();
    Report { outcome, events, time }
}
