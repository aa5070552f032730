//! Finds bursts of failed logins in made-up events, and says how fast.
//!
//! It takes timely's options: `-w 2` runs two workers, and `-n 2 -p 0` the first of two processes.

use std::cell::Cell;
use std::env;
use std::rc::Rc;
use std::time::Instant;

use cep_connect::timely::{MatchOperator, TimeUnit};
use cep_runtime::{Matcher, Output, cep};
use timely::dataflow::operators::{Input, Inspect, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    event Login { user: u64, ok: bool, at: i64 }

    pattern Burst on Login {
        key user;
        time at;
        within 10s;
        begin fails{3} consecutive where !ok;
    }
}

const EVENTS: u64 = 20_000_000;
const USERS: u64 = 10_000;
const EVENTS_A_MILLISECOND: u64 = 10;
/// How often the input moves on. Each move costs a round of messages between the workers.
const BATCH_MILLISECONDS: u64 = 1_000;

/// The same events for any number of workers.
fn login(index: u64) -> Login {
    let mut random = fastrand::Rng::with_seed(index);
    let at = (index / EVENTS_A_MILLISECOND) as i64;
    Login { user: random.u64(..USERS), ok: random.u8(..5) > 0, at }
}

fn work(worker: &mut Worker) {
    let (mut input, probe) = (InputHandle::new(), ProbeHandle::new());
    let bursts = Rc::new(Cell::new(0_u64));
    let counter = Rc::clone(&bursts);
    worker.dataflow(|scope| {
        MatchOperator::new(Matcher::<Burst>::builder(), TimeUnit::Milliseconds)
            .run_with(scope.input_from(&mut input), |output| match output {
                Output::Match(burst) => Some(burst.key()),
                _ => None,
            })
            .inspect(move |_user| counter.set(counter.get() + 1))
            .probe_with(&probe);
    });

    let start = Instant::now();
    for millisecond in
        (worker.index() as u64..EVENTS / EVENTS_A_MILLISECOND).step_by(worker.peers())
    {
        let (batch, previous) = (millisecond - millisecond % BATCH_MILLISECONDS, *input.time());
        if batch > previous {
            input.advance_to(batch);
            // timely has no back-pressure: without this, input would pile up in memory.
            worker.step_or_park_while(None, || probe.less_than(&previous));
        }
        let first = millisecond * EVENTS_A_MILLISECOND;
        (first..first + EVENTS_A_MILLISECOND).for_each(|index| input.send(login(index)));
    }
    drop(input);
    worker.step_or_park_while(None, || !probe.done());

    println!("worker {} found {} bursts", worker.index(), bursts.get());
    if worker.index() == 0 {
        let millions = EVENTS as f64 / start.elapsed().as_secs_f64() / 1e6;
        println!("{EVENTS} events in all, {millions:.1} million a second");
    }
}

fn main() -> Result<(), String> {
    timely::execute_from_args(env::args(), work)?.join().into_iter().collect()
}
