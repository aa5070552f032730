//! One worker: when outputs go out, and at which times.

use std::time::Duration;

use timely::execute_directly;

use super::*;

fn describe(seen: Seen) -> Vec<String> {
    let line = |(time, output): (u64, OwnedOutput<Step>)| match output {
        OwnedOutput::Match(run) => format!("{time} match {}", run.events[0].1.kind),
        OwnedOutput::Timeout(run) => format!("{time} timeout {}", run.events[0].1.kind),
        OwnedOutput::Dropped(run, _) => format!("{time} dropped {}", run.events[0].1.kind),
        OwnedOutput::Late(step) => format!("{time} late {}", step.kind),
        OwnedOutput::Rejected(step, _) => format!("{time} rejected {}", step.kind),
        other => panic!("{other:?}"),
    };
    seen.into_iter().map(line).collect()
}

impl Flow {
    /// Moves the input on, and gives the new outputs and the output's frontier.
    fn advance(&mut self, worker: &mut Worker, time: u64) -> (Vec<String>, u64) {
        self.input.advance_to(time);
        for _ in 0..10 {
            worker.step();
        }
        (describe(self.seen.take()), self.probe.with_frontier(|frontier| frontier[0]))
    }
}

#[test]
fn the_frontier_alone_brings_a_timeout() {
    execute_directly(|worker| {
        let mut flow = Flow::new(worker, Matcher::<Held>::builder());
        flow.input.send(step("ada", 'a', 5));
        assert_eq!(flow.advance(worker, 64), (vec![], 64));
        assert_eq!(flow.advance(worker, 500), (vec!["65 timeout a".into()], 500));
    });
}

#[test]
fn a_held_match_holds_the_frontier() {
    execute_directly(|worker| {
        let mut flow = Flow::new(worker, Matcher::<Held>::builder());
        for (kind, at) in [('x', 1), ('a', 2), ('b', 3)] {
            flow.input.send(step("ada", kind, at));
        }
        assert_eq!(flow.advance(worker, 30), (vec![], 3));
        let (mut seen, frontier) = flow.advance(worker, 100);
        seen.sort();
        assert_eq!((seen, frontier), (vec!["3 match a".into(), "61 timeout x".into()], 100));
    });
}

#[test]
fn an_event_from_before_its_dataflow_time_is_late() {
    execute_directly(|worker| {
        let mut flow = Flow::new(worker, Matcher::<Any>::builder());
        flow.input.advance_to(10);
        flow.input.send(step("ada", 'a', 10));
        flow.input.send(step("ada", 'b', 9));
        assert_eq!(describe(flow.finish(worker)), ["10 late b", "10 match a"]);
    });
}

#[test]
fn a_large_epoch_needs_no_large_buffer() {
    execute_directly(|worker| {
        let mut flow = Flow::new(worker, Matcher::<Any>::builder().max_buffered(1));
        (0..1_000).rev().for_each(|at| flow.input.send(step("ada", 'a', at)));
        let expected: Vec<_> = (0..1_000).map(|at| format!("{at} match a")).collect();
        assert_eq!(describe(flow.finish(worker)), expected);
    });
}

#[test]
fn limits_and_wrong_dates_are_reported() {
    execute_directly(|worker| {
        let builder = Matcher::<Held>::builder().max_runs(1).max_jump(Duration::from_secs(600));
        let mut flow = Flow::new(worker, builder);
        for (user, kind, at) in [("a", 'a', 1), ("b", 'x', 2), ("c", 'c', 9_000)] {
            flow.input.send(step(user, kind, at));
        }
        let expected = ["2 dropped a", "2 rejected c", "62 timeout x"];
        assert_eq!(describe(flow.finish(worker)), expected);
    });
}

#[test]
fn processing_time_is_the_dataflow_time() {
    execute_directly(|worker| {
        let mut flow = Flow::new(worker, Matcher::<Arriving>::builder());
        for (time, user, kind) in [(10, "ada", 'a'), (20, "bob", 'a'), (75, "bob", 'b')] {
            flow.input.advance_to(time);
            flow.input.send(step(user, kind, 0));
        }
        assert_eq!(describe(flow.finish(worker)), ["70 timeout a", "75 match a"]);
    });
}

#[test]
fn times_are_in_the_unit_and_parameters_count() {
    use TimeUnit::*;
    let units = [(Milliseconds, 2_000), (Microseconds, 2_000_000), (Nanoseconds, 2_000_000_000)];
    for (unit, time) in units {
        execute_directly(move |worker| {
            let mut operator = MatchOperator::new(Matcher::<Any>::builder(), unit);
            operator.params_mut().set_unless('b');
            let mut flow = Flow::of(worker, operator);
            flow.input.advance_to(time);
            flow.input.send(step("ada", 'a', 2));
            flow.input.send(step("ada", 'b', 2));
            assert_eq!(describe(flow.finish(worker)), [format!("{time} match a")]);
        });
    }
}

#[test]
fn times_beyond_the_dataflow_saturate() {
    execute_directly(|worker| {
        let operator = MatchOperator::new(Matcher::<Any>::builder(), TimeUnit::Nanoseconds);
        let mut flow = Flow::of(worker, operator);
        flow.input.send(step("ada", 'a', i64::MAX));
        flow.input.send(step("ada", 'b', i64::MIN));
        let expected = ["0 late b".into(), format!("{} match a", u64::MAX)];
        assert_eq!(describe(flow.finish(worker)), expected);
    });
}
