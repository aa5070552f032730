//! Several workers in one process.

use timely::Config;

use super::*;

pub fn on_workers<T: Send + 'static>(count: usize, work: fn(&mut Worker) -> T) -> Vec<T> {
    let guards = timely::execute(Config::process(count), work).unwrap();
    guards.join().into_iter().map(Result::unwrap).collect()
}

#[test]
fn any_number_give_the_outputs_of_one_matcher() {
    for count in 1..=4 {
        assert_shares_make_one_matcher(on_workers(count, match_share));
    }
}

#[test]
fn equal_times_go_by_dataflow_time_and_then_by_sender() {
    let seen = on_workers(2, |worker| {
        let mut flow = Flow::new(worker, Matcher::<Any>::builder());
        for (time, kinds) in [(0, ["ab", "cd"]), (5, ["ef", "gh"])] {
            flow.input.advance_to(time);
            kinds[worker.index()].chars().for_each(|kind| flow.input.send(step("ada", kind, 5)));
        }
        flow.finish(worker)
    });
    let kind = |(_, output): (u64, OwnedOutput<Step>)| match output {
        OwnedOutput::Match(run) => run.events[0].1.kind,
        other => panic!("{other:?}"),
    };
    assert_eq!(seen.concat().into_iter().map(kind).collect::<String>(), "abcdefgh");
}
