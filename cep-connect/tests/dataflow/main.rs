//! The timely operator.

#[path = "../common/guard.rs"]
mod guard;
mod processes;
mod progress;
mod sets;
mod workers;

use std::cell::RefCell;
use std::rc::Rc;

use cep_connect::OwnedOutput;
use cep_connect::timely::{MatchOperator, TimeUnit};
use cep_runtime::{Builder, Matcher, Pattern, cep};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::operators::{Input, Inspect, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    // bincode can read back neither of these.
    #[serde(tag = "type")]
    event Step {
        user: str,
        kind: char,
        at: i64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: str?,
        // Under `tag`, it reads back only from a format that is human-readable.
        address: ip,
    }

    pattern Any on Step {
        param unless: char = '-';
        key user;
        time at in seconds;
        begin step where kind != unless;
    }

    // A match from an `a` is held while an earlier `x` can still match.
    pattern Held on Step {
        key user;
        time at in seconds;
        within 60s;
        skip past_last;
        allow quadratic_cost;
        begin first where kind == 'a' || kind == 'x';
        followed_by second where kind == 'b' && (first.kind == 'a') || kind == 'c';
    }

    pattern Arriving on Step {
        key user;
        processing_time;
        within 60s;
        begin first where kind == 'a';
        followed_by second where kind == 'b';
    }
}

fn step(user: &str, kind: char, at: i64) -> Step {
    Step { user: user.into(), kind, at, note: None, address: [10, 0, 0, 1].into() }
}

type Seen = Vec<(u64, OwnedOutput<Step>)>;

/// A dataflow of the operator alone, in seconds.
struct Flow {
    input: InputHandle<u64, CapacityContainerBuilder<Vec<Step>>>,
    probe: ProbeHandle<u64>,
    seen: Rc<RefCell<Seen>>,
}

impl Flow {
    fn new<P: Pattern<Event = Step>>(worker: &mut Worker, builder: Builder<P>) -> Self {
        Self::of(worker, MatchOperator::new(builder, TimeUnit::Seconds))
    }

    fn of<P: Pattern<Event = Step>>(worker: &mut Worker, operator: MatchOperator<P>) -> Self {
        let mut flow =
            Self { input: InputHandle::new(), probe: ProbeHandle::new(), seen: Rc::default() };
        let seen = Rc::clone(&flow.seen);
        worker.dataflow(|scope| {
            let outputs = operator.run(scope.input_from(&mut flow.input));
            let outputs = outputs.inspect_core(move |message| {
                if let Ok((stamp, outputs)) = message {
                    let time = *stamp.least().unwrap();
                    seen.borrow_mut().extend(outputs.iter().map(|it| (time, it.clone())));
                }
            });
            outputs.probe_with(&flow.probe);
        });
        flow
    }

    fn finish(self, worker: &mut Worker) -> Seen {
        drop(self.input);
        while !self.probe.done() {
            worker.step_or_park(None);
        }
        self.seen.take()
    }
}

/// Eight a second, so that many share a key and a time.
fn random_steps() -> Vec<Step> {
    let mut random = fastrand::Rng::with_seed(6);
    let mut next = |index: i64| {
        let user = format!("user {}", random.u8(..40));
        step(&user, random.choice(*b"aabxxc---").unwrap().into(), index / 8)
    };
    (0..4_000).map(&mut next).collect()
}

/// Each worker sends one part of every second's steps, up to ten seconds early.
fn match_share(worker: &mut Worker) -> Vec<String> {
    let mut flow = Flow::new(worker, Matcher::<Held>::builder());
    for (index, step) in random_steps().into_iter().enumerate() {
        if index % 8 * worker.peers() / 8 == worker.index() {
            flow.input.advance_to(step.at as u64 / 10 * 10);
            flow.input.send(step);
            worker.step();
        }
    }
    flow.finish(worker).iter().map(|(time, output)| format!("{time} {output:?}")).collect()
}

#[track_caller]
fn assert_shares_make_one_matcher(shares: Vec<Vec<String>>) {
    let (mut matcher, mut outputs) = (Matcher::<Held>::new(), Vec::new());
    let mut was_held = false;
    for step in random_steps() {
        matcher.push(step, |output| outputs.push(OwnedOutput::from(output)));
        was_held |= matcher.stats().held_matches > 0;
    }
    matcher.finish(|output| outputs.push(output.into()));
    assert!(was_held && matcher.stats().timeouts > 0);
    let line = |output: &OwnedOutput<Step>| match output {
        OwnedOutput::Match(run) | OwnedOutput::Timeout(run) => {
            format!("{} {output:?}", run.time.as_secs())
        }
        other => panic!("{other:?}"),
    };
    let mut expected: Vec<_> = outputs.iter().map(line).collect();

    assert!(shares.iter().all(|share| !share.is_empty()), "a worker got no key");
    let mut found = shares.concat();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
