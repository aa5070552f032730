//! A `ruleset` and a `PatternSet`.

use cep_dynamic::PatternSet;
use cep_runtime::Rules;
use cep_runtime::snapshot::Portable;

use super::processes::on_two_processes;
use super::workers::on_workers;
use super::*;
use crate::guard::{self, Guard, GuardEvent, assert_all_matches};

/// The workers take turns to send a second's events.
fn match_share<P: Rules<Event: Portable<P> + Send + Clone>>(
    worker: &mut Worker,
    builder: Builder<P>,
    convert: impl Fn(GuardEvent) -> P::Event,
    describe: fn(P::Output<'_>) -> Option<String>,
) -> Vec<String> {
    let (mut input, probe) = (InputHandle::new(), ProbeHandle::new());
    let seen = Rc::<RefCell<Vec<String>>>::default();
    worker.dataflow(|scope| {
        let seen = Rc::clone(&seen);
        MatchOperator::new(builder, TimeUnit::Seconds)
            .run_with(scope.input_from(&mut input), describe)
            .inspect(move |line| seen.borrow_mut().push(line.clone()))
            .probe_with(&probe);
    });
    for event in guard::events() {
        let second = guard::second_of(&event) as u64;
        input.advance_to(second);
        if second as usize % worker.peers() == worker.index() {
            input.send(convert(event));
        }
        worker.step();
    }
    drop(input);
    while !probe.done() {
        worker.step_or_park(None);
    }
    seen.take()
}

fn generated(worker: &mut Worker) -> Vec<String> {
    match_share::<Guard>(worker, Matcher::builder(), |event| event, guard::of_generated)
}

fn loaded(worker: &mut Worker) -> Vec<String> {
    let types = guard::loaded();
    let convert = |event| guard::record(&types, &event);
    match_share::<PatternSet>(worker, guard::loaded().into(), convert, guard::of_loaded)
}

#[track_caller]
fn assert_spread(shares: Vec<Vec<String>>) {
    for rule in ["Siege", "Unsettled"] {
        let busy = shares.iter().filter(|share| share.iter().any(|it| it.starts_with(rule)));
        assert!(busy.count() > 1, "{rule} ran on one worker");
    }
    assert_all_matches(shares.concat());
}

#[test]
fn workers_share_the_keys_of_a_set() {
    assert_spread(on_workers(3, generated));
    assert_spread(on_workers(3, loaded));
}

#[test]
fn processes_share_a_ruleset() {
    on_two_processes("sets::processes_share_a_ruleset", generated, assert_spread);
}

#[test]
fn processes_share_a_loaded_set() {
    on_two_processes("sets::processes_share_a_loaded_set", loaded, assert_spread);
}
